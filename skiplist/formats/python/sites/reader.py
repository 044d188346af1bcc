"""Finding a module's sites with ast, each with its comments and its place."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skiplist.formats.comments import NO_NOTE, Note, read_note, text_note
from skiplist.formats.document import Variable
from skiplist.formats.python.read.items import above, comment_lines
from skiplist.formats.python.read.source import Source
from skiplist.formats.python.sites import parameters, requirements
from skiplist.formats.python.sites.arguments import arguments_of
from skiplist.formats.python.sites.names import (
    PYTEST,
    TABLE_ROW,
    UNITTEST,
    Names,
    argument,
    elements_of,
    text_of,
)
from skiplist.model.entries import Entry, Heading
from skiplist.model.sites import CODE, Form, Site
from skiplist.reasons import reader as reasons

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_MARKING = (*PYTEST, *UNITTEST, "XFAIL", "SKIP")
_BRANCHES = (ast.If, ast.IfExp, ast.ExceptHandler, ast.match_case, ast.BoolOp)
# The modules of a suite share their reader, as they share most of their reasons.
_reader_of_reasons = lru_cache(maxsize=1)(reasons.Reader)


class Place(Struct, eq=False):
    """Where a site is, for the editor."""

    entry: Entry
    node: ast.expr
    around: list[ast.AST]
    """The nodes that hold it, outermost first."""
    param: int = 0
    """For a mark: the position of its ``pytest.param`` among those."""
    has_own_reason: bool = False
    """It has one among its arguments, so a comment above it may be about its test."""


class Reader:
    def __init__(
        self, source: Source, tree: ast.Module, path: Path, variable: Variable
    ) -> None:
        self.source, self._path, self._key = source, path, variable.key
        self._decorators = dict(variable.decorators)
        self.names = Names(tree, self._decorators)
        self.reasons = _reader_of_reasons(variable.phrases)
        self._around: list[ast.AST] = []
        self.places: list[Place] = []
        self.headings: dict[Heading, None] = {}
        """The comments on the classes that hold sites."""
        self._visit(tree)
        self.places.sort(key=lambda x: (x.node.lineno, x.node.col_offset))
        if source.comments:
            self._add_other_comments()

    def _visit(self, node: ast.AST) -> None:
        self._around.append(node)
        for child in self._children(node):
            if self._may_hold_a_site(child):
                self._visit(child)
        self._around.pop()

    def _may_hold_a_site(self, node: ast.AST) -> object:
        if not isinstance(node, ast.expr | ast.stmt):
            return bool(node._fields)
        if isinstance(node, ast.Constant | ast.Name | ast.Import | ast.ImportFrom):
            return False
        if isinstance(node, Definition):
            return True
        # On one line, the search would read that line again for each of its nodes.
        is_inside = node.lineno == node.end_lineno and isinstance(node, ast.expr)
        return is_inside or self._has_hint(node)

    def _children(self, node: ast.AST) -> Iterator[ast.AST]:
        """Note the sites among a node's children, and give the others."""
        if isinstance(node, Definition):
            for decorator in node.decorator_list:
                if self._has_hint(decorator):
                    if kind := self.names.decorator(decorator):
                        self._decorator(decorator, kind)
                    else:
                        yield decorator
            # What a test does as it runs is left alone.
            if isinstance(node, ast.ClassDef) or not node.name.startswith("test"):
                yield from node.body
        elif isinstance(node, ast.List | ast.Tuple | ast.Set):
            yield from self._rows(node)
        elif isinstance(node, ast.Call) and parameters.is_param(self.names, node):
            self._marks(node)
        elif hasattr(node, "body") and not isinstance(node, ast.expr):
            blocks = ast.stmt | ast.ExceptHandler
            yield from (x for x in ast.iter_child_nodes(node) if isinstance(x, blocks))
        elif _assigned(node) != "pytestmark":
            yield from ast.iter_child_nodes(node)

    def _has_hint(self, node: ast.expr | ast.stmt) -> object:
        starts = self.source.starts
        span = starts[node.lineno], starts[(node.end_lineno or 0) + 1]
        return self.names.hint.search(self.source.text, *span)

    def _decorator(self, node: ast.expr, kind: str) -> None:
        first, last = decorator_lines(self.source, node)
        note = above(self.source, first) + self._beside(first, last)
        self._add(node, kind, "decorator", note, "::".join(self._scope()))

    def _marks(self, param: ast.Call) -> None:
        source, marks = self.source, argument(param, None, "marks")
        position = len(self._around) - 1
        name, is_settled = parameters.name(source, self.names, self._around)
        pattern = f"{self._owner()}[{name}]"
        outer = above(source, param.lineno) if leads(source, param, param) else NO_NOTE
        for mark in elements_of(marks):
            if kind := self.names.decorator(mark):
                own = (
                    above(source, mark.lineno)
                    if leads(source, param, mark)
                    else NO_NOTE
                )
                own += self._beside(mark.lineno, mark.end_lineno or 0)
                after = self._beside(param.end_lineno or 0, param.end_lineno or 0)
                note = own.within(outer + after)
                facts = {"parameter": name * is_settled}
                place = self._add(mark, kind, "mark", note, pattern, **facts)
                place.param = position
                place.around += [marks] if marks and marks is not mark else []

    def _rows(self, node: ast.List | ast.Tuple | ast.Set) -> Iterator[ast.expr]:
        """As in a list, a comment is for the rows below it, up to the next or a blank line."""
        source, group, previous = self.source, NO_NOTE, node.lineno
        outer = None
        for element in node.elts:
            kind = self.names.row(element)
            if kind and source.text[source.span(node)[0]] in "([{":
                outer = outer or self._of_collection(node)
                group = above(source, element.lineno, previous, group)
                note = group + self._beside(element.lineno, element.end_lineno or 0)
                self._row(element, kind, note.within(outer))
            else:
                group = NO_NOTE
                yield element
            previous = element.end_lineno or 0

    def _of_collection(self, node: ast.expr) -> Note:
        first, last = node.lineno, node.end_lineno or 0
        return (
            above(self.source, first)
            + self._beside(first, first)
            + self._beside(last, last)
        )

    def _row(self, node: ast.expr, kind: str, note: Note) -> None:
        if kind == TABLE_ROW:
            operator = name = _operator(self._around)
            test = text_of(argument(node, 2, "test_name"))
            owner = "::".join(
                filter(None, (text_of(argument(node, 1, "cls_name")), test))
            )
        else:
            operator, test, owner = text_of(argument(node, 0)), "", ""
            variant = text_of(argument(node, 1, "variant_name"))
            name = f"{operator}.{variant}" if variant else operator
        pattern = f"{owner or self._owner()} {name}".strip()
        self._add(node, kind, "row", note, pattern, operator=operator, test=test)

    def _beside(self, first: int, last: int) -> Note:
        comments = self.source.comments
        own = [comments[line] for line in range(first, last + 1) if line in comments]
        return read_note(own) if own else NO_NOTE

    def _scope(self) -> tuple[str, ...]:
        return tuple(x.name for x in self._around if isinstance(x, Definition))

    def _owner(self) -> str:
        """The class, function or variable that the current node is in."""
        assigned = filter(None, map(_assigned, self._around))
        return "::".join((*self._scope(), *assigned)) or self._path.stem

    def _add(
        self,
        node: ast.expr,
        kind: str,
        form: Form,
        note: Note,
        pattern: str,
        **facts: str,
    ) -> Place:
        source, around = self.source, self._around
        found = arguments_of(self.names, node, kind, form)
        note = text_note(found.reason) + note
        if form != "decorator":
            note = note.within(Note(keep=above(source, holder_of(around).lineno).keep))
        configured = self.names.configured(node)
        platforms = self._decorators.get(configured, ())
        found.has_condition |= any(isinstance(x, _BRANCHES) for x in around)
        condition = "it has a condition" if found.has_condition else ""
        condition = f"it is for {found.device}" if found.device else condition
        start, end = source.span(node)
        on = next(x for x in reversed(around) if isinstance(x, ast.stmt))
        requirement = requirements.requirement(
            self.reasons.read(note.reason), found, bool(configured)
        )
        if isinstance(on, _FUNCTIONS):
            requirement = (
                requirements.hides_inherited_test(self.names, around) or requirement
            )
        site = Site(
            code=source.text[start:end],
            text=re.sub(r"\s+", "", source.code[start:end]).replace(",)", ")"),
            form=form,
            kind=f"{kind} row" if form == "row" else kind,
            requirement=requirement,
            expects_failure=found.expects_failure,
            is_loose=found.is_loose,
            is_opaque=form == "decorator" and kind not in _MARKING,
            is_configured=bool(configured),
            condition="" if platforms else condition,
            device=found.device,
            top=next(filter(None, map(_defined, around)), ""),
            scope=_qualified(around) if isinstance(on, Definition) else (),
            on_class=isinstance(on, ast.ClassDef),
        )
        entry = Entry(
            self._path,
            node.lineno,
            (self._key,),
            pattern,
            note.reason,
            CODE,
            keep=note.keep,
            platforms=platforms,
            _site=replace(site, **facts),
            _has_computed_reason=found.has_computed_reason,
        )
        has_own_reason = bool(found.reason or found.has_computed_reason)
        self.places.append(Place(entry, node, around.copy(), 0, has_own_reason))
        return self.places[-1]

    def _add_other_comments(self) -> None:
        """Give each site the comments around its test, and a ``keep`` on a class around it.

        A comment on one parameter or row is about that alone.
        """
        source, taken = self.source, set[int]()
        for place in self.places:
            if place.node not in getattr(place.around[-1], "decorator_list", ()):
                element = place.around[place.param] if place.param else place.node
                assert isinstance(element, ast.expr)
                if leads(source, element, element):
                    taken.update(comment_lines(source, element.lineno))
                taken.update(range(element.lineno, (element.end_lineno or 0) + 1))

        @lru_cache(maxsize=64)
        def note_on(definition: Definition) -> Note:
            lines = filter(source.comments.__contains__, _head(source, definition))
            return read_note(source.comments[n] for n in lines if n not in taken)

        for place in self.places:
            on = next(x for x in reversed(place.around) if isinstance(x, ast.stmt))
            note = note_on(on) if isinstance(on, Definition) else NO_NOTE
            classes = [x for x in place.around if isinstance(x, ast.ClassDef)]
            for x in classes:
                self.headings[
                    Heading(note_on(x).reason, x.lineno, x.end_lineno or 0)
                ] = None
            keep = (
                place.entry.keep or note.keep or any(note_on(x).keep for x in classes)
            )
            assert place.entry._site
            site = replace(place.entry._site, comments=note.reason)
            place.entry = replace(place.entry, keep=keep, _site=site)


