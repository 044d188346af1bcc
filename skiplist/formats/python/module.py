"""A Python module as a document: read with ast, never executed."""

from __future__ import annotations

import ast
import gc
import io
import tokenize
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from skiplist.errors import EditError, ReadError
from skiplist.formats.document import Document, Fates, Intent, Variable, refuse_conflict
from skiplist.formats.python.read.layout import Item, Layout
from skiplist.formats.python.read.reader import Reader
from skiplist.formats.python.read.source import Source, TooLarge, parse
from skiplist.formats.python.read.statements import Piece, find_pieces
from skiplist.formats.python.read.strings import Strings
from skiplist.model.entries import Addition, Contents, Entry, Guard, Keys, Unread
from skiplist.model.sites import CODE

if TYPE_CHECKING:
    from skiplist.formats.python.edit.editor import Editor
    from skiplist.formats.python.sites.reader import Reader as SiteReader

T = TypeVar("T")
MAX_SIZE = 16 << 20
MAX_LINES = 1_000_000


class Module(Document):
    """With ``waits``, it is not parsed until needed, and need not be sound to show its sites."""

    def __init__(
        self, path: Path, data: bytes, loaded: bytes | None = None, waits: bool = False
    ) -> None:
        super().__init__(path, data, loaded)
        self._layouts: dict[Variable, Layout] = {}
        if not waits:
            self._tree  # noqa: B018

    @cached_property
    def encoding(self) -> str:  # type: ignore[override]
        return tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]

    def _decode(self) -> str:
        path, data = self.path, self.data
        if len(data) > MAX_SIZE:
            raise ReadError(f"larger than the limit of {MAX_SIZE >> 20} MiB", path)
        if (null := data.find(b"\0")) >= 0:  # as in UTF-16
            cause = "Python cannot decode null bytes; save it as UTF-8, with none"
            raise ReadError(cause, path, data.count(b"\n", 0, null) + 1)
        try:
            text = data.decode(self.encoding)
        except (SyntaxError, ValueError, LookupError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            cause = "Python cannot decode this file; save it as UTF-8"
            raise ReadError(cause, path, line) from None
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise ReadError(f"over the limit of {MAX_LINES:,} lines", path)
        return text

    @cached_property
    def _tree(self) -> ast.Module:
        with self._reading():
            return self._parse(self._decode())

    @cached_property
    def source(self) -> Source:
        with self._reading():
            return Source(self._decode())

    @cached_property
    def pieces(self) -> dict[str, list[Piece]]:
        with self._reading():
            return find_pieces(self._tree, self.source)

    @cached_property
    def strings(self) -> Strings:
        with self._reading():
            return Strings(self.pieces)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        # Reading makes many objects and no garbage, so collecting meanwhile only costs time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        except (RecursionError, MemoryError) as error:
            cause = "the code is nested too deeply to read"
            # Python's parser raises this one for both.
            cause += ", or memory ran out" * isinstance(error, MemoryError)
            raise ReadError(cause, self.path) from None
        finally:
            if was_collecting:
                gc.enable()

    def _parse(self, text: str) -> ast.Module:
        try:
            return parse(text)
        except TooLarge as error:
            raise ReadError(f"{error}; split it", self.path) from None
        except (SyntaxError, ValueError) as error:
            refuse_conflict(text, self.path)
            cause = f"syntax error: {getattr(error, 'msg', error)}"
            raise ReadError(cause, self.path, getattr(error, "lineno", None)) from None

    def variables(self) -> list[str]:
        return [name for name in self.pieces if self._is_list(name, self.pieces[name])]

    def _is_list(self, name: str, pieces: list[Piece]) -> bool:
        values = (piece.value for piece in pieces if piece.action == "set")
        if name.startswith("__") or name in self.strings.constants:
            return False
        layout = self.layout(Variable(name))
        literals = layout.literals
        if layout.entry_items:
            # A name that the module never sets, as in sys.path.append("x"), is not its list.
            owned = any(isinstance(piece.target, ast.Name) for piece in pieces)
            return owned or any(x.kind != "statement" and not x.keys for x in literals)
        real = [x for x in literals if x.keys or not x.items]
        at_top = not pieces[0].scope or pieces[0].scope.rpartition(".")[2][:1].isupper()
        return bool(real) and at_top and any(values)

    def assigns(self, variable: str) -> bool:
        literals = self.layout(Variable(variable)).literals
        return any(x.piece.action == "set" and not x.piece.subscripts for x in literals)

    def names(self) -> Collection[str]:
        return self.pieces

    def guard(self, variable: str) -> Guard:
        guards = [piece.guard for piece in self.pieces.get(variable, [])]
        outer = min(guards, key=len, default=())
        return outer if all(guard[: len(outer)] == outer for guard in guards) else ()

    def layout(self, variable: Variable) -> Layout:
        if variable not in self._layouts:
            reader = Reader(
                self.source, self.strings, self.path, variable.name, variable.roles
            )
            with self._reading():
                layout = reader.read(self.pieces.get(variable.name, []))
            self._layouts[variable] = layout
        return self._layouts[variable]

    def contents(self, variable: Variable) -> Contents:
        if variable.name != CODE:
            return self.layout(variable).contents
        if variable not in self.sites:
            try:
                reader = self._site_reader(variable)
                self.sites[variable] = Contents(
                    tuple(x.entry for x in reader.places),
                    headings=tuple(reader.headings),
                )
            except ReadError as error:
                unread = Unread(error.line or 1, error.cause, "cannot be read")
                self.sites[variable] = Contents(unread=(unread,))
        return self.sites[variable]

    def _site_reader(self, variable: Variable) -> SiteReader:
        from skiplist.formats.python.sites.reader import Reader

        # The tree is not kept, as a suite has thousands of modules.
        with self._reading():
            tree = self._tree
            if "pieces" not in vars(self):
                del self._tree
            return Reader(Source(self._decode()), tree, self.path, variable)

    def with_tags(self, variable: Variable, tags: Mapping[int, str]) -> bytes:
        """The file with one more argument for the marks at these indexes, never to be run."""
        reader = self._site_reader(variable)
        source, start, pieces = reader.source, 0, list[str]()
        for index, tag in sorted(tags.items()):
            end = source.span(reader.places[index].node)[1]
            pieces += source.text[start:end], f"(skiplist_site={tag!r})"
            start = end
        return "".join([*pieces, source.text[start:]]).encode(self.encoding)

    def comments(self) -> dict[int, str]:
        return self.source.comments

    # edit/ is imported only when needed, as libcst is slow to import.

    def _without(
        self, variable: Variable, indexes: set[int], fate: Fates
    ) -> tuple[bytes, set[Keys]]:
        from skiplist.formats.python.edit.removal import remove

        if variable.name == CODE:
            from skiplist.formats.python.sites import removal

            reader = self._site_reader(variable)
            with self._editing():
                text = removal.remove(reader, indexes, self.path)
                return text.encode(self.encoding), set()
        entries = self.contents(variable).entries
        module = self._with_tuples(variable, {entries[i].keys for i in indexes})
        return module._edit(variable, lambda editor: remove(editor, indexes, fate))

    def _with(self, variable: Variable, additions: list[Addition]) -> bytes:
        from skiplist.formats.python.edit.insertion import insert

        module = self._with_tuples(variable, {a.keys for a in additions})
        return module._edit(
            variable, lambda editor: insert(editor, variable.roles, additions)
        )[0]

    def rename(self, variable: Variable, old: Keys, new: str) -> Module:
        from skiplist.formats.python.edit.repairs import rename_key

        keys, pieces = (*old[:-1], new), self.pieces[variable.name]
        renamed = self._repair(variable, rename_key, pieces, self.strings, old, new)
        if keys not in {section.keys for section in self.contents(variable).sections}:
            return renamed
        same = [x for x in renamed.layout(variable).section_items if x.keys == keys]
        return renamed._merge(variable, [key for key in same[:-1] if key.lost])

    def replace_none(self, variable: Variable, kinds: dict[Keys, str]) -> Module:
        from skiplist.formats.python.edit.repairs import replace_none

        return self._repair(variable, replace_none, kinds)

    def mend(
        self, variable: Variable, rule: str, keys: set[Keys], entries: set[Entry]
    ) -> Module:
        from skiplist.formats.python.edit.repairs import add_commas

        if rule == "duplicate-key":
            every = self.layout(variable).section_items
            return self._merge(
                variable, [x for x in every if x.repeated_at and x.keys in keys]
            )
        module = self._with_tuples(variable, keys)
        if rule == "missing-comma":
            return module._repair(variable, add_commas, entries)
        return module

    def _with_tuples(self, variable: Variable, keys: set[Keys]) -> Module:
        """Make real tuples of sections such as ``("x")``."""
        from skiplist.formats.python.edit.repairs import make_tuples

        kinds = {section.kind for section in self.contents(variable).sections}
        return self._repair(variable, make_tuples, keys) if "string" in kinds else self

    def _merge(self, variable: Variable, keys: list[Item]) -> Module:
        """Drop some overwritten keys, and give their entries and comments to those that stay."""
        from skiplist.formats.python.edit import repairs

        merged = self._repair(variable, repairs.drop_keys, keys)
        if additions := repairs.spare_entries(self.layout(variable), keys):
            merged = merged.add(variable, additions)
        comments = repairs.spare_comments(self.source, merged.source, keys)
        return merged._repair(variable, repairs.comment_keys, comments)

    def _repair(
        self, variable: Variable, repair: Callable[..., Intent], *arguments: object
    ) -> Module:
        data, intent = self._edit(variable, lambda editor: repair(editor, *arguments))
        return self._read_back(data, variable, intent)

    def _edit(self, variable: Variable, plan: Callable[[Editor], T]) -> tuple[bytes, T]:
        """The file after the changes that ``plan`` asks of an editor, and what it returned."""
        from skiplist.formats.python.edit.editor import Editor

        with self._editing():
            editor = Editor(self.source, self._tree, self.layout(variable))
            answer = plan(editor)
            return editor.finish().encode(self.encoding), answer

    @contextmanager
    def _editing(self) -> Iterator[None]:
        if self._decode().encode(self.encoding, "replace") != self.data:
            raise self._refusal(f"{self.encoding} would respell some characters")
        try:
            with self._reading():
                yield
        except UnicodeEncodeError as error:
            cause = f"{error.object[error.start]!r} cannot be written in the file's {self.encoding}"
            raise EditError(cause, self.path) from None
        except SyntaxError as error:
            raise self._refusal(f"syntax error: {error.msg}") from None
        except EditError as error:
            raise EditError(error.cause, self.path, error.line) from None
