"""Reports for a terminal or a CI log.

Users' text never starts a line, where GitHub Actions would take ``::`` for a command.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING

from skiplist.model.entries import Entry, with_several_lists
from skiplist.wording import count, printable, shown, some, uncited

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes
    from skiplist.judging.ruling import Ruling
    from skiplist.linting.finding import Finding
    from skiplist.reports.advice import Advice
    from skiplist.reports.review import Review
    from skiplist.results.collection import Results

MOST = 25
"""Rows of a verdict that calls for no action, unless all are asked for."""
_CELLS = {
    "no results": "-",
    "failing": "FAIL",
    "passed": "pass",
    "recovering": "?",
    "unproven": "?",
    "partial": "some",
    "flaky": "flaky",
    "absent": "none",
}
_SHARED = attrgetter("cause", "entry.keys", "entry.reason")


def joined(lines: Iterable[str]) -> str:
    return "\n".join(printable(line).rstrip() for line in lines).strip("\n")


def entries(
    found: Sequence[Entry],
    beside: Sequence[str] = (),
    below: Sequence[str] = (),
    pasts: Sequence[str] = (),
) -> list[str]:
    """Entries under their file, key and reason."""
    lines: list[str] = []
    last: Entry | None = None
    width = _width(found)
    shared = with_several_lists(found)
    for index, entry in enumerate(found):
        place = entry.address, entry.key, entry.guard
        new_place = not last or place != (last.address, last.key, last.guard)
        if new_place:
            guard = f"  (if {' and '.join(entry.guard)})" if entry.guard else ""
            inside = "" if entry.kind else f": {entry.key or entry.variable}"
            if entry.key and entry.file in shared and not entry.kind:
                inside = f":{entry.variable}{inside}"
            lines.append(f"{shown(entry.file)}{inside}{guard}")
        if new_place or (last and last.reason != entry.reason):
            blank = [] if new_place else ["(no reason)"]
            lines += [f"  # {line}" for line in entry.reason.splitlines() or blank]
        note = beside[index] if beside else "(never applied)" * entry.lost
        if entry.kind and not beside:
            note = entry.kind + ", a requirement" * entry.is_requirement
        lines.append(f"  {entry.line:>5}  {entry.pattern:<{width}}  {note}")
        if below and below[index]:
            lines.append(f"         ^ {below[index]}")
        if pasts and pasts[index]:
            lines.append(f"         past: {pasts[index]}")
        last = entry
    return lines


def totals(found: Iterable[Entry]) -> list[str]:
    """The sites in test code, by kind."""
    counts = Counter(
        (entry.kind, entry.is_requirement) for entry in found if entry.kind
    )
    rows = {kind: (counts[kind, False], counts[kind, True]) for kind, _ in counts}
    ranked = sorted(rows.items(), key=lambda row: -sum(row[1]))
    ranked.append(
        ("in all", (sum(x for x, _ in rows.values()), sum(x for _, x in rows.values())))
    )
    lines = [f"{x:>8,} {y:>12,}  {kind}" for kind, (x, y) in ranked]
    return [" defects requirements", *lines, ""] if rows else []


def changes(made: Changes, applied: bool) -> str:
    lines = [made._summary[applied]] if made._summary else []
    lines += _edit(made, applied, listed=not lines)
    lines += [f"{uncited(link, applied)}." for link in made.uncited_issues]
    return joined(lines if made.files else [*lines, "Nothing changed."])


def _edit(made: Changes, applied: bool, listed: bool) -> list[str]:
    """What an edit did, or would do."""
    lines = []
    for verb, done, found in (
        ("remove", "Removed", made.removed),
        ("add", "Added", made.added),
    ):
        if found and listed:
            what = done if applied else f"Would {verb}"
            causes = [made._cause(entry) for entry in found]
            below = [
                "" if x == following else x for x, following in pairwise([*causes, ""])
            ]
            lines += [
                f"{what} {count(len(found), 'entry')}:",
                *entries(found, (), below),
                "",
            ]
    verb = "Deleted" if applied else "Would delete"
    for (path, text), times in Counter(made.deleted_comments).items():
        often = f", {times} times" * (times > 1)
        lines.append(f"{verb} comment in {shown(path)}{often}: {text}")
    lines += [f"Note: {note}" for note in made.notes]
    if applied and made.files:
        lines.append(f"Saved {some(map(shown, made.files), 20)}.")
    return lines


def report(review: Review) -> str:
    from skiplist.reports.review import HELD, TRUSTED, apart

    lines = [review.headline, f"Read {review.sources}.", ""]
    first = [step for step in review.steps[:1] if not step[0].is_override]
    lines += [*_steps(first), ""]
    leading = {j.entry for j in review.unproven}
    lines += _section(
        review,
        "passed, but unverified",
        review.unproven,
        None if review.verbose else MOST,
    )
    made, gone = review.changes, {j.entry for j in review.removed}
    proven, trusted = apart(review.removed)
    what = "Removed" if review.applied else "Would remove"
    for own, how in (proven, ""), (trusted, f" {TRUSTED}"):
        if own:
            lines += [
                f"{what} {count(len(own), 'entry')}{how}:",
                *_rows(review, own),
                "",
            ]
    if made and made.added:
        lines += ["In their place:", *entries(made.added), ""]
    told = gone | leading | {j.entry for j in review.held}
    for verdict in review.report.counts if review.verbose or not gone else ():
        found = [j for j in review.having(verdict) if j.entry not in told]
        if not review.verbose:
            found = [j for j in found if not (review.is_silent(j) or verdict == "kept")]
        found.sort(key=lambda j: not j.platforms if verdict == "unverified" else 0)
        is_brief = not review.verbose and verdict not in ("stale", "dead", "partial")
        proven, trusted = apart(found)
        lines += _section(review, verdict, proven, MOST if is_brief else None)
        lines += _section(review, f"{verdict} {TRUSTED}", trusted, None)
    lines += _section(review, HELD, review.held, None if review.verbose else MOST)
    if review.worth_verifying:
        closed = [f"{some(review.closed(j))} is closed" for j in review.worth_verifying]
        lines.append(f"worth verifying ({len(closed):,})")
        lines += [*entries([j.entry for j in review.worth_verifying], closed), ""]
    if made:
        lines += _edit(made, review.applied, listed=False)
        lines += [f"{uncited(link, review.applied)}." for link in review.closable]
    lines = [*lines, *_steps(review.steps[len(first) :]), *review.remarks()]
    return joined(line for before, line in pairwise(["", *lines]) if line or before)


def _steps(steps: Sequence[Sequence[Advice]]) -> list[str]:
    parts = (part for step in steps for part in step)
    return [x for part in parts for x in (part.text, f"  {part.command}") if x.strip()]


def _section(
    review: Review, title: str, found: Sequence[Ruling], most: int | None
) -> list[str]:
    if not found:
        return []
    hidden = len(found[most:]) if most else 0
    rest = [f"  and {hidden:,} more; -v shows all"] if hidden else []
    return [f"{title} ({len(found):,})", *_rows(review, found[:most]), *rest, ""]


def _rows(review: Review, rulings: Sequence[Ruling]) -> list[str]:
    """Entries with their evidence: as a table by platform if there are several."""
    platforms = list(dict.fromkeys(p for j in rulings for p in j.standings))
    found = [j.entry for j in rulings]
    header = []
    cells = [j.cause for j in rulings]
    if len(platforms) > 1:
        widths = {p: max(len(p), 5) for p in platforms}
        indent = _width(found) + 11
        header = [" " * indent + _columns({p: p or "?" for p in platforms}, widths)]
        for index, j in enumerate(rulings):
            states = {p: _CELLS[s.state] for p, s in j.standings.items()}
            cells[index] = _columns(states, widths)
    # A long explanation goes on a line of its own, once for the entries that share it.
    below = [j.cause if header or len(j.cause) > 80 else "" for j in rulings]
    if not header:
        cells = ["" if why else cell for cell, why in zip(cells, below, strict=True)]
    for index, (j, following) in enumerate(pairwise(rulings)):
        if _SHARED(j) == _SHARED(following):
            below[index] = ""
    pasts = [j.past if review.has_past_of(j) else "" for j in rulings]
    return [*header, *entries(found, cells, below, pasts)]


def _columns(cells: dict[str, str], widths: dict[str, int]) -> str:
    return " ".join(cells.get(name, "").ljust(width) for name, width in widths.items())


def _width(found: Sequence[Entry]) -> int:
    return min(max((len(entry.pattern) for entry in found), default=0), 60)


def results(results: Results) -> str:
    lines = []
    for run in results._runs:
        machine = run.environment.get("platform_machine")
        facts = [run.format, run.platform, run.version, machine]
        facts += ["inventory" * bool(run.inventory), "cut short" * run.cut_short]
        about = ", ".join(dict.fromkeys(filter(None, facts)))
        lines.append(f"from {run.source} ({about})")
        for record in run.records:
            seconds = "" if record.seconds is None else f"{record.seconds:.2f} s"
            is_qualified = record.caveat or record.outcome == "collected"
            cause = record.message or record.caveat
            note = f"  ({cause})" if is_qualified and cause else ""
            lines.append(f"  {record.outcome:<13} {seconds:>9}  {record.test}{note}")
    lines += [f"ignored {name}" for name in results.ignored]
    counts = Counter(record.outcome for run in results._runs for record in run.records)
    totals = ", ".join(f"{n:,} {outcome}" for outcome, n in counts.most_common())
    ignored = (
        f"; {count(len(results.ignored), 'file')} ignored" if results.ignored else ""
    )
    return joined([*lines, f"{count(len(results), 'result')}: {totals}{ignored}"])


def findings(found: Sequence[Finding]) -> str:
    return joined(
        f"{shown(f.file)}:{f.line}: {f.rule} {'[*] ' * f.fixable}{f.message}"
        for f in found
    )
