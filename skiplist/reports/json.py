"""JSON: one object, whose field names are a public contract."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from skiplist.model.entries import Entry, links, with_several_lists
from skiplist.wording import shown

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes
    from skiplist.judging.ruling import Ruling
    from skiplist.linting.finding import Finding
    from skiplist.reports.review import Review
    from skiplist.results.collection import Results

Row = dict[str, object]


def dump(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _rows(found: Iterable[Entry]) -> list[Row]:
    file, issues = lru_cache(shown), lru_cache(links)
    found = list(found)
    shared = with_several_lists(found)
    return [
        {
            "file": file(entry.file),
            "line": entry.line,
            "key": entry.key,
            "pattern": entry.pattern,
            "reason": entry.reason,
            "issues": entry.issues if entry.issue else issues(entry.reason),
        }
        | (_site(entry) if entry.kind else {})
        | (
            {"variable": entry.variable}
            if entry.file in shared and not entry.kind
            else {}
        )
        for entry in found
    ]


def _site(entry: Entry) -> Row:
    return {"code": entry.code, "kind": entry.kind, "requirement": entry.is_requirement}


def entries(found: Iterable[Entry]) -> str:
    return dump({"entries": _rows(found)})


def _edit(made: Changes) -> Row:
    # JSON cannot hold the bytes of a file that is not UTF-8.
    diff = made.diff().encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return {"added": _rows(made.added), "removed": _rows(made.removed), "diff": diff}


def changes(made: Changes, applied: bool) -> str:
    return dump(_edit(made))


def _judged(review: Review, rulings: Iterable[Ruling]) -> list[Row]:
    every = list(rulings)
    rows = _rows(j.entry for j in every)
    for row, j in zip(rows, every, strict=True):
        row |= {"verdict": j.verdict, "why": j.why, "platforms": j.platforms}
        row["streaks"] = {
            p: {"passes": have, "needed": n} for p, (have, n) in j.streaks.items()
        }
        if review.issues:
            row["closed_issues"] = review.closed(j)
    return rows


def report(review: Review) -> str:
    """After a prune, the edit; and the verdicts too only if all is asked for."""
    fields = _edit(review.changes) if review.changes else {}
    if review.verbose or not review.changes:
        fields["entries"] = _judged(review, review.report._rulings)
    if ignored := review.report._results.ignored:
        fields["ignored"] = ignored
    return dump(fields)


def results(results: Results) -> str:
    rows = [
        {
            "test": result.test,
            "outcome": result.outcome,
            "seconds": result.seconds,
            "platform": result.platform or None,
            "version": result.version or None,
            "source": result.source,
        }
        for result in results
    ]
    return dump({"results": rows})


def findings(found: Sequence[Finding]) -> str:
    rows = [
        {
            "file": shown(f.file),
            "line": f.line,
            "rule": f.rule,
            "message": f.message,
            "fixable": f.fixable,
        }
        for f in found
    ]
    return dump({"findings": rows})
