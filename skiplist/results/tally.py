"""One record for each test, out of all that a run says about it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from skiplist.names import split
from skiplist.results.records import FAILURES, Record, Run, Wanted

_WORST_LAST = (
    "collected",
    "passed",
    "skipped",
    "xfailed",
    "xpassed",
    "flaky",
    "collect-error",
    "error",
    "failed",
    "timeout",
    "crashed",
)
_RANK = {outcome: rank for rank, outcome in enumerate(_WORST_LAST)}
# Under an xfail marker, a teardown that raises is an expected failure.
_BROKEN = (FAILURES | {"xfailed"}) - {"flaky"}


class Tally:
    """Phases, subtests and reruns each have an outcome; the worst is the test's."""

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}

    def add(self, record: Record) -> None:
        known = self.records.get(record.test)
        self.records[record.test] = record if known is None else _merged(known, record)

    def distrust(self, tests: Iterable[str], why: str) -> None:
        """Take back the passes among these tests."""
        for test in tests:
            record = self.records.get(test)
            if record and record.outcome == "passed":
                self.records[test] = replace(record, outcome="collected", message=why)

    def fill(self, run: Run) -> Run:
        # In some reports, pytest 9.2 closes a name such as test_[0]_cpu with a bracket.
        for test in [t for t in self.records if t[-1:] == "]" and t[-2:] != "]]"]:
            if test[:-1] in self.records:
                self.add(replace(self.records.pop(test), test=test[:-1]))
        run.records = list(self.records.values())
        run.total += len(run.records)
        run.scopes.update(
            r.test if r.is_file else split(r.test)[0] for r in run.records
        )
        return run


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


def wanted_among(records: list[Record], wanted: Wanted) -> list[Record]:
    """The records of files and of wanted tests. Each keyword is offered as a name too."""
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
        if pick := wanted(scope):
            kept.update(indexes[i] for i in pick(words))
    return [records[index] for index in sorted(kept)]


def duration(text: str | None) -> float | None:
    """``1.5``, ``1,200.5`` or ``1.5s`` in seconds."""
    try:
        seconds = float((text or "").replace(",", "").removesuffix("s"))
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) else None


def moment(text: str | None) -> float | None:
    """An ISO 8601 time in seconds since the epoch; local time if it has no zone."""
    if not text:
        return None
    from datetime import datetime

    try:
        when = datetime.fromisoformat(text.replace("Z", "+00:00"))
        # Runners date what never ran at the year 1 or 1970.
        return when.timestamp() if when.year > 1970 else None
    except (ValueError, OverflowError, OSError):
        return None
