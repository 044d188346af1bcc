"""One run of some tests, however many processes it takes."""

import math
from collections.abc import Callable

from skiplist.model.results import Record
from skiplist.results.merge import Tally
from skiplist.runner.verify.catalogue import Test
from skiplist.runner.verify.events import Traits


class OutOfTime(Exception):
    """A trial has passed its deadline."""


class Trial:
    """``choose`` is asked once, about the tests that the first process collects."""

    def __init__(
        self,
        choose: Callable[[Test], bool],
        on_result: Callable[[Record], None] | None = None,
        *,
        serial: bool = False,
        deadline: float = math.inf,
    ) -> None:
        self.choose = choose
        self.serial = serial
        """It is to run in one process and in order, even if there are workers."""
        self.deadline = deadline
        self.pending: set[str] | None = None
        """The chosen tests that have no result yet. None until some are collected."""
        self.endings: list[Record] = []
        """What went wrong outside any one test. These records name no test."""
        self.unsettled: set[str] = set()
        """The tests whose process did not end well."""
        self.broken = ""
        """What kept a file from being collected."""
        self.traits: dict[str, Traits] = {}
        self.served: set[str] = set()
        """The modules that were imported from other text than their files have."""
        self._on_result = on_result
        self._tally = Tally()

    @property
    def results(self) -> dict[str, Record]:
        return self._tally.records

    def add(self, record: Record) -> None:
        self._tally.add(record)
        if self.pending:
            self.pending.discard(record.test)
        if self._on_result:
            self._on_result(record)
