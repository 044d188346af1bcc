"""Which entries cover a test. ``check``, ``why``, ``verify`` and the plugin all ask here."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from os.path import exists
from pathlib import Path

from skiplist.matching.holders import Holder
from skiplist.matching.keyfiles import Fit, KeyFile, KeyFiles
from skiplist.matching.kinds.base import Hit, Kind, Place, Rule
from skiplist.matching.kinds.parameter import has_parameter
from skiplist.model import devices
from skiplist.model.ids import Scope, split


class View:
    """The rules of one file, as the tests of one class or module see them."""

    def __init__(self, indexes: list[Kind], place: Place) -> None:
        self.place = place
        self._file = f"{place.fit.file.key}::" if place.fit else ""
        self.indexes = [(index, index.always(place)) for index in indexes]

    def match(self, name: str, extra: tuple[str, ...]) -> list[Hit]:
        place = self.place
        return [
            # In a folder, the tests of two files may have one name.
            Hit(
                rule,
                self._file * bool(rule.files) + place.prefix + name,
                is_whole,
                place.fit,
            )
            for index, always in self.indexes
            for rule, is_whole in index.match(place, always, name, extra).items()
            if rule.class_name is None or self._in_class(rule.class_name)
            if rule.parameter is None or has_parameter(name, rule.parameter)
        ]

    def prefixes(self, name: str) -> list[Hit]:
        """The rules that do not cover a test, unless their runner takes them as prefixes."""
        place = self.place
        rules = {r for index, _ in self.indexes for r in index.prefixes(place, name)}
        rules -= {hit.rule for hit in self.match(name, ())} if rules else set()
        return [Hit(rule, place.prefix + name, False, place.fit) for rule in rules]

    def may_have_prefix(self, names: Sequence[str]) -> list[int]:
        """The indexes of the names that are worth asking ``prefixes`` about."""
        return [n for x, _ in self.indexes for n in x.having_prefix(self.place, names)]

    def likely(
        self, names: Sequence[str], extra: tuple[str, ...] = ()
    ) -> Iterable[int]:
        """The indexes of the names that are worth matching, if all have these keywords."""
        found: set[int] = set()
        for index, always in self.indexes:
            by_keyword = list(index.having(self.place, extra)) if extra else []
            if always or by_keyword:
                return range(len(names))
            found.update(index.having(self.place, names))
        return found

    def _in_class(self, name: str) -> bool:
        """Whether the test is in a class, or in its copy for a device (``...CUDA``)."""
        name = name.rpartition(".")[2]
        return any(
            part.startswith(name)
            and re.fullmatch(r"(?:[A-Z]{3}[A-Z\d]*)?", part[len(name) :])
            for part in self.place.classes
        )


class Matcher:
    """Matches tests against rules. Add all files and rules before asking.

    ``root`` is a second folder that paths may be relative to, such as pytest's rootdir.
    ``more`` are devices besides the usual ones.
    """

    def __init__(self, root: Path | None = None, more: Iterable[str] = ()) -> None:
        self.rules: list[Rule] = []
        self.devices = {*devices.KNOWN, *map(str.lower, more)} - {""}
        self._root, self._files = root, KeyFiles()
        self._views: dict[tuple[str, str | None], list[View]] = {}
        self._loose: dict[str, list[View]] = {}
        self._holders: dict[str, dict[KeyFile, View]] = {}
        self._fits: dict[tuple[str, str | None], list[Fit]] = {}
        self._indexes: dict[KeyFile | None, list[Kind]] = {}
        self._by_file: dict[KeyFile | None, list[Rule]] = defaultdict(list)
        self._keys: dict[tuple[str, Path, bool], KeyFile] = {}

    def add(self, rule: Rule) -> None:
        self.rules.append(rule)
        for file in rule.files or [rule.file]:
            self._by_file[file].append(rule)

    def base(self, folder: Path, name: str) -> Path:
        """What a path starts from."""
        if self._root and not exists(folder / name) and exists(self._root / name):
            return self._root
        return folder

    def file(self, folder: Path, key: str, dotted: bool = False) -> KeyFile:
        """The file that a key names. Even one with no rules may claim a result from another."""
        if (found := self._keys.get((key, folder, dotted))) is None:
            base = self.base(folder, key.removesuffix(".py") + ".py")
            found = self._keys[key, folder, dotted] = self._files.add(key, base, dotted)
        return found

    def views(self, scope: str, path: str | None = None) -> list[View]:
        if (scope, path) not in self._views:
            fits = *self.fits(scope, path), None
            self._views[scope, path] = self._views_of(scope, fits)
        return self._views[scope, path]

    def _views_of(self, scope: str, fits: Iterable[Fit | None]) -> list[View]:
        views = []
        for fit in fits:
            if (file := fit.file if fit else None) in self._by_file:
                if file not in self._indexes:
                    rules = self._by_file[file]
                    kinds = dict.fromkeys(rule.kind for rule in rules)
                    self._indexes[file] = [
                        k([r for r in rules if r.kind is k]) for k in kinds
                    ]
                views.append(View(self._indexes[file], Place(Scope.parse(scope), fit)))
        return views

    def fits(self, scope: str, path: str | None = None) -> list[Fit]:
        """The files among the keys that a scope may belong to."""
        if (scope, path) not in self._fits:
            self._fits[scope, path] = self._files.fits(Scope.parse(scope), path)
        return self._fits[scope, path]

    def prefixes(self, folder: Path) -> set[tuple[str, ...]]:
        """What the results seen so far put in front of the keys of a folder's lists."""
        return {
            fit.module[: -len(fit.file.parts)]
            for fits in self._fits.values()
            for fit in fits
            if fit.file.folder == folder and not fit.file.key.startswith("..")
        }

    def match(
        self, test: str, extra: tuple[str, ...] = (), path: str | None = None
    ) -> list[Hit]:
        """The entries that cover a test. ``extra`` holds its markers and other keywords."""
        scope, name = split(test)
        return [hit for x in self.views(scope, path) for hit in x.match(name, extra)]

    def prefixes_of(self, test: str, path: str | None = None) -> list[Hit]:
        """The entries that cover a test only if their runner takes them as prefixes."""
        scope, name = split(test)
        likely = (x for x in self.views(scope, path) if x.may_have_prefix([name]))
        return [hit for view in likely for hit in view.prefixes(name)]

    def loose_views(self, scope: str, only_holders: bool) -> list[View]:
        """Those of the less likely files that a scope may be from."""
        return (
            [*self.holders(scope).values()]
            if only_holders
            else self._loose_views(scope)
        )

    def holders(self, scope: str) -> dict[KeyFile, View]:
        """The files with entries that may run a scope's class, though it does not name them."""
        if scope not in self._holders:
            pairs = ((view.place.fit, view) for view in self._loose_views(scope))
            self._holders[scope] = {
                fit.file: x for fit, x in pairs if fit and fit.holds
            }
        return self._holders[scope]

    def _loose_views(self, scope: str) -> list[View]:
        if scope not in self._loose:
            fits = self._files.loose_fits(Scope.parse(scope), self.fits(scope))
            self._loose[scope] = self._views_of(scope, fits)
        return self._loose[scope]

    def covering(self, test: str, extra: tuple[str, ...] = ()) -> set[Rule]:
        return {hit.rule for hit in self.match(test, extra)}

    def wanted(self, scope: str) -> Callable[[Sequence[str]], Iterable[int]]:
        """For readers: which of a scope's tests, given by name, bear on a verdict."""
        covered = self._may_cover(scope)
        if self.devices_made_for(scope):
            return covered
        # A few tests for each device show which of them the machine had.
        if devices.named_in_classes(Scope.parse(scope).classes, self.devices):
            return lambda names: [*covered(names), *devices.sample(range(len(names)))]
        return lambda names: [*covered(names), *devices.witnesses(names, self.devices)]

    def devices_made_for(self, scope: str) -> set[str]:
        """The devices in the name of a class that its file does not spell out, as it makes it."""
        classes = Scope.parse(scope).classes
        if not devices.named_in_classes(classes, self.devices):
            return set()
        source = self.source_of(scope)
        made = [name for name in classes if not (source and source.mentions(name))]
        return devices.named_in_classes(made, self.devices)

    def source_of(self, scope: str) -> Holder | None:
        """The text of a scope's file, if that is on disk."""
        return self._files.source_of(Scope.parse(scope), self.fits(scope))

    def _may_cover(self, scope: str) -> Callable[[Sequence[str]], Iterable[int]]:
        loose = self._loose_views(scope)
        views = *self.views(scope), *loose
        if len(loose) > len(self.holders(scope)):
            return lambda names: range(len(names))
        return lambda names: [
            i
            for view in views
            for i in (*view.likely(names), *view.may_have_prefix(names))
        ]
