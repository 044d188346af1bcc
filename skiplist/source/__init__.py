"""Text to model (with ast), and edits back to text (with libcst)."""
