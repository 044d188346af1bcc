"""Test results: one reader for each format, and the table that picks one."""
