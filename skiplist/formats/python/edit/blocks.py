"""Deleting statements from their blocks, and writing comments above them."""

import ast
from collections.abc import Sequence
from itertools import dropwhile, pairwise

import libcst as cst
from msgspec import Struct

from skiplist.formats.python.edit.draft import Draft
from skiplist.formats.python.edit.rows import Lines, without_reason
from skiplist.formats.python.read.source import Source

Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement


class StatementChange(Struct):
    remove: bool = False
    remove_reason: bool = False
    """Delete the comments directly above it."""
    comments: list[str] = []
    """Comments to write above it."""


def apply(
    draft: Draft,
    source: Source,
    tree: ast.Module,
    changes: dict[ast.stmt, StatementChange],
) -> None:
    """Edit simple statements, by parsing the top-level ones from the first to the last."""
    lines = [statement.lineno for statement in changes]
    topmost, lowest = min(lines), max(lines)
    first, last = 1, len(source.lines) - 2
    for upper, lower in pairwise(tree.body):
        end = upper.end_lineno or 0
        start = min(x.lineno for x in (lower, *getattr(lower, "decorator_list", ())))
        if end < start <= topmost:
            first = end + 1
        elif lowest <= end < start:
            last = min(last, start - 1)
    simple = [
        node
        for top in tree.body
        if first <= top.lineno <= last
        for node in ast.walk(top)
        if isinstance(node, ast.stmt) and not {"body", "cases"} & set(node._fields)
    ]
    simple.sort(key=lambda node: (node.lineno, node.col_offset))
    ordered = [changes.get(node) or StatementChange() for node in simple]
    padded = [StatementChange(), *ordered, StatementChange()]
    editor = _Blocks(padded, first == 1, last + 2 == len(source.lines))
    draft.transform(first, last, editor)


class _Blocks(cst.CSTTransformer):
    """``changes`` has one for each simple statement, in the order of the text."""

    def __init__(
        self, changes: list[StatementChange], opens_file: bool, ends_file: bool
    ) -> None:
        self._changes = iter(changes)
        self._opens_file, self._ends_file = opens_file, ends_file
        self._gone: set[cst.CSTNode] = set()
        """The lines to delete. Each says ``pass`` by now, in case its block needs that."""

    def on_visit(self, node: cst.CSTNode) -> bool:
        return not isinstance(node, cst.BaseSmallStatement | cst.BaseExpression)

    def leave_SimpleStatementSuite(
        self, _: cst.CSTNode, node: cst.SimpleStatementSuite
    ) -> cst.BaseSuite:
        return node.with_changes(body=self._passes(node.body)[0])

    def leave_SimpleStatementLine(
        self, _: cst.CSTNode, node: cst.SimpleStatementLine
    ) -> cst.BaseStatement:
        body, changes = self._passes(node.body)
        above = list(node.leading_lines)
        if any(change.remove_reason for change in changes):
            above = without_reason(above)
        above += (
            cst.EmptyLine(comment=cst.Comment(x)) for c in changes for x in c.comments
        )
        node = node.with_changes(body=body, leading_lines=above)
        if len(body) == 1 and changes[0].remove:
            node = node.with_changes(trailing_whitespace=cst.TrailingWhitespace())
            self._gone.add(node)
        return node

    def leave_IndentedBlock(
        self, _: cst.CSTNode, node: cst.IndentedBlock
    ) -> cst.BaseSuite:
        if all(line in self._gone for line in node.body):
            self._gone.remove(node.body[-1])
        body, footer = self._close(node.body, node.footer, True, True)
        return node.with_changes(body=body, footer=footer)

    def leave_Module(self, _: cst.CSTNode, node: cst.Module) -> cst.Module:
        above, *body, below = node.body
        body, footer = self._close(
            body, below.leading_lines, self._opens_file, self._ends_file
        )
        return node.with_changes(
            body=[above, *body, below.with_changes(leading_lines=footer)]
        )

    def _passes(
        self, body: Sequence[cst.BaseSmallStatement]
    ) -> tuple[list[cst.BaseSmallStatement], list[StatementChange]]:
        """The statements of one line, with ``pass`` for those that go, and their changes."""
        changes = [next(self._changes) for _ in body]
        pairs = zip(body, changes, strict=True)
        return [cst.Pass(x.semicolon) if c.remove else x for x, c in pairs], changes

    def _close(
        self,
        body: Sequence[cst.BaseStatement],
        footer: Sequence[cst.EmptyLine],
        is_top: bool,
        is_end: bool,
    ) -> tuple[list[Statement], Sequence[cst.EmptyLine]]:
        """A block without the lines that go. What stood above them moves down."""
        kept: list[Statement] = []
        left: Lines | None = None
        for line in body:
            assert isinstance(line, Statement)
            above = list(line.leading_lines)
            if left is not None:
                above = _join(left, above, is_top and not kept)
            if line in self._gone:
                left = above
            else:
                kept.append(line.with_changes(leading_lines=above))
                left = None
        if left is not None and is_end and not any(line.comment for line in footer):
            footer = [*_rstrip(left), *footer]
        elif left is not None:
            footer = _join(left, list(footer), is_top and not kept)
        return kept, footer


def _join(upper: Lines, lower: Lines, is_top: bool) -> Lines:
    """The lines from both sides of a deleted statement, with one set of blank lines between."""
    head, tail = _rstrip(upper), _lstrip(lower)
    is_upper_wider = len(upper) - len(head) > len(lower) - len(tail)
    return upper + tail if is_upper_wider or (is_top and not head) else head + lower


def _lstrip(lines: Lines) -> Lines:
    return list(dropwhile(lambda line: not line.comment, lines))


def _rstrip(lines: Lines) -> Lines:
    return _lstrip(lines[::-1])[::-1]
