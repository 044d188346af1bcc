"""From evidence to a verdict. Nothing here touches the disk."""

from collections.abc import Callable

from msgspec.structs import replace

from skiplist.judging import rules
from skiplist.judging.case import Case
from skiplist.judging.evidence import Evidence
from skiplist.judging.policy import Policy
from skiplist.judging.rules import holds
from skiplist.judging.ruling import Ruling
from skiplist.judging.steps import STEPS, first_objection


def judge(evidence: Evidence, policy: Policy) -> Ruling:
    case = Case(evidence, policy)
    for verdict in _VERDICTS:
        if ruling := verdict(case):
            return ruling
    return _lacks_proof(case)


def _marked_to_keep(case: Case) -> Ruling | None:
    return (
        case.ruling("kept", "marked `skiplist: keep`")
        if case.evidence.entry.keep
        else None
    )


def _not_for_a_defect(case: Case) -> Ruling | None:
    """No pass frees it. It is still dead if it matches no test."""
    site, quote = case.evidence.entry._site, case.evidence.motive.deliberate
    if not (why := (site and site.requirement) or (quote and str(quote))):
        return None
    if (
        dead := not case.evidence.doubt and _matches_no_test(case)
    ) and dead.verdict == "dead":
        return dead
    if not case.passes_so_far:
        return case.ruling("kept", f"{why}, so no pass frees it")
    cause = f"its tests pass ({case.told('passed', 'unproven')}), but {why}"
    return replace(case.ruling("kept", cause), is_held=True)


def _fails_now_and_then(case: Case) -> Ruling | None:
    if "flaky" not in case.states:
        return None
    step = next(s.step for s in case.standings.values() if s.state == "flaky")
    return case.ruling("flaky", case.told("flaky"), "" if case.evidence.doubt else step)


def _fails(case: Case) -> Ruling | None:
    if case.states.isdisjoint(("failing", "partial")):
        return None
    if not any(standing.passed for standing in case.standings.values()):
        return case.ruling("failing", case.told("failing"))
    # Narrowing frees the tests that pass, and leaves the entry where there are no results.
    hold = first_objection(rules.HOLDS, case.support(*case.states))
    ruling = case.ruling("partial", case.told("failing", "partial", "passed"))
    return (
        replace(ruling, doubt=f"{hold[0]}; {STEPS[hold[1]]}")
        if hold and not ruling.doubt
        else ruling
    )


def _is_in_doubt(case: Case) -> Ruling | None:
    evidence = case.evidence
    if not evidence.doubt:
        return None
    return case.ruling(
        "unverified", evidence.doubt, "draft" if evidence.is_draft else ""
    )


def _has_no_platform(case: Case) -> Ruling | None:
    return None if case.needs else case.unverified("no results")


def _is_recovering(case: Case) -> Ruling | None:
    """That counts on any platform, needed or not."""
    return (
        case.unverified(case.told("recovering"))
        if "recovering" in case.states
        else None
    )


def _is_active_nowhere(case: Case) -> Ruling | None:
    if not case.evidence.entry._site or case.needed_states != {"absent"}:
        return None
    return case.unverified(
        case.told("absent", among=case.needs) + "; verify it where it is"
    )


def _matches_no_test(case: Case) -> Ruling | None:
    if case.evidence.entry._site or case.needed_states != {"absent"}:
        return None
    if any(standing.outcomes for standing in case.standings.values()):
        return None
    cause = case.told("absent", among=case.needs)
    if hold := first_objection(rules.HOLDS_OF_THE_DEAD, case.support("absent")):
        return case.ruling("unverified", f"{cause}, but {hold[0]}", hold[1])
    return case.ruling("dead", cause)


def _passes(case: Case) -> Ruling | None:
    # Where a site is not active, it is not needed.
    spared = {"absent"} if case.evidence.entry._site else set()
    if case.needed_states - spared != {"passed"} or not case.tests:
        return None
    support, cause = case.support("passed"), case.told("passed")
    if hold := first_objection(rules.HOLDS, support):
        return replace(
            case.ruling("unverified", f"{cause}, but {hold[0]}", hold[1]), is_held=True
        )
    if place := holds.taken_on_trust(support):
        cause += f"; {place}, and no pass is known to be from there"
        return replace(case.ruling("stale", cause), on_trust=place)
    return case.ruling("stale", cause)


def _lacks_proof(case: Case) -> Ruling:
    cause = case.told("passed", "unproven", "absent", "no results", among=case.needs)
    lacking = [
        q for p, q in case.named.items() if case.standings[p].state == "no results"
    ]
    if not (case.passes_so_far and (lacking or case.evidence.motive.flaky)):
        return case.unverified(cause)
    return replace(
        case.unverified(f"{cause}; {lacking[0]}" if lacking else cause), is_held=True
    )


_VERDICTS: tuple[Callable[[Case], Ruling | None], ...] = (
    _marked_to_keep,
    _not_for_a_defect,
    _fails_now_and_then,
    _fails,
    _is_in_doubt,
    _has_no_platform,
    _is_recovering,
    _is_active_nowhere,
    _matches_no_test,
    _passes,
)
"""An entry gets the first that fits."""
