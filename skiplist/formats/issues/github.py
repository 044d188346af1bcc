"""The open issues of a repository, as ``gh:OWNER/REPO``. A line is one of an issue's body."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from skiplist.errors import ReadError, SaveError, SkipListError
from skiplist.formats.issues.document import Issue
from skiplist.formats.issues.listing import IssueListing
from skiplist.system import gh
from skiplist.wording import printable

DEFAULT_LABEL = "skipped"
PAUSE = 1.0
"""The seconds that GitHub asks for between two edits."""


class GitHubIssues(IssueListing):
    @classmethod
    def fetch(cls, path: Path, labels: Iterable[str]) -> GitHubIssues:
        repository = _repository(path)
        try:
            return cls(
                path, gh.open_issues(repository, list(labels) or [DEFAULT_LABEL])
            )
        except SkipListError as error:
            raise ReadError(error.cause, path) from None

    def _line(self, issue: Issue, index: int) -> int:
        return index + 1

    def last_edits(self) -> Mapping[str, float]:
        return self._last_edits

    @cached_property
    def _last_edits(self) -> dict[str, float]:
        """An update may be just a comment. It stands in where GitHub does not tell the edit."""
        updated = {
            _number(x): x for x in self.issues if x.updated not in (None, x.created)
        }
        edits = {x.link: x.updated or 0 for x in updated.values()}
        with suppress(SkipListError):
            for found in gh.describe(_repository(self.path), updated):
                edited = found.lastEditedAt
                edits[updated[found.number].link] = edited.timestamp() if edited else 0
        return edits

    @property
    def _edited(self) -> list[tuple[Issue, Issue]]:
        """Each issue whose body differs, as it was read and as it is."""
        pairs = zip(
            GitHubIssues(self.path, self.loaded).issues, self.issues, strict=True
        )
        return [(old, new) for old, new in pairs if old.body != new.body]

    def diff(self) -> str:
        """Changed lines with no hunk around them, so that ``git apply`` passes over them."""
        from difflib import unified_diff

        lines = []
        for old, new in self._edited:
            patch = list(
                unified_diff(old.body.splitlines(), new.body.splitlines(), n=0)
            )
            lines += [
                f"# {new.link}",
                *(x for x in patch[2:] if not x.startswith("@@")),
            ]
        return "".join(f"{printable(line)}\n" for line in lines)


def _repository(path: Path) -> str:
    return gh.repository_in(path.as_posix())


def _number(issue: Issue) -> int:
    return int(issue.link.rpartition("/")[2])


def send(documents: Sequence[GitHubIssues]) -> None:
    """Write the bodies that were edited. All are checked before the first is."""
    edits = [(x.path, old, new) for x in documents for old, new in x._edited]
    done: list[str] = []

    def address(path: Path, issue: Issue) -> tuple[str, int]:
        return _repository(path), _number(issue)

    def check(path: Path, issue: Issue) -> None:
        if gh.body_of(*address(path, issue)) != issue.body:
            raise SaveError("its text has changed since it was read")

    unsure = ""
    try:
        for path, old, _ in edits:
            check(path, old)
        for path, old, new in edits:
            # GitHub has no conditional edit, so the check is the last thing.
            if len(edits) > 1:
                time.sleep(PAUSE * bool(done))
                check(path, old)
            unsure = " for certain"
            gh.set_body(*address(path, old), new.body)
            done.append(old.link)
    except SkipListError as error:
        changed = f"these were changed: {', '.join(done)}" if done else ""
        changed = changed or f"no issue was changed{unsure}"
        raise SaveError(
            f"cannot edit {old.link}: {error.cause}; {changed}; run it again"
        ) from None
