"""The ways in which runners spell a test's id."""

from __future__ import annotations

import re
from functools import lru_cache

from msgspec import Struct

_MODULE = re.compile(r"tests?(_|$)|.*_tests?$")
_DOCTEST_FILES = (".rst", ".txt", ".md")


def split(test: str) -> tuple[str, str]:
    """An id as (scope, name): ``a/b.py::C::t[1]`` is ``a/b.py::C`` and ``t[1]``."""
    scope, separator, name = test.rpartition("::")
    if separator and "[" not in scope:
        return scope, name
    first = test.find("::")
    bracket = test.find("[", first + 1)
    stop = len(test) if bracket < 0 else bracket
    if first >= 0:
        cut = test.rfind("::", 0, stop)
        return test[:cut], test[cut + 2 :]
    cut = test.rfind(".", 0, stop)
    return test[: max(cut, 0)], test[cut + 1 :]


def file_of(test: str) -> str:
    """What stands before the first ``::`` of an id or a scope."""
    return test.partition("::")[0]


def ungrouped(test: str) -> str:
    """An id or a name without the ``@group`` that xdist's ``--dist loadgroup`` adds."""
    return re.sub(r"@[^\]:/]*$", "", test) if "@" in test else test


def stems(name: str) -> list[str]:
    """The functions that a test may be generated from, by adding a device or a type."""
    return [name[: end.start()] for end in re.finditer(r"[_\[]|$", name)]


def parameters(name: str) -> str:
    """What a test's name has in brackets."""
    return name.partition("[")[2][:-1] if name.endswith("]") else ""


def path_parts(path: str) -> tuple[str, ...]:
    """A file's path as JUnit spells it: split at dots too, with no ``.py``."""
    return tuple(filter(None, re.split(r"[/\\.]", path.removesuffix(".py"))))


def is_test_file(path: str) -> bool:
    """Whether its name is one that pytest or unittest looks for."""
    return bool(re.search(r"(^|/)test[^/]*\.py$|_test\.py$", path))


class Scope(Struct, frozen=True):
    """The folders, module and classes around a test."""

    parts: tuple[str, ...]
    path: str | None
    """The file, where the id spells it out. A dotted name does not."""
    module_size: int
    """How many of the parts lead to the module; for a dotted name, by convention."""

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(scope: str) -> Scope:
        head, *classes = scope.split("::")
        if head.endswith(".py"):
            module = path_parts(head)
            return Scope((*module, *classes), head.replace("\\", "/"), len(module))
        if head.endswith(_DOCTEST_FILES):  # as JUnit spells them
            head = head.replace("/", ".")
        parts = (*filter(None, head.split(".")), *classes)
        size = len(parts)
        while size and parts[size - 1].lstrip("_")[:1].isupper():
            size -= 1
        return Scope(parts, None, size)

    @property
    def file(self) -> str | None:
        """The path, read off a dotted name if need be."""
        if self.path or not self.module_size:
            return self.path
        return "/".join(self.parts[: self.module_size]) + ".py"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.parts[self.module_size :]

    @property
    def names_a_test_module(self) -> bool:
        return bool(
            self.module_size and _MODULE.match(self.parts[self.module_size - 1])
        )

    def node_id(self, name: str) -> str:
        return "::".join(filter(None, (self.file, *self.classes, name)))

    def dotted(self, name: str) -> str:
        return ".".join(filter(None, (*self.parts, name)))
