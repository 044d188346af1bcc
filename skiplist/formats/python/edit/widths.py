"""Whether a literal fits on one line, measured as ``ruff format`` would."""

from __future__ import annotations

import unicodedata

from msgspec import Struct

from skiplist.formats.comments import is_for_tools
from skiplist.formats.python.read.layout import Literal
from skiplist.formats.python.read.source import Source, Span

WIDTH = 88


class Frame(Struct, frozen=True):
    """What stands before and after some code on its line."""

    head: str
    tail: str

    @classmethod
    def around(cls, source: Source, span: Span) -> Frame:
        comment = source.comments.get(source.line_of(span[1]), "")
        counted = "" if is_for_tools(comment) else f"  {comment}"
        return cls(source.before(span[0]), source.after(span[1]) + counted)

    def fits(self, code: str) -> bool:
        line = self.head + code + self.tail
        if len(line) > WIDTH or is_multiline(line):
            return False
        wide = sum(unicodedata.east_asian_width(c) in "WF" for c in line)
        return len(line) + 3 * line.count("\t") + wide <= WIDTH


def frame_of(source: Source, literal: Literal, unit: str) -> Frame:
    """A literal's frame once the dicts on its line are broken, since those break first."""
    key, levels = literal.holder, 0
    while key and key.literal.kind == "dict" and is_one_line(source, key.literal):
        key, levels = key.literal.holder, levels + 1
    if not (levels and (key := literal.holder)):
        return Frame.around(source, (literal.start, literal.end))
    head = (
        source.indent(key.line) + unit * levels + source.text[key.start : literal.start]
    )
    return Frame(head, source.text[literal.end : key.end] + ",")


def is_one_line(source: Source, literal: Literal) -> bool:
    return source.line_of(literal.start) == source.line_of(literal.end)


def is_multiline(code: str) -> bool:
    return "\n" in code or "\r" in code
