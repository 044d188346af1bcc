"""What every report format shows, worked out once."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING

from msgspec.structs import replace

from skiplist.judging.report import Report
from skiplist.judging.ruling import Ruling
from skiplist.model.entries import Entry
from skiplist.model.ids import file_of
from skiplist.reports.advice import Advice, Adviser, bare
from skiplist.reports.holds import Releases, Retype
from skiplist.system.issue_states import IssueStates
from skiplist.wording import count, shown, some

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes

HELD = "passed, but held"
TRUSTED = "on your word, with no pass known to be from the place that is named"


class Review:
    def __init__(
        self,
        report: Report,
        changes: Changes | None,
        issues: IssueStates | None,
        verbose: bool,
        applied: bool,
        retype: Retype | None,
    ) -> None:
        self.report, self.changes, self.issues = report, changes, issues
        self.verbose, self.applied = verbose, applied
        self.retype = retype or bare
        if issues:  # all at once, if they are on GitHub
            issues._fetch(x for j in report._rulings for x in j.entry.issues)

    @property
    def headline(self) -> str:
        counts = ", ".join(f"{n:,} {name}" for name, n in self.report.counts.items())
        total = count(len(self.report._rulings), "entry")
        return f"{total}: {counts}" if counts else total

    @property
    def answer(self) -> str:
        """What goes, or can."""
        if self.removed:
            verb = "Removed" if self.applied else "Would remove"
            return f"{verb} {count(len(self.removed), 'entry')}"
        stale = len(self.report.stale)
        return f"{count(stale, 'entry') if stale else 'No entry'} can go now"

    @property
    def sources(self) -> str:
        results = self.report._results
        runs = results._runs
        given = [run for run in runs if not run.origin]
        text = f"{count(sum(run.total for run in given), 'result')} from "
        text += count(len({run.source for run in given}), "file")
        text = text if runs else "no results"
        if times := [run.time or run.written or 0 for run in runs if run.origin]:
            first, last = (
                time.strftime("%Y-%m-%d", time.gmtime(x))
                for x in (min(times), max(times))
            )
            days = f"of {last}" if first == last else f"from {first} to {last}"
            text = (
                f"{text} and " * bool(given)
                + f"{count(len(times), 'recorded run')} {days}"
            )
        labels = {f"{run.platform}@{run.version}".strip("@") for run in given}
        labels |= {run.platform for run in runs} - {run.platform for run in given}
        labels.discard("")
        text += f" ({some(sorted(labels), 8)})" if labels else ""
        if (history := self.report._lists[0].project.history) and not times:
            text += f"; nothing is recorded in {shown(history)} yet"
        if results.ignored:
            names = some(results.ignored, len(results.ignored) if self.verbose else 20)
            text += f"; ignored, as they hold no results: {names}"
        return text

    @cached_property
    def has_past(self) -> bool:
        return any(map(self.has_past_of, self.report._rulings))

    def has_past_of(self, ruling: Ruling) -> bool:
        """Whether there is more to tell than one result of each test."""
        return self._has_history or any(
            sum(own.values()) - own.get("collected", 0) > len(ruling.tests)
            for own in ruling.platforms.values()
        )

    @cached_property
    def _has_history(self) -> bool:
        return any(run.origin for run in self.report._results._runs)

    @cached_property
    def platforms(self) -> list[str]:
        return list(dict.fromkeys(p for j in self.report._rulings for p in j.standings))

    @cached_property
    def removed(self) -> list[Ruling]:
        if not (made := self.changes):
            return []
        gone = set(made.removed)
        own = (j for j in self.report._rulings if j.entry in gone)
        return [replace(j, cause=made._cause(j.entry) or j.cause) for j in own]

    @cached_property
    def held(self) -> list[Ruling]:
        """The entries whose tests pass, and that stay for what is said about them."""
        gone = {j.entry for j in self.removed}
        held = (j for j in self.report._rulings if j.is_held and j.step != "coverage")
        return [j for j in held if j.entry not in gone]

    @cached_property
    def releases(self) -> Releases:
        return Releases(self.report, self.retype)

    def having(self, verdict: str) -> list[Ruling]:
        return [ruling for ruling in self.report._rulings if ruling.verdict == verdict]

    def closed(self, ruling: Ruling) -> tuple[str, ...]:
        return self.issues.closed(ruling.entry) if self.issues else ()

    def is_silent(self, ruling: Ruling) -> bool:
        """Whether the results have nothing to say about an entry."""
        has_news = ruling.has_results or ruling.doubt
        return ruling.verdict == "unverified" and not has_news

    @cached_property
    def worth_verifying(self) -> list[Ruling]:
        return [j for j in self.having("unverified") if self.closed(j)]

    @property
    def closable(self) -> list[str]:
        """The issues that no entry cites any more, and that are not known to be closed."""
        free = self.changes.uncited_issues if self.changes else []
        return list(filterfalse(self.issues.is_closed, free)) if self.issues else free

    @cached_property
    def steps(self) -> list[list[Advice]]:
        """What to do next. The first step goes before all else."""
        return list(Adviser(self, self.retype).steps())

    @cached_property
    def unproven(self) -> list[Ruling]:
        """The entries that passed, and lack only proof that they skip nothing else."""
        return [j for j in self.report._rulings if j.step == "coverage"]

    def remarks(self) -> list[str]:
        """Why nothing is stale, or what was not checked of the entries that are."""
        report = self.report
        if not report.stale:
            is_draft = report._lists[0].project.draft
            return (
                []
                if is_draft
                else [f"Nothing is stale: {self._cause()}.", *self._misfit()]
            )
        lines = []
        stale = (j for j in report._rulings if j.verdict == "stale")
        if undated := {j.entry.file: None for j in stale if j.date is None}:
            files = some([shown(file) for file in undated])
            lines.append(
                f"Git has no dates for {files}, so a pass counts even if it is older "
                "than its entry."
            )
        if any(run.confirmed is False for run in report._results._runs):
            lines.append(
                "Not confirmed, because of --no-confirm: a test that passed may still fail "
                "among the others of its file, or break them."
            )
        return lines

    def _misfit(self) -> list[str]:
        """Where no result fits, a person may see why at a glance."""
        rulings = self.report._rulings
        tests = [run.example for run in self.report._results._runs if run.example]
        if not (tests and rulings) or any(j.tests or j.entry.kind for j in rulings):
            return []
        entry = rulings[0].entry
        written = " ".join(filter(None, (entry.key, entry.pattern)))
        words = set(re.findall(r"\w+", written))
        test = max(tests, key=lambda x: len(words.intersection(re.findall(r"\w+", x))))
        return [
            f"A result's id:  {test}",
            f"An entry:       {written}",
            "If the run had the listed tests, compare the two, and check the list's `match`.",
        ]

    def _cause(self) -> str:
        counts, rulings = self.report.counts, self.report._rulings
        if not rulings:
            is_empty = not any(skips.entries for skips in self.report._lists)
            return "no skip was found there" if is_empty else "no entry is selected"
        failing = sum(counts.get(name, 0) for name in ("failing", "flaky", "partial"))
        held = sum(j.verdict == "unverified" for j in self.held)
        lacking = sum(not self.is_silent(j) for j in self.having("unverified")) - held
        causes = [f"tests still fail for {count(failing, 'entry')}"] if failing else []
        if lacking:
            causes.append(f"the evidence falls short for {count(lacking, 'entry')}")
        if held:
            causes.append(f"passing here is not enough for {count(held, 'entry')}")
        if marked := sum(j.entry.keep for j in rulings):
            causes.append(f"`skiplist: keep` holds {count(marked, 'entry')}")
        if others := counts.get("kept", 0) - marked:
            causes.append(f"no defect is the reason for {count(others, 'entry')}")
        return "; ".join(causes) or "no result is of a test that the entries cover"


def apart(rulings: Sequence[Ruling]) -> tuple[list[Ruling], list[Ruling]]:
    """Return the entries that go on proof alone, and those that go on the user's word."""
    return [j for j in rulings if not j.on_trust], [j for j in rulings if j.on_trust]


def home(entry: Entry) -> str:
    """What an entry belongs to: its key, or else the file in its id, or else its list."""
    file = file_of(entry.pattern)
    return entry.key or (file if file.endswith(".py") else shown(entry.file))
