"""Running tests: the pytest plugin and ``verify``."""
