"""``SkipList``: one list as an immutable value, with its edits."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from skiplist.errors import EditError
from skiplist.formats.document import Document
from skiplist.matching import keywords
from skiplist.model.entries import (
    Addition,
    Contents,
    Entry,
    Keys,
    Section,
    Unread,
    each,
)
from skiplist.model.shapes import Shape
from skiplist.project.config import ListConfig
from skiplist.project.shapes import names_tests, shape_of
from skiplist.system import storage
from skiplist.wording import shown, some, unknown

if TYPE_CHECKING:
    from skiplist.project.project import Project


class SkipList:
    """One variable of one file. Edits return a new list; nothing is written until ``save``."""

    def __init__(
        self,
        document: Document,
        variable: str,
        spec: ListConfig,
        project: Project,
        name: str = "",
    ) -> None:
        self.document = document
        self.variable = variable
        self.spec = spec
        self.name = name
        """Its name in ``skiplist.yaml``, if it is there."""
        self._project = project

    def __repr__(self) -> str:
        return f"<SkipList {self.label}: {len(self.entries)} entries>"

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def address(self) -> tuple[Path, str]:
        return self.path, self.variable

    @property
    def label(self) -> str:
        return self.name or shown(self.path)

    @cached_property
    def project(self) -> Project:
        """Its configuration and neighbours, with this list as edited."""
        return self._project.replace(self)

    @property
    def contents(self) -> Contents:
        return self.document.contents(self.variable, self.spec.keys)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.contents.entries

    @property
    def sections(self) -> tuple[Section, ...]:
        return self.contents.sections

    @property
    def unread(self) -> tuple[Unread, ...]:
        return self.contents.unread

    @property
    def text(self) -> str:
        return self.document.text

    @cached_property
    def shape(self) -> Shape:
        return self.document.shape or shape_of(self.contents, self.spec)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is plainly a list of tests, whatever its name."""
        return bool(self.document.shape) or names_tests(self.contents)

    @property
    def is_vouched_for(self) -> bool:
        """Whether it is known to be a skip list: it is plain, or a person chose it."""
        is_chosen = not self._project.config.draft if self.name else self.spec.variable
        return bool(is_chosen) or self.is_plain

    @cached_property
    def files(self) -> dict[str, Section]:
        """The section that counts for each test file among the keys."""
        level = self.shape.roles.index("file") + 1 if "file" in self.shape.roles else -1
        return {s.keys[-1]: s for s in self.sections if len(s.keys) == level}

    @cached_property
    def _keys(self) -> dict[str, Section]:
        return {section.key: section for section in self.sections}

    @cached_property
    def applied(self) -> dict[Keys, list[Entry]]:
        """The entries that a runner gets to see, by their keys."""
        found = defaultdict(list)
        for entry in self.entries:
            if not entry.lost:
                found[entry.keys].append(entry)
        return dict(found)

    def under(self, layers: list[SkipList]) -> list[SkipList]:
        """Those of a platform's layers that come before this list."""
        return layers[: [layer.name for layer in layers].index(self.name)]

    def needed_configuration(self) -> str:
        """The line of ``skiplist.yaml`` that would confirm a guessed shape."""
        folder = self._project.folder if self._project.path else self.path.parent
        path = self.spec.path if self.name else storage.relative(self.path, folder)
        fields = f"path: {path}, variable: {self.variable}, {self.shape.guessed}"
        return f"lists: {{{self.name or self.variable.lower()}: {{{fields}}}}}"

    def add(
        self,
        key: str | Keys,
        patterns: str | Iterable[str] = (),
        *,
        reason: str = "",
        issue: str = "",
    ) -> SkipList:
        """Add entries under a key: ``""`` for a flat list, ``a:b`` for nested keys.

        With no pattern, add the key as a file to run. Entries already there are left.
        """
        every: list[str | None] = [*each(patterns)]
        if not (every or key):
            raise EditError("there is nothing to add", self.path)
        reason = "\n".join(filter(None, (reason, issue_link(issue))))
        keys = self.split_key(key) if isinstance(key, str) else key
        return self.extend(Addition(keys, p, reason) for p in every or [None])

    def extend(self, additions: Iterable[Addition]) -> SkipList:
        """Add many entries, under any keys and with any reasons, in one pass."""
        present = {entry.identity for entry in self.entries if not entry.lost}
        new = []
        for addition in map(self.spell, additions):
            if addition.pattern is None and ":".join(addition.keys) in self._keys:
                continue
            if addition.pattern is not None:
                self._refuse_bad(addition.keys, addition.pattern)
            if addition.identity not in present:
                present.add(addition.identity)
                new.append(addition)
        if not new:
            return self
        edited = self.edited(self.document.add(self.variable, self.spec.keys, new))
        applied = {entry.identity for entry in edited.entries if not entry.lost}
        for a in new:
            if a.pattern and a.identity not in applied:
                cause = f"the module takes {a.pattern!r} out of the list again"
                raise EditError(cause, self.path)
        self.project.refuse_too_long(edited)
        return edited

    def split_key(self, key: str) -> Keys:
        if not key:
            return ()
        if key in self._keys:
            return self._keys[key].keys
        return tuple(key.split(":", max(len(self.shape.levels), 1) - 1))

    def spell(self, addition: Addition) -> Addition:
        """An addition as this list writes such things."""
        keys, pattern, reason = addition.keys, addition.pattern, addition.reason
        if spelled := self.document.spell(addition):
            return spelled
        levels = self._shape_for(keys).levels
        if len(keys) == len(levels) - 1 and "reason" in levels and reason.strip():
            at = levels.index("reason")
            keys, reason = (*keys[:at], " ".join(reason.split()), *keys[at:]), ""
        # A list's branches can differ in depth.
        section = self._keys.get(":".join(keys))
        fits = section is not None and (pattern is None or section.kind != "dict")
        if len(keys) != len(levels) and not fits:
            form = ":".join(levels).upper()
            cause = (
                f"an entry here needs a key, as {form}"
                if form
                else "this list has no keys"
            )
            raise EditError(cause, self.path)
        if pattern and self.shape.match == "file" and self.entries:
            suffix = ".py" if self.entries[0].pattern.endswith(".py") else ""
            pattern = pattern.removesuffix(".py") + suffix
        guard = self._guard if addition.guard is None else addition.guard
        return replace(addition, keys=keys, pattern=pattern, reason=reason, guard=guard)

    def _shape_for(self, keys: Keys) -> Shape:
        """An empty dict takes the shape of its first entry."""
        if self.entries or self.sections or self.spec.keys or not self.contents.is_dict:
            return self.shape
        if keys:
            return replace(self.shape, roles=("file",) * len(keys))
        return Shape(("entry",), self.spec.match or "id")

    @cached_property
    def _guard(self) -> tuple[str, ...]:
        return self.document.guard(self.variable)

    def _refuse_bad(self, keys: Keys, pattern: str) -> None:
        from skiplist.linting.rules.patterns import fault

        if "bad-pattern" not in self._project.config.lint.ignore:
            if problem := fault(pattern, self._shape_for(keys)):
                raise EditError(f"bad-pattern: {pattern!r} {problem}", self.path)

    def remove(self, entries: Entry | str | Iterable[Entry | str]) -> SkipList:
        """Remove entries with all their copies. A string is a pattern, under one key.

        Entries that are not here, such as those of other lists, are passed over.
        """
        given: list[Entry | str] = each(entries)
        found = self.find([item for item in given if isinstance(item, str)])
        found += (item for item in given if isinstance(item, Entry))
        identities = {
            entry.identity for entry in found if entry.address == self.address
        }
        return self.remove_at(
            index
            for index, entry in enumerate(self.entries)
            if entry.identity in identities
        )

    def find(
        self,
        patterns: list[str],
        among: Iterable[Entry] | None = None,
        any_keys: bool = False,
    ) -> list[Entry]:
        """The entries with these very patterns. Each must be there, and under one key."""
        by_pattern: dict[str, list[Entry]] = defaultdict(list)
        for entry in (self.entries if among is None else among) if patterns else ():
            by_pattern[entry.pattern].append(entry)
        found = []
        for pattern in patterns:
            if pattern not in by_pattern:
                with suppress(EditError):
                    spelled = self.document.spell(Addition((), pattern))
                    pattern = (spelled and spelled.pattern) or pattern
            if pattern not in by_pattern:
                raise EditError(
                    unknown("entry", pattern, by_pattern, listed=False), self.path
                )
            keys = {
                ":".join(self.shape.place(e.keys)): None for e in by_pattern[pattern]
            }
            if len(keys) > 1 and not any_keys:
                cause = f"{pattern!r} is under several keys ({some(keys, 6)}); choose with --key"
                raise EditError(cause, self.path)
            found += by_pattern[pattern]
        return found

    def remove_at(self, indexes: Iterable[int]) -> SkipList:
        """Remove the entries at these positions of ``entries``, and not their copies."""
        chosen = set(indexes)
        if not chosen:
            return self
        for index in chosen:
            pattern = self.entries[index].pattern
            if line := self.contents.pinned.get(pattern):
                cause = f"this line deletes {pattern!r}, and would fail if it were gone"
                raise EditError(cause, self.path, line)
        document = self.document.remove(
            self.variable,
            self.spec.keys,
            chosen,
            lambda keys: self.project.fate(self, keys),
        )
        return self.edited(document)

    def rename(self, old: str, new: str) -> SkipList:
        """Rename a key. If the new one exists, the two sections merge."""
        if old not in self._keys:
            raise EditError(unknown("key", old, self._keys), self.path)
        keys = self._keys[old].keys
        name = new.removeprefix(old.removesuffix(keys[-1]))
        if not name:
            raise EditError("a key cannot be empty", self.path)
        if name == keys[-1]:
            return self
        return self.edited(
            self.document.rename(self.variable, self.spec.keys, keys, name)
        )

    def replace_none(self, kinds: dict[Keys, str]) -> SkipList:
        """Where one of these keys is ``None``, write an empty collection of its kind."""
        return self.edited(
            self.document.replace_none(self.variable, self.spec.keys, kinds)
        )

    def diff(self) -> str:
        """A patch from the text that was loaded."""
        return self.document.diff()

    def save(self) -> SkipList:
        """Write the file. Returns the list to use for further edits."""
        storage.save([(self.path, self.document.loaded, self.document.data)])
        return self.edited(self.document.saved())

    def would_undo(self, document: Document) -> str | None:
        """Another variable that a text of its file has edited, unknown to this list."""
        first = self._project.document(self.path)
        for other in document.variables() if document is not first else ():
            known = (d.identities(other) for d in (first, self.document))
            if other != self.variable and document.identities(other) not in known:
                return other
        return None

    def edited(self, document: Document) -> SkipList:
        """The same list in another text of its file."""
        return SkipList(document, self.variable, self.spec, self._project, self.name)


def issue_link(issue: str) -> str:
    return f"#{issue}" if issue.isdigit() else issue


def too_long(layers: Iterable[SkipList], windows: bool = True) -> dict[str, str]:
    """The files whose patterns, over all these layers, make too long a -k expression."""
    patterns: dict[str, list[str]] = defaultdict(list)
    for skips in layers:
        if skips.shape.match == "keyword" and skips.shape.roles == ("file",):
            for keys, entries in skips.applied.items():
                patterns[":".join(keys)] += [entry.pattern for entry in entries]
    excess = {key: keywords.excess(found, windows) for key, found in patterns.items()}
    return {key: problem for key, problem in excess.items() if problem}


def difference(first: Iterable[Entry], second: Iterable[Entry]) -> list[Entry]:
    """The entries of the first that the second lacks, counting copies."""
    spare = Counter((e.address, e.identity) for e in second)
    found = []
    for entry in first:
        spare[identity := (entry.address, entry.identity)] -= 1
        if spare[identity] < 0:
            found.append(entry)
    return found
