"""Checking lists against results."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from skiplist.judging.evidence import Evidence
from skiplist.judging.gathering import gather
from skiplist.judging.policy import Policy
from skiplist.judging.report import Report
from skiplist.judging.ruling import Ruling, Verdict
from skiplist.judging.verdicts import judge
from skiplist.model.entries import Entry, each
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.motives import Motives
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.results.collection import Results, joined
from skiplist.system.issue_states import IssueStates


def combined(
    results: Results | Iterable[Results], project: Project, matcher: ListMatcher | None
) -> Results:
    """Results and the history as one, each run on the platform that the project gives it."""
    every = joined(results)._recalled()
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
    issues: IssueStates | None = None,
) -> Report:
    """Give a verdict to each entry, or to those in ``entries``, from results and the history.

    With ``ages``, git is asked for the date of every entry, not only where it matters.
    ``issues`` gives the titles and labels of the issues that reasons cite.
    """
    chosen = as_lists(lists)
    project, matcher = project_of(chosen), ListMatcher(chosen, entries)
    labelled = combined(results, project, matcher)
    policy = policy_of(project, require, min_passes, timeout, complete)
    rulings = rulings_of(matcher, labelled, policy, issues, ages)
    return Report(rulings, tuple(chosen), labelled, ages)


def rulings_of(
    matcher: ListMatcher,
    results: Results,
    policy: Policy,
    issues: IssueStates | None,
    ages: bool = False,
) -> tuple[Ruling, ...]:
    evidence = evidence_of(matcher, results, policy, policy.require, issues, ages)
    rulings = [judge(e, policy) for e in evidence]
    _hold_lenders(rulings, evidence)
    return _hold_copies(rulings, matcher.lists, issues)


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
    issues: IssueStates | None,
    ages: bool = False,
) -> list[Evidence]:
    """``platforms`` count even where they have no results."""
    labels = [r.platform for r in results._runs if r.platform or not r.lists_only]
    labels = list(dict.fromkeys([*labels, *platforms])) or [""]
    matcher.refuse_lacking(results._runs)
    motives = Motives(matcher.lists, labels, issues)
    return gather(matcher, results, labels, motives, policy.slow, ages)


def _hold_lenders(rulings: list[Ruling], evidence: list[Evidence]) -> None:
    """A comment goes with its entry, so that stays while another takes its reason from there."""
    lenders = [n for n, own in enumerate(evidence) if own.borrowers]
    going = {j.entry for j in rulings if j.verdict == "stale"} if lenders else set()
    for n in reversed(lenders):
        staying = [x for x in evidence[n].borrowers if x not in going]
        if staying and rulings[n].verdict in ("stale", "dead"):
            why = f"line {staying[0].line} takes its reason from it; give that entry its own"
            rulings[n] = replace(
                rulings[n], verdict="unverified", cause=why, doubt=why, on_trust=None
            )
            going.discard(rulings[n].entry)


def _hold_copies(
    rulings: list[Ruling], lists: Sequence[SkipList], issues: IssueStates | None
) -> tuple[Ruling, ...]:
    """An entry is removed with its copies, so it can go only if they all can."""
    going = {
        (j.entry.address, j.entry.identity): j
        for j in rulings
        if j.verdict in ("stale", "dead")
    }
    held: dict[object, tuple[Entry, Verdict]] = {
        (j.entry.address, j.entry.identity): (j.entry, j.verdict)
        for j in (rulings if going else ())
        if j.verdict not in ("stale", "dead")
    }
    if going and len(rulings) < sum(len(skips.entries) for skips in lists):
        # A copy that the selectors left out has no verdict, and may ask for more.
        judged, motives = {j.entry for j in rulings}, Motives(lists, (), issues)
        for skips, entry in (
            (x, e) for x in lists for e in x.entries if e not in judged
        ):
            if ruling := going.get(key := (entry.address, entry.identity)):
                motive = motives.of(skips, entry)
                if entry.keep or entry.is_requirement or motive.deliberate:
                    held[key] = entry, "kept"
                elif not motive.demands <= ruling.motive.demands:
                    held[key] = entry, "unverified"
    for index, j in enumerate(rulings if not held.keys().isdisjoint(going) else ()):
        key = j.entry.address, j.entry.identity
        if j.verdict in ("stale", "dead") and key in held:
            copy, its_verdict = held[key]
            why = f"its copy at line {copy.line} has to stay"
            verdict: Verdict = "kept" if its_verdict == "kept" else "unverified"
            rulings[index] = replace(
                j, verdict=verdict, cause=why, doubt=why, on_trust=None
            )
    return tuple(rulings)
