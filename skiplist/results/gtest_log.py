"""GoogleTest's console output."""

from __future__ import annotations

import re

from skiplist.results.records import Outcome, Record, Run
from skiplist.results.tally import Tally, moment

_LINE = re.compile(
    r"\[ +(?P<word>RUN|OK|FAILED|SKIPPED|DISABLED) +\] (?P<test>[^\s,.]+\.[^\s,]+)"
    r"(?:$|[, ])"
)
_TIME = re.compile(r"\((\d{1,12}) ms\)$")
_HEADER = re.compile(r"\[=+\] Running \d+ tests? from")
_FOOTER = re.compile(r"\[=+\] \d+ tests? from \d+ test \w+ ran")
_PASSED = re.compile(r"\[ +PASSED +\] (\d{1,12}) tests?")
_PLACE = re.compile(r"(?::\d+|unknown file): (?:Failure|Skipped)$|\(\d+\): error: ")
_OUTCOMES: dict[str, Outcome] = {
    "OK": "passed",
    "FAILED": "failed",
    "SKIPPED": "skipped",
    "DISABLED": "skipped",
}


class GoogleTestLog:
    def __init__(self, source: str) -> None:
        self._source = source
        self._runs: list[Run] = []
        self._reset()

    def _reset(self) -> None:
        self._run = Run(self._source, "gtest", excerpt=True)
        self._tally = Tally()
        self._running: dict[str, None] = {}
        self._headed = self._ended = False
        self._message: str | None = None
        """The running test's first complaint; empty while it is on the next line."""

    def feed(self, line: str, stamp: str) -> bool:
        if ("[ " in line or "[=" in line) and self._feed_marked(line, stamp):
            return False
        if self._running and self._message == "":
            self._message = line.strip()
        elif self._running and self._message is None and (place := _PLACE.search(line)):
            self._message = line[place.end() :]
        return False

    def _feed_marked(self, line: str, stamp: str) -> bool:
        if found := _LINE.search(line):
            if self._ended and found["word"] == "RUN":
                self._end()
            self._run.time = self._run.time or moment(stamp)
            time = _TIME.search(line)
            self._take(
                found["word"], found["test"], int(time[1]) / 1000 if time else None
            )
        elif "[=" in line and _HEADER.search(line[-200:]):
            self._end()
            self._headed, self._run.excerpt = True, False
        elif "[=" in line and _FOOTER.search(line[-200:]):
            # --gtest_brief prints no header, and no passes either.
            self._run.excerpt &= any(
                r.outcome == "passed" for r in self._tally.records.values()
            )
            self._ended = True
        elif passed := _PASSED.search(line):
            records = self._tally.records
            if sum(r.outcome == "passed" for r in records.values()) > int(passed[1]):
                why = "the log's lines do not add up to its closing counts"
                self._tally.distrust(records, why)
        else:
            return False
        return True

    def _take(self, word: str, test: str, seconds: float | None) -> None:
        if word == "RUN":
            self._running[test], self._message = None, None
            return
        its_turn = test in self._running
        if word == "OK" and not its_turn and (self._running or self._headed):
            return  # printed by another test
        self._running.pop(test, None)
        message = (self._message or "") if its_turn and word != "OK" else ""
        self._tally.add(Record(test, _OUTCOMES[word], seconds, message))

    def _end(self) -> None:
        self._run.cut_short = not self._ended and (self._headed or bool(self._running))
        for test in self._running:
            if self._ended:
                self._tally.add(Record(test, "collected"))
            else:
                message = self._message or "the log ends during this test"
                self._tally.add(Record(test, "crashed", None, message))
        self._runs.append(self._tally.fill(self._run))
        self._reset()

    def finish(self) -> list[Run]:
        self._end()
        return self._runs
