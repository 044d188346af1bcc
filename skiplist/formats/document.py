"""A file that holds lists, whatever its language."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from skiplist.errors import EditError
from skiplist.model.entries import Addition, Contents, Guard, Keys, Role

if TYPE_CHECKING:
    from skiplist.formats.python.edit.removal import Fate

Roles = tuple[Role, ...] | None
_Self = TypeVar("_Self", bound="Document")


class Document(ABC):
    """An immutable text. Edits give a new one that remembers the bytes first loaded."""

    encoding = "utf-8-sig"

    def __init__(self, path: Path, data: bytes, loaded: bytes | None = None) -> None:
        self.path = path
        self.data = data
        self.loaded = data if loaded is None else loaded

    def saved(self: _Self) -> _Self:
        """The same text, as if it had just been loaded."""
        document = copy.copy(self)
        document.loaded = self.data
        return document

    @property
    def is_edited(self) -> bool:
        return self.data != self.loaded

    def identities(self, variable: str) -> list[object]:
        """A variable's entries, without what an edit elsewhere in the file changes."""
        return [entry.identity for entry in self.contents(variable, None).entries]

    @property
    def text(self) -> str:
        return self.data.decode(self.encoding, "replace")

    def diff(self) -> str:
        from skiplist.system.patches import patch

        return patch(self.path, self.loaded, self.data)

    def defines(self, variable: str) -> bool:
        """Whether any statement sets or changes a variable."""
        return variable in self.variables()

    def assigns(self, variable: str) -> bool:
        """Whether a variable is given a list of its own here."""
        return False

    def guard(self, variable: str) -> Guard:
        """The conditions that the whole of a variable is under."""
        return ()

    def spell(self, keys: Keys, pattern: str) -> tuple[Keys, str]:
        """An entry as it would be read back."""
        return keys, pattern

    @abstractmethod
    def variables(self) -> list[str]:
        """The names of the lists in it."""

    @abstractmethod
    def contents(self, variable: str, roles: Roles) -> Contents: ...

    @abstractmethod
    def remove(
        self,
        variable: str,
        roles: Roles,
        indexes: set[int],
        fate: Callable[[Keys], Fate],
    ) -> Document:
        """Remove the entries at these indexes."""

    @abstractmethod
    def add(
        self, variable: str, roles: Roles, additions: list[Addition]
    ) -> Document: ...

    def rename(self, variable: str, roles: Roles, old: Keys, new: str) -> Document:
        raise EditError("this kind of list has no keys to rename", self.path)

    def replace_none(
        self, variable: str, roles: Roles, kinds: dict[Keys, str]
    ) -> Document:
        return self

    def comments(self) -> dict[int, str]:
        """The comment on each line that has one."""
        return {}
