"""The runs that a user gave, with nothing counted twice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from skiplist.model.results import Result, Run
from skiplist.wording import count

if TYPE_CHECKING:
    from skiplist.matching.matcher import Matcher


class Results:
    """Test results from any number of files. Immutable; join them with ``+``."""

    def __init__(
        self,
        runs: Iterable[Run] = (),
        ignored: Iterable[str] = (),
        only: Iterable[Matcher] = (),
    ) -> None:
        self._given = tuple(runs)
        self._ignored = tuple(dict.fromkeys(ignored))
        self.only = tuple(dict.fromkeys(only))
        """What chose the tests to keep, in each read that left some out."""

    @property
    def sources(self) -> set[str]:
        """Every file that gave results, even if they were there already."""
        return {run.source for run in self._given}

    @property
    def ignored(self) -> tuple[str, ...]:
        """The files in folders and archives that were passed over."""
        return self._ignored

    def relabel(self, platform_of: Callable[[Run], str]) -> Results:
        """The same results, with the platform that the function gives each run."""
        runs = (replace(run, platform=platform_of(run)) for run in self._given)
        return Results(runs, self._ignored, self.only)

    @staticmethod
    def joined(parts: Iterable[Results]) -> Results:
        every = list(parts)
        return Results(
            (run for part in every for run in part._given),
            (name for part in every for name in part._ignored),
            (matcher for part in every for matcher in part.only),
        )

    def __add__(self, other: Results) -> Results:
        if not isinstance(other, Results):
            return NotImplemented
        return Results.joined([self, other])

    def __len__(self) -> int:
        return sum(len(run.records) for run in self.runs)

    def __iter__(self) -> Iterator[Result]:
        for run in self.runs:
            origin = run.platform, run.version, run.source
            for r in run.records:
                yield Result(r.test, r.outcome, r.seconds, *origin, r.message)

    def __repr__(self) -> str:
        return (
            f"<Results: {count(len(self), 'result')} of {count(len(self.runs), 'run')}>"
        )

    @cached_property
    def runs(self) -> tuple[Run, ...]:
        # Both steps depend on the platform, so they wait until it is final.
        structured = {
            (run.artifact, run.platform)
            for run in self._given
            if run.structured and run.total and not run.lists_only
        }
        runs: dict[object, Run] = {}
        for place, run in enumerate(self._given):
            key = (run.fingerprint or place, run.platform, run.version)
            if not run.structured and (run.artifact, run.platform) in structured:
                runs[key] = _without_passes(runs.get(key, run))
            elif key not in runs or (run.date or 0) < (runs[key].date or 0):
                runs[key] = run  # a copy is no newer than its original
        return tuple(runs.values())


def _without_passes(log: Run) -> Run:
    """A log beside structured files repeats their passes, but may know of a crash."""
    if log.inventory:
        return log
    others = [r for r in log.records if r.outcome != "passed" or r.caveat]
    return replace(log, records=others)
