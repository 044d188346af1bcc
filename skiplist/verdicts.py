"""From evidence to a verdict. Nothing here touches the disk."""

from __future__ import annotations

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from skiplist import versions
from skiplist.errors import count, some
from skiplist.evidence import Evidence, Sighting
from skiplist.model import Entry
from skiplist.results.records import FAILURES, Run

Verdict = Literal["kept", "flaky", "partial", "failing", "dead", "unverified", "stale"]
State = Literal[
    "passed", "flaky", "partial", "failing", "unproven", "absent", "no results"
]
_WORST_FIRST: tuple[State, ...] = ("flaky", "failing", "unproven")
FLAKY_PASSES = 10
INVENTORY = "add the output of `pytest --collect-only -q` with -r"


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


class Judgement(Struct, frozen=True):
    """An entry's verdict, with the evidence behind it."""

    entry: Entry
    verdict: Verdict
    why: str
    standings: dict[str, Standing]
    """For each platform that it applies to."""
    needs: tuple[str, ...]
    tests: dict[str, str]
    """The tests that it covers, each with its id as a result spells it."""
    date: float | None = None
    doubt: str = ""
    """What keeps it whatever the results, such as a missing line of configuration."""

    @property
    def platforms(self) -> dict[str, dict[str, int]]:
        return {p: s.outcomes for p, s in self.standings.items() if s.outcomes}

    @property
    def has_results(self) -> bool:
        return any(s.state != "no results" for s in self.standings.values())


@lru_cache(maxsize=64)
def _sounds_flaky(reason: str) -> bool:
    words = r"(?i)\b(flak(e?y|ily)|sporadic(ally)?|random(ly)?|intermittent(ly)?)\b"
    return bool(re.search(words, reason))


def passes_needed(entry: Entry, policy: Policy) -> int:
    return policy.min_passes or (FLAKY_PASSES if _sounds_flaky(entry.reason) else 1)


def judge(evidence: Evidence, policy: Policy) -> Judgement:
    platforms = evidence.platforms
    needs = tuple(p for p in platforms if p in policy.require) or platforms
    tests = {s.hit.test: s.record.test for s in evidence.sightings}
    standings = {p: _Platform(evidence, policy, p, tests).standing() for p in platforms}
    verdict, why = _decide(evidence, standings, needs, len(tests))
    entry, date, doubt = evidence.entry, evidence.date, evidence.doubt
    return Judgement(entry, verdict, f"{why}.", standings, needs, tests, date, doubt)


def _decide(
    evidence: Evidence,
    standings: dict[str, Standing],
    needs: tuple[str, ...],
    tests: int,
) -> tuple[Verdict, str]:
    def told(*states: State, among: Iterable[str] = standings) -> str:
        by_detail = defaultdict(list)
        for platform in among:
            if standings[platform].state in states:
                by_detail[standings[platform].detail].append(platform)
        return "; ".join(on(names) + detail for detail, names in by_detail.items())

    if evidence.entry.keep:
        return "kept", "marked `skiplist: keep`"
    states = {standing.state for standing in standings.values()}
    if "flaky" in states:
        return "flaky", told("flaky")
    if states & {"failing", "partial"}:
        if any(standing.passed for standing in standings.values()):
            return "partial", told("failing", "partial", "passed")
        return "failing", told("failing")
    if evidence.doubt:
        return "unverified", evidence.doubt
    if not needs:
        return "unverified", "no results; run it with `skiplist verify`"
    needed = {standings[platform].state for platform in needs}
    if needed == {"absent"} and not any(s.outcomes for s in standings.values()):
        return "dead", told("absent", among=needs)
    if needed == {"passed"} and tests:
        assumed = any(standings[platform].coverage == "assumed" for platform in needs)
        note = " (coverage assumed from its whole name)" if assumed else ""
        return "stale", told("passed", among=needs) + note
    why = told("passed", "unproven", "absent", "no results", among=needs)
    if "no results" in needed:
        why += "; run it with `skiplist verify`, or add results with -r"
    return "unverified", why


def on(platforms: list[str]) -> str:
    return f"on {some(platforms, 4)}: " if any(platforms) else ""


