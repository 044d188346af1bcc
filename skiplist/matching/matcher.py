"""Which entries cover a test. ``check``, ``why``, ``verify`` and the plugin all ask here."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fnmatch import translate
from os.path import isfile
from pathlib import Path

from msgspec import Struct

from skiplist.errors import ReadError, ResultsError
from skiplist.matching import keywords
from skiplist.matching.keyfiles import Fit, KeyFile, KeyFiles
from skiplist.matching.substrings import Substrings
from skiplist.model import devices
from skiplist.model.entries import Entry, Keys, Match, each
from skiplist.model.ids import Scope, split
from skiplist.project.lists import SkipList


class Rule(Struct, eq=False):
    """An entry, taken apart for matching."""

    entry: Entry
    skips: SkipList
    match: Match
    text: str
    """What is left of the pattern once its file is taken off."""
    file: KeyFile | None = None
    class_name: str | None = None
    is_word: bool = False
    """It is one word of ``-k``."""


class Hit(Struct, frozen=True):
    rule: Rule
    test: str
    """The test, spelled the same whatever the format of the result."""
    is_whole: bool
    """The pattern is the test's whole name, not a part of it."""
    fit: Fit | None

    @property
    def is_exact(self) -> bool:
        """Whether the pattern can mean this test and no other."""
        rule, pattern = self.rule, self.rule.entry.pattern
        if rule.match == "glob" and rule.file:
            return rule.text.replace(
                "::", "."
            ) == f"*.py.{self.test}" and not re.search(r"[*?]", pattern)
        if rule.match != "id" or not self.is_whole or rule.class_name:
            return False
        scope = split(pattern)[0]
        if rule.file:  # under a key, a bare name is that of any class
            return bool(scope) and rule.text == self.test
        return rule.text == self.test or Scope.parse(scope).module_size > 0


class _Table:
    """The rules of one file, or those of no file, indexed by kind."""

    def __init__(self, rules: list[Rule]) -> None:
        words: dict[str, list[Rule]] = defaultdict(list)
        anchors: dict[str, list[Rule]] = defaultdict(list)
        self.ids: dict[str, list[Rule]] = defaultdict(list)
        self.everything: list[Rule] = []
        self.predicates: dict[Rule, keywords.Predicate] = {}
        self.expressions: dict[Rule, Callable[[str], object]] = {}
        self.unanchored: list[Rule] = []
        for rule in rules:
            if rule.match == "file":
                self.everything.append(rule)
            elif rule.match == "id":
                self.ids[rule.text].append(rule)
            elif rule.match != "keyword":
                self.expressions[rule], anchor = _expression(rule)
                (anchors[anchor] if anchor else self.unanchored).append(rule)
            elif not rule.is_word and (found := keywords.deselects(rule.text)):
                self.predicates[rule] = found
                # It is tried on the tests with one of its words, or on all if it needs none.
                for word in set(keywords.WORD.findall(rule.text)) - set(
                    keywords.OPERATORS
                ):
                    words[word.lower()].append(rule)
                if found(lambda word: False):
                    self.everything.append(rule)
            elif rule.text:
                words[rule.text.lower()].append(rule)
        self.words = Substrings(words)
        self.anchors = Substrings(anchors)


class _View:
    """A table as the tests of one class or module see it."""

    def __init__(self, table: _Table, scope: Scope, fit: Fit | None) -> None:
        self.table, self.scope, self.fit = table, scope, fit
        size = len(fit.module) if fit else scope.module_size
        self.classes = scope.parts[size:]
        own = self.classes if fit else scope.parts
        self.prefix = "".join(f"{part}." for part in own)
        path = scope.path or ("/".join(scope.parts[:size]) + ".py" if size else "")
        self.node = "".join(f"{part}::" for part in (path, *self.classes) if part)
        self.names = "\0".join((*path.split("/"), *self.classes)).lower()
        # An id may start at any part, as ``Class.test`` and ``module.Class.test`` do.
        self.starts = ["".join(f"{p}." for p in own[i:]) for i in range(len(own))] or [
            ""
        ]
        if fit:
            self.starts = list(dict.fromkeys([self.prefix, ""]))
        self.always = [*table.everything, *table.words.find(self.names)]
        for start in self.starts if table.ids else ():
            for dot in re.finditer(r"[./]", start):
                self.always += table.ids.get(start[: dot.start()], ())

    def match(self, name: str, extra: tuple[str, ...]) -> list[Hit]:
        table, lowered = self.table, name.lower()
        text = "\0".join((lowered, *extra)).lower() if extra else lowered
        found = dict.fromkeys(self.always, False)
        for rule in table.words.find(text):
            found[rule] = rule.text.lower() == lowered
        for rule in table.predicates and table.predicates.keys() & found:
            if not table.predicates[rule](f"{self.names}\0{text}".__contains__):
                del found[rule]
        if table.ids:
            found.update(self._ids(name))
        if table.expressions:
            ids = (self.node + name, self.scope.dotted(name), self.prefix + name, name)
            for rule in (*table.unanchored, *table.anchors.find("\0".join(ids))):
                if any(map(table.expressions[rule], ids)):
                    found[rule] = False
        return [
            Hit(rule, self.prefix + name, is_whole, self.fit)
            for rule, is_whole in found.items()
            if rule.class_name is None or self._in_class(rule.class_name)
        ]

    def may_match(self, word: str) -> bool:
        """Whether a test with this name or keyword may be covered."""
        return bool(self.table.words.find(word.lower()) or self.match(word, ()))

    def _ids(self, name: str) -> Iterator[tuple[Rule, bool]]:
        ids, bare = self.table.ids, re.split(r"[\[/]", name, maxsplit=1)[0]
        for start in {*self.starts, ""}:
            for text in (bare, name):
                for rule in ids.get(start + text, ()):
                    # A name with no class is a function's, unless a key gives its place.
                    loose = rule.class_name or "::" not in rule.entry.pattern
                    if start or not self.prefix or (loose and text.startswith("test")):
                        yield rule, text == name

    def _in_class(self, name: str) -> bool:
        """Whether the test is in a class, or in its copy for a device (``...CUDA``)."""
        name = name.rpartition(".")[2]
        return any(
            part.startswith(name)
            and re.fullmatch(r"(?:[A-Z]{3}[A-Z\d]*)?", part[len(name) :])
            for part in self.classes
        )


