"""Console logs, which may hold several runs of several runners among other text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import IO, Protocol

from skiplist.results.ctest_log import CTestLog
from skiplist.results.environment import Environment
from skiplist.results.gtest_log import GoogleTestLog
from skiplist.results.pytest_log import PytestLog
from skiplist.results.records import Run
from skiplist.results.text import lines
from skiplist.results.unittest_log import UnittestLog


class Log(Protocol):
    def feed(self, line: str, stamp: str) -> bool:
        """Take a line and its time, if any.

        True claims the next line too: what looks like another runner there is only
        the output of a test.
        """

    def finish(self) -> list[Run]: ...


_LOGS: tuple[Callable[[str], Log], ...] = (
    PytestLog,
    CTestLog,
    GoogleTestLog,
    UnittestLog,
)

# GitHub Actions' and Jenkins' timestamps; `gh` puts the job and the step before them.
_PREFIX = re.compile(
    r"(?:|([^\t]*)\t[^\t]*\t)\[?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z\]?(?: |$)"
)


def read(stream: IO[bytes], source: str) -> tuple[list[Run], Environment]:
    """The runs in a log, and its ``collect_env`` report."""
    job = _Job(source)
    jobs = {"": job}
    for line in lines(stream):
        stamp = ""
        if "Z" in line and (prefix := _PREFIX.match(line)):
            name, stamp, line = prefix[1] or "", prefix[2] + "Z", line[prefix.end() :]
            job = jobs.get(name) or jobs.setdefault(name, _Job(source))
        if line:
            job.feed(line, stamp)
    runs = [run for job in jobs.values() for run in job.finish()]
    reports = [job.environment for job in jobs.values() if job.environment]
    return runs, reports[0] if reports else Environment()


class _Job:
    """The lines that come from one machine."""

    def __init__(self, source: str) -> None:
        self.environment = Environment()
        self._logs = [log(source) for log in _LOGS]
        self._owner: Log | None = None

    def feed(self, line: str, stamp: str) -> None:
        if ": " in line:
            self.environment.feed(line)
        if self._owner:
            if not self._owner.feed(line, stamp):
                self._owner = None
            return
        for log in self._logs:
            if log.feed(line, stamp):
                self._owner = log
                return

    def finish(self) -> list[Run]:
        runs = [run for log in self._logs for run in log.finish()]
        runs = [run for run in runs if run.total or (run.cut_short and not run.excerpt)]
        self.environment.describe(runs)
        return runs
