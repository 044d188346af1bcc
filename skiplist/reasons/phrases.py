"""Finding phrases among words.

A phrase is written as slots with spaces between them, as in ``take* ... minutes|hours``:

    a|b       either word
    take*     the word with any usual ending: take, takes, taking
    intermi~  any word that starts with these seven letters, however it is spelled after them
    <number>  a kind of word; ``words.keys_of`` knows the kinds
    $NAME     any word of a named set
    a?        a slot that may be left out
    ...       up to four words of the same sentence
    !a|b      the next word, if there is one, is none of these
    ^         the start of a clause

Words are looked up in a table. Regular expressions of this size would take longer to
compile than a small command takes to run.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from skiplist.reasons.words import CLAUSE_ENDS, SENTENCE_ENDS, Words

_MOST_SKIPPED = 4


class Found(NamedTuple):
    """A phrase in a text, by the positions of its words."""

    topic: str
    start: int
    end: int


class Slot(NamedTuple):
    keys: frozenset[str]
    sign: str = ""
    """``?``, ``!`` or ``...``, if it is no plain slot."""


class _Phrase(NamedTuple):
    topic: str
    starts_clause: bool
    rest: tuple[Slot, ...]
    second: frozenset[str]
    """What its second word has to be, which rules out most places. Empty if it may be any."""


class Phrases:
    """Some phrases, each under a topic. ``sets`` are the named sets of words that they use."""

    def __init__(self, sets: Mapping[str, str]) -> None:
        self._sets = {f"${name}": _forms(text.split()) for name, text in sets.items()}
        self._by_first_word: dict[str, list[_Phrase]] = defaultdict(list)
        self._starting_with = lru_cache(maxsize=8192)(self._look_up)

    def add(self, topic: str, phrase: str) -> None:
        slots = map(self._slot, phrase.removeprefix("^ ").split())
        self._add(topic, phrase.startswith("^ "), *slots)

    def add_literal(self, topic: str, text: str) -> None:
        """Add a user's phrase, in which no character has a meaning of its own."""
        if slots := [Slot(frozenset([word.lower()])) for word in Words(text).texts]:
            self._add(topic, False, *slots)

    def _add(self, topic: str, starts_clause: bool, first: Slot, *rest: Slot) -> None:
        phrase = _Phrase(topic, starts_clause, rest, _openings(rest))
        for key in first.keys:
            self._by_first_word[key].append(phrase)

    def _look_up(self, keys: frozenset[str]) -> list[_Phrase]:
        return [x for key in sorted(keys) for x in self._by_first_word.get(key, ())]

    def _slot(self, text: str) -> Slot:
        if text == "...":
            return Slot(SENTENCE_ENDS, text)
        choices = text.removeprefix("!").removesuffix("?").split("|")
        return Slot(
            self.any_of(choices),
            "!" if text[0] == "!" else "?" if text[-1] == "?" else "",
        )

    def any_of(self, choices: list[str]) -> frozenset[str]:
        """Return the keys of the words that fit one of some choices."""
        keys = _forms(x for x in choices if x not in self._sets)
        return keys.union(*(self._sets[x] for x in choices if x.startswith("$")))

    def find(self, words: Words) -> Iterator[Found]:
        """Yield every phrase in a text, from left to right. They may overlap."""
        keys = words.keys if self._by_first_word else []
        for start, (own, following) in enumerate(pairwise([*keys, frozenset()])):
            for topic, starts_clause, rest, second in self._starting_with(own):
                if second and second.isdisjoint(following):
                    continue
                if starts_clause and not _starts_clause(words, start):
                    continue
                if end := _end(keys, start + 1, rest):
                    yield Found(topic, start, end)


def _openings(slots: tuple[Slot, ...]) -> frozenset[str]:
    """Return the words that some slots may start with, or none if that is any."""
    if not slots or slots[0].sign in ("!", "..."):
        return frozenset()
    if not slots[0].sign:
        return slots[0].keys
    later = _openings(slots[1:])
    return later and later | slots[0].keys


def _forms(choices: Iterable[str]) -> frozenset[str]:
    found = []
    for choice in choices:
        if not choice.endswith("*"):
            found.append(choice)
            continue
        word, stem = choice[:-1], choice[:-1].removesuffix("e")
        found += word, f"{word}s", f"{word}ly", f"{stem}es", f"{stem}ed", f"{stem}ing"
    return frozenset(found)


def _starts_clause(words: Words, at: int) -> bool:
    return words.starts_sentence(at) or words.texts[at - 1] in CLAUSE_ENDS


def _end(keys: list[frozenset[str]], at: int, slots: tuple[Slot, ...]) -> int:
    """Return where the slots end if they fit the words from ``at`` on, or else 0."""
    for number, (wanted, sign) in enumerate(slots):
        fits = at < len(keys) and not wanted.isdisjoint(keys[at])
        if sign == "...":
            for start in range(at, min(at + _MOST_SKIPPED + 1, len(keys))):
                if end := _end(keys, start, slots[number + 1 :]):
                    return end
                if not wanted.isdisjoint(keys[start]):
                    break
            return 0
        if (sign == "" and not fits) or (sign == "!" and fits):
            return 0
        at += fits
    return at
