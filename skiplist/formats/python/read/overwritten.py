"""Mark what a module writes, and then overwrites or subtracts."""

from collections import defaultdict

from skiplist.formats.python.read.layout import Item, Literal
from skiplist.model.entries import Guard, Keys


class Overwritten:
    """Something is marked only if it is overwritten under the conditions that it is set under."""

    def __init__(self, entries: list[Item]) -> None:
        self._entries = entries
        self._indexed = 0
        self._by_text: dict[tuple[Keys, str | None], list[Item]] = defaultdict(list)
        self._under: dict[tuple[Keys, Guard], list[Item | Literal]] = defaultdict(list)
        self._literals: dict[Keys, list[Literal]] = defaultdict(list)

    def watch(self, part: Item | Literal, keys: Keys, guards: set[Guard]) -> None:
        """Note a key or a literal, which setting any level of ``keys`` would lose."""
        for guard in guards:
            for size in range(len(keys) + 1):
                self._under[keys[:size], guard].append(part)
        if isinstance(part, Literal):
            for size in range(len(keys) + 1):
                self._literals[keys[:size]].append(part)

    def expose(self, keys: Keys, guard: Guard, line: int) -> None:
        """Note a line that overwrites the literals under some keys wherever it runs."""
        for literal in self._literals[keys]:
            if set(guard) <= set(literal.guard) or set(literal.guard) <= set(guard):
                literal.overwritten_at = line
        self._literals[keys] = [x for x in self._literals[keys] if not x.overwritten_at]

    def overwrite(self, keys: Keys, guard: Guard) -> None:
        for part in self._under.pop((keys, guard), ()):
            part.lost = True

    def subtract(self, keys: Keys, text: str, guard: Guard, since: int) -> None:
        """Lose the entries with a text that are written from an offset on."""
        for item in self._entries[self._indexed :]:
            self._by_text[item.literal.keys, item.text].append(item)
        self._indexed = len(self._entries)
        copies = self._by_text[keys, text]
        for item in copies:
            item.lost |= item.start >= since and set(guard) <= set(item.literal.guard)
        copies[:] = [item for item in copies if not item.lost]
