"""``verify``: run the skipped tests, and watch them from outside."""
