"""The output of ``python -m unittest -v``, and of xmlrunner's runner."""

from __future__ import annotations

import re
from collections import Counter

from msgspec.structs import replace

from skiplist.results.messages import Traceback
from skiplist.results.records import Outcome, Record, Run
from skiplist.results.runners import unittest_record
from skiplist.results.tally import Tally, moment

_GENERATED = r"test_(?:(?! \.\.\.).){1,300}?(?= \(\w+\.)"  # as test_x_(2, 3)_cpu
# As of Python 3.11, the name comes again after the class.
_TEST = (
    rf"(?P<name>[\w.]+(?! \(\w+\) \(\w+\.)|{_GENERATED}) "
    r"\((?P<scope>[^\W\d][\w.<>]*?)(?:\.(?P=name))?\)"
)
_START = re.compile(
    rf" *{_TEST}(?P<subtest> [(\[].*?[)\]])??(?P<dots> \.\.\.(?: |$)|$)"
)
_HEADING = re.compile(
    rf"(?P<word>FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: {_TEST}"
)
_STATUS = re.compile(
    r"(?P<word>ok|FAIL|ERROR|expected failure|unexpected success|skip)"
    r"(?:ped ['\"](?P<reason>.*)['\"]|: .*)?(?: \((?P<seconds>\d+\.\d+)s\))?$"
)
_GLUED_OK = re.compile(r"ok(?: \(\d+\.\d+s\))?$")
_DURATION = re.compile(rf"(?P<seconds>\d+\.\d+)s +{_TEST}$")
_RAN = re.compile(r"Ran (\d{1,12}) tests? in \d")
_CLOSING = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \(([a-z =,\d]{1,200})\))?$")
_DEATH = re.compile(
    r"Fatal Python error.*|Segmentation fault|Windows fatal exception.*"
)
_OUTCOMES: dict[str, Outcome] = {
    "ok": "passed",
    "fail": "failed",
    "error": "error",
    "skip": "skipped",
    "expected failure": "xfailed",
    "unexpected success": "xpassed",
}
_COUNTED: dict[str, Outcome] = {
    "failures": "failed",
    "errors": "error",
    "skipped": "skipped",
    "expected failures": "xfailed",
    "unexpected successes": "xpassed",
}


def _record(found: re.Match[str], outcome: Outcome, message: str = "") -> Record:
    name = found["name"]
    return unittest_record(
        found["scope"], "::" if "." in name else ".", name, outcome, message
    )


def _is_plain_start(line: str) -> bool:
    """A docstring can look like a test whose generated name has spaces."""
    start = _START.match(line)
    return start is not None and " " not in start["name"]


class UnittestLog:
    def __init__(self, source: str) -> None:
        self._source = source
        self._runs: list[Run] = []
        self._session: _Session | None = None

    def feed(self, line: str, stamp: str) -> bool:
        if not self._session:
            if " (" not in line or not (_START.match(line) or _HEADING.match(line)):
                return False
            self._session = _Session(Run(self._source, "unittest", time=moment(stamp)))
        if self._session.ran is not None:
            closing = _CLOSING.match(line)
            self._end(closing and (closing[1] or ""))
            return self.feed(line, stamp)
        self._session.feed(line)
        return False

    def finish(self) -> list[Run]:
        self._end(None)
        return self._runs

    def _end(self, closing: str | None) -> None:
        if self._session:
            self._runs.append(self._session.finish(closing))
        self._session = None


