"""Console logs, with one reader for each runner."""
