"""``redundant-entry``: entries that others already cover."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from skiplist import keywords
from skiplist.linting.finding import Finding, found
from skiplist.lists import SkipList
from skiplist.model import Entry, Keys
from skiplist.substrings import Substrings


def check(skips: SkipList) -> Iterator[Finding]:
    if skips.shape.guessed or skips.shape.match not in ("keyword", "id", "file"):
        return
    own = _Cover(skips)
    stacks = skips.project.stacks(skips)
    covers: dict[str, _Cover] = {}
    below: dict[tuple[str, ...], list[_Cover]] = {}
    for stack in stacks:
        alike = [layer for layer in skips.under(stack) if _alike(layer, skips)]
        below[tuple(x.name for x in alike)] = [
            covers.setdefault(x.name, _Cover(x)) for x in alike
        ]
    for entry in skips.entries:
        if entry.lost:
            continue
        cover, by = own, own.find(entry, same_list=True)
        if by is None and stacks and all(below):
            every = [
                next(((c, e) for c in layers if (e := c.find(entry))), None)
                for layers in below.values()
            ]
            if all(every) and every[0]:
                cover, by = every[0]
        if by:
            where = f"at line {by.line}" if cover is own else f"in {cover.skips.label}"
            message = (
                f"{entry.pattern!r} changes nothing, since {by.pattern!r} {where} "
                "already skips its tests; remove it, or narrow the other"
            )
            yield found(skips, entry, "redundant-entry", message, cause=cover.skips)


def _alike(lower: SkipList, upper: SkipList) -> bool:
    in_force = lower.spec.versions in ("", upper.spec.versions)
    return (
        in_force
        and lower.shape == upper.shape
        and lower.spec.action == upper.spec.action
    )


class _Cover:
    """Finds an entry of one list that skips all that a given entry does."""

    def __init__(self, skips: SkipList) -> None:
        self.skips = skips
        self._sections: dict[Keys, dict[str, list[Entry]]] = {}
        self._words: dict[Keys, Substrings[Entry]] = {}

    def _place(self, entry: Entry) -> Keys:
        roles = self.skips.shape.roles
        if "reason" not in roles:
            return entry.keys
        return tuple(
            k for k, role in zip(entry.keys, roles, strict=False) if role != "reason"
        )

    def find(self, entry: Entry, same_list: bool = False) -> Entry | None:
        for other in self._candidates(entry):
            if other.guard and not set(other.guard) <= set(entry.guard):
                continue
            if not same_list:
                return other
            # Of two that differ only in case or place, the later is the spare one.
            equal = len(other.pattern) == len(entry.pattern)
            earlier = (other.line, other.pattern) < (entry.line, entry.pattern)
            earlier |= other.guard != entry.guard
            if other.identity != entry.identity and (earlier or not equal):
                return other
        return None

    def _candidates(self, entry: Entry) -> list[Entry]:
        is_keyword = self.skips.shape.match == "keyword"
        if not self._sections:
            for other in self.skips.entries:
                if not other.lost and other.pattern:
                    text = other.pattern.lower() if is_keyword else other.pattern
                    section = self._sections.setdefault(
                        self._place(other), defaultdict(list)
                    )
                    section[text].append(other)
        section = self._sections.get(place := self._place(entry), {})
        if not is_keyword:
            ends = [
                m.start()
                for m in re.finditer(r"::|\.|\[", entry.pattern.partition("[")[0] + "[")
            ]
            texts = [*(entry.pattern[:end] for end in ends), entry.pattern]
            return [other for text in texts for other in section.get(text, ())]
        if not section or " " in entry.pattern:
            return []
        if place not in self._words:
            self._words[place] = Substrings(section)
        whole = f"{entry.key.rpartition('/')[2].lower()}::"
        wider = [] if keywords.whole_file(entry.pattern) else section.get(whole, [])
        return self._words[place].find(entry.pattern.lower()) + wider
