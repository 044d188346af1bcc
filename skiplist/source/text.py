"""A module's text: its lines, and the comments that ast leaves out."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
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
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")


class Source:
    """Text, addressed by offset or by line (from 1)."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = ["", *_LINE.findall(text)]
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.comments: dict[int, str] = {}
        self._ascii = text.isascii()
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
        if not self._ascii and not self.lines[line].isascii():
            column = len(self.lines[line].encode()[:column].decode())
        return self.starts[line] + column

    def span(self, node: ast.expr | ast.stmt | ast.pattern) -> Span:
        return (
            self.offset(node.lineno, node.col_offset),
            self.offset(node.end_lineno or 0, node.end_col_offset or 0),
        )

    def line_of(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset), len(self.lines)) - 1

    def line_end(self, line: int) -> int:
        """The offset before the line's newline."""
        return self.starts[line] + len(self.lines[line].rstrip("\r\n"))

    def before(self, offset: int) -> str:
        """The text from the start of the line."""
        return self.text[self.starts[self.line_of(offset)] : offset]

    def after(self, offset: int) -> str:
        """The text up to the end of the line."""
        return self.text[offset : self.line_end(self.line_of(offset))]

    def indent(self, line: int) -> str:
        text = self.lines[line]
        return text[: len(text) - len(text.lstrip(" \t"))]

    def is_blank(self, line: int) -> bool:
        return not self.lines[line].strip()

    def is_comment(self, line: int) -> bool:
        return line in self.comments and self.lines[line].lstrip().startswith("#")

    def comment_span(self, line: int) -> Span:
        """The comment that ends a line, with the space before it."""
        start, end = self.starts[line], self.line_end(line)
        return start + len(self.code[start:end].rstrip()), end

    def widen(self, start: int, end: int, floor: int) -> Span:
        """A node's span with its own parentheses, which ast leaves out.

        Only punctuation may lie between ``floor`` and ``start``.
        """
        code = self.code
        while (opening := code.rfind("(", floor, start)) >= 0:
            closing = code.find(")", end)
            if closing < 0 or code[end:closing].strip():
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
        return bisect_right(self._starts, start - 1), bisect_right(
            self._starts, end - 1
        )


def runs(numbers: Iterable[int]) -> list[Span]:
    """Consecutive numbers as (first, last) pairs."""
    found: list[Span] = []
    for number in sorted(set(numbers)):
        first = found.pop()[0] if found and found[-1][1] == number - 1 else number
        found.append((first, number))
    return found
