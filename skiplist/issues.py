"""References to issues, and their states as ``gh issue list`` gives them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from skiplist import storage
from skiplist.errors import ReadError
from skiplist.model import Entry

_NUMBERED = r"(?:https?://[^/]+/(.+?)(?:/-)?/(?:issues|pull)/|([\w.-]+/[\w.-]+)?#|)(\d+)(?:[/#?].*)?"


class Reference(Struct, frozen=True):
    """An issue by number. ``#123`` names no repository, and so fits any."""

    repository: str
    number: int

    @classmethod
    def parse(cls, text: str) -> Reference | None:
        found = re.fullmatch(_NUMBERED, text)
        if not found or len(found[3]) > 12:
            return None
        return cls((found[1] or found[2] or "").lower(), int(found[3]))

    def fits(self, other: Reference) -> bool:
        named = {self.repository, other.repository} - {""}
        return self.number == other.number and len(named) < 2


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


class _Issue(Struct):
    number: int
    state: str
    url: str = ""


class IssueStates:
    """The output of ``gh issue list --state all --json number,state,url``."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fspath(path)
        data = storage.read(storage.absolute(path), 256 * storage.MIB)
        try:
            issues = msgspec.json.decode(data.decode("utf-8-sig"), type=list[_Issue])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            command = "gh issue list --state all --json number,state,url"
            raise ReadError(f"not the output of `{command}`: {error}", path) from None
        self._closed = {
            issue.number: Reference.parse(issue.url) or Reference("", issue.number)
            for issue in issues
            if issue.state.lower() == "closed"
        }

    def __str__(self) -> str:
        """Its file as it was given, for the commands that reports suggest."""
        return self._path

    def closed(self, entry: Entry) -> tuple[str, ...]:
        """The entry's issues that are closed."""
        return tuple(link for link in entry.issues if self.is_closed(link))

    def is_closed(self, link: str) -> bool:
        ref = Reference.parse(link)
        return bool(
            ref and ref.number in self._closed and self._closed[ref.number].fits(ref)
        )
