"""One session of a pytest log, whose lines are checked against its closing counts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct

from skiplist.names import split
from skiplist.results import pytest_lines
from skiplist.results.messages import Traceback, failure
from skiplist.results.pytest_lines import Status, heading_of, portable
from skiplist.results.records import (
    BROKE_OFF,
    DISAGREES,
    UNFINISHED,
    Outcome,
    Record,
    Run,
)
from skiplist.results.tally import Tally, counts, set_time

Section = Literal[
    "progress", "failures", "output", "durations", "summary", "retries", "other"
]

DEATH = re.compile(
    r"\+ Timeout \+|Fatal Python error.*|Windows fatal exception.*|Segmentation fault"
)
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
_BAD: tuple[Outcome, ...] = ("failed", "error")


class _Turn(Struct, gc=False):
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
        self._turns: list[_Turn] = []
        self._started: dict[str, str] | None = None
        """Under xdist, the tests that have started, by their lines."""
        self._death = self._stop = ""
        self._dots: int | None = None
        self._hides_skips = False
        self._skipped_files = 0
        self._summary: list[tuple[Status, str]] = []
        self._details: list[tuple[Outcome, str, Traceback]] = []
        self._traceback: Traceback | None = None
        self._crashes: dict[str, str] = {}
        self._retried: list[str] = []
        self._seconds: dict[str, float] = defaultdict(float)

    @property
    def is_running(self) -> bool:
        return self.section != "progress" or (self.headed and not self._death)

    def feed(self, line: str) -> None:
        if line[0] in "!I=" and _STOP.match(line):
            self._stop = line
        elif line[0] == "=" and (title := _TITLE.match(line)):
            self.section, self._traceback = title.lastgroup, None  # type: ignore[assignment]
        elif line[0] == "w" and (crash := _CRASH.match(line)):
            self._crashes[crash[2]] = line
        elif self.section == "progress":
            self._feed_progress(line if self.headed else line.removesuffix("`"))
        elif self.section in ("failures", "output"):
            self._feed_details(line)
        elif self.section == "durations" and (timed := _DURATION.match(line)):
            self._seconds[timed[2]] += float(timed[1])
        elif self.section == "retries" and (retried := _RETRIED.match(line)):
            self._retried.append(retried[1])
        elif self.section in ("summary", "retries") and (
            entry := pytest_lines.summary(line)
        ):
            if self.section == "summary" or entry[0].outcome == "flaky":
                self._summary.append(entry)

    def _feed_progress(self, line: str) -> None:
        output, turns = line, self._turns
        if "[gw" in line and (
            told := pytest_lines.worker_result(line, self._started or ())
        ):
            self._started, self._death = self._started or {}, ""
            turns.append(_Turn(told[0], [told[1]]))
        elif not self.headed and (entry := pytest_lines.summary(line)):
            self._summary.append(entry)  # people paste it without its title
        elif "::" in line and self._started is not None:
            if parsed := pytest_lines.progress(line):
                self._started[line.partition(" <- ")[0]] = parsed[0]
        elif "::" in line and (parsed := pytest_lines.progress(line)):
            test, status, output = parsed
            self._death = ""
            if turns and not turns[-1].statuses and self.headed:
                # pytest 9 captures the lines of subtests, and leaves only their id.
                if test == turns[-1].test or line.startswith(turns[-1].line + " "):
                    self._hides_skips = True
                    turns.pop()
            turns.append(_Turn(test, [status]) if status else _Turn(test, [], line))
        elif not self.headed and "::" in line and pytest_lines.starts_with_id(line):
            turns.append(_Turn(line, [], line))
        elif (
            turns and self._started is None and (status := pytest_lines.status_in(line))
        ):
            turns[-1].statuses.append(status)
        elif line.startswith("scheduling tests via"):
            self._started = {}
        elif not turns and (collected := _COLLECTED.search(line, 0, 200)):
            self._skipped_files = int(collected[1])
        self._count_dots(line)
        if not self._death and (death := DEATH.search(output)):
            self._death = death[0]

    def _count_dots(self, line: str) -> None:
        if not self.headed and (dots := _DOTS.match(line)):
            self._dots = (self._dots or 0) + dots[1].count(".") * bool(dots[2])

    def _feed_details(self, line: str) -> None:
        if line[0] == "_" and (heading := _HEADING.match(line)) and line[:4] != "_ _ ":
            self._traceback = Traceback() if self.section == "failures" else None
            if self._traceback:
                kind: Outcome = "error" if heading["error"] else "failed"
                kind = "collect-error" if heading["file"] else kind
                self._details.append((kind, heading["name"], self._traceback))
        elif line[0] == "-" and _CAPTURED.match(line):
            self._traceback = None
        elif self._traceback and not line.startswith("[gw"):
            self._traceback.feed(line)
        elif line.endswith("%]"):
            self._count_dots(line)  # of a session that a test ran

    # What it comes to

    def finish(self) -> Run:
        run, closing = self.run, self.closing
        listed = self._listed()
        if closing is not None and "collected" in closing:
            shown = [Record(t.line or t.test, "collected") for t in self._turns]
            if len(shown) == closing["collected"] and not closing["deselected"]:
                run.inventory = "names"
        else:
            shown = self._shown()
            run.excerpt = not (
                self.headed or (closing is not None and self._dots is not None)
            )
            run.cut_short = bool(
                self._stop or (closing is None and (self.headed or self._death))
            )
            if closing is None or (self._stop and "stopping after" not in self._stop):
                run.doubt = UNFINISHED
            elif not self._adds_up(counts(shown), counts(listed), closing):
                run.doubt = run.doubt or DISAGREES
                shown = self._without_printed(shown, listed, closing)
        tally = Tally()
        for records in (shown, listed):
            tally.repeats |= Counter(
                portable(r.test) for r in records if r.outcome == "passed"
            )
        for record in self._explained([*shown, *listed, *self._victims()]):
            seconds = max(self._seconds.get(record.test, 0), record.seconds or 0)
            test, seconds_ = portable(record.test), seconds or record.seconds
            if record.outcome in _BAD:
                tally.add(failure(test, record.outcome, seconds_, record.message))
            else:
                is_file = record.outcome == "collect-error"
                tally.add(
                    Record(
                        test, record.outcome, seconds_, record.message, is_file=is_file
                    )
                )
        return tally.fill(run)

    def _shown(self) -> list[Record]:
        """What the lines say that are written while the tests run."""
        records: list[Record] = []
        rerun: set[str] = set()
        for turn in reversed(self._turns):
            if not turn.statuses:
                records.append(Record(turn.test, "collected"))
            for status in reversed(turn.statuses):
                if status.outcome == "flaky":
                    rerun.add(turn.test)
                # A rerun takes back the subtests of the attempt before it.
                if not (status.is_subtest and turn.test in rerun):
                    records.append(
                        Record(turn.test, status.outcome, status.seconds, status.reason)
                    )
        return records[::-1]

    def _listed(self) -> list[Record]:
        """What the short summary says."""
        shown = {turn.test for turn in self._turns}
        shown.update(
            text for status, text in self._summary if status.outcome == "passed"
        )
        headings = {name for _, name, _ in self._details}
        records = []
        for status, text in self._summary:
            outcome, (file, _, message) = status.outcome, text.partition(" - ")
            if outcome == "passed" and pytest_lines.starts_with_id(text):
                records.append(Record(text, outcome, status.seconds))
            elif parts := pytest_lines.id_and_message(
                text,
                lambda test: test in shown or heading_of(test) in headings,
                outcome in _BAD,
            ):
                records.append(Record(parts[0], outcome, status.seconds, parts[1]))
            elif outcome == "error" and (file.endswith(".py") or file in headings):
                records.append(Record(file, "collect-error", None, message))
        return records

    def _adds_up(
        self, shown: Counter[str], listed: Counter[str], closing: Counter[str]
    ) -> bool:
        """Whether every outcome that is counted was read, and no other.

        A skip is named only on its own line. So its count says nothing where there are
        no such lines, or where a subtest or a whole file may have been skipped unseen.
        """
        due = Counter(
            {
                word: closing[word] + closing[f"subtests {word}"]
                for word in ("failed", "error", "skipped", "xfailed", "xpassed")
            }
        )
        due.update(
            passed=closing["passed"], flaky=closing["rerun"] + closing["retried"]
        )
        told = Counter(kind.removeprefix("collect-") for kind, _, _ in self._details)
        told["flaky"] = len(self._retried)
        shown["skipped"] += self._skipped_files
        if not self._turns or self._hides_skips or self._started is not None:
            told["skipped"] = closing["skipped"] + shown["skipped"] * bool(
                closing["subtests skipped"]
            )
        read = shown | listed | (told & due)
        if not read["passed"]:
            return all(read[word] == due[word] for word in _BAD)
        answered = all(turn.statuses for turn in self._turns)
        return (
            answered
            and (self._dots or 0) <= due["passed"]
            and all(read[w] == due[w] for w in due)
        )

    def _without_printed(
        self, shown: list[Record], listed: list[Record], closing: Counter[str]
    ) -> list[Record]:
        """What is left once that which tests plainly printed is taken out."""
        # An id that comes between two of another file, and did not fail.
        files = [record.test.partition("::")[0] for record in shown]
        threes = zip(["", *files], files, [*files[1:], ""], strict=False)
        shown = [
            record
            for record, (before, own, after) in zip(shown, threes, strict=True)
            if record.outcome != "passed" or not own != before == after != ""
        ]
        # A failure that is not in a summary which names them all.
        if any(counts(listed)[word] != closing[word] for word in _BAD):
            return shown
        named = {(record.test, record.outcome) for record in listed}
        return [
            Record(r.test, "collected")
            if r.outcome in _BAD and (r.test, r.outcome) not in named
            else r
            for r in shown
        ]

    def _victims(self) -> list[Record]:
        """The tests that were running when a worker died, or when the log broke off."""
        found = [
            Record(test, "crashed", None, line) for test, line in self._crashes.items()
        ]
        if not self.run.cut_short or self._stop or self.section != "progress":
            return found
        answered = {turn.test for turn in self._turns if turn.statuses}
        if self._started is not None:
            running = [
                t for line, t in self._started.items() if not answered & {line, t}
            ]
        else:
            running = [
                t.test for t in self._turns[-1:] if self._death or not t.statuses
            ]
        hung = self._death.startswith("+")
        message = "Timeout" if hung else self._death or BROKE_OFF
        return found + [
            Record(t, "timeout" if hung else "crashed", None, message) for t in running
        ]

    def _explained(self, records: list[Record]) -> list[Record]:
        """With what is told by name only: failures, retries, and messages at full length."""
        named: dict[str, dict[str, None]] = defaultdict(dict)
        for record in records if self._details else ():
            named[heading_of(record.test)][record.test] = None
        said = {(record.test, record.outcome) for record in records}
        read = counts([Record(*pair) for pair in said])
        lacking = self.closing is None or any(read[w] < self.closing[w] for w in _BAD)
        errors: dict[tuple[str, Outcome], str] = {}
        for kind, name, traceback in self._details:
            name = _without_subtest(name, named)
            tests = [name] if kind == "collect-error" else list(named.get(name, ()))
            if failed := [test for test in tests if (test, kind) in said]:
                test = next((t for t in failed if (t, kind) not in errors), failed[0])
                errors.setdefault((test, kind), traceback.error)
            elif lacking and traceback.error:
                for test in tests or [_with_no_file(name)]:
                    records.append(Record(test, kind, None, traceback.error))
        by_name: dict[str, list[str]] = defaultdict(list)
        for test in {test for test, _ in said} if self._retried else ():
            by_name[split(portable(test))[1]].append(test)
        for name in self._retried:
            records += (
                Record(test, "flaky") for test in by_name.get(name, [f"::{name}"])
            )
        return [
            Record(r.test, r.outcome, r.seconds, error)
            if (error := errors.get((r.test, r.outcome)))
            else r
            for r in records
        ]


def _with_no_file(heading: str) -> str:
    name, bracket, parameters = heading.partition("[")
    return "::" + name.replace(".", "::") + bracket + parameters


def _without_subtest(heading: str, named: dict[str, dict[str, None]]) -> str:
    if heading in named:
        return heading
    ends = [found.start() for found in re.finditer(r" [(\[]", heading)][:20]
    return next((heading[:end] for end in ends if heading[:end] in named), heading)
