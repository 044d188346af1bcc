"""Mistakes in single entries: ``bad-pattern`` and ``duplicate-entry``."""

from collections.abc import Iterator

from skiplist.linting.finding import Finding, found
from skiplist.matching.kinds import fault
from skiplist.model.entries import Entry
from skiplist.project.lists import SkipList


def check(skips: SkipList) -> Iterator[Finding]:
    first: dict[object, Entry] = {}
    shape = skips._shape
    for entry in skips.entries:
        if problem := fault(entry.pattern, shape):
            message = f"{entry.pattern!r} {problem}; correct or remove it"
            yield found(skips, entry, "bad-pattern", message)
        if not entry.lost and first.setdefault(entry.identity, entry) is not entry:
            line = first[entry.identity].line
            message = f"{entry.pattern!r} is also at line {line}; remove one"
            fixable = entry.pattern not in skips._contents.pinned
            yield found(skips, entry, "duplicate-entry", message, fixable)
