"""Why a skip is there, as a plain value. ``reasons/`` reads it, and the rules of proof take it."""

from __future__ import annotations

from msgspec import Struct


class Quote(Struct, frozen=True):
    """Some words about a skip, and where they stand."""

    source: str
    """Such as ``its reason`` or ``the title of #12``."""
    words: str
    """The part of the sentence that they are in."""
    name: str = ""
    """The system, platform or place that they name."""

    def __str__(self) -> str:
        return f'{self.source} says "{self.words}"'


class Motive(Struct, frozen=True):
    """What is said about a skip. With nothing set, it is there for a plain defect."""

    deliberate: Quote | None = None
    """It is not about a defect, so no pass answers it."""
    flaky: Quote | None = None
    systems: tuple[Quote, ...] = ()
    platforms: tuple[Quote, ...] = ()
    """The configured platforms, and the labels of results, that it names."""
    places: tuple[Quote, ...] = ()
    """Other circumstances that it names, such as CI or the version of a library."""
    unread: str = ""
    """Why its real reason is out of sight."""

    def __add__(self, other: Motive) -> Motive:
        if other == PLAIN or self == PLAIN:
            return self if other == PLAIN else other
        return Motive(
            self.deliberate or other.deliberate,
            self.flaky or other.flaky,
            _each_name_once(self.systems + other.systems),
            _each_name_once(self.platforms + other.platforms),
            _each_name_once(self.places + other.places),
            self.unread or other.unread,
        )

    @property
    def demands(self) -> set[str]:
        """Return a word for each thing that it asks beyond one pass, to compare two motives."""
        flags = {"kept": self.deliberate, "flaky": self.flaky, "unread": self.unread}
        named = (*self.systems, *self.platforms, *self.places)
        return {f"a {x}" for x in flags if flags[x]} | {x.name.lower() for x in named}


PLAIN = Motive()


def _each_name_once(quotes: tuple[Quote, ...]) -> tuple[Quote, ...]:
    """Return the first quote for each name."""
    first: dict[str, Quote] = {}
    for quote in quotes:
        first.setdefault(quote.name, quote)
    return tuple(first.values())
