"""``SkipList``: one list as an immutable value, with its edits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from skiplist import formats
from skiplist.errors import EditError
from skiplist.formats.document import Document, Variable
from skiplist.matching.kinds import KINDS, fault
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
from skiplist.model.sites import CODE
from skiplist.project import layers
from skiplist.project.config import ListConfig
from skiplist.project.roots import pytest_root
from skiplist.project.shapes import names_tests, shape_of
from skiplist.system import git, storage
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
        self.path, self.variable, self.name = document.path, variable, name
        self._document, self._spec, self._home = document, spec, project
        self._address = self.path, variable
        self.is_code = variable == CODE
        is_apart = self.is_code or formats.is_remote(self.path)
        self._beside = project._folder if is_apart else self.path.parent
        """Where its baseline is."""
        self._place = Variable(variable, spec.keys, tuple(spec.labels))
        if self.is_code:
            self._place = project._code_variable(self.path)

    def __repr__(self) -> str:
        return f"<SkipList {self._label}: {len(self.entries)} entries>"

    @cached_property
    def _folder(self) -> Path:
        """Where its paths start from."""
        if self._document.starts_at_root:
            return pytest_root(self.path, self._home._folder, self.entries)
        return self._beside

    @cached_property
    def _folders_in_project(self) -> list[Path]:
        """The folders that hold it, from the innermost up to that of the project, without that."""
        if formats.is_remote(self.path):
            return []
        known = self._home._folder if self._home.path else git.root(self.path.parent)
        tops = [known] if known else [self._home._folder, self._folder]
        above = self.path.parents
        return list(
            above[: max((above.index(x) for x in tops if x in above), default=0)]
        )

    @property
    def _label(self) -> str:
        return self.name or shown(self.path)

    @cached_property
    def project(self) -> Project:
        """Its configuration and neighbours, with this list as edited."""
        return self._home.replace(self)

    @property
    def _contents(self) -> Contents:
        return self._document.contents(self._place)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self._contents.entries

    @property
    def sections(self) -> tuple[Section, ...]:
        return self._contents.sections

    @property
    def unread(self) -> tuple[Unread, ...]:
        return self._contents.unread

    @property
    def text(self) -> str:
        return self._document.text

    @cached_property
    def _shape(self) -> Shape:
        if self.is_code:
            return Shape(("file",), "id")
        if own := self._document.shape:
            return replace(own, match=self._spec.match or own.match)
        return shape_of(self._contents, self._spec)

    @property
    def _may_be_exact(self) -> bool:
        """Whether it is only by default that an id covers what is under it."""
        return self._shape.match == "id" and not self._spec.match

    @cached_property
    def _is_vouched_for(self) -> bool:
        """Whether it is known to be a skip list: a person chose it, or it plainly is one."""
        is_chosen = not self._home._config.draft if self.name else self._spec.variable
        return (
            bool(is_chosen)
            or self._document.is_plainly_a_list
            or names_tests(self._contents)
        )

    @cached_property
    def _files(self) -> dict[str, Section]:
        """The section that counts for each test file among the keys."""
        roles = self._shape.roles
        level = roles.index("file") + 1 if "file" in roles else -1
        return {s.keys[-1]: s for s in self.sections if len(s.keys) == level}

    @cached_property
    def _keys(self) -> dict[str, Section]:
        return {section.key: section for section in self.sections}

    @cached_property
    def _level_keys(self) -> dict[int, dict[str, None]]:
        """The keys at each depth, in the order of the file."""
        found: dict[int, dict[str, None]] = defaultdict(dict)
        for section in self.sections:
            for depth, key in enumerate(section.keys):
                found[depth][key] = None
        return found

    @cached_property
    def _applied(self) -> dict[Keys, list[Entry]]:
        """The entries that a runner gets to see, by their keys."""
        found = defaultdict(list)
        for entry in self.entries:
            if not entry.lost:
                found[entry.keys].append(entry)
        return dict(found)

    def _needed_configuration(self) -> str:
        """The line of ``skiplist.yaml`` that would confirm a guessed shape.

        It is a draft, so that pasting it with no look at the guess removes nothing.
        """
        folder = self._home._folder if self._home.path else self._folder
        path = self._spec.path if self.name else storage.relative(self.path, folder)
        fields = f"path: {path}", f"variable: {self.variable}", *self._shape.guesses
        name = self.name or self.variable.lower()
        return f"{{draft: true, lists: {{{name}: {{{', '.join(fields)}}}}}}}"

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
        keys = self._split_key(key) if isinstance(key, str) else key
        return self.extend(Addition(keys, p, reason) for p in every or [None])

    def extend(self, additions: Iterable[Addition]) -> SkipList:
        """Add many entries, under any keys and with any reasons, in one pass."""
        if self.is_code:
            raise EditError(
                "sites are only removed; write a new one by hand", self.path
            )
        present = {(e.identity, e.platforms) for e in self.entries if not e.lost}
        new = []
        for addition in map(self._spell, additions):
            if addition.pattern is None and ":".join(addition.keys) in self._keys:
                continue
            if addition.pattern is not None:
                self._refuse_bad(addition.keys, addition.pattern)
            if present.isdisjoint(
                (addition.identity, x) for x in ((), addition.platforms)
            ):
                present.add((addition.identity, addition.platforms))
                new.append(addition)
        if not new:
            return self
        edited = self._edited(self._document.add(self._place, new))
        applied = {entry.identity for entry in edited.entries if not entry.lost}
        for a in new:
            if a.pattern and a.identity not in applied:
                cause = f"the module takes {a.pattern!r} out of the list again"
                raise EditError(cause, self.path)
        layers.refuse_too_long(self, edited)
        return edited

    def _split_key(self, key: str) -> Keys:
        if not key:
            return ()
        if key in self._keys:
            return self._keys[key].keys
        return tuple(key.split(":", max(len(self._shape.levels), 1) - 1))

    def _spell(self, addition: Addition) -> Addition:
        """An addition as this list writes such things."""
        keys, pattern, reason = addition.keys, addition.pattern, addition.reason
        if spelled := self._document.spell(addition):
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
            cause = f"an entry here needs a key, as {form}"
            raise EditError(cause if form else "this list has no keys", self.path)
        if pattern:
            neighbour = self.entries[0].pattern if self.entries else pattern
            pattern = KINDS[self._shape.match].like(pattern, neighbour)
        guard = self._guard if addition.guard is None else addition.guard
        return replace(addition, keys=keys, pattern=pattern, reason=reason, guard=guard)

    def _shape_for(self, keys: Keys) -> Shape:
        """An empty dict takes the shape of its first entry."""
        is_empty = not (self.entries or self.sections)
        if self._spec.keys or not (is_empty and self._contents.is_dict):
            return self._shape
        if keys:
            return replace(self._shape, roles=("file",) * len(keys))
        return Shape(("entry",), self._spec.match or "id")

    @cached_property
    def _guard(self) -> tuple[str, ...]:
        return self._document.guard(self.variable)

    def _refuse_bad(self, keys: Keys, pattern: str) -> None:
        if "bad-pattern" not in self._home._config.lint.ignore:
            if problem := fault(pattern, self._shape_for(keys)):
                raise EditError(f"bad-pattern: {pattern!r} {problem}", self.path)

    def remove(self, entries: Entry | str | Iterable[Entry | str]) -> SkipList:
        """Remove entries with all their copies. A string is a pattern, under one key.

        Entries that are not here, such as those of other lists, are passed over.
        """
        given: list[Entry | str] = each(entries)
        found = self._find([x for x in given if isinstance(x, str)], self.entries)
        found += (x for x in given if isinstance(x, Entry))
        doomed = {entry.identity for entry in found if entry.address == self._address}
        numbered = enumerate(self.entries)
        return self._remove_at({n for n, e in numbered if e.identity in doomed})

    def _find(
        self,
        patterns: Sequence[str],
        among: Iterable[Entry],
        any_keys: bool = False,
        any_issues: bool = False,
    ) -> list[Entry]:
        """The entries with these very patterns. Each must be there, in one place."""
        by_pattern: dict[str, list[Entry]] = defaultdict(list)
        for entry in among if patterns else ():
            by_pattern[entry.pattern].append(entry)
        found = []
        for pattern in patterns:
            if pattern not in by_pattern:
                with suppress(EditError):
                    spelled = self._document.spell(Addition((), pattern))
                    pattern = (spelled and spelled.pattern) or pattern
            if not (own := by_pattern.get(pattern)):
                cause = unknown("entry", pattern, by_pattern, listed=False)
                raise EditError(cause, self.path)
            issues = {entry.issue: None for entry in own}
            if len(issues) > 1 and not any_issues:
                cause = f"{pattern!r} is in several issues ({some(issues, 6)}); choose with --issue"
                raise EditError(cause, self.path)
            keys = {":".join(self._shape.place(entry.keys)): None for entry in own}
            if len(keys) > 1 and not any_keys:
                cause = f"{pattern!r} is under several keys ({some(keys, 6)}); choose with --key"
                raise EditError(cause, self.path)
            found += own
        return found

    def _remove_at(self, chosen: set[int]) -> SkipList:
        """Remove the entries at these positions of ``entries``, and not their copies."""
        if not chosen:
            return self
        for index in chosen:
            pattern = self.entries[index].pattern
            if line := self._contents.pinned.get(pattern):
                cause = f"this line deletes {pattern!r}, and would fail if it were gone"
                raise EditError(cause, self.path, line)
        document = self._document.remove(self._place, chosen, layers.fates(self))
        return self._edited(document)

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
        return self._edited(self._document.rename(self._place, keys, name))

    def _replace_none(self, kinds: dict[Keys, str]) -> SkipList:
        """Where one of these keys is ``None``, write an empty collection of its kind."""
        return self._edited(self._document.replace_none(self._place, kinds))

    def diff(self) -> str:
        """A patch from the text that was loaded."""
        return self._document.diff()

    def save(self) -> SkipList:
        """Write the file. Returns the list to use for further edits."""
        formats.save([self._document])
        return self._edited(self._document.saved())

    def _would_undo(self, document: Document) -> str | None:
        """Another variable whose edit in ``document`` would be lost by taking this list's text."""
        first = self._home._document(self.path)
        for other in document.variables() if document is not first else ():
            known = (d.identities(other) for d in (first, self._document))
            if other != self.variable and document.identities(other) not in known:
                return other
        for sites in () if self.is_code else first.sites:
            every = first, self._document, document
            *sizes, size = (len(d.contents(sites).entries) for d in every)
            if size not in sizes:
                return "its sites"
        return None

    def _edited(self, document: Document) -> SkipList:
        """The same list in another text of its file."""
        return SkipList(document, self.variable, self._spec, self._home, self.name)


def issue_link(issue: str) -> str:
    return f"#{issue}" if issue.isdigit() else issue
