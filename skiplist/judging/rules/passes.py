"""Rules about the passes of one test: whether they count, and how many it takes."""

from collections.abc import Callable, Sequence

from skiplist.judging.evidence import Evidence, Sighting
from skiplist.judging.policy import Policy
from skiplist.wording import moment, some

Rule = Callable[[Sighting, Evidence, Policy], str]
StreakRule = Callable[[Sequence[Sighting], Evidence], str]


def several_files_fit_the_key(
    seen: Sighting, evidence: Evidence, policy: Policy
) -> str:
    if not evidence.rivals:
        return ""
    return f"several files in the results fit its key ({some(evidence.rivals)})"


def may_be_from_another_file(seen: Sighting, evidence: Evidence, policy: Policy) -> str:
    return (
        f"the pass of {seen.record.test} may be from {seen.twin}" if seen.twin else ""
    )


def verify_was_stopped(seen: Sighting, evidence: Evidence, policy: Policy) -> str:
    if seen.record.caveat != "unsettled":
        return ""
    return "it passed, but that run of verify was stopped before it was sure"


def took_too_long(seen: Sighting, evidence: Evidence, policy: Policy) -> str:
    seconds = seen.record.seconds
    if not seconds or seconds <= policy.slow:
        return ""
    return f"its pass took {seconds:,.0f} s, over half of the limit of {policy.timeout:g} s"


def is_called_flaky(evidence: Evidence) -> str:
    return f" as {evidence.motive.flaky}" if evidence.motive.flaky else ""


def is_loose_xfail(evidence: Evidence) -> str:
    site = evidence.entry._site
    if site and site.is_loose and not evidence.is_strict_xfail:
        return " for an xfail that is not strict"
    return ""


def failures_may_be_forgotten(evidence: Evidence) -> str:
    if not evidence.setting.history_outgrew_window:
        return ""
    return " as failures may have dropped out of the history's window"


def all_before_last_edit_of_issue(
    counted: Sequence[Sighting], evidence: Evidence
) -> str:
    """That edit may have restored the row, because its test had failed again."""
    edited = evidence.issue_edited
    if not edited or any((run.date or 0) > edited for x in counted for run in x.runs):
        return ""
    return f"no pass is newer than the last edit of its issue ({moment(edited)})"
