"""How a list is written, so that new code looks like its neighbours and fits its line."""

from __future__ import annotations

import unicodedata
from collections import Counter

from msgspec import Struct

from skiplist.formats.comments import is_for_tools
from skiplist.formats.python.read.layout import Layout, Literal
from skiplist.formats.python.read.source import Source, Span

WIDTH = 88
"""The default of ``ruff format``."""


class Style(Struct, frozen=True):
    quote: str
    unit: str
    """One level of indentation."""
    section_kind: str

    @classmethod
    def of(cls, source: Source, layout: Layout) -> Style:
        quotes = Counter(source.code[item.start] for item in layout.entry_items)
        quotes.update(source.code[item.key_span[0]] for item in layout.section_items)
        if not (quotes["'"] or quotes['"']):
            quotes = Counter(source.code)
        kinds = Counter(x.kind for x in layout.literals if x.keys)
        usual = max(("tuple", "list", "set"), key=kinds.__getitem__)
        quote = "'" if quotes["'"] > quotes['"'] else '"'
        return cls(quote, _unit(source, layout), usual)


def _unit(source: Source, layout: Layout) -> str:
    for literal in layout.literals:
        line = source.line_of(literal.start)
        if literal.items and literal.items[0].line > line:
            outer, inner = source.indent(line), source.indent(literal.items[0].line)
            if inner.startswith(outer) and inner != outer:
                return inner[len(outer) :]
    return "\t" if "\n\t" in source.code else "    "


def quoted(text: str, quote: str) -> str:
    """A string literal, in the given quotes unless the others need fewer escapes."""
    other = "'" if quote == '"' else '"'
    if text.count(quote) > text.count(other):
        quote = other
    body = "".join(c if c in "'\"" else repr(c)[1:-1] for c in text)
    return quote + body.replace(quote, "\\" + quote) + quote


class Frame(Struct, frozen=True):
    """What stands before and after some code on its line."""

    head: str
    tail: str

    @classmethod
    def around(cls, source: Source, span: Span) -> Frame:
        comment = source.comments.get(source.line_of(span[1]), "")
        counted = "" if is_for_tools(comment) else f"  {comment}"
        return cls(source.before(span[0]), source.after(span[1]) + counted)

    def fits(self, code: str, width: int = WIDTH) -> bool:
        line = self.head + code + self.tail
        if len(line) > width or is_multiline(line):
            return False
        wide = sum(unicodedata.east_asian_width(c) in "WF" for c in line)
        return len(line) + 3 * line.count("\t") + wide <= width


def frame_of(source: Source, literal: Literal, unit: str) -> Frame:
    """A literal's frame after a formatter has split the one-line dicts around it."""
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
