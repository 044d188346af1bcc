"""A Python module as a document: read with ast, never executed."""

from __future__ import annotations

import ast
import gc
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist.errors import EditError, ReadError
from skiplist.formats.document import Document, Roles
from skiplist.formats.python.read.layout import Layout
from skiplist.formats.python.read.reader import Reader
from skiplist.formats.python.read.source import Source
from skiplist.formats.python.read.statements import Piece, find_pieces
from skiplist.formats.python.read.strings import Strings
from skiplist.model.entries import Addition, Contents, Entry, Guard, Keys

if TYPE_CHECKING:
    from skiplist.formats.python.edit.editor import Editor
    from skiplist.formats.python.edit.removal import Fate

MAX_PARTS = 1_000_000
"""Of lines, and of commas: the size in bytes alone does not bound the syntax tree."""


class Module(Document):
    def __init__(self, path: Path, data: bytes, loaded: bytes | None = None) -> None:
        super().__init__(path, data, loaded)
        self._layouts: dict[tuple[str, Roles], Layout] = {}
        try:
            self.encoding = _encoding(data)
            text = data.decode(self.encoding)
        except (SyntaxError, ValueError, LookupError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            cause = "Python cannot decode this file; save it as UTF-8"
            raise ReadError(cause, path, line) from None
        if max(text.count("\n"), text.count(",")) > MAX_PARTS:
            raise ReadError(f"over the limit of {MAX_PARTS:,} lines or commas", path)
        with self._reading():
            tree = self._parse(text)
            self.source = Source(text)
            self.pieces = find_pieces(tree, self.source)
            self.strings = Strings(self.pieces)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        # All that is built here lives on, so collecting meanwhile only costs time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        except (RecursionError, MemoryError):
            cause = "the code is nested too deeply to read"
            raise ReadError(cause, self.path) from None
        finally:
            if was_collecting:
                gc.enable()

    def _parse(self, text: str) -> ast.Module:
        try:
            # An invalid escape is for lint to report, in its own words.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(text)
        except (SyntaxError, ValueError) as error:
            if conflict := re.search(r"^(<{7}|>{7})", text, re.MULTILINE):
                line = text.count("\n", 0, conflict.start()) + 1
                raise ReadError("unresolved merge conflict", self.path, line) from None
            cause = f"syntax error: {getattr(error, 'msg', error)}"
            raise ReadError(cause, self.path, getattr(error, "lineno", None)) from None

    def variables(self) -> list[str]:
        return [
            name for name, pieces in self.pieces.items() if self._is_list(name, pieces)
        ]

    def _is_list(self, name: str, pieces: list[Piece]) -> bool:
        values = (piece.value for piece in pieces if piece.action == "set")
        if name.startswith("__") or name in self.strings.constants:
            return False
        layout = self.layout(name, None)
        if layout.entry_items:
            # sys.path.append("x") and os.environ["x"] = "y" change what is not ours.
            owned = any(isinstance(piece.target, ast.Name) for piece in pieces)
            return owned or any(
                x.kind != "statement" for x in layout.literals if not x.keys
            )
        real = [x for x in layout.literals if x.keys or not x.items]
        at_top = not pieces[0].scope or pieces[0].scope.rpartition(".")[2][:1].isupper()
        return bool(real) and at_top and any(values)

    def assigns(self, variable: str) -> bool:
        literals = self.layout(variable, None).literals
        return any(x.piece.action == "set" and not x.piece.subscripts for x in literals)

    def defines(self, variable: str) -> bool:
        return variable in self.pieces

    def guard(self, variable: str) -> Guard:
        guards = [piece.guard for piece in self.pieces.get(variable, [])]
        outer = min(guards, key=len, default=())
        return outer if all(guard[: len(outer)] == outer for guard in guards) else ()

    def layout(self, variable: str, roles: Roles) -> Layout:
        if (variable, roles) not in self._layouts:
            reader = Reader(self.source, self.strings, self.path, variable, roles)
            with self._reading():
                layout = reader.read(self.pieces.get(variable, []))
            self._layouts[variable, roles] = layout
        return self._layouts[variable, roles]

    def contents(self, variable: str, roles: Roles) -> Contents:
        return self.layout(variable, roles).contents

    def comments(self) -> dict[int, str]:
        return self.source.comments

    def remove(
        self,
        variable: str,
        roles: Roles,
        indexes: set[int],
        fate: Callable[[Keys], Fate],
    ) -> Module:
        from skiplist.formats.python.edit import removal

        entries = self.contents(variable, roles).entries
        module = self._with_tuples(variable, roles, {entries[i].keys for i in indexes})
        editor = module.editor(variable, roles)
        doomed = {editor.layout.entry_items[index] for index in indexes}
        dropped = removal.remove(editor, doomed, fate)
        kept = [entry for index, entry in enumerate(entries) if index not in indexes]
        return module.read_back(editor.finish(), variable, roles, kept, dropped=dropped)

    def add(self, variable: str, roles: Roles, additions: list[Addition]) -> Module:
        from skiplist.formats.python.edit.insertion import Inserter

        module = self._with_tuples(variable, roles, {a.keys for a in additions})
        editor = module.editor(variable, roles)
        contents = editor.layout.contents
        depth = _entry_depth(editor.layout, roles, additions)
        file_keyed = all(a.keys and a.keys[-1].endswith(".py") for a in additions)
        try:
            Inserter(editor, depth, file_keyed).add(additions)
        except EditError as error:
            raise EditError(error.cause, self.path, error.line) from None
        return module.read_back(
            editor.finish(), variable, roles, contents.entries, additions
        )

    def rename(self, variable: str, roles: Roles, old: Keys, new: str) -> Module:
        from skiplist.formats.python.edit.repairs import rename_key

        return rename_key(self, variable, roles, old, new)

    def replace_none(
        self, variable: str, roles: Roles, kinds: dict[Keys, str]
    ) -> Module:
        from skiplist.formats.python.edit.repairs import replace_none

        return replace_none(self, variable, roles, kinds)

    def editor(self, variable: str, roles: Roles) -> Editor:
        from skiplist.formats.python.edit.editor import Editor

        return Editor(self.source, self.layout(variable, roles))

    def _with_tuples(self, variable: str, roles: Roles, keys: set[Keys]) -> Module:
        """Make real tuples of sections such as ``("x")`` that are about to be edited."""
        from skiplist.formats.python.edit.repairs import make_tuples

        return make_tuples(self, variable, roles, keys)

    def read_back(
        self,
        text: str,
        variable: str,
        roles: Roles,
        kept: Iterable[Entry],
        added: Iterable[Addition] = (),
        dropped: Iterable[Keys] = (),
    ) -> Module:
        """The edited module, if it holds the intended entries and keys and no others.

        Kept entries must have kept their reasons too.
        """
        if self.source.text.encode(self.encoding, "replace") != self.data:
            raise self._refusal(f"{self.encoding} would respell some characters")
        try:
            module = Module(self.path, text.encode(self.encoding), self.loaded)
        except UnicodeEncodeError as error:
            cause = (
                f"{text[error.start]!r} cannot be written in the file's {self.encoding}"
            )
            raise EditError(cause, self.path) from None
        except ReadError as error:
            raise self._refusal(error.cause) from None
        before, after = self.contents(variable, roles), module.contents(variable, roles)
        found = Counter((e.identity, e.reason, e.keep) for e in after.entries)
        found.subtract((e.identity, e.reason, e.keep) for e in kept)
        if lost := [row[0][1] for row, number in found.items() if number < 0]:
            raise self._refusal(f"{lost[0]!r} or its reason would change")
        wanted = Counter(a.identity for a in added if a.pattern is not None)
        if Counter(row[0] for row in found.elements()) != wanted:
            raise self._refusal("it would not give the intended entries")
        keys = {s.keys for s in before.sections} - set(dropped)
        if gone := keys - {s.keys for s in after.sections}:
            raise self._refusal(f"the key {':'.join(min(gone))!r} would be lost")
        for other in self.pieces.keys() - {variable}:
            if self.identities(other) != module.identities(other):
                raise self._refusal(f"{other} would change too")
        return module

    def _refusal(self, cause: str) -> EditError:
        return EditError(
            f"cannot make this edit safely: {cause}; edit by hand", self.path
        )


def _entry_depth(layout: Layout, roles: Roles, additions: list[Addition]) -> int | None:
    """The dict level at which new entries are written with their reason as a value."""
    if roles and "entry" in roles:
        return roles.index("entry")
    literals = [x for x in layout.literals if x.kind != "statement"]
    if layout.entry_items or any(x.kind != "dict" for x in literals):
        return layout.contents.entry_depth
    # An emptied dict no longer shows that it held entries.
    emptied = {x.keys for x in literals if not x.items}
    return next((len(a.keys) for a in additions if a.keys in emptied), None)


def _encoding(data: bytes) -> str:
    stream = io.BytesIO(data)
    if b"coding" not in stream.readline() + stream.readline():
        return "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8"
    import tokenize

    return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
