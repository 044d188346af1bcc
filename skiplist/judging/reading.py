"""Reading results, perhaps only those that bear on some lists."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial

from skiplist.model import versions
from skiplist.model.entries import each
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.selection import Lists, as_lists
from skiplist.results import artifacts
from skiplist.results.collection import Results, joined
from skiplist.system import storage

Source = str | os.PathLike[str]


def read_results(
    path: Source | Iterable[Source],
    platform: str | None = None,
    version: str | None = None,
    *,
    only: Lists | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Results:
    """Read result files, folders, archives, or ``-`` for standard input.

    A string may be labelled as ``PLATFORM[@VERSION]=PATH``. With ``only``, just the tests
    that those lists cover are kept. ``progress`` gets a path, and its bytes done and in all.
    """
    sources: list[Source] = each(path)
    matcher = ListMatcher(as_lists(only)) if only is not None and sources else None
    parts = [
        artifacts.read(
            place,
            platform=own_platform or platform or "",
            version=versions.checked(own_version or version or ""),
            wanted=matcher.wanted if matcher else None,
            progress=progress and partial(progress, place),
        )
        for name, own_platform, own_version in map(_split, sources)
        for place in storage.expanded(name)
    ]
    results, read_for = joined(parts), matcher.identities if matcher else None
    for run in results._given:
        run.read_for = read_for
    return results


def _split(source: Source) -> tuple[str, str, str]:
    """A source as (path, platform, version). A real path wins over a label."""
    if isinstance(source, str) and not os.path.exists(source):
        if labelled := re.fullmatch(r"([^=/\\]*)=(.+)", source, re.DOTALL):
            return os.path.expanduser(labelled[2]), *versions.split_label(labelled[1])
    return os.fspath(source), "", ""
