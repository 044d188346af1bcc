"""``Project``: the lists that are used together, with or without a ``skiplist.yaml``."""

from __future__ import annotations

import copy
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist import formats
from skiplist.errors import ConfigError, EditError, ReadError
from skiplist.formats.document import Document, Fate
from skiplist.model.entries import Addition, Entry, Keys, each
from skiplist.project import config
from skiplist.project.config import Config, ListConfig
from skiplist.project.lists import SkipList, too_long
from skiplist.system import storage
from skiplist.wording import count, nearest, shown, some, unknown

if TYPE_CHECKING:
    from skiplist.project.platforms import Platforms

MAX_LIST_SIZE = 16 * storage.MIB
PathLike = str | os.PathLike[str]


def load(
    path: PathLike, variable: str | None = None, *, config: PathLike | None = None
) -> SkipList:
    """Read a list. ``path`` may be ``FILE:VARIABLE``. The module is never executed."""
    reference = f"{os.fspath(path)}:{variable}" if variable else os.fspath(path)
    return Project.around(reference, config).open(reference)


def split_reference(reference: str) -> tuple[str, str]:
    """``FILE:VARIABLE`` as its two parts."""
    file, colon, variable = reference.rpartition(":")
    is_name = all(part.isidentifier() for part in variable.split("."))
    if colon and is_name and not os.path.exists(reference):
        return file, variable
    return reference, ""


def names_project(reference: str) -> bool:
    """Whether it is a configuration or the folder of one, rather than a list."""
    is_folder = os.path.isfile(os.path.join(reference, config.NAME))
    return is_folder or reference.endswith((".yaml", ".yml"))


