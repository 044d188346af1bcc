"""From results to a verdict for each entry."""