class Matcher:
    """Matches tests against some entries of some lists.

    The keys of the lists' neighbours take part too, since the longest key wins.
    ``root`` is a second folder that paths may be relative to, such as pytest's rootdir.
    """

    def __init__(
        self,
        lists: Iterable[SkipList],
        entries: Collection[Entry] | None = None,
        root: Path | None = None,
    ) -> None:
        self.lists = tuple(lists)
        self.files = KeyFiles()
        self.rules: list[Rule] = []
        self._root = root
        self._views: dict[tuple[str, str | None], list[_View]] = {}
        self._loose: dict[str, list[_View]] = {}
        self._fits: dict[tuple[str, str | None], list[Fit]] = {}
        self._tables: dict[KeyFile | None, _Table] = {}
        self._by_file: dict[KeyFile | None, list[Rule]] = defaultdict(list)
        self._keys: dict[tuple[str, Path, bool], KeyFile] = {}
        configured = (
            p.device for s in self.lists for p in s.project.platforms.values()
        )
        self.devices = {devices.CPU, *devices.USUAL, *map(str.lower, configured)} - {""}
        chosen = None if entries is None else set(each(entries))
        for skips in self.lists:
            folder = skips.path.parent
            by_key: dict[Keys, KeyFile | None] = {}
            for other in (
                (skips, *skips.project.neighbours(skips)) if skips.files else ()
            ):
                home = other.path.parent
                for key in other.files:
                    self.file(key, home)
            for entry in skips.entries:
                if entry.keys not in by_key:
                    name = skips.shape.key(entry.keys, "file")
                    by_key[entry.keys] = (
                        None if name is None else self.file(name, folder)
                    )
                rule = self._rule(entry, skips, folder, by_key[entry.keys])
                if chosen is None or entry in chosen:
                    self.rules.append(rule)
                    self._by_file[rule.file].append(rule)

    def file(self, key: str, folder: Path, dotted: bool = False) -> KeyFile:
        if (found := self._keys.get((key, folder, dotted))) is None:
            base, name = folder, key.removesuffix(".py") + ".py"
            if self._root and not isfile(folder / name) and isfile(self._root / name):
                base = self._root
            found = self._keys[key, folder, dotted] = self.files.add(key, base, dotted)
        return found

    def _rule(
        self, entry: Entry, skips: SkipList, folder: Path, file: KeyFile | None
    ) -> Rule:
        shape, text = skips.shape, entry.pattern
        rule = Rule(
            entry, skips, shape.match, text, file, shape.key(entry.keys, "class")
        )
        if rule.match == "keyword":
            rule.text = text.strip(" \t")
            rule.is_word = keywords.is_word(rule.text)
            if name := keywords.whole_file(rule.text):
                rule.file = rule.file or self.file(name, folder)
                if f"/{rule.file.key}".endswith("/" + name.replace("\\", "/")):
                    rule.match = "file"
        elif rule.match == "file" or (
            rule.match == "id" and re.search(r"\.py(::)?$", text)
        ):
            rule.match, rule.file = "file", self.file(text.removesuffix("::"), folder)
        elif rule.match == "id":
            outer, name = split(text)
            scope = Scope.parse(outer)
            rule.text = scope.dotted(name)
            is_module = not (
                scope.path or scope.classes or name[:1].isupper() or "::" in text
            )
            if scope.file and (
                scope.path or (scope.names_a_test_module and not is_module)
            ):
                rule.file = self.file(scope.file, folder, dotted=not scope.path)
                rule.text = ".".join((*scope.classes, name))
        elif rule.match == "glob" and (found := re.match(r"[^*?\[]+\.py(?=::)", text)):
            rule.file = self.file(found[0], folder)
            rule.text = "*.py" + text[found.end() :]
        return rule

    def views(self, scope: str, path: str | None = None) -> list[_View]:
        if (views := self._views.get((scope, path))) is None:
            parsed = Scope.parse(scope)
            views = self._views[scope, path] = []
            for fit in (*self.fits(scope, path), None):
                if (file := fit.file if fit else None) in self._by_file:
                    views.append(_View(self.table(file), parsed, fit))
        return views

    def table(self, file: KeyFile | None) -> _Table:
        if file not in self._tables:
            self._tables[file] = _Table(self._by_file[file])
        return self._tables[file]

    def fits(self, scope: str, path: str | None = None) -> list[Fit]:
        """The files among the keys that a scope may belong to."""
        if (scope, path) not in self._fits:
            self._fits[scope, path] = self.files.fits(Scope.parse(scope), path)
        return self._fits[scope, path]

    def files_seen(self) -> set[KeyFile]:
        """The files that the tests matched so far may be from."""
        return {fit.file for fits in self._fits.values() for fit in fits}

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
        return [
            hit for view in self.views(scope, path) for hit in view.match(name, extra)
        ]

    def match_loosely(self, test: str) -> list[Hit]:
        """The further entries that cover a test, if it is from a less likely file."""
        scope, name = split(test)
        views = self._loose_views(scope) if name.startswith("test") else ()
        return [hit for view in views for hit in view.match(name, ())]

    def _loose_views(self, scope: str) -> list[_View]:
        if scope not in self._loose:
            parsed = Scope.parse(scope)
            fits = self.files.loose_fits(parsed, self.fits(scope))
            self._loose[scope] = [
                _View(self.table(f.file), parsed, f)
                for f in fits
                if f.file in self._by_file
            ]
        return self._loose[scope]

    def covering(self, test: str, extra: tuple[str, ...] = ()) -> set[Rule]:
        return {hit.rule for hit in self.match(test, extra)}

    def wanted(self, scope: str) -> Callable[[Sequence[str]], Iterable[int]]:
        """For readers: which of a scope's tests, given by name, bear on a verdict."""
        covered = self._may_cover(scope)
        if devices.named_in_classes(Scope.parse(scope).classes, self.devices):
            return covered
        # One test for each device shows which of them the machine had.
        return lambda names: [*covered(names), *devices.witnesses(names, self.devices)]

    def _may_cover(self, scope: str) -> Callable[[Sequence[str]], Iterable[int]]:
        views = self.views(scope)
        if self._loose_views(scope) or any(view.always for view in views):
            return lambda names: range(len(names))
        if not views:
            return lambda names: ()
        table = views[0].table
        if views[1:] or table.ids or table.expressions:
            return lambda names: [
                i
                for i, name in enumerate(names)
                if any(v.may_match(name) for v in views)
            ]
        return table.words.having


