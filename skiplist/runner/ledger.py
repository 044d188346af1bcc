"""The account of one job: which tests exist, and which runs they still need."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from skiplist import git, storage
from skiplist.results.records import FAILURES, Outcome, Record
from skiplist.results.saved import Writer
from skiplist.runner.events import Inventory
from skiplist.runner.worker import beyond_id

Plan = Callable[[str, tuple[str, ...], str], int]
"""(id, extra keywords, absolute path of its file) -> how many runs a test needs."""

_FINAL = frozenset({"timeout", "crashed", "skipped", "flaky"})


class Ledger:
    """Paths given to it are relative to ``folder``, as workers report them."""

    def __init__(
        self,
        folder: Path,
        plan: Plan,
        writer: Writer,
        on_plan: Callable[[int], None],
        on_record: Callable[[Record], None],
    ) -> None:
        self._folder = folder
        self._plan = plan
        self._writer = writer
        self._on_plan = on_plan
        self._on_record = on_record
        self._files: dict[str, tuple[str, str]] = {}
        self._keywords: dict[str, tuple[str, ...]] = {}
        self._outcomes: defaultdict[str, set[Outcome]] = defaultdict(set)
        self._broken: set[str] = set()
        self.owed: dict[str, int] = {}
        """The runs that each test still needs, if any."""

    def test_id(self, path: str, name: str) -> str:
        return f"{self._locate(path)[0]}::{name}"

    def _locate(self, path: str) -> tuple[str, str]:
        """A file as ids spell it, and its absolute path."""
        if path not in self._files:
            absolute = Path(os.path.normpath(self._folder / path))
            root = git.root(absolute.parent) or self._folder
            try:
                spelled = storage.relative(absolute, root)
            except ValueError:  # on another drive
                spelled = absolute.as_posix()
            self._files[path] = spelled, str(absolute)
        return self._files[path]

    def enter(self, inventory: Inventory, plan_new: bool) -> None:
        """Save the tests not seen before, and with ``plan_new`` plan their runs."""
        self.note_version(inventory.version)
        new: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
        runs = 0
        for item in inventory.tests:
            test = self.test_id(item.path, item.name)
            if test in self._keywords:
                continue
            file, absolute = self._locate(item.path)
            keywords = beyond_id(item.keywords, test)
            self._keywords[test] = new[file][item.name] = keywords
            needed = self._plan(test, keywords, absolute)
            if needed > 0 and item.selected and plan_new:
                self.owed[test] = needed
                runs += needed
        for file, tests in new.items():
            self._writer.inventory(file, tests, inventory.whole)
        self._expect(runs)

    def note_version(self, version: str) -> None:
        self._writer.version(version)

    def add_result(
        self,
        test: str,
        outcome: Outcome,
        seconds: float,
        message: str,
        unexpected_pass: bool = False,
    ) -> None:
        seen = self._outcomes[test]
        seen.add(outcome)
        left = self.owed.pop(test, 0) - 1
        if left > 0 and not (seen & _FINAL or ("passed" in seen and seen & FAILURES)):
            self.owed[test] = left
        else:
            self._expect(-left)
        keywords = self._keywords[test]
        self._add(
            Record(test, outcome, seconds, message, keywords, False, unexpected_pass)
        )

    def add_broken(self, path: str, outcome: Outcome, message: str) -> None:
        """Record, once, that a file did not collect."""
        file = self._locate(path)[0]
        if file not in self._broken:
            self._broken.add(file)
            self._add(Record(file, outcome, message=message, is_file=True))

    def write_off(self) -> None:
        """Stop expecting the runs that are still owed."""
        self._expect(-sum(self.owed.values()))
        self.owed.clear()

    def _expect(self, runs: int) -> None:
        if runs:
            self._on_plan(runs)

    def _add(self, record: Record) -> None:
        self._writer.record(record)
        self._on_record(record)
