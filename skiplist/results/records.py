"""What a run said about each test, as plain values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import Struct

Outcome = Literal[
    "passed",
    "failed",
    "error",
    "crashed",
    "timeout",
    "flaky",
    "skipped",
    "xfailed",
    "xpassed",
    "collected",
    "collect-error",
]
FAILURES = frozenset({"failed", "error", "crashed", "timeout", "flaky"})

Wanted = Callable[[str], Callable[[Sequence[str]], Iterable[int]] | None]
"""Which tests to keep: scope -> None for none, or a function from names to indexes.

Scope and name are as ``skiplist.names.split`` gives them.
"""


class Record(Struct, frozen=True, gc=False):
    """One test in one run."""

    test: str
    outcome: Outcome
    seconds: float | None = None
    message: str = ""
    """The first line of the error, or the reason for a skip."""
    keywords: tuple[str, ...] = ()
    """What ``-k`` sees besides the parts of the id, such as markers."""
    is_file: bool = False
    """``test`` names a whole file, which did not collect or was skipped."""
    unexpected_pass: bool = False
    """It is ``failed`` only because it was strictly expected to fail, and passed."""


class Run(Struct):
    """One execution of a test runner."""

    source: str
    """The file that it was read from, as users see it."""
    format: str
    records: list[Record] = []
    scopes: set[str] = set()
    """The scope of every test, including those left out of ``records``."""
    total: int = 0
    """How many records there were before any was left out."""
    time: float | None = None
    """When it started, in seconds since the epoch."""
    cut_short: bool = False
    inventory: Literal["", "names", "markers"] = ""
    """Set if it lists every test of its files; ``markers`` if with their keywords."""
    platform: str = ""
    version: str = ""
    environment: dict[str, str] = {}
    """Values for environment markers, from a ``collect_env`` report."""
    folders: tuple[str, ...] = ()
    """The names of the folders and archives that hold it, outermost first."""
    artifact: str = ""
    """The path that the user gave."""
    structured: bool = False
    excerpt: bool = False
    """It is a piece of a log, as people paste them."""
    fingerprint: str = ""
    """Equal for the same run in two copies of a file; empty if not from a file."""


class Result(Struct, frozen=True):
    """A record, with the run that it comes from."""

    test: str
    outcome: Outcome
    seconds: float | None
    platform: str
    version: str
    source: str
    message: str