def matcher_within(
    only: Sequence[Matcher],
    lists: Sequence[SkipList],
    entries: Collection[Entry] | None,
) -> Matcher:
    """A matcher for results that hold just the tests which those in ``only`` wanted."""
    built = (m for m in only if entries is None and m.lists == tuple(lists))
    matcher = next(built, None) or Matcher(lists, entries)
    for other in (m for m in only if m is not matcher):
        known = {(rule.entry.address, rule.entry.identity) for rule in other.rules}
        for entry in (rule.entry for rule in matcher.rules):
            if (entry.address, entry.identity) not in known:
                cause = (
                    f"{entry.pattern!r} is not in the lists that the results were read "
                    "for; read them again with it in only="
                )
                raise ResultsError(cause, entry.file, entry.line)
    return matcher


def _expression(rule: Rule) -> tuple[Callable[[str], object], str]:
    """A glob or regex as a test of an id, and a text that every match must hold."""
    text = rule.text
    if rule.match == "glob":
        # Brackets are a test's parameters more often than a character class.
        forms = {translate(text), translate(text.replace("[", "[[]"))}
        source, literals = "|".join(forms), re.split(r"\[.*\]|[*?]", text)
    else:
        source, literals = text, _literals(text)
    try:
        compiled = re.compile(source)
    except (re.error, RecursionError, OverflowError) as error:
        cause = f"{text!r} is not a valid {rule.match}: {error}"
        raise ReadError(cause, rule.entry.file, rule.entry.line) from None
    test = compiled.match if rule.match == "glob" else compiled.search
    return test, max(literals, key=len, default="")


def _literals(regex: str) -> list[str]:
    """Words that every match of a regex holds; none where that is hard to tell."""
    if re.search(r"\(\?[a-zA-Z#]|\\[\dxuUN]|\[\^?\]", regex):
        return []
    plain = re.sub(r"\[.*?\]", " ", re.sub(r"\\.", " ", regex))
    while (outer := re.sub(r"\([^()]*\)", " ", plain)) != plain:
        plain = outer
    plain = re.sub(r".?(?:[*?]|\{.*?\})", " ", plain)
    return [] if "|" in outer else re.findall(r"\w+", plain)
