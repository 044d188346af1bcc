"""Mistakes in single entries: ``bad-pattern`` and ``duplicate-entry``."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skiplist.linting.finding import Finding, found
from skiplist.matching import keywords
from skiplist.model.entries import Entry
from skiplist.model.shapes import Shape
from skiplist.project.lists import SkipList


def check(skips: SkipList) -> Iterator[Finding]:
    first: dict[object, Entry] = {}
    shape = skips.shape
    for entry in skips.entries:
        if problem := fault(entry.pattern, shape):
            message = f"{entry.pattern!r} {problem}; correct or remove it"
            yield found(skips, entry, "bad-pattern", message)
        if not entry.lost and first.setdefault(entry.identity, entry) is not entry:
            line = first[entry.identity].line
            message = f"{entry.pattern!r} is also at line {line}; remove one"
            fixable = entry.pattern not in skips.contents.pinned
            yield found(skips, entry, "duplicate-entry", message, fixable)


def fault(pattern: str, shape: Shape) -> str | None:
    """What is wrong with a pattern. A match that is only guessed condemns nothing."""
    guessed = "match" in shape.guessed
    if shape.match == "keyword" and not guessed:
        return keywords.fault(pattern)
    if not pattern.strip():
        return "is empty"
    if shape.match == "regex" and not guessed:
        try:
            re.compile(pattern)
        except (re.error, RecursionError, OverflowError) as error:
            return f"is not a regular expression ({error})"
    return None