class Project:
    """An immutable set of lists and platforms. Files are read when first needed."""

    def __init__(
        self, settings: Config | None = None, path: Path | None = None
    ) -> None:
        self.config = settings or Config()
        self.path = path
        self.folder = path.parent if path else Path.cwd()
        self._specs = self.config.list_configs()
        self._loaded: dict[Path, Document] = {}
        self._edited: dict[Path, Document] = {}
        self._opened: dict[str, SkipList] = {}
        self._siblings: dict[tuple[Path, str], list[SkipList]] = {}
        self._joined: dict[tuple[Path, str], set[Keys]] = {}

    @classmethod
    def load(cls, path: PathLike | None = None) -> Project:
        """Read a ``skiplist.yaml``: the one named, or the nearest at or above a folder."""
        start = storage.absolute(path or ".")
        found = config.find(start) if start.is_dir() else start
        if found is None:
            cause = (
                f"no {config.NAME} here or above; name a list, or run `skiplist init`"
            )
            raise ConfigError(cause, start)
        return cls(config.read(found), found)

    @classmethod
    def around(cls, reference: str, path: PathLike | None = None) -> Project:
        """The project of a list: configured if there is a configuration, else bare."""
        found = path or config.find(
            storage.absolute(split_reference(reference)[0]).parent
        )
        return cls.load(found) if found else cls()

    # Lists

    @property
    def lists(self) -> dict[str, SkipList]:
        """The configured lists, by name."""
        return {name: self[name] for name in self._specs}

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(entry for skips in self.lists.values() for entry in skips.entries)

    @cached_property
    def platforms(self) -> Platforms:
        from skiplist.project.platforms import Platforms

        return Platforms(self.config, self.path)

    def __getitem__(self, name: str) -> SkipList:
        if name not in self._opened:
            if name not in self._specs:
                raise ConfigError(unknown("list", name, self._specs), self.path)
            path, variable = self._places[name]
            self._opened[name] = self._read(path, variable, self._specs[name], name)
        return self._opened[name]

    @cached_property
    def _places(self) -> dict[str, tuple[Path, str]]:
        places = {}
        for name, spec in self._specs.items():
            file, variable = split_reference(os.path.join(self.folder, spec.path))
            places[name] = storage.absolute(file), spec.variable or variable
        return places

    def open(self, reference: str) -> SkipList:
        """One list: a configured name, ``FILE`` or ``FILE:VARIABLE``."""
        first, *more = self.open_all(reference, every=False)
        if more:
            raise _several(
                first.document, [first.variable, *(s.variable for s in more)]
            )
        return first

    def open_all(self, reference: str, every: bool = True) -> list[SkipList]:
        """The lists that a reference names: for a file, those configured, or else all."""
        if reference in self._specs:
            return [self[reference]]
        file, variable = split_reference(reference)
        path = storage.absolute(file)
        if self._specs and not path.suffix and not path.exists():
            raise ConfigError(unknown("list", reference, self._specs), self.path)
        if configured := [
            s for s in self.configured(path) if variable in ("", s.variable)
        ]:
            return configured
        variables = [variable]
        if every and not variable:
            variables = _main_variables(self.document(path)) or variables
        return [
            self._read(path, name, ListConfig(file, variable)) for name in variables
        ]

    def configured(self, path: Path) -> list[SkipList]:
        """The configured lists that a file holds."""
        return [self[name] for name, place in self._places.items() if place[0] == path]

    def document(self, path: Path) -> Document:
        if path not in self._loaded:
            self._loaded[path] = formats.parse(path, storage.read(path, MAX_LIST_SIZE))
        return self._edited.get(path) or self._loaded[path]

    def _read(
        self, path: Path, variable: str, spec: ListConfig, name: str = ""
    ) -> SkipList:
        document = self.document(path)
        if not variable:
            variables = _main_variables(document)
            if not variables:
                cause = "no skip list here: no variable holds a dict, list, tuple or set of strings"
                raise ReadError(cause, path)
            if len(variables) > 1:
                raise _several(document, variables)
            variable = variables[0]
        elif variable not in document.names() and not document.is_edited:
            raise ReadError(unknown("variable", variable, document.variables()), path)
        return SkipList(document, variable, spec, self, name)

    def current(self, skips: SkipList) -> SkipList:
        """A list with this project's edits."""
        if skips.name:
            return self[skips.name]
        return SkipList(self.document(skips.path), skips.variable, skips.spec, self)

    # Neighbours

    def layers(self, platform: str) -> list[SkipList]:
        """A platform's base list, then its overlays."""
        return [self[name] for name in self.platforms[platform].lists]

    def stacks(self, skips: SkipList) -> list[list[SkipList]]:
        """The layers of each platform that uses a list."""
        return [self.layers(name) for name in self.platforms.using(skips.name)]

    def bases(self, skips: SkipList) -> list[SkipList]:
        """The first layer of each platform that uses a list; it may be the list itself."""
        return list(dict.fromkeys(stack[0] for stack in self.stacks(skips)))

    def siblings(self, skips: SkipList) -> list[SkipList]:
        """The other ``*skip*.py`` modules in its folder that assign the same variable."""
        if skips.address not in self._siblings:
            self._siblings[skips.address] = self._find_siblings(skips)
        return list(self._siblings[skips.address])

    def _find_siblings(self, skips: SkipList) -> list[SkipList]:
        found = []
        for path in sorted(skips.path.parent.glob("*skip*.py")):
            if path == skips.path or not path.is_file():
                continue
            if skips.variable.encode() in storage.read(path, MAX_LIST_SIZE):
                if self.document(path).assigns(skips.variable):
                    found += self.open_all(f"{path}:{skips.variable}")
        return found

    def neighbours(self, skips: SkipList) -> list[SkipList]:
        """The lists that a runner may join with this one."""
        stacked = {other.name: other for stack in self.stacks(skips) for other in stack}
        if not stacked:
            return self.siblings(skips)
        return [other for name, other in stacked.items() if name != skips.name]

    def fate(self, skips: SkipList, keys: Keys) -> Fate:
        """What becomes of a section once it is empty."""
        bases = [base.name for base in self.bases(skips)]
        is_overlay = bases and skips.name not in bases and not skips.spec.adds_keys
        if is_overlay and skips.shape.roles == ("file",):
            return "drop"
        return "empty" if keys in self._joined_keys(skips) else "none"

    def _joined_keys(self, skips: SkipList) -> set[Keys]:
        if skips.address not in self._joined:
            others = self.neighbours(skips)
            self._joined[skips.address] = {s.keys for x in others for s in x.sections}
        return self._joined[skips.address]

    def refuse_too_long(self, edited: SkipList) -> None:
        """Raise if an edit to one of these lists would break the runner's -k."""
        if "too-long" in self.config.lint.ignore:
            return
        stacks = {name: self.layers(name) for name in self.platforms.using(edited.name)}
        for name, stack in (
            stacks or {edited.path.stem: [self.current(edited)]}
        ).items():
            windows = self.platforms.is_windows(name)
            after = too_long(
                (edited if s.address == edited.address else s for s in stack), windows
            )
            for key in (
                after.keys() - (too_long(stack, windows) if after else {}).keys()
            ):
                cause = f"too-long: the -k expression of {key} would have {after[key]}"
                raise EditError(f"{cause}; use a shorter pattern", edited.path)

    @cached_property
    def draft(self) -> str:
        """What is to be done, if the configuration is still the guess of ``init``."""
        if not (self.path and self.config.draft):
            return ""
        lines = storage.read(self.path, storage.MIB).splitlines()
        line = next(
            (n for n, x in enumerate(lines, 1) if x.lstrip().startswith(b"draft")), 1
        )
        return (
            f"{shown(self.path)} is a draft; check its guesses against your runner, then "
            f"delete line {line}, `draft: true`"
        )

    def refuse_draft(self) -> None:
        if draft := self.draft:
            raise ConfigError(draft)

    # Edits

    def replace(self, skips: SkipList) -> Project:
        """The project with an edited list in it."""
        mine = self.document(skips.path)
        if mine is skips.document:
            return self
        if mine.is_edited and (lost := skips.would_undo(mine)):
            cause = (
                f"this would lose an unsaved edit of {lost}; take {skips.variable} from "
                "the project that has that edit, or save it first"
            )
            raise EditError(cause, skips.path)
        project = copy.copy(self)
        project._edited = {**self._edited, skips.path: skips.document}
        project._opened = {}
        project._siblings = {}
        project._joined = {}
        return project

    def extend(self, additions: Mapping[SkipList, Iterable[Addition]]) -> Project:
        """Add entries to several lists."""
        project = self
        for skips, new in additions.items():
            project = project.replace(project.current(skips).extend(new))
        return project

    def remove(self, entries: Entry | Iterable[Entry]) -> Project:
        """Remove entries from whichever lists hold them."""
        by_list = defaultdict(list)
        for entry in each(entries):
            if not isinstance(entry, Entry):
                raise EditError(f"{entry!r} is not an entry; `select` finds entries")
            by_list[entry.address].append(entry)
        lists = [self.open(f"{path}:{variable}") for path, variable in by_list]
        # Overlays first: a key that they drop no longer keeps the base from None.
        bases = {base.name for skips in lists for base in self.bases(skips)}
        project = self
        for skips in sorted(lists, key=lambda s: s.name in bases):
            project = project.replace(
                project.current(skips).remove(by_list[skips.address])
            )
        return project

    def rename(
        self, old: str, new: str, lists: Iterable[SkipList] | None = None
    ) -> Project:
        """Rename a key in every list that has it."""
        chosen = list(self.lists.values() if lists is None else lists)
        having = [
            s for s in chosen if any(section.key == old for section in s.sections)
        ]
        if not having:
            keys = (section.key for skips in chosen for section in skips.sections)
            raise EditError(f"no list has the key {old!r}{nearest(old, keys)}")
        project = self
        for skips in having:
            project = project.replace(project.current(skips).rename(old, new))
        return project

    @property
    def changed(self) -> list[Document]:
        return [d for _, d in sorted(self._edited.items()) if d.is_edited]

    def diff(self) -> str:
        return "".join(document.diff() for document in self.changed)

    def save(self) -> Project:
        """Write every edited file. All are checked before any is written."""
        changed = self.changed
        if len(changed) > 1:
            changed.sort(key=self._turn)
        storage.save((d.path, d.loaded, d.data) for d in changed)
        return Project(self.config, self.path)

    def _turn(self, document: Document) -> tuple[bool, bool, int]:
        """The order of saving in which a kill half way loses no skip and breaks no runner.

        Entries move from a base to its overlays, so overlays lose theirs first.
        """
        first = self._loaded[document.path]
        old, new = (
            {(v, x) for v in d.variables() for x in d.identities(v)}
            for d in (first, document)
        )
        depth = max(
            (
                len(s.under(stack))
                for s in self.configured(document.path)
                for stack in self.stacks(s)
            ),
            default=0,
        )
        loses, gains = bool(old - new), bool(new - old)
        return (True, not gains, -depth) if loses else (False, gains, depth)


def _main_variables(document: Document) -> list[str]:
    """A module's lists. Beside a lone file-keyed dict, the others are taken to serve it."""
    variables = document.variables()
    if len(variables) > 1:
        keyed = [
            name
            for name in variables
            if any(
                s.keys[0].endswith(".py")
                for s in document.contents(name, None).sections
            )
        ]
        if len(keyed) == 1:
            return keyed
    return variables


def _several(document: Document, variables: list[str]) -> ReadError:
    sizes = (len(document.contents(name, None).entries) for name in variables)
    names = (
        f"{name} ({count(n, 'entry')})"
        for name, n in zip(variables, sizes, strict=True)
    )
    cause = f"it has several lists; name one as FILE:VARIABLE: {some(names, 20)}"
    return ReadError(cause, document.path)
