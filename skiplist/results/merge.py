"""One record for each test, out of all that a run says about it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress, count
from typing import get_args

from msgspec.structs import replace

from skiplist.model.ids import split
from skiplist.model.results import FAILURES, Deferred, Outcome, Record, Run, Wanted

_RANK = {outcome: rank for rank, outcome in enumerate(get_args(Outcome))}
# Under an xfail marker, a teardown that raises is an expected failure.
_BROKEN = (FAILURES | {"xfailed"}) - {"flaky"}
_TIME = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)?")


class Tally:
    """Merges the outcomes of a test's phases, subtests and reruns into the worst of them."""

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self.repeats: Counter[str] = Counter()
        """How often a test ran, where the runner counts each time as a test."""

    def add(self, record: Record) -> None:
        known = self.records.get(record.test)
        self.records[record.test] = record if known is None else _merged(known, record)

    def distrust(self, tests: Iterable[str], why: str) -> None:
        """Take back the passes among these tests."""
        for test in tests:
            record = self.records.get(test)
            if record and record.outcome == "passed" and not record.caveat:
                self.records[test] = replace(record, outcome="collected", message=why)

    def spoil(self, prefix: str, message: str) -> None:
        """Note a teardown that failed after the tests whose ids start so."""
        for test, record in self.records.items():
            if record.outcome == "passed" and test.startswith(prefix):
                self.records[test] = replace(record, message=message, caveat="teardown")

    def close(self, doubt: str) -> list[Record]:
        """The records, with a copy for each repeat. A ``doubt`` takes back all passes."""
        if doubt:
            self.distrust(self.records, doubt)
        # In some reports, pytest 9.2 closes a name such as test_[0]_cpu with a bracket.
        for test in [t for t in self.records if t[-1:] == "]" and t[-2:] != "]]"]:
            if test[:-1] in self.records:
                self.add(replace(self.records.pop(test), test=test[:-1]))
        records = list(self.records.values())
        for test, times in self.repeats.items():
            if (record := self.records.get(test)) and record.outcome == "passed":
                records += [record] * (times - 1)
        return records

    def fill(self, run: Run) -> Run:
        return run.holding(self.close(run.doubt), len(self.records))


def _merged(old: Record, new: Record) -> Record:
    worse, other = (new, old) if _RANK[new.outcome] > _RANK[old.outcome] else (old, new)
    alike = other.outcome == worse.outcome
    times = [r.seconds for r in (old, new) if r.seconds is not None]
    return replace(
        worse,
        seconds=max(times, default=None),
        message=worse.message or (other.message if alike else ""),
        keywords=worse.keywords or other.keywords,
        unexpected_pass=worse.unexpected_pass
        and (other.unexpected_pass or other.outcome not in _BROKEN),
    )


def counts(records: Iterable[Record]) -> Counter[str]:
    """By outcome, as a summary has them: a file that did not collect is an error."""
    found = Counter[str]([record.outcome for record in records])
    found["error"] += found.pop("collect-error", 0)
    return found


def wanted_in(run: Run, wanted: Wanted) -> Sequence[Record]:
    """An experiment holds little but the tests of its sites, which no name would show."""
    return wanted_among(run.records, wanted) if run.sites is None else run.records


def troubles(records: Sequence[Record]) -> list[Record]:
    """Those of failures, of caveats and of whole files. No others need be made for that."""
    if isinstance(records, Deferred):
        records = records.make(lambda scope: lambda names: ())
    return [r for r in records if r.outcome in FAILURES or r.caveat or r.is_file]


def named(names: Container[str]) -> Callable[[Sequence[str]], Iterable[int]]:
    """For a ``Wanted``: the tests with these names, whatever their scope."""
    return lambda own: compress(count(), map(names.__contains__, own))


def wanted_among(records: Sequence[Record], wanted: Wanted) -> list[Record]:
    """The records of files and of wanted tests. Each keyword is offered as a name too."""
    if isinstance(records, Deferred):
        records = records.make(wanted)
    by_scope: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    kept = set()
    for index, record in enumerate(records):
        if record.is_file:
            kept.add(index)
            continue
        scope, name = split(record.test)
        indexes, words = by_scope[scope]
        indexes.append(index)
        words.append(name)
        if record.keywords:
            indexes += [index] * len(record.keywords)
            words += record.keywords
    for scope, (indexes, words) in by_scope.items():
        kept.update(indexes[i] for i in wanted(scope)(words))
    return [records[index] for index in sorted(kept)]


@lru_cache(maxsize=4096)
def duration(text: str | None) -> float | None:
    """``1.5``, ``1,200.5`` or ``1.5s`` in seconds."""
    try:
        seconds = float((text or "").replace(",", "").removesuffix("s"))
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) else None


def set_time(run: Run, text: str | None) -> None:
    """Give a run that has no time yet the ISO 8601 time in a text."""
    if run.time is None and (found := _TIME.search(text or "")) and has_begun(found[1]):
        from datetime import datetime

        zone = re.sub(
            r"(\d\d):?(\d\d)", r"\1:\2", (found[3] or "Z").replace("Z", "+0000")
        )
        with suppress(ValueError, OverflowError):
            whole = datetime.fromisoformat(found[1] + zone).timestamp()
            run.time, run.is_local = whole + float(found[2] or 0), not found[3]


def has_begun(timestamp: str) -> bool:
    """Runners date what never ran at the year 1, or at 1970 in the local zone."""
    return not timestamp.startswith(("0001-", "1969-", "1970-"))
