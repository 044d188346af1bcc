"""The rows of one bracketed collection, rearranged with libcst.

libcst's cost grows with the nodes that it builds, and an edit needs only the commas,
comments and line ends near it. So each element, or run of untouched elements, is
folded into one name before parsing, and keeps its own text.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

import libcst as cst
from msgspec import Struct

from skiplist.formats.comments import is_for_tools

Lines = list[cst.EmptyLine]
_NEWLINE = cst.TrailingWhitespace()


class NewRow(Struct, frozen=True):
    code: str
    above: Sequence[str] = ()
    beside: str = ""


class Row(Struct, eq=False):
    """An element with what surrounds it. The opening bracket is a row with no code."""

    code: str
    above: Lines = []
    lead: str = ""
    """The space before it: its indentation if it starts a line."""
    end: cst.TrailingWhitespace | None = None
    """The rest of its line, if it ends one."""
    before_comma: str = ""


class Rows:
    """``gaps`` is the text before, between and after the ``cells``."""

    def __init__(self, cells: Sequence[str], gaps: Sequence[str], newline: str) -> None:
        # Most gaps are alike, and each kind is parsed once.
        kinds = list(dict.fromkeys(gaps[1:-1]))
        skeleton = "_".join([gaps[0], *kinds, gaps[-1]]) if cells else gaps[0]
        self.module, node = _parse(skeleton, newline)
        parsed = dict(zip(kinds, node.elements, strict=False))
        elements = [*(parsed[gap] for gap in gaps[1:-1]), *node.elements[-1:]]
        self.rows = [Row(code) for code in ("", *cells)]
        self.closing = Row("")
        self.trailing_comma = False
        spaces = [[node.lbracket.whitespace_after]]
        for row, element in zip(self.rows[1:], elements, strict=True):
            spaces.append([])
            self.trailing_comma = isinstance(element.comma, cst.Comma)
            if isinstance(comma := element.comma, cst.Comma):
                if isinstance(comma.whitespace_before, cst.SimpleWhitespace):
                    row.before_comma = comma.whitespace_before.value
                else:
                    spaces[-1].append(comma.whitespace_before)
                spaces[-1].append(comma.whitespace_after)
        spaces[-1].append(node.rbracket.whitespace_before)
        for (row, following), between in zip(self._pairs(), spaces, strict=True):
            _share_out(between, row, following)

    def _pairs(self) -> Iterable[tuple[Row, Row]]:
        return zip(self.rows, [*self.rows[1:], self.closing], strict=True)

    @property
    def is_multiline(self) -> bool:
        return any(row.end for row in self.rows)

    def comments(self) -> list[str]:
        """The comments between the elements, in order."""
        nodes: list[cst.EmptyLine | cst.TrailingWhitespace | None] = []
        for row in (*self.rows, self.closing):
            nodes += [*row.above, row.end]
        return [node.comment.value for node in nodes if node and node.comment]

    def remove(self, doomed: dict[Row, bool]) -> None:
        """Drop rows. The value says whether the rows below share a row's comment."""
        kept: list[Row] = []
        for row, following in self._pairs():
            if row not in doomed:
                kept.append(row)
                continue
            previous, is_last = kept[-1], following is self.closing
            if row.end is None and not is_last:
                following.lead = row.lead
                following.above = _close_up(row.above, [], shared=doomed[row])
            elif previous.end is not None:
                shared = doomed[row] and not is_last
                following.above = _close_up(row.above, following.above, shared)
                if is_last or len(kept) == 1:
                    following.above = _trim(row.above, following.above, is_last)
                if row.end is None:
                    following.lead = row.lead
                    if not (previous.end.comment or following.above):
                        previous.end, following.lead = None, ""
            elif row.end is not None:
                if len(kept) > 1:
                    previous.end = row.end
                elif following.above or is_last:
                    previous.end = _NEWLINE
                else:
                    following.lead = row.lead
        self.rows = kept

    def explode(self, indent: str, unit: str, comment: str, owners: list[Row]) -> None:
        """Put each row on a line of its own, and the line's comment on its owners."""
        for row in self.rows:
            row.lead, row.end = indent + unit, _NEWLINE
        for row in owners:
            row.end = _line_end(comment if row.code else "")
        self.closing.lead = indent
        self.trailing_comma = True

    def collapse(self) -> None:
        """Put a lone row on the line of its brackets."""
        for row in (*self.rows, self.closing):
            row.lead, row.end, row.above = "", None, []

    def insert(
        self, after: dict[Row, list[NewRow]], indent: str, comment: str = ""
    ) -> None:
        """Add rows. ``comment`` is what followed a bracket that closes a row's line."""
        rows, waiting = [], list[NewRow]()
        multiline = self.is_multiline
        lead = next((b.lead for a, b in self._pairs() if a.end and b.code), indent)
        for row, following in self._pairs():
            rows.append(row)
            waiting += after.get(row, [])
            is_last = following is self.closing
            if not multiline or (row.end is None and not is_last and _bare(waiting)):
                rows += [Row(new.code, [], " ") for new in waiting]
                if waiting and not row.code:
                    rows[1].lead, following.lead = "", "" if is_last else " "
                waiting = []
            elif waiting and (row.end or is_last):
                hugged = row.end is None
                row.end = row.end or _line_end(comment)
                for new in waiting:
                    above = [_comment_line(lead, text) for text in new.above]
                    rows.append(Row(new.code, above, lead, _line_end(new.beside)))
                if hugged and not waiting[-1].beside:
                    rows[-1].end = None
                waiting = []
            if row.end and following.code:
                lead = following.lead
        self.rows = rows

    def last_line(self) -> list[Row]:
        """The rows on the line of the closing bracket."""
        rows: list[Row] = []
        for row in reversed(self.rows[1:]):
            if row.end:
                break
            rows.append(row)
        return rows

    def text(self, brackets: str, last_comma: bool) -> str:
        """The collection as code."""
        spaces = [self._code(row, following) for row, following in self._pairs()]
        pieces = [brackets[0], spaces[0]]
        for row, space in zip(self.rows[1:], spaces[1:], strict=True):
            has_comma = last_comma or row is not self.rows[-1]
            pieces += [row.code, f"{row.before_comma}," if has_comma else "", space]
        return "".join(pieces) + brackets[1]

    def _code(self, row: Row, following: Row) -> str:
        """The white space and comments between two rows."""
        if row.end is None:
            return following.lead
        lines = map(self.module.code_for_node, (row.end, *following.above))
        return "".join(lines) + following.lead


