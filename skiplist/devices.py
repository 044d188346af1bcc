"""The devices in tests' names, as in ``TestOpsXPU::test_add_xpu_float32``.

A machine whose device is down collects only the variants for the CPU, and those pass.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property

from skiplist.names import Scope, path_parts, split
from skiplist.results.records import Record, Run

CPU = "cpu"
USUAL = ("xpu", "cuda", "mps", "hpu", "npu", "xla")


@cache
def _word(device: str) -> re.Pattern[str]:
    """For lower-case text. Starting with the word itself makes the search quick."""
    word = re.escape(device)
    return re.compile(rf"{word}(?![a-z])(?<![a-z]{word})")


def _words(text: str) -> str:
    """``TestOpsXPU`` as ``test_ops_xpu``."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", text).lower()


def named_in(names: Iterable[str], devices: Collection[str]) -> set[str]:
    """The devices in the names of some tests."""
    text = "\0".join(names).lower()
    return {device for device in devices if _word(device).search(text)}


def named_in_classes(classes: Collection[str], devices: Collection[str]) -> set[str]:
    """A class may end in capitals of its own, as ``TestCSRXPU`` does."""
    found = {d for d in devices if any(name.endswith(d.upper()) for name in classes)}
    return found | named_in(map(_words, classes), devices)


def most_named(patterns: Iterable[str]) -> set[str]:
    """The device that some entries name most; several if they tie."""
    text = "\0".join(
        _words(p) if p[:1].isupper() or "::" in p or "." in p else p for p in patterns
    ).lower()
    counts = +Counter({device: len(_word(device).findall(text)) for device in USUAL})
    return {device for device, n in counts.items() if n == max(counts.values())}


def witnesses(names: Sequence[str], devices: Collection[str]) -> list[int]:
    """For each device in the names of some tests, the index of one that has it."""
    text = "\0".join(names).lower()
    found = filter(None, (_word(device).search(text) for device in devices))
    return [min(text.count("\0", 0, x.start()), len(names) - 1) for x in found]


@cache
def named_in_file(key: str) -> set[str]:
    """``xpu`` for ``test_ops_xpu.py``."""
    return named_in([key.rpartition("/")[2]], USUAL)


class Named:
    """The devices in the names of a run's tests and classes."""

    def __init__(
        self, run: Run, records: Sequence[Record], devices: Collection[str]
    ) -> None:
        self._run, self._records, self._devices = run, records, devices

    def around(self, modules: Iterable[tuple[str, ...]]) -> set[str]:
        """Those of the process that ran a file, which goes by any of these paths."""
        for module in modules if self._run.format == "skiplist" else ():
            if module in self._apart:
                return self._apart[module]
        return self._all

    @cached_property
    def _all(self) -> set[str]:
        return self._among(self._run.scopes, self._records)

    @cached_property
    def _apart(self) -> dict[tuple[str, ...], set[str]]:
        """``verify`` has a process for each file, and the device may fail between two."""
        by_file = defaultdict(list)
        for record in self._records:
            by_file[record.test.partition("::")[0]].append(record)
        scopes = defaultdict(list)
        for scope in self._run.scopes:
            scopes[scope.partition("::")[0]].append(scope)
        return {
            path_parts(file): self._among(own, by_file[file])
            for file, own in scopes.items()
            if any(scope.endswith(CPU.upper()) for scope in own)
        }

    def _among(self, scopes: Iterable[str], records: Iterable[Record]) -> set[str]:
        classes = {name for scope in scopes for name in Scope.parse(scope).classes}
        names = (split(record.test)[1] for record in records if not record.is_file)
        return named_in_classes(classes, self._devices) | named_in(names, self._devices)
