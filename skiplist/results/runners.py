"""Each runner's own words, which turn up in more than one of its formats."""

from __future__ import annotations

import re

from skiplist.results.messages import first_line
from skiplist.results.records import Outcome, Record

GTEST_PLACE = re.compile(r"(?:\S.*(?::\d+|\(\d+\))|unknown file)$")
_CTEST_CRASH = re.compile(
    r"(?i)segfault|(subprocess|child) |exception|illegal|numerical|interrupt"
    r"|other_fault|bus error|sig[a-z]+\b|exit code 0xc"
)


def pytest_skip_reason(text: str) -> str:
    """The reason in ``Skipped: why``, or in the repr of a tuple that ends with it."""
    reason = text.partition("Skipped: ")[2] or text
    return first_line(reason[:-2] if text.startswith("(") else reason)


def unittest_record(
    scope: str, separator: str, name: str, outcome: Outcome, message: str
) -> Record:
    """unittest shows a module that it could not load as a test of its loader."""
    if scope.startswith("unittest.loader."):
        skipped = scope.endswith(".ModuleSkipped")
        outcome = "skipped" if skipped else "collect-error"
        return Record(name, outcome, None, message, is_file=True)
    return Record(f"{scope}{separator}{name}", outcome, None, message)


def gtest_message(text: str) -> str:
    """The first line after the place in the source."""
    place, _, rest = text.strip().partition("\n")
    return first_line(rest if GTEST_PLACE.match(place.rstrip()) else place)


def ctest_failure(status: str) -> Outcome:
    if status.startswith("Timeout"):
        return "timeout"
    if status.startswith(("Not Run", "BAD_COMMAND")):
        return "error"
    return "crashed" if _CTEST_CRASH.match(status) else "failed"
