"""A module's text: its lines, and the comments that ast leaves out."""

from __future__ import annotations

import ast
import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

Span = tuple[int, int]

# One match runs over code and strings up to the next comment, and cannot fail.
_TO_COMMENT = re.compile(
    r"""(?:[^'"#]+"""
    r'''|"""(?:[^"\\]|\\.|"(?!""))*"""|"[^"\\\r\n]*(?:\\(?:\r\n|.)[^"\\\r\n]*)*"'''
    r"""|'''(?:[^'\\]|\\.|'(?!''))*'''|'[^'\\\r\n]*(?:\\(?:\r\n|.)[^'\\\r\n]*)*'"""
    r"""|['"]){0,999}(#[^\r\n]*)?""",
    re.DOTALL,
)
_INDENT = re.compile(r"[ \t]*")
_REACH = 200
"""How far along a line layout looks, so that a huge line is not read over and over."""


class Source:
    """Text, addressed by offset or by line (from 1)."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = ["", *io.StringIO(text, newline="").readlines(), ""]
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.comments: dict[int, str] = {}
        self._columns: dict[int, dict[int, int]] = {}
        pieces, done = [], 0
        for found in _TO_COMMENT.finditer(text):
            if comment := found[1]:
                start = found.start(1)
                self.comments[self.line_of(start)] = comment
                pieces += [text[done:start], " " * len(comment)]
                done = found.end()
        self.code = "".join(pieces) + text[done:]
        """The text with its comments blanked out, at the same offsets."""

    @cached_property
    def newline(self) -> str:
        first = self.lines[1]
        return first[len(first.rstrip("\r\n")) :] or "\n"

    def offset(self, line: int, column: int) -> int:
        """The offset of an ast position, whose column counts UTF-8 bytes."""
        text = self.lines[line]
        if len(text) <= _REACH:
            column = len(text.encode()[:column].decode())
        elif not text.isascii():
            if line not in self._columns:
                ends = accumulate(map(len, map(str.encode, text)), initial=0)
                self._columns[line] = {end: index for index, end in enumerate(ends)}
            column = self._columns[line][column]
        return self.starts[line] + column

    def span(self, node: ast.expr | ast.stmt | ast.pattern) -> Span:
        line, last = node.lineno, node.end_lineno or 0
        start, end = node.col_offset, node.end_col_offset or 0
        if line == last and self.lines[line].isascii():
            return self.starts[line] + start, self.starts[line] + end
        return self.offset(line, start), self.offset(last, end)

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset, 0, len(self.lines) - 1) - 1

    def line_end(self, line: int) -> int:
        """The offset before the line's newline."""
        ending = self.lines[line][-2:]
        return self.starts[line + 1] - len(ending) + len(ending.rstrip("\r\n"))

    def before(self, offset: int) -> str:
        """The text from the start of the line."""
        start = self.starts[self.line_of(offset)]
        return self.text[max(start, offset - _REACH) : offset]

    def after(self, offset: int) -> str:
        """The code up to the end of the line, or to its comment."""
        end = self.line_end(self.line_of(offset))
        return self.code[offset : min(end, offset + _REACH)].rstrip()

    def has_string_after(self, offset: int) -> bool:
        code = self.after(offset)
        return '"' in code or "'" in code

    def indent(self, line: int) -> str:
        found = _INDENT.match(self.lines[line])
        return found[0] if found else ""

    def is_blank(self, line: int) -> bool:
        return not self.lines[line] or self.lines[line].isspace()

    def is_comment(self, line: int) -> bool:
        return line in self.comments and self.lines[line].lstrip().startswith("#")

    def comment_span(self, line: int) -> Span:
        """The comment that ends a line, with the space before it."""
        start, end = self.starts[line], self.line_end(line)
        return start + len(self.code[start:end].rstrip()), end

    def widen(self, span: Span, floor: int) -> Span:
        """A node's span with its own parentheses, which ast leaves out.

        Only punctuation may lie between ``floor`` and ``start``.
        """
        code, (start, end) = self.code, span
        while (opening := code.rfind("(", floor, start)) >= 0:
            closing = code.find(")", end)
            if closing < 0 or code[end:closing].strip(" \t\f\r\n\\"):
                break
            start, end = opening, closing + 1
        return start, end


class Splices:
    """Replacements in a text. A later one swallows the earlier ones inside it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts: list[int] = []
        self._edits: list[tuple[int, int, str]] = []

    def replace(self, start: int, end: int, new: str) -> None:
        low, high = self._within(start, end)
        if start == end:
            low = high = bisect_right(self._starts, start)
        self._starts[low:high] = [start]
        self._edits[low:high] = [(start, end, new)]

    def insert(self, offset: int, new: str) -> None:
        self.replace(offset, offset, new)

    def text(self, start: int = 0, end: int | None = None) -> str:
        """The edited text of a span of the original."""
        low, high = self._within(start, len(self._text) + 1 if end is None else end)
        pieces = []
        for first, last, new in self._edits[low:high]:
            pieces += [self._text[start:first], new]
            start = last
        return "".join(pieces) + self._text[start:end]

    def _within(self, start: int, end: int) -> Span:
        return bisect_left(self._starts, start), bisect_left(self._starts, end)


def runs(numbers: Iterable[int]) -> list[Span]:
    """Consecutive numbers as (first, last) pairs."""
    found: list[Span] = []
    for number in sorted(set(numbers)):
        first = found.pop()[0] if found and found[-1][1] == number - 1 else number
        found.append((first, number))
    return found
