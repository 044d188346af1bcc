"""The errors that a user can cause."""

import os

from skiplist.wording import shown


class SkipListError(Exception):
    """Bad input. The message names the file, the line and the cause."""

    def __init__(
        self,
        cause: str,
        file: str | os.PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        if self.file is None:
            return self.cause
        line = f":{self.line}" if self.line else ""
        return f"{shown(self.file)}{line}: {self.cause}"


class ReadError(SkipListError):
    """A list cannot be read."""


class EditError(SkipListError):
    """An edit is refused."""


class SaveError(SkipListError):
    """A file cannot be written."""


class ConfigError(SkipListError):
    """The configuration is wrong, or lacks something that the job needs."""


class ResultsError(SkipListError):
    """Test results cannot be read or obtained."""
