"""The messages of lintrunner, one JSON object a line."""

from collections.abc import Sequence

from skiplist.linting.finding import Finding
from skiplist.reports.json import dump
from skiplist.wording import shown


def findings(found: Sequence[Finding]) -> str:
    return "\n".join(
        dump(
            {
                "path": shown(f.file),
                "line": f.line,
                "char": None,
                "code": "SKIPLIST",
                "severity": "error",
                "name": f.rule,
                "original": None,
                "replacement": None,
                "description": f.message,
            }
        )
        for f in found
    )
