"""How a list is written, so that new text looks like its neighbours."""

from __future__ import annotations

import unicodedata
from collections import Counter

from msgspec import Struct

from skiplist.source.layout import Layout
from skiplist.source.text import Source

WIDTH = 88
BRACKETS = {"tuple": "()", "list": "[]", "set": "{}", "dict": "{}"}


class Style(Struct, frozen=True):
    quote: str
    unit: str
    """One level of indentation."""
    newline: str
    section_kind: str

    @classmethod
    def of(cls, source: Source, layout: Layout) -> Style:
        starts = [item.start for item in layout.entry_items]
        starts += [item.key_span[0] for item in layout.section_items]
        firsts = [source.code[start] for start in starts]
        if not {"'", '"'} & set(firsts):
            firsts = list(source.code)
        kinds = Counter(x.kind for x in layout.literals if x.keys)
        usual = max(("tuple", "list", "set"), key=kinds.__getitem__)
        return cls(
            "'" if firsts.count("'") > firsts.count('"') else '"',
            _unit(source, layout),
            source.newline,
            usual,
        )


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


def fits(line: str) -> bool:
    """Whether code is one line, within the width as ruff counts it."""
    if len(line) > WIDTH or is_multiline(line):
        return False
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in line)
    return len(line) + 3 * line.count("\t") + wide <= WIDTH


def is_multiline(code: str) -> bool:
    return "\n" in code or "\r" in code
