"""Mending what lint finds."""

from collections.abc import Iterable

from skiplist.edits.changes import Changes
from skiplist.linting.finding import Finding
from skiplist.linting.lint import lint_one
from skiplist.linting.rules import RULES
from skiplist.model.entries import Entry, each
from skiplist.project.lists import SkipList
from skiplist.project.selection import Lists, as_lists, project_of


def fix(
    lists: Lists, *, select: Iterable[str] = (), ignore: Iterable[str] = ()
) -> Changes:
    """Mend every finding that is fixable. The lists belong to one project."""
    chosen, select, ignore = as_lists(lists), each(select), each(ignore)
    before = project = project_of(chosen)
    for original in chosen:
        skips = project._current(original)
        # One fix can uncover another: a split entry may be a duplicate.
        while fixable := [f for f in lint_one(skips, select, ignore) if f.fixable]:
            rule = min((f.rule for f in fixable), key=list(RULES).index)
            fixed = _fix(skips, rule, [f for f in fixable if f.rule == rule])
            if fixed._document.data == skips._document.data:
                break
            skips = fixed
        project = project.replace(skips)
    return Changes(before, project, chosen)


def _fix(skips: SkipList, rule: str, findings: list[Finding]) -> SkipList:
    entries = {entry for finding in findings for entry in finding.entries}
    if rule == "duplicate-entry":
        return skips._remove_at(_spare_copies(skips, entries))
    keys = {finding.keys for finding in findings}
    return skips._edited(skips._document.mend(skips._place, rule, keys, entries))


def _spare_copies(skips: SkipList, doubles: set[Entry]) -> set[int]:
    """The positions of the duplicates to remove, leaving the copy that says most."""
    doubled = {(entry.keys, entry.pattern) for entry in doubles}
    # In a dict, Python keeps the last value.
    order = -1 if "entry" in skips._shape.roles else 1
    copies = [(n, e) for n, e in enumerate(skips.entries) if not e.lost][::order]
    copies.sort(key=lambda pair: (not pair[1].keep, not pair[1].reason))
    best = {entry.identity: n for n, entry in reversed(copies)}
    return {n for n, e in copies if (e.keys, e.pattern) in doubled} - {*best.values()}
