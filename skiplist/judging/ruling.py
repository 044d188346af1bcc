"""``Ruling``: an entry's verdict, with the evidence behind it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from skiplist.judging.per_platform import Standing
from skiplist.judging.steps import STEPS, Step
from skiplist.model.entries import Date, Entry
from skiplist.model.motives import PLAIN, Motive, Quote
from skiplist.wording import some

Verdict = Literal["stale", "dead", "partial", "flaky", "failing", "unverified", "kept"]
"""In the order in which reports show them."""


class Ruling(Struct, frozen=True):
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
    motive: Motive = PLAIN
    is_held: bool = False
    """Its tests pass, and it stays only because of why it is there."""
    on_trust: Quote | None = None
    """The place that it names, if it goes though no pass is known to be from there."""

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
        return by_platform((p, s.past) for p, s in self.standings.items() if s.past)

    @property
    def has_results(self) -> bool:
        return any(s.state != "no results" for s in self.standings.values())


def by_platform(facts: Iterable[tuple[str, str]]) -> str:
    """What holds on each platform, said once for those that share it."""
    by_fact = defaultdict(list)
    for platform, fact in facts:
        by_fact[fact].append(platform)
    return "; ".join([_on(names) + fact for fact, names in by_fact.items()])


def _on(platforms: list[str]) -> str:
    if len(platforms) > 1:
        return f"on {some([p or 'unlabelled results' for p in platforms], 12)}: "
    return f"on {platforms[0]}: " if platforms[0] else ""
