"""The lists that a runner joins with a list, and what they ask of an edit to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from skiplist.errors import EditError
from skiplist.formats.document import Fate, Fates
from skiplist.matching.kinds import KINDS
from skiplist.model.entries import Keys, Match

if TYPE_CHECKING:
    from skiplist.project.lists import SkipList


def stacks(skips: SkipList) -> list[list[SkipList]]:
    """The layers of each platform that uses a list."""
    project = skips.project
    return [project.layers(name) for name in project._platforms.using(skips.name)]


def bases(skips: SkipList) -> list[SkipList]:
    """The first layer of each platform that uses a list; it may be the list itself."""
    return list(dict.fromkeys(stack[0] for stack in stacks(skips)))


def under(skips: SkipList, stack: list[SkipList]) -> list[SkipList]:
    """Those of a platform's layers that come before a list."""
    return stack[: [layer.name for layer in stack].index(skips.name)]


def neighbours(skips: SkipList) -> list[SkipList]:
    """The other layers of its platforms, or with no platforms, its siblings."""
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
        names = [base.name for base in bases(skips)]
        is_overlay = names and skips.name not in names and not skips._spec.adds_keys
        if is_overlay and skips._shape.roles == ("file",):
            return "drop"
        return "empty" if keys in joined() else "none"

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
    used = {p: project.layers(p) for p in project._platforms.using(before.name)}
    for name, stack in (used or {before.path.stem: [before]}).items():
        windows = project._platforms.is_windows(name)
        over = too_long(
            (after if s._address == after._address else s for s in stack), windows
        )
        for key in over.keys() - (too_long(stack, windows) if over else {}).keys():
            cause = f"too-long: the -k expression of {key} would have {over[key]}"
            raise EditError(f"{cause}; use a shorter pattern", after.path)
