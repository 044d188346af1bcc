"""Skip issues: one saved as text, many in a file, or those that are open on GitHub."""
