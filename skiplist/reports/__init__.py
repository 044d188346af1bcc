"""The table of report formats. Each module has ``verdicts(Review) -> str``."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from skiplist.errors import SkipListError
from skiplist.wording import unknown

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes
    from skiplist.judging.checking import Report
    from skiplist.reports.advice import Retype
    from skiplist.system.gh import IssueStates

FORMATS = ("text", "json", "markdown", "html")


def render(
    report: Report,
    format: str = "text",
    *,
    changes: Changes | None = None,
    issues: IssueStates | None = None,
    verbose: bool = False,
    applied: bool = True,
    retype: Retype | None = None,
) -> str:
    """A report as text, JSON, Markdown or HTML; with ``changes``, that of a prune.

    ``applied`` says whether the changes have been saved. Text carries no colour codes.
    ``retype`` spells the commands that the report suggests.
    """
    from skiplist.reports.review import Review

    if format not in FORMATS:
        raise SkipListError(unknown("format", format, FORMATS))
    review = Review(report, changes, issues, verbose, applied, retype)
    text: str = import_module(f"{__name__}.{format}").verdicts(review)
    return text
