"""Gives Python edited text in place of some modules, and tells what their tests are made of.

Like ``worker``, it is copied to where skiplist may not be installed. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import ast
import importlib.machinery
import importlib.util
import linecache
import os
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook, rewrite_asserts
from _pytest.pathlib import fnmatch_ex
from _pytest.skipping import evaluate_condition

_FLAGS = "__unittest_skip__", "__unittest_expecting_failure__"
_MAX_WRAPPERS = 100


class Server:
    """The first finder on ``sys.meta_path``. ``sources`` has each file's bytes, as Latin-1."""

    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = {os.path.realpath(x): (x, text) for x, text in sources.items()}
        paths = [Path(x) for x in (*sources, *self._sources)]
        self._names = {x.parent.name if x.stem == "__init__" else x.stem for x in paths}
        self.served: set[str] = set()
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name.rpartition(".")[2] not in self._names:
            return None
        others = (x for x in sys.meta_path if x is not self and hasattr(x, "find_spec"))
        spec = next(
            filter(None, (x.find_spec(name, path, target) for x in others)), None
        )
        if (
            spec
            and spec.origin
            and (own := self._sources.get(os.path.realpath(spec.origin)))
        ):
            spec.loader = _Loader(
                name, spec.origin, own[1].encode("latin-1"), spec.loader
            )
            self.served.add(own[0])
        return spec

    @staticmethod
    def is_test_file(module: pytest.Collector) -> bool:
        """Whether pytest would collect it in its folder, and not only when named."""
        return any(
            fnmatch_ex(x, module.path) for x in module.config.getini("python_files")
        )

    @staticmethod
    def traits(item: pytest.Item) -> list[Any]:
        """As ``events.Traits``."""
        function = getattr(item, "function", None)
        functions: list[Any] = []
        while function is not None and len(functions) < _MAX_WRAPPERS:
            functions.append(function)
            function = getattr(function, "__wrapped__", None)
        owners = (x.obj for x in item.listchain() if isinstance(x, pytest.Class))
        classes = [base for owner in owners for base in owner.__mro__[:-1]]
        every = list(item.iter_markers())
        marks = [mark.name for mark in every if _is_active(item, mark)]
        for thing in (*functions, *classes):
            marks += (x for x in _FLAGS if getattr(thing, "__dict__", {}).get(x))
        origin = [
            getattr(item, "originalname", item.name),
            *(
                [str(getattr(x, "__qualname__", "")) for x in own]
                for own in (functions, classes)
            ),
        ]
        tags = [x.kwargs["skiplist_site"] for x in every if "skiplist_site" in x.kwargs]
        return [origin, " ".join(sorted(marks)), tags]


class _Loader(importlib.machinery.SourceFileLoader):
    """It neither reads nor writes a ``.pyc``."""

    def __init__(self, name: str, path: str, source: bytes, usual: object) -> None:
        super().__init__(name, path)
        self._source, self._usual = source, usual

    def get_source(self, fullname: str) -> str:
        return importlib.util.decode_source(self._source)

    def get_code(self, fullname: str) -> CodeType:
        # For tracebacks and inspect.getsource, which a JIT compiler may depend on.
        lines = [f"{line}\n" for line in self.get_source(fullname).split("\n")]
        linecache.cache[self.path] = len(self._source), None, lines, self.path
        tree = ast.parse(self._source, self.path)
        if isinstance(self._usual, AssertionRewritingHook):
            rewrite_asserts(tree, self._source, self.path, self._usual.config)
        return compile(tree, self.path, "exec", dont_inherit=True)


def _is_active(item: pytest.Item, mark: pytest.Mark) -> bool:
    conditions = [mark.kwargs["condition"]] if "condition" in mark.kwargs else mark.args
    if mark.name not in ("skipif", "xfail") or not conditions:
        return True
    try:
        return any(evaluate_condition(item, mark, x)[0] for x in conditions)
    except (Exception, pytest.fail.Exception):
        return True
