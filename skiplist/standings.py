"""How one entry stands on one platform: which of its results count, and for what."""

from __future__ import annotations

import re
import time
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from skiplist import versions
from skiplist.errors import clipped, count, some
from skiplist.evidence import Evidence, Sighting
from skiplist.model import Entry
from skiplist.names import split
from skiplist.results.records import FAILURES, Run

State = Literal[
    "passed", "flaky", "partial", "failing", "unproven", "absent", "no results"
]
_WORST_FIRST: tuple[State, ...] = ("flaky", "failing", "unproven")
FLAKY_PASSES = 10


class Policy(Struct, frozen=True):
    """What counts as proof."""

    require: tuple[str, ...] = ()
    min_passes: int | None = None
    timeout: float = 600
    complete: tuple[str, ...] = ()
    """Globs for the result files that hold every test that the entries select."""


class Standing(Struct, frozen=True):
    """How an entry stands on one platform."""

    state: State
    detail: str
    """The evidence in a few words, or what is missing."""
    outcomes: dict[str, int] = {}
    passed: frozenset[str] = frozenset()
    """The tests that are proven to pass."""
    coverage: Literal["", "assumed", "known"] = ""
    """Whether the results show every test that it covers there."""
    sources: tuple[str, ...] = ()
    """The first few files that the results are from."""


@lru_cache(maxsize=64)
def _sounds_flaky(reason: str) -> bool:
    words = r"(?i)\b(flak(e?y|ily)|sporadic(ally)?|random(ly)?|intermittent(ly)?)\b"
    return bool(re.search(words, reason))


def passes_needed(entry: Entry, policy: Policy) -> int:
    return policy.min_passes or (FLAKY_PASSES if _sounds_flaky(entry.reason) else 1)


