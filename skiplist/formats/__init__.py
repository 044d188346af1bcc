"""The table of list formats. Each is a ``Document``: text to entries, and edits back to text."""

from pathlib import Path

from skiplist.formats.document import Document
from skiplist.formats.python.module import Module
from skiplist.formats.skip_issue import SkipIssue

FORMATS: dict[str, type[Document]] = {".py": Module, ".md": SkipIssue}


def parse(path: Path, data: bytes) -> Document:
    """A file by its suffix. With any other, it is taken for Python."""
    return FORMATS.get(path.suffix.lower(), Module)(path, data)
