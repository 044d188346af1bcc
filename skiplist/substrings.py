"""Many needles, found in one pass over a text."""

from __future__ import annotations

from collections.abc import Mapping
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

    def find(self, text: str) -> list[T]:
        """The values of the needles in a text, once for each occurrence."""
        found: list[T] = []
        if not self._empty:
            for _, values in self._automaton.iter(text):
                found += values
        return found
