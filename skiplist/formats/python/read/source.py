"""A module's text: its lines, and the comments that ast leaves out."""

import ast
import io
import re
import tokenize
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, compress, count

Span = tuple[int, int]

_F_STRING = re.compile(r"""\b[fFtT][rR]?["']""")
_INDENT = re.compile(r"[ \t]*")
_REACH = 200
"""How far along a line layout looks, so that a huge line is not read over and over."""


MAX_PARTS = 500_000
"""Each takes up to 2 KB once it is read, so the size in bytes does not bound the memory."""
_STRING = "|".join(
    [
        rf"{q * 3}[\s\S]*?(?:{q * 3}|\Z)|{q}[^{q}\\\r\n]*(?:\\[\s\S][^{q}\\\r\n]*)*{q}?"
        for q in "\"'"
    ]
)
_PART = rf"(#[^\r\n]*)|(\b[rR]?[fFtT][rR]?)?({_STRING})|\w+|[-+~*(\[{{]|\.\.\."


class TooLarge(ValueError):
    pass


def _refuse_too_many_parts(text: str) -> None:
    """Strings, names, numbers, signs and opening brackets. An f-string may be full of them."""
    parts = 0
    for found in re.finditer(_PART, text):
        if not found[1]:
            parts += len(re.findall(r"\w+|[{(\[]", found[3])) if found[2] else 1
        if parts > MAX_PARTS:
            raise TooLarge(
                f"over the limit of {MAX_PARTS:,} strings, names and brackets"
            )


def parse(code: str | bytes) -> ast.Module:
    """An invalid escape is for lint to report, in its own words."""
    if len(code) > MAX_PARTS:
        _refuse_too_many_parts(
            code if isinstance(code, str) else code.decode("latin-1")
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(code)


class Source:
    """Text, addressed by offset or by line (from 1)."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = ["", *io.StringIO(text, newline="").readlines(), ""]
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.comments = dict(_comments(self.lines)) if "#" in text else {}
        self._columns: dict[int, dict[int, int]] = {}
        lines = self.lines.copy()
        for number, comment in self.comments.items():
            code, _, ending = lines[number].rpartition(comment)
            lines[number] = code + " " * len(comment) + ending
        self.code = "".join(lines)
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


def _needs_tokenizing(line: str) -> object:
    """Whether it may hold a comment, or open a string that goes on in the next line."""
    if "#" in line or "\\" in line or '"""' in line or "'''" in line:
        return True
    return "{" in line and _F_STRING.search(line)


def _comments(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each comment, with its line."""
    done = 0
    for number in compress(count(), map(_needs_tokenizing, lines)):
        if number > done and (line := lines[number].lstrip(" \t\f")).startswith("#"):
            yield (done := number), line.rstrip("\r\n")
        for token in tokens(lines, number) if number > done else ():
            done = number + token.end[0] - 1
            if token.type == tokenize.COMMENT:
                yield done, token.string
            elif token.type in (tokenize.NL, tokenize.NEWLINE):
                break


def tokens(lines: list[str], first: int = 0) -> Iterator[tokenize.TokenInfo]:
    """The tokens from a line on. An f-string is one token, as it was before Python 3.12."""
    rest = (lines[n].rstrip("\r\n") + "\n" for n in range(first, len(lines)))
    opened = []
    for token in tokenize.generate_tokens(rest.__next__):
        name = tokenize.tok_name[token.type]
        if name.endswith("STRING_START"):
            opened.append(token)
        elif not opened:
            yield token
        elif name.endswith("STRING_END") and len(opened) > 1:
            opened.pop()
        elif name.endswith("STRING_END"):
            start = opened.pop().start
            *upper, last = lines[first + start[0] - 1 : first + token.end[0]]
            text = "".join([*upper, last[: token.end[1]]])[start[1] :]
            yield token._replace(type=tokenize.STRING, string=text, start=start)
