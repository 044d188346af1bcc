"""``Changes``: what an edit to a project did, before anything is written."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from skiplist import formats
from skiplist.errors import ReadError
from skiplist.linting.finding import Finding
from skiplist.linting.lint import lint
from skiplist.model.entries import Entry
from skiplist.model.issues import uncited
from skiplist.project import layers
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.project.selection import as_lists


class Changes:
    """The step from one project to another. ``lists`` adds those that are not configured."""

    def __init__(
        self,
        before: Project,
        after: Project,
        lists: Sequence[SkipList] = (),
        notes: Sequence[str] = (),
        summary: tuple[str, str] | None = None,
        causes: Mapping[object, str] = {},
    ) -> None:
        self._before, self.after = before, after
        self.notes = tuple(notes)
        """What the user should know of it, such as failures that were left out."""
        self._summary = summary
        """What to say in place of listing entries: before it is saved, and after."""
        self._causes = causes
        """Why entries went that no result was needed for, by their address and identity."""
        self._lists = lists
        known = {s._address: s for s in lists}
        for document in after._changed:
            known |= {s._address: s for s in before._configured(document.path)}
        paths = {document.path for document in after._changed}
        edited = (skips for skips in known.values() if skips.path in paths)
        self._pairs = [(before._current(s), after._current(s)) for s in edited]
        self.notes += tuple(
            f"{issue} has no entry left, but another list may cite it"
            for issue in self._emptied_but_cited()
        )

    def _emptied_but_cited(self) -> list[str]:
        lists = [new for _, new in self._pairs if not new._document.is_layer]
        if not lists:
            return []
        left = {entry.issue for skips in lists for entry in skips.entries}
        emptied = {entry.issue for entry in self.removed} - left
        return sorted(emptied - {"", *self.uncited_issues}) if emptied else []

    def _cause(self, entry: Entry) -> str:
        return self._causes.get((entry.address, entry.identity), "")

    @cached_property
    def added(self) -> tuple[Entry, ...]:
        return tuple(e for old, new in self._pairs for e in _only_in(new, old))

    @cached_property
    def removed(self) -> tuple[Entry, ...]:
        return tuple(e for old, new in self._pairs for e in _only_in(old, new))

    @property
    def deleted_comments(self) -> list[tuple[Path, str]]:
        """The comments that are gone, and not just moved to another of the files."""
        found, gained = [], set[str]()
        for document in self.after._changed:
            was = self._before._document(document.path)
            old = Counter(map(str.rstrip, was.comments().values()))
            new = Counter(map(str.rstrip, document.comments().values()))
            found += [(document.path, comment) for comment in (old - new).elements()]
            gained.update(new - old)
        return [(path, comment) for path, comment in found if comment not in gained]

    @cached_property
    def uncited_issues(self) -> list[str]:
        """The issues of removed entries that no entry of any related list cites any more."""
        if not any(entry.issues for entry in self.removed):
            return []
        lists = [self.after._current(skips) for skips in self._lists]
        lists += [x for skips in lists for x in layers.neighbours(skips)]
        try:
            lists += as_lists(self.after)
        except ReadError as error:
            if not formats.is_remote(Path(error.file or Path.cwd())):
                raise
            return []  # GitHub is out of reach, and its issues may have rows
        return uncited(self.removed, (e for skips in lists for e in skips.entries))

    @property
    def files(self) -> list[Path]:
        return [document.path for document in self.after._changed]

    @cached_property
    def findings(self) -> list[Finding]:
        """The lint findings that the edit brings. Removing entries brings none."""
        if not self._pairs or (self.removed and not self.added):
            return []
        old, new = zip(*self._pairs, strict=True)
        known = {finding._fingerprint for finding in lint(old, related=True)}
        return [f for f in lint(new, related=True) if f._fingerprint not in known]

    def diff(self) -> str:
        return self.after.diff()

    def save(self) -> Project:
        return self.after.save()


def _only_in(first: SkipList, second: SkipList) -> list[Entry]:
    """The entries that one text of a list has and another lacks, counting copies."""
    spare = Counter(entry.identity for entry in second.entries)
    found = []
    for entry in first.entries:
        spare[entry.identity] -= 1
        if spare[entry.identity] < 0:
            found.append(entry)
    return found
