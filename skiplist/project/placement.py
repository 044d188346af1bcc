"""Which platforms an entry is for, and which entries a platform has."""

import ast
import re
import sys
from collections.abc import Iterable
from itertools import chain

from msgspec import Struct

from skiplist.model import machines
from skiplist.model.entries import Entry, Guard
from skiplist.model.versions import may_be_within
from skiplist.project.conditions import is_about_machine, settle
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.project.siblings import EVERY, Siblings

_PYTORCH_SYSTEMS = ("linux", "win", "windows", "mac", "macos")
_PYTORCH_PLATFORMS = {
    *_PYTORCH_SYSTEMS,
    *("rocm", "xpu", "asan", "dynamo", "dynamo_wrapped", "inductor", "slow"),
}
"""The words that PyTorch's ``check_if_enable`` knows, in just this letter case."""
_ROCM = re.compile(r"rocm\d*|hip|gfx\d\w*|mi\d{3}x?")


class Placement(Struct, frozen=True):
    """Where an entry applies."""

    platforms: tuple[str, ...]
    doubt: str = ""
    """What is not known about that. ``platforms`` then errs on the wide side."""


class Placer:
    """Places the entries of one list. ``labels`` stand in where no platform is configured.

    With ``assume``, the list as a whole is taken to be for all the labels.
    """

    def __init__(
        self, skips: SkipList, labels: Iterable[str] = (), assume: bool = False
    ) -> None:
        project = skips.project
        self._skips = skips
        self._cache: dict[object, Placement] = {}
        guards = project._config.guards | skips._spec.guards
        self._guards = {_normal(text): set(names) for text, names in guards.items()}
        self._when = {name: own.when for name, own in project.platforms.items()}
        self._open = False
        self.platforms = tuple(labels)
        if assume or not (skips._document.is_layer or skips.name):
            self._open = True
        elif skips.is_code:
            self.platforms = tuple(project.platforms) or self.platforms
            self._open = not project.platforms
        elif project.platforms:
            self.platforms = tuple(project._using(skips))
        else:
            self._place_by_siblings(Siblings(skips))

    def _place_by_siblings(self, siblings: Siblings) -> None:
        labels = self.platforms
        if name := siblings.only_platform:
            words = machines.words_of(name)
            named = tuple(x for x in labels if machines.words_of(x) == words)
            self.platforms = named or (name,)
            return
        own_parts = {label: siblings.own_part_beside(label) for label in labels}
        self._open = not any(own_parts.values())
        others = tuple(label for label in labels if not own_parts[label])
        self.platforms = others or tuple(filter(None, own_parts.values()))[:1]

    def reaches(self, platform: str) -> bool:
        return platform in self.platforms

    def __call__(self, entry: Entry) -> Placement:
        if entry._site and entry.platforms:
            return Placement(entry.platforms)
        role = self._skips._shape.key(entry.keys, "platform")
        key = role, entry.guard, entry.issue, entry.platforms
        if key not in self._cache:
            self._cache[key] = self._place(role, entry.guard)
            if entry.issue or entry.platforms:
                self._cache[key] = self._as_stated(entry, self._cache[key])
        return self._cache[key]

    def _as_stated(self, entry: Entry, whole: Placement) -> Placement:
        """By the labels of its issue, and by the platforms that it names."""
        platforms, doubt, is_open = whole.platforms, whole.doubt, self._open
        labels = set(map(str.lower, self._skips._contents.labels.get(entry.issue, ())))
        scopes = [
            own for x, own in self._skips._spec.labels.items() if x.lower() in labels
        ]
        if scopes and all(scopes):
            platforms = self._only(platforms, {*chain(*scopes)}, is_open)
            is_open = False
        source = "its issue" if entry.issue else "it"
        # PyTorch passes over a word that it does not know. With none left, all are meant.
        named = {
            word: self._named(word)
            for word in entry.platforms
            if word in _PYTORCH_PLATFORMS or _normal(word) in self._guards
        }
        unknown = [word for word, own in named.items() if own is None]
        if unknown and self._when:
            doubt = doubt or (
                f"{source} names the platform {unknown[0]!r}; say which those are in "
                f"skiplist.yaml, with `guards: {{{unknown[0]}: [PLATFORM]}}`"
            )
        if named:
            names = set(unknown).union(*filter(None, named.values()))
            platforms = self._only(platforms, names, is_open)
        if not platforms and not self._open:
            doubt = doubt or f"{source} is for no platform of its list"
        return Placement(platforms, doubt)

    def _named(self, word: str) -> set[str] | None:
        """The platforms that a word of PyTorch's stands for. None if none is known to."""
        if (stated := self._guards.get(_normal(word))) is not None:
            return stated
        return {p for p in self._when or self.platforms if self._is(p, word)} or None

    def _is(self, platform: str, word: str) -> bool:
        """Whether a platform is what a word of PyTorch's says: its system, or of its kind."""
        project = self._skips.project
        if word in _PYTORCH_SYSTEMS:
            return project._platforms.is_system(platform, machines.system_called(word))
        device = project.platforms[platform].device if platform in self._when else ""
        kinds = *machines.words_of(platform), platform.lower(), device.lower()
        return any(map(_ROCM.fullmatch, kinds)) if word == "rocm" else word in kinds

    def _place(self, key: str | None, guard: Guard) -> Placement:
        platforms, doubt = self.platforms, ""
        if not platforms and not self._open:
            doubt = "its list is on no platform; add the list to one in skiplist.yaml"
        if key not in (None, EVERY) and not self._skips._shape.guessed:
            platforms = self._only(platforms, {key or ""}, self._open)
            if not platforms and not doubt:
                doubt = (
                    f"{key!r} is not a platform of this list; add it in skiplist.yaml"
                )
        joined = " and ".join(guard)
        is_open = self._open and key in (None, EVERY)
        for condition in [joined] if _normal(joined) in self._guards else guard:
            if (holds := self._guards.get(_normal(condition))) is not None:
                platforms, is_open = self._only(platforms, holds, is_open), False
            elif (inner := _opposite(condition)) in self._guards:
                excluded = {"", *self._guards[inner]}
                platforms = tuple(p for p in platforms if p not in excluded)
            else:
                answers = {
                    p: settle(condition, self._when.get(p, "")) for p in platforms
                }
                platforms = tuple(p for p in platforms if answers[p] is not False)
                if answers and None not in answers.values():
                    is_open = False
                    continue
                quoted = "'" + condition.replace("'", "''") + "'"
                doubt = doubt or (
                    f"it is under `{condition}`; say where that holds in skiplist.yaml, "
                    f"with `guards: {{{quoted}: [PLATFORM]}}`"
                )
        if not platforms and not self._open:
            doubt = doubt or "its condition holds on no platform of its list"
        return Placement(platforms, doubt)

    @staticmethod
    def _only(
        platforms: tuple[str, ...], names: set[str], is_open: bool
    ) -> tuple[str, ...]:
        return tuple(sorted(names) if is_open else (p for p in platforms if p in names))


