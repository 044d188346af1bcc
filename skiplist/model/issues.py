"""References to issues, and their states as ``gh issue list`` gives them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec import Struct

from skiplist.model.entries import Entry

NUMBERED = r"(?:https?://[^/]+/(.+?)(?:/-)?/(?:issues|pull)/|([\w.-]+/[\w.-]+)?#|)(\d+)(?:[/#?].*)?"
"""The HTML report uses it too, so JavaScript has to read it as Python does."""


class Reference(Struct, frozen=True):
    """An issue by number. ``#123`` names no repository, and so fits any."""

    repository: str
    number: int

    @classmethod
    def parse(cls, text: str) -> Reference | None:
        found = re.fullmatch(NUMBERED, text)
        if not found or len(found[3]) > 12:
            return None
        return cls((found[1] or found[2] or "").lower(), int(found[3]))

    def fits(self, other: Reference) -> bool:
        named = {self.repository, other.repository} - {""}
        return self.number == other.number and len(named) < 2


def topic(link: str) -> str:
    """One name for all the ways to cite an issue, which ``cites`` takes."""
    found = Reference.parse(link)
    return f"#{found.number}" if found else link


def cites(entry: Entry, issue: str) -> bool:
    """Whether an entry's reason refers to ``4947``, ``#4947`` or a URL."""
    wanted = Reference.parse(issue)
    if wanted is None:
        return issue in entry.issues
    return any((ref := Reference.parse(x)) and ref.fits(wanted) for x in entry.issues)


def uncited(removed: Iterable[Entry], remaining: Iterable[Entry]) -> list[str]:
    """The issues of removed entries that no remaining entry refers to."""
    cited: dict[int, set[Reference]] = {}
    for entry in {entry.reason: entry for entry in remaining}.values():
        for ref in filter(None, map(Reference.parse, entry.issues)):
            cited.setdefault(ref.number, set()).add(ref)
    found = []
    for entry in {entry.reason: entry for entry in removed}.values():
        for link in entry.issues:
            free = None if "/pull/" in link else Reference.parse(link)
            if free and not any(map(free.fits, cited.get(free.number, ()))):
                cited.setdefault(free.number, set()).add(free)
                found.append(link)
    return found
