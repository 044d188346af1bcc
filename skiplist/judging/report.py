"""``Report``: the verdicts of a check, as scripts see them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import get_args

from msgspec import Struct

from skiplist.judging.ruling import Ruling, Verdict
from skiplist.model.entries import Entry
from skiplist.project.lists import SkipList
from skiplist.results.collection import Results


class Judgement(Struct, frozen=True):
    entry: Entry
    verdict: Verdict
    why: str
    platforms: dict[str, dict[str, int]]
    """The count of each outcome on each platform."""
    step: str
    """A short name for the next step that ``why`` ends with, if there is one."""
    streaks: dict[str, tuple[int, int]]
    """On each platform, of the test that lacks most: the passes that count, and those needed."""


class Report:
    def __init__(
        self,
        rulings: Sequence[Ruling],
        lists: Sequence[SkipList],
        results: Results,
        ages: bool = False,
    ) -> None:
        self._has_ages = ages
        self._rulings, self._lists, self._results = rulings, lists, results

    @cached_property
    def judgements(self) -> tuple[Judgement, ...]:
        return tuple(
            Judgement(r.entry, r.verdict, r.why, r.platforms, r.step, r.streaks)
            for r in self._rulings
        )

    def having(self, verdict: Verdict) -> tuple[Entry, ...]:
        return tuple(r.entry for r in self._rulings if r.verdict == verdict)

    @property
    def stale(self) -> tuple[Entry, ...]:
        return self.having("stale")

    @property
    def dead(self) -> tuple[Entry, ...]:
        return self.having("dead")

    @cached_property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(ruling.verdict for ruling in self._rulings)
        return {name: found[name] for name in get_args(Verdict) if found[name]}
