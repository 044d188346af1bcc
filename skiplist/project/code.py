"""The Python files that ``code`` stands for."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from skiplist.errors import ReadError

# What pytest does not search by default, and what it is not pointed at.
_PASSED_OVER = re.compile(
    r"\..*|build|dist|node_modules|venv|site-packages|__pycache__|.*\.egg"
)
_OWN_ROOT = {".git", "pyvenv.cfg", "conda-meta"}


def modules_under(top: Path) -> Iterator[Path]:
    """The Python files of a folder, without those of other projects and environments in it."""
    for folder, below, files in os.walk(top):
        if folder != str(top) and _OWN_ROOT.intersection([*below, *files]):
            below.clear()
            continue
        below[:] = sorted(name for name in below if not _PASSED_OVER.fullmatch(name))
        yield from (Path(folder, x) for x in sorted(files) if x.endswith(".py"))


def modules_in(places: Iterable[Path]) -> list[Path]:
    """Each file once, even if it also goes by a link."""
    found: dict[str, Path] = {}
    for place in places:
        if not place.exists():
            raise ReadError(
                "there is no such file or folder of test code; correct the path", place
            )
        own = list(modules_under(place)) if place.is_dir() else [place]
        if not (own and own[0].suffix == ".py"):
            raise ReadError(
                "test code has to be a .py file, or a folder with some", place
            )
        for path in own:
            real = os.path.realpath(path)
            if real not in found or real == str(path):
                found[real] = path
    return list(found.values())
