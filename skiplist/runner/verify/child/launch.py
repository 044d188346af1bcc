"""A script that starts pytest as its own command does.

``python -m pytest`` would put the current folder on ``sys.path``, where a folder of tests
can hide an installed package of its name.
"""

import sys

if __name__ == "__main__":
    # Python has put this script's folder on the path, unless it was started with -P.
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]

    import runpy

    runpy.run_module("pytest", run_name="__main__", alter_sys=True)
