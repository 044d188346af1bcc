"""What every report format shows, worked out once."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from skiplist.errors import count, some

if TYPE_CHECKING:
    from skiplist.changes import Changes
    from skiplist.checking import Report
    from skiplist.issues import IssueStates
    from skiplist.verdicts import Judgement


class Review:
    def __init__(
        self,
        report: Report,
        changes: Changes | None,
        issues: IssueStates | None,
        verbose: bool,
        applied: bool,
    ) -> None:
        self.report, self.changes, self.issues = report, changes, issues
        self.verbose, self.applied = verbose, applied

    @property
    def headline(self) -> str:
        counts = ", ".join(
            f"{n:,} {verdict}" for verdict, n in self.report.counts.items()
        )
        return count(len(self.report.judgements), "entry") + (
            f": {counts}" if counts else ""
        )

    @property
    def sources(self) -> str:
        results = self.report.results
        runs = results.runs
        text = f"{count(sum(run.total for run in runs), 'result')} from "
        text += count(len({run.source for run in runs}), "file")
        labels = {
            "@".join(filter(None, (run.platform, run.version))) for run in runs
        } - {""}
        text += f" ({some(sorted(labels), 8)})" if labels else ""
        if results.ignored:
            text += f"; {count(len(results.ignored), 'other file')} ignored"
        return text

    @cached_property
    def platforms(self) -> list[str]:
        return list(
            dict.fromkeys(p for j in self.report.judgements for p in j.standings)
        )

    @cached_property
    def removed(self) -> list[Judgement]:
        gone = set(self.changes.removed if self.changes else ())
        return [j for j in self.report.judgements if j.entry in gone]

    def closed(self, judgement: Judgement) -> tuple[str, ...]:
        return self.issues.closed(judgement.entry) if self.issues else ()

    def is_silent(self, judgement: Judgement) -> bool:
        """Whether the results have nothing to say about an entry."""
        return judgement.verdict == "unverified" and not (
            judgement.has_results or judgement.doubt
        )

    @cached_property
    def worth_verifying(self) -> list[Judgement]:
        return [
            j
            for j in self.report.judgements
            if j.verdict == "unverified" and self.closed(j)
        ]

    @property
    def closable(self) -> list[str]:
        """The issues that no entry cites any more, and that are not known to be closed."""
        free = self.changes.uncited_issues if self.changes else []
        return [
            link for link in free if not (self.issues and self.issues.is_closed(link))
        ]

    def advice(self) -> list[str]:
        """What to do next, or why nothing is stale."""
        report, lines = self.report, []
        if silent := sum(map(self.is_silent, report.judgements)):
            has = "has" if silent == 1 else "have"
            ran = {run.platform for run in report.results.runs}
            lacking = {
                p: None for j in report.judgements if self.is_silent(j) for p in j.needs
            }
            where = ""
            if any(lacking) and lacking.keys() - ran:
                where = f" on {some(lacking) if len(lacking) < 4 else 'each platform'}"
            lines.append(
                f"{count(silent, 'entry')} {has} no results, as an ordinary run leaves out "
                f"skipped tests; run `skiplist verify`{where} to get some."
            )
        for platforms, number in report.suggested_requires().items():
            lines.append(
                f"{count(number, 'entry')} passed on the platform that the reason names; "
                f"if that is enough, add --require {' --require '.join(platforms)}."
            )
        counts = report.counts
        if not report.stale:
            lines.append(f"Nothing is stale: {self._cause()}.")
        elif not self.changes:
            lines.append(
                f"`skiplist prune` removes the {count(counts['stale'], 'stale entry')}."
            )
        left = {j.verdict for j in report.judgements} - {
            j.verdict for j in self.removed
        }
        if "dead" in left:
            lines.append("`skiplist prune --dead` removes the dead ones.")
        if "partial" in left and not self.changes:
            lines.append("`skiplist prune --narrow` narrows the partial ones.")
        return lines

    def _cause(self) -> str:
        counts, judgements = self.report.counts, self.report.judgements
        if not judgements:
            return "no entry is selected"
        failing = sum(
            counts.get(verdict, 0) for verdict in ("failing", "flaky", "partial")
        )
        lacking = sum(
            j.verdict == "unverified" and not self.is_silent(j) for j in judgements
        )
        causes = [f"tests still fail for {count(failing, 'entry')}"] if failing else []
        if lacking:
            causes.append(f"the evidence falls short for {count(lacking, 'entry')}")
        if "kept" in counts:
            causes.append(f"`skiplist: keep` holds {count(counts['kept'], 'entry')}")
        return "; ".join(causes) or "no result is of a test that the entries cover"


def grouped(judgements: Iterable[Judgement]) -> list[list[Judgement]]:
    """Entries by list, key and reason, in the order of the file."""
    groups: dict[object, list[Judgement]] = {}
    for j in judgements:
        groups.setdefault((j.entry.file, j.entry.key, j.entry.reason), []).append(j)
    return list(groups.values())
