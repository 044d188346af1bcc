"""Read, lint, check and prune the lists of skipped tests kept in Python modules.

This is the whole public API. Each name is imported when first used, since the command
line and pytest import the package on every start.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiplist.edits.changes import Changes
    from skiplist.edits.failures import add_failures
    from skiplist.edits.fixing import fix
    from skiplist.edits.init import propose
    from skiplist.edits.pruning import prune
    from skiplist.errors import (
        ConfigError,
        EditError,
        ReadError,
        ResultsError,
        SaveError,
        SkipListError,
    )
    from skiplist.judging.checking import Report, check, read_results
    from skiplist.judging.verdicts import Judgement
    from skiplist.linting.finding import Finding
    from skiplist.linting.lint import lint
    from skiplist.model.entries import Addition, Entry, Section
    from skiplist.model.results import Result
    from skiplist.project.config import schema
    from skiplist.project.lists import SkipList
    from skiplist.project.project import Project, load
    from skiplist.project.selection import on_platform, select, why
    from skiplist.reports import render
    from skiplist.results.collection import Results
    from skiplist.runner.export import export
    from skiplist.runner.verify.run import verify
    from skiplist.system.gh import IssueStates

_HOMES = {
    "edits.changes": "Changes",
    "edits.failures": "add_failures",
    "edits.fixing": "fix",
    "edits.init": "propose",
    "edits.pruning": "prune",
    "errors": "ConfigError EditError ReadError ResultsError SaveError SkipListError",
    "judging.checking": "Report check read_results",
    "judging.verdicts": "Judgement",
    "linting.finding": "Finding",
    "linting.lint": "lint",
    "model.entries": "Addition Entry Section",
    "model.results": "Result",
    "project.config": "schema",
    "project.lists": "SkipList",
    "project.project": "Project load",
    "project.selection": "on_platform select why",
    "reports": "render",
    "results.collection": "Results",
    "runner.export": "export",
    "runner.verify.run": "verify",
    "system.gh": "IssueStates",
}

__all__ = [
    "Addition", "Changes", "ConfigError", "EditError", "Entry", "Finding", "IssueStates",
    "Judgement", "Project", "ReadError", "Report", "Result", "Results", "ResultsError",
    "SaveError", "Section", "SkipList", "SkipListError", "add_failures", "check", "export",
    "fix", "lint", "load", "on_platform", "propose", "prune", "read_results", "render",
    "schema", "select", "verify", "why",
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
