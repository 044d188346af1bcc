"""The tests that a file on disk defines, as a check on what results claim to cover."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

# Parsing PyTorch's test files would take longer than all the rest of a check.
_HEADER = r"(?m)^([ \t]*)(async def|def|class) +(\w+)(?:\(([^():]*)\):)?"


class Definitions:
    """A file that cannot be read defines nothing."""

    def __init__(self, path: Path) -> None:
        self._headers: list[tuple[str, str, str, str]] = []
        with suppress(OSError):
            self._headers = re.findall(_HEADER, path.read_text("utf-8-sig", "replace"))

    @property
    def names(self) -> set[str]:
        """Every function and class that is named like a test, however deep."""
        return {
            name for _, _, name, _ in self._headers if name.startswith(("test", "Test"))
        }

    @cached_property
    def tests(self) -> list[tuple[str, str]]:
        """What pytest would collect, as (class, function). The class may be ``""``."""
        return list(_tests(self._headers))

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
