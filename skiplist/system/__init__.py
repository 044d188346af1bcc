"""What touches the machine: safe saving, git, gh and patches."""
