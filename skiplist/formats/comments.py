"""What comments say: reasons for people, and directives for tools."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from skiplist.model.entries import Addition, Heading

_TOOLS = (
    r"(?:noqa|NOQA|nosec)\b|(?:type|fmt|ruff|isort|pylint|pyright|flake8|mypy|pragma):"
)
_DIRECTIVE = re.compile(
    rf"#\s*(?:(?:{_TOOLS})[^#]*|skiplist:\s*(?:ignore\[[^]]*\]|keep\s*(?=#|$)))"
)


class Note(Struct, frozen=True, gc=False):
    """The meaning of some comments."""

    reason: str = ""
    keep: bool = False
    is_computed: bool = False
    """A part of the reason is known only by running the module."""

    def __add__(self, other: Note) -> Note:
        if other is NO_NOTE or self is NO_NOTE:
            return other if self is NO_NOTE else self
        reason = "\n".join(filter(None, (self.reason, other.reason)))
        return Note(
            reason, self.keep or other.keep, self.is_computed or other.is_computed
        )

    def within(self, outer: Note) -> Note:
        """This note, falling back on that of the enclosing key or statement."""
        if self is NO_NOTE:
            return outer
        return Note(
            self.reason or outer.reason, self.keep or outer.keep, self.is_computed
        )


NO_NOTE = Note()


def read_note(comments: Iterable[str]) -> Note:
    lines, keep = [], False
    for comment in comments:
        keep = keep or marks_keep(comment)
        text = _without_directives(comment).replace("\xa0", " ")
        if not text[1:2].isdigit():  # the "#" of "#4947" belongs to the reference
            text = text.lstrip("#").strip()
        if text:
            lines.append(text)
    return Note("\n".join(lines), keep)


def headings(notes: Sequence[tuple[int, Note]], end: int) -> list[Heading]:
    """Return the headings of some comments that a blank line follows, given with their lines.

    Each reaches to the next one, and the last to the line ``end``.
    """
    ends = [*(line for line, _ in notes[1:]), end]
    return [
        Heading(note.reason, line, last, note.keep and not note.reason)
        for (line, note), last in zip(notes, ends, strict=False)
    ]


def text_note(reason: str) -> Note:
    """The note of a reason that is written as a string."""
    return Note(reason, marks_keep(reason))


def marks_keep(text: str) -> bool:
    lowered = text.lower()
    return "skiplist:" in lowered and bool(re.search(r"skiplist:\s*keep\b", lowered))


@lru_cache(maxsize=4096)
def _without_directives(comment: str) -> str:
    return _DIRECTIVE.sub("", comment).strip()


def is_for_tools(comment: str) -> bool:
    """Whether a comment only instructs another tool, and so belongs to no entry."""
    return not _without_directives(comment) and "skiplist:" not in comment


def ignored_rules(comment: str) -> set[str]:
    """The rules that ``# skiplist: ignore[a, b]`` names."""
    groups = re.findall(r"skiplist:\s*ignore\[([^]]*)\]", comment)
    return {rule.strip() for group in groups for rule in group.split(",")}


def reason_lines(reason: str) -> list[str]:
    """A reason as lines of printable text."""
    lines = (
        "".join(c if c.isprintable() else " " for c in line).strip()
        for line in reason.splitlines()
    )
    return [line for line in lines if line]


def note_of(addition: Addition) -> Note:
    """What the comments of a new entry will say."""
    return Note("\n".join(reason_lines(addition.reason)), addition.keep)


def write_note(note: Note) -> list[str]:
    """Comment lines for a note. Text that reads as a directive is quoted."""
    comments = []
    for line in reason_lines(note.reason):
        comment = f"# {line}"
        if _DIRECTIVE.search(comment):
            comment = "# `" + re.sub(r"#(?!\d)", "", line) + "`"
        comments.append(comment)
    if note.keep and not marks_keep(note.reason):
        comments.append("# skiplist: keep")
    return comments
