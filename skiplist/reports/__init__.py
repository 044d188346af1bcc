"""The table of reports. A format is a module, with a function for each subject that it shows."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, cast

from skiplist.errors import SkipListError
from skiplist.wording import unknown

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes
    from skiplist.judging.report import Report
    from skiplist.linting.finding import Finding
    from skiplist.reports.holds import Retype
    from skiplist.results.collection import Results
    from skiplist.system.issue_states import IssueStates

FORMATS = {
    "report": ("text", "json", "markdown", "html"),
    "changes": ("text", "json", "markdown"),
    "results": ("text", "json"),
    "findings": ("text", "json", "github", "lintrunner"),
}


def render(
    report: Report | Changes | Results | Sequence[Finding],
    format: str = "text",
    *,
    changes: Changes | None = None,
    issues: IssueStates | None = None,
    verbose: bool = False,
    applied: bool = True,
    retype: Retype | None = None,
) -> str:
    """What a command prints of a report, an edit, some results or findings. It has no colour.

    With ``changes``, a report is that of a prune. ``applied`` says whether changes have
    been saved. ``retype`` spells the commands that a report suggests.
    """
    subject = type(report).__name__.lower()
    subject = "findings" if isinstance(report, Sequence) else subject
    if format not in FORMATS.get(subject, ()):
        raise SkipListError(unknown("format", format, FORMATS.get(subject, ())))
    show = getattr(import_module(f"{__name__}.{format}"), subject)
    if subject == "report":
        from skiplist.reports.review import Review

        arguments = changes, issues, verbose, applied, retype
        return str(show(Review(cast("Report", report), *arguments)))
    return str(show(report, applied) if subject == "changes" else show(report))
