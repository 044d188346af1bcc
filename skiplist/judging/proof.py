"""Whether the results of one test on one platform prove that it passes."""

import time
from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct

from skiplist.judging.evidence import Evidence, Sighting
from skiplist.judging.steps import Step
from skiplist.judging.streaks import AFTER_A_FAILURE, Past
from skiplist.model import versions
from skiplist.model.entries import Entry, sounds_flaky
from skiplist.model.results import FAILURES, Run
from skiplist.wording import clipped, count, first_line, some


class Policy(Struct, frozen=True):
    """What counts as proof."""

    require: tuple[str, ...] = ()
    min_passes: int | None = None
    timeout: float = 600
    complete: tuple[str, ...] = ()
    """Globs for the result files that hold every test that the entries select."""


class Proof(Struct, frozen=True):
    state: Literal["passed", "flaky", "failing", "recovering", "unproven"]
    """``recovering``: it has failed, and has not yet passed often enough since."""
    detail: str = ""
    step: Step = ""
    counted: list[Sighting] = []
    lacking: int = 0
    """How many more passes it needs."""


Objection = tuple[str, Step]


def usual_passes(entry: Entry, policy: Policy) -> int:
    return policy.min_passes or (AFTER_A_FAILURE if sounds_flaky(entry.reason) else 1)


class Prover:
    """Weighs the tests of one entry on one platform."""

    def __init__(self, evidence: Evidence, policy: Policy, platform: str) -> None:
        self.evidence, self.policy, self.platform = evidence, policy, platform
        self.usual = usual_passes(evidence.entry, policy)

    def prove(self, sightings: list[Sighting]) -> Proof:
        passes, good, failures, findings = [], [], [], []
        objection = None
        for sighting in _each_once(sightings) if len(sightings) > 1 else sightings:
            if sighting.record.caveat == "finding":
                findings.append(sighting.run)
            if sighting.outcome in FAILURES:
                failures.append(sighting)
            elif sighting.outcome == "passed":
                passes.append(sighting)
                if found := self._objection(sighting):
                    objection = found
                else:
                    good.append(sighting)
        if findings and good:
            # What verify found goes unseen in any other run, so only verify undoes it.
            since = Past(findings, ())
            good = [s for s in good if s.run.confirmed and since.precedes(s.run)]
        if failures:
            return self._after(failures, passes, good, sightings, objection)
        if len(good) >= self.usual:
            return Proof("passed", counted=good)
        lacking = self.usual - len(good)
        if good:
            cause = "" if self.policy.min_passes else " as its reason says it is flaky"
            objection = (
                f"{count(len(good), 'pass')} of the {self.usual} needed{cause}",
                "verify",
            )
        elif findings or not objection:
            objection = _no_pass(sightings)
        detail, step = objection or ("", "")
        return Proof("unproven", detail, step, lacking=lacking)

    def _after(
        self,
        failures: list[Sighting],
        passes: list[Sighting],
        good: list[Sighting],
        every: list[Sighting],
        objection: Objection | None,
    ) -> Proof:
        rerun = any(s.outcome == "flaky" for s in failures)
        own = [s.run for s in passes if not s.twin]
        past = Past([s.run for s in failures], own, rerun)
        least = self.policy.min_passes or AFTER_A_FAILURE
        have, needed = past.streak([s.run for s in good], self.usual, least)
        last = max(reversed(failures), key=lambda s: s.run.time or 0)
        told = _told(last)
        if len(failures) > 1 or passes:
            told = f"{count(len(failures), 'failure')}{_when(last.run)}, {told}"
        if have >= needed:
            counted = [s for s in good if past.is_answered_by(s.run)]
            return Proof("passed", told, counted=counted)
        lacking = needed - have
        runs = [s.run for s in (*failures, *passes)]
        is_ordered = all(run.time for run in runs) or all(run.version for run in runs)
        if past.between and not (have or is_ordered):
            detail = f"{told}; nothing shows that its passes are later than {last.run.source}"
            return Proof("flaky", detail, "order", lacking=lacking)
        streak = f"{told}; {count(have, 'pass')} since, of the {needed} needed"
        if past.is_flaky:
            detail = streak if passes else told
            return Proof("flaky", detail, "verify" if have else "", lacking=lacking)
        if not any(s.outcome != "collected" and past.precedes(s.run) for s in every):
            return Proof("failing", told, lacking=lacking)
        if objection and not have:
            return Proof(
                "recovering", f"{told}; {objection[0]}", objection[1], lacking=lacking
            )
        return Proof("recovering", streak, "verify", lacking=lacking)

    def _objection(self, sighting: Sighting) -> Objection | None:
        """Why a pass does not count."""
        evidence, record = self.evidence, sighting.record
        if evidence.rivals:
            return (
                f"several files in the results fit its key ({some(evidence.rivals)})",
                "twin",
            )
        if sighting.twin:
            return f"the pass of {record.test} may be from {sighting.twin}", "twin"
        if record.caveat == "unsettled":
            return (
                "it passed, but that run of verify was stopped before it was sure",
                "verify",
            )
        if record.seconds and record.seconds > self.policy.timeout / 2:
            limit = f"{self.policy.timeout:g} s"
            return (
                f"its pass took {record.seconds:,.0f} s, over half of the limit of {limit}",
                "timeout",
            )
        return self.against(sighting.run, "pass")

    def against(self, run: Run, what: str) -> Objection | None:
        """Why a run's passes, or its inventory, prove nothing."""
        evidence, span = self.evidence, self.evidence.versions
        if device := evidence.no_device.get((run, self.platform)):
            return (
                f"no test in {run.source} is for {device}, which may have been down",
                "device",
            )
        if evidence.date and run.date and run.date < evidence.date.time:
            when = (
                _day(run.date)
                + ", at the earliest of a time with no zone" * run.is_local
            )
            entry = "this shallow clone" if evidence.date.is_shallow else "the entry"
            detail = f"its {what} ({when}) is older than {entry} ({_day(evidence.date.time)})"
            return detail, "fetch" if evidence.date.is_shallow else "verify"
        if span and not versions.within(run.version, span):
            detail = f"its list is for versions {span}, and the {what} has none"
            return detail, "version"
        return None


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
    if len({s.run.format for s in sightings} - {"skiplist"}) < 2:
        return sightings
    passing = {s.run.folders for s in sightings if s.outcome == "passed"}
    groups: dict[object, list[Sighting]] = defaultdict(list)
    for s in sightings:
        if s.run.format == "skiplist":
            groups[id(s)].append(s)
        elif s.outcome == "passed":
            groups[s.run.artifact, s.run.version].append(s)
        elif s.outcome in FAILURES and s.run.folders not in passing:
            groups[s.run.folders, s.run.version].append(s)
        else:
            groups[id(s)].append(s)
    kept: list[Sighting] = []
    for group in groups.values():
        formats = Counter((s.run.time is not None, s.run.format) for s in group)
        best = max(formats, key=lambda key: (formats[key], key))
        kept += (s for s in group if (s.run.time is not None, s.run.format) == best)
    return kept


def _told(sighting: Sighting) -> str:
    what = "passed only on a rerun" if sighting.outcome == "flaky" else sighting.outcome
    return what + aside(sighting.record.message)


def _when(run: Run) -> str:
    facts = [run.version, _day(run.time)[:10] if run.time else ""]
    return f", last on {' of '.join(filter(None, facts))}" if any(facts) else ""


def aside(message: str) -> str:
    line = first_line(message)
    return f" ({clipped(line, 240)})" if line else ""


def _day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(max(seconds, 0)))
