"""How a list is written, so that new text looks like its neighbours."""

from __future__ import annotations

from collections import Counter

from msgspec import Struct

from skiplist.formats.python.read.layout import Layout
from skiplist.formats.python.read.source import Source

BRACKETS = {"tuple": "()", "list": "[]", "set": "{}", "dict": "{}"}


class Style(Struct, frozen=True):
    quote: str
    unit: str
    """One level of indentation."""
    newline: str
    section_kind: str

    @classmethod
    def of(cls, source: Source, layout: Layout) -> Style:
        quotes = Counter(source.code[item.start] for item in layout.entry_items)
        quotes.update(source.code[item.key_span[0]] for item in layout.section_items)
        if not (quotes["'"] or quotes['"']):
            quotes = Counter(source.code)
        kinds = Counter(x.kind for x in layout.literals if x.keys)
        usual = max(("tuple", "list", "set"), key=kinds.__getitem__)
        return cls(
            "'" if quotes["'"] > quotes['"'] else '"',
            _unit(source, layout),
            source.newline,
            usual,
        )

    def indented(self, code: str) -> str:
        """Code one level deeper, unless a string in it may span lines."""
        if any(sign in code for sign in ('"""', "'''", "\\" + self.newline)):
            return code
        return code.replace(self.newline, self.newline + self.unit)


def _unit(source: Source, layout: Layout) -> str:
    for literal in layout.literals:
        line = source.line_of(literal.start)
        if literal.items and literal.items[0].line > line:
            outer, inner = source.indent(line), source.indent(literal.items[0].line)
            if inner.startswith(outer) and inner != outer:
                return inner[len(outer) :]
    return "\t" if "\n\t" in source.code else "    "


def empty(kind: str) -> str:
    return "set()" if kind == "set" else BRACKETS[kind]