class _Platform:
    """Weighs the evidence of one entry on one platform."""

    def __init__(
        self, evidence: Evidence, policy: Policy, platform: str, tests: dict[str, str]
    ) -> None:
        self.evidence, self.policy, self.tests = evidence, policy, tests
        self.platform = platform
        self.sightings = [s for s in evidence.sightings if self._is_here(s.run)]
        self.inventories = [run for run in evidence.inventories if self._is_here(run)]
        self.counted: list[Sighting] = []

    def _is_here(self, run: Run) -> bool:
        """An inventory with no label serves every platform."""
        return run.platform == self.platform or (not run.platform and lists_only(run))

    def standing(self) -> Standing:
        if not self.sightings:
            return self._nothing()
        by_test: dict[str, list[Sighting]] = defaultdict(list)
        for sighting in self.sightings:
            by_test[sighting.hit.test].append(sighting)
        states = {test: self._test(by_test[test]) for test in self.tests}
        passed = frozenset(
            test for test, (state, _) in states.items() if state == "passed"
        )
        coverage, gap = self._coverage()
        outcomes = dict(Counter(str(s.outcome) for s in self.sightings))
        sources = tuple(dict.fromkeys(s.run.source for s in self.sightings))[:3]
        facts = outcomes, passed, coverage, sources
        for bad in _WORST_FIRST:
            if found := [(t, d) for t, (state, d) in states.items() if state == bad]:
                detail = found[0][1]
                if len(states) > 1:
                    detail = f"{len(found)} of {count(len(states), 'test')}, such as "
                    detail += f"{found[0][0].rpartition('.')[2]}: {found[0][1]}"
                state: State = "partial" if bad == "failing" and passed else bad
                return Standing(state, detail, *facts)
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
        trouble = self._trouble()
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
        passes = [s for s in sightings if s.outcome == "passed"]
        good = [s for s in passes if not self._objection(s)]
        failures = [s for s in sightings if s.outcome in FAILURES]
        standing = [
            f
            for f in failures
            if not any(versions.supersedes(p.run, f.run) for p in good)
        ]
        for failure in standing:
            if failure.outcome == "flaky":
                return "flaky", "passed only on a rerun"
            version = versions.parse(failure.run.version)
            if any(versions.parse(p.run.version) == version for p in good):
                return "flaky", f"{len(good)} passed and {len(standing)} failed"
        if standing:
            return (
                "failing",
                f"{standing[0].outcome}{_aside(standing[0].record.message)}",
            )
        good = [
            p for p in good if all(versions.supersedes(p.run, f.run) for f in failures)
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
                f"its pass ({day(run.time)}) is older than the entry ({day(evidence.date)}); "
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
        evidence, seen = self.evidence, {s.hit.test for s in self.sightings}
        inventories = set(map(id, self.inventories))
        if seen == {s.hit.test for s in self.sightings if id(s.run) in inventories}:
            return "known", ""
        ran = [s for s in self.sightings if s.outcome != "collected"]
        finished = [s for s in ran if not s.run.cut_short]
        if seen == {s.hit.test for s in finished if self._is_complete(s.run)}:
            return "known", ""
        how = f"{INVENTORY}, or pass --complete"
        if not any(s.hit.is_whole for s in ran):
            gap = "the pattern is only part of a name, and may cover tests that did not run"
            return "", f"{gap}; {how if finished else INVENTORY}"
        if evidence.longer_names:
            return (
                "",
                f"it also skips {some(evidence.longer_names)}, with no result; {how}",
            )
        if evidence.skips.shape.match != "id" and not any(
            s.hit.is_whole for s in finished
        ):
            return (
                "",
                f"the run was cut short, perhaps before longer names; {INVENTORY}",
            )
        return "assumed", ""

    def _is_complete(self, run: Run) -> bool:
        name = re.split(r"[/!]", run.source)[-1]
        return any(
            fnmatchcase(x, glob)
            for glob in self.policy.complete
            for x in (name, run.source)
        )

    def _passes(self) -> str:
        text = count(len(self.counted), "pass")
        if len(self.tests) > 1:
            text += f" of {count(len(self.tests), 'test')}"
        if seconds := [
            s.record.seconds for s in self.counted if s.record.seconds is not None
        ]:
            text += f", {'' if len(seconds) == 1 else 'at most '}{max(seconds):.2f} s"
        if found := sorted({s.run.version for s in self.counted} - {""}):
            text += f", version {some(found, 2)}"
        return text


def lists_only(run: Run) -> bool:
    """Whether a run only lists tests, as ``--collect-only`` does."""
    return bool(run.inventory) and run.format != "skiplist"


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
    return f" ({line[:117] + '...' if len(line) > 120 else line})" if line else ""


def day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(max(seconds, 0)))