class Weighing:
    """Weighs the evidence of one entry on one platform."""

    def __init__(
        self, evidence: Evidence, policy: Policy, platform: str, tests: dict[str, str]
    ) -> None:
        self.evidence, self.policy, self.tests = evidence, policy, tests
        self.platform = platform
        self.sightings = [s for s in evidence.sightings if self._is_here(s.run)]
        self.inventories = list(filter(self._is_here, evidence.inventories))
        self.counted: list[Sighting] = []
        self.unlisted = ""
        if evidence.unlisted and {r.inventory for r in self.inventories} == {"names"}:
            self.inventories = []
            self.unlisted = (
                f"the listing lacks {some(evidence.unlisted)}, which its file defines; "
                "list the whole file, or run `skiplist verify`"
            )

    def _is_here(self, run: Run) -> bool:
        """An inventory with no label serves every platform."""
        return run.platform == self.platform or (not run.platform and lists_only(run))

    def standing(self) -> Standing:
        if not self.sightings:
            return self._nothing()
        by_test: dict[str, list[Sighting]] = {test: [] for test in self.tests}
        outcomes: dict[str, int] = {}
        sources: dict[str, None] = {}
        for sighting in self.sightings:
            by_test[sighting.hit.test].append(sighting)
            outcomes[sighting.outcome] = outcomes.get(sighting.outcome, 0) + 1
            sources[sighting.run.source] = None
        by_state: dict[State, dict[str, str]] = {}
        for test, sightings in by_test.items():
            state, detail = self._test(sightings)
            by_state.setdefault(state, {})[test] = detail
        passed = frozenset(by_state.get("passed", ()))
        coverage, gap = self._coverage()
        facts = outcomes, passed, coverage, tuple(sources)[:3]
        for state in _WORST_FIRST:
            if found := by_state.get(state):
                test, detail = next(iter(found.items()))
                if len(by_test) > 1:
                    some_of = f"{len(found)} of {count(len(by_test), 'test')}"
                    detail = (
                        f"{some_of}, such as {split(self.tests[test])[1]}: {detail}"
                    )
                mixed = state == "failing" and passed
                return Standing("partial" if mixed else state, detail, *facts)
        if not coverage:
            return Standing("unproven", f"{self._passes()}, but {gap}", *facts)
        return Standing("passed", self._passes(), *facts)

    def _nothing(self) -> Standing:
        evidence = self.evidence
        if self.inventories and not evidence.rivals:
            if any(r.inventory == "markers" for r in self.inventories) or (
                not evidence.needs_markers
            ):
                return Standing("absent", "it matches no test in the inventory")
            return Standing(
                "unproven",
                "it matches no name, but may be a marker; `skiplist verify` sees those",
            )
        trouble = self._trouble() or self.unlisted
        return (
            Standing("unproven", trouble)
            if trouble
            else Standing("no results", "no results")
        )

    def _trouble(self) -> str:
        for run, record in self.evidence.troubles:
            if self._is_here(run):
                what = (
                    "was skipped whole"
                    if record.outcome == "skipped"
                    else "failed to collect"
                )
                return f"{record.test} {what}{_aside(record.message)}"
        return ""

    def _test(self, sightings: list[Sighting]) -> tuple[State, str]:
        passes, good, failures = [], [], []
        for sighting in sightings:
            if sighting.outcome == "passed":
                passes.append(sighting)
                if not self._objection(sighting):
                    good.append(sighting)
            elif sighting.outcome in FAILURES:
                failures.append(sighting)
        if failures:
            if unfixed := _unfixed(failures, good):
                return unfixed
            good = [
                p
                for p in good
                if all(versions.supersedes(p.run, f.run) for f in failures)
            ]
        needed, have = passes_needed(self.evidence.entry, self.policy), _runs(good)
        if have >= needed:
            self.counted += good
            return "passed", ""
        if have:
            cause = "" if self.policy.min_passes else " as its reason says it is flaky"
            return "unproven", (
                f"{count(have, 'pass')} of the {needed} needed{cause}; "
                "`skiplist verify` repeats it"
            )
        if passes:
            return "unproven", self._objection(
                passes[0]
            ) or "passed only before it failed"
        for sighting in sightings:
            if sighting.outcome != "collected":
                what = f"{sighting.outcome}{_aside(sighting.record.message)}"
                return (
                    "unproven",
                    f"{what}, which proves nothing; it has to run and pass",
                )
        return (
            "unproven",
            self._trouble() or "no finished result; run it with `skiplist verify`",
        )

    def _objection(self, sighting: Sighting) -> str:
        """Why a pass does not count."""
        evidence, run, fit = self.evidence, sighting.run, sighting.hit.fit
        seconds = sighting.record.seconds
        if evidence.rivals:
            return (
                f"several files in the results fit its key ({some(evidence.rivals)}); "
                "give the results of one, or run in a checkout that has the file"
            )
        if fit and fit.doubtful:
            return f"the pass of {sighting.record.test} may be from another file of that name"
        if seconds and seconds > self.policy.timeout / 2:
            limit = f"{self.policy.timeout:g} s"
            return (
                f"its pass took {seconds:,.0f} s, over half of the --timeout of {limit}"
            )
        if evidence.date and run.time and run.time < evidence.date:
            return (
                f"its pass ({_day(run.time)}) is older than the entry ({_day(evidence.date)}); "
                "run it again"
            )
        if not versions.within(run.version, evidence.skips.spec.versions):
            return (
                f"its list is for versions {evidence.skips.spec.versions}, and the pass has "
                "none; label it PLATFORM@VERSION=PATH"
            )
        return ""

    def _coverage(self) -> tuple[Literal["", "assumed", "known"], str]:
        """Whether every covered test is in sight, or else what could be hidden."""
        evidence = self.evidence
        if self.inventories or self.policy.complete:
            inventories = set(map(id, self.inventories))
            seen = {s.hit.test for s in self.sightings}
            listed = {s.hit.test for s in self.sightings if id(s.run) in inventories}
            complete = {s.hit.test for s in self.sightings if self._is_complete(s)}
            if seen in (listed, complete):
                return "known", ""
        whole = [
            s for s in self.sightings if s.hit.is_whole and s.outcome != "collected"
        ]
        label = f"{self.platform}=" * bool(self.platform)
        listing = f"add the output of `pytest --collect-only -q` as -r {label}FILE"
        how = f"{listing}, or pass --complete"
        if not whole:
            finished = any(not s.run.cut_short for s in self.sightings)
            gap = "the pattern is only part of a name, so more tests or parameters may exist"
            return "", self.unlisted or f"{gap}; {how if finished else listing}"
        if evidence.longer_names:
            return (
                "",
                f"it also skips {some(evidence.longer_names)}, with no result; {how}",
            )
        if evidence.skips.shape.match != "id" and all(s.run.cut_short for s in whole):
            return (
                "",
                f"the run was cut short, perhaps before longer names; {listing}",
            )
        return "assumed", ""

    def _is_complete(self, sighting: Sighting) -> bool:
        """A run that was cut short is not, whatever the user meant it to be."""
        run = sighting.run
        finished = sighting.outcome != "collected" and not run.cut_short
        return finished and _is_named(run.source, self.policy.complete)

    def _passes(self) -> str:
        text = count(len(self.counted), "pass")
        if len(self.tests) > 1:
            text += f" of {count(len(self.tests), 'test')}"
        longest, seen = -1.0, set()
        for sighting in self.counted:
            seen.add(sighting.run.version)
            if sighting.record.seconds is not None:
                longest = max(longest, sighting.record.seconds)
        if longest >= 0:
            text += f", {'at most ' * (len(self.counted) > 1)}{longest:.2f} s"
        if any(seen):
            text += f", version {some(sorted(seen - {''}), 2)}"
        return text


@lru_cache(maxsize=1024)
def _is_named(source: str, globs: tuple[str, ...]) -> bool:
    name = re.split(r"[/!]", source)[-1]
    return any(fnmatchcase(x, glob) for glob in globs for x in (name, source))


def _unfixed(
    failures: list[Sighting], passes: list[Sighting]
) -> tuple[State, str] | None:
    """The state of a test whose failures are not all outweighed by later passes."""
    left = [
        f
        for f in failures
        if not any(versions.supersedes(p.run, f.run) for p in passes)
    ]
    passing = {versions.parse(p.run.version) for p in passes}
    for failure in left:
        if failure.outcome == "flaky":
            return "flaky", "passed only on a rerun"
        if versions.parse(failure.run.version) in passing:
            return "flaky", f"{len(passes)} passed and {len(left)} failed"
    if left:
        return "failing", f"{left[0].outcome}{_aside(left[0].record.message)}"
    return None


def lists_only(run: Run) -> bool:
    """Whether a run only lists tests, as ``--collect-only`` does."""
    return run.lists_only


def _runs(passes: list[Sighting]) -> int:
    """How many runs these are, given that an artifact may hold each in several formats."""
    if len(passes) < 2:
        return len(passes)
    most: dict[str, int] = defaultdict(int)
    for (artifact, _), n in Counter(
        (s.run.artifact, s.run.format) for s in passes
    ).items():
        most[artifact] = max(most[artifact], n)
    return sum(most.values())


def _aside(message: str) -> str:
    line = message.strip().partition("\n")[0]
    return f" ({clipped(line, 120)})" if line else ""


def _day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(max(seconds, 0)))
