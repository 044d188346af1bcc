"""Rules about whole runs: whether their passes, or their inventory, say anything of an entry.

Each takes many runs at once, as a history has ninety for each test.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from skiplist.judging.evidence import Evidence
from skiplist.model import versions
from skiplist.model.entries import Date
from skiplist.model.results import Run
from skiplist.wording import moment


class Rejection(NamedTuple):
    runs: list[Run]
    why: str


Rule = Callable[[Sequence[Run], Evidence, str, str], Rejection | None]
"""Takes runs, the evidence, a platform, and what the runs give: a ``pass`` or an ``inventory``."""


def lack_a_version(
    runs: Sequence[Run], evidence: Evidence, platform: str, what: str
) -> Rejection | None:
    span = evidence.versions
    if span and (
        bad := [run for run in runs if not versions.within(run.version, span)]
    ):
        return Rejection(
            bad, f"its list is for versions {span}, and the {what} has none"
        )
    return None


def older_than_shallow_clone(
    runs: Sequence[Run], evidence: Evidence, platform: str, what: str
) -> Rejection | None:
    if evidence.date and evidence.date.is_shallow:
        return _older(runs, evidence.date, what, "this shallow clone")
    return None


def older_than_entry(
    runs: Sequence[Run], evidence: Evidence, platform: str, what: str
) -> Rejection | None:
    return _older(runs, evidence.date, what, "the entry") if evidence.date else None


def _older(runs: Sequence[Run], date: Date, what: str, other: str) -> Rejection | None:
    if not (bad := [run for run in runs if (run.date or date.time) < date.time]):
        return None
    when = moment(bad[-1].date or 0)
    if bad[-1].is_local:
        when += ", at the earliest of a time with no zone"
    return Rejection(
        bad, f"its {what} ({when}) is older than {other} ({moment(date.time)})"
    )


def recorded_long_before_last_commit(
    runs: Sequence[Run], evidence: Evidence, platform: str, what: str
) -> Rejection | None:
    """The nightly job has stopped, and work has gone on."""
    outdated = evidence.setting.outdated
    if outdated and (bad := [run for run in runs if run in outdated]):
        when = moment(bad[-1].date or 0)
        why = (
            f"its recorded {what} ({when}) is over a window older than the last commit"
        )
        return Rejection(bad, why)
    return None


def lack_the_device(
    runs: Sequence[Run], evidence: Evidence, platform: str, what: str
) -> Rejection | None:
    down = evidence.no_device
    if down and (bad := [run for run in runs if (run, platform) in down]):
        source, device = bad[-1].source, down[bad[-1], platform]
        why = f"no test in {source} ran on {device} or was made for it, so it may have been down"
        return Rejection(bad, why)
    return None
