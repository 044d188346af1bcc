"""The configuration, its lists and platforms, and choosing among them."""
