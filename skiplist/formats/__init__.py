"""List formats."""
