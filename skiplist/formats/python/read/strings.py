"""Strings that can be known without running the module."""

from __future__ import annotations

import ast
import re

from skiplist.formats.python.read.source import Source, Span
from skiplist.formats.python.read.statements import Piece

_TOKEN = r"""(?s)[A-Za-z]{0,2}(\"\"\"|'''|"|')(?:\\.|(?!\1).)*\1"""


class Strings:
    """Evaluates literals, constants set once, and f-strings and sums of those."""

    def __init__(self, variables: dict[str, list[Piece]]) -> None:
        self.constants: dict[str, str] = {}
        for name, (piece, *more) in variables.items():
            plain = not (more or piece.guard or piece.scope or piece.subscripts)
            if plain and piece.action == "set":
                value = self.value(piece.value)
                if value is not None:
                    self.constants[name] = value

    def value(self, node: ast.expr | None) -> str | None:
        if isinstance(node, ast.Constant):  # by far the most common, and match is slow
            text = node.value
            if not isinstance(text, str):
                return None
            # A lone surrogate can be neither printed nor passed to a runner.
            is_text = text.isascii() or not re.search("[\ud800-\udfff]", text)
            return text if is_text else None
        parts: list[ast.expr]
        match node:
            case ast.Name(id=name):
                return self.constants.get(name)
            case ast.JoinedStr(values=values):
                parts = values
            case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
                parts = [inner]
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                parts = [left, right]
            case _:
                return None
        whole = ""
        for part in parts:
            # The length limit stops constants that double each other.
            if (value := self.value(part)) is None or len(whole) > 10_000:
                return None
            whole += value
        return whole

    def split(self, source: Source, start: int, end: int) -> dict[Span, str]:
        """The adjacent strings that Python joins in a span; empty if there is one."""
        tokens = list(re.compile(_TOKEN).finditer(source.code, start, end))
        if len(tokens) < 2:
            return {}
        try:
            nodes = [ast.parse(token[0], mode="eval").body for token in tokens]
        except SyntaxError:  # an f-string that nests its own quotes
            return {}
        return {
            token.span(): self.value(node) or ""
            for token, node in zip(tokens, nodes, strict=True)
        }


def quoted(text: str, quote: str) -> str:
    """A string literal, in the given quotes unless the others need fewer escapes."""
    other = "'" if quote == '"' else '"'
    if text.count(quote) > text.count(other):
        quote = other
    body = "".join(c if c in "'\"" else repr(c)[1:-1] for c in text)
    return quote + body.replace(quote, "\\" + quote) + quote
