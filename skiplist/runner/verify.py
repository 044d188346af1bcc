"""Run the tests that entries skip, to get evidence where there was none."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from skiplist import storage, versions
from skiplist.errors import ConfigError
from skiplist.matching import Matcher, Rule
from skiplist.model import Entry
from skiplist.platforms import Placer
from skiplist.results.collection import Results
from skiplist.results.records import Record
from skiplist.runner import supervisor
from skiplist.runner.supervisor import Job, Options
from skiplist.selection import Lists, as_lists, project_of
from skiplist.standings import Policy, passes_needed

FOLDER = "skiplist-results"


def default_path(platform: str | None) -> Path:
    """A new file for results, so that no run overwrites another."""
    label = re.sub(r"[^\w.-]", "_", platform or "run")
    stamp = time.strftime("%Y%m%d-%H%M%S")
    return Path(FOLDER, f"{label}-{stamp}-{os.urandom(2).hex()}.jsonl")


def verify(
    lists: Lists,
    *,
    entries: Collection[Entry] | None = None,
    platform: str | None = None,
    version: str = "",
    timeout: float = 600,
    repeat: int | None = None,
    min_passes: int | None = None,
    workers: int = 0,
    python: str = sys.executable,
    pytest_args: Sequence[str] = (),
    save: str | os.PathLike[str] | None = None,
    on_plan: Callable[[int], None] | None = None,
    on_record: Callable[[Record], None] | None = None,
) -> Results:
    """Run the tests that the entries cover on this platform. Give the results to ``check``.

    Each test runs ``repeat`` times, or as often as its entries need if that is more.
    Entries marked to keep are not run. Results go to ``save`` as they come.
    """
    chosen = as_lists(lists)
    project = project_of(chosen)
    here = project.platforms.here("--platform", platform)
    if here is None:
        raise ConfigError(
            "this machine fits no platform's `when`; give --platform", project.path
        )
    versions.checked(version)
    wanted = None if entries is None else set(entries)
    due = []
    for skips in chosen:
        place = Placer(skips, [here])
        in_range = versions.may_be_within(version, skips.spec.versions)
        if in_range and not skips.shape.guessed:
            listed = (e for e in skips.entries if wanted is None or e in wanted)
            due += [e for e in listed if here in place(e).platforms and not e.keep]
    matcher = Matcher(chosen, due, Path.cwd())
    policy = Policy(min_passes=min_passes)

    def plan(test: str, extra: tuple[str, ...], path: str) -> int:
        hits = matcher.match(test, extra, path if os.path.exists(path) else None)
        needs = [passes_needed(hit.rule.entry, policy) for hit in hits]
        return max([*needs, repeat or 1]) if hits else 0

    jobs = _jobs(matcher.rules)
    if not jobs:
        return Results()
    runs = supervisor.run(
        jobs,
        plan,
        Options(timeout, workers, python, tuple(pytest_args)),
        save=Path(save) if save else default_path(here),
        platform=here,
        version=version,
        on_plan=on_plan,
        on_record=on_record,
    )
    return Results(runs)


def _jobs(rules: Sequence[Rule]) -> list[Job]:
    """One job for each file; or for all, if an entry does not say where its tests are."""
    if any(not r.file or (not r.file.path and r.file.is_dotted) for r in rules):
        return [Job(Path.cwd(), None)]
    jobs: dict[Path, Job] = {}
    for rule in rules:
        if file := rule.file:
            path = file.path or file.folder / file.key
            jobs.setdefault(path, Job(file.folder, storage.relative(path, file.folder)))
    return list(jobs.values())
