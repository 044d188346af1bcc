"""Mistakes in keys: ``bad-key``, ``duplicate-key`` and ``missing-file``."""

import re
import shlex
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from skiplist.linting.finding import Finding, found, never_applied
from skiplist.matching.kinds import KINDS
from skiplist.matching.kinds.files import File
from skiplist.model.entries import Entry, Section
from skiplist.project import layers
from skiplist.project.lists import SkipList
from skiplist.system import git, storage
from skiplist.wording import count


def check(skips: SkipList) -> Iterator[Finding]:
    yield from _duplicates(skips)
    named: list[tuple[Entry | Section, str]] = []
    for key, section in _files(skips).items():
        if fault := key_fault(key):
            hint = (
                f"did you mean {likely_key(skips, key)!r}? `skiplist rename` changes it"
            )
            message = f"{key!r} {fault}, so {never_applied(section)}; {hint}"
            yield found(skips, section, "bad-key", message)
        else:
            named.append((section, key))
    if KINDS[skips._shape.match].is_whole_file and not skips._shape.guessed:
        named += [(e, File.like(e.pattern, ".py")) for e in skips.entries]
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


def likely_key(skips: SkipList, key: str) -> str | None:
    """The key that this one may be a slip for. There is always one for a bad key."""
    # Undo the escape: "nn\test_x.py" was typed for nn/test_x.py.
    typed = re.sub(r"\\+", "/", repr(key)[1:-1])
    mended = re.sub(r"(\.p\w*)?$", ".py", typed.strip(), count=1)
    keys = {other for x in (skips, *layers.neighbours(skips)) for other in x._files}
    if mended != key and mended in keys:
        return mended
    from difflib import get_close_matches

    good = sorted(other for other in keys - {key} if not key_fault(other))
    if key_fault(key):
        return next(iter(get_close_matches(mended, good, 1)), mended)
    # The names of test files have much in common, so only a very near one is a slip.
    return next(iter(get_close_matches(key, good, 1, cutoff=0.9)), None)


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
    absent = [(at, file) for at, file in named if not layers.is_on_disk(skips, file)]
    if not absent:
        return
    bases = set(layers.bases(skips)) - {skips}
    # If no key at all is on disk, this is a copy of the list and not a checkout.
    if len(absent) == len(named):
        if not any(
            layers.is_on_disk(base, key) for base in bases for key in base._files
        ):
            return
    unknown = absent_submodules(skips, [file for _, file in absent])
    absent = [(at, file) for at, file in absent if file not in unknown]
    moved = new_names(skips, [file for _, file in absent])
    for at, file in absent:
        has_folder = layers.is_on_disk(
            skips, file.replace("\\", "/").rstrip("/").rpartition("/")[0]
        )
        elsewhere = (base for base in bases if base._folder != skips._folder)
        is_telling = has_folder or file in moved
        if is_telling and not any(layers.is_on_disk(x, file) for x in elsewhere):
            effect = (
                never_applied(at) if isinstance(at, Section) else "it skips nothing"
            )
            step = "rename or delete it"
            if new := moved.get(file):
                step = f"git shows it as moved, so {following(file, new, isinstance(at, Section))}"
            message = f"{file} is not on disk, so {effect}; {step}"
            yield found(skips, at, "missing-file", message)


def absent_submodules(skips: SkipList, keys: Collection[str]) -> dict[str, Path]:
    """Return the git submodule of each of some keys that is in one which is not checked out."""
    return _by_key(skips, keys, git.absent_submodules)


def new_names(skips: SkipList, keys: Collection[str]) -> dict[str, str]:
    """Return the new key for each of some absent files that git shows as moved."""
    moves = _by_key(skips, keys, git.moves)
    return {key: storage.relative(new, skips._folder) for key, new in moves.items()}


def _by_key(
    skips: SkipList, keys: Collection[str], ask: Callable[[set[Path]], dict[Path, Path]]
) -> dict[str, Path]:
    """Ask git about the files of some keys, all at once."""
    paths = {key: Path(layers.path_of(skips._folder, key)) for key in keys}
    answers = ask(set(paths.values()))
    return {key: answers[path] for key, path in paths.items() if path in answers}


def following(old: str, new: str, is_key: bool) -> str:
    """Return how to follow a file that has moved."""
    return (
        f"`{shlex.join(['skiplist', 'rename', old, new])}` follows it"
        if is_key
        else f"it is now {new}"
    )
