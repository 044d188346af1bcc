"""The table of result formats, and the choice of one by a file's content."""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from skiplist.results.text import opening

HEAD = 1 << 16
"""How much of a file ``recognise`` is shown."""
LOG = b"log"

FORMATS = {
    "junit": b"<",
    "recorded": b"{",
    "saved": b"{",
    "report_log": b"{",
    "gtest_json": b"{",
    "logs.pytest_log": LOG,
    "logs.ctest_log": LOG,
    "logs.gtest_log": LOG,
    "logs.unittest_log": LOG,
}
"""Each module, with the character that its files start with. Only likely ones are imported.

A module for whole files has ``recognise(head)`` and ``read(stream, source, wanted)``. It need
not heed ``wanted``. Any other file is a log, which may hold several runners' output: each
module for logs has a class ``Log``, and ``logs.console`` offers every line to each.
"""


def modules(start: bytes) -> Iterator[ModuleType]:
    names = (name for name, own in FORMATS.items() if own == start)
    return (import_module(f"{__name__}.{name}") for name in names)


def reader_of(head: bytes) -> ModuleType | None:
    """The module that reads a file whole. None for a log."""
    start = opening(head)[:1]
    return next((x for x in modules(start) if x.recognise(head)), None)
