"""From evidence to a verdict. Nothing here touches the disk."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from skiplist.judging.evidence import Evidence
from skiplist.judging.per_platform import Standing, State, Weighing
from skiplist.judging.proof import Policy
from skiplist.judging.steps import STEPS, Step
from skiplist.model.entries import Date, Entry
from skiplist.wording import some

Verdict = Literal["stale", "dead", "partial", "flaky", "failing", "unverified", "kept"]
"""In the order in which reports show them."""


class Ruling(Struct, frozen=True):
    """An entry's verdict, with the evidence behind it."""

    entry: Entry
    verdict: Verdict
    cause: str
    step: Step
    """What would get it further."""
    standings: dict[str, Standing]
    """For each platform that it applies to."""
    needs: tuple[str, ...]
    tests: dict[str, str]
    """The tests that it covers, each with its id as a result spells it."""
    date: Date | None = None
    doubt: str = ""
    """What keeps it whatever the results, such as a missing line of configuration."""

    @property
    def why(self) -> str:
        return f"{self.cause}; {STEPS[self.step]}." if self.step else f"{self.cause}."

    @property
    def platforms(self) -> dict[str, dict[str, int]]:
        return {p: s.outcomes for p, s in self.standings.items() if s.outcomes}

    @property
    def streaks(self) -> dict[str, tuple[int, int]]:
        return {p: s.streak for p, s in self.standings.items() if s.outcomes}

    @property
    def past(self) -> str:
        return _by_platform((p, s.past) for p, s in self.standings.items() if s.past)

    @property
    def has_results(self) -> bool:
        return any(s.state != "no results" for s in self.standings.values())


def judge(evidence: Evidence, policy: Policy) -> Ruling:
    platforms = evidence.platforms
    needs = tuple(filter(policy.require.__contains__, platforms)) or platforms
    tests = {s.test: s.record.test for s in evidence.sightings}
    standings = {p: Weighing(evidence, policy, p).standing(tests) for p in platforms}
    verdict, cause = _decide(evidence, standings, needs, len(tests))
    steps = {
        s.step for p, s in standings.items() if p in needs or s.state == "recovering"
    }
    step: Step = next(filter(steps.__contains__, STEPS), "") if needs else "verify"
    if verdict not in ("unverified", "flaky") or evidence.doubt:
        step = "draft" if verdict == "unverified" and evidence.is_draft else ""
    elif verdict == "flaky":
        step = next(s.step for s in standings.values() if s.state == "flaky")
    site = evidence.entry._site
    is_placed = evidence.has_platforms or policy.require
    if verdict == "stale" and site and site.elsewhere and not is_placed:
        verdict, step = "unverified", "elsewhere"
        cause += f", but {site.elsewhere}, and may be needed elsewhere"
    entry, date = evidence.entry, evidence.date
    return Ruling(
        entry, verdict, cause, step, standings, needs, tests, date, evidence.doubt
    )


def _decide(
    evidence: Evidence,
    standings: dict[str, Standing],
    needs: tuple[str, ...],
    tests: int,
) -> tuple[Verdict, str]:
    def told(*states: State, among: Iterable[str] = standings) -> str:
        own = (p for state in states for p in among if standings[p].state == state)
        return _by_platform((p, standings[p].detail) for p in own)

    if evidence.entry.keep:
        return "kept", "marked `skiplist: keep`"
    if evidence.entry.is_requirement:
        return (
            "kept",
            "it is taken for a requirement, as it tells of no defect or issue",
        )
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
        return "unverified", "no results"
    if "recovering" in states:  # on any platform, needed or not
        return "unverified", told("recovering")
    needed = {standings[platform].state for platform in needs}
    if evidence.entry._site:
        needed.discard("absent")  # where it is not active, it is not needed
        if not needed:
            return "unverified", told("absent", among=needs) + "; verify it where it is"
    if needed == {"absent"} and not any(s.outcomes for s in standings.values()):
        return "dead", told("absent", among=needs)
    if needed == {"passed"} and tests:
        return "stale", told("passed")
    return "unverified", told("passed", "unproven", "absent", "no results", among=needs)


def _by_platform(facts: Iterable[tuple[str, str]]) -> str:
    """What holds on each platform, said once for those that share it."""
    by_fact = defaultdict(list)
    for platform, fact in facts:
        by_fact[fact].append(platform)
    return "; ".join([_on(names) + fact for fact, names in by_fact.items()])


def _on(platforms: list[str]) -> str:
    if len(platforms) > 1:
        return f"on {some([p or 'unlabelled results' for p in platforms], 12)}: "
    return f"on {platforms[0]}: " if platforms[0] else ""
