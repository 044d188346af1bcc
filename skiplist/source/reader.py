"""Turn the pieces of one variable into entries and sections."""

from __future__ import annotations

import ast
from collections import defaultdict
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skiplist.errors import ReadError
from skiplist.model import Contents, Entry, Guard, Joined, Keys, Role, Section, Unread
from skiplist.source.comments import NO_NOTE, Note, is_for_tools, marks_keep, read_note
from skiplist.source.layout import Item, Layout, Literal
from skiplist.source.pieces import Piece, code_of, negated
from skiplist.source.strings import Strings
from skiplist.source.text import Source, Span

MAX_DEPTH = 20
KINDS = {ast.Tuple: "tuple", ast.List: "list", ast.Set: "set", ast.Dict: "dict"}
WRAPPERS = {"frozenset": "set", "sorted": "list", "OrderedDict": "dict"}
WRAPPERS |= {kind: kind for kind in KINDS.values()}


class _Place(Struct):
    """What a value takes from the code around it."""

    piece: Piece
    keys: Keys
    guard: Guard
    note: Note
    holder: Item | None = None
    is_whole: bool = True
    call: Span | None = None


class Reader:
    """Reads one variable. ``roles`` settles whether a key with a string is an entry."""

    def __init__(
        self,
        source: Source,
        strings: Strings,
        file: Path,
        variable: str,
        roles: tuple[Role, ...] | None,
    ) -> None:
        self.source = source
        self.strings = strings
        self.file = file
        self.variable = variable
        self.roles = roles
        self.entries: list[Entry] = []
        self.entry_items: list[Item] = []
        self.sections: list[Section] = []
        self.section_items: list[Item] = []
        self.literals: list[Literal] = []
        self.unread: list[Unread] = []
        self.joined: dict[int, tuple[str, ...]] = {}
        self.pinned: dict[str, int] = {}
        self.entry_depth: int | None = None
        self.sectioned: set[int] = set()
        # Entries, sections and literals are lost by index, and marked at the end.
        self.lost: set[int] = set()
        self.extents: list[tuple[range, range]] = []
        self.live: dict[tuple[Keys, Guard], list[int]] = defaultdict(list)
        self.by_pattern: dict[str, list[int]] = defaultdict(list)
        self.indexed = 0

    def read(self, pieces: list[Piece]) -> Layout:
        groups: list[list[Piece]] = []
        note, previous = NO_NOTE, -1
        for piece in pieces:
            statement = piece.statement
            if piece.action == "set" and not piece.subscripts:
                # What stands above the variable describes the list, or is a licence.
                keep = self._above(statement.lineno, 0, NO_NOTE).keep
                self._piece(piece, Note(keep=keep))
                continue
            run = self._above(statement.lineno, 0, NO_NOTE)
            follows = statement.lineno == previous + 1
            if not (follows and groups[-1][-1].block is piece.block):
                groups.append([])
                note = run
            groups[-1].append(piece)
            previous = statement.end_lineno or 0
            self._piece(piece, note)
        return Layout(
            self._contents(),
            self.entry_items,
            self.section_items,
            self.literals,
            groups,
        )

    def _contents(self) -> Contents:
        entries = self.entries
        for index in self.lost:
            entries[index] = replace(entries[index], lost=True)
        sections = []
        for section, (held, _) in zip(self.sections, self.extents, strict=True):
            own = (e for e in entries[held.start : held.stop] if e.keys == section.keys)
            sections.append(replace(section, entries=tuple(own)))
        return Contents(
            tuple(entries),
            tuple(sections),
            tuple(self.unread),
            tuple(Joined(entries[i], parts) for i, parts in self.joined.items()),
            is_dict=bool(sections) or any(x.kind == "dict" for x in self.literals),
            entry_depth=self.entry_depth,
            pinned=self.pinned,
        )

    # Statements

    def _piece(self, piece: Piece, note: Note) -> None:
        keys = tuple(self.strings.value(node) or "" for node in piece.subscripts)
        value, statement = piece.value, piece.statement
        if value is None or piece.action == "unread" or not all(keys):
            return self._skip(statement)
        place = _Place(piece, keys, piece.guard, note)
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            place.call = self._inside(statement.value)
        if piece.action in ("subtract", "delete"):
            self._subtract(value, place, 0)
        elif piece.action == "one":
            self._appended(value, place)
        elif piece.action == "set" and keys:
            item = self._statement(replace(place, keys=keys[:-1]))
            item.key_span = self.source.span(piece.subscripts[-1])
            floor = self.source.code.rfind("=", item.start, self.source.span(value)[0])
            self._pair(item, keys[-1], value, floor, NO_NOTE)
        else:
            if piece.action == "set" and not self._extends(value):
                self._lose(range(len(self.entries)), range(len(self.literals)), place)
            self._value(value, place)
        return None

    def _statement(self, place: _Place) -> Item:
        statement = place.piece.statement
        literal = self._literal("statement", self.source.span(statement), place)
        last = statement.end_lineno or 0
        item = Item(literal, 0, literal.start, literal.end, statement.lineno, last)
        literal.items.append(item)
        return item

    def _appended(self, node: ast.expr, place: _Place) -> None:
        pattern = self.strings.value(node)
        if pattern is None:
            self._skip(node)
        else:
            item = self._statement(place)
            self._entry(item, pattern, self._beside(item))

    def _extends(self, value: ast.expr) -> bool:
        """Whether an assignment mentions its own target, as ``V = V + [...]`` does."""
        if not self.literals:
            return True
        name = self.variable.rpartition(".")[2]
        return any(
            name in (getattr(node, "id", None), getattr(node, "attr", None))
            for node in ast.walk(value)
        )

    def _lose(self, entries: range, literals: range, place: _Place) -> None:
        """Mark what a later assignment under the same conditions overwrites."""
        self.lost.update(i for i in entries if self.entries[i].guard == place.guard)
        for index in literals:
            self.literals[index].lost |= self.literals[index].guard == place.guard
        if not place.keys:
            self.live.clear()

    def _subtract(self, node: ast.expr, place: _Place, since: int) -> None:
        for index in range(self.indexed, len(self.entries)):
            self.by_pattern[self.entries[index].pattern].append(index)
        self.indexed = len(self.entries)
        while isinstance(node, ast.Call) and _wrapper(node) and node.args:
            node = node.args[0]
        for element in getattr(node, "elts", [node]):
            if (text := self.strings.value(element)) is None:
                self._skip(element)
                continue
            if place.piece.action == "delete":
                self.pinned[text] = element.lineno
            for index in self.by_pattern.get(text, ()):
                entry = self.entries[index]
                always = set(place.guard) <= set(entry.guard)
                if index >= since and entry.keys == place.keys and always:
                    self.lost.add(index)

    # Values

    def _value(self, node: ast.expr, place: _Place) -> None:
        kind = KINDS.get(type(node))
        part = replace(place, is_whole=False, call=None)
        if isinstance(node, ast.Dict):
            self._mapping(node, self._literal("dict", self.source.span(node), place))
        elif kind and isinstance(node, ast.Tuple | ast.List | ast.Set):
            self._sequence(
                node.elts, self._literal(kind, self.source.span(node), place)
            )
        elif isinstance(node, ast.Call) and (kind := _wrapper(node)):
            if node.args:
                self._value(node.args[0], replace(part, call=self._inside(node)))
            else:
                self._literal(kind, self.source.span(node), place).bracketed = False
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            since = len(self.entries)
            self._value(node.left, part)
            self._subtract(node.right, part, since)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.BitOr):
            self._value(node.left, part)
            self._value(node.right, part)
        elif isinstance(node, ast.IfExp):
            test = code_of(node.test, self.source)
            self._value(node.body, replace(part, guard=(*place.guard, test)))
            self._value(node.orelse, replace(part, guard=(*place.guard, negated(test))))
        elif isinstance(node, ast.Constant) and node.value is None and place.keys:
            self._literal("none", self.source.span(node), place).bracketed = False
        elif code_of(node, self.source) != code_of(place.piece.target, self.source):
            self._skip(node)

    def _literal(self, kind: str, span: Span, place: _Place) -> Literal:
        if len(place.keys) > MAX_DEPTH:
            line = self.source.line_of(span[0])
            raise ReadError(f"keys are nested over {MAX_DEPTH} deep", self.file, line)
        literal = Literal(
            kind, *span, place.keys, place.guard, place.piece, place.holder
        )
        literal.is_whole, literal.call = place.is_whole, place.call
        literal.inherited = place.note
        if place.holder and place.is_whole:
            place.holder.value = literal
        self.literals.append(literal)
        return literal

    def _sequence(self, nodes: list[ast.expr], literal: Literal) -> None:
        source, items = self.source, literal.items
        if nodes and literal.kind == "tuple":
            literal.bracketed = self.source.span(nodes[0])[0] > literal.start
        floor = literal.start + literal.bracketed
        previous, group = source.line_of(literal.start), NO_NOTE
        for node in nodes:
            span = start, end = self.source.span(node)
            line, end_line = node.lineno, node.end_lineno or 0
            if literal.kind != "string" and "(" in source.code[floor:start]:
                start, end = source.widen(start, end, floor)
                line, end_line = source.line_of(start), source.line_of(end)
            if line > previous + 1:
                group = self._above(line, previous, group)
            item = Item(literal, len(items), start, end, line, end_line, group=group)
            items.append(item)
            floor, previous = end, end_line
            if (pattern := self.strings.value(node)) is None:
                self._skip(node)
                continue
            # Any other length than the value's and two quotes can be several strings.
            if end - start != len(pattern) + 2 and (start, end) == span:
                self._split(item, node)
            beside = self._beside(item)
            self._entry(item, pattern, group if beside is NO_NOTE else group + beside)
            group = item.group

    def _split(self, item: Item, node: ast.expr) -> None:
        if not isinstance(node, ast.Constant | ast.JoinedStr):
            return
        parts = self.strings.split(self.source, item.start, item.end)
        if parts:
            item.parts = tuple(parts)
            self.joined[len(self.entries)] = tuple(parts.values())
            previous = item.line
            for start, end in parts:
                line = self.source.line_of(start)
                item.group = self._above(line, previous, item.group)
                previous = self.source.line_of(end)

    def _mapping(self, node: ast.Dict, literal: Literal) -> None:
        source, items = self.source, literal.items
        if any(map(self._holds_entries, node.keys, node.values)):
            self.sectioned.add(len(literal.keys))
        floor, previous, group = literal.start + 1, node.lineno, NO_NOTE
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                start = source.code.index("**", floor)
                key_span = start, start + 2
            else:
                key_span = start, _ = source.widen(*self.source.span(key), floor)
            _, end = source.widen(*self.source.span(value), key_span[1])
            line, end_line = source.line_of(start), source.line_of(end)
            if line > previous + 1:
                group = self._above(line, previous, group)
            item = Item(literal, len(items), start, end, line, end_line, group=group)
            item.key_span = key_span
            items.append(item)
            floor, previous = end, end_line
            if (text := self.strings.value(key)) is None:
                self._skip(key or value)
            else:
                self._pair(item, text, value, key_span[1], group)
            if not item.is_entry:
                item.group = group = NO_NOTE

    def _holds_entries(self, key: ast.expr | None, value: ast.expr) -> bool:
        is_none = isinstance(value, ast.Constant) and value.value is None
        return (is_none or type(value) in KINDS) and "::" not in (
            self.strings.value(key) or "::"
        )

    def _is_entry(self, depth: int, key: str, value: ast.expr) -> bool:
        """Whether ``key: value`` is a test and its reason, rather than a section."""
        if self.roles is not None and depth < len(self.roles):
            return self.roles[depth] == "entry"
        if "::" in key:
            last = key.partition("[")[0].rpartition("::")[2]
            return type(value) not in KINDS or last.startswith("test")
        if depth in self.sectioned:
            return False
        if (text := self.strings.value(value)) is None:
            return self.entry_depth == depth and type(value) not in KINDS
        names_a_test = text.startswith(("test_", "Test", "_")) and " " not in text
        return not (key.endswith(".py") and names_a_test)

    def _pair(
        self, item: Item, key: str, value: ast.expr, floor: int, run: Note
    ) -> None:
        literal = item.literal
        if not self._is_entry(len(literal.keys), key, value):
            self._section(item, key, value, floor, run)
            return
        self.entry_depth = len(literal.keys)
        reason = self.strings.value(next(iter(getattr(value, "elts", ())), value)) or ""
        self._entry(
            item, key, Note(reason, marks_keep(reason)) + run + self._beside(item)
        )

    def _section(
        self, item: Item, key: str, value: ast.expr, floor: int, run: Note
    ) -> None:
        source, outer = self.source, item.literal
        item.text = key
        # A comment on the key's or the closing line is the section's if no entry is there.
        inner = [*getattr(value, "keys", ()), *getattr(value, "elts", ())]
        if is_string := self.strings.value(value) is not None:
            inner = [value]
        taken = {n for x in inner if x for n in (x.lineno, x.end_lineno)}
        lines = sorted({item.line, value.lineno, item.end_line} - taken)
        note = run + read_note(
            source.comments[n] for n in lines if n in source.comments
        )
        if self._is_reason(len(outer.keys), key):
            note = Note(key, marks_keep(key)) + note
        keys = (*outer.keys, key)
        place = _Place(
            outer.piece, keys, outer.guard, note.within(outer.inherited), item
        )
        if outer.kind == "dict" or not self._extends(value):
            self._override(place, item)
        index, entries, literals = (
            len(self.sections),
            len(self.entries),
            len(self.literals),
        )
        self.live[keys, outer.guard].append(index)
        self.sections.append(
            Section(item.line, keys, "unread", (), outer.guard, item.end_line)
        )
        self.section_items.append(item)
        self.extents.append((range(0), range(0)))
        if is_string:
            span = source.widen(*self.source.span(value), floor)
            literal = self._literal("string", span, place)
            literal.bracketed = span != self.source.span(value)
            self._sequence([value], literal)
        else:
            self._value(value, place)
        held = range(literals, len(self.literals))
        self.extents[index] = range(entries, len(self.entries)), held
        if held:
            kind = self.literals[literals].kind
            self.sections[index] = replace(self.sections[index], kind=kind)

    def _is_reason(self, depth: int, key: str) -> bool:
        if self.roles is None:
            return " " in key and not key.rstrip().endswith(".py")
        return self.roles[depth : depth + 1] == ("reason",)

    def _override(self, place: _Place, key: Item) -> None:
        """Lose the earlier sections of a key that is set again."""
        waiting = self.live.pop((place.keys, place.guard), [])
        for index in waiting:
            if self.section_items[index].literal is key.literal:
                self.sections[index] = replace(
                    self.sections[index], repeated_at=key.line
                )
            entries, literals = self.extents[index]
            self._lose(entries, literals, place)
            for inner in literals:
                if (keys := self.literals[inner].keys) != place.keys:
                    self.live.pop((keys, place.guard), None)

    def _entry(self, item: Item, pattern: str, note: Note) -> None:
        literal = item.literal
        item.text, item.is_entry = pattern, True
        if literal.inherited is not NO_NOTE:
            if literal.keys and self._is_reason(
                len(literal.keys) - 1, literal.keys[-1]
            ):
                note = literal.inherited + note
            else:
                note = note.within(literal.inherited)
        self.entry_items.append(item)
        self.entries.append(
            Entry(
                self.file,
                item.line,
                literal.keys,
                pattern,
                note.reason,
                self.variable,
                literal.guard,
                note.keep,
            )
        )

    # Text

    def _above(self, line: int, floor: int, group: Note) -> Note:
        """The comment run over a line; ``group`` if nothing since ``floor`` ends it."""
        source, run = self.source, []
        for number in range(line - 1, floor, -1):
            if source.is_comment(number):
                if not is_for_tools(comment := source.comments[number]):
                    run.append(comment)
            elif source.is_blank(number):
                group = NO_NOTE
                break
            elif not floor:
                break
        return read_note(reversed(run)) if run else group

    def _beside(self, item: Item) -> Note:
        """The comments on an entry's own lines."""
        comments = self.source.comments
        if item.line == item.end_line and item.line not in comments:
            return NO_NOTE
        lines = range(item.line, item.end_line + 1)
        return read_note(comments[n] for n in lines if n in comments)

    def _inside(self, call: ast.Call) -> Span:
        opening = self.source.code.index("(", self.source.span(call.func)[1])
        return opening + 1, self.source.span(call)[1] - 1

    def _skip(self, node: ast.expr | ast.stmt) -> None:
        self.unread.append(Unread(node.lineno, code_of(node, self.source)))


def _wrapper(call: ast.Call) -> str | None:
    """The kind of collection that ``set(...)`` and the like make of their argument."""
    if isinstance(call.func, ast.Name) and len(call.args) < 2 and not call.keywords:
        return WRAPPERS.get(call.func.id)
    return None
