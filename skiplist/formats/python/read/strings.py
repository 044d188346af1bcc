"""Strings that can be known without running the module."""

import ast
import io
import re
import tokenize

from skiplist.formats.python.read.source import tokens
from skiplist.formats.python.read.statements import Piece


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

    def split(self, code: str) -> list[tuple[str, int, int]]:
        """The strings that Python joins in some code, each with its first and last line."""
        lines = io.StringIO(f"({code})", newline=None).readlines()
        found = [token for token in tokens(lines) if token.type == tokenize.STRING]
        if len(found) < 2:
            return []
        texts = (self.value(ast.parse(x.string, mode="eval").body) or "" for x in found)
        return [(next(texts), token.start[0], token.end[0]) for token in found]
