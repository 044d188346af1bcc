"""Each runner's own words, which turn up in more than one of its formats."""

import re

from skiplist.model.results import Outcome, Record
from skiplist.results.merge import Tally
from skiplist.results.readers.messages import UNEXPECTED_PASS, failure
from skiplist.wording import first_line

FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")
TIMED_OUT = "+ Timeout +"
"""Of the banner that pytest-timeout prints before it ends a process."""
GTEST_PLACE = re.compile(r"(?:\S.*(?::\d+|\(\d+\))|unknown file)$")
_CTEST_CRASH = re.compile(
    r"(?i)segfault|(subprocess|child) |exception|illegal|numerical|interrupt"
    r"|other_fault|bus error|sig[a-z]+\b|exit code 0xc"
)


def pytest_record(
    test: str, when: str, outcome: str, message: str, xfail: str | None, seconds: float
) -> Record:
    """What one of pytest's reports says of its test. ``xfail`` is its ``wasxfail``."""
    if outcome == "failed":
        is_fixture = when in ("setup", "teardown")
        return failure(test, "error" if is_fixture else "failed", seconds, message)
    if outcome in ("rerun", "retried"):
        return Record(test, "flaky", seconds, message)
    if xfail is not None:
        has_passed = outcome == "passed"
        return Record(test, "xpassed" if has_passed else "xfailed", seconds, xfail)
    if outcome == "skipped":
        return Record(test, "skipped", seconds, message)
    ran = (when, outcome) == ("call", "passed")
    return Record(test, "passed" if ran else "collected", seconds)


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
    unexpected = outcome in ("failed", "error") and bool(UNEXPECTED_PASS.match(message))
    test = f"{scope}{separator}{name}"
    return Record(test, outcome, None, message, unexpected_pass=unexpected)


def spoil_torn_down(tally: Tally) -> None:
    """unittest shows a teardown that failed as one more test of its class or module."""
    for test, record in list(tally.records.items()):
        if (
            test.endswith(("tearDownClass", "tearDownModule"))
            and record.outcome != "skipped"
        ):
            prefix, _, name = test.rpartition("tearDown")
            for start in {prefix, prefix.rstrip(":.") + "."}:
                tally.spoil(start, f"tearDown{name} failed after it: {record.message}")


def spoil_gtest_suite(tally: Tally, suite: str) -> None:
    """A failed teardown spoils the passes of its suite, or of all suites if it names none."""
    if suite in ("", "NonTestSuiteFailure"):
        tally.spoil("", "the teardown of the global environment failed after it")
    else:
        tally.spoil(f"{suite}.", "TearDownTestSuite failed after it")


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
