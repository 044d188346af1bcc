"""How many passes it takes to outweigh a test's failures. Nothing here touches the disk."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import Struct

from skiplist.model import versions
from skiplist.model.results import EARLIEST_ZONE, LATEST_ZONE, Run
from skiplist.model.versions import release

if TYPE_CHECKING:
    from packaging.version import Version

AFTER_A_FAILURE = 10
MOST = 100
CHANCE = 0.001
"""How likely a streak may be for a test that still fails as often as it did."""


class _Moment(Struct, frozen=True, gc=False):
    time: float | None
    version: Version | None


def _after(moments: list[_Moment], marks: Iterable[_Moment]) -> list[_Moment]:
    """Those known to be later than all marks: by time, or else by version."""
    for mark in marks:
        time, version = mark.time, mark.version
        moments = [
            m
            for m in moments
            if (
                m.time > time
                if time is not None and m.time is not None and m.time != time
                else version and m.version and m.version > version
            )
        ]
    return moments


def _before(moments: list[_Moment], marks: Iterable[_Moment]) -> list[_Moment]:
    for mark in marks:
        # With both times known, most are ruled out at a glance.
        near = (m for m in moments if not (m.time and mark.time and m.time > mark.time))
        moments = [m for m in near if _after([mark], [m])]
    return moments


def _outermost(moments: list[_Moment], last: bool) -> set[_Moment]:
    """The few latest (or earliest) moments. Whatever is after these is after all of them."""
    pick = max if last else min

    def by_version(group: list[_Moment]) -> _Moment:
        """One with no version is in no order by version, and so the hardest to be after."""
        bare = [moment for moment in group if moment.version is None]
        return bare[-last] if bare else pick(group, key=attrgetter("version"))

    untimed = [moment for moment in moments if moment.time is None]
    times = [moment.time for moment in moments if moment.time is not None]
    edge = pick(times, default=None)
    at_edge = [moment for moment in moments if moment.time == edge]
    return {by_version(group) for group in (moments, untimed, at_edge) if group}


class Past:
    """The runs in which a test failed on one platform, and those in which it passed.

    There is at least one failure. ``rerun`` says that one was a pass on a rerun.
    """

    def __init__(
        self, failures: Sequence[Run], passes: Sequence[Run], rerun: bool = False
    ) -> None:
        zones = {run.is_local for run in (*failures, *passes) if run.time is not None}
        self._mixes_zones = len(zones) > 1
        self._failures = self._moments(failures, LATEST_ZONE)
        self._last = _outermost(self._failures, last=True)
        self._highest = max((m.version for m in self._last if m.version), default=None)
        self._passes = self._moments(passes, EARLIEST_ZONE)
        self._rerun = rerun
        self.failures = len(failures)
        self.between = 0
        """The passes that are not known to be before all failures, or after them."""
        if passes:
            earlier = _before(self._passes, _outermost(self._failures, last=False))
            outside = {*map(id, earlier), *map(id, _after(self._passes, self._last))}
            self.between = len(passes) - len(outside)

    def _moments(self, runs: Sequence[Run], zone: int) -> list[_Moment]:
        """Where other times have a zone, one with none gets the zone that proves the least."""
        shift, parse = zone * self._mixes_zones, versions.parse
        return [
            _Moment(
                run.time - shift if run.is_local and run.time else run.time,
                parse(run.version),
            )
            for run in runs
        ]

    @property
    def is_flaky(self) -> bool:
        return self._rerun or self.between > 0

    def after(self, runs: Sequence[Run]) -> list[Run]:
        """Those that every failure is known to come before."""
        moments = self._moments(runs, EARLIEST_ZONE)
        later = set(map(id, _after(moments, self._last)))
        return list(compress(runs, map(later.__contains__, map(id, moments))))

    def answers(self, runs: Sequence[Run]) -> list[Run]:
        """Those that are later than the failures, and not of a lower version than they were."""
        later, highest = self.after(runs), self._highest
        return (
            [r for r in later if (versions.parse(r.version) or highest) >= highest]
            if highest
            else later
        )

    def streak(self, later: Sequence[Run], usual: int, least: int) -> tuple[int, int]:
        """How many of the passes that answer the failures count, and how many it takes."""
        needed = max(least, usual)
        if self.failures > 1 and self.between:
            rate = (self.failures - 1) / (self.failures + self.between - 1)
            enough = math.ceil(math.log(CHANCE) / math.log(1 - rate) - 1e-9)
            needed = max(needed, min(enough, MOST))
        if len(later) < needed and self._highest:
            old = release(self._highest)
            parsed = (versions.parse(run.version) for run in later)
            higher = sum(bool(v and release(v) > old) for v in parsed)
            if (
                higher
                and usual - higher < needed - len(later)
                and self._was_broken_throughout()
            ):
                return higher, usual
        return len(later), needed

    def _was_broken_throughout(self) -> bool:
        """Whether it never passed again on a release once it had failed there."""
        by_release = defaultdict(list)
        for failure in self._failures:
            by_release[failure.version and release(failure.version)].append(failure)
        first = {key: _outermost(own, last=False) for key, own in by_release.items()}
        return not (self._rerun or None in first) and all(
            p.version and _before([p], first.get(release(p.version), ()))
            for p in self._passes
        )
