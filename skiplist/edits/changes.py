"""``Changes``: what an edit to a project did, before anything is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist.model.entries import Entry
from skiplist.project.lists import SkipList, difference
from skiplist.project.project import Project

if TYPE_CHECKING:
    from skiplist.linting.finding import Finding


class Changes:
    """The step from one project to another. ``lists`` adds those that are not configured."""

    def __init__(
        self,
        before: Project,
        after: Project,
        lists: Sequence[SkipList] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.before, self.after = before, after
        self.notes = tuple(notes)
        """What the user should know of it, such as failures that were left out."""
        self._lists = lists
        known = {s.address: s for s in lists}
        for document in after.changed:
            known |= {s.address: s for s in before.configured(document.path)}
        paths = {document.path for document in after.changed}
        self._pairs = [
            (before.current(s), after.current(s))
            for s in known.values()
            if s.path in paths
        ]

    @cached_property
    def added(self) -> tuple[Entry, ...]:
        return tuple(
            e for a, b in self._pairs for e in difference(b.entries, a.entries)
        )

    @cached_property
    def removed(self) -> tuple[Entry, ...]:
        return tuple(
            e for a, b in self._pairs for e in difference(a.entries, b.entries)
        )

    @property
    def deleted_comments(self) -> list[tuple[Path, str]]:
        """The comments that are gone, and not just moved to another of the files."""
        found, gained = [], set[str]()
        for document in self.after.changed:
            old = Counter(
                map(str.rstrip, self.before.document(document.path).comments().values())
            )
            new = Counter(map(str.rstrip, document.comments().values()))
            found += [(document.path, comment) for comment in (old - new).elements()]
            gained.update(new - old)
        return [(path, comment) for path, comment in found if comment not in gained]

    @cached_property
    def uncited_issues(self) -> list[str]:
        """The issues of removed entries that no entry of any related list cites any more."""
        from skiplist.model.issues import uncited

        if not any(entry.issues for entry in self.removed):
            return []
        lists = [self.after.current(skips) for skips in self._lists]
        lists += [x for skips in lists for x in self.after.neighbours(skips)]
        lists += self.after.lists.values()
        return uncited(self.removed, (e for skips in lists for e in skips.entries))

    def new_findings(self) -> list[Finding]:
        """The lint findings that the edit brings."""
        from skiplist.linting.lint import lint

        if not self._pairs:
            return []
        old, new = zip(*self._pairs, strict=True)
        known = {finding.fingerprint for finding in lint(old, related=True)}
        return [f for f in lint(new, related=True) if f.fingerprint not in known]

    def diff(self) -> str:
        return self.after.diff()

    def save(self) -> Project:
        return self.after.save()
