"""Whether the results of one test on one platform prove that it passes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skiplist.judging import rules
from skiplist.judging.evidence import Evidence, Sighting
from skiplist.judging.policy import Policy
from skiplist.judging.steps import Objection, Step
from skiplist.judging.streaks import AFTER_A_FAILURE, Past
from skiplist.model.results import FAILURES, Outcome, Run
from skiplist.wording import clipped, count, first_line, moment


class Proof(Struct, frozen=True, gc=False):
    state: Literal["passed", "flaky", "failing", "recovering", "unproven"]
    """``recovering``: it has failed, and has not yet passed often enough since."""
    detail: str = ""
    step: Step = ""
    counted: list[Sighting] = []
    streak: tuple[int, int] = (0, 0)
    """The passes that count, and how many it takes."""

    @property
    def lacking(self) -> int:
        return max(self.streak[1] - self.streak[0], 0)


class Prover:
    """Weighs the tests of one entry on one platform."""

    def __init__(self, evidence: Evidence, policy: Policy, platform: str) -> None:
        self.evidence, self.policy, self.platform = evidence, policy, platform
        self._suspicion = ""
        """Why its tests need a streak though they have not failed."""
        for rule in rules.SUSPICIONS:
            self._suspicion = self._suspicion or rule(evidence)
        least = AFTER_A_FAILURE if self._suspicion else 0
        self.usual = policy.min_passes or max(policy.floor, least)

    def prove(self, sightings: list[Sighting]) -> Proof:
        passes, good, failures = [], [], []
        findings: list[Run] = []
        objection = None
        for sighting in _each_once(sightings) if len(sightings) > 1 else sightings:
            if sighting.record.caveat == "finding":
                findings += sighting.runs
            if sighting.outcome in FAILURES:
                failures.append(sighting)
            elif sighting.outcome == "passed":
                passes.append(sighting)
                runs, found = self._sift(sighting)
                objection = found or objection
                good += _in(sighting, runs)
        if findings and good:
            # What verify found goes unseen in any other run, so only verify undoes it.
            since = Past(findings, ())
            later = ((s, since.after([r for r in s.runs if r.confirmed])) for s in good)
            good = [own for s, runs in later for own in _in(s, runs)]
        if failures:
            return self._after(failures, passes, good, sightings, objection)
        have = len(_runs(good))
        if have >= self.usual:
            return self._passed("", good, (have, self.usual))
        if good:
            is_set = self.policy.min_passes or self.usual == self.policy.floor
            cause = "" if is_set else self._suspicion
            objection = (
                f"{count(have, 'pass')} of the {self.usual} needed{cause}",
                "verify",
            )
        elif findings or not objection:
            objection = _no_pass(sightings)
        detail, step = objection or ("", "")
        return Proof("unproven", detail, step, streak=(have, self.usual))

    def _after(
        self,
        failures: list[Sighting],
        passes: list[Sighting],
        good: list[Sighting],
        every: list[Sighting],
        objection: Objection | None,
    ) -> Proof:
        rerun, failed = any(s.outcome == "flaky" for s in failures), _runs(failures)
        past = Past(failed, _runs(s for s in passes if not s.twin), rerun)
        counted = [own for s in good for own in _in(s, past.answers(s.runs))]
        least = self.policy.min_passes or AFTER_A_FAILURE
        have, needed = streak = past.streak(_runs(counted), self.usual, least)
        latest = max(reversed(failed), key=lambda run: run.time or 0)
        told = _told(next(s for s in reversed(failures) if latest in s.runs))
        if len(failed) > 1 or passes:
            told = f"{count(len(failed), 'failure')}{_when(latest)}, {told}"
        if have >= needed:
            return self._passed(told, counted, streak)
        if past.between and not have:
            runs = failed + _runs(passes)
            if not (all(run.time for run in runs) or all(run.version for run in runs)):
                detail = f"{told}; nothing shows that its passes are later than {latest.source}"
                return Proof("flaky", detail, "order", streak=streak)
        so_far = f"{told}; {count(have, 'pass')} since, of the {needed} needed"
        if past.is_flaky:
            detail = so_far if passes else told
            return Proof("flaky", detail, "verify" if have else "", streak=streak)
        others = (
            s for s in every if s.outcome != "collected" and s.outcome not in FAILURES
        )
        if not past.after(_runs(others)):
            return Proof("failing", told, streak=streak)
        if objection and not have:
            return Proof(
                "recovering", f"{told}; {objection[0]}", objection[1], streak=streak
            )
        return Proof("recovering", so_far, "verify", streak=streak)

    def _passed(
        self, detail: str, counted: list[Sighting], streak: tuple[int, int]
    ) -> Proof:
        for rule, step in rules.STREAK_RULES.items():
            if why := rule(counted, self.evidence):
                return Proof("unproven", why, step, streak=streak)
        return Proof("passed", detail, counted=counted, streak=streak)

    def _sift(self, sighting: Sighting) -> tuple[Sequence[Run], Objection | None]:
        """Return the runs whose pass counts, and why another does not."""
        for rule, step in rules.PASS_RULES.items():
            if why := rule(sighting, self.evidence, self.policy):
                return (), (why, step)
        return self.sift(sighting.runs, "pass")

    def sift(
        self, runs: Sequence[Run], what: str
    ) -> tuple[Sequence[Run], Objection | None]:
        """Return the runs whose passes, or inventory, prove something; and why others do not."""
        objection: Objection | None = None
        for rule, step in rules.RUN_RULES.items():
            if rejection := rule(runs, self.evidence, self.platform, what):
                rejected = set(rejection.runs)
                runs = [run for run in runs if run not in rejected]
                objection = objection or (rejection.why, step)
        return runs, objection


def _in(sighting: Sighting, runs: Sequence[Run]) -> list[Sighting]:
    """A sighting in some of its runs, if any."""
    if len(runs) == len(sighting.runs):
        return [sighting]
    return [replace(sighting, runs=runs)] if runs else []


def _runs(sightings: Iterable[Sighting]) -> list[Run]:
    runs: list[Run] = []
    for sighting in sightings:
        runs += sighting.runs
    return runs


def _no_pass(sightings: list[Sighting]) -> Objection:
    for sighting in sightings:
        if sighting.record.caveat == "finding":
            is_late = sighting.outcome == "collected"
            return sighting.record.message, "confirm-timeout" if is_late else ""
    for sighting in sightings:
        if sighting.outcome != "collected":
            told = _told(sighting)
            return f"{told}, which proves nothing; it has to run and pass", ""
    doubts = (s.record.message for s in sightings if s.record.message)
    return next(doubts, "no finished result"), "verify"


def _each_once(sightings: list[Sighting]) -> list[Sighting]:
    """Count a result once where an artifact has the same run in several formats."""
    if len({s.runs[0].format for s in sightings} - {"skiplist"}) < 2:
        return sightings
    every = [(s, run) for s in sightings for run in s.runs]
    # Recorded artifacts may have the same folders, and yet be of different nights.
    passing = {
        (r.origin and r.artifact, r.folders) for s, r in every if s.outcome == "passed"
    }
    groups: dict[object, list[tuple[Sighting, Run]]] = defaultdict(list)
    for s, run in every:
        place, key = (run.origin and run.artifact, run.folders), object()
        if run.format != "skiplist" and s.outcome == "passed":
            key = run.artifact, run.version
        elif (
            run.format != "skiplist" and s.outcome in FAILURES and place not in passing
        ):
            key = place, run.version
        groups[key].append((s, run))
    kept: list[Sighting] = []
    for group in groups.values():
        kinds = [(run.time is not None, run.format) for _, run in group]
        formats = Counter(kinds)
        best = max(formats, key=lambda kind: (formats[kind], kind))
        chosen = compress(group, map(best.__eq__, kinds))
        kept += (replace(s, runs=[run]) for s, run in chosen)
    return kept


def _told(sighting: Sighting) -> str:
    what = "passed only on a rerun" if sighting.outcome == "flaky" else sighting.outcome
    return what + aside(sighting.record.message)


def _when(run: Run) -> str:
    facts = [run.version, moment(run.time)[:10] if run.time else ""]
    return f", last on {' of '.join(filter(None, facts))}" if any(facts) else ""


def trouble(outcome: Outcome, message: str) -> str:
    """What became of a file that gave no tests."""
    what = "was skipped whole" if outcome == "skipped" else "failed to collect"
    return what + aside(message)


def aside(message: str) -> str:
    line = first_line(message)
    return f" ({clipped(line, 240)})" if line else ""