def _head(source: Source, definition: Definition) -> range:
    """Return the lines from the comments above its first decorator to the end of its ``def``."""
    last = _first_line(source, definition.body[0])
    if not source.before(source.span(definition.body[0])[0]).strip():
        last -= 1  # the body starts on a line of its own
        while source.is_comment(last) or source.is_blank(last):
            last -= 1
    first = _first_line(source, definition)
    return range(min([first, *comment_lines(source, first)]), last + 1)


def _first_line(source: Source, statement: ast.stmt) -> int:
    decorators = getattr(statement, "decorator_list", ())
    return decorator_lines(source, decorators[0])[0] if decorators else statement.lineno


def decorator_lines(source: Source, node: ast.expr) -> tuple[int, int]:
    """Its first line and its last, with the ``@`` and any parentheses."""
    span = source.span(node)
    at = source.code.rindex("@", 0, span[0])
    return source.line_of(at), source.line_of(source.widen(span, at)[1] - 1)


def holder_of(around: Sequence[ast.AST]) -> ast.stmt | ast.expr:
    """The simple statement, or the decorator, that a mark or a row is in."""
    at = max(n for n, node in enumerate(around) if isinstance(node, ast.stmt))
    holder = around[at + isinstance(around[at], Definition)]
    assert isinstance(holder, ast.stmt | ast.expr)
    return holder


