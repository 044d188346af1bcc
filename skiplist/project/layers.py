"""The lists that a runner joins with a list, and what they ask of an edit to it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist.errors import EditError
from skiplist.formats.document import Fate, Fates
from skiplist.matching.kinds import KINDS
from skiplist.model.entries import Entry, Keys, Match, Section
from skiplist.model.ids import file_of
from skiplist.system import storage

if TYPE_CHECKING:
    from skiplist.project.lists import SkipList


def stacks(skips: SkipList, platform: str | None = None) -> list[list[SkipList]]:
    """The layers of each suite that has a list. Skip issues are never joined with a list."""
    project = skips.project
    platforms = project._platforms.using(skips.name) if platform is None else [platform]
    suites = (suite for name in platforms for suite in project._platforms.suites(name))
    return [
        [project[name] for name in suite if project._is_layer(name)]
        for suite in suites
        if skips.name in suite and skips._document.is_layer
    ]


def bases(skips: SkipList) -> list[SkipList]:
    """The first layer of each suite that has a list; it may be the list itself."""
    return list(dict.fromkeys(stack[0] for stack in stacks(skips)))


def overlays_first(lists: Iterable[SkipList]) -> list[SkipList]:
    """The order for removing: a base's key can become None only once no overlay has it."""
    return sorted(
        lists, key=lambda skips: any(x.name == skips.name for x in bases(skips))
    )


def is_on_disk(skips: SkipList, key: str) -> bool:
    return os.path.exists(_path(skips, key))


def key_in(other: SkipList, skips: SkipList, key: str) -> str | None:
    """How another list would write the file that a key names. None if it has to be another.

    An overlay in a folder of its own may write its keys from its base's folder.
    """
    if other._folder == skips._folder:
        return key
    if is_on_disk(skips, key) or _path(skips, key) in {
        _path(other, x) for x in other._files
    }:
        return storage.relative(Path(_path(skips, key)), other._folder)
    return key if is_on_disk(other, key) else None


def _path(skips: SkipList, key: str) -> str:
    return path_of(skips._folder, key)


def path_of(folder: Path, key: str) -> str:
    return os.path.normpath(os.path.join(folder, file_of(key).replace("\\", "/")))


def is_joined(skips: SkipList, stack: list[SkipList]) -> bool:
    """Whether a runner looks up an overlay's keys in the base."""
    is_overlay = stack[0].name != skips.name and not skips._spec.adds_keys
    return is_overlay and stack[0]._shape.roles == ("file",)


def section_in(other: SkipList, skips: SkipList, key: str) -> Section | None:
    """The section of another list that a runner may join a key with."""
    return other._files.get(key) or other._files.get(key_in(other, skips, key) or key)


def is_unreachable(skips: SkipList, key: str, stack: list[SkipList]) -> bool:
    adding = (x for x in under(skips, stack) if x._spec.adds_keys)
    return is_joined(skips, stack) and not any(
        section_in(other, skips, key) for other in (stack[0], *adding)
    )


def mistyped(skips: SkipList) -> set[Entry]:
    """An overlay's entries under a key that is neither a test file nor a key of any base."""
    odd = (key for key in skips._files if not file_of(key).endswith(".py"))
    own = stacks(skips)
    dead = [
        key for key in odd if own and all(is_unreachable(skips, key, x) for x in own)
    ]
    return {entry for key in dead for entry in skips._files[key].entries}


def under(skips: SkipList, stack: list[SkipList]) -> list[SkipList]:
    """Those of a suite's layers that come before a list."""
    return stack[: [layer.name for layer in stack].index(skips.name)]


def neighbours(skips: SkipList) -> list[SkipList]:
    """The other layers of its suites, or with no platforms, its siblings."""
    stacked = {other.name: other for stack in stacks(skips) for other in stack}
    if not stacked:
        return skips.project._siblings(skips)
    return [other for name, other in stacked.items() if name != skips.name]


def fates(skips: SkipList) -> Fates:
    """Tells what becomes of a section once it is empty."""

    @cache
    def joined() -> set[Keys]:
        return {section.keys for x in neighbours(skips) for section in x.sections}

    def fate(keys: Keys) -> Fate:
        own = bases(skips)
        names = [base.name for base in own]
        is_overlay = names and skips.name not in names and not skips._spec.adds_keys
        is_beside = all(base._folder == skips._folder for base in own)
        if (
            is_overlay
            and skips._shape.roles == ("file",)
            and (is_beside or not is_on_disk(skips, keys[0]))
        ):
            return "drop unless last"
        if keys in joined():
            return "empty"
        # A key that is only guessed to be a label may be one that a runner looks up.
        headings = (
            ("reason",) if "keys" in skips._shape.guessed else ("reason", "label")
        )
        role = skips._shape.roles[len(keys) - 1 : len(keys)]
        return "drop" if role and role[0] in headings else "none"

    return fate


def too_long(stack: Iterable[SkipList], windows: bool = True) -> dict[str, str]:
    """The files that get more patterns from these layers than a runner can take."""
    patterns: dict[tuple[str, Match], list[str]] = defaultdict(list)
    for skips in stack:
        shape = skips._shape
        if shape.roles == ("file",):
            for keys, entries in skips._applied.items():
                patterns[":".join(keys), shape.match] += (e.pattern for e in entries)
    excess = (
        (key, KINDS[match].excess(own, windows))
        for (key, match), own in patterns.items()
    )
    return {key: problem for key, problem in excess if problem}


def refuse_too_long(before: SkipList, after: SkipList) -> None:
    """Raise if an edit would make a file's patterns too long on some platform."""
    project = before.project
    if "too-long" in project._config.lint.ignore:
        return
    used = [
        (p, x) for p in project._platforms.using(before.name) for x in stacks(before, p)
    ]
    for name, stack in used or [(before.path.stem, [before])]:
        windows = project._platforms.is_system(name, "Windows")
        over = too_long(
            (after if s._address == after._address else s for s in stack), windows
        )
        for key in over.keys() - (too_long(stack, windows) if over else {}).keys():
            cause = f"too-long: the -k expression of {key} would have {over[key]}"
            raise EditError(f"{cause}; use a shorter pattern", after.path)
