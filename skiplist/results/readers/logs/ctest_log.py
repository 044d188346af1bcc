"""CTest's console output, or only the summary at its end."""

import re
from collections import Counter

from skiplist.model.results import FAILURES, Outcome, Record, Run
from skiplist.results.merge import Tally, set_time
from skiplist.results.readers.messages import BROKE_OFF, DISAGREES, UNFINISHED
from skiplist.results.readers.runners import ctest_failure

_START = re.compile(r"\s*Start +(\d+): (.+?)(?: \(run \d+/\d+\))?$")
_RESULT = re.compile(
    r"\s*(?:(?P<done>\d{1,9})/(?P<all>\d{1,9}) +)?Test +#(?P<number>\d+): "
    r"(?P<test>.+?) \.{3,} *(?P<status>[^. ].*)"
)
_SECONDS = re.compile(r" (\d+\.\d+) sec$")
_CLOSING = re.compile(
    r"\s*\d+% tests passed(?:, (\d{1,9}) tests? failed)? out of (\d{1,9})"
)
_LIST = re.compile(r"\s*The following tests (?:FAILED|did not run):")
_LISTED = re.compile(
    r"\s*\d+ - (?P<test>.+) \((?P<status>[A-Z][\w ]*)(?:\)(?: [^()]*)?)?$"
)
_SKIPS = ("Skipped", "Disabled", "Not Run (Disabled)")


def _outcome(status: str) -> Outcome:
    if status.startswith(_SKIPS):
        return "skipped"
    return "passed" if status == "Passed" else ctest_failure(status)


class Log:
    def __init__(self, source: str) -> None:
        self._source = source
        self._runs: list[Run] = []
        self._reset()

    def _reset(self) -> None:
        self._run = Run(self._source, "ctest", excerpt=True)
        self._tally = Tally()
        self._running: dict[str, str] = {}
        self._last: dict[str, str] = {}
        """The last status of each test, by its number."""
        self._closing: tuple[int, int] | None = None
        """How many tests failed, out of how many."""
        self._starts = self._listing = self._more_to_come = False

    def feed(self, line: str, prefix: str) -> bool:
        if line.startswith("Test project "):
            self._end()
            self._run.excerpt = False
            set_time(self._run, prefix)
        elif "Start " in line and (start := _START.match(line)):
            if self._closing:
                self._end()
            self._running[start[1]], self._starts = start[2], True
        elif " #" in line and (result := _RESULT.match(line)):
            self._take_result(result)
        elif "% tests" in line and (closing := _CLOSING.match(line)):
            self._closing = int(closing[1] or 0), int(closing[2])
        elif "following" in line and _LIST.match(line):
            self._listing = True
        elif " - " in line and (listed := _LISTED.match(line)):
            self._take_listed(listed["test"], listed["status"])
        else:
            self._listing = False
        return self._starts and not self._closing and not self._run.excerpt

    def _take_result(self, result: re.Match[str]) -> None:
        test, status = result["test"], result["status"]
        time = _SECONDS.search(status)
        is_marked = "***" in status
        status = status[: time.start() if time else None].replace("***", " ").strip()
        # CTest puts *** before every status but Passed. Without that, the line is garbled.
        outcome = _outcome(status) if is_marked or status == "Passed" else "collected"
        if self._running.get(result["number"]) == test:
            del self._running[result["number"]]
        elif not is_marked and not self._run.excerpt:
            return  # printed by another test
        self._last[result["number"]] = "disabled" if "Disabled" in status else outcome
        if result["done"]:
            self._more_to_come = int(result["done"]) < int(result["all"])
        seconds = float(time[1]) if time else None
        earlier = self._tally.records.get(test)
        if outcome == "passed" and earlier and earlier.outcome in FAILURES:
            self._tally.records[test] = Record(test, "flaky", seconds, earlier.message)
        else:
            message = " ".join(status.split()) if is_marked else ""
            self._tally.add(Record(test, outcome, seconds, message))

    def _take_listed(self, test: str, status: str) -> None:
        outcome = _outcome(status)
        # Outside the summary, "1 - Introduction (Draft)" is just text.
        is_ctest = self._listing or outcome != "failed" or status == "Failed"
        if is_ctest and outcome != "passed" and (self._closing or self._run.excerpt):
            self._tally.add(Record(test, outcome, None, status))

    def _end(self) -> None:
        run, read = self._run, Counter(self._last.values())
        if not run.excerpt:
            run.cut_short = self._more_to_come or (self._starts and not self._closing)
        counts = sum(read[word] for word in FAILURES), read.total() - read["disabled"]
        if run.cut_short or not self._closing:
            run.doubt = UNFINISHED
        elif counts != self._closing or read["collected"] or self._running:
            run.doubt = DISAGREES
        for test in self._running.values() if self._last or not run.excerpt else ():
            if self._closing:
                self._tally.add(Record(test, "collected"))
            else:
                self._tally.add(Record(test, "crashed", None, BROKE_OFF))
        self._runs.append(self._tally.fill(run))
        self._reset()

    def finish(self) -> list[Run]:
        self._end()
        return self._runs
