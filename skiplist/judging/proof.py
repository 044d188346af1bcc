"""Whether the results of one test on one platform prove that it passes."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skiplist.judging.evidence import Evidence, Sighting
from skiplist.judging.steps import Step
from skiplist.judging.streaks import AFTER_A_FAILURE, Past
from skiplist.model import versions
from skiplist.model.entries import sounds_flaky
from skiplist.model.results import FAILURES, Outcome, Run
from skiplist.wording import clipped, count, first_line, some


class Policy(Struct, frozen=True):
    """What counts as proof."""

    require: tuple[str, ...] = ()
    min_passes: int | None = None
    timeout: float = 600
    complete: tuple[str, ...] = ()
    """Globs for the result files that hold every test that the entries select."""
    floor: int = 1
    """The configured ``min_passes``, which only ever raises what is needed."""

    @property
    def slow(self) -> float:
        """The most seconds that a pass may take."""
        return self.timeout / 2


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


Objection = tuple[str, Step]


def _suspicion(evidence: Evidence) -> str:
    """Why an entry's tests may be flaky."""
    if sounds_flaky(evidence.entry.reason):
        return " as its reason says it is flaky"
    site = evidence.entry._site
    # The suite's settings may make it strict, which an unexpected pass then shows.
    if (
        site
        and site.is_loose
        and not any(s.record.unexpected_pass for s in evidence.sightings)
    ):
        return " for an xfail that is not strict"
    return ""


class Prover:
    """Weighs the tests of one entry on one platform."""

    def __init__(self, evidence: Evidence, policy: Policy, platform: str) -> None:
        self.evidence, self.policy, self.platform = evidence, policy, platform
        doubtful = AFTER_A_FAILURE * bool(_suspicion(evidence))
        self.usual = policy.min_passes or max(policy.floor, doubtful)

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
            return Proof("passed", counted=good, streak=(have, self.usual))
        if good:
            is_set = self.policy.min_passes or self.usual == self.policy.floor
            cause = "" if is_set else _suspicion(self.evidence)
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
            return Proof("passed", told, counted=counted, streak=streak)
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

    def _sift(self, sighting: Sighting) -> tuple[Sequence[Run], Objection | None]:
        """The runs whose pass counts, and why another does not."""
        if objection := self._objection(sighting):
            return (), objection
        return self.sift(sighting.runs, "pass")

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
        if record.seconds and record.seconds > self.policy.slow:
            limit = f"{self.policy.timeout:g} s"
            return (
                f"its pass took {record.seconds:,.0f} s, over half of the limit of {limit}",
                "timeout",
            )
        return None

    def sift(
        self, runs: Sequence[Run], what: str
    ) -> tuple[Sequence[Run], Objection | None]:
        """The runs whose passes, or inventory, prove something; and why another's do not."""
        evidence, span = self.evidence, self.evidence.versions
        objection: Objection | None = None
        if down := evidence.no_device:
            runs, left = _part(runs, [(r, self.platform) not in down for r in runs])
            if left:
                device = down[left, self.platform]
                objection = (
                    f"no test in {left.source} is for {device}, which may have been down",
                    "device",
                )
        if date := evidence.date:
            runs, left = _part(runs, [(r.date or date.time) >= date.time for r in runs])
            if left:
                when = (
                    _day(left.date or 0)
                    + ", at the earliest of a time with no zone" * left.is_local
                )
                entry = "this shallow clone" if date.is_shallow else "the entry"
                detail = (
                    f"its {what} ({when}) is older than {entry} ({_day(date.time)})"
                )
                objection = detail, "fetch" if date.is_shallow else "verify"
        if span:
            runs, left = _part(
                runs, [bool(versions.within(r.version, span)) for r in runs]
            )
            if left:
                objection = (
                    f"its list is for versions {span}, and the {what} has none",
                    "version",
                )
        return runs, objection


def _part(runs: Sequence[Run], stays: list[bool]) -> tuple[Sequence[Run], Run | None]:
    """The runs that stay, and the last of the others."""
    if all(stays):
        return runs, None
    return list(compress(runs, stays)), runs[-1 - stays[::-1].index(False)]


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
    facts = [run.version, _day(run.time)[:10] if run.time else ""]
    return f", last on {' of '.join(filter(None, facts))}" if any(facts) else ""


def trouble(outcome: Outcome, message: str) -> str:
    """What became of a file that gave no tests."""
    what = "was skipped whole" if outcome == "skipped" else "failed to collect"
    return what + aside(message)


def aside(message: str) -> str:
    line = first_line(message)
    return f" ({clipped(line, 240)})" if line else ""


def _day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(max(seconds, 0)))
