"""What a run said about each test, as plain values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from skiplist.model.ids import split
from skiplist.model.machines import system_of

Outcome = Literal[
    "collected", "passed", "skipped", "xpassed", "xfailed", "flaky", "collect-error", "error",
    "failed", "timeout", "crashed",
]  # fmt: skip
"""From the best to the worst."""

FAILURES = frozenset({"failed", "error", "crashed", "timeout", "flaky"})
EARLIEST_ZONE = 14 * 3600
"""A local time is at most this many seconds ahead of UTC."""
LATEST_ZONE = -12 * 3600

Wanted = Callable[[str], Callable[[Sequence[str]], Iterable[int]]]
"""Which tests to keep: scope -> a function from names to indexes.

Scope and name are as ``skiplist.names.split`` gives them.
"""


def digest(parts: Iterable[str], size: int = 16) -> str:
    """A short name for some facts. Histories store these, so it must not change."""
    import hashlib

    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:size]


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
    """It failed only because it was strictly expected to fail, and passed."""
    caveat: Literal["", "teardown", "unsettled", "finding"] = ""
    """``teardown``: it passed, and then the teardown of its suite failed.

    ``unsettled``: it passed, and ``verify`` was stopped before it was sure of that.
    ``finding``: it passed, but ``verify`` found what the outcome and message say.
    """


class Deferred(Sequence[Record]):
    """Records that are made when first used. ``make`` can spare those that are not wanted."""

    def __init__(self, make: Callable[[Wanted | None], list[Record]]) -> None:
        self.make = make

    @cached_property
    def _all(self) -> list[Record]:
        return self.make(None)

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._all)

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]


class Cover(Struct, frozen=True, omit_defaults=True):
    """What the experiment of ``verify`` found of one site."""

    file: str
    """Its own, as the ids of that run spell it."""
    tests: tuple[str, ...] = ()
    """Those that it changes. With none and no doubt, it is not active there."""
    doubt: str = ""
    """Why it may change others."""


class Run(Struct, eq=False):
    """One execution of a test runner."""

    source: str
    """The file that it was read from, as users see it."""
    format: str
    records: Sequence[Record] = ()
    scopes: set[str] = set()
    """The scope of every test, including those left out of ``records``."""
    total: int = 0
    """How many records there were before any was left out."""
    time: float | None = None
    """When it started, in seconds since the epoch."""
    is_local: bool = False
    """``time`` came with no zone, and was read as if in UTC."""
    written: float | None = None
    """When its file was written, at the latest."""
    cut_short: bool = False
    inventory: Literal["", "filtered", "names", "markers"] = ""
    """Set if it lists every test of its files; ``markers`` if with their keywords.

    ``filtered`` if it would look the same had some been left out.
    """
    all_files: bool = True
    """False for an inventory that is known to be of some files only."""
    by_module: bool = False
    """It names a test by the module of its class, which need not be the file that was run."""
    example: str = ""
    """The id of one of its tests."""
    root: str = ""
    """For ``verify``: the name of the folder that its ids start from."""
    confirmed: bool | None = None
    """For ``verify``: whether it went on to run the files whole."""
    platform: str = ""
    version: str = ""
    environment: dict[str, str] = {}
    """Values for environment markers, from a ``collect_env`` report."""
    sys_platform: str = ""
    """For ``verify``: that of the Python which ran the tests."""
    folders: tuple[str, ...] = ()
    """The names of the folders and archives that hold it, outermost first."""
    artifact: str = ""
    """The path that the user gave."""
    structured: bool = False
    excerpt: bool = False
    """It is a piece of a log, as people paste them."""
    doubt: str = ""
    """Why it gives no passes."""
    fingerprint: str = ""
    """Equal for the same run in two copies of a file; empty if not from a file."""
    read_for: frozenset[object] | None = None
    """If tests were left out in reading: the entries whose tests were all kept."""
    is_part: bool = False
    """A script left out some of its results."""
    recorded_for: frozenset[str] | None = None
    """If it is from a history: the digests of the entries whose tests were all kept."""
    origin: str = ""
    """If it is from a history: the file that it was first read from."""
    sites: dict[str, Cover] | None = None
    """If its tests ran with sites lifted: those, by their digests. It is evidence for no others."""

    def holding(self, records: list[Record], total: int) -> Run:
        scopes = {r.test if r.is_file else split(r.test)[0] for r in records}
        example = next((r.test for r in records if not r.is_file), "")
        return replace(
            self, records=records, total=total, scopes=scopes, example=example
        )

    @property
    def lists_only(self) -> bool:
        """Whether it only lists tests, as ``--collect-only`` does."""
        return self.inventory in ("filtered", "names")

    @property
    def system(self) -> str:
        """The operating system that it is known to have run on, whatever its label."""
        return system_of(self.sys_platform or self.environment.get("sys_platform", ""))

    @property
    def has_guessed_platform(self) -> bool:
        """Whether its platform may be just the name of its processor, for want of a label."""
        return self.platform == self.environment.get("platform_machine")

    @property
    def has_failure(self) -> bool:
        return any(r.outcome in FAILURES or r.is_file for r in self.records)

    @property
    def date(self) -> float | None:
        """What to hold against the date of an entry."""
        if self.time is None:
            return self.written
        return self.time - EARLIEST_ZONE * self.is_local


@dataclass(frozen=True, slots=True)
class Result:
    """One test in one run, as scripts see it."""

    test: str
    outcome: Outcome
    seconds: float | None = None
    platform: str = ""
    version: str = ""
    source: str = ""
    message: str = ""
    time: float | None = None
    _origin: tuple[Record, Run] | None = field(default=None, repr=False, compare=False)
    """What else is known of it, so that results can be rebuilt with no loss."""


def result_of(record: Record, run: Run) -> Result:
    facts = run.platform, run.version, run.source, record.message, run.time
    return Result(record.test, record.outcome, record.seconds, *facts, (record, run))
