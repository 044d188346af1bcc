"""What every list format has in common: its interface, and reading each edit back."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, TypeVar

from msgspec import Struct

from skiplist.errors import EditError, ReadError
from skiplist.model.entries import Addition, Contents, Date, Entry, Guard, Keys, Role
from skiplist.model.shapes import Shape
from skiplist.model.sites import CODE
from skiplist.system import git

Fate = Literal["none", "empty", "drop", "drop unless last"]
"""What an emptied section may become."""
Fates = Callable[[Keys], Fate]
Insertions = list[tuple[int, str]]
"""Offsets in a text, in order, each with what goes there."""
_FACTS = attrgetter("keys", "pattern", "guard", "issue", "reason", "keep")
"""An entry's identity, and then what its comments say."""
_SITE_FACTS = attrgetter("keys", "pattern", "guard", "_site.text", "keep")
"""A comment that describes a site may come to stand beside another, as lines are joined."""
_READ = (
    "a list is a Python module, a text file with a test on each line (.txt, or "
    "`format: text` in skiplist.yaml), PyTorch's JSON of disabled tests, or skip issues"
)
_Self = TypeVar("_Self", bound="Document")


class OtherKind(ReadError):
    """A file that is no list of any format. Its cause starts as what the file is."""

    def __init__(
        self, cause: str, file: Path | None = None, line: int | None = None
    ) -> None:
        hint = "; test results go after -r" * cause.startswith(
            ("a .xml", "a .log", "a .zip")
        )
        super().__init__(f"it is {cause}, which is not read; {_READ}{hint}", file, line)


def inserted(text: str, insertions: Insertions) -> str:
    pieces, start = list[str](), 0
    for offset, new in insertions:
        pieces += text[start:offset], new
        start = offset
    return "".join(pieces) + text[start:]


def refuse_conflict(text: str, path: Path) -> None:
    for marker in "<" * 7, ">" * 7:
        if (at := f"\n{text}".find(f"\n{marker}")) >= 0:
            line = text.count("\n", 0, at) + 1
            raise ReadError("unresolved merge conflict", path, line) from None


class Variable(NamedTuple):
    """Which list of a file is meant, with what is configured of its keys and its issues."""

    name: str
    roles: tuple[Role, ...] | None = None
    labels: tuple[str, ...] = ()
    key: str = ""
    """For ``CODE``: the file as its entries name it."""
    decorators: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """For ``CODE``: the project's own, each with its platforms."""
    phrases: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """For ``CODE``: the project's own, under what each means."""


class Intent(Struct):
    """How a list is meant to differ after an edit."""

    removed: set[int] = set()
    """The indexes of the entries that go. All others keep their reasons."""
    added: list[Addition] = []
    dropped: set[Keys] = set()
    """The keys that may go."""


