"""Writing what was found as a configuration, with each guess marked."""

import json
import os
import re
from pathlib import Path

from msgspec import Struct

from skiplist.edits.init.platforms import Layering
from skiplist.edits.init.search import Found, likely, named, search
from skiplist.errors import ReadError
from skiplist.project import config
from skiplist.project.lists import SkipList
from skiplist.project.project import Project, split_reference
from skiplist.system import storage
from skiplist.wording import some


class Proposal(Struct, frozen=True):
    path: Path
    text: str
    guesses: tuple[str, ...]
    lists: tuple[str, ...] = ()
    """The names of those that are not commented out."""

    def save(self) -> None:
        """Write it, unless there is a configuration already."""
        storage.save([(self.path, None, self.text.encode())])


def propose(*places: str | os.PathLike[str]) -> Proposal:
    """A configuration for the lists in a folder, or for the modules named."""
    given = [name for place in places for name in storage.expanded(place)] or ["."]
    folders = [storage.absolute(place) for place in given if os.path.isdir(place)]
    modules = [place for place in given if not os.path.isdir(place)]
    project = Project()
    lists = [skips for place in modules for skips in likely(project._open_all(place))]
    for folder in folders:
        lists += search(project, folder)
    lists = list({skips._address: skips for skips in lists}.values())
    if not lists:
        cause = (
            "found no list with `skip` or the like in its path; name it: skiplist init FILE. "
            "Skips in test code need no configuration: skiplist list --code FOLDER"
        )
        raise ReadError(cause, given[0])
    homes = folders or [storage.absolute(split_reference(m)[0]).parent for m in modules]
    return _Writer(storage.common_folder(homes), lists).proposal()


def _is_only_named_so(skips: SkipList) -> bool:
    """Whether nothing but its name sets it apart from the other variables of its module."""
    return not skips._is_vouched_for and len(skips._document.variables()) > 1


class _Writer:
    def __init__(self, folder: Path, lists: list[SkipList]) -> None:
        self.folder, self.lists = folder, named(lists, folder)
        self.guesses: list[str] = []

    def proposal(self) -> Proposal:
        lines = [
            "# Written by `skiplist init`. Check each guess against your runner.",
            "lists:",
        ]
        for name, found in list(self.lists.items()):
            own = self._list(name, found)
            if _is_only_named_so(found.skips):
                own = [
                    "  # Only its name suggests this one:",
                    *(f"  # {x[2:]}" for x in own),
                ]
                del self.lists[name]
            lines += own
        lines += self._platforms()
        if self.guesses:
            lines.insert(
                1,
                "draft: true  # nothing is pruned or applied until you delete this line",
            )
        path, text = self.folder / config.NAME, "\n".join(lines) + "\n"
        return Proposal(path, text, tuple(self.guesses), tuple(self.lists))

    def _platforms(self) -> list[str]:
        layering, lines = Layering(self.lists), []
        platforms = layering.platforms()
        if len(general := layering.general) > 1:
            self.guesses.append(
                f"that these are for every machine: {some(general, 20)}"
            )
            lines.append(f"# guess: every machine uses {some(general, 20)}")
            if not platforms:
                lines.append(
                    f"# If not, say which does: platforms: {{NAME: [{general[0]}]}}"
                )
        if not platforms:
            return lines
        self.guesses.append(f"the platforms, from names: {some(platforms, 20)}")
        lines += [
            "# guess, from names: each suite's base list, then its overlays",
            "platforms:",
        ]
        for name, suites in platforms.items():
            own = [f"[{', '.join(map(_scalar, x))}]" for x in suites or [[]]]
            value = f"{{suites: [{', '.join(own)}]}}" if own[1:] else own[0]
            lines.append(f"  {_scalar(name)}: {value}")
        return [
            *lines,
            "# A stale entry must pass on every platform that uses it, unless:",
            f"# require: [{_scalar(max(platforms, key=lambda x: bool(platforms[x])))}]",
        ]

    def _list(self, name: str, found: Found) -> list[str]:
        skips = found.skips
        file = skips.path.with_name("*.txt") if found.is_folder else skips.path
        path = _scalar(storage.relative(file, self.folder))
        what = file.name if skips._document.shape else skips.variable
        has_others = len(skips._document.variables()) > 1
        fields = [f"variable: {skips.variable}"] if has_others else []
        guessed = skips._shape.guesses
        if re.search(r"(?i)xfail|expected_?fail|that_?fail", what):
            guessed.append("action: xfail")
        is_doubtful = not (skips._is_vouched_for or found.is_folder) or (
            fields and not skips._files
        )
        if fields and is_doubtful:
            fields[0] += "  # guess: that this lists tests to skip"
        if guessed or is_doubtful:
            self.guesses.append(", ".join([f"{name} is {what}", *guessed]))
        fields += [f"{field}  # guess" for field in guessed]
        if conditions := {c: None for entry in skips.entries for c in entry.guard}:
            fields.append("# guards:  # on which platforms each condition holds")
            fields += [f"#   {json.dumps(condition)}: []" for condition in conditions]
        if not fields:
            return [f"  {_scalar(name)}: {path}"]
        lines = f"path: {path}", *fields
        return [f"  {_scalar(name)}:", *(f"    {line}" for line in lines)]


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_][\w./-]*", text)
    return text if plain else json.dumps(text, ensure_ascii=False)
