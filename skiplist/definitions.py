"""The tests that a file on disk defines, as a check on what results claim to cover."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct

# Parsing PyTorch's test files would take longer than all the rest of a check.
_HEADER = r"(?m)^([ \t]*)(async def|def|class) +(\w+)(?:\(([^():]*)\):)?"


class Definitions(Struct, frozen=True):
    names: frozenset[str] = frozenset()
    """Every function and class that is named like a test, however deep."""
    tests: tuple[tuple[str, str], ...] = ()
    """What pytest would collect, as (class, function). The class may be ``""``."""

    def outside(self, classes: Collection[str]) -> list[tuple[str, str]]:
        """The tests of other classes. A class's copy for a device has a longer name."""
        lacking = {
            owner
            for owner in {owner for owner, _ in self.tests}
            if not any(
                seen.startswith(owner) if owner else not seen for seen in classes
            )
        }
        return [test for test in self.tests if test[0] in lacking]


def read(path: Path) -> Definitions:
    try:
        headers = re.findall(_HEADER, path.read_text("utf-8-sig", "replace"))
    except OSError:
        return Definitions()
    names = (name for _, _, name, _ in headers if name.startswith(("test", "Test")))
    return Definitions(frozenset(names), tuple(_tests(headers)))


def _tests(headers: list[tuple[str, str, str, str]]) -> Iterator[tuple[str, str]]:
    # The tests of a base class are listed under the classes that inherit them.
    inherited = {
        base.strip()
        for _, kind, _, bases in headers
        if kind == "class"
        for base in bases.split(",")
    }
    owner, level = None, None
    for indent, kind, name, bases in headers:
        if not indent:
            is_suite = name.startswith("Test") or "TestCase" in bases
            owner = name if kind == "class" and is_suite else None
            level = None
        level = level or indent
        if kind != "class" and name.startswith("test"):
            if not indent:
                yield "", name
            elif owner and owner not in inherited and indent == level:
                yield owner, name


def stems(name: str) -> list[str]:
    """The functions that a test may be generated from, by adding a device or a type."""
    return [name[: end.start()] for end in re.finditer(r"[_\[]|$", name)]
