"""Removing sites, with their comments and whatever they leave empty."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import libcst as cst

from skiplist.formats.comments import is_for_tools, read_note
from skiplist.formats.python.edit.draft import Draft
from skiplist.formats.python.edit.rows import Rows, empty, indented
from skiplist.formats.python.edit.style import Frame, is_multiline
from skiplist.formats.python.read.items import comment_lines
from skiplist.formats.python.read.layout import KINDS
from skiplist.formats.python.read.source import Span
from skiplist.formats.python.sites import imports, joining, parameters
from skiplist.formats.python.sites.reader import (
    Place,
    Reader,
    decorator_lines,
    holder_of,
    leads,
)

_OPTIONAL = "marks", "skips", "decorators"
"""Keywords that mean the same when empty as when absent."""
_Holder = ast.Call | ast.List | ast.Tuple | ast.Set


def remove(reader: Reader, indexes: Collection[int], path: Path) -> str:
    """The module's text without some sites."""
    removal = _Removal(reader, indexes, joining.line_length(path))
    text = removal.finish()
    names = removal.names.difference(*map(_names_in, removal.staying))
    return imports.without_unused(text, names, path) if names else text


_RULER = re.compile(r"([-=#*~_\u2500\u2501\u2550])\1{2}")


class _Removal:
    def __init__(self, reader: Reader, indexes: Collection[int], width: int) -> None:
        self._source, self._reader, self._width = reader.source, reader, width
        self._draft = Draft(reader.source, False)
        self._doomed = [x for n, x in enumerate(reader.places) if n in indexes]
        self._sites = {place.node for place in reader.places}
        self.staying = [x.node for n, x in enumerate(reader.places) if n not in indexes]
        self._held = {line for node in self.staying for line in _lines(node)}
        """The lines whose comments are also those of a site that stays."""
        self._losses: dict[_Holder, set[ast.AST]] = defaultdict(set)
        self._around: dict[ast.AST, Sequence[ast.AST]] = {}
        self.names: set[str] = set()
        """Those that the removed code used."""

    def finish(self) -> str:
        """Comments go first, and then nodes from the inside out, as ``Draft`` needs."""
        regions: set[Span] = set()
        for place in self._doomed:
            self.names |= _names_in(place.node)
            assert place.entry._site
            if place.entry._site.form == "decorator":
                self._decorator(place)
            else:
                self._element(place)
                lines, starts = _lines(holder_of(place.around)), self._source.starts
                regions.add((starts[lines.start], starts[lines.stop]))
        for depth in range(max(map(len, self._around.values()), default=0), 0, -1):
            for node, around in list(self._around.items()):
                if len(around) == depth:
                    edit = self._shrink if node in self._losses else self._rejoin
                    edit(node)
                    if isinstance(around[-2], ast.BinOp | ast.IfExp):
                        self._around[around[-2]] = around[:-1]
        for span in regions:
            old, new = self._source.text[slice(*span)], self._draft.text(span)
            self._draft.respace(span, joining.joined(old, new, self._width))
        return self._draft.text((0, len(self._source.text)))

    def _decorator(self, place: Place) -> None:
        source = self._source
        first, last = decorator_lines(source, place.node)
        while source.is_blank(last + 1):
            last += 1

        def without(function: cst.FunctionDef) -> cst.FunctionDef:
            return function.with_changes(decorators=[], lines_after_decorators=[])

        for line in self._comments_above(place, first):
            self._draft.delete_line(line)
        self._draft.decorators(first, last, source.indent(first), without)

    def _comments_above(self, place: Place, first: int) -> list[int]:
        """Return the lines of the comments above a site that go with it.

        Where it has a reason of its own, the others may well be about its test.
        """
        lines, comments = comment_lines(self._source, first), self._source.comments
        # A banner is the title of a part of the file.
        if rulers := [n for n in lines if _RULER.search(comments[n])]:
            lines = [n for n in lines if n > rulers[-1]]
        if not place.has_own_reason:
            return lines
        # A line that starts in lower case goes on with the sentence above it.
        sentences: list[list[int]] = []
        for line in lines:
            text = read_note([comments[line]]).reason
            if not (sentences and text[:1].islower()) or text.startswith("http"):
                sentences.append([])
            sentences[-1].append(line)
        doomed = []
        for sentence in sentences:
            note = read_note(comments[line] for line in sentence)
            if note.keep or self._reader.reasons.read(note.reason).tells_of_a_failure:
                doomed += sentence
        return doomed

    def _element(self, place: Place) -> None:
        node, around = place.node, place.around
        if place.param:
            self._comments_of_mark(place)
        is_only = place.param == len(around) - 1
        self._lose(around, _keyword(around[-1], node) if is_only else node)

    def _lose(self, around: Sequence[ast.AST], child: ast.AST | None) -> None:
        holder = around[-1]
        assert isinstance(holder, _Holder) and child
        self._losses[holder].add(child)
        self._around[holder] = around

    def _comments_of_mark(self, place: Place) -> None:
        """Those over and after its lines, where nothing but its ``param`` is there."""
        mark, param = place.node, place.around[place.param]
        assert isinstance(param, ast.expr)
        source, first, last = self._source, mark.lineno, mark.end_lineno or 0
        if first not in self._held and leads(source, param, mark):
            for line in self._comments_above(place, first):
                self._draft.delete_line(line)
        is_alone = last < (param.end_lineno or 0) or source.after(
            source.span(param)[1]
        ) in ("", ",")
        if last not in self._held and is_alone:
            self._delete_comment(last)

    def _delete_comment(self, line: int) -> None:
        if not is_for_tools(self._source.comments.get(line, "")):
            self._draft.delete_comment(line)

    def _shrink(self, holder: ast.AST) -> None:
        assert isinstance(holder, _Holder)
        span, around = self._source.span(holder), self._around[holder]
        node = self._draft.expression(span)
        rows, children = Rows(node), _children(holder)
        # The comment over a row passes to the next one, if that is a site too.
        is_shared = [x in self._sites for x in children[1:]] + [False]
        rows.remove(
            {
                own[0]: is_shared[n]
                for n, own in enumerate(rows.of_element)
                if children[n] in self._losses[holder]
            }
        )
        if isinstance(holder, ast.Call):
            self._draft.put(
                span, self._call(holder, cst.ensure_type(node, cst.Call), rows)
            )
            return
        kind, size = KINDS[type(holder)], len(rows.rows) - 1
        if size or rows.comments():
            is_lone = kind == "tuple" and size == 1
            self._draft.put(span, rows.node(kind, rows.trailing_comma or is_lone))
            return
        self._draft.put(span, empty(kind))
        outer = [x for x in around[:-1] if not isinstance(x, ast.keyword)]
        if (keyword := _keyword(outer[-1], holder)) and keyword.arg in _OPTIONAL:
            self._lose(around[: around.index(outer[-1]) + 1], keyword)

    def _rejoin(self, node: ast.AST) -> None:
        """Put ``a | set()`` on one line, if it was broken at its operator."""
        assert isinstance(node, ast.expr)
        span = self._source.span(node)
        frame = Frame.around(self._source, span)
        texts = self._source.text[slice(*span)], self._draft.text(span)
        old, new = map(joining.operation, texts)
        did_fit, does_fit = (x and frame.fits(x, self._width) for x in (old, new))
        if does_fit and not did_fit:
            self._draft.respace(span, new)

    def _call(self, holder: ast.Call, node: cst.Call, rows: Rows) -> cst.BaseExpression:
        """A ``pytest.param`` that has only its values left becomes those."""
        names, source = self._reader.names, self._source
        size = len(rows.rows) - 1
        is_bare = size == len(holder.args) and parameters.is_param(names, holder)
        if not (is_bare and parameters.can_unwrap(names, self._around[holder])):
            return rows.call(node)
        if size == 1 and rows.comments():
            return rows.call(node)
        self.names |= _names_in(holder.func)
        if size == 1:
            outer, inner = (source.indent(x.lineno) for x in (holder, holder.args[0]))
            return indented(rows.rows[1].element.value, "", inner.removeprefix(outer))
        values = [self._draft.code(row.element.value) for row in rows.rows[1:]]
        line = f"({', '.join(values)})"
        frame = Frame.around(source, source.span(holder))
        if rows.is_multiline and not (rows.comments() or is_multiline(line)):
            if frame.fits(line, self._width):
                return cst.parse_expression(line)
        return rows.node("tuple", rows.trailing_comma)


def _names_in(node: ast.AST) -> set[str]:
    return {x.id for x in ast.walk(node) if isinstance(x, ast.Name)}


def _lines(node: ast.AST) -> range:
    assert isinstance(node, ast.expr | ast.stmt)
    return range(node.lineno, (node.end_lineno or 0) + 1)


def _keyword(call: ast.AST, value: ast.expr) -> ast.keyword | None:
    return next((x for x in getattr(call, "keywords", ()) if x.value is value), None)


def _children(holder: _Holder) -> list[ast.expr | ast.keyword]:
    """In the order of the text."""
    if not isinstance(holder, ast.Call):
        return list(holder.elts)
    every: list[ast.expr | ast.keyword] = [*holder.args, *holder.keywords]
    return sorted(every, key=lambda node: (node.lineno, node.col_offset))
