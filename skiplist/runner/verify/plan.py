"""What the lists and the results so far ask of each test that ``verify`` collects."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from skiplist.judging.case import Case
from skiplist.judging.evidence import Evidence, Sighting, meaning
from skiplist.judging.per_platform import Weighing
from skiplist.judging.policy import Policy
from skiplist.judging.proof import Prover
from skiplist.judging.rules import HOLDS
from skiplist.judging.steps import first_objection
from skiplist.matching.kinds.base import Hit, Rule
from skiplist.model.entries import Entry
from skiplist.model.machines import system_of
from skiplist.model.results import Record, Run
from skiplist.project.list_matcher import ListMatcher
from skiplist.runner.verify.catalogue import Test


class Plan:
    """``matcher`` has the lists' entries that apply here, and ``due`` all that is to be verified.

    Sites are not matched, since an experiment finds their tests. No test of a ``deliberate``
    entry is run, even if another entry covers it too.
    """

    def __init__(
        self,
        matcher: ListMatcher,
        due: Mapping[Entry, Evidence],
        policy: Policy,
        platform: str,
        deliberate: Collection[Entry],
        sys_platform: str,
    ) -> None:
        self._deliberate, self._system = deliberate, system_of(sys_platform)
        self._matcher, self._policy, self.platform = matcher, policy, platform
        self.due = {r: due[r.entry] for r in matcher.rules if r.entry in due}
        self._has_prefixes = any(rule.may_be_prefix for rule in self.due)
        self._evidence = due
        self._hits: dict[str, list[Hit]] = {}
        self._earlier: dict[Entry, dict[str, list[Sighting]]] = {}

    def hits(self, test: Test) -> list[Hit]:
        if test.id not in self._hits:
            self._hits[test.id] = self._matcher.match(
                test.id, test.keywords, _path(test)
            )
        return self._hits[test.id]

    def passes_needed(self, test: Test, version: str) -> int:
        """How often it has to pass now, for the most demanding entry. 0 if none is due."""
        hits = self.hits(test)
        if any(hit.rule.entry in self._deliberate for hit in hits):
            return 0
        if not hits and self._has_prefixes:  # its runner may skip it all the same
            hits = self._matcher.prefixes_of(test.id, _path(test))
        own = (hit for hit in hits if hit.rule in self.due)
        return max(
            (self.passes_for(x.rule.entry, x.test, version) for x in own), default=0
        )

    def passes_for(self, entry: Entry, test: str, version: str) -> int:
        """The same for one entry. ``test`` is spelled as in its sightings."""
        now = Run("", "skiplist", time=time.time(), version=version, confirmed=True)
        one_more = Sighting(test, Record(test, "passed"), [now], "passed")
        prover = Prover(self._evidence[entry], self._policy, self.platform)
        proof = prover.prove([*self._sightings(entry)[test], one_more])
        # If a failure has no time or version, no number of passes outweighs it.
        return 1 if proof.step == "order" else 1 + proof.lacking

    def _sightings(self, entry: Entry) -> dict[str, list[Sighting]]:
        if entry not in self._earlier:
            by_test = self._earlier[entry] = defaultdict(list)
            weighing = Weighing(self._evidence[entry], self._policy, self.platform)
            for sighting in weighing.sightings:
                by_test[sighting.test].append(sighting)
        return self._earlier[entry]

    def is_kept(self, test: Test) -> bool:
        entries = (rule.entry for rule in self._applied(test))
        return any(entry.keep or entry in self._deliberate for entry in entries)

    def is_pass(self, record: Record) -> bool:
        actions = [self._matcher.action(hit.rule) for hit in self._hits[record.test]]
        return meaning(record, max(actions, default="skip")) == "passed"

    @cached_property
    def going(self) -> set[Rule]:
        """The entries that lack nothing but passes on this platform."""
        return {rule for rule, evidence in self.due.items() if self._would_go(evidence)}

    def _would_go(self, evidence: Evidence) -> bool:
        case = Case(evidence, self._policy)
        support, systems = case.support("passed"), evidence.setting.platforms_of
        here = [x for x in systems if self.platform in systems[x] or x == self._system]
        support.platforms = [*support.platforms, self.platform]
        support.systems = [*support.systems, *here]
        # Another platform of a system is not needed, if this one has it.
        spared = {p for p, quote in case.named.items() if quote.name in here}
        needs = {*case.needs} - (spared - {*case.required})
        return not (evidence.doubt or first_objection(HOLDS, support)) and all(
            standing.state == "passed"
            or (
                p not in needs
                and standing.state in ("no results", "unproven", "absent")
            )
            for p, standing in case.standings.items()
            if p != self.platform
        )

    def lifted(
        self, tests: Collection[Test], sound: Collection[str], among: Iterable[Rule]
    ) -> list[str]:
        """The tests that would run again after removing each entry whose tests all passed."""
        going = set(among)
        for test in tests:
            if test.id not in sound:
                going.difference_update(hit.rule for hit in self.hits(test))
        applied = ((test.id, self._applied(test)) for test in tests)
        return [test for test, rules in applied if rules and going.issuperset(rules)]

    def company(self, tests: Iterable[Test]) -> tuple[list[str], list[str]]:
        """The tests that no entry skips, and those of them that are expected to fail."""

        def is_skipped(test: Test) -> bool:
            actions = map(self._matcher.action, self._applied(test))
            return any(action != "xfail" for action in actions)

        running = [test for test in tests if test.selected and not is_skipped(test)]
        return [t.id for t in running], [t.id for t in running if self._applied(t)]

    def _applied(self, test: Test) -> list[Rule]:
        return [hit.rule for hit in self.hits(test) if not hit.rule.entry.lost]


def _path(test: Test) -> str | None:
    """Return a test's file, unless that is on another host alone."""
    return test.path if os.path.exists(test.path) else None
