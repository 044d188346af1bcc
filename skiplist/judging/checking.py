"""Checking lists against results."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from skiplist.judging.evidence import Evidence
from skiplist.judging.gathering import gather
from skiplist.judging.proof import Policy
from skiplist.judging.report import Report
from skiplist.judging.verdicts import Ruling, Verdict, judge
from skiplist.model.entries import Entry, each
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.results.collection import Results, joined


def combined(
    results: Results | Iterable[Results], project: Project, matcher: ListMatcher | None
) -> Results:
    """Results and the history as one, each run on the platform that the project gives it."""
    every = joined(results)
    if project.history:
        from skiplist.judging.recording import recorded

        every = recorded(project, matcher) + every
    return every._relabel(project._platforms.of_run)


def check(
    lists: Lists,
    results: Results | Iterable[Results] = (),
    *,
    entries: Collection[Entry] | None = None,
    require: str | Iterable[str] = (),
    min_passes: int | None = None,
    timeout: float | None = None,
    complete: bool = False,
    ages: bool = False,
) -> Report:
    """Give a verdict to each entry, or to those in ``entries``, from results and the history.

    With ``ages``, git is asked for the date of every entry, not only where it matters.
    """
    chosen = as_lists(lists)
    project, matcher = project_of(chosen), ListMatcher(chosen, entries)
    labelled = combined(results, project, matcher)
    policy = policy_of(project, require, min_passes, timeout, complete)
    return Report(
        rulings_of(matcher, labelled, policy, ages), tuple(chosen), labelled, ages
    )


def rulings_of(
    matcher: ListMatcher, results: Results, policy: Policy, ages: bool = False
) -> tuple[Ruling, ...]:
    evidence = evidence_of(matcher, results, policy, policy.require, ages)
    return _hold_copies([judge(e, policy) for e in evidence], matcher.lists)


def policy_of(
    project: Project,
    require: str | Iterable[str],
    min_passes: int | None,
    timeout: float | None,
    complete: bool,
) -> Policy:
    config = project._config
    required = tuple(map(project._platforms.known, each(require) or config.require))
    globs = ("*",) if complete else tuple(config.complete)
    return Policy(
        required, min_passes, timeout or config.timeout, globs, config.min_passes
    )


def evidence_of(
    matcher: ListMatcher,
    results: Results,
    policy: Policy,
    platforms: Iterable[str],
    ages: bool = False,
) -> list[Evidence]:
    """``platforms`` count even where they have no results."""
    labels = [r.platform for r in results._runs if r.platform or not r.lists_only]
    labels = list(dict.fromkeys([*labels, *platforms])) or [""]
    matcher.refuse_lacking(results._runs)
    return gather(matcher, results._runs, labels, policy.slow, ages)


def _hold_copies(
    rulings: list[Ruling], lists: Iterable[SkipList]
) -> tuple[Ruling, ...]:
    """An entry is removed with its copies, so it can go only if they all can."""
    staying = [j.entry for j in rulings if j.verdict not in ("stale", "dead")]
    staying += [e for skips in lists for e in skips.entries if e._is_kept]
    held = {(e.address, e.identity): e for e in staying}
    for index, j in enumerate(rulings):
        if j.verdict in ("stale", "dead"):
            if copy := held.get((j.entry.address, j.entry.identity)):
                why = f"its copy at line {copy.line} has to stay"
                verdict: Verdict = "kept" if copy._is_kept else "unverified"
                rulings[index] = replace(j, verdict=verdict, cause=why, doubt=why)
    return tuple(rulings)
