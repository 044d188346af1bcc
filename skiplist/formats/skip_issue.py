"""A skip issue as a document: rows of ``category,dotted.Class,test`` under ``Cases:``."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from skiplist.errors import EditError, ReadError
from skiplist.formats.comments import marks_keep
from skiplist.formats.document import Document, Fates, Variable
from skiplist.model.entries import Addition, Contents, Entry, Keys, Unread
from skiplist.model.ids import Scope, split
from skiplist.model.shapes import Shape

VARIABLE = "Cases"
DEFAULT_CATEGORY = "op_ut"
_NO_ROW = "is not a row, or a blank line above it has ended the cases"


def row(category: str, test: str) -> str:
    """The row for a test, however its id is spelled."""
    scope, name = split(test)
    return f"{category},{'.'.join(Scope.parse(scope).parts)},{name}"


def parse_row(text: str) -> tuple[str, str] | None:
    """A row as (category, id)."""
    fields = [field.strip() for field in text.split(",", 2)]
    if len(fields) < 3 or not all(fields) or re.search(r"[\s\[]", "".join(fields[:2])):
        return None
    return fields[0], f"{fields[1]}::{fields[2]}"


class SkipIssue(Document):
    """The category is an entry's key, and ``dotted.Class::test`` its pattern."""

    shape = Shape(("label",), "id")
    # The file is a copy of a page, so its history says nothing of its rows.
    has_reasons = has_history = is_layer = False

    def __init__(self, path: Path, data: bytes, loaded: bytes | None = None) -> None:
        super().__init__(path, data, loaded)
        self._lines = data.splitlines(keepends=True)
        entries, unread = [], []
        self._last: int | None = None
        self.categories: Counter[str] = Counter()
        place: Literal["outside", "before", "inside", "after"] = "outside"
        for number, raw in enumerate(self._lines, 1):
            text = raw.decode("utf-8-sig", "replace").strip()
            parsed = parse_row(text.strip("~"))
            if text.strip("#* ") == "Cases:":
                place, self._last = "before", number
            elif not text:
                place = "after" if place == "inside" else place
            elif place == "after" and parsed:
                unread += [Unread(number, text, _NO_ROW)] * (not text.startswith("~~"))
            elif place == "inside" or (
                # People also leave a blank line above the first row.
                place == "before" and (parsed or self._last == number - 1)
            ):
                place, self._last = "inside", number
                if parsed:
                    self.categories[parsed[0]] += 1
                if text.startswith("~~"):
                    continue
                if parsed is None:
                    unread.append(Unread(number, text, _NO_ROW))
                    continue
                category, test = parsed
                keep = marks_keep(text)
                where = path, number, (category,), test
                entries.append(Entry(*where, variable=VARIABLE, keep=keep))
            else:
                place = "outside"
        if self._last is None:
            raise ReadError("not a skip issue: it has no line that says 'Cases:'", path)
        self._contents = Contents(tuple(entries), unread=tuple(unread))

    def variables(self) -> list[str]:
        return [VARIABLE]

    def contents(self, variable: Variable) -> Contents:
        return self._contents

    def spell(self, addition: Addition) -> Addition:
        """Takes a whole row, its last two fields, or an id in any spelling."""
        keys, pattern = addition.keys, addition.pattern or ""
        category = max(
            self.categories, key=self.categories.__getitem__, default=DEFAULT_CATEGORY
        )
        text = ",".join((*keys, pattern))
        parsed = parse_row(text) or parse_row(f"{category},{text}" if not keys else "")
        parsed = parsed or parse_row(row(keys[0] if keys else category, pattern))
        if parsed is None:
            raise self._no_row(text)
        return Addition((parsed[0],), parsed[1])

    def starts_with_key(self, words: Sequence[str]) -> bool:
        is_test = "." in words[0] and words[0].count(",") != 1
        return len(words) > 1 and not is_test

    def _without(
        self, variable: Variable, indexes: set[int], fate: Fates
    ) -> tuple[bytes, set[Keys]]:
        lines = list(self._lines)
        for index in indexes:
            at = self._contents.entries[index].line - 1
            text = lines[at].strip()
            lines[at] = lines[at].replace(text, b"~~" + text + b"~~", 1)
        return b"".join(lines), set()

    def _with(self, variable: Variable, additions: list[Addition]) -> bytes:
        lines, at = list(self._lines), (self._last or 1) - 1
        newline = b"\r\n" if lines[0].endswith(b"\r\n") else b"\n"
        rows = [row(a.keys[0], a.pattern or "") for a in additions]
        for text in rows:
            if not text.isprintable() or text.startswith("~") or not parse_row(text):
                raise self._no_row(text)
        body = lines[at].rstrip(b"\r\n")
        ending = lines[at][len(body) :]
        lines[at] = newline.join([body, *map(str.encode, rows)]) + ending
        return b"".join(lines)

    def _no_row(self, text: str) -> EditError:
        return EditError(f"{text!r} is not a row of category,Class,test", self.path)