class _Session:
    def __init__(self, run: Run) -> None:
        self.ran: int | None = None
        self._run = run
        self._tally = Tally()
        self._counts: Counter[Outcome] = Counter()
        self._current: re.Match[str] | None = None
        self._answered = False
        self._described: re.Match[str] | None = None
        """A test whose dots follow on the next line, after its docstring."""
        self._unclear: set[str] = set()
        """Tests whose status is mixed up with their output."""
        self._quoted: set[str] = set()
        self._death = ""
        self._failures: list[tuple[re.Match[str], Traceback]] = []
        self._seconds: dict[str, float] = {}

    def feed(self, line: str) -> None:
        described, self._described = self._described, None
        if ran := _RAN.match(line):
            self.ran = int(ran[1])
        elif heading := _HEADING.match(line):
            self._current = None
            self._failures.append((heading, Traceback()))
        elif timed := _DURATION.match(line):
            self._seconds[_record(timed, "collected").test] = float(timed["seconds"])
        elif described and " ..." in line and not _is_plain_start(line):
            self._begin(described)
            skip = line.find(" ... skipped ")
            dots = skip if skip >= 0 else line.rfind(" ...")
            glued = _START.search(line, line.find(" ... ") + 4, 1000)
            self._feed_tests(line[glued.start() if glued and skip < 0 else dots + 5 :])
        else:
            self._feed_tests(line)

    def _feed_tests(self, line: str) -> None:
        # Before Python 3.11, a test whose subtest fails never ends its line.
        at = 0
        while start := _START.match(line, at):
            if not start["dots"]:
                self._described = start
                return
            self._begin(start)
            at = start.end()
        if self._current:
            self._feed_output(self._current, line[at:])
        elif self._failures and line.strip("=-"):
            self._failures[-1][1].feed(line)

    def _begin(self, start: re.Match[str]) -> None:
        self._current, self._answered, self._death = start, False, ""
        record = _record(start, "collected")
        self._tally.add(record)
        if self._failures:
            self._quoted.add(record.test)

    def _feed_output(self, test: re.Match[str], text: str) -> None:
        if status := _STATUS.match(text):
            outcome = _OUTCOMES[status["word"].lower()]
            record = _record(test, outcome, status["reason"] or "")
            if self._answered and outcome in ("failed", "error"):
                # Either "ok" was printed, or this is tearDownClass before Python 3.11.
                self._unclear.add(record.test)
                return
            self._answered = True
            self._counts[outcome] += 1
            seconds = status["seconds"]
            self._tally.add(
                replace(record, seconds=float(seconds) if seconds else None)
            )
        elif death := _DEATH.search(text):
            self._death = death[0]
        elif _GLUED_OK.search(text) and not self._answered:
            record = _record(test, "passed")
            self._unclear.add(record.test)
            self._tally.add(record)

    def finish(self, closing: str | None) -> Run:
        run, tally = self._run, self._tally
        listed: Counter[Outcome] = Counter()
        explained = Tally()
        for heading, traceback in self._failures:
            outcome = _OUTCOMES[heading["word"].lower()]
            listed[outcome] += 1
            message = "" if outcome == "xpassed" else traceback.error
            explained.add(_record(heading, outcome, message))
        for record in explained.records.values():
            tally.add(record)
        for test, seconds in self._seconds.items():
            if test in tally.records:
                tally.records[test] = replace(tally.records[test], seconds=seconds)

        if self.ran is None and self._current and (self._death or not self._answered):
            run.cut_short = True
            if self._death:
                tally.add(_record(self._current, "crashed", self._death))
        run.excerpt = self.ran is None and not run.cut_short
        tally.distrust(self._quoted, "it is quoted in the failure of another test")
        if closing is None or not self._accounts_for(closing, listed):
            tally.distrust(self._unclear, "its status is mixed up with its output")
        if closing is not None and not self._adds_up(closing, listed):
            why = "the log's lines do not add up to its closing counts"
            tally.distrust(tally.records, why)
        return tally.fill(run)

    def _accounts_for(self, closing: str, listed: Counter[Outcome]) -> bool:
        """Whether every test that did not pass is known by name."""
        read = self._counts.copy()
        # The failures in the progress lines are what is in doubt.
        read["failed"], read["error"] = listed["failed"], listed["error"]
        return not _closing_counts(closing) - read

    def _adds_up(self, closing: str, listed: Counter[Outcome]) -> bool:
        missing = _closing_counts(closing) - (listed | self._counts)
        passes = sum(r.outcome == "passed" for r in self._tally.records.values())
        return passes <= (self.ran or 0) and not (missing["failed"] or missing["error"])


def _closing_counts(closing: str) -> Counter[Outcome]:
    pairs = re.findall(r"([a-z][a-z ]*)=(\d+)", closing)
    return Counter({_COUNTED[word]: int(n) for word, n in pairs if word in _COUNTED})
