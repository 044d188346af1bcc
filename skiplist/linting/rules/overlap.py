"""``redundant-entry``: entries that others already cover."""

from collections import defaultdict
from collections.abc import Iterator

from skiplist.linting.finding import Finding, found
from skiplist.matching.kinds import KINDS
from skiplist.model.entries import Entry, Keys
from skiplist.project import layers
from skiplist.project.lists import SkipList

Places = dict[Keys, list[Entry]]


def check(skips: SkipList) -> Iterator[Finding]:
    if skips._shape.guessed:
        return
    sections = _by_place(skips)
    own = _covers(skips, sections, sections)
    stacks = {
        tuple(layer for layer in layers.under(skips, stack) if _alike(layer, skips))
        for stack in layers.stacks(skips)
    }
    lower = {} if () in stacks else {layer: None for stack in stacks for layer in stack}
    covers = {layer: _covers(layer, _by_place(layer), sections) for layer in lower}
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
            yield found(skips, entry, "redundant-entry", message, cause=cover)


def _alike(lower: SkipList, upper: SkipList) -> bool:
    in_force = lower._spec.versions in ("", upper._spec.versions)
    same_action = lower._spec.action == upper._spec.action
    return in_force and same_action and lower._shape == upper._shape


def _by_place(skips: SkipList) -> Places:
    places = defaultdict[Keys, list[Entry]](list)
    for keys, entries in skips._applied.items():
        places[skips._shape.place(keys)] += entries
    return places


def _covers(skips: SkipList, wide: Places, narrow: Places) -> dict[int, Entry]:
    """By the ``id`` of each entry in ``narrow``, one in ``wide`` that skips all its tests."""
    pairs = KINDS[skips._shape.match].overlaps
    covers = {}
    for place in wide.keys() & narrow.keys():
        for entry, others in pairs(wide[place], narrow[place]):
            for other in others:
                if other is entry or not set(other.guard) <= set(entry.guard):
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
