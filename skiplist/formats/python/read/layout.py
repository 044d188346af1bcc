"""Where in the text each part of a list is. The reader records it for the editor."""

from __future__ import annotations

import ast
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skiplist.formats.comments import NO_NOTE, Note
from skiplist.formats.python.read.source import Span
from skiplist.formats.python.read.statements import Piece
from skiplist.model.entries import Contents, Entry, Guard, Keys, Section

MAX_DEPTH = 20
KINDS = {ast.Tuple: "tuple", ast.List: "list", ast.Set: "set", ast.Dict: "dict"}


class Item(Struct, eq=False):
    """An element of a literal: an entry, a key with its value, or unread code."""

    literal: Literal
    index: int
    start: int
    end: int
    line: int
    end_line: int
    group: Note = NO_NOTE
    """The comment run that an entry written right after this one would be under."""
    text: str | None = None
    """The pattern or the key."""
    is_entry: bool = False
    note: Note = NO_NOTE
    """An entry's reason, from wherever it is written."""
    lost: bool = False
    is_joined: bool = False
    """It is several strings that lack the commas between them."""
    key_span: Span = (0, 0)
    value: Literal | None = None
    """A key's value, where that is a single literal."""
    repeated_at: int = 0
    under: int = 0
    """How many comment lines are indented under it."""
    parts: int = 0
    """For an id that is written as a tuple: its size."""
    has_record: bool = False
    """An entry whose value is a tuple, a call or the like, rather than just its reason."""

    @property
    def keys(self) -> Keys:
        """The keys of the section that this key opens."""
        return (*self.literal.keys, self.text or "")

    def as_entry(self, file: Path, variable: str) -> Entry:
        literal, note = self.literal, self.note
        keys, guard, lost = literal.keys, literal.guard, self.lost or literal.lost
        text, reason, keep = self.text or "", note.reason, note.keep
        entry = Entry(file, self.line, keys, text, reason, variable, guard, keep, lost)
        return replace(entry, _has_computed_reason=True) if note.is_computed else entry

    def as_section(self, kind: str, entries: tuple[Entry, ...]) -> Section:
        guard, last = self.literal.guard, self.end_line
        return Section(
            self.line, self.keys, kind, entries, guard, last, self.repeated_at
        )


class Literal(Struct, eq=False):
    """A collection, or what stands in its place.

    Besides the kinds of a section, ``kind`` can be ``statement``: a piece such as
    ``V.append("x")`` or ``V["k"] = ...``, whose one item spans the statement.
    """

    kind: str
    start: int
    end: int
    keys: Keys
    guard: Guard
    piece: Piece
    holder: Item | None
    """The key that this is the value of, or a part of the value of."""
    items: list[Item] = []
    bracketed: bool = True
    is_whole: bool = False
    """It is the whole value of its key or statement."""
    call: Span | None = None
    """The inside of the parentheses of a call whose only argument it is."""
    inherited: Note = NO_NOTE
    lost: bool = False
    overwritten_at: int = 0
    """A line that sets it anew, if only under some condition."""

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def depth(self) -> int:
        return self.holder.literal.depth + 1 if self.holder else 0


class Layout(Struct, eq=False):
    """A variable's contents, and their places in the same order."""

    contents: Contents
    entry_items: list[Item]
    section_items: list[Item]
    literals: list[Literal]
    groups: list[list[Piece]]
    """Neighbouring statements that share the comment above the first."""
    foreign: dict[Keys, int]
    """Where something else stands in place of a string: the keys above it, and its line."""
