"""``Results``: the runs that a user gave, with nothing counted twice."""

from __future__ import annotations

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import get_args

from msgspec.structs import replace

from skiplist.errors import ResultsError
from skiplist.model.results import Outcome, Record, Result, Run, digest, result_of
from skiplist.wording import count, unknown


class Results:
    """Test results from any number of files. Immutable; join them with ``+``."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._given = tuple(_runs_of(results))
        self._ignored: tuple[str, ...] = ()
        self._outgrew_window = False
        """They are from a history that has older runs too."""
        self._remembered: tuple[Run, ...] = ()
        """Earlier runs of ``verify``, which ``check`` weighs with these."""
        self.remembered: tuple[str, ...] = ()
        """What ``-r`` would take to read those earlier runs."""

    @staticmethod
    def _of(runs: Iterable[Run], ignored: Iterable[str] = ()) -> Results:
        results = Results()
        results._given, results._ignored = tuple(runs), tuple(dict.fromkeys(ignored))
        return results

    @property
    def ignored(self) -> tuple[str, ...]:
        """The files in folders and archives that were passed over."""
        return self._ignored

    def filter(self, keep: Callable[[Result], object]) -> Results:
        return self._with(_runs_of(filter(keep, self)))

    def _with(self, runs: Iterable[Run]) -> Results:
        """Other runs, with all else that is known of these."""
        results = joined(self)
        results._given = tuple(runs)
        return results

    def _recalled(self) -> Results:
        """These results, with the runs that they remember among their own."""
        results = self._with((*self._remembered, *self._given))
        results._remembered = ()
        return results

    def _relabel(self, platform_of: Callable[[Run], str]) -> Results:
        runs = (replace(run, platform=platform_of(run)) for run in self._given)
        return self._with(runs)

    @property
    def _were_narrowed(self) -> bool:
        """Whether reading left out the tests that some lists do not cover."""
        return any(run.read_for is not None and not run.origin for run in self._runs)

    def __add__(self, other: Results) -> Results:
        return joined([self, other]) if isinstance(other, Results) else NotImplemented

    def __len__(self) -> int:
        return sum(len(run.records) for run in self._runs)

    def __iter__(self) -> Iterator[Result]:
        return (result_of(record, run) for run in self._runs for record in run.records)

    def __repr__(self) -> str:
        return f"<Results: {count(len(self), 'result')} of {count(len(self._runs), 'run')}>"

    @cached_property
    def _runs(self) -> tuple[Run, ...]:
        # What counts as a copy depends on the platform, so this waits until that is final.
        structured = {
            (run.artifact, run.platform)
            for run in self._given
            if run.structured and run.total and not run.lists_only
        }
        runs: dict[object, Run] = {}
        # A run may be recorded under a label with its version, and then given without.
        recorded = {(r.fingerprint, r.platform) for r in self._given if r.origin}
        versions = {
            (r.fingerprint, r.platform): r.version for r in self._given if r.version
        }
        for place, run in enumerate(self._given):
            if (
                not run.version
                and (copy := (run.fingerprint, run.platform)) in recorded
            ):
                run = replace(run, version=versions[copy]) if copy in versions else run
            key = (run.fingerprint or place, run.platform, run.version)
            if not run.structured and (run.artifact, run.platform) in structured:
                run = _without_passes(run)
            runs[key] = _once(runs[key], run) if key in runs else run
        return tuple(runs.values())


def joined(parts: Results | Iterable[Results]) -> Results:
    every = [parts] if isinstance(parts, Results) else list(parts)
    runs = (run for part in every for run in part._given)
    results = Results._of(runs, (name for part in every for name in part._ignored))
    results._outgrew_window = any(part._outgrew_window for part in every)
    results._remembered = tuple(run for part in every for run in part._remembered)
    results.remembered = tuple(name for part in every for name in part.remembered)
    return results


def _once(first: Run, second: Run) -> Run:
    """One run for two copies, or for two parts of one."""
    if first.origin or second.origin or first.is_part or second.is_part:
        fuller, other = sorted(
            (first, second), key=lambda run: (run.is_part, bool(run.origin))
        )
        told = Counter((r.test, r.outcome) for r in fuller.records)
        records = [*fuller.records]
        for record in other.records if fuller.origin or fuller.is_part else ():
            told[record.test, record.outcome] -= 1
            records += [record] * (told[record.test, record.outcome] < 0)
        run = replace(fuller, records=records)
        run.written = min(filter(None, (first.written, second.written)), default=None)
        if other.origin:  # so that it stays with the other formats of its run
            run.artifact, run.folders = other.artifact, other.folders
        if fuller.recorded_for is not None and not other.is_part:
            run.recorded_for = _union(
                fuller.recorded_for, other.recorded_for or frozenset()
            )
        return run
    # Take the earlier date, and for a log the copy whose passes were set aside.
    older = min(first, second, key=lambda run: run.date or 0)
    is_shorter = not first.structured and len(second.records) < len(first.records)
    fewer = second if is_shorter else first
    return replace(older, records=fewer.records, read_for=fewer.read_for)


@lru_cache(maxsize=8)
def _union(first: frozenset[str], second: frozenset[str]) -> frozenset[str]:
    """The runs of a night share theirs."""
    return first | second


def _without_passes(log: Run) -> Run:
    """A log beside structured files repeats their passes, but may know of a crash."""
    if log.inventory:
        return log
    others = [r for r in log.records if r.outcome != "passed" or r.caveat]
    return replace(log, records=others)


def _runs_of(results: Iterable[Result]) -> Iterator[Run]:
    """Results by run. Those that a script made count as written just now."""
    by_run = defaultdict(list)
    made = Run("", "script", written=time.time(), structured=True)
    for x in results:
        if not isinstance(x, Result):
            raise ResultsError(f"{x!r} is not a Result; `read_results` reads files")
        if x.outcome not in get_args(Outcome):
            raise ResultsError(unknown("outcome", x.outcome, get_args(Outcome)))
        record, run = x._origin or (
            Record("", "passed", is_file=x.outcome == "collect-error"),
            made,
        )
        record = replace(
            record, test=x.test, outcome=x.outcome, seconds=x.seconds, message=x.message
        )
        by_run[run, x.platform, x.version, x.source, x.time].append(record)
    for (run, platform, version, source, when), records in by_run.items():
        new = replace(run, platform=platform, version=version, source=source, time=when)
        if run is made:
            # With a time, a script that is run twice makes the same run.
            facts = repr((source, when, records)) if when else os.urandom(16).hex()
            new.fingerprint = digest([facts], 24)
            yield new.holding(records, len(records))
        elif records == list(run.records):
            yield new
        else:
            # An inventory that lacks some tests would show their entries as dead.
            yield replace(
                new, records=records, total=len(records), inventory="", is_part=True
            )