@lru_cache(maxsize=64)
def _parse(skeleton: str, newline: str) -> tuple[cst.Module, cst.List]:
    # The first line end is the one that libcst writes for new lines.
    module = cst.parse_module(f"{newline}[{skeleton}]{newline}")
    statement = cst.ensure_type(module.body[0], cst.SimpleStatementLine)
    expression = cst.ensure_type(statement.body[0], cst.Expr)
    return module, cst.ensure_type(expression.value, cst.List)


def _share_out(
    spaces: list[cst.BaseParenthesizableWhitespace], row: Row, following: Row
) -> None:
    """Give each of two neighbours its part of the white space between them."""
    for space in spaces:
        if isinstance(space, cst.ParenthesizedWhitespace):
            if row.end is None:
                row.end = space.first_line
            elif comment := space.first_line.comment:
                following.above.append(_comment_line(following.lead, comment.value))
            following.above += space.empty_lines
            following.lead = space.last_line.value
        elif isinstance(space, cst.SimpleWhitespace) and row.end is None:
            following.lead += space.value


def _close_up(upper: Lines, lower: Lines, shared: bool) -> Lines:
    """What stands above a row once the row before it, under ``upper``, has gone."""
    if shared and all(map(_is_for_tools, lower)):
        return upper + lower
    run = len(upper)
    while run and upper[run - 1].comment:
        run -= 1
    upper = upper[:run] + [line for line in upper[run:] if _is_for_tools(line)]
    if lower and not lower[0].comment:
        while upper and not upper[-1].comment:
            upper.pop()
    return upper + lower


def _trim(upper: Lines, lines: Lines, at_end: bool) -> Lines:
    """Drop the blank lines that a removal has brought next to a bracket."""
    if at_end:
        while lines and not lines[-1].comment and any(lines[-1] is x for x in upper):
            lines = lines[:-1]
    elif not upper or upper[0].comment:
        while lines and not lines[0].comment:
            lines = lines[1:]
    return lines


def _is_for_tools(line: cst.EmptyLine) -> bool:
    return line.comment is not None and is_for_tools(line.comment.value)


def _bare(rows: list[NewRow]) -> bool:
    return not any(row.above or row.beside or "\n" in row.code for row in rows)


def _comment_line(indent: str, comment: str) -> cst.EmptyLine:
    return cst.EmptyLine(False, cst.SimpleWhitespace(indent), cst.Comment(comment))


def _line_end(comment: str) -> cst.TrailingWhitespace:
    if not comment:
        return _NEWLINE
    return cst.TrailingWhitespace(cst.SimpleWhitespace("  "), cst.Comment(comment))
