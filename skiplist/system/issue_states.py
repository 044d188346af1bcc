"""``IssueStates``: what ``--issues`` tells of the issues that reasons cite."""

import os
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from skiplist.errors import ReadError, SkipListError
from skiplist.model.entries import Entry
from skiplist.model.issues import Reference
from skiplist.system import gh, storage

COMMAND = "gh issue list --state all --json number,title,labels,state,url"


class IssueStates:
    """Issues from a file that ``gh issue list`` wrote, or from ``gh:OWNER/REPO``.

    From GitHub, an issue is fetched when it is first asked about.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._source = os.fspath(path)
        self._remote = (
            gh.repository_in(self._source) if self._source[:3] == "gh:" else ""
        )
        self._asked: set[int] = set()
        self._by_number: dict[int, list[gh.Description]] = defaultdict(list)
        self._add([] if self._remote else _read(path))

    def __str__(self) -> str:
        """Its source as it was given, for the commands that reports suggest."""
        return self._source

    def closed(self, entry: Entry) -> tuple[str, ...]:
        """The entry's issues that are closed."""
        self._fetch(entry.issues)
        return tuple(link for link in entry.issues if self.is_closed(link))

    def is_closed(self, link: str) -> bool:
        return any(issue.state.lower() == "closed" for issue in self._find(link))

    @property
    def _repository(self) -> str:
        """The URL of the repository that they are all from."""
        urls = (issue.url for own in self._by_number.values() for issue in own)
        homes = {url.rpartition("/issues/")[0] for url in urls} - {""}
        return homes.pop() if len(homes) == 1 else ""

    def _find(self, link: str) -> list[gh.Description]:
        """Return the issues that a link may mean. ``#12`` may mean one in each repository."""
        self._fetch([link])
        if not (wanted := Reference.parse(link)):
            return []
        return [
            issue
            for issue in self._by_number.get(wanted.number, ())
            if wanted.fits(Reference.parse(issue.url) or wanted)
        ]

    def _fetch(self, links: Iterable[str]) -> None:
        """Ask GitHub for those of its issues among some links, all at once."""
        if not self._remote:
            return
        references = filter(None, map(Reference.parse, links))
        own = (x for x in references if x.repository in ("", self._remote.lower()))
        if new := {reference.number for reference in own} - self._asked:
            try:
                self._add(gh.describe(self._remote, new))
            except SkipListError as error:
                raise ReadError(error.cause, self._source) from None
            self._asked |= new

    def _add(self, issues: Iterable[gh.Description]) -> None:
        for issue in issues:
            self._by_number[issue.number].append(issue)


def _read(path: str | os.PathLike[str]) -> list[gh.Description]:
    data = storage.read(storage.absolute(path), 256 * storage.MIB)
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=list[gh.Description])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ReadError(f"not the output of `{COMMAND}`: {error}", path) from None
