"""Lint findings in each of their formats."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from skiplist.wording import shown

if TYPE_CHECKING:
    from skiplist.linting.finding import Finding


def _text(findings: Sequence[Finding]) -> str:
    from skiplist.reports.text import joined

    return joined(
        f"{shown(f.file)}:{f.line}: {f.rule} {'[*] ' * f.fixable}{f.message}"
        for f in findings
    )


def _json(findings: Sequence[Finding]) -> str:
    from skiplist.reports.json import dump

    rows = [
        {
            "file": shown(f.file),
            "line": f.line,
            "rule": f.rule,
            "message": f.message,
            "fixable": f.fixable,
        }
        for f in findings
    ]
    return dump({"findings": rows})


def _github(findings: Sequence[Finding]) -> str:
    """Workflow commands. GitHub looks the file up from the repository's root."""
    from skiplist.system import git, storage

    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in "%\r\n" + special else c for c in text)

    lines = []
    for f in findings:
        root = git.root(f.file.parent)
        file = escaped(storage.relative(f.file, root) if root else shown(f.file), ":,")
        lines.append(
            f"::error file={file},line={f.line},title={f.rule}::{escaped(f.message)}"
        )
    return "\n".join(lines)


def _lintrunner(findings: Sequence[Finding]) -> str:
    """One LintMessage a line."""
    from skiplist.reports.json import dump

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
        for f in findings
    )


FORMATS = {"text": _text, "json": _json, "github": _github, "lintrunner": _lintrunner}
