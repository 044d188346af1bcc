"""The pytest plugin's options. pytest imports this on every run, so it does nothing else."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

import pytest


class _AsInstalled:
    """pytest would compile all our modules anew, to rewrite their asserts."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        return (
            PathFinder.find_spec(name, path) if name.startswith("skiplist.") else None
        )


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("skiplist", "skip tests as a skip list says")
    group.addoption(
        "--skiplist",
        action="append",
        metavar="PATH",
        help="a skip list (FILE or FILE:VARIABLE; repeats) or a skiplist.yaml",
    )
    group.addoption(
        "--skiplist-platform",
        metavar="P[@VERSION]",
        help="the platform whose layers apply; also recorded in JUnit output",
    )
    group.addoption(
        "--skiplist-mode",
        choices=["skip", "deselect", "xfail", "only"],
        default="skip",
        help="what to do with the listed tests (default: skip)",
    )
    group.addoption(
        "--skiplist-strict",
        action="store_true",
        help="fail the run if an entry matches nothing in a file that was collected whole",
    )


def pytest_configure(config: pytest.Config) -> None:
    # Under `skiplist verify`, the listed tests are the very ones to run.
    if config.getoption("skiplist") and not config.pluginmanager.has_plugin(
        "skiplist_worker"
    ):
        sys.meta_path.insert(0, finder := _AsInstalled())
        try:
            from skiplist.runner.session import activate

            activate(config)
        finally:
            sys.meta_path.remove(finder)
