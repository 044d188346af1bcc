"""Slips of Python's syntax: ``missing-comma`` and ``not-a-tuple``."""

from __future__ import annotations

from collections.abc import Iterator

from skiplist.linting.finding import Finding, found
from skiplist.lists import SkipList


def check(skips: SkipList) -> Iterator[Finding]:
    for joined in skips.contents.joined:
        first, second, *_ = joined.parts
        message = (
            f"{first!r} and {second!r} are joined into one entry, so neither is skipped; "
            "add a comma, or parentheses if they are meant as one"
        )
        fixable = all(part.startswith("test") for part in joined.parts)
        yield found(skips, joined.entry, "missing-comma", message, fixable)
    for section in skips.sections:
        if section.kind == "string":
            message = (
                f"the value of {section.key!r} is a string, which the runner reads letter "
                "by letter, skipping nearly every test; add a comma to make it a tuple"
            )
            yield found(skips, section, "not-a-tuple", message, fixable=True)
