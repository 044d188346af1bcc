"""What the lines of one pytest session say, section by section."""

import re
from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct

from skiplist.model.results import Outcome, Run
from skiplist.results.merge import set_time
from skiplist.results.readers.logs import pytest_lines
from skiplist.results.readers.logs.pytest_lines import Status
from skiplist.results.readers.messages import FATAL, Traceback
from skiplist.results.readers.runners import TIMED_OUT

Section = Literal[
    "progress", "failures", "output", "durations", "summary", "retries", "other"
]

DEATH = re.compile(f"{re.escape(TIMED_OUT)}|{FATAL.pattern}")
_TITLE = re.compile(
    r"=+ ?(?:(?P<failures>ERRORS|FAILURES)|(?P<output>X?PASSES|XFAILURES|RERUNS)"
    r"|(?P<durations>slowest (?:\d+ )?(?:test )?durations)|(?P<summary>short test summary info)"
    r"|(?P<retries>rerun test summary info|the following tests were retried|Flaky Test Report)"
    r"|(?P<other>warnings summary.*?)) ?=+$"
)
_STOP = re.compile(r"!{3,} .+ !{3,}$|INTERNALERROR>|=+ xdist: maximum crashed")
_COLLECTED = re.compile(r"collected \d+ items? .*?/ (\d{1,12}) skipped")
_DOTS = re.compile(r"([.FEsxXRuy,-]+)( +\[ *\d+(?:%|/\d+)\]| +[\d.]+[mu]?s)?$")
_HEADING = re.compile(
    r"_+ (?:(?P<error>ERROR) (?:at \w+ of|(?P<file>collecting)) )?(?P<name>[^_ ].*|_\S.*) _+$"
)
_CAPTURED = re.compile(r"-+ Captured .+ -+$")
_DURATION = re.compile(r"(\d+\.\d+)s +(?:setup|call|teardown) +(\S.*)")
_CRASH = re.compile(r"worker '\w+' crashed while running (['\"])(.+)\1$")
_RETRIED = re.compile(r"\s*(\S.*) failed (?:on attempt \d+!|\(\d+ runs? remaining)")


class Turn(Struct, gc=False):
    """A line that names a test, and the statuses up to the next such line."""

    test: str
    statuses: list[Status]
    line: str = ""


class Session:
    def __init__(self, source: str, prefix: str, *, headed: bool) -> None:
        self.run = Run(source, "pytest")
        set_time(self.run, prefix)
        self.headed = headed
        """It began with ``test session starts``, which ``-q`` leaves out."""
        self.section: Section = "progress"
        self.closing: Counter[str] | None = None
        self.turns: list[Turn] = []
        self.started: dict[str, str] | None = None
        """Under xdist, the tests that have started, by their lines."""
        self.death = self.stop = ""
        self.dots: int | None = None
        """Under ``-q``, how many dots stand before a progress meter."""
        self.hides_skips = False
        self.skipped_files = 0
        self.summary: list[tuple[Status, str]] = []
        self.details: list[tuple[Outcome, str, Traceback]] = []
        self._traceback: Traceback | None = None
        self.crashes: dict[str, str] = {}
        self.retried: list[str] = []
        self.seconds: dict[str, float] = defaultdict(float)

    @property
    def is_running(self) -> bool:
        return self.section != "progress" or (self.headed and not self.death)

    def feed(self, line: str) -> None:
        if line[0] in "!I=" and _STOP.match(line):
            self.stop = line
        elif line[0] == "=" and (title := _TITLE.match(line)):
            self.section, self._traceback = title.lastgroup, None  # type: ignore[assignment]
        elif line[0] == "w" and (crash := _CRASH.match(line)):
            self.crashes[crash[2]] = line
        elif self.section == "progress":
            self._feed_progress(line if self.headed else line.removesuffix("`"))
        elif self.section in ("failures", "output"):
            self._feed_details(line)
        elif self.section == "durations" and (timed := _DURATION.match(line)):
            self.seconds[timed[2]] += float(timed[1])
        elif self.section == "retries" and (retried := _RETRIED.match(line)):
            self.retried.append(retried[1])
        elif self.section in ("summary", "retries") and (
            entry := pytest_lines.summary(line)
        ):
            if self.section == "summary" or entry[0].outcome == "flaky":
                self.summary.append(entry)

    def _feed_progress(self, line: str) -> None:
        output, turns = line, self.turns
        if "[gw" in line and (
            told := pytest_lines.worker_result(line, self.started or ())
        ):
            self.started, self.death = self.started or {}, ""
            turns.append(Turn(told[0], [told[1]]))
        elif not self.headed and (entry := pytest_lines.summary(line)):
            self.summary.append(entry)  # people paste it without its title
        elif "::" in line and self.started is not None:
            if parsed := pytest_lines.progress(line):
                self.started[line.partition(" <- ")[0]] = parsed[0]
        elif "::" in line and (parsed := pytest_lines.progress(line)):
            test, status, output = parsed
            self.death = ""
            if turns and not turns[-1].statuses and self.headed:
                # pytest 9 captures the lines of subtests, and leaves only their id.
                if test == turns[-1].test or line.startswith(turns[-1].line + " "):
                    self.hides_skips = True
                    turns.pop()
            turns.append(Turn(test, [status]) if status else Turn(test, [], line))
        elif not self.headed and "::" in line and pytest_lines.starts_with_id(line):
            turns.append(Turn(line, [], line))
        elif (
            turns and self.started is None and (status := pytest_lines.status_in(line))
        ):
            turns[-1].statuses.append(status)
        elif line.startswith("scheduling tests via"):
            self.started = {}
        elif not turns and (collected := _COLLECTED.search(line, 0, 200)):
            self.skipped_files = int(collected[1])
        if not self.headed:
            self._count_dots(line)
        if not self.death and (death := DEATH.search(output)):
            self.death = death[0]

    def _count_dots(self, line: str) -> None:
        if dots := _DOTS.match(line):
            self.dots = (self.dots or 0) + dots[1].count(".") * bool(dots[2])

    def _feed_details(self, line: str) -> None:
        if line[0] == "_" and (heading := _HEADING.match(line)) and line[:4] != "_ _ ":
            self._traceback = Traceback() if self.section == "failures" else None
            if self._traceback:
                kind: Outcome = "error" if heading["error"] else "failed"
                kind = "collect-error" if heading["file"] else kind
                self.details.append((kind, heading["name"], self._traceback))
        elif line[0] == "-" and _CAPTURED.match(line):
            self._traceback = None
        elif self._traceback and not line.startswith("[gw"):
            self._traceback.feed(line)
        elif line.endswith("%]") and not self.headed:
            self._count_dots(line)  # of a session that a test ran
