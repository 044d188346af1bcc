"""What a skip list holds, as plain values."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeVar, overload

from msgspec import Struct

from skiplist.model.sites import Site

Role = Literal["file", "class", "platform", "reason", "label", "parameter", "entry"]
Match = Literal[
    "keyword", "id", "exact", "parameter", "file", "glob", "regex", "disabled"
]
Format = Literal["text", "issues"]
Keys = tuple[str, ...]
Guard = tuple[str, ...]
Identity = tuple[Keys, str, Guard, str]

# The lengths are bounded, so that searching a long text takes linear time.
LINK = (
    r"https?://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)\]]"
    r"|(?:\b[\w.-]{1,100}/[\w.-]{1,100}|(?<![\w&]))#\d+\b"
)

T = TypeVar("T")


@overload
def each(items: Iterable[T]) -> list[T]: ...
@overload
def each(items: T | Iterable[T]) -> list[T]: ...
def each(items: object) -> list[Any]:
    """One item or several, as a list. A string is one item, never its letters."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        return [items]
    return list(items)


def links(text: str) -> tuple[str, ...]:
    """The URLs and ``#123`` references in a text, as written."""
    return tuple(dict.fromkeys(re.findall(LINK, text)))


class Entry(Struct, frozen=True, gc=False):
    """One pattern of a list."""

    file: Path
    line: int
    keys: Keys
    pattern: str
    reason: str = ""
    variable: str = ""
    guard: Guard = ()
    """The conditions of the ``if`` and ``except`` blocks around it."""
    keep: bool = False
    """Marked ``# skiplist: keep``."""
    lost: bool = False
    """Written, but overwritten or subtracted before the runner sees it."""
    issue: str = ""
    """The skip issue that it is written in."""
    platforms: tuple[str, ...] = ()
    """Those that its own text limits it to."""
    _site: Site | None = None
    _has_computed_reason: bool = False
    """Some or all of its reason is known only by running its module."""

    @property
    def code(self) -> str:
        """For a site in test code: its source."""
        return self._site.code if self._site else ""

    @property
    def kind(self) -> str:
        """For a site: the name of its decorator, mark or row."""
        return self._site.kind if self._site else ""

    @property
    def is_requirement(self) -> bool:
        """Whether it is a site that is not there for a defect, which no pass makes stale."""
        return bool(self._site and self._site.requirement)

    @property
    def key(self) -> str:
        return ":".join(self.keys)

    @property
    def issues(self) -> tuple[str, ...]:
        return (self.issue,) if self.issue else links(self.reason)

    @property
    def address(self) -> tuple[Path, str]:
        """The list that it is in."""
        return self.file, self.variable

    @property
    def identity(self) -> Identity:
        """What the copies of an entry share, and what no other edit changes."""
        own = self._site.text if self._site else self.issue
        return self.keys, self.pattern, self.guard, own


def with_several_lists(entries: Iterable[Entry]) -> set[Path]:
    """The files whose entries have to be told apart by their variable."""
    addresses = {entry.address for entry in entries if not entry._site}
    return {file for file, n in Counter(file for file, _ in addresses).items() if n > 1}


class Section(Struct, frozen=True):
    """A key of a list, with the entries directly under it."""

    line: int
    keys: Keys
    kind: str
    """``tuple``, ``list``, ``set``, ``dict``, ``none``, ``string`` or ``unread``."""
    entries: tuple[Entry, ...] = ()
    guard: Guard = ()
    end_line: int = 0
    repeated_at: int = 0
    """The line where the same dict has the key again, which loses this section."""

    @property
    def key(self) -> str:
        return ":".join(self.keys)


class Unread(Struct, frozen=True):
    """A part of a list that gives no entries, and that edits leave alone."""

    line: int
    code: str
    cause: str = "cannot be read without running code"


class Joined(Struct, frozen=True):
    """An entry that Python made of several strings with no comma between them."""

    entry: Entry
    parts: tuple[str, ...]


class Heading(Struct, frozen=True):
    """A comment over a part of a list, which may not be the reason of the entries there."""

    text: str
    first: int
    last: int
    """The lines of that part."""
    keep: bool = False


class Contents(Struct, frozen=True):
    """All that was read from one variable."""

    entries: tuple[Entry, ...] = ()
    sections: tuple[Section, ...] = ()
    unread: tuple[Unread, ...] = ()
    joined: tuple[Joined, ...] = ()
    is_dict: bool = False
    entry_depth: int | None = None
    """The dict level whose keys are entries, as in an id-to-reason dict."""
    pinned: dict[str, int] = {}
    """Patterns that the module needs to find, since it deletes them: their lines."""
    rowless: frozenset[Entry] = frozenset()
    """Entries that are the title of an issue, and go only by closing it."""
    labels: dict[str, tuple[str, ...]] = {}
    """Those of each skip issue."""
    titles: dict[str, str] = {}
    prefaces: dict[str, str] = {}
    """What each skip issue says above its rows."""
    headings: tuple[Heading, ...] = ()
    parts: frozenset[int] = frozenset()
    """The sizes of the entries that are tuples, with 0 for those that are strings."""

    @property
    def tuple_size(self) -> int:
        """The size of the longest, if all entries are tuples."""
        return 0 if 0 in self.parts else max(self.parts, default=0)


class Addition(Struct, frozen=True):
    """An entry to write. With no pattern, only its key."""

    keys: Keys
    pattern: str | None
    reason: str = ""
    guard: Guard | None = None
    keep: bool = False
    issue: str = ""
    platforms: tuple[str, ...] = ()

    @property
    def identity(self) -> Identity:
        """That of the entry which it becomes."""
        return self.keys, self.pattern or "", self.guard or (), self.issue


class Date(Struct, frozen=True):
    """When an entry's line was last changed."""

    time: float
    is_shallow: bool = False
    """It is where a shallow clone begins, and the line may be older."""
