"""``redundant-entry``: entries that others already cover."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from skiplist.linting.finding import Finding, found
from skiplist.matching.kinds import KINDS
from skiplist.model.entries import Entry
from skiplist.project import layers
from skiplist.project.lists import SkipList

Places = dict[tuple[str | None, ...], list[Entry]]


def check(skips: SkipList) -> Iterator[Finding]:
    if skips._shape.guessed:
        return
    sections = _by_place(skips, skips)
    own = _covers(skips, sections, sections)
    stacks = {
        tuple(layer for layer in layers.under(skips, stack) if _alike(layer, skips))
        for stack in layers.stacks(skips)
    }
    if len(skips.project._using(skips)) > len(
        skips.project._platforms.using(skips.name)
    ):
        stacks.add(())  # other platforms use it under another name
    lower = {} if () in stacks else {layer: None for stack in stacks for layer in stack}
    covers = {
        layer: _covers(layer, _by_place(layer, skips), sections) for layer in lower
    }
    covered = set[int]().union(*covers.values())
    for entry in skips.entries:
        cover, by = skips, own.get(id(entry))
        if by is None and id(entry) in covered:
            covering = [[x for x in own if id(entry) in covers[x]] for own in stacks]
            if all(covering):
                cover = min((own[0] for own in covering), key=lambda x: x.name)
                by = covers[cover][id(entry)]
        if by:
            where = f"at line {by.line}" if cover is skips else f"in {cover._label}"
            message = (
                f"{entry.pattern!r} changes nothing, since {by.pattern!r} {where} "
                "already skips its tests; remove it, or narrow the other"
            )
            if by.pattern != entry.pattern and skips._may_be_exact:
                message += "; or if your runner compares whole ids, set `match: exact`"
            finding = found(skips, entry, "redundant-entry", message, cause=cover)
            yield replace(finding, _cover=(cover, by))


def _alike(lower: SkipList, upper: SkipList) -> bool:
    glob_of = upper.project._glob_of
    if lower.name in glob_of and glob_of[lower.name] == glob_of.get(upper.name):
        return False
    in_force = lower._spec.versions in ("", upper._spec.versions)
    same_action = lower._spec.action == upper._spec.action
    # Ids and other patterns that hold a path start from their list's folder.
    same_start = lower._folder == upper._folder or "file" in lower._shape.roles
    return in_force and same_action and same_start and lower._shape == upper._shape


def _by_place(skips: SkipList, like: SkipList) -> Places:
    """Entries by their keys, with each file as the list ``like`` names it."""
    places: Places = defaultdict(list)
    own = {key: key for key in skips._files}
    if like._folder != skips._folder:
        own = {layers.key_in(skips, like, key) or "": key for key in like._files}
    for keys, entries in skips._applied.items():
        file = skips._shape.key(keys, "file")
        places[
            tuple(own.get(x) if x == file else x for x in skips._shape.place(keys))
        ] += entries
    return places


def _covers(skips: SkipList, wide: Places, narrow: Places) -> dict[int, Entry]:
    """By the ``id`` of each entry in ``narrow``, one in ``wide`` that skips all its tests."""
    pairs = KINDS[skips._shape.match].overlaps
    covers = {}
    for place in wide.keys() & narrow.keys():
        for entry, others in pairs(wide[place], narrow[place]):
            for other in others:
                if other is entry or other.issue != entry.issue:
                    continue
                if other.platforms not in ((), entry.platforms):
                    continue
                if not set(other.guard) <= set(entry.guard):
                    continue
                if wide is not narrow or _makes_spare(other, entry):
                    covers[id(entry)] = other
                    break
    return covers


def _makes_spare(other: Entry, entry: Entry) -> bool:
    """Of two in one list that differ only in case or place, the later is the spare one."""
    if other.identity == entry.identity:
        return False
    alike = len(other.pattern) == len(entry.pattern) and other.guard == entry.guard
    return not alike or (other.line, other.pattern) < (entry.line, entry.pattern)
