"""The testcases of one run in a JUnit file.

Nearly all of a nightly run is passes and skips of tests that no entry covers, and making a
record of each would take longer than parsing. So their attributes are fetched as columns,
and they become records only once they are wanted.
"""

from __future__ import annotations

import re
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import Any

from lxml import etree
from msgspec import Struct

from skiplist.model.ids import split, ungrouped
from skiplist.model.results import Deferred, Record, Run, Wanted
from skiplist.results.merge import Tally, duration
from skiplist.results.readers import junit_cases as cases
from skiplist.results.readers.junit_cases import Attributes, Child, Element, records
from skiplist.results.readers.runners import spoil_gtest_suite, spoil_torn_down

_BAD_NEWS = [tag for tag in cases.OUTCOME_TAGS if tag != "skipped"]
_MANY = 200_000
"""Past so many testcases, memory matters more than the time to compress them."""


class _Class(Struct):
    """Neighbouring testcases of one class, which go by their index among them."""

    case: Attributes
    """Their ``classname`` and ``file``."""
    columns: bytes
    """Their names and then their times, joined by NUL, which XML cannot hold; under zlib."""
    skips: dict[int, Child]
    read: dict[int, list[Record]]
    """The testcases that are records already."""

    def records(self, wanted: Wanted | None) -> Iterator[Record]:
        cells = zlib.decompress(self.columns).decode().split("\0")
        names, times = cells[: len(cells) // 2], cells[len(cells) // 2 :]
        scope = cases.pytest_scope(self.case["classname"], self.case["file"])
        chosen = wanted(scope)(names) if wanted else range(len(names))
        for i in sorted({*chosen, *self.read}):
            if i in self.read:
                yield from self.read[i]
            elif i in self.skips:
                case = self.case | {"name": names[i], "time": times[i]}
                yield from records(case, [self.skips[i]], "", {})
            else:
                yield Record(f"{scope}::{names[i]}", "passed", duration(times[i]))


class Suite:
    """``declared`` is the number of tests that the suite states, if it is pytest's."""

    def __init__(
        self, source: str, wanted: Wanted | None, declared: str | None = None
    ) -> None:
        self.run = Run(source, "junit", by_module=declared is None)
        self.by_pytest = declared is not None
        is_number = declared and re.fullmatch("[0-9]{1,12}", declared)
        self._declared = int(declared or 0) if is_number else None
        self._wanted = wanted
        self._parts: list[_Class | Record | str] = []
        """In the file's order. A string names a GoogleTest suite whose teardown failed."""
        self._names: dict[str, array[int]] = defaultdict(partial(array, "q"))
        """For counting tests in little memory: by scope, the hash of each testcase's name."""
        self._size = 0
        self._copies: dict[str, dict[int, int]] = {}
        """Once it is closed: the hashes that are there more than once, and how often."""
        self._alike: set[str] = set()
        """The scopes whose tests are all there equally often."""

    def add(self, case: Element, suite: str, root: Attributes) -> None:
        attributes, children = cases.parts_of(case)
        if cases.ends_the_run(attributes):
            self.run.cut_short = True
        elif attributes["name"]:
            self._parts += (found := self._read(attributes, children, suite, root))
            scope, name = split(found[-1].test)
            self._names[scope].append(hash(name))
            self._size += 1
            self._note(attributes.get("classname", ""), found[-1].test)
        elif any(child.tag != "skipped" for child in children):
            self._parts.append(suite)

    def add_all(self, parent: Element, count: int, root: Attributes) -> bool:
        """Add the first children at once, unless some are not pytest's usual testcases."""

        def find(path: str) -> Any:
            return _query(path)(parent)

        is_other_dialect = {"status", "timestamp"}.intersection(parent[0].keys())
        if is_other_dialect or cases.is_listing(root) or find("@status"):
            return False
        size, names, classes = len(parent), find("@name"), find("@classname")
        files = find("@file") or [""] * size
        if {*map(len, (names, classes, files))} != {size} or not all(names):
            return False
        groups = list(_groups(classes[:count], files))
        # pytest reports on whole files with no class, and on itself as the class "pytest".
        if any(classname in ("", "pytest") for classname, *_ in groups):
            return False
        if "@" in "".join(names):
            names = list(map(ungrouped, names))

        # What is not a pass or a plain skip is read at once, as its text may be needed.
        odd = [*parent.iter(*_BAD_NEWS), *find("skipped[not(@type)]")]
        eager = {_place(inner, parent) for inner in odd}
        scopes = [cases.pytest_scope(classname, file) for classname, file, *_ in groups]
        picks = [
            set(self._wanted(scope)(names[start:stop])) if self._wanted else None
            for scope, (*_, start, stop) in zip(scopes, groups, strict=True)
        ]
        # A few testcases are quicker to read one by one than the columns are to fetch.
        are_few = bool(self._wanted) and sum(len(x or ()) for x in picks) < size / 8
        times = [] if are_few else find("@time")
        if not are_few and len(times) != size:
            return False
        skips = {} if are_few else _skips(parent, eager)
        for (classname, file, start, stop), scope, picked in zip(
            groups, scopes, picks, strict=True
        ):
            own = names[start:stop]
            self._names[scope].fromlist(list(map(hash, own)))
            self._size += len(own)
            self._note(classname, f"{scope}::{own[0]}")
            chosen = {i - start for i in eager.intersection(range(start, stop))}
            read = {
                i: self._read(*cases.parts_of(parent[start + i]), "", root)
                for i in sorted(chosen.union(picked or ()) if are_few else chosen)
            }
            if are_few:
                self._parts += (record for found in read.values() for record in found)
                continue
            case = {"classname": classname, "file": file}
            own_skips = {i - start: skips[i] for i in skips.keys() & range(start, stop)}
            columns = "\0".join(own + times[start:stop]).encode()
            level = int(picked is None and self._size > _MANY)
            part = _Class(case, zlib.compress(columns, level), own_skips, read)
            self._parts += [part] if picked is None else part.records(_just(picked))
        return True

    def _note(self, classname: str, test: str) -> None:
        self.run.example = self.run.example or test
        # PyTorch leaves the module out, and gives the file that defines the class.
        self.run.by_module |= classname[:1].isupper() and "." not in classname

    def _read(
        self, case: Attributes, children: list[Child], suite: str, root: Attributes
    ) -> list[Record]:
        found = list(records(case, children, suite, root))
        if children:
            self.run.scopes.update(record.test for record in found if record.is_file)
        return found

    def close(self) -> Run:
        run = self.run
        run.scopes.update(self._names)
        for scope, hashes in self._names.items():
            run.total += (distinct := len(set(hashes)))
            if distinct < len(hashes):
                self._copies[scope] = {
                    x: n for x, n in Counter(hashes).items() if n > 1
                }
                if {len(hashes) / distinct} == set(self._copies[scope].values()):
                    self._alike.add(scope)
        self._names.clear()
        if self._declared is not None and self._declared < run.total:
            run.cut_short, run.doubt = True, "the file holds more tests than it counts"
        run.records = self._records(None) if self._wanted else Deferred(self._records)
        return run

    def _records(self, wanted: Wanted | None) -> list[Record]:
        """All failures are among them, wanted or not."""
        tally, copies = Tally(), self._copies
        if not self.by_pytest:  # what looks like a pass may not be one
            wanted = None
        elif wanted and copies:  # nor may a copy
            wanted = partial(_with_copies, wanted, copies)
        for part in self._parts:
            if isinstance(part, str):
                spoil_gtest_suite(tally, part)
            elif isinstance(part, Record):
                tally.add(part)
            else:
                for record in part.records(wanted):
                    tally.add(record)
        if not self.by_pytest:
            spoil_torn_down(tally)
        elif copies:
            self._weigh_copies(tally)
        return tally.close(self.run.doubt)

    def _weigh_copies(self, tally: Tally) -> None:
        """Tell repeats of a test from reruns. pytest writes a failed attempt like a pass.

        The suite's count includes repeats and leaves out reruns. It includes subtests too,
        which could hide a rerun, so the whole class also has to be repeated equally often.
        """
        for test in [t for t, r in tally.records.items() if r.outcome == "passed"]:
            scope, name = split(test)
            times = self._copies.get(scope, {}).get(hash(name), 1)
            if times > 1 and self._declared == self._size and scope in self._alike:
                tally.repeats[test] = times
            elif times > 1:
                tally.add(Record(test, "flaky"))


def _with_copies(
    wanted: Wanted, copies: dict[str, dict[int, int]], scope: str
) -> Callable[[Sequence[str]], Iterable[int]]:
    own = copies.get(scope, {})
    return lambda names: [
        *wanted(scope)(names),
        *(i for i, x in enumerate(names) if hash(x) in own),
    ]


def _just(indexes: set[int]) -> Wanted:
    return lambda _scope: lambda _names: indexes


def _skips(parent: Element, eager: set[int]) -> dict[int, Child]:
    """The plain skips, by the index of their testcase. Any other testcase joins ``eager``."""
    skips = {}
    places: dict[object, int] = {case: index for index, case in enumerate(parent)}
    for inner in parent.iter("skipped"):
        if (place := places.pop(inner.getparent(), None)) is None:
            eager.add(_place(inner, parent))  # it is nested, or the second one
        else:
            skips[place] = _skip(inner.get("type"), inner.get("message", ""))
    return skips


@cache
def _query(path: str) -> etree.XPath:
    return etree.XPath(f"testcase/{path}", regexp=False, smart_strings=False)


@lru_cache(maxsize=1024)
def _skip(kind: str, message: str) -> Child:
    """Most skips are alike, and share one object."""
    return Child("skipped", {"type": kind, "message": message})


def _groups(
    classes: list[str], files: list[str]
) -> Iterator[tuple[str, str, int, int]]:
    """Each stretch of testcases that have the same class and file."""
    start = 0
    for classname, group in groupby(classes):
        for file, own in groupby(files[start : start + len(list(group))]):
            yield classname, file, start, (start := start + len(list(own)))


def _place(inner: Element, parent: Element) -> int:
    """The index of the child of ``parent`` that an element is in."""
    line = [inner, *inner.iterancestors()]
    return parent.index(line[line.index(parent) - 1])
