"""What each kind of ``match`` has to say, and the values that it works on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar, Protocol

from msgspec import Struct

from skiplist.matching.keyfiles import Fit, KeyFile
from skiplist.model.entries import Entry
from skiplist.model.ids import Scope

Overlaps = Iterator[tuple[Entry, list[Entry]]]


class Locate(Protocol):
    """Finds what a list's paths name."""

    def __call__(self, path: str, is_dotted: bool, /) -> KeyFile:
        """``is_dotted`` says that the path was read off a dotted name."""

    def folder(self, path: str, /) -> tuple[KeyFile, ...]:
        """The Python files on disk that are under a folder."""


class Rule(Struct, eq=False):
    """An entry, taken apart for matching."""

    entry: Entry
    kind: type[Kind]
    text: str
    """What is left of the pattern once its file is taken off."""
    file: KeyFile | None = None
    class_name: str | None = None
    parameter: str | None = None
    """One that its tests must have."""
    files: tuple[KeyFile, ...] = ()
    """For a folder: those in it."""
    may_be_prefix: bool = False
    """Its runner may skip every test whose id starts so."""


class Hit(Struct, frozen=True, gc=False):
    """A rule that covers a test."""

    rule: Rule
    test: str
    """The test, spelled the same whatever the format of the result."""
    is_whole: bool
    """The pattern is the test's whole name, not a part of it."""
    fit: Fit | None

    @property
    def is_exact(self) -> bool:
        """Whether the pattern can mean this test and no other."""
        return self.rule.kind.is_exact(self)

    @property
    def is_sure(self) -> bool:
        """Whether every runner of this kind of list would skip the test."""
        return self.rule.kind.is_sure(self)


class Place:
    """The class or module that some tests are in, spelled in each way that a kind needs.

    ``fit`` says which part of the scope is a key's file. It is None for rules with no file.
    """

    def __init__(self, scope: Scope, fit: Fit | None) -> None:
        self.scope, self.fit = scope, fit
        size = len(fit.module) if fit else scope.module_size
        self.classes = scope.parts[size:]
        self.path = scope.path or ("/".join(scope.parts[:size]) + ".py" if size else "")
        self.parts = self.classes if fit else scope.parts
        """What an id has between the rule's file and the test's name."""
        self.prefix = "".join(f"{part}." for part in self.parts)


class Kind:
    """The static methods are about one pattern. An instance is an index of one file's rules."""

    is_whole_file: ClassVar[bool] = False
    is_substring: ClassVar[bool] = False
    """A pattern also matches the longer names that hold it, and markers."""
    is_path: ClassVar[bool] = False
    """A pattern says where its tests are, so that an inventory of that place is enough."""
    joints: ClassVar[tuple[str, ...]] = (".", "::", "/", "|")
    """Endings which show that a string is only the first half of a pattern."""

    @staticmethod
    def fault(pattern: str) -> str | None:
        """What is wrong with a pattern."""
        return None if pattern.strip() else "is empty"

    @staticmethod
    def excess(patterns: Sequence[str], windows: bool) -> str | None:
        """Why a runner cannot take these patterns for one file."""
        return None

    @staticmethod
    def doubt(text: str) -> str:
        """Why removing it might change what other patterns skip."""
        return ""

    @staticmethod
    def misfit(pattern: str) -> str:
        """Why a pattern that matches no test may yet mean some to its own runner."""
        return ""

    @staticmethod
    def may_be_marker(text: str) -> bool:
        return False

    @staticmethod
    def parse(rule: Rule, locate: Locate) -> None:
        """Take the file out of a new rule's text. The rule may turn out to be of another kind."""

    @staticmethod
    def is_exact(hit: Hit) -> bool:
        return False

    @staticmethod
    def is_sure(hit: Hit) -> bool:
        return True

    @staticmethod
    def is_by_template(rule: Rule, test: str) -> bool:
        """Whether a test, spelled as in a hit, has a device that the pattern leaves out."""
        return False

    @staticmethod
    def spell(test: str, name: str, file: str | None) -> str | None:
        """The narrowest pattern for a test, given its id as the list would write it."""
        return test

    @staticmethod
    def like(pattern: str, neighbour: str) -> str:
        """A new pattern, spelled as another in its list is."""
        return pattern

    @staticmethod
    def overlaps(wide: list[Entry], narrow: list[Entry]) -> Overlaps:
        """For entries of ``narrow``, those of ``wide`` that surely skip all of their tests."""
        return iter(())

    def __init__(self, rules: list[Rule]) -> None:
        self.rules = rules

    def always(self, place: Place) -> list[Rule]:
        """The rules that may cover a test of a place whatever its name."""
        return []

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        """The rules that cover a test, and whether each is its whole name."""
        return dict.fromkeys(always, False)

    def prefixes(self, place: Place, name: str) -> list[Rule]:
        """The rules that a test's id starts with, among those that may be meant as a prefix."""
        return []

    def having_prefix(self, place: Place, names: Sequence[str]) -> Iterable[int]:
        """The indexes of the names that may have such a rule."""
        return ()

    def having(self, place: Place, words: Sequence[str]) -> Iterable[int]:
        """The indexes of the names or markers that a rule may match."""
        return [i for i, word in enumerate(words) if self.match(place, [], word, ())]


def by_text(entries: list[Entry], fold: Callable[[str], str]) -> dict[str, list[Entry]]:
    """Entries by pattern. Of an entry's copies, the first stands for all."""
    texts = defaultdict(list)
    for entry in {entry.identity: entry for entry in reversed(entries)}.values():
        if entry.pattern:
            texts[fold(entry.pattern)].append(entry)
    return texts
