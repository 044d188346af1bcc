"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Sequence

from skiplist.linting.finding import Finding
from skiplist.system import git, storage
from skiplist.wording import shown


def findings(found: Sequence[Finding]) -> str:
    """GitHub looks the file up from the repository's root."""

    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in "%\r\n" + special else c for c in text)

    lines = []
    for f in found:
        root = git.root(f.file.parent)
        file = escaped(storage.relative(f.file, root) if root else shown(f.file), ":,")
        lines.append(
            f"::error file={file},line={f.line},title={f.rule}::{escaped(f.message)}"
        )
    return "\n".join(lines)
