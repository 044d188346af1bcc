"""One session of a pytest log, whose parts are checked against each other."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from typing import Literal

from msgspec.structs import replace

from skiplist.results import pytest_lines
from skiplist.results.messages import Traceback, failure
from skiplist.results.pytest_lines import Status, heading_of, portable
from skiplist.results.pytest_progress import Progress
from skiplist.results.records import Outcome, Record, Run
from skiplist.results.tally import Tally, moment

Section = Literal["progress", "failures", "output", "durations", "summary", "other"]

_TITLE = re.compile(r"=+ (.+) =+$")
_SECTIONS: tuple[tuple[re.Pattern[str], Section], ...] = (
    (re.compile("(ERRORS|FAILURES)$"), "failures"),
    (re.compile("(PASSES|XPASSES|XFAILURES|RERUNS)$"), "output"),
    (re.compile(r"slowest (\d+ )?(test )?durations$"), "durations"),
    (re.compile("(short|rerun) test summary info$"), "summary"),
    (re.compile("warnings summary"), "other"),
)
_STOP = re.compile(r"!{3,} .+ !{3,}$|INTERNALERROR>|=+ xdist: maximum crashed")
_DOTS = re.compile(r"[.FEsxXRu,-]+(?: +\[ *\d+(?:%|/\d+)\]| +[\d.]+[mu]?s)?$")
_HEADING = re.compile(
    r"_+ (?:(?P<error>ERROR) (?:at \w+ of|(?P<file>collecting)) )?(?P<name>[^_ ].*|_\S.*) _+$"
)
_MARKDOWN = re.compile(r"(?:[-*>] +)*(`?)")
_CAPTURED = re.compile(r"-+ Captured .+ -+$")
_DURATION = re.compile(r"(\d+\.\d+)s +(?:setup|call|teardown) +(\S.*)")
_FAILED_OR_ERROR: tuple[Outcome, ...] = ("failed", "error")


class Session:
    def __init__(self, source: str, stamp: str, *, headed: bool) -> None:
        self.headed = headed
        """It began with ``test session starts``, which ``-q`` leaves out."""
        self.section: Section = "progress"
        self.quoting = False
        """It has shown captured output, which may hold whole sessions."""
        self.progress = Progress()
        self._run = Run(source, "pytest", time=moment(stamp))
        self._dots = False
        self._stopped = False
        self._listed: list[str] = []
        self._summary: list[tuple[Status, str]] = []
        self._tracebacks: list[tuple[Outcome, str, Traceback]] = []
        self._traceback: Traceback | None = None
        self._seconds: dict[str, float] = defaultdict(float)

    def feed(self, line: str) -> None:
        if line[0] in "=!I" and self._feed_banner(line):
            return
        if self.section in ("failures", "output"):
            self._feed_details(line)
        elif self.section == "durations":
            if found := _DURATION.match(line):
                self._seconds[found[2]] += float(found[1])
        elif not self.headed:
            self._feed_loose(line)
        elif self.section == "progress":
            self.progress.feed(line)
        elif self.section == "summary" and (entry := pytest_lines.summary(line)):
            self._summary.append(entry)

    def _feed_banner(self, line: str) -> bool:
        if _STOP.match(line):
            self._stopped = True
            return True
        title = _TITLE.match(line)
        for pattern, section in _SECTIONS if title else ():
            if title and pattern.match(title[1]):
                self.section, self._traceback = section, None
                return True
        return False

    def _feed_loose(self, line: str) -> None:
        """Without a header there may be no titles either: people paste what they like."""
        line = line.lstrip()
        if "::" in line and (markdown := _MARKDOWN.match(line)):
            line = line[markdown.end() :].removesuffix(markdown[1])
        entry = pytest_lines.summary(line)
        if entry and (self.section == "summary" or "::" in line or ".py" in line):
            self._summary.append(entry)
        elif self.section == "progress":
            self._dots = self._dots or bool(_DOTS.match(line))
            if "::" in line and pytest_lines.starts_with_id(line):
                self._listed.append(line)
            self.progress.feed(line)
        elif line.endswith("%]") or line.startswith("[gw"):
            self.progress.feed(line)

    def _feed_details(self, line: str) -> None:
        if line[0] == "_" and (heading := _HEADING.match(line)) and line[:4] != "_ _ ":
            self._traceback = Traceback() if self.section == "failures" else None
            if self._traceback:
                kind: Outcome = "error" if heading["error"] else "failed"
                kind = "collect-error" if heading["file"] else kind
                self._tracebacks.append((kind, heading["name"], self._traceback))
        elif line[0] == "-" and _CAPTURED.match(line):
            self.quoting, self._traceback = True, None
        elif self._traceback and not line.startswith("[gw"):
            self._traceback.feed(line)

    def forget_quoted_summary(self) -> None:
        """A ``-q`` session has ended inside this one; the summary so far was its own."""
        kept = [entry for entry in self._summary if entry[0].outcome != "passed"]
        self._summary = [] if self.quoting else kept
        self.section = "failures" if self.quoting else "progress"

    @property
    def is_unfinished(self) -> bool:
        return self.progress.victim() is not None

    def adopt_summary(self, quoted: Session) -> None:
        """A quoted session broke off, and took this one's summary for its own."""
        self._summary += quoted._summary

    def fits(self, closing: Counter[str]) -> bool:
        """Whether these closing counts are those of the tests shown."""
        shown = self.progress.counts()
        pairs = [(shown[word], closing[word]) for word in ("passed", "failed")]
        return any(shown.values()) and all(ours == theirs for ours, theirs in pairs)

    def finish(self, closing: Counter[str] | None, *, doubt: str = "") -> Run:
        """The run; ``doubt`` is a reason to trust none of its passes."""
        run, tally = self._run, Tally()
        run.excerpt = not (self.headed or (closing is not None and self._dots))
        summary = self._summary_records()
        if closing is not None and "collected" in closing:
            self._take_listing(tally, closing)
            for record in summary:
                tally.add(record)
        else:
            self._take_results(tally, summary, closing)
        self._take_details(tally, summary)
        if doubt:
            tally.distrust(tally.records, doubt)
        tidy = Tally()
        for test, record in tally.records.items():
            seconds = (
                max(self._seconds.get(test, 0), record.seconds or 0) or record.seconds
            )
            tidy.add(replace(record, test=portable(test), seconds=seconds))
        return tidy.fill(run)

    def _summary_records(self) -> list[Record]:
        shown = {turn.test for turn in self.progress.turns}
        shown.update(
            text for status, text in self._summary if status.outcome == "passed"
        )
        headings = {name for _, name, _ in self._tracebacks}

        def known(test: str) -> bool:
            return test in shown or heading_of(test) in headings

        records = (_summary_record(*entry, known, headings) for entry in self._summary)
        return [record for record in records if record]

    def _take_listing(self, tally: Tally, closing: Counter[str]) -> None:
        for test in self._listed:
            tally.add(Record(test, "collected"))
        self._run.excerpt = False
        if len(self._listed) == closing["collected"] and not closing["deselected"]:
            self._run.inventory = "names"

    def _take_results(
        self, tally: Tally, summary: list[Record], closing: Counter[str] | None
    ) -> None:
        progress = self.progress
        listed = Counter(record.outcome for record in summary)
        listed["error"] += listed["collect-error"]
        # A test that passed on a rerun is in two summaries.
        listed["passed"] = len({r.test for r in summary if r.outcome == "passed"})
        progress.drop_printed(
            {record.test for record in summary if record.outcome in _FAILED_OR_ERROR},
            all_failures=closing is not None
            and all(listed[word] == closing[word] for word in _FAILED_OR_ERROR),
        )
        for record in (*progress.records(), *summary):
            tally.add(record)

        broke_off = closing is None and self.section == "progress"
        broke_off &= self.headed or bool(progress.death)
        self._run.cut_short = broke_off or self._stopped
        if broke_off and not self._stopped and (victim := progress.victim()):
            tally.add(victim)
        if self._run.cut_short:
            tally.distrust(progress.last_tests(), "the run ended during its teardown")
        self._cross_check(tally, listed, closing)

    def _cross_check(
        self, tally: Tally, listed: Counter[Outcome], closing: Counter[str] | None
    ) -> None:
        shown = self.progress.counts()
        shown["failed"] += shown["crashed"]
        shown["error"] += listed["collect-error"]
        read = shown | listed
        if _lacks_failures(read, closing):
            read |= self._fail_by_heading(tally)
        unnamed = _lacks_failures(read, closing)
        if unnamed:
            why = "the log does not say whether its subtests passed"
            tally.distrust(self.progress.has_subtests, why)
        if closing and any(
            read[w] < closing[w] for w in ("skipped", "xfailed", "xpassed")
        ):
            tally.distrust(
                self.progress.unclear, "its status is mixed up with its output"
            )
        if closing is None:
            doubtful = self.progress.garbled
        else:
            surplus = read["passed"] > closing["passed"]
            doubtful = unnamed or surplus or read["flaky"] < closing["rerun"]
        if doubtful:
            firm = self.progress.firm_passes()
            if closing is not None and len(firm) > closing["passed"]:
                firm = set()
            why = "the log's lines do not add up to its closing counts"
            tally.distrust(tally.records.keys() - firm, why)

    def _fail_by_heading(self, tally: Tally) -> Counter[Outcome]:
        """Apply the failures that only the FAILURES section tells of; count them all."""
        named = _by_heading(tally)
        for kind, name, _ in self._tracebacks:
            tests = named.pop(_resolve(name, named), [])
            if len(tests) == 1:
                tally.add(Record(tests[0], kind))
            elif not any(tally.records[test].outcome == kind for test in tests):
                tally.distrust(tests, "a test of this name failed")
        return Counter(
            "failed" if kind == "failed" else "error" for kind, _, _ in self._tracebacks
        )

    def _take_details(self, tally: Tally, summary: list[Record]) -> None:
        """Replace the summary's messages, which are cut to the terminal's width."""
        named = _by_heading(tally) if self._tracebacks else {}
        waiting: dict[tuple[str, str], deque[str]] = defaultdict(deque)
        for kind, name, traceback in self._tracebacks:
            if kind == "collect-error":
                tally.records[name] = Record(
                    name, kind, None, traceback.error, is_file=True
                )
            else:
                crash = re.match(
                    r"worker '\w+' crashed while running '(.+)'", traceback.error
                )
                key = crash[1] if crash else _resolve(name, named)
                waiting[kind, key].append(traceback.error)
        broken = {t.test for t in self.progress.turns if t.shows("error", "xfailed")}
        broken.update(r.test for r in summary if r.outcome in ("error", "xfailed"))
        for test, record in tally.records.items():
            kind = "failed" if record.outcome == "crashed" else record.outcome
            if kind in _FAILED_OR_ERROR:
                errors = waiting.get((kind, test)) or waiting.get(
                    (kind, heading_of(test))
                )
                message = (errors.popleft() if errors else "") or record.message
                record = failure(test, record.outcome, record.seconds, message)
                if test in broken or ("error", heading_of(test)) in waiting:
                    record = replace(record, unexpected_pass=False)
                tally.records[test] = record


