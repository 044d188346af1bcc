"""What a list's keys and patterns mean."""

from msgspec import Struct

from skiplist.model.entries import Keys, Match, Role


class Shape(Struct, frozen=True):
    roles: tuple[Role, ...]
    match: Match
    guessed: tuple[str, ...] = ()
    """Which of ``keys`` (the roles) and ``match`` are only guessed."""

    @property
    def guesses(self) -> list[str]:
        """The fields of ``skiplist.yaml`` that would confirm what is guessed."""
        values = {"keys": f"[{', '.join(self.roles)}]", "match": self.match}
        return [f"{field}: {values[field]}" for field in self.guessed]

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
