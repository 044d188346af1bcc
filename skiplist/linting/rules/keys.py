"""Mistakes in keys: ``bad-key``, ``duplicate-key`` and ``missing-file``."""

import os
import re
from collections.abc import Iterator

from skiplist.linting.finding import Finding, found, never_applied
from skiplist.matching.kinds import KINDS
from skiplist.model.entries import Entry, Section
from skiplist.project import layers
from skiplist.project.lists import SkipList
from skiplist.wording import count, nearest


def check(skips: SkipList) -> Iterator[Finding]:
    yield from _duplicates(skips)
    named: list[tuple[Entry | Section, str]] = []
    for key, section in _files(skips).items():
        if fault := key_fault(key):
            message = f"{key!r} {fault}, so {never_applied(section)}{_hint(skips, key)}"
            yield found(skips, section, "bad-key", message)
        else:
            named.append((section, key))
    if KINDS[skips._shape.match].is_whole_file and not skips._shape.guessed:
        named += [(e, e.pattern.removesuffix(".py") + ".py") for e in skips.entries]
    yield from _missing(skips, named)


def _files(skips: SkipList) -> dict[str, Section]:
    """The keys meant as files. If all are mistyped, the neighbours' keys show what is meant."""
    unclear = skips._shape.guessed and skips._shape.roles == ("label",)
    if unclear and any(other._files for other in layers.neighbours(skips)):
        return {section.key: section for section in skips.sections}
    return skips._files


def key_fault(key: str) -> str | None:
    if not key.isprintable():
        return "has a backslash that Python reads as an escape"
    file = key.partition("::")[0]
    if not re.fullmatch(r"\S(.*[^/\\\s])?\.py", file):
        return "is not the name of a test file"
    return None


def _hint(skips: SkipList, key: str) -> str:
    # Undo the escape: "nn\test_x.py" was typed for nn/test_x.py.
    typed = re.sub(r"\\+", "/", repr(key)[1:-1])
    mended = re.sub(r"(\.p\w*)?$", ".py", typed.strip(), count=1)
    keys = {other for x in (skips, *layers.neighbours(skips)) for other in x._files}
    good = [] if mended in keys else [other for other in keys if not key_fault(other)]
    hint = nearest(typed, good) if good else ""
    return f"{hint or f'; did you mean {mended!r}?'} `skiplist rename` changes it"


def _duplicates(skips: SkipList) -> Iterator[Finding]:
    places = {(s.keys, s.line): s for s in skips.sections}
    for section in skips.sections:
        if section.repeated_at:
            at = places[section.keys, section.repeated_at]
            lost = count(len(section.entries), "entry")
            message = (
                f"{section.key!r} is also at line {section.line}, and that section "
                f"({lost}) is silently lost; merge the two"
            )
            fixable = "unread" not in (section.kind, at.kind) and not any(
                section.line <= part.line <= section.end_line for part in skips.unread
            )
            yield found(skips, at, "duplicate-key", message, fixable)


def _missing(
    skips: SkipList, named: list[tuple[Entry | Section, str]]
) -> Iterator[Finding]:
    folder = str(skips.path.parent)
    absent = [(at, file) for at, file in named if not _exists(folder, file)]
    if len(absent) == len(named):
        # If no key at all is on disk, this is a copy of the list and not a checkout.
        bases = set(layers.bases(skips)) - {skips}
        homes = [(str(base.path.parent), base._files) for base in bases]
        if not any(_exists(home, key) for home, keys in homes for key in keys):
            return
    for at, file in absent:
        if _exists(folder, file.replace("\\", "/").rpartition("/")[0]):
            effect = (
                never_applied(at) if isinstance(at, Section) else "it skips nothing"
            )
            message = f"{file} is not on disk, so {effect}; rename or delete it"
            yield found(skips, at, "missing-file", message)


def _exists(folder: str, key: str) -> bool:
    file = key.partition("::")[0].replace("\\", "/")
    path = file if file.startswith("/") else f"{folder}/{file}"
    return "\0" not in path and os.access(path, os.F_OK)
