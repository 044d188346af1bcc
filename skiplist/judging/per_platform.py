"""How one entry stands on one platform: whether all its tests are in sight, and proven."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from skiplist.judging import rules
from skiplist.judging.evidence import Evidence, Sighting
from skiplist.judging.policy import Policy
from skiplist.judging.proof import Proof, Prover, trouble
from skiplist.judging.rules.coverage import Sight
from skiplist.judging.steps import Objection, Step, first_objection
from skiplist.model import versions
from skiplist.model.ids import split
from skiplist.model.results import FAILURES, Run
from skiplist.wording import count, some

State = Literal[
    "passed", "flaky", "partial", "failing", "recovering", "unproven", "absent", "no results"
]  # fmt: skip
_WORST_FIRST: tuple[State, ...] = ("flaky", "failing", "recovering", "unproven")


class Standing(Struct, frozen=True):
    """How an entry stands on one platform."""

    state: State
    detail: str
    """The evidence in a few words, or what is missing."""
    step: Step = ""
    outcomes: dict[str, int] = {}
    passed: frozenset[str] = frozenset()
    """The tests that are proven to pass."""
    coverage: bool = False
    """Whether the results are known to show every test that it covers there."""
    streak: tuple[int, int] = (0, 0)
    """Of the test that is furthest from its proof: the passes that count, and how many it takes."""
    sightings: Sequence[Sighting] = ()

    @property
    def past(self) -> str:
        failures = sum(n for outcome, n in self.outcomes.items() if outcome in FAILURES)
        passes, (have, needed) = self.outcomes.get("passed", 0), self.streak
        told = f"{count(passes, 'pass')}, {count(failures, 'failure')}, streak {have:,}"
        return f"{told} ({needed:,} needed)" if passes or failures else ""


class Weighing:
    """Weighs the evidence of one entry on one platform."""

    def __init__(self, evidence: Evidence, policy: Policy, platform: str) -> None:
        self.evidence, self.policy, self.platform = evidence, policy, platform
        self.prover = Prover(evidence, policy, platform)
        self.sightings = [
            s
            for s in evidence.sightings
            if self._is_here(s.runs[0]) or self._is_stray(s)
        ]
        own = [x for x in evidence.covers if x[0].platform == platform]
        self.experiment = own[-1] if own else None
        self.inventories: Sequence[Run] = ()
        self.no_inventory: Objection | None = None
        """Why the inventories that there are will not do."""
        if evidence.inventories:
            sound = []
            for run in filter(self._is_here, evidence.inventories):
                if run.inventory != "markers" and (
                    objection := self._against_inventory(run)
                ):
                    self.no_inventory = objection
                else:
                    sound.append(run)
            self.inventories, objection = self.prover.sift(sound, "inventory")
            self.no_inventory = objection or self.no_inventory

    def _is_here(self, run: Run) -> bool:
        """An inventory with no label serves every platform."""
        return run.platform == self.platform or (not run.platform and run.lists_only)

    def _is_stray(self, sighting: Sighting) -> bool:
        """Whether it is a failure with no known platform, which counts on every one."""
        run = sighting.runs[0]
        if sighting.outcome not in FAILURES or run.platform in self.evidence.platforms:
            return False
        is_guess = run.has_guessed_platform and not self.evidence.setting.has_platforms
        return not run.platform or is_guess

    def _against_inventory(self, run: Run) -> Objection | None:
        if run.inventory == "filtered" and not self._is_vouched_for(run):
            return "a GoogleTest listing may have been filtered", "listing"
        if run.inventory == "names" and self.evidence.unlisted:
            return (
                f"the listing lacks {some(self.evidence.unlisted)}, which its file defines",
                "verify",
            )
        return None

    def standing(self, tests: dict[str, str]) -> Standing:
        """``tests`` are those that it covers on any platform, each with its full id."""
        if not self.sightings:
            return self._nothing()
        # A site may well cover other tests on another platform.
        own = (s.test for s in self.sightings) if self.experiment else tests
        by_test: dict[str, list[Sighting]] = {test: [] for test in own}
        outcomes: dict[str, int] = {}
        for sighting in self.sightings:
            by_test[sighting.test].append(sighting)
            outcomes[sighting.outcome] = outcomes.get(sighting.outcome, 0) + len(
                sighting.runs
            )
        by_state: dict[State, dict[str, Proof]] = {}
        streaks = []
        for test, sightings in by_test.items():
            proof = self.prover.prove(sightings)
            streaks.append(proof.streak)
            by_state.setdefault(proof.state, {})[test] = proof
        weakest = max(streaks, key=lambda streak: streak[1] - streak[0])
        passed = by_state.get("passed", {})
        gap = self._gap()
        facts = outcomes, frozenset(passed), not gap, weakest, self.sightings
        for state in _WORST_FIRST:
            if found := by_state.get(state):
                test = max(found, key=lambda test: _gravity(by_test[test]))
                detail, step = found[test].detail, found[test].step
                if state == "unproven" and not any(
                    s.outcome != "collected" for s in by_test[test]
                ):
                    detail, step = self._trouble() or (detail, step)
                if len(by_test) > 1:
                    some_of = f"{len(found)} of {count(len(by_test), 'test')}"
                    detail = f"{some_of}, such as {split(tests[test])[1]}: {detail}"
                state = "partial" if state == "failing" and passed else state
                return Standing(state, detail, step, *facts)
        if gap:
            lack, step = gap
            return Standing("unproven", f"{_passes(passed)}, but {lack}", step, *facts)
        return Standing("passed", _passes(passed), "", *facts)

    def _nothing(self) -> Standing:
        evidence = self.evidence
        if self.experiment:
            objection = self._gap() or self.prover.sift(self.experiment[:1], "run")[1]
            if objection:
                return Standing("unproven", *objection)
            return Standing("absent", "it is not active")
        if self.inventories and not (evidence.rivals or evidence.entry._site):
            has_markers = any(run.inventory == "markers" for run in self.inventories)
            if has_markers or not (evidence.may_be_marker or evidence.marker):
                return Standing("absent", "it matches no test in the inventory")
            detail = "it matches no name, but may be a marker"
            return Standing("unproven", detail, "verify")
        if objection := self._trouble() or self.no_inventory:
            return Standing("unproven", *objection)
        return Standing("no results", "no results", "verify")

    def _trouble(self) -> Objection | None:
        for run, record in self.evidence.troubles:
            if self._is_here(run):
                return (
                    f"{record.test} {trouble(record.outcome, record.message)}",
                    "collect",
                )
        return None

    def _gap(self) -> Objection | None:
        """Return why the entry may cover more tests than those seen, or None if it cannot."""
        if self.experiment:
            return (doubt, "") if (doubt := self.experiment[1].doubt) else None
        own = [s for s in self.sightings if not s.is_longer_name]
        if not own:
            return "no test of just that name has a result", "verify"
        if all(s.is_exact for s in own):
            return None
        tests = {s.test for s in own}
        sight = Sight(
            self.evidence,
            own,
            tests,
            tests <= self._listed("markers", "names", "filtered"),
            tests <= self._listed("markers"),
            self._is_complete if self.policy.complete else None,
        )
        if objection := first_objection(rules.MISSING_TESTS, sight):
            return objection
        for proves in rules.COVERAGE_PROOFS:
            if proves(sight):
                return None
        return self.no_inventory or first_objection(rules.COVERAGE_GAPS, sight)

    def _listed(self, *kinds: str) -> set[str]:
        """The tests that it covers in the inventories of these kinds."""
        if not self.inventories:
            return set()
        runs = {run for run in self.inventories if run.inventory in kinds}
        return {s.test for s in self.sightings if not runs.isdisjoint(s.runs)}

    def _is_vouched_for(self, run: Run) -> bool:
        return _is_named(run.origin or run.source, self.policy.complete)

    def _is_complete(self, sighting: Sighting) -> bool:
        """Whether --complete holds for a result. It never does for a run that was cut short."""
        runs = () if sighting.outcome == "collected" else reversed(sighting.runs)
        return any(
            not run.cut_short
            and self.evidence.is_whole_in(run)
            and self._is_vouched_for(run)
            and self.prover.sift([run], "result")[0]
            for run in runs
        )


def _gravity(sightings: list[Sighting]) -> tuple[bool, bool]:
    """A crash or a hang is named before other failures, as it costs a whole run."""
    outcomes = {sighting.outcome for sighting in sightings}
    return "crashed" in outcomes, "timeout" in outcomes


def _passes(proofs: dict[str, Proof]) -> str:
    counted = [sighting for proof in proofs.values() for sighting in proof.counted]
    passes = sum(len(sighting.runs) for sighting in counted)
    text = count(passes, "pass")
    if len(proofs) > 1:
        text += f" of {count(len(proofs), 'test')}"
    if times := [s.record.seconds for s in counted if s.record.seconds is not None]:
        text += f", {'at most ' * (passes > 1)}{max(times):.2f} s"
    if seen := {run.version for s in counted for run in s.runs} - {""}:
        first, last = _ends(frozenset(seen))
        text += (
            f", versions {first} to {last}" if first != last else f", version {first}"
        )
    if past := [proof.detail for proof in proofs.values() if proof.detail]:
        others = (
            f", and those of {count(len(past) - 1, 'more test')}" if past[1:] else ""
        )
        text += f", after {past[0]}{others}"
    return text


@lru_cache(maxsize=256)
def _ends(seen: frozenset[str]) -> tuple[str, str]:
    """The lowest version and the highest."""
    ordered = sorted(
        seen, key=lambda x: (not versions.parse(x), versions.parse(x) or x, x)
    )
    return ordered[0], ordered[-1]


@lru_cache(maxsize=1024)
def _is_named(source: str, globs: tuple[str, ...]) -> bool:
    name = re.split(r"[/!]", source)[-1]
    return any(fnmatchcase(x, glob) for glob in globs for x in (name, source))
