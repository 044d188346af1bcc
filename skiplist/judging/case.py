"""One entry, weighed on each of its platforms, and the platforms that it needs."""

from collections.abc import Iterable

from msgspec.structs import replace

from skiplist.judging.evidence import Evidence
from skiplist.judging.per_platform import State, Weighing
from skiplist.judging.policy import Policy
from skiplist.judging.rules import holds
from skiplist.judging.ruling import Ruling, Verdict, by_platform
from skiplist.judging.steps import STEPS, Step
from skiplist.model.motives import Quote


class Case:
    def __init__(self, evidence: Evidence, policy: Policy) -> None:
        self.evidence, self.policy = evidence, policy
        self.tests = {s.test: s.record.test for s in evidence.sightings}
        self.standings = {
            p: Weighing(evidence, policy, p).standing(self.tests)
            for p in evidence.platforms
        }
        self.states = {standing.state for standing in self.standings.values()}
        required = tuple(filter(policy.require.__contains__, evidence.platforms))
        self.needs = self.required = required or evidence.platforms
        self.named: dict[str, Quote] = {}
        """The platforms that it needs because of what is said about it."""
        if evidence.motive.platforms or evidence.motive.systems:
            self._add_named_needs()

    def _add_named_needs(self) -> None:
        evidence = self.evidence
        own = (x for x in evidence.motive.platforms if x.name in self.standings)
        self.named = {quote.name: quote for quote in own}
        proven = self.support("passed", "absent").systems
        for quote in (x for x in evidence.motive.systems if x.name not in proven):
            # Any platform of a system will do, and best one that is needed anyway.
            able = evidence.setting.platforms_of[quote.name]
            likely = *self.named, *self.needs, *evidence.platforms
            if platform := next(filter(able.__contains__, likely), None):
                self.named.setdefault(platform, quote)
        self.needs = tuple(dict.fromkeys([*self.needs, *self.named]))

    def support(self, *states: State) -> holds.Support:
        """Return the platforms where it stands in one of these ways, and their systems."""
        platforms = [
            p for p, standing in self.standings.items() if standing.state in states
        ]
        systems = [
            quote.name
            for quote in self.evidence.motive.systems
            if any(self._is_from(quote.name, platform) for platform in platforms)
        ]
        return holds.Support(
            self.evidence, self.policy, platforms, systems, self.tests.values()
        )

    def _is_from(self, system: str, platform: str) -> bool:
        """Return whether it stands as it does on a platform by the runs of one system alone."""
        evidence, whole = self.evidence, self.standings[platform]
        if platform in evidence.setting.platforms_of[system]:
            return True
        part = replace(
            evidence,
            sightings=[
                s
                for s in evidence.sightings
                if s.outcome != "passed" or s.runs[0].system == system
            ],
            inventories=[run for run in evidence.inventories if run.system == system],
            covers=[
                (run, cover) for run, cover in evidence.covers if run.system == system
            ],
        )
        own = Weighing(part, self.policy, platform).standing(self.tests)
        return whole.state != "no results" and (own.state, own.passed) == (
            whole.state,
            whole.passed,
        )

    def told(self, *states: State, among: Iterable[str] | None = None) -> str:
        """Return what holds on the platforms where it stands in one of these ways."""
        standings, platforms = (
            self.standings,
            self.standings if among is None else among,
        )
        own = (p for state in states for p in platforms if standings[p].state == state)
        return by_platform((p, standings[p].detail) for p in own)

    @property
    def needed_states(self) -> set[State]:
        return {self.standings[platform].state for platform in self.needs}

    @property
    def passes_so_far(self) -> bool:
        """Whether some of its tests have a pass that counts, and none has failed."""
        has_pass = any(x.passed or x.streak[0] for x in self.standings.values())
        return has_pass and self.states.isdisjoint(
            ("flaky", "failing", "partial", "recovering")
        )

    def ruling(self, verdict: Verdict, cause: str, step: Step = "") -> Ruling:
        evidence = self.evidence
        facts = self.standings, self.needs, self.tests, evidence.date, evidence.doubt
        return Ruling(evidence.entry, verdict, cause, step, *facts, evidence.motive)

    def unverified(self, cause: str) -> Ruling:
        """Return a ruling with the first step that one of its platforms asks for."""
        steps = {
            standing.step
            for platform, standing in self.standings.items()
            if platform in self.needs or standing.state == "recovering"
        }
        step: Step = (
            next(filter(steps.__contains__, STEPS), "") if self.needs else "verify"
        )
        return self.ruling("unverified", cause, step)
