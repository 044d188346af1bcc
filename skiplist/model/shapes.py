"""What a list's keys and patterns mean."""

from __future__ import annotations

from msgspec import Struct

from skiplist.model.entries import Keys, Match, Role


class Shape(Struct, frozen=True):
    roles: tuple[Role, ...]
    match: Match
    guessed: str = ""
    """The fields of configuration that would confirm it. Empty if it is certain."""

    @property
    def levels(self) -> tuple[Role, ...]:
        """The roles of the keys that an entry is under."""
        return tuple(role for role in self.roles if role != "entry")

    def key(self, keys: Keys, role: Role) -> str | None:
        """The key that has a role."""
        index = self.roles.index(role) if role in self.roles else len(keys)
        return keys[index] if index < len(keys) else None

    def place(self, keys: Keys) -> Keys:
        """The keys that set entries apart, which a reason does not."""
        at = self.roles.index("reason") if "reason" in self.roles else len(keys)
        return keys[:at] + keys[at + 1 :]
