"""Tell what a dict's keys are while it is being read: tests, reasons or sections."""

from __future__ import annotations

import ast

from skiplist.formats.python.read.strings import Strings
from skiplist.model.entries import Keys, Role

KINDS = {ast.Tuple: "tuple", ast.List: "list", ast.Set: "set", ast.Dict: "dict"}


def is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_phrase(key: str) -> bool:
    return " " in key and not key.rstrip().endswith(".py")


class Levels:
    """Configured ``roles`` decide; without them, the keys and values seen so far."""

    def __init__(self, strings: Strings, roles: tuple[Role, ...] | None) -> None:
        self.strings = strings
        self.roles = roles
        self.entry_depth: int | None = None
        self._sectioned: set[int] = set()
        self._first_keys: dict[int, str] = {}

    def survey(self, depth: int, node: ast.Dict) -> None:
        """Look ahead: beside a real section, a string is one that lacks its comma."""
        for key, value in zip(node.keys, node.values, strict=True):
            if is_none(value) or type(value) in KINDS:
                if "::" not in (self.strings.value(key) or "::"):
                    self._sectioned.add(depth)
                    return

    def is_entry(self, depth: int, key: str, value: ast.expr) -> bool:
        """Whether ``key: value`` is a test and its reason, rather than a section."""
        if self.roles is not None and depth < len(self.roles):
            found = self.roles[depth] == "entry"
        else:
            found = self._looks_like_entry(depth, key, value)
        if found:
            self.entry_depth = depth
        return found

    def _looks_like_entry(self, depth: int, key: str, value: ast.expr) -> bool:
        if "::" in key:
            last = key.partition("[")[0].rpartition("::")[2]
            return type(value) not in KINDS or last.startswith("test")
        if depth in self._sectioned:
            return False
        if (text := self.strings.value(value)) is None:
            return self.entry_depth == depth and type(value) not in KINDS
        names_a_test = text.startswith(("test_", "Test", "_")) and " " not in text
        return not (key.endswith(".py") and names_a_test)

    def is_reason(self, keys: Keys) -> bool:
        """Whether the last of some keys is the reason of the entries under it."""
        if not keys:
            return False
        if self.roles is None:
            # A level that opens with a phrase can go on with a single word.
            first = self._first_keys.setdefault(len(keys), keys[-1])
            return _is_phrase(keys[-1]) or _is_phrase(first)
        return self.roles[len(keys) - 1 : len(keys)] == ("reason",)
