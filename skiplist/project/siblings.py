"""Lists whose names differ in one part, and so may be for different platforms.

numpy-xfails.txt         dask-xfails.txt
skiplist/a770/ops.txt    skiplist/xe2/ops.txt
g1_skips                 g2_skips
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from skiplist.errors import SkipListError
from skiplist.model.machines import machines_in, words_of
from skiplist.project.lists import SkipList

EVERY = "common"
_GENERAL = re.compile(
    r"common|all|shared|base|known|expected|tests?|(skip|xfail|block|black|deny)?(s|ped|lists?)?"
    r"|dict|fail(ing|ures?|s)?|disabled|excluded?|ignored?|slow|flaky"
)
"""The words of a name that tie a list to no platform."""
_MODEL = re.compile(r"cpu$|[a-z]{1,6}\d")
"""As in ``a770``, ``g2`` or ``py313``."""
_HOME = re.compile(r"(?i)skip|xfail")
"""In the name of a folder that holds nothing but lists."""


class _Namesake(NamedTuple):
    """A file, folder or variable beside that of a list."""

    own: list[str]
    other: list[str]
    """The words of the list's name, and of this one."""
    reference: str
    """The list that it would be, as a command takes it."""
    is_at_home: bool

    @property
    def parts(self) -> tuple[list[str], list[str]]:
        """The words of each name that the other lacks at its start and at its end."""
        own, other = self.own, self.other
        while own and other and own[0] == other[0]:
            own, other = own[1:], other[1:]
        while own and other and own[-1] == other[-1]:
            own, other = own[:-1], other[:-1]
        return own, other

    def is_called(self, label: list[str]) -> bool:
        """Whether its name is the list's, with the label in place of a part that is no label."""
        for start in range(len(self.other) - len(label) + 1):
            before, after = self.other[:start], self.other[start + len(label) :]
            part = self.own[start : max(len(self.own) - len(after), 0)]
            if (self.own, self.other) == (
                before + part + after,
                before + label + after,
            ):
                if part != label and not _is_general(part):
                    return True
        return False


def _is_general(words: list[str]) -> bool:
    return all(map(_GENERAL.fullmatch, words))


def _looks_like_machine(name: str) -> bool:
    return bool(machines_in(name) or any(map(_MODEL.match, words_of(name))))


def _is_common(skips: SkipList) -> bool:
    """Whether its file is called like ``skip_list_common``, or just ``skip_list``."""
    stem = skips.path.stem
    return EVERY in stem.lower() or _is_general(words_of(stem))


class Siblings:
    """What the names around a list suggest of its platforms, where none are configured."""

    def __init__(self, skips: SkipList) -> None:
        self._skips = skips

    @property
    def only_platform(self) -> str | None:
        """The platform that a module is named for, if others beside it set the same variable."""
        skips = self._skips
        if _is_common(skips) or not skips.project._siblings(skips):
            return None
        return platform_in(skips.path.stem)

    @cached_property
    def machine(self) -> str:
        """The part of its name that differs from a sibling's, if that looks like a machine."""
        skips = self._skips
        names = (
            skips.path.stem,
            skips.variable,
            *(x.name for x in skips._folders_in_project),
        )
        if not any(map(_looks_like_machine, names)):
            return ""
        return next((x for x, _ in self._differences() if _looks_like_machine(x)), "")

    def own_part_beside(self, label: str) -> str | None:
        """If a label stands for a sibling, return the part of this list's name that differs."""
        if words := words_of(label):
            for namesake in self._namesakes(words[0]):
                if namesake.is_called(words):
                    return "-".join(namesake.parts[0] or namesake.own)
        return None

    @cached_property
    def platforms_in_common(self) -> tuple[str, ...]:
        """For a list that is called common: the platforms that its siblings name."""
        skips, names = self._skips, []
        if _is_common(skips):
            others = filterfalse(_is_common, skips.project._siblings(skips))
            names = [platform_in(x.path.stem) for x in others]
        names += (other for own, other in self._differences(only=EVERY))
        return tuple(
            {tuple(words_of(name)): name for name in reversed(names)}.values()
        )[::-1]

    @property
    def differences(self) -> list[tuple[str, str]]:
        """For each sibling that is plainly a list: this list's part of their names, and its own."""
        return [x for x in self._differences() if not _is_general(words_of(x[0]))]

    def _differences(self, only: str = "") -> Iterator[tuple[str, str]]:
        if only and only not in words_of(f"{self._skips.path} {self._skips.variable}"):
            return
        for namesake in self._namesakes():
            own, other = namesake.parts
            is_alike = namesake.is_at_home or len(own) < len(namesake.own)
            if is_alike and only in ("", *own) and not _is_general(other):
                if self._is_list(namesake.reference):
                    yield "-".join(own), "-".join(other)

    def _is_list(self, reference: str) -> bool:
        with suppress(SkipListError):
            other = self._skips.project._open(reference)
            tests = sum("test" in entry.pattern.lower() for entry in other.entries)
            return other._is_vouched_for or 2 * tests >= len(
                other.entries + other.unread
            )
        return False

    def _namesakes(self, word: str = "") -> Iterator[_Namesake]:
        """Yield the variables, files and folders beside the list's; with a word, if it is given."""
        skips = self._skips
        if skips.is_code or not skips._document.is_layer:
            return
        path, is_module = skips.path, not skips._document.shape
        variable = f":{skips.variable}" if is_module else ""
        for x in skips._document.variables():
            if x != skips.variable:
                yield _Namesake(
                    words_of(skips.variable), words_of(x), f"{path}:{x}", False
                )
        is_at_home = bool(_HOME.search(path.parent.name))
        for other in self._beside(path, word):
            if other.suffix == path.suffix:
                names = words_of(path.stem), words_of(other.stem)
                yield _Namesake(*names, f"{other}{variable}", is_at_home)
        for folder in skips._folders_in_project:
            for other in self._beside(folder, word):
                files = [other / path.relative_to(folder)]
                if _HOME.search(folder.parent.name):  # its lists may have other names
                    files += sorted(other.glob(f"*{path.suffix}"))
                if file := next(filter(os.path.isfile, files), None):
                    names = words_of(folder.name), words_of(other.name)
                    yield _Namesake(*names, f"{file}{variable}", True)

    def _beside(self, path: Path, word: str) -> Iterator[Path]:
        own, names = path.name, self._skips.project._names_in(path.parent)
        return (path.with_name(x) for x in names if word in x.lower() and x != own)


def platform_in(stem: str) -> str:
    """``win_bmg`` for ``skip_list_win_bmg``; the whole name if nothing else is left."""
    filler = r"skip(s|ped)?(list|dict)?s?|lists?|dict|tests?"
    words = [word for word in re.split(r"[_-]", stem) if not re.fullmatch(filler, word)]
    return "_".join(words) or stem
