"""Read, lint, check and prune the lists of skipped tests kept in Python modules.

This is the whole public API. Each name is imported when first used, since the command
line and pytest import the package on every start.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiplist.changes import Changes
    from skiplist.checking import Report, check, read_results
    from skiplist.config import schema
    from skiplist.errors import (
        ConfigError,
        EditError,
        ReadError,
        ResultsError,
        SaveError,
        SkipListError,
    )
    from skiplist.exports import export
    from skiplist.failures import add_failures
    from skiplist.issues import IssueStates
    from skiplist.linting import Finding, fix, lint
    from skiplist.lists import SkipList
    from skiplist.model import Addition, Entry, Section
    from skiplist.project import Project, load
    from skiplist.pruning import prune
    from skiplist.reports import render
    from skiplist.results.collection import Results
    from skiplist.results.records import Result
    from skiplist.runner.verify import verify
    from skiplist.scaffold import propose
    from skiplist.selection import on_platform, select, why
    from skiplist.verdicts import Judgement

_HOMES = {
    "changes": "Changes",
    "checking": "Report check read_results",
    "config": "schema",
    "errors": "ConfigError EditError ReadError ResultsError SaveError SkipListError",
    "exports": "export",
    "failures": "add_failures",
    "issues": "IssueStates",
    "linting": "Finding fix lint",
    "lists": "SkipList",
    "model": "Addition Entry Section",
    "project": "Project load",
    "pruning": "prune",
    "reports": "render",
    "results.collection": "Results",
    "results.records": "Result",
    "runner.verify": "verify",
    "scaffold": "propose",
    "selection": "on_platform select why",
    "verdicts": "Judgement",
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
