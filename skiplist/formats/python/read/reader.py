"""Turn the pieces of one variable into entries and sections."""

import ast
from collections import defaultdict
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skiplist.errors import ReadError
from skiplist.formats.comments import NO_NOTE, Note, headings, text_note
from skiplist.formats.python.read import items
from skiplist.formats.python.read.layout import KINDS, MAX_DEPTH, Item, Layout, Literal
from skiplist.formats.python.read.levels import Levels, id_parts, is_none
from skiplist.formats.python.read.overwritten import Overwritten
from skiplist.formats.python.read.source import Source, Span
from skiplist.formats.python.read.statements import Piece, code_of, negated
from skiplist.formats.python.read.strings import Strings
from skiplist.model.entries import Contents, Guard, Heading, Joined, Keys, Role, Unread

WRAPPERS = {"frozenset": "set", "sorted": "list", "OrderedDict": "dict"}
WRAPPERS |= {kind: kind for kind in KINDS.values()}

_COMPUTED = ast.Name, ast.Attribute, ast.Subscript, ast.JoinedStr, ast.BinOp, ast.Call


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
        self.levels = Levels(strings, roles)
        self.entries: list[Item] = []
        self.sections: list[Item] = []
        self.literals: list[Literal] = []
        self.unread: list[Unread] = []
        self.joined: dict[int, tuple[str, ...]] = {}
        self.pinned: dict[str, int] = {}
        self.foreign: dict[Keys, int] = {}
        self.headings: list[Heading] = []
        self.overwritten = Overwritten(self.entries)

    def read(self, pieces: list[Piece]) -> Layout:
        groups: list[list[Piece]] = []
        note, previous = NO_NOTE, -1
        for piece in pieces:
            line = piece.statement.lineno
            if piece.action == "set" and not piece.subscripts:
                # What stands above the variable describes the list, or is a licence.
                top = items.above(self.source, line)
                self._heading(top, line, piece.statement.end_lineno or line)
                self._piece(piece, Note(keep=True) if top.keep else NO_NOTE)
                continue
            if line > previous + 1 or groups[-1][-1].block is not piece.block:
                groups.append([])
                note = items.above(self.source, line)
            groups[-1].append(piece)
            previous = piece.statement.end_lineno or 0
            self._heading(note, line, previous)
            self._piece(piece, note)
        contents = self._contents()
        return Layout(
            contents, self.entries, self.sections, self.literals, groups, self.foreign
        )

    def _heading(self, note: Note, first: int, last: int) -> None:
        if note.reason:
            self.headings.append(Heading(note.reason, first, last))

    def _contents(self) -> Contents:
        for literal in self.literals:
            if apart := items.apart(self.source, literal):
                self.headings += headings(apart, literal.items[-1].end_line)
        entries = tuple(x.as_entry(self.file, self.variable) for x in self.entries)
        held = defaultdict(list)
        for item, entry in zip(self.entries, entries, strict=True):
            held[item.literal.holder].append(entry)
        kinds = {literal.holder: literal.kind for literal in reversed(self.literals)}
        sections = [
            key.as_section(kinds.get(key, "unread"), tuple(held[key]))
            for key in self.sections
        ]
        return Contents(
            entries,
            tuple(sections),
            tuple(self.unread),
            tuple(Joined(entries[i], parts) for i, parts in self.joined.items()),
            is_dict=bool(sections) or any(x.kind == "dict" for x in self.literals),
            entry_depth=self.levels.entry_depth,
            pinned=self.pinned,
            headings=tuple(self.headings),
            parts=frozenset(item.parts for item in self.entries),
        )

    def _piece(self, piece: Piece, note: Note) -> None:
        keys = tuple(self.strings.value(node) or "" for node in piece.subscripts)
        value, statement = piece.value, piece.statement
        place = _Place(piece, keys, piece.guard, note)
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            place.call = self._inside(statement.value)
        if piece.action == "unread" and code_of(statement, self.source).endswith(
            ".clear()"
        ):
            self.overwritten.expose(keys, piece.guard, statement.lineno)
        if value is None or piece.action == "unread" or not all(keys):
            self._skip(statement)
        elif piece.action in ("subtract", "delete"):
            self._subtract(value, place, 0)
        elif piece.action == "one":
            if parts := id_parts(self.strings, value):
                self._tuple(self._statement(place), parts, note)
            elif (pattern := self.strings.value(value)) is None:
                self._skip_element(value, keys)
            else:
                self._entry(self._statement(place), pattern, note)
        elif piece.action == "set" and keys:
            item = self._statement(replace(place, keys=keys[:-1]))
            item.key_span = self.source.span(piece.subscripts[-1])
            self._pair(item, keys[-1], value)
        else:
            if piece.action == "set" and self.literals and not piece.extends:
                self.overwritten.overwrite((), place.guard)
                self.overwritten.expose((), place.guard, statement.lineno)
            self._value(value, place)

    def _statement(self, place: _Place) -> Item:
        statement = place.piece.statement
        span = self.source.span(statement)
        literal = self._literal("statement", span, replace(place, note=NO_NOTE))
        last = statement.end_lineno or 0
        literal.items = [Item(literal, 0, *span, statement.lineno, last, place.note)]
        return literal.items[0]

    def _subtract(self, node: ast.expr, place: _Place, since: int) -> None:
        while isinstance(node, ast.Call) and _wrapper(node) and node.args:
            node = node.args[0]
        has_tuples = self.entries and self.entries[0].parts
        is_one = has_tuples and id_parts(self.strings, node)
        for element in [node] if is_one else getattr(node, "elts", [node]):
            parts = id_parts(self.strings, element)
            if (text := "::".join(parts) or self.strings.value(element)) is None:
                self._skip(element)
                continue
            if place.piece.action == "delete":
                self.pinned[text] = element.lineno
            self.overwritten.subtract(place.keys, text, place.guard, since)
            self.overwritten.overwrite((*place.keys, text), place.guard)

    def _value(self, node: ast.expr, place: _Place) -> None:
        span = self.source.span(node)
        if isinstance(node, ast.Dict):
            self._mapping(node, self._literal("dict", span, place))
        elif isinstance(node, ast.Tuple | ast.List | ast.Set):
            literal = self._literal(KINDS[type(node)], span, place)
            if node.elts and isinstance(node, ast.Tuple):
                first = self.source.widen(self.source.span(node.elts[0]), span[0])
                literal.bracketed = first[0] > span[0]
            self._sequence(node.elts, literal)
        elif is_none(node) and place.keys:
            self._literal("none", span, place).bracketed = False
        else:
            self._expression(node, replace(place, is_whole=False, call=None), place)

    def _expression(self, node: ast.expr, part: _Place, whole: _Place) -> None:
        if isinstance(node, ast.Call) and (kind := _wrapper(node)):
            part.call = self._inside(node)
            if node.args:
                self._value(node.args[0], part)
            elif code_of(node.func, self.source) == kind:
                self._literal(kind, self.source.span(node), whole).bracketed = False
            else:  # new entries go inside frozenset(), not in its place
                end = part.call[1]
                self._literal(kind, (end, end), part).bracketed = False
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            self._value(node.left, part)
            self._subtract(node.right, part, self.source.span(node)[0])
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.BitOr):
            self._value(node.left, part)
            self._value(node.right, part)
        elif isinstance(node, ast.IfExp):
            test = code_of(node.test, self.source)
            self._value(node.body, replace(part, guard=(*part.guard, test)))
            self._value(node.orelse, replace(part, guard=(*part.guard, negated(test))))
        elif not part.piece.is_target(node):
            self._skip(node)

    def _literal(self, kind: str, span: Span, place: _Place) -> Literal:
        if len(place.keys) > MAX_DEPTH:
            line = self.source.line_of(span[0])
            raise ReadError(f"keys are nested over {MAX_DEPTH} deep", self.file, line)
        where = place.keys, place.guard, place.piece, place.holder
        literal = Literal(kind, span[0], span[1], *where)
        literal.is_whole, literal.call = place.is_whole, place.call
        literal.inherited = place.note
        if place.holder and place.is_whole:
            place.holder.value = literal
        self.literals.append(literal)
        self.overwritten.watch(literal, place.keys, {place.guard, place.piece.guard})
        return literal

    def _sequence(self, nodes: list[ast.expr], literal: Literal) -> None:
        for item, node in items.elements(self.source, literal, nodes):
            if (pattern := self.strings.value(node)) is None:
                if parts := id_parts(self.strings, node):
                    self._tuple(item, parts, item.group)
                else:
                    self._skip_element(node, literal.keys)
                continue
            run = item.group
            # Code that is just the pattern in quotes is one string. Longer code may be several.
            if item.end - item.start != len(pattern) + 2:
                self._split(item, node)
            self._entry(item, pattern, run)

    def _tuple(self, item: Item, parts: list[str], run: Note) -> None:
        item.parts = len(parts)
        self._entry(item, "::".join(parts), run)

    def _split(self, item: Item, node: ast.expr) -> None:
        """Record the strings that lack commas, unless parentheses say they are one."""
        source = self.source
        is_bare = (item.start, item.end) == source.span(node)
        if is_bare and isinstance(node, ast.Constant | ast.JoinedStr):
            if parts := self.strings.split(source.code[item.start : item.end]):
                item.is_joined = True
                self.joined[len(self.entries)] = tuple(text for text, _, _ in parts)
                previous = item.line
                for _, first, last in parts:
                    item.group = items.above(
                        source, item.line + first - 1, previous, item.group
                    )
                    previous = item.line + last - 1

    def _mapping(self, node: ast.Dict, literal: Literal) -> None:
        self.levels.survey(len(literal.keys), node)
        latest: dict[str, Item] = {}
        for item, key, value in items.pairs(self.source, literal, node):
            if key is None:
                self._skip(value)
            elif parts := id_parts(self.strings, key):
                item.parts = len(parts)
                self._pair(item, "::".join(parts), value)
            elif (text := self.strings.value(key)) is None:
                self._skip_element(key, literal.keys)
            else:
                self._pair(item, text, value)
                if text in latest:
                    latest[text].repeated_at = item.line
                latest[text] = item
            if not item.is_entry:
                item.group = NO_NOTE

    def _pair(self, item: Item, key: str, value: ast.expr) -> None:
        if self.levels.is_entry(len(item.literal.keys), key, value):
            given = next(iter(getattr(value, "elts", ())), value)
            note = text_note(self.strings.value(given) or "")
            if not note.reason and isinstance(given, _COMPUTED):
                note = Note(is_computed=True)
            self._entry(item, key, note + item.group)
            may_be_text = isinstance(
                value, ast.Name | ast.Attribute | ast.JoinedStr | ast.BinOp
            )
            is_text = (
                may_be_text or is_none(value) or self.strings.value(value) is not None
            )
            item.has_record = not is_text
        else:
            self._section(item, key, value)

    def _section(self, item: Item, key: str, value: ast.expr) -> None:
        source, outer = self.source, item.literal
        item.text, keys = key, (*outer.keys, key)
        is_string = self.strings.value(value) is not None
        inner = [value] if is_string else _elements(value)
        note = item.group + items.around(source, item, inner, value.lineno)
        if self.levels.is_reason(keys):
            note = text_note(key) + note
        if outer.kind == "dict" or not outer.piece.extends:
            self.overwritten.overwrite(keys, outer.guard)
            if outer.kind != "dict":
                self.overwritten.expose(keys, outer.guard, item.line)
        self.overwritten.watch(item, keys, {outer.guard})
        self.sections.append(item)
        self._heading(note, item.line, item.end_line)
        note = note.within(outer.inherited)
        place = _Place(outer.piece, keys, outer.guard, note, item)
        if is_string:
            span = source.widen(source.span(value), item.key_span[1])
            literal = self._literal("string", span, place)
            literal.bracketed = span != source.span(value)
            self._sequence([value], literal)
        else:
            self._value(value, place)

    def _entry(self, item: Item, pattern: str, run: Note) -> None:
        literal = item.literal
        note = run + items.beside(self.source, item)
        if literal.inherited is not NO_NOTE:
            if self.levels.is_reason(literal.keys):
                note = literal.inherited + note
            else:
                note = note.within(literal.inherited)
        item.text, item.is_entry, item.note = pattern, True, note
        self.entries.append(item)

    def _inside(self, call: ast.Call) -> Span:
        opening = self.source.code.index("(", self.source.span(call.func)[1])
        return opening + 1, self.source.span(call)[1] - 1

    def _skip_element(self, node: ast.expr, keys: Keys) -> None:
        self._skip(node)
        if not isinstance(node, ast.Starred | ast.JoinedStr):
            self.foreign.setdefault(keys, node.lineno)

    def _skip(self, node: ast.expr | ast.stmt) -> None:
        part = Unread(node.lineno, code_of(node, self.source))
        if cause := _obstacle(node):
            part = replace(part, cause=cause)
        self.unread.append(part)


def _obstacle(node: ast.AST) -> str:
    """What is in the way of reading something that needs no running."""
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return ""
    if isinstance(value, str):
        return "is a string where a collection of them is expected"
    if isinstance(value, tuple):
        return 'is a tuple, but no id such as ("TestA", "test_x")'
    if isinstance(value, list | set | dict):
        return f"is a {type(value).__name__} where a string is expected"
    return "is neither a string nor a collection of them"


def _wrapper(call: ast.Call) -> str | None:
    """The kind of collection that ``set(...)`` and the like make of their argument."""
    if isinstance(call.func, ast.Name) and len(call.args) < 2 and not call.keywords:
        return WRAPPERS.get(call.func.id)
    return None


def _elements(node: ast.expr) -> list[ast.expr]:
    """The keys, values and elements of the literals that make up a value."""
    if isinstance(node, ast.Dict):
        return [*filter(None, node.keys), *node.values]
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return node.elts
    parts = (x for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr))
    return [element for part in parts for element in _elements(part)]
