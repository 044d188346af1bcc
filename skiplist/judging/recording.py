"""Keeping what later verdicts need of a run, and reading it back."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from skiplist.errors import ConfigError, ResultsError
from skiplist.model.ids import split
from skiplist.model.results import Run, Wanted, digest
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.results.collection import Results, joined
from skiplist.results.history import History, day_of
from skiplist.results.merge import named, troubles, wanted_in
from skiplist.system import storage


def record(
    lists: Lists,
    results: Results | Iterable[Results],
    folder: str | os.PathLike[str] | None = None,
) -> list[Path]:
    """Add runs to the configured history, or to ``folder``. Returns the files that are new.

    Of each run it keeps the tests that the lists cover, and those that fail or have failed.
    """
    chosen = as_lists(lists)
    project = project_of(chosen)
    if not (place := storage.absolute(folder) if folder else project.history):
        cause = (
            "there is no history; add `history: FOLDER` to skiplist.yaml, or give -o"
        )
        raise ConfigError(cause, project.path)
    labelled = joined(results)._relabel(project._platforms.of_run)
    if labelled._were_narrowed:
        raise ResultsError(
            "results read with only= lack other failures; read them whole"
        )
    history, matcher = History(place, project._config.window), ListMatcher(chosen)
    entries = frozenset(map(matcher.digest, matcher.rules))

    by_artifact: dict[str, list[str]] = defaultdict(list)
    by_file: dict[tuple[object, ...], list[Run]] = defaultdict(list)
    failed: dict[str, set[str]] = defaultdict(set)
    for run in labelled._runs:
        by_artifact[run.artifact].append(run.fingerprint)
        by_file[run.artifact, run.platform, day_of(run), run.recorded_for].append(run)
        bad = (r for r in troubles(run.records) if not r.is_file)
        failed[run.platform].update(split(r.test)[1] for r in bad)
    # Tomorrow's artifact has the same path, and is another.
    artifacts = {path: digest(sorted(own)) for path, own in by_artifact.items()}

    @cache
    def wanted(platform: str) -> Wanted:
        names = history.failed(platform) | failed[platform] | failed[""]
        if project.history and project.history != place:  # to be merged into it
            names |= History(project.history, project._config.window).failed(platform)
        return cache(lambda scope: _also(matcher.wanted(scope), names))

    written = []
    for runs in by_file.values():
        known = (
            entries if runs[0].recorded_for is None else entries & runs[0].recorded_for
        )
        new = [
            replace(
                run,
                records=wanted_in(run, wanted(run.platform)),
                artifact=artifacts[run.artifact],
            )
            for run in history.lacking(runs, known)
        ]
        written += [history.add(new, known)] if new else []
    return written


def _also(
    covered: Callable[[Sequence[str]], Iterable[int]], failed: set[str]
) -> Callable[[Sequence[str]], Iterable[int]]:
    """A failure is known by its name alone, since the path before that varies with the runner."""
    return lambda names: [*covered(names), *named(failed)(names)]


def recorded(project: Project, matcher: ListMatcher | None) -> Results:
    """The runs in the window, perhaps with only the tests that bear on some entries."""
    assert project.history
    history = History(project.history, project._config.window)
    results = history.read(matcher.wanted if matcher else None)
    read_for = matcher.identities if matcher else None
    for run in results._given:
        run.read_for = read_for
    return results
