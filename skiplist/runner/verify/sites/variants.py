"""The texts that modules have with some of their sites lifted. None is written to its file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache

from skiplist.errors import EditError
from skiplist.formats.python.module import Module
from skiplist.matching.kinds.base import Rule
from skiplist.model.sites import Site
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList

Sources = dict[str, bytes]
"""By the key of each module, which is its path from where pytest runs."""


class Variants:
    """Sites go by their digests, which copies share."""

    def __init__(self, matcher: ListMatcher, rules: Iterable[Rule]) -> None:
        self.rules: dict[str, Rule] = {}
        self._by_list: dict[SkipList, set[str]] = defaultdict(set)
        for rule in rules:
            self.rules[digest := matcher.digest(rule)] = rule
            self._by_list[matcher.list_of[rule]].add(digest)
        self.lists = list(self._by_list)
        self._without = lru_cache(4 * len(self.lists))(self._edit)
        self.refusals: dict[str, str] = {}
        """Why some sites cannot be lifted."""
        for skips, own in self._by_list.items():
            own.intersection_update(self._liftable(skips, sorted(own)))

    def _liftable(
        self, skips: SkipList, sites: list[str], others: Sequence[str] = ()
    ) -> list[str]:
        """Those that the editor will remove beside ``others``. One refusal holds no other site."""
        try:
            self._without(skips, frozenset([*others, *sites]))
        except EditError as error:
            if len(sites) == 1:
                self.refusals[sites[0]] = error.cause
                return []
            first = self._liftable(skips, sites[: len(sites) // 2], others)
            return first + self._liftable(
                skips, sites[len(sites) // 2 :], [*others, *first]
            )
        return sites

    def _edit(self, skips: SkipList, sites: frozenset[str]) -> bytes:
        return skips.remove(self.rules[digest].entry for digest in sites)._document.data

    def site(self, digest: str) -> Site:
        site = self.rules[digest].entry._site
        assert site
        return site

    def among(self, keys: Collection[str]) -> list[str]:
        """The sites that can be lifted in some modules, in the order of their text."""
        own = (x for x, rule in self.rules.items() if rule.entry.key in keys)
        return [digest for digest in own if digest not in self.refusals]

    def lifting(self, sites: Iterable[str]) -> Sources:
        chosen = frozenset(sites)
        return {
            x._place.key: self._without(x, chosen & own)
            for x, own in self._by_list.items()
        }

    @cached_property
    def tagged(self) -> Sources:
        """With every site in force, and each mark telling its tests which site it is."""
        sources = {}
        for skips, own in self._by_list.items():
            marks = {
                self.rules[x].entry.identity: x
                for x in own
                if self.site(x).form == "mark"
            }
            every = enumerate(entry.identity for entry in skips.entries)
            tags = {n: marks[identity] for n, identity in every if identity in marks}
            module = skips._document
            assert isinstance(module, Module)
            sources[skips._place.key] = (
                module.with_tags(skips._place, tags) if tags else module.data
            )
        return sources
