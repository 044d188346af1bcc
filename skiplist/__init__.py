"""Read, lint, check and prune the lists of skipped tests kept in Python modules.

This is the whole public API. Each name is imported when first used, since the command
line and pytest import the package on every start.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiplist.edits.changes import Changes
    from skiplist.edits.direct import add, remove, rename
    from skiplist.edits.failures import add_failures
    from skiplist.edits.fixing import fix
    from skiplist.edits.init.proposal import Proposal, propose
    from skiplist.edits.pruning import prune
    from skiplist.edits.unused import prune_unused
    from skiplist.errors import (
        ConfigError,
        EditError,
        ReadError,
        ResultsError,
        SaveError,
        SkipListError,
    )
    from skiplist.judging.checking import check
    from skiplist.judging.reading import read_results
    from skiplist.judging.recording import record
    from skiplist.judging.report import Judgement, Report
    from skiplist.judging.ruling import Verdict
    from skiplist.linting.baseline import accept, unaccepted
    from skiplist.linting.deleted import lint_deleted
    from skiplist.linting.finding import Finding
    from skiplist.linting.lint import lint
    from skiplist.model.entries import Addition, Entry, Section, Unread
    from skiplist.model.results import Outcome, Result
    from skiplist.project.config import PlatformConfig, schema
    from skiplist.project.list_matcher import why
    from skiplist.project.lists import SkipList
    from skiplist.project.loading import load, load_all
    from skiplist.project.placement import on_platform, platforms_of, this_platform
    from skiplist.project.project import Project
    from skiplist.project.selection import select
    from skiplist.reports import render
    from skiplist.results.collection import Results
    from skiplist.runner.export import export
    from skiplist.runner.verify.run import verify
    from skiplist.system.issue_states import IssueStates

_HOMES = {
    "edits.changes": "Changes",
    "edits.direct": "add remove rename",
    "edits.failures": "add_failures",
    "edits.fixing": "fix",
    "edits.init.proposal": "Proposal propose",
    "edits.pruning": "prune",
    "edits.unused": "prune_unused",
    "errors": "ConfigError EditError ReadError ResultsError SaveError SkipListError",
    "judging.checking": "check",
    "judging.reading": "read_results",
    "judging.recording": "record",
    "judging.report": "Judgement Report",
    "judging.ruling": "Verdict",
    "linting.baseline": "accept unaccepted",
    "linting.deleted": "lint_deleted",
    "linting.finding": "Finding",
    "linting.lint": "lint",
    "model.entries": "Addition Entry Section Unread",
    "model.results": "Outcome Result",
    "project.config": "PlatformConfig schema",
    "project.lists": "SkipList",
    "project.loading": "load load_all",
    "project.project": "Project",
    "project.list_matcher": "why",
    "project.placement": "on_platform platforms_of this_platform",
    "project.selection": "select",
    "reports": "render",
    "results.collection": "Results",
    "runner.export": "export",
    "runner.verify.run": "verify",
    "system.issue_states": "IssueStates",
}

__all__ = [
    "Addition", "Changes", "ConfigError", "EditError", "Entry", "Finding", "IssueStates",
    "Judgement", "Outcome", "PlatformConfig", "Project", "Proposal", "ReadError",
    "Report", "Result", "Results", "ResultsError", "SaveError", "Section", "SkipList",
    "SkipListError", "Unread", "Verdict", "accept", "add", "add_failures", "check",
    "export", "fix", "lint", "lint_deleted", "load", "load_all", "on_platform",
    "platforms_of", "propose", "prune", "prune_unused", "read_results", "record",
    "remove", "rename", "render", "schema", "select", "this_platform", "unaccepted",
    "verify", "why",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                value = getattr(__import__(f"skiplist.{module}", fromlist=[name]), name)
                globals()[name] = value
                return value
        raise AttributeError(f"module 'skiplist' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
