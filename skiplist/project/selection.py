"""Choosing lists and entries: by selector, by platform, or by the test that they skip."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from skiplist.errors import ReadError
from skiplist.model.entries import Entry, each
from skiplist.model.ids import Scope, split
from skiplist.model.issues import cites
from skiplist.model.versions import may_be_within
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.placement import EVERY, Placer
from skiplist.project.project import Project
from skiplist.wording import unknown

Lists = SkipList | Project | Iterable[SkipList]


def as_lists(lists: Lists) -> list[SkipList]:
    if isinstance(lists, Project):
        return list(lists.lists.values())
    found = each(lists)
    for skips in found:
        if not isinstance(skips, SkipList):
            raise ReadError(f"{skips!r} is not a list; `load` reads one")
    return found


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
        known = {s.key for x in chosen for s in x.sections} | {e.key for e in entries}
        for key in keys:
            if key not in known:
                raise ReadError(unknown("key", key, sorted(known)), chosen[0].path)
        starts = tuple(f"{key}:" for key in keys)
        entries = [e for e in entries if f"{e.key}:".startswith(starts)]
    if patterns:
        globs = [form for glob in patterns for form in (glob, glob.replace("[", "[[]"))]
        entries = [e for e in entries if any(fnmatchcase(e.pattern, g) for g in globs)]
    if issues:
        entries = [e for e in entries if any(cites(e, issue) for issue in issues)]
    return entries


def depends_on_platform(lists: Iterable[SkipList]) -> bool:
    """Whether the configuration ties some entries of a list to some platforms only."""
    return any(
        "platform" in skips._shape.roles
        or (
            (skips._spec.guards or skips.project._config.guards)
            and any(e.guard for e in skips.entries)
        )
        for skips in lists
    )


def this_platform(lists: Lists) -> str:
    """This machine's platform. Empty for single lists that are the same on every platform."""
    if isinstance(lists, Project):
        return lists._platforms.require_here()
    chosen = as_lists(lists)
    return this_platform(project_of(chosen)) if depends_on_platform(chosen) else ""


def platforms_of(lists: Lists, entries: Iterable[Entry]) -> list[str]:
    """The configured platforms that some entries apply to."""
    placers = {skips._address: Placer(skips) for skips in as_lists(lists) if skips.name}
    placed = (placers[e.address](e) for e in entries if e.address in placers)
    return list(dict.fromkeys(p for placement in placed for p in placement.platforms))


def on_platform(
    lists: Lists, platform: str, version: str = ""
) -> dict[SkipList, list[Entry]]:
    """All that a platform uses: the layers that these lists belong to, with their entries.

    Entries under a condition that is not configured are included.
    """

    given = as_lists(lists)
    project = project_of(given)
    if platform and project.platforms and all(skips.name for skips in given):
        layers = project.layers(platform)
    else:
        if platform:
            project._platforms.known(platform)
        siblings = [x for skips in given if platform for x in project._siblings(skips)]
        layers = list({s._address: s for s in (*given, *siblings)}.values())
        layers.sort(key=lambda skips: EVERY not in skips.path.stem)
    found = {}
    for skips in layers:
        assume = not platform or bool(project.platforms and not skips.name)
        place = Placer(skips, [platform], assume)
        if place.reaches(platform) and may_be_within(version, skips._spec.versions):
            found[skips] = [e for e in skips.entries if platform in place(e).platforms]
    return found


def why(lists: Lists, test: str) -> list[Entry]:
    """The entries that skip a test, given as an id, or as a name in any file."""

    matcher = ListMatcher(as_lists(lists))
    scope, name = split(test)
    where = Scope.parse(scope)
    rules = matcher.covering(f"{test}::" if test.endswith(".py") else test)
    if not where.file and not test.endswith(".py"):
        tail = ".".join((*where.parts, name))
        files = {rule.file for rule in matcher.rules if rule.file}
        for file in files:
            found = matcher.covering("::".join((file.key, *where.parts, name)))
            # Leave out entries for the whole file: the test may be in another.
            rules |= found - matcher.covering(f"{file.key}::")
        ids = (rule for rule in matcher.rules if rule.kind.is_path)
        rules |= {rule for rule in ids if rule.text.endswith(f".{tail}")}
    return [r.entry for r in matcher.rules if r in rules and not r.entry.lost]
