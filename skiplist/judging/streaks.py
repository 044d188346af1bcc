"""How many passes it takes to outweigh a test's failures. Nothing here touches the disk."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from skiplist.model import versions
from skiplist.model.results import EARLIEST_ZONE, LATEST_ZONE, Run
from skiplist.model.versions import release

if TYPE_CHECKING:
    from packaging.version import Version

AFTER_A_FAILURE = 10
MOST = 100
CHANCE = 0.001
"""How likely a streak may be for a test that still fails as often as it did."""


class _Moment(NamedTuple):
    time: float | None
    version: Version | None

    def precedes(self, other: _Moment) -> bool:
        """By time, or else by version. Two moments may be in no known order."""
        if self.time is not None and other.time is not None and self.time != other.time:
            return self.time < other.time
        return bool(self.version and other.version and self.version < other.version)


def _outermost(moments: list[_Moment], last: bool) -> set[_Moment]:
    """The few latest (or earliest) moments. Whatever is after these is after all of them."""
    pick = max if last else min

    def by_version(moment: _Moment) -> tuple[bool, Version | None]:
        return (moment.version is None) == last, moment.version

    timed = [moment for moment in moments if moment.time is not None]
    untimed = [moment for moment in moments if moment.time is None]
    found = {pick(group, key=by_version) for group in (moments, untimed) if group}
    if timed:
        found.add(pick(timed, key=lambda moment: (moment.time, by_version(moment))))
    return found


class Past:
    """The runs in which a test failed on one platform, and those in which it passed.

    There is at least one failure. ``rerun`` says that one was a pass on a rerun.
    """

    def __init__(
        self, failures: Sequence[Run], passes: Sequence[Run], rerun: bool = False
    ) -> None:
        zones = {run.is_local for run in (*failures, *passes) if run.time is not None}
        self._mixes_zones = len(zones) > 1
        self._failures = [self._moment(run, LATEST_ZONE) for run in failures]
        self._last = _outermost(self._failures, last=True)
        self._highest = max((m.version for m in self._last if m.version), default=None)
        first = _outermost(self._failures, last=False)
        self._passes = [self._moment(run, EARLIEST_ZONE) for run in passes]
        self._rerun = rerun
        self.failures = len(failures)
        self.between = sum(
            not all(f.precedes(p) for f in self._last)
            and not all(p.precedes(f) for f in first)
            for p in self._passes
        )
        """The passes that are not known to be before all failures, or after them."""

    def _moment(self, run: Run, zone: int) -> _Moment:
        """Where other times have a zone, one with none gets the zone that proves the least."""
        time = run.time
        if time is not None and run.is_local and self._mixes_zones:
            time -= zone
        return _Moment(time, versions.parse(run.version))

    @property
    def is_flaky(self) -> bool:
        return self._rerun or self.between > 0

    def precedes(self, run: Run) -> bool:
        """Whether every failure is known to come before a run."""
        moment = self._moment(run, EARLIEST_ZONE)
        return all(failure.precedes(moment) for failure in self._last)

    def is_answered_by(self, run: Run) -> bool:
        """Whether a run is later than the failures, and not of a lower version than they were."""
        version = versions.parse(run.version)
        return self.precedes(run) and not (
            version and self._highest and version < self._highest
        )

    def streak(self, passes: Sequence[Run], usual: int, least: int) -> tuple[int, int]:
        """How many of these passes count, and how many it takes."""
        later = [run for run in passes if self.is_answered_by(run)]
        needed = max(least, usual)
        if self.failures > 1 and self.between:
            rate = (self.failures - 1) / (self.failures + self.between - 1)
            enough = math.ceil(math.log(CHANCE) / math.log(1 - rate) - 1e-9)
            needed = max(needed, min(enough, MOST))
        if len(later) < needed and self._highest and self._was_broken_throughout():
            old = release(self._highest)
            parsed = (versions.parse(run.version) for run in later)
            higher = sum(bool(v and release(v) > old) for v in parsed)
            if higher and usual - higher < needed - len(later):
                return higher, usual
        return len(later), needed

    def _was_broken_throughout(self) -> bool:
        """Whether it never passed again on a release once it had failed there."""
        by_release = defaultdict(list)
        for failure in self._failures:
            by_release[failure.version and release(failure.version)].append(failure)
        first = {key: _outermost(own, last=False) for key, own in by_release.items()}
        return not (self._rerun or None in first) and all(
            p.version and all(map(p.precedes, first.get(release(p.version), ())))
            for p in self._passes
        )
