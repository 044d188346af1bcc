"""Lists in Python modules: read with ast, edited with libcst."""
