"""Console logs, which may hold several runs of several runners among other text.

Failures are read wherever they stand. Passes are read only from a run that finished and
agrees with its own summary; each reader says otherwise in ``Run.doubt``.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import IO, Protocol

from skiplist.model.results import FAILURES, Run
from skiplist.results import readers
from skiplist.results.environment import Environment
from skiplist.results.merge import Tally
from skiplist.results.readers.logs import prefixes
from skiplist.results.text import lines


class Log(Protocol):
    def feed(self, line: str, prefix: str) -> bool:
        """Take a line, whose prefix may hold its time.

        True inside a run, where what looks like another runner is a test's output.
        """

    def finish(self) -> list[Run]: ...


_LOGS: list[Callable[[str], Log]] = [x.Log for x in readers.modules(readers.LOG)]
_MOST_AT_ONCE = 64
_BAD_NEWS = re.compile(r"FAIL|ERROR|\*\*\*|crashed| - .*\)$")


def read(stream: IO[bytes], source: str) -> tuple[list[Run], Environment]:
    """The runs in a log, and its ``collect_env`` report."""
    machines: dict[str, Environment] = defaultdict(Environment)
    last = _Voice(source, machines[""])
    voices, running = {"": last}, list[_Voice]()
    for line in lines(stream):
        voice, size = None, -1
        for other in running:
            if (found := other.prefix.match(line)) and found.end() > size:
                voice, size = other, found.end()
        if not voice:
            voice, found = last, last.prefix.match(line)
            size = found.end() if found else 0
            if (prefix := prefixes.before_beginning(line, size)) is not None:
                name, pattern = prefixes.shape(prefix)
                if name not in voices:
                    # `gh run view --log` has the job in its first column.
                    job = prefix.partition("\t")[0] if "\t" in prefix.strip() else ""
                    voices[name] = _Voice(source, machines[job])
                voice = last = voices[name]
                voice.prefix, size = pattern, len(prefix)
            elif not found:
                continue
        if size < len(line) and voice.feed(line[size:], line[:size]) != (
            voice in running
        ):
            others = [other for other in running if other is not voice]
            running = others if voice in running else [*others[-_MOST_AT_ONCE:], voice]
    runs = [run for voice in voices.values() for run in voice.finish()]
    if not all(run.excerpt for run in runs):
        runs = [run for run in runs if not run.excerpt or run.has_failure]
    return runs, next(filter(None, machines.values()), Environment())


class _Voice:
    """The lines from one source, such as one container, known by their prefix."""

    def __init__(self, source: str, environment: Environment) -> None:
        self.prefix = re.compile("")
        self._source = source
        self._environment = environment
        self._logs = [log(source) for log in _LOGS]
        self._bad_news: list[str] = []

    def feed(self, line: str, prefix: str) -> bool:
        if ": " in line:
            self._environment.feed(line)
        for log in self._logs:
            if log.feed(line, prefix):
                if _BAD_NEWS.search(line, 0, 1000):
                    self._bad_news.append(line)
                return True
        return False

    def finish(self) -> list[Run]:
        runs = [run for log in self._logs for run in log.finish()]
        runs = [run for run in runs if run.total or (run.cut_short and not run.excerpt)]
        if any(run.doubt and not run.excerpt for run in runs):
            runs += self._swallowed(
                {r.test for run in runs for r in run.records if r.outcome in FAILURES}
            )
        self._environment.describe(runs)
        return runs

    def _swallowed(self, known: set[str]) -> list[Run]:
        """Failures of other runs that were taken for the output of a run which never finished."""
        logs = [log(self._source) for log in _LOGS]
        for line in self._bad_news:
            if (prefix := prefixes.before_beginning(line)) is not None:
                for log in logs:
                    log.feed(line[len(prefix) :], prefix)
        tally = Tally()
        for record in (r for log in logs for run in log.finish() for r in run.records):
            if record.outcome in FAILURES and record.test not in known:
                tally.add(record)
        run = tally.fill(Run(self._source, "log", excerpt=True))
        return [run] if run.total else []