class Document(ABC):
    """An immutable file of lists. Edits give a new one that remembers the bytes first loaded.

    A format implements the abstract methods, and overrides whatever else differs for it.
    """

    shape: ClassVar[Shape | None] = None
    """Set if the format says what keys mean. A configured ``match`` overrides its own."""
    is_plainly_a_list: ClassVar[bool] = False
    """Whether no file of this format serves another purpose."""
    starts_at_root: ClassVar[bool] = False
    """Whether its paths start from pytest's root, and not from its own folder."""
    has_reasons: ClassVar[bool] = True
    is_layer: ClassVar[bool] = True
    """Whether it is a standing list of some platforms, which ``add -r`` may choose.

    Otherwise it stands alone, and applies everywhere unless it is configured.
    """
    encoding = "utf-8-sig"

    def __init__(self, path: Path, data: bytes, loaded: bytes | None = None) -> None:
        self.path = path
        self.data = data
        self.loaded = data if loaded is None else loaded
        self.sites: dict[Variable, Contents] = {}
        """Those that have been read, if it is test code."""

    @staticmethod
    def claims(suffix: str, data: bytes) -> bool:
        """Whether a file is of this format."""
        return False

    @abstractmethod
    def variables(self) -> list[str]:
        """The names of the lists in it."""

    @abstractmethod
    def contents(self, variable: Variable) -> Contents: ...

    def names(self) -> Collection[str]:
        """Every variable that it sets or changes, be it a list or not."""
        return self.variables()

    def assigns(self, variable: str) -> bool:
        """Whether a variable is given a list of its own here."""
        return False

    def guard(self, variable: str) -> Guard:
        """The conditions that the whole of a variable is under."""
        return ()

    def comments(self) -> dict[int, str]:
        """The comment on each line that has one."""
        return {}

    def dates(self) -> Callable[[Entry], Date | None]:
        """Tells when each entry was written."""
        dates = git.line_dates(self.path, self.data)
        return lambda entry: dates.get(entry.line)

    def last_edits(self) -> Mapping[str, float]:
        """When each skip issue was last edited, if people may restore its rows at any time."""
        return {}

    def identities(self, variable: str) -> list[object]:
        """A variable's entries, without what an edit elsewhere in the file changes."""
        return [entry.identity for entry in self.contents(Variable(variable)).entries]

    @property
    def text(self) -> str:
        return self.data.decode(self.encoding, "replace")

    def _utf8(self) -> str:
        """The text of a format that has no other encoding, with any byte-order mark."""
        try:
            text = self.data.decode()
            at = self.data.find(b"\0")
        except UnicodeDecodeError as error:
            at = error.start
        if at >= 0:
            line = self.data.count(b"\n", 0, at) + 1
            raise ReadError("this is not UTF-8 text; save it as that", self.path, line)
        return text

    def spell(self, addition: Addition) -> Addition | None:
        """An addition as it would be read back, if the format has a spelling of its own."""
        return None

    def starts_with_key(self, words: Sequence[str]) -> bool | None:
        """Whether the first of some typed words is a key. None leaves that to the shape."""
        return None

    @abstractmethod
    def _without(
        self, variable: Variable, indexes: set[int], fate: Fates
    ) -> tuple[bytes, set[Keys]]:
        """The file without the entries at these indexes, and the keys that went with them."""

    @abstractmethod
    def _with(self, variable: Variable, additions: list[Addition]) -> bytes:
        """The file with more entries."""

    def remove(
        self: _Self, variable: Variable, indexes: set[int], fate: Fates
    ) -> _Self:
        data, dropped = self._without(variable, indexes, fate)
        return self._read_back(data, variable, Intent(indexes, dropped=dropped))

    def add(self: _Self, variable: Variable, additions: list[Addition]) -> _Self:
        data = self._with(variable, additions)
        return self._read_back(data, variable, Intent(added=additions))

    def rename(self, variable: Variable, old: Keys, new: str) -> Document:
        raise EditError("this kind of list has no keys to rename", self.path)

    def replace_none(self, variable: Variable, kinds: dict[Keys, str]) -> Document:
        """Where one of these keys is ``None``, write an empty collection of its kind."""
        return self

    def mend(
        self, variable: Variable, rule: str, keys: set[Keys], entries: set[Entry]
    ) -> Document:
        """Mend a slip of the format's syntax, which a lint rule found at these places."""
        return self

    def _read_back(
        self: _Self, data: bytes, variable: Variable, intent: Intent
    ) -> _Self:
        """The edited document, if it differs from this one just as intended."""
        if data == self.data and intent == Intent():
            return self
        try:
            edited = type(self)(self.path, data, self.loaded)
        except ReadError as error:
            raise self._refusal(error.cause) from None

        before, after = self.contents(variable), edited.contents(variable)
        kept = (e for n, e in enumerate(before.entries) if n not in intent.removed)
        is_code = variable.name == CODE
        facts_of = _SITE_FACTS if is_code else _FACTS
        read, expected = list(map(facts_of, after.entries)), list(map(facts_of, kept))
        if read == expected:  # as after a removal; counting them all would be slow
            read = expected = []
        found, due = Counter(read), Counter(expected)
        changed = {facts for facts, _ in found.items() ^ due.items()}
        if lost := [facts[1] for facts in changed if found[facts] < due[facts]]:
            raise self._refusal(f"{min(lost)!r} or its reason would change")
        new = Counter(
            facts[:4] for facts in changed for _ in range(found[facts] - due[facts])
        )
        wanted = Counter(a.identity for a in intent.added if a.pattern is not None)
        if new != wanted:
            raise self._refusal("it would not give the intended entries")
        keys = {s.keys for s in before.sections} - intent.dropped
        if gone := keys - {s.keys for s in after.sections}:
            raise self._refusal(f"the key {':'.join(min(gone))!r} would be lost")
        for other in () if is_code else set(self.names()) - {variable.name}:
            if self.identities(other) != edited.identities(other):
                raise self._refusal(f"{other} would change too")
        return edited

    def _refusal(self, cause: str) -> EditError:
        return EditError(
            f"cannot make this edit safely: {cause}; edit by hand", self.path
        )

    @property
    def is_edited(self) -> bool:
        return self.data != self.loaded

    def diff(self) -> str:
        from skiplist.system.patches import patch

        return patch(self.path, self.loaded, self.data)

    def saved(self: _Self) -> _Self:
        """The same text, as if it had just been loaded."""
        document = copy.copy(self)
        document.loaded = self.data
        return document
