"""A text file with an entry on each line, as pytest-skip and many ``conftest.py`` read."""

import io
import re
from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from skiplist.errors import EditError, ReadError
from skiplist.formats.comments import (
    NO_NOTE,
    Note,
    headings,
    is_for_tools,
    note_of,
    read_note,
    write_note,
)
from skiplist.formats.document import Document, Fates, Variable, refuse_conflict
from skiplist.formats.issues.text import IssueText
from skiplist.formats.ordering import order_of
from skiplist.model.entries import Addition, Contents, Entry, Keys, Unread
from skiplist.model.shapes import Shape

VARIABLE = "tests"
MAX_LINES = 1_000_000
_BOM = "\ufeff"
_UNSEEN = re.compile(rf"\x1b\[[\d;]*[mK]|{_BOM}")
"""Colour codes, and the marks of files that were joined into one."""
_COMMENT = re.compile(r"(?<=\S)\s+#")


class _Group(Struct, eq=False):
    """Comment lines, with what they say of the entries below them."""

    lines: list[int] = []
    note: Note = NO_NOTE


class _Row(Struct, gc=False):
    """An entry. Lines go by their indexes."""

    line: int
    last: int
    """The last of the comment lines that are indented under it."""
    pattern: str
    group: _Group


class TextList(Document):
    shape = Shape((), "id")
    starts_at_root = True

    @staticmethod
    def claims(suffix: str, data: bytes) -> bool:
        return suffix == ".txt"

    def __init__(self, path: Path, data: bytes, loaded: bytes | None = None) -> None:
        super().__init__(path, data, loaded)
        if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
            raise ReadError(f"over the limit of {MAX_LINES:,} lines", path)
        text = self._utf8()
        refuse_conflict(text, path)
        self._start = _BOM * text.startswith(_BOM)
        self._lines = io.StringIO(text.removeprefix(_BOM), newline="").readlines()
        self._rows: list[_Row] = []
        self._comments: dict[int, str] = {}
        self._contents = self._read()

    def _read(self) -> Contents:
        rows, unread, group = self._rows, [], _Group()
        apart: list[tuple[int, Note]] = []
        has_unseen = b"\x1b" in self.data or _BOM.encode() in self.data
        for index, line in enumerate(self._lines):
            text = (_UNSEEN.sub("", line) if has_unseen else line).strip()
            if not text:
                if group.lines and not (rows and rows[-1].group is group):
                    apart.append((index + 1, group.note))
                group = _Group()
            elif text[0] != "#":
                pattern, comment = _split(text) if "#" in text else (text, "")
                if comment:
                    self._comments[index + 1] = comment
                if " " in pattern and _is_prose(pattern):
                    unread.append(Unread(index + 1, text, "does not name a test"))
                else:
                    rows.append(_Row(index, index, pattern, group))
            else:
                self._comments[index + 1] = text
                if rows and self._is_under(index, rows[-1]):
                    rows[-1].last = index
                elif not is_for_tools(text):
                    if rows and rows[-1].group is group:
                        group = _Group()
                    group.lines.append(index)
                    group.note += read_note([text])
        return Contents(
            tuple(map(self._entry, rows)),
            unread=tuple(unread),
            headings=tuple(headings(apart, len(self._lines))),
        )

    def _is_under(self, index: int, row: _Row) -> bool:
        return row.last == index - 1 and len(self._indent(index)) > len(
            self._indent(row.line)
        )

    def _indent(self, index: int) -> str:
        line = self._lines[index]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _entry(self, row: _Row) -> Entry:
        note, comments = row.group.note, self._comments
        if row.last + 1 in comments:
            note += read_note(
                comments.get(n + 1, "") for n in range(row.line, row.last + 1)
            )
        where = self.path, row.line + 1, (), row.pattern
        return Entry(*where, note.reason, VARIABLE, (), note.keep)

    def variables(self) -> list[str]:
        return [VARIABLE]

    def contents(self, variable: Variable) -> Contents:
        return self._contents

    def comments(self) -> dict[int, str]:
        return self._comments

    def _without(
        self, variable: Variable, indexes: set[int], fate: Fates
    ) -> tuple[bytes, set[Keys]]:
        doomed = [self._rows[index] for index in indexes]
        needed = {x.group for n, x in enumerate(self._rows) if n not in indexes}
        gone = {n for row in doomed for n in range(row.line, row.last + 1)}
        gone.update(n for own in {x.group for x in doomed} - needed for n in own.lines)
        lines = (line for n, line in enumerate(self._lines) if n not in gone)
        return (self._start + "".join(lines)).encode(), set()

    def _with(self, variable: Variable, additions: list[Addition]) -> bytes:
        groups: dict[Note, list[_Row]] = {}
        for row in self._rows:
            own = groups.get(row.group.note)
            if own and own[0].group is row.group:
                own.append(row)
            else:
                groups[row.group.note] = [row]
        new: dict[Note, list[list[str]]] = defaultdict(list)
        under = self._under_indent()
        for addition in additions:
            if addition.pattern is None:
                raise EditError("this list has no keys", self.path)
            if IssueText.claims(".txt", addition.pattern.encode(errors="replace")):
                raise self._refusal("the file would then be read as skip issues")
            note = note_of(addition)
            below = [under + x for x in write_note(note)] if under else []
            new[NO_NOTE if under else note].append([addition.pattern, *below])

        after: dict[int, list[str]] = defaultdict(list)
        for note in filter(groups.__contains__, new):
            rows = groups[note]
            order = order_of([row.pattern for row in rows])
            for lines in sorted(new[note]) if order else new[note]:
                at = order(lines[0]) if order else len(rows) - 1
                indent = self._indent(rows[max(at, 0)].line)
                place = rows[at].last if at >= 0 else rows[0].line - 1
                after[place] += (indent + line for line in lines)
        fresh = {note: own for note, own in new.items() if note not in groups}
        return self._joined(after, fresh)

    def _under_indent(self) -> str:
        """Where most reasons are written under their entry: how much further in."""
        rows = [
            x
            for x in self._rows
            if x.last > x.line and x.line + 1 not in self._comments
        ]
        if len(rows) <= len({x.group for x in self._rows if x.group.lines}):
            return ""
        return self._indent(rows[0].last)[len(self._indent(rows[0].line)) :]

    def _joined(
        self, after: dict[int, list[str]], fresh: dict[Note, list[list[str]]]
    ) -> bytes:
        """The file with lines after some of its own, and with new groups at its end."""
        old = self._lines
        ends = [line[len(line.rstrip("\r\n")) :] for line in old]
        newline = "".join(ends[:1]) or "\n"
        lines = [line + newline for line in after[-1]]
        for index, line in enumerate(old):
            lines.append(line if ends[index] else line + newline)
            lines += (line + newline for line in after.get(index, ()))
        starts = {x.group.lines[0] for x in self._rows if x.group.lines} - {0}
        is_spaced = not all(old[index - 1].strip() for index in starts)
        indent = self._indent(self._rows[-1].line) if self._rows else ""
        for note in sorted(fresh, key=NO_NOTE.__ne__):
            # A blank line keeps an entry from taking on the comments above it.
            last = lines[-1].strip() if lines else ""
            if last and (is_spaced or note == NO_NOTE or last[0] == "#"):
                lines.append(newline)
            own = *write_note(note), *(x for entry in fresh[note] for x in entry)
            lines += (indent + line + newline for line in own)
        text = "".join(lines).removesuffix("" if all(ends) else newline)
        return (self._start + text).encode(errors="replace")


def _split(text: str) -> tuple[str, str]:
    """An entry and the comment after it. ``test_x[a #1]`` has none."""
    opened = closed = start = 0
    for gap in _COMMENT.finditer(text):
        end = gap.start()
        opened += text.count("[", start, end)
        closed += text.count("]", start, end)
        start = end
        is_ended = text.endswith(("]", "]@regexp"), 0, end)
        goes_on = opened > closed and text.endswith(("]", "]@regexp"))
        if not opened or (is_ended and not goes_on):
            return text[:end], text[gap.end() - 1 :]
    return text, ""


def _is_prose(text: str) -> bool:
    """Whether it is words, such as a title, and neither a path nor ``test_x (Class)``."""
    head = re.split(r"\[| \(", text, maxsplit=1)[0]
    return " " in head and "::" not in head and not head.endswith((".py", "/"))