def _summary_record(
    status: Status, text: str, known: Callable[[str], bool], headings: set[str]
) -> Record | None:
    if status.outcome == "passed" and pytest_lines.starts_with_id(text):
        return Record(text, "passed", status.seconds)  # a pass has no message
    if parts := pytest_lines.id_and_message(
        text, known, status.outcome in _FAILED_OR_ERROR
    ):
        return Record(parts[0], status.outcome, status.seconds, parts[1])
    file, _, message = text.partition(" - ")
    if status.outcome == "error" and (file.endswith(".py") or file in headings):
        return Record(file, "collect-error", None, message, is_file=True)
    return None


def _lacks_failures(read: Counter[Outcome], closing: Counter[str] | None) -> bool:
    """Whether there may be failures that no line has named."""
    return closing is None or any(read[w] < closing[w] for w in _FAILED_OR_ERROR)


def _by_heading(tally: Tally) -> dict[str, list[str]]:
    named = defaultdict(list)
    for test in tally.records:
        named[heading_of(test)].append(test)
    return named


def _resolve(heading: str, named: dict[str, list[str]]) -> str:
    """A heading without the description of a subtest."""
    if heading in named:
        return heading
    ends = [found.start() for found in re.finditer(r" [(\[]", heading)][:20]
    return next((heading[:end] for end in ends if heading[:end] in named), heading)
