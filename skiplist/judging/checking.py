"""Reading results, and checking lists against them."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from msgspec import Struct
from msgspec.structs import replace

from skiplist.judging.evidence import Evidence, gather
from skiplist.judging.proof import Policy
from skiplist.judging.verdicts import Judgement, Verdict, judge
from skiplist.matching.matcher import Matcher, matcher_within
from skiplist.model import versions
from skiplist.model.entries import Entry, each
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.results import artifacts
from skiplist.results.collection import Results

VERDICTS: tuple[Verdict, ...] = (
    "stale",
    "dead",
    "partial",
    "flaky",
    "failing",
    "unverified",
    "kept",
)


def read_results(
    path: str | os.PathLike[str],
    platform: str | None = None,
    version: str | None = None,
    *,
    only: Lists | Matcher | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Results:
    """Read a result file, a folder, an archive, or ``-`` for standard input.

    With ``only``, just the tests that those lists cover are kept, which is much faster.
    Several reads can share one ``Matcher`` of the lists.
    """
    if only is not None and not isinstance(only, Matcher):
        only = Matcher(as_lists(only))
    results = artifacts.read(
        path,
        platform=platform or "",
        version=versions.checked(version or ""),
        wanted=only.wanted if only else None,
        progress=progress,
    )
    return results + Results(only=[only]) if only else results


def combined(results: Results | Iterable[Results], project: Project) -> Results:
    """Results as one, each run on the platform that the project gives it."""
    every = results if isinstance(results, Results) else Results.joined(results)
    return every.relabel(project.platforms.of_run)


class Report(Struct, frozen=True):
    """The verdicts of a check."""

    judgements: tuple[Judgement, ...]
    lists: tuple[SkipList, ...]
    results: Results

    def having(self, verdict: Verdict) -> tuple[Entry, ...]:
        return tuple(j.entry for j in self.judgements if j.verdict == verdict)

    @property
    def stale(self) -> tuple[Entry, ...]:
        return self.having("stale")

    @property
    def dead(self) -> tuple[Entry, ...]:
        return self.having("dead")

    @property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(j.verdict for j in self.judgements)
        return {verdict: found[verdict] for verdict in VERDICTS if found[verdict]}

    def suggested_requires(self) -> dict[tuple[str, ...], int]:
        """For some platforms, how many entries blame them and lack evidence only elsewhere."""
        found: Counter[tuple[str, ...]] = Counter()
        for j in self.judgements:
            if j.verdict == "unverified" and not j.doubt:
                named = [
                    platform
                    for platform in j.standings
                    if re.search(
                        rf"(?i)(?<![\w-]){re.escape(platform)}(?!\w)", j.entry.reason
                    )
                ]
                passing = {
                    platform
                    for platform, standing in j.standings.items()
                    if platform
                    and (standing.state == "passed" or standing.step == "coverage")
                }
                if named and set(named) <= passing and not set(j.needs) <= passing:
                    found[tuple(named)] += 1
        return dict(found)


def check(
    lists: Lists,
    results: Results | Iterable[Results],
    *,
    entries: Collection[Entry] | None = None,
    require: str | Iterable[str] = (),
    min_passes: int | None = None,
    timeout: float = 600,
    complete: bool = False,
    ages: bool = False,
) -> Report:
    """Give a verdict to each entry, or to those in ``entries``. Nothing is written.

    With ``ages``, git is asked for the date of every entry, not only where it matters.
    """
    chosen = as_lists(lists)
    project = project_of(chosen)
    labelled = combined(results, project)
    policy = policy_of(project, require, min_passes, timeout, complete)
    evidence = evidence_of(chosen, labelled, entries, policy.require, ages)
    judgements = [judge(e, policy) for e in evidence]
    return Report(_hold_copies(judgements, chosen), tuple(chosen), labelled)


def policy_of(
    project: Project,
    require: str | Iterable[str],
    min_passes: int | None,
    timeout: float,
    complete: bool,
) -> Policy:
    required = tuple(
        map(project.platforms.known, each(require) or project.config.require)
    )
    globs = ("*",) if complete else tuple(project.config.complete)
    return Policy(required, min_passes, timeout, globs)


def evidence_of(
    lists: list[SkipList],
    results: Results,
    entries: Collection[Entry] | None,
    platforms: Iterable[str],
    ages: bool = False,
) -> list[Evidence]:
    """``platforms`` count even where they have no results."""
    labels = [
        run.platform for run in results.runs if run.platform or not run.lists_only
    ]
    labels = list(dict.fromkeys([*labels, *platforms])) or [""]
    matcher = matcher_within(results.only, lists, entries)
    return gather(
        matcher, results.runs, labels, all_dates=ages, sifted=bool(results.only)
    )


def _hold_copies(
    judgements: list[Judgement], lists: list[SkipList]
) -> tuple[Judgement, ...]:
    """An entry is removed with its copies, so it can go only if they all can."""
    staying = [j.entry for j in judgements if j.verdict not in ("stale", "dead")]
    staying += [entry for skips in lists for entry in skips.entries if entry.keep]
    held = {(e.address, e.identity): e for e in staying}
    for index, j in enumerate(judgements):
        if j.verdict in ("stale", "dead"):
            if copy := held.get((j.entry.address, j.entry.identity)):
                why = f"its copy at line {copy.line} has to stay"
                verdict: Verdict = "kept" if copy.keep else "unverified"
                judgements[index] = replace(j, verdict=verdict, cause=why, doubt=why)
    return tuple(judgements)
