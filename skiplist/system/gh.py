"""What the ``gh`` command says of issues."""

import os

import msgspec
from msgspec import Struct

from skiplist.errors import ReadError
from skiplist.model.entries import Entry
from skiplist.model.issues import Reference
from skiplist.system import storage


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
        closed = ref and self._closed.get(ref.number)
        return bool(ref and closed and closed.fits(ref))
