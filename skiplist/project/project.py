"""``Project``: the lists that are used together, with or without a ``skiplist.yaml``."""

from __future__ import annotations

import copy
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from skiplist import formats
from skiplist.errors import ConfigError, EditError, ReadError, ResultsError
from skiplist.formats.document import Document, Variable
from skiplist.model.entries import Addition, Entry, each
from skiplist.model.sites import CODE
from skiplist.project import config, layers
from skiplist.project.code import modules_in
from skiplist.project.config import Config, ListConfig, PlatformConfig
from skiplist.project.globs import expanded
from skiplist.project.lists import SkipList
from skiplist.project.platforms import Platforms
from skiplist.project.shapes import names_tests
from skiplist.system import storage
from skiplist.wording import count, nearest, shown, some, unknown

if TYPE_CHECKING:
    from skiplist.model.results import Run
    from skiplist.results.collection import Results

PathLike = str | os.PathLike[str]


def split_reference(reference: str) -> tuple[str, str]:
    """``FILE:VARIABLE`` as its two parts."""
    file, colon, variable = reference.rpartition(":")
    is_name = all(part.isidentifier() for part in variable.split("."))
    if colon and is_name and file != "gh" and not os.path.exists(reference):
        return file, variable
    return reference, ""


class Project:
    """An immutable set of lists and platforms. Files are read when first needed."""

    def __init__(
        self, settings: Config | None = None, path: Path | None = None
    ) -> None:
        self._written = self._config = settings or Config()
        self._globs: dict[str, list[str]] = {}
        """The names of the lists that each glob stands for."""
        if path:
            self._config, self._globs = expanded(self._written, path)
        self.path = path
        self._folder = path.parent if path else Path.cwd()
        self._specs = self._config.list_configs()
        self._loaded: dict[Path, Document] = {}
        self._edits: dict[Path, Document] = {}
        self._opened: dict[str, SkipList] = {}
        self._listings: dict[Path, list[str]] = {}
        self._known_siblings: dict[tuple[Path, str], list[SkipList]] = {}

    @classmethod
    def load(cls, path: PathLike | None = None, *, missing_ok: bool = False) -> Project:
        """Read a ``skiplist.yaml``: the one named, or the nearest at or above a folder."""
        start = storage.absolute(path or ".")
        found = config.find(start) if start.is_dir() else start
        if not (found or missing_ok):
            cause = f"no {config.NAME} here or above"
            raise ConfigError(
                f"{cause}; name a list, give --code FOLDER, or run `skiplist init`",
                start,
            )
        return cls(config.read(found), found) if found else cls()

    @property
    def lists(self) -> dict[str, SkipList]:
        """The configured lists, by name."""
        return {name: self[name] for name in self._specs}

    @property
    def entries(self) -> tuple[Entry, ...]:
        every = *self.lists.values(), *self.code
        return tuple(entry for skips in every for entry in skips.entries)

    @property
    def code(self) -> list[SkipList]:
        """The sites of the configured test code, as a list for each module that may have some."""
        return self._open_code(self._code_places)

    @property
    def _code_places(self) -> list[Path]:
        return [storage.absolute(self._folder / name) for name in self._config.code]

    def _with_code(self, places: Iterable[Path]) -> Project:
        code = [*self._config.code, *map(str, places)]
        return Project(replace(self._written, code=code), self.path)

    def _open_code(self, places: Iterable[Path]) -> list[SkipList]:
        paths = modules_in(places)
        new = {x: self._code_variable(x) for x in paths if x not in self._loaded}
        self._loaded |= {module.path: module for module in formats.load_code(new)}
        # Code with no site left is an empty list, and not a mistake.
        return [
            self._sites(x) for x in [x for x in paths if x in self._loaded] or paths[:1]
        ]

    def _sites(self, path: Path) -> SkipList:
        return SkipList(self._document(path), CODE, ListConfig(), self)

    def _code_variable(self, path: Path) -> Variable:
        own = tuple((name, tuple(x)) for name, x in self._config.decorators.items())
        key, phrases = (
            storage.relative(path, self._folder),
            self._config.reasons.by_meaning,
        )
        return Variable(CODE, key=key, decorators=own, phrases=phrases)

    @cached_property
    def platforms(self) -> dict[str, PlatformConfig]:
        return self._config.platform_configs()

    @property
    def history(self) -> Path | None:
        """The folder of recorded runs, if one is configured."""
        name = self._config.history
        return (
            storage.absolute(self._folder / os.path.expanduser(name)) if name else None
        )

    @cached_property
    def _platforms(self) -> Platforms:
        return Platforms(self._config, self.path)

    def __getitem__(self, name: str) -> SkipList:
        if name not in self._opened:
            if members := self._globs.get(name):
                cause = (
                    f"{name!r} is a glob; name one of its lists: {some(members, 12)}"
                )
                raise ConfigError(cause, self.path)
            if name not in self._specs:
                raise ConfigError(unknown("list", name, self._specs), self.path)
            path, variable = self._places[name]
            self._opened[name] = self._read(path, variable, self._specs[name], name)
        return self._opened[name]

    @cached_property
    def _places(self) -> dict[str, tuple[Path, str]]:
        places = {}
        for name, spec in self._specs.items():
            file, variable = split_reference(
                str(formats.locate(spec.source, self._folder))
            )
            places[name] = formats.locate(file), spec.variable or variable
        return places

    def _using(self, skips: SkipList) -> list[str]:
        """The platforms of a list, under whichever names its links and globs give it."""
        same = self._in_same_file.get(skips.name, ())
        names = (
            x for x in same if x == skips.name or self[x].variable == skips.variable
        )
        used = {platform for name in names for platform in self._platforms.using(name)}
        return [platform for platform in self.platforms if platform in used]

    @cached_property
    def _in_same_file(self) -> dict[str, list[str]]:
        same: dict[str, list[str]] = defaultdict(list)
        for name, (path, _) in self._places.items():
            same[os.path.realpath(path)].append(name)
        return {name: names for names in same.values() for name in names}

    @cached_property
    def _glob_of(self) -> dict[str, str]:
        """For each list that is a file of a glob. A runner may pick any one of those."""
        return {name: glob for glob, names in self._globs.items() for name in names}

    def _open(self, reference: str) -> SkipList:
        """One list: a configured name, ``FILE`` or ``FILE:VARIABLE``."""
        if len(self._globs.get(reference, ())) > 1:
            return self[reference]
        first, *more = found = self._open_all(reference, every=False)
        if more:
            raise _several(first._document, [skips.variable for skips in found])
        return first

    def _open_all(self, reference: str, every: bool = True) -> list[SkipList]:
        """The lists that a reference names: for a file, those configured, or else all."""
        if reference in self._specs or reference in self._globs:
            return [self[name] for name in self._globs.get(reference, [reference])]
        file, variable = split_reference(reference)
        path = formats.locate(file)
        if self._specs and not (
            path.suffix or path.exists() or formats.is_remote(path)
        ):
            raise ConfigError(
                unknown("list", reference, self._written.lists), self.path
            )
        if own := [s for s in self._configured(path) if variable in ("", s.variable)]:
            return list({skips.variable: skips for skips in own}.values())
        names = every and not variable and self._document(path).variables()
        spec = ListConfig(file, variable)
        return [self._read(path, name, spec) for name in names or [variable]]

    def _configured(self, path: Path) -> list[SkipList]:
        """The configured lists that a file holds."""
        return [self[name] for name, place in self._places.items() if place[0] == path]

    def _document(self, path: Path) -> Document:
        if path not in self._loaded:
            own = [
                self._specs[name] for name, x in self._places.items() if x[0] == path
            ]
            labels = [label for spec in own for label in spec.labels]
            form = next(filter(None, (spec.format for spec in own)), None)
            self._loaded[path] = formats.load(path, labels, form)
        return self._edits.get(path) or self._loaded[path]

    def _read(
        self, path: Path, variable: str, spec: ListConfig, name: str = ""
    ) -> SkipList:
        document = self._document(path)
        if not variable:
            variables = _main_variables(document)
            if not variables:
                cause = (
                    "no skip list here: no variable holds a dict, list, tuple or set of "
                    "strings; for the skips on its tests, name it with --code"
                )
                raise ReadError(cause, path)
            if len(variables) > 1:
                raise _several(document, variables)
            variable = variables[0]
        elif variable not in document.names() and not document.is_edited:
            raise ReadError(unknown("variable", variable, document.variables()), path)
        return SkipList(document, variable, spec, self, name)

    def _current(self, skips: SkipList) -> SkipList:
        """A list with this project's edits."""
        if skips.name:
            return self[skips.name]
        return SkipList(self._document(skips.path), skips.variable, skips._spec, self)

    def layers(self, platform: str) -> list[SkipList]:
        """A platform's base list, then its overlays; and so on for each further suite."""
        return [self[name] for name in self._platforms.lists(platform)]

    def _is_layer(self, name: str) -> bool:
        return not self._is_remote(name) and self[name]._document.is_layer

    def _is_remote(self, name: str) -> bool:
        """Whether opening a list takes the network, which work on other lists must not."""
        return formats.is_remote(self._places[name][0])

    def label(self, results: Results) -> Results:
        """Results on the platforms that ``check`` would give them; on none where it cannot tell."""

        def platform_of(run: Run) -> str:
            try:
                return self._platforms.of_run(run)
            except ResultsError:
                return ""

        return results._relabel(platform_of)

    def _names_in(self, folder: Path) -> list[str]:
        """Return the names in a folder, which may hold hundreds of lists that each ask."""
        if folder not in self._listings:
            self._listings[folder] = []
            with suppress(OSError):
                self._listings[folder] = sorted(os.listdir(folder))
        return self._listings[folder]

    def _siblings(self, skips: SkipList) -> list[SkipList]:
        """The other ``*skip*.py`` modules in its folder that assign the same variable."""
        if skips.is_code or skips._document.shape:
            return []
        if skips._address not in self._known_siblings:
            self._known_siblings[skips._address] = [
                other
                for path in sorted(skips._folder.glob("*skip*.py"))
                if path != skips.path and path.is_file()
                if skips.variable.encode() in storage.read(path, formats.MAX_SIZE)
                if self._document(path).assigns(skips.variable)
                for other in self._open_all(f"{path}:{skips.variable}")
            ]
        return list(self._known_siblings[skips._address])

    @cached_property
    def draft(self) -> str:
        """What is to be done, if the configuration is still the guess of ``init``."""
        if not (self.path and self._config.draft):
            return ""
        text = storage.read(self.path, storage.MIB)
        found = re.search(rb"(?m)^[ \t]*draft", text)
        lines_above = text.count(b"\n", 0, found.start() if found else 0)
        where = f"line {lines_above + 1}, " if found else ""
        return (
            f"{shown(self.path)} is a draft; check its guesses against your runner, then "
            f"delete {where}`draft: true`"
        )

    def _refuse_draft(self) -> None:
        if draft := self.draft:
            raise ConfigError(draft)

    def replace(self, skips: SkipList) -> Project:
        """The project with an edited list in it."""
        mine = self._document(skips.path)
        if mine is skips._document:
            return self
        if mine.is_edited and (lost := skips._would_undo(mine)):
            cause = (
                f"this would lose an unsaved edit of {lost}; take {skips.variable} from "
                "the project that has that edit, or save it first"
            )
            raise EditError(cause, skips.path)
        project = copy.copy(self)
        project._edits = {**self._edits, skips.path: skips._document}
        project._opened, project._known_siblings = {}, {}
        return project

    def _extend(self, additions: Mapping[SkipList, Iterable[Addition]]) -> Project:
        """Add entries to several lists."""
        project = self
        for skips, new in additions.items():
            project = project.replace(project._current(skips).extend(new))
        return project

    def remove(self, entries: Entry | Iterable[Entry]) -> Project:
        """Remove entries from whichever lists hold them."""
        every: list[Entry] = each(entries)
        for entry in every:
            if not isinstance(entry, Entry):
                raise EditError(f"{entry!r} is not an entry; `select` finds entries")
        lists = [
            self._sites(path) if variable == CODE else self._open(f"{path}:{variable}")
            for path, variable in {entry.address: None for entry in every}
        ]
        return self._remove(every, lists)

    def _remove(self, entries: Iterable[Entry], lists: Iterable[SkipList]) -> Project:
        by_list = defaultdict(list)
        for entry in entries:
            by_list[entry.address].append(entry)
        project = self
        for skips in layers.overlays_first(x for x in lists if x._address in by_list):
            own = by_list[skips._address]
            project = project.replace(project._current(skips).remove(own))
        return project

    def rename(
        self, old: str, new: str, lists: Iterable[SkipList] | None = None
    ) -> Project:
        """Rename a key in every list that has it."""
        chosen = list(self.lists.values() if lists is None else lists)
        having = [skips for skips in chosen if old in skips._keys]
        if not having:
            keys = (key for skips in chosen for key in skips._keys)
            raise EditError(f"no list has the key {old!r}{nearest(old, keys)}")
        project = self
        for skips in having:
            project = project.replace(project._current(skips).rename(old, new))
        return project

    @property
    def _changed(self) -> list[Document]:
        return [d for _, d in sorted(self._edits.items()) if d.is_edited]

    def diff(self) -> str:
        return "".join(document.diff() for document in self._changed)

    def save(self) -> Project:
        """Write every edited file. All are checked before any is written."""
        changed = self._changed
        if len(changed) > 1:
            changed.sort(key=self._turn)
        formats.save(changed)
        return Project(self._written, self.path)

    def _turn(self, document: Document) -> tuple[bool, bool, int]:
        """The order of saving in which a kill half way loses no skip and breaks no runner.

        Files that only gain come first, bases before overlays, so that a key is there before
        it is extended. Of the files that lose entries, overlays come first.
        """
        first, own = self._loaded[document.path], self._configured(document.path)
        if first.sites and not own:
            return True, True, 0
        old, new = (
            {(v, x) for v in d.variables() for x in d.identities(v)}
            for d in (first, document)
        )
        below = (layers.under(s, stack) for s in own for stack in layers.stacks(s))
        depth = max(map(len, below), default=0)
        loses, gains = bool(old - new), bool(new - old)
        return (True, not gains, -depth) if loses else (False, gains, depth)


def _main_variables(document: Document) -> list[str]:
    """A module's lists. Beside a lone dict of test files, the others are taken to serve it."""
    variables = document.variables()
    read = {name: document.contents(Variable(name)) for name in variables}
    keyed = [n for n in read if any(s.keys[0][-3:] == ".py" for s in read[n].sections)]
    return keyed if len(keyed) == 1 and names_tests(read[keyed[0]]) else variables


def _several(document: Document, variables: list[str]) -> ReadError:
    names = (f"{x} ({count(len(document.identities(x)), 'entry')})" for x in variables)
    cause = f"it has several lists; name one as FILE:VARIABLE: {some(names, 20)}"
    return ReadError(cause, document.path)
