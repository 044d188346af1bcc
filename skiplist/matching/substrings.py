"""Many needles, found in one pass over a text."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

import ahocorasick

T = TypeVar("T")


class Substrings(Generic[T]):
    def __init__(self, needles: Mapping[str, list[T]]) -> None:
        self._automaton = ahocorasick.Automaton()
        for needle, values in needles.items():
            self._automaton.add_word(needle, values)
        self._automaton.make_automaton()
        self._empty = not needles

    def having(self, texts: Sequence[str]) -> list[int]:
        """The indexes of the texts that hold a needle in lower case."""
        if self._empty:
            return []
        joined = "\0".join(texts)
        # Outside ASCII, lowering can change a length.
        if not joined.isascii() or joined.count("\0") >= len(texts):
            return [n for n, text in enumerate(texts) if self.find(text.lower())]
        found, index, position = [], 0, 0
        for end, _ in self._automaton.iter(joined.lower()):
            index += joined.count("\0", position, end)
            position = end
            found.append(index)
        return found

    def find(self, text: str) -> list[T]:
        """The values of the needles in a text, once for each occurrence."""
        found: list[T] = []
        if not self._empty:
            for _, values in self._automaton.iter(text):
                found += values
        return found
