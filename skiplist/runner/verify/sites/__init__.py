"""The experiment on sites in test code: lift them, put them back, and see what changes."""
