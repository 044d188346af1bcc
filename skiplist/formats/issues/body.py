"""What the text of an issue says: its rows under ``Cases:``, and what stands above them."""

import io
import re
from typing import Literal

from msgspec import Struct

from skiplist.model.ids import Scope, split

VARIABLE = "Cases"
DEFAULT_CATEGORY = "op_ut"
_MARKUP = ("#", "<!--", "```")


class Row(Struct, frozen=True, gc=False):
    index: int
    """Its place among the lines."""
    end: int
    """The offset in the body just after its text."""
    text: str
    case: tuple[str, str] | None
    """Its category and its test. None if it is no row, or a blank line has cut it off."""

    @property
    def is_struck(self) -> bool:
        return self.text.startswith("~~")


class Cases(Struct):
    above: list[str] = []
    """The lines before ``Cases:``; all of them if there is none."""
    rows: list[Row] = []
    end: int | None = None
    """The offset at which new rows go. None if there is no ``Cases:``."""


def row(category: str, test: str) -> str:
    """The row for a test, however its id is spelled. With no category, that is a node id."""
    scope, name = split(test)
    return (
        f"{category},{'.'.join(Scope.parse(scope).parts)},{name}" if category else test
    )


def written(category: str, pattern: str) -> str:
    """The row that gives a pattern."""
    return (
        f"{category},,{pattern}"
        if category and "::" not in pattern
        else row(category, pattern)
    )


def parse_row(text: str) -> tuple[str, str] | None:
    """``category,dotted.Class,test``, ``category,,dotted.module`` or a node id."""
    if re.fullmatch(r"[^\s,`*]+\.py(::\S.*)?", text):
        return "", text
    fields = [field.strip() for field in text.split(",", 2)]
    if len(fields) < 3 or re.search(r"[\s\[]", "".join(fields[:2])):
        return None
    category, scope, name = fields
    if not (category and name and (scope or re.fullmatch(r"[\w.-]+", name))):
        return None
    return category, f"{scope}::{name}" if scope else name


def read(body: str) -> Cases:
    cases, offset, opening = Cases(), 0, 0
    place: Literal["outside", "before", "inside", "after"] = "outside"
    last = body.rfind("Cases:")
    for index, line in enumerate(io.StringIO(body, newline="")):
        if place == "outside" and offset > last >= 0 and cases.end is not None:
            break  # the rest is often a long log
        start, offset = offset, offset + len(line)
        text = line.strip()
        if text.strip("#* \ufeff") == "Cases:":
            place, opening, cases.end = (
                "before",
                index,
                start + len(line.rstrip("\r\n")),
            )
        elif cases.end is None:
            cases.above.append(text)
        elif not text:
            place = "after" if place == "inside" else place
        elif place != "outside":
            case, end = parse_row(text.strip("~")), start + len(line.rstrip())
            if place == "after" and case:
                cases.rows.append(Row(index, end, text, None))
            # People also leave a blank line above the first row.
            elif place == "inside" or (
                place == "before" and (case or index == opening + 1)
            ):
                place = "inside"
                if case or not text.startswith(_MARKUP):
                    cases.rows.append(Row(index, end, text, case))
                if case:
                    cases.end = start + len(line.rstrip("\r\n"))
            else:
                place = "outside"
    return cases
