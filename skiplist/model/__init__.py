"""Plain values: entries, results, test ids, versions and issue references."""
