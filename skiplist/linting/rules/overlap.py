"""``redundant-entry``: entries that others already cover."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from skiplist.linting.finding import Finding, found
from skiplist.matching.substrings import Substrings
from skiplist.model.entries import Entry, Keys
from skiplist.project.lists import SkipList

Places = dict[Keys, list[Entry]]
Pairs = Iterator[tuple[Entry, list[Entry]]]


def check(skips: SkipList) -> Iterator[Finding]:
    if skips.shape.guessed or skips.shape.match not in ("keyword", "id", "file"):
        return
    sections = _by_place(skips)
    own = _covers(skips, sections, sections)
    stacks = {
        tuple(layer for layer in skips.under(stack) if _alike(layer, skips))
        for stack in skips.project.stacks(skips)
    }
    lower = {} if () in stacks else {layer: None for stack in stacks for layer in stack}
    covers = {layer: _covers(layer, _by_place(layer), sections) for layer in lower}
    covered = set[int]().union(*covers.values())
    for entry in skips.entries:
        cover, by = skips, own.get(id(entry))
        if by is None and id(entry) in covered:
            covering = [
                [x for x in stack if id(entry) in covers[x]] for stack in stacks
            ]
            if all(covering):
                cover = min((layers[0] for layers in covering), key=lambda x: x.name)
                by = covers[cover][id(entry)]
        if by:
            where = f"at line {by.line}" if cover is skips else f"in {cover.label}"
            message = (
                f"{entry.pattern!r} changes nothing, since {by.pattern!r} {where} "
                "already skips its tests; remove it, or narrow the other"
            )
            yield found(skips, entry, "redundant-entry", message, cause=cover)


def _alike(lower: SkipList, upper: SkipList) -> bool:
    in_force = lower.spec.versions in ("", upper.spec.versions)
    return (
        in_force
        and lower.shape == upper.shape
        and lower.spec.action == upper.spec.action
    )


def _by_place(skips: SkipList) -> Places:
    places = defaultdict[Keys, list[Entry]](list)
    for keys, entries in skips.applied.items():
        places[skips.shape.place(keys)] += entries
    return places


def _covers(skips: SkipList, wide: Places, narrow: Places) -> dict[int, Entry]:
    """By the ``id`` of each entry in ``narrow``, one in ``wide`` that skips all its tests."""
    pairs = _keyword_pairs if skips.shape.match == "keyword" else _id_pairs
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


def _by_text(
    entries: list[Entry], fold: Callable[[str], str]
) -> dict[str, list[Entry]]:
    """One copy of each entry is enough, however many there are."""
    texts = defaultdict(list)
    for entry in {entry.identity: entry for entry in reversed(entries)}.values():
        if entry.pattern:
            texts[fold(entry.pattern)].append(entry)
    return texts


def _keyword_pairs(wide: list[Entry], narrow: list[Entry]) -> Pairs:
    texts = _by_text(wide, str.lower)
    words = Substrings(texts)
    whole_file = texts.get(f"{wide[0].key.rpartition('/')[2].lower()}::", [])
    for entry in narrow:
        if " " not in entry.pattern:
            yield entry, words.find(entry.pattern.lower()) + whole_file


def _id_pairs(wide: list[Entry], narrow: list[Entry]) -> Pairs:
    texts = _by_text(wide, str)
    for entry in narrow:
        head = entry.pattern.partition("[")[0] + "["
        outer = [head[: end.start()] for end in re.finditer(r"::|\.|\[", head)]
        yield (
            entry,
            [e for text in (*outer, entry.pattern) for e in texts.get(text, ())],
        )
