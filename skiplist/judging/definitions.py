"""The tests that a file on disk defines, and whether those are all that it has."""

from __future__ import annotations

import ast
import builtins
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Literal

from skiplist.formats.python.read.source import parse

Kind = Literal["plain", "borrows", "generates"]
"""Whether tests may also come from other modules, or be made at import time."""

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DISPLAYS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp)
_MAKERS = {"globals", "locals", "vars", "setattr", "exec", "eval", "type", "modules"}
_HOOKS = {"__init_subclass__", "__getattr__", "load_tests"}
_TESTLIKE = re.compile(r"^test|Test|Case$|Suite$")
_KNOWN_MODULES = sys.stdlib_module_names | {"pytest"}
# These show it without parsing, which is slow for files as large as PyTorch's.
_PLAINLY_GENERATES = re.compile(r"globals\(\)|\ninstantiate_\w+\(")


class Definitions:
    """A file that cannot be read defines nothing, and is not plain."""

    def __init__(self, path: Path) -> None:
        self._data = b""
        with suppress(OSError):
            self._data = path.read_bytes()
        self._text = self._data.decode(errors="replace")

    @cached_property
    def _module(self) -> _Module | None:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return _Module(parse(self._data))
        return None

    @cached_property
    def kind(self) -> Kind:
        if _PLAINLY_GENERATES.search(self._text):
            return "generates"
        return self._module.kind if self._module else "borrows"

    @property
    def tests(self) -> list[str]:
        """What pytest would collect, as ``Class::name`` with no parameters."""
        return self._module.tests if self._module else []

    @cached_property
    def markers(self) -> set[str]:
        return set(re.findall(r"mark\.(\w+)", self._text))

    def outside(self, classes: Collection[str]) -> set[str]:
        """The tests that are in none of these classes. ``TestAXPU`` counts for ``TestA``."""
        owners = {test: ".".join(test.split("::")[:-1]) for test in self.tests}

        def is_listed(owner: str) -> bool:
            return any(x.startswith(owner) if owner else not x for x in classes)

        lacking = set(filterfalse(is_listed, set(owners.values())))
        return {test for test, owner in owners.items() if owner in lacking}


class _Module:
    """Walks what runs at import time. Any statement not known to be harmless may make tests."""

    def __init__(self, tree: ast.Module) -> None:
        self._used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        self._imports: dict[str, str] = {}
        """The top-level package that each name is from."""
        self._classes: dict[str, dict[str, None]] = {}
        """The tests of each class, with those that it inherits."""
        self._cases: set[str] = set()
        """The subclasses of ``unittest.TestCase``."""
        self._collected: set[str] = set()
        self._inherited: set[str] = set()
        self._borrows = self._generates = False
        self.tests = list(self._scope(tree.body))
        # pytest can be configured to collect classes of any name.
        others = self._classes.keys() - self._collected - self._inherited
        self._borrows |= any(self._classes[name] for name in others)
        self.kind: Kind = (
            "generates" if self._generates else "borrows" if self._borrows else "plain"
        )

    def _scope(self, body: list[ast.stmt]) -> dict[str, None]:
        tests: dict[str, None] = {}
        for node in _flat(body):
            if isinstance(node, _FUNCTIONS):
                self._function(node, tests)
            elif isinstance(node, ast.ClassDef):
                self._class(node, tests)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node)
            else:
                self._generates |= not self._is_harmless(node)
        return tests

    def _function(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef, tests: dict[str, None]
    ) -> None:
        is_fixture = any(
            "fixture" in ast.unparse(x).partition("(")[0] for x in node.decorator_list
        )
        if node.name.startswith("test") and not is_fixture:
            tests[node.name] = None
        elif not is_fixture:
            makers = _MAKERS - {"type"}
            self._generates |= node.name in _HOOKS or any(
                isinstance(x, ast.Name) and x.id in makers for x in ast.walk(node)
            )

    def _class(self, node: ast.ClassDef, tests: dict[str, None]) -> None:
        own: dict[str, None] = {}
        is_case = False
        for base in node.bases:
            name = _root(base)
            if name in self._classes:
                own |= self._classes[name]
                self._inherited.add(name)
                is_case |= name in self._cases
            elif self._is_known(base) and not isinstance(base, ast.Call):
                is_case |= self._imports.get(name) == "unittest"
            else:
                self._borrows = True
                is_case |= "Test" in ast.unparse(base)
        self._generates |= bool(node.keywords) or not all(
            map(self._is_known, node.decorator_list)
        )
        self._classes[node.name] = own = own | self._scope(node.body)
        if is_case:
            self._cases.add(node.name)
        if is_case or node.name.startswith("Test"):
            self._collected.add(node.name)
            tests.update((f"{node.name}::{test}", None) for test in own)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = (alias.asname or alias.name).partition(".")[0]
            if isinstance(node, ast.Import):
                self._imports[name] = alias.name.partition(".")[0]
                continue
            package = (node.module or "").partition(".")[0]
            self._imports[name] = "." * node.level + package
            # pytest collects a TestCase of any name, and one may be imported just for that.
            is_idle = _is_class_name(name) and name not in self._used
            if self._imports[name] not in _KNOWN_MODULES:
                self._borrows |= name == "*" or is_idle or bool(_TESTLIKE.search(name))

    def _is_known(self, node: ast.expr) -> bool:
        """Whether it comes from Python or pytest."""
        name = _root(node)
        if name in self._imports:
            return self._imports[name] in _KNOWN_MODULES
        return hasattr(builtins, name)

    def _is_harmless(self, node: ast.stmt) -> bool:
        words = {getattr(x, "id", getattr(x, "attr", None)) for x in ast.walk(node)}
        if words & _MAKERS or any(
            self._classes.get(word or "") or word in self._collected for word in words
        ):
            return False
        if isinstance(node, ast.Expr):
            return not isinstance(node.value, ast.Call) or self._is_known(node.value)
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            return all(self._is_data(target, node.value) for target in targets)
        return isinstance(node, ast.Pass | ast.Assert | ast.Raise)

    def _is_data(self, target: ast.expr, value: ast.expr | None) -> bool:
        if isinstance(target, ast.Tuple | ast.List):
            return all(self._is_data(part, None) for part in target.elts)
        if not isinstance(target, ast.Name):
            return self._is_known(target)  # as os.environ["X"]
        name = target.id
        if isinstance(value, _DISPLAYS):
            return name != "__test__"
        if value and not self._is_known(value):
            # `Case = make()` may be a test class, and `make(__name__)` may add tests here.
            names = (x.id for x in ast.walk(value) if isinstance(x, ast.Name))
            if _is_class_name(name) or "__name__" in names:
                return False
        return not name.startswith(("test", "Test"))


def _is_class_name(name: str) -> bool:
    return name[:1].isupper() and not name.isupper()


def _flat(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that may run, whatever the conditions."""
    for node in body:
        if isinstance(node, ast.If):
            if "__main__" not in ast.unparse(node.test):
                yield from _flat(node.body)
            yield from _flat(node.orelse)
        elif isinstance(node, ast.Try):
            handled = [line for handler in node.handlers for line in handler.body]
            yield from _flat([*node.body, *handled, *node.orelse, *node.finalbody])
        else:
            yield node


def _root(node: ast.expr) -> str:
    """``a`` for ``a.b[0](c)``."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