def _normal(condition: str) -> str:
    """A condition, whatever its quotes, spaces and outer parentheses."""
    try:
        return ast.unparse(ast.parse(f"({condition.removeprefix('if ')})", mode="eval"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return " ".join(condition.split())


def _opposite(condition: str) -> str:
    negation = re.fullmatch(r"not \((.*)\)|not ([\w.]+)", condition)
    if negation and (inner := negation[1] or negation[2]):
        return _normal(inner)
    return _normal(f"not ({condition})")


def depends_on_platform(lists: Iterable[SkipList]) -> bool:
    """Whether the configuration ties some entries of a list to some platforms only."""
    return any(
        "platform" in skips._shape.roles
        or any(skips._spec.labels.values())
        or any(entry.platforms for entry in skips.entries if not entry._site)
        or (
            any(platform.when for platform in skips.project.platforms.values())
            and any(is_about_machine(x) for e in skips.entries for x in e.guard)
        )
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
    placers = {
        skips._address: Placer(skips)
        for skips in as_lists(lists)
        if skips.name or skips.is_code
    }
    placed = (placers[e.address](e) for e in entries if e.address in placers)
    return list(dict.fromkeys(p for placement in placed for p in placement.platforms))


def _is_for_this_system(entry: Entry) -> bool:
    named = (x for x in entry.platforms if x in _PYTORCH_SYSTEMS)
    return machines.system_of(sys.platform) in map(machines.system_called, named)


def on_platform(
    lists: Lists, platform: str, version: str = ""
) -> dict[SkipList, list[Entry]]:
    """All that a platform uses: the suites that these lists belong to, with their entries.

    Entries under a condition that is not configured are included.
    """

    every = as_lists(lists)
    project, given = project_of(every), as_lists(every, code=False)
    if platform and project.platforms and given and all(skips.name for skips in given):
        names = project._platforms.lists(platform, {skips.name for skips in given})
        layers = [project[name] for name in names]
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
            found[skips] = [
                e
                for e in skips.entries
                if platform in place(e).platforms
                or (not platform and _is_for_this_system(e))
            ]
    for skips in (skips for skips in every if skips.is_code):
        own = (
            e
            for e in skips.entries
            if not platform or platform in (e.platforms or [platform])
        )
        found[skips] = list(own)
    return found