def leads(source: Source, param: ast.expr, node: ast.expr) -> bool:
    """Whether a node's line starts with a part of a ``pytest.param``."""
    line = node.lineno
    return source.starts[line] + len(source.indent(line)) >= source.span(param)[0]


def _assigned(node: ast.AST) -> str:
    match node:
        case (
            ast.Assign(targets=[target, *_])
            | ast.AugAssign(target)
            | ast.AnnAssign(target)
        ):
            return target.id if isinstance(target, ast.Name) else ""
    return ""


def _defined(node: ast.AST) -> str:
    return node.name if isinstance(node, Definition) else _assigned(node)


def _qualified(around: Sequence[ast.AST]) -> tuple[str, ...]:
    """The parts of a ``__qualname__``."""
    parts: list[str] = []
    for node in around:
        if isinstance(node, Definition):
            parts += [node.name, "<locals>"][: 1 + isinstance(node, _FUNCTIONS)]
    return tuple(parts[:-1] if parts[-1:] == ["<locals>"] else parts)


def _operator(around: Sequence[ast.AST]) -> str:
    """What a row's collection is for: ``OpInfo("sin", skips=...)`` or ``{"sin": ...}``."""
    for outer, inner in zip(around[-2::-1], around[::-1], strict=False):
        if isinstance(outer, ast.Dict) and inner in outer.values:
            if name := text_of(outer.keys[outer.values.index(inner)]):
                return name
        if isinstance(outer, ast.Call) and isinstance(inner, ast.keyword):
            first = argument(outer, 0, "name")
            if name := text_of(first) or getattr(first, "attr", ""):
                return name
    return ""
