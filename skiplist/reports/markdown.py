"""Markdown for a pull request or a job summary: totals first, and the entries folded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from skiplist.judging.ruling import Ruling
from skiplist.model.entries import Entry
from skiplist.model.issues import topic
from skiplist.project.lists import SkipList
from skiplist.reports.markup import code, disarmed, link, plain, prose
from skiplist.reports.review import HELD, TRUSTED, Review, apart, home
from skiplist.wording import clipped, count, printable, shown, uncited

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes

LIMIT = 65_536
"""The longest body that GitHub takes."""
TOTALS = 15
"""The rows of a table of totals."""
UNFOLDED = 10
"""So few entries need no folding."""


class _Section(NamedTuple):
    title: str
    entries: Sequence[Entry]
    columns: Sequence[str]
    cells: Callable[[int], list[str]]
    """For the entry at an index."""


def report(review: Review) -> str:
    made, lists = review.changes, review.report._lists
    going = made.removed if made else review.report.stale
    label = _removal(review.applied) if made else "Stale"
    head = [f"## Skip lists: {review.answer[0].lower()}{review.answer[1:]}", ""]
    head += [f"{plain(review.headline)}. Read {plain(review.sources, 2000)}.", ""]
    head += [prose(line) + "\n" for line in review.remarks()]
    head += [*_totals(label, going, lists), *_closable(review.closable, review.applied)]
    head += ["### Next steps", ""] * bool(review.steps)
    for advice in (part for step in review.steps[:20] for part in step):
        head += [prose(advice.text), ""]
        # Indented, so that nothing in it can end the block.
        if advice.command:
            head += [f"    {clipped(printable(advice.command), 2000)}", ""]
    return _fitted(head, _sections(review))


def changes(made: Changes, applied: bool) -> str:
    sizes = {"removed": len(made.removed), "added": len(made.added)}
    told = [
        f"{count(n, 'entry')} {'' if applied else 'to be '}{x}"
        for x, n in sizes.items()
        if n
    ]
    head = [f"## Skip lists: {', '.join(told) or 'no entry changes'}", ""]
    head += _totals(_removal(applied), made.removed, made._lists)
    head += _closable(made.uncited_issues, applied)
    head += [f"- {prose(note)}" for note in made.notes[:100]]
    added = _edited("Added" if applied else "To add", made.added, made)
    return _fitted(head, [_edited(_removal(applied), made.removed, made), added])


def _removal(applied: bool) -> str:
    return "Removed" if applied else "To remove"


def _totals(
    label: str, going: Sequence[Entry], lists: Sequence[SkipList]
) -> Iterator[str]:
    """How many entries go and how many stay, of each file and of each issue."""
    every = [entry for skips in lists for entry in skips.entries] if going else []
    links: dict[str, str] = {}

    @cache
    def topics(cited: tuple[str, ...]) -> set[str]:
        links.update({topic(x): x for x in cited if topic(x) not in links})
        return set(map(topic, cited)) or {""}

    def by_issue(entries: Iterable[Entry]) -> Counter[str]:
        return Counter(x for entry in entries for x in topics(entry.issues))

    def issue(name: str) -> str:
        return link(links[name]) if name else "no issue"

    by_file = Counter(map(home, going)), Counter(map(home, every))
    for noun, spelled, gone, total in (
        ("file", code, *by_file),
        ("issue", issue, by_issue(going), by_issue(every)),
    ):
        if any(gone):
            yield from (f"| {noun.title()} | {label} | Left |", "|---|--:|--:|")
            ranked = sorted(gone, key=lambda name: (-gone[name], name))
            rows = [(spelled(name), [name]) for name in ranked[:TOTALS]]
            rows += [
                (count(len(rest), f"other {noun}"), rest)
                for rest in [ranked[TOTALS:]]
                if rest
            ]
            for title, names in rows:
                out, known = sum(gone[x] for x in names), sum(total[x] for x in names)
                yield f"| {title} | {out:,} | {known - out:,} |"
            yield ""


def _closable(issues: Sequence[str], applied: bool) -> Iterator[str]:
    if issues:
        more = f" and {len(issues) - 100:,} more" * (len(issues) > 100)
        yield from (
            "### Issues that can close",
            "",
            f"{uncited('these', applied)}:",
            "",
        )
        yield from (", ".join(map(link, issues[:100])) + more, "")


def _sections(review: Review) -> Iterator[_Section]:
    def judged(title: str, rulings: Sequence[Ruling]) -> _Section:
        columns = ["Evidence", "Past"][: 1 + review.has_past]
        return _Section(
            title,
            [j.entry for j in rulings],
            columns,
            lambda n: [plain(rulings[n].cause), plain(rulings[n].past)][: len(columns)],
        )

    proven, trusted = apart(review.removed)
    yield judged(f"{_removal(review.applied)} {TRUSTED}", trusted)
    yield judged(_removal(review.applied), proven)
    if made := review.changes:
        title = "Added in their place" if review.applied else "To add in their place"
        yield _edited(title, made.added, made)
    yield judged("Worth verifying: the issue is closed", review.worth_verifying)
    yield judged(HELD.capitalize(), review.held)
    told = {j.entry for j in (*review.removed, *review.held)}
    for verdict in review.report.counts:
        left = (j for j in review.having(verdict) if j.entry not in told)
        proven, trusted = apart([j for j in left if not review.is_silent(j)])
        yield judged(f"{verdict.capitalize()} {TRUSTED}", trusted)
        yield judged(verdict.capitalize(), proven)


def _edited(title: str, entries: Sequence[Entry], made: Changes) -> _Section:
    columns = ["Why"] * any(map(made._cause, entries))
    return _Section(
        title,
        entries,
        columns,
        lambda n: [prose(made._cause(entries[n]))] * len(columns),
    )


def _fitted(head: list[str], sections: Iterable[_Section]) -> str:
    """The sections share the room that is left. What a short one spares goes to the longer."""
    lines = _within(head, LIMIT // 2)[0]
    filled = [section for section in sections if section.entries]
    is_open = sum(len(section.entries) for section in filled) <= UNFOLDED
    room, folds = LIMIT - _size(lines), dict[str, list[str]]()
    for section in sorted(filled, key=lambda section: len(section.entries)):
        folds[section.title] = _fold(
            section, room // (len(filled) - len(folds)), is_open
        )
        room -= _size(folds[section.title])
    return "\n".join([*lines, *(line for x in filled for line in folds[x.title])])


def _fold(section: _Section, room: int, is_open: bool) -> list[str]:
    """Every entry if there is room, or else the first few with each reason."""
    groups: dict[object, list[int]] = {}
    for index, entry in enumerate(section.entries):
        groups.setdefault((entry.file, entry.key, entry.reason), []).append(index)
    summary = f"<summary>{section.title} ({len(section.entries):,})</summary>"
    opening = ["", f"<details{' open' * is_open}>{summary}"]
    cut, closing = (
        ["", "There is no room for the rest; `--format html` shows all."],
        ["", "</details>"],
    )
    for most in (len(section.entries), 10, 3, 1):
        rows = _table(section, groups.values(), most)
        lines, is_whole = _within(rows, room - _size([*opening, *cut, *closing]))
        if is_whole:
            break
    return [*opening, *lines, *([] if is_whole else cut), *closing]


def _table(section: _Section, groups: Iterable[list[int]], most: int) -> Iterator[str]:
    last, above = None, list[str]()
    for group in groups:
        first = section.entries[group[0]]
        place = first.file, "" if first.kind else first.key
        if place != last:
            yield from (
                "",
                f"**{code(shown(first.file))}** {place[1] and code(place[1])}",
                "",
            )
            yield _row(["Entry", *section.columns, "Reason"])
            yield _row(["---"] * (2 + len(section.columns)))
            last, above = place, [""] * (1 + len(section.columns))
        reason = first.reason
        for reference in first.issues:
            reason = reason.replace(reference, "")
        reason = " ".join([*map(link, first.issues[:10]), plain(reason)]).strip()
        for index in group[:most]:
            cells = [*section.cells(index), reason]
            told = (
                "same" if x and x == y else x for x, y in zip(cells, above, strict=True)
            )
            yield _row([code(section.entries[index].pattern), *told])
            above = cells
        if rest := len(group[most:]):
            yield _row([f"and {rest:,} more"])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _within(lines: Iterable[str], room: int) -> tuple[list[str], bool]:
    """The first lines, as many as fit, and whether that is all of them."""
    kept: list[str] = []
    for line in map(disarmed, lines):
        room -= _size([line])
        if room < 0:
            return kept, False
        kept.append(line)
    return kept, True


def _size(lines: Iterable[str]) -> int:
    """In bytes, which is never fewer than GitHub's characters."""
    return sum(len(line.encode()) + 1 for line in lines)
