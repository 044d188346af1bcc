"""Finding the lists of a folder, and naming each."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from skiplist.errors import ReadError
from skiplist.project import config
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.project.siblings import EVERY, platform_in

_LISTING = r"(?i)skip|xfail|fail|block_?list|black_?list|deny|exclu|ignore|disable|broken|crash"
_FILLER = r"skip(s|ped)?|tests?|(block|black|deny|skip)?lists?|sets?|dict|to"


class Found(Struct, eq=False):
    """A list to propose, or a folder of text lists."""

    skips: SkipList
    own: str
    """Its name, without that of its folder."""
    is_folder: bool = False

    @property
    def folder(self) -> Path:
        return self.skips.path.parents[self.is_folder]


def likely(lists: list[SkipList]) -> list[SkipList]:
    """Those of a module's lists that may be of skips."""
    return [s for s in lists if s._files or re.search(_LISTING, s.variable)] or lists


def search(project: Project, folder: Path) -> Iterator[SkipList]:
    """The lists of a folder, and of the folders under it that have no configuration."""
    for root, below, files in os.walk(folder):
        below[:] = sorted(
            name
            for name in below
            if not re.match(r"\.|node_modules$|site-packages$|third_party$", name)
            and not os.path.exists(os.path.join(root, name, config.NAME))
        )
        for path in (Path(root, name) for name in sorted(files)):
            if re.fullmatch(r"(?!test_|run_).*skip.*\.py", path.name):
                if project._document(path).variables():
                    with suppress(ReadError):
                        yield from likely(project._open_all(str(path)))
            elif path.suffix in (".txt", ".json"):
                if re.search(_LISTING, "/".join(path.parts[-3:])):
                    with suppress(ReadError):
                        skips = project._open(str(path))
                        if skips._document.is_layer and _is_of_tests(skips):
                            yield skips


def _is_of_tests(skips: SkipList) -> bool:
    if not skips.entries:  # a platform may have nothing to skip
        return _is_by_folder(skips.path)
    tests = sum("test" in entry.pattern.lower() for entry in skips.entries)
    return 2 * tests > len(skips.entries) + len(skips.unread)


def _is_by_folder(path: Path) -> bool:
    """Whether it is kept as ``skiplist/PLATFORM/core.txt`` is."""
    above = "".join(path.parts[-3:-2])
    is_home = re.fullmatch(
        r"(?i)\W?(test.?)?(skip|xfail)(s|ped)?.?(lists?|tests)?", above
    )
    return path.suffix == ".txt" and bool(is_home)


def named(lists: list[SkipList], top: Path) -> dict[str, Found]:
    """``top`` is the folder of the configuration."""
    sizes = Counter(skips.path for skips in lists)
    every: dict[object, Found] = {}
    for skips in lists:
        folder = skips.path.parent
        if _is_by_folder(skips.path) and folder != top:
            every.setdefault(folder, Found(skips, folder.name, is_folder=True))
        else:
            every[skips] = Found(skips, _name(skips, sizes[skips.path] > 1))
    found: dict[str, Found] = {}
    for new in sorted(every.values(), key=lambda x: (x.folder, EVERY not in x.own)):
        while any((x.own, x.folder) == (new.own, new.folder) for x in found.values()):
            new.own += "_"
        several = any(x.folder != new.folder for x in found.values())
        folders = new.folder.relative_to(top).parts[-1:] if several else ()
        name = "_".join((*folders, new.own))
        while name in found:
            name += "_"
        found[name] = new
    return found


def _name(skips: SkipList, shares_file: bool) -> str:
    stem = skips.path.stem.lstrip(".")
    if skips._document.shape or ("skip" in stem and not shares_file):
        return platform_in(stem)
    words = re.split(r"[_.]", skips.variable.lower().strip("_"))
    return "_".join(w for w in words if not re.fullmatch(_FILLER, w)) or "_".join(words)
