"""The tests that a job's processes have collected, each saved once under one id."""

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from skiplist.model.results import Outcome, Record
from skiplist.results.readers.saved import Writer
from skiplist.runner.verify.child.worker import beyond_id
from skiplist.runner.verify.events import Inventory, Item
from skiplist.system import git, storage


class Test(Struct, frozen=True):
    id: str
    keywords: tuple[str, ...]
    path: str
    """Its file, from the root of this machine."""
    selected: bool
    """Neither the arguments nor the suite left it out."""


class Catalogue:
    """Paths given to it are relative to ``folder``, as workers report them.

    Ids start from the root of the repository, or outside one from ``root``.
    """

    def __init__(
        self,
        folder: Path,
        root: Path,
        writer: Writer,
        is_listed: Callable[[Test], object],
        on_record: Callable[[Record], None],
    ) -> None:
        self.writer = writer
        self.tests: dict[str, Test] = {}
        """In the order in which they run."""
        self._folder, self._root = folder, root
        self._is_listed, self._on_record = is_listed, on_record
        self._files: dict[str, tuple[str, str]] = {}
        self._ids: dict[tuple[str, str], str] = {}
        self._broken: set[str] = set()

    def _locate(self, path: str) -> tuple[str, str]:
        """A file as ids spell it, and its absolute path."""
        if path not in self._files:
            absolute = Path(os.path.normpath(self._folder / path))
            root = git.root(absolute.parent) or self._root
            self._files[path] = storage.relative(absolute, root), str(absolute)
        return self._files[path]

    def spell(self, path: str) -> str:
        return self._locate(path)[0]

    def enter(self, inventory: Inventory) -> list[str]:
        """The id of each test. Those not seen before are saved."""
        self.writer.note_version(inventory.version)
        new: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
        for item in inventory.tests:
            if (item.path, item.name) not in self._ids:
                test = self._test(item)
                self._ids[item.path, item.name] = test.id
                self.tests[test.id] = test
                file, _, name = test.id.partition("::")
                new[file][name] = test.keywords
        for file, tests in new.items():
            self.writer.inventory(file, tests, inventory.whole, inventory.all_files)
        return [self._ids[item.path, item.name] for item in inventory.tests]

    def _test(self, item: Item) -> Test:
        """Where a conftest has renamed a test, a list may know it by either name."""
        file, absolute = self._locate(item.path)
        first, *renamed = (
            Test(test, beyond_id(item.keywords, test), absolute, item.selected)
            for test in (
                f"{file}::{name}" for name in (item.name, item.renamed) if name
            )
        )
        if renamed and self._is_listed(renamed[0]) and not self._is_listed(first):
            return renamed[0]
        return first

    def add(self, record: Record) -> None:
        self.writer.record(record)
        self._on_record(record)

    def add_broken(self, path: str, outcome: Outcome, message: str) -> None:
        """Record, once, that a file did not collect."""
        file = self._locate(path)[0]
        if file not in self._broken:
            self._broken.add(file)
            self.add(Record(file, outcome, message=message, is_file=True))
