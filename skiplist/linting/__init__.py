"""Finding the mistakes in lists."""
