"""Taking lists as arguments, and choosing entries by selector."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from skiplist.errors import ReadError
from skiplist.model.entries import Entry, each
from skiplist.model.issues import cites
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.wording import unknown

Lists = SkipList | Project | Iterable[SkipList]


def as_lists(lists: Lists, code: bool = True) -> list[SkipList]:
    """Without ``code``, sites are left out, for the work that has nothing to do with them."""
    if isinstance(lists, Project):
        return [*lists.lists.values(), *(lists.code if code else ())]
    found = each(lists)
    for skips in found:
        if not isinstance(skips, SkipList):
            raise ReadError(f"{skips!r} is not a list; `load` reads one")
    return [skips for skips in found if code or not skips.is_code]


def project_of(lists: Sequence[SkipList]) -> Project:
    """The one project that holds these lists as they are."""
    if not lists:
        raise ReadError(
            "there is no list to work on; name one, or add it to skiplist.yaml"
        )
    project = lists[0].project
    for skips in lists[1:]:
        if skips.project.path != project.path:
            cause = f"it has another skiplist.yaml than {lists[0]._label}; give them one by one"
            raise ReadError(cause, skips.path)
        # An unedited list does not undo an edit to another list of its file.
        if skips._document.is_edited or not project._document(skips.path).is_edited:
            project = project.replace(skips)
    return project


def keys_of(lists: Sequence[SkipList]) -> set[str]:
    return {s.key for x in lists for s in x.sections} | {
        e.key for x in lists for e in x.entries
    }


def selecting(key: str) -> list[str]:
    """What selects the entries under a key: for ``gfx942:cuda``, ``gfx942`` and itself."""
    return [key[: end.start()] for end in re.finditer(":|$", key)]


def select(
    lists: Lists,
    *,
    keys: str | Iterable[str] = (),
    patterns: str | Iterable[str] = (),
    issues: str | Iterable[str] = (),
) -> list[Entry]:
    """The entries that fit one of each kind of selector given. ``patterns`` are globs."""
    chosen = as_lists(lists)
    keys, patterns, issues = each(keys), each(patterns), each(issues)
    entries = [entry for skips in chosen for entry in skips.entries]
    if keys:
        known = keys_of(chosen)
        for key in keys:
            if key not in known:
                raise ReadError(unknown("key", key, sorted(known)), chosen[0].path)
        under = {key for key in known if set(keys).intersection(selecting(key))}
        entries = [e for e in entries if e.key in under]
    if patterns:
        globs = [form for glob in patterns for form in (glob, glob.replace("[", "[[]"))]
        entries = [e for e in entries if any(fnmatchcase(e.pattern, g) for g in globs)]
    if issues:
        entries = [e for e in entries if any(cites(e, issue) for issue in issues)]
    return entries
