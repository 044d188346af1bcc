"""GoogleTest's console output."""

import re
from collections import Counter

from skiplist.model.results import Outcome, Record, Run
from skiplist.results.merge import Tally, set_time
from skiplist.results.readers.messages import BROKE_OFF, DISAGREES, UNFINISHED
from skiplist.results.readers.runners import spoil_gtest_suite

_LINE = re.compile(
    r"\[ +(?P<word>RUN|OK|FAILED|SKIPPED|DISABLED) +\] (?P<test>[^\s,.]+\.[^\s,]+)"
    r"(?:$|[, ])"
)
_TIME = re.compile(r"\((\d{1,12}) ms\)$")
_HEADER = re.compile(r"\[=+\] Running \d+ tests? from")
_FOOTER = re.compile(r"\[=+\] (\d{1,12}) tests? from \d+ test \w+ ran")
_COUNT = re.compile(r"\[ +(PASSED|FAILED|SKIPPED) +\] (\d{1,12}) tests?")
_BROKEN_SUITE = re.compile(r"\[ +FAILED +\] (\S+): SetUpTestSuite or TearDownTestSuite")
_PLACE = re.compile(r"(?::\d+|unknown file): (?:Failure|Skipped)$|\(\d+\): error: ")
_OUTCOMES: dict[str, Outcome] = {"OK": "passed", "FAILED": "failed"}


class Log:
    def __init__(self, source: str) -> None:
        self._source = source
        self._runs: list[Run] = []
        self._reset()

    def _reset(self) -> None:
        self._run = Run(self._source, "gtest", excerpt=True)
        self._tally = Tally()
        self._running: dict[str, None] = {}
        self._read: Counter[str] = Counter()
        self._closing: Counter[str] | None = None
        self._broken_suites: list[str] = []
        self._headed = False
        self._message: str | None = None
        """The running test's first complaint; empty while it is on the next line."""

    def feed(self, line: str, prefix: str) -> bool:
        if ("[ " in line or "[=" in line) and self._feed_marked(line, prefix):
            pass
        elif self._running and self._message == "":
            self._message = line.strip()
        elif self._running and self._message is None and (place := _PLACE.search(line)):
            self._message = line[place.end() :]
        return self._headed and self._closing is None

    def _feed_marked(self, line: str, prefix: str) -> bool:
        if found := _LINE.search(line):
            if self._closing is not None and found["word"] == "RUN":
                self._end()
            set_time(self._run, prefix)
            time = _TIME.search(line)
            seconds = int(time[1]) / 1000 if time else None
            self._take(found["word"], found["test"], seconds)
        elif "[=" in line and _HEADER.search(line[-200:]):
            self._end()
            self._headed, self._run.excerpt = True, False
        elif "[=" in line and (footer := _FOOTER.search(line[-200:])):
            # --gtest_brief prints no header, and no passes either.
            self._run.excerpt &= bool(self._read["OK"])
            self._closing = Counter(RUN=int(footer[1]))
        elif self._closing is not None and (count := _COUNT.search(line)):
            self._closing[count[1].replace("PASSED", "OK")] = int(count[2])
        elif suite := _BROKEN_SUITE.search(line):
            self._broken_suites.append(suite[1])
        else:
            return False
        return True

    def _take(self, word: str, test: str, seconds: float | None) -> None:
        if word == "RUN":
            self._running[test], self._message = None, None
            self._read[word] += 1
            return
        its_turn = test in self._running
        if word == "OK" and not its_turn and (self._running or self._headed):
            return  # printed by another test
        if its_turn:
            del self._running[test]
            self._read[word] += 1
        message = (self._message or "") if its_turn and word != "OK" else ""
        self._tally.add(Record(test, _OUTCOMES.get(word, "skipped"), seconds, message))

    def _end(self) -> None:
        run, tally, closing = self._run, self._tally, self._closing
        run.cut_short = closing is None and (self._headed or bool(self._running))
        for test in self._running:
            if closing is None:
                tally.add(Record(test, "crashed", None, self._message or BROKE_OFF))
            else:
                tally.add(Record(test, "collected"))
        if closing is None:
            run.doubt = UNFINISHED
        elif self._read["OK"] and self._read != closing:
            run.doubt = DISAGREES
        # "0 tests, listed below" says that something else failed.
        if closing and closing.get("FAILED") == 0 and not self._broken_suites:
            self._broken_suites.append("")
        for suite in self._broken_suites:
            spoil_gtest_suite(tally, suite)
        self._runs.append(tally.fill(run))
        self._reset()

    def finish(self) -> list[Run]:
        self._end()
        return self._runs
