"""The parts that messages are made of: paths, counts and suggestions."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress


def shown(path: str | os.PathLike[str], folder: str | os.PathLike[str] = ".") -> str:
    """A path as users see it: from the current folder, with forward slashes."""
    with suppress(ValueError):  # on another drive
        path = os.path.relpath(path, folder)
    return os.fspath(path).replace(os.sep, "/")


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    import difflib

    close = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


def unknown(kind: str, name: str, known: Iterable[str], listed: bool = True) -> str:
    """The cause to give for a name that is not among the known ones."""
    names = list(known)
    hint = nearest(name, names)
    if listed and not hint:
        hint = f"; known: {some(names, 12) or 'none'}"
    return f"unknown {kind} {name!r}{hint}"


def some(names: Iterable[str], most: int = 3) -> str:
    """The first few names, and a count of the rest."""
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def count(number: int, noun: str) -> str:
    """``1 entry``, ``2 entries``."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("ry"):
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}{'es' if noun.endswith('s') else 's'}"


def moment(seconds: float) -> str:
    """Return a time in UTC, to the minute."""
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(max(seconds, 0)))


def uncited(issue: str, applied: bool) -> str:
    return f"No entry {'cites' if applied else 'would cite'} {issue} any more"


def clipped(text: str, most: int) -> str:
    return text[: most - 3] + "..." if len(text) > most else text


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def first_line(text: str) -> str:
    return text.lstrip().partition("\n")[0].rstrip()
