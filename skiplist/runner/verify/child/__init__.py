"""What runs in the suite's own Python, where skiplist may not be installed."""
