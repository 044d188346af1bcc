"""What a lint rule reports."""

from pathlib import Path

from msgspec import Struct

from skiplist.model.entries import Entry, Keys, Section
from skiplist.project.lists import SkipList
from skiplist.wording import count


class Finding(Struct, frozen=True):
    file: Path
    line: int
    rule: str
    message: str
    fixable: bool
    entries: tuple[Entry, ...]
    """The entry at its line, or those under the key at its line."""
    variable: str
    keys: Keys
    cause: Path | None
    """The other list that it depends on, for a rule that compares lists."""
    _fingerprint: tuple[str, ...]
    """What identifies it while lines move. Baselines store this."""
    _folder: Path
    """Where its baseline is."""
    _cover: tuple[SkipList, Entry] | None = None
    """For a redundant entry: the one that skips its tests too, with its list."""


def found(
    skips: SkipList,
    at: Entry | Section,
    rule: str,
    message: str,
    fixable: bool = False,
    cause: SkipList | None = None,
) -> Finding:
    entries = (at,) if isinstance(at, Entry) else at.entries
    pattern = at.pattern if isinstance(at, Entry) else ""
    fixable = fixable and skips._is_vouched_for
    fingerprint = skips.path.name, skips.variable, rule, at.key, pattern
    about = entries, skips.variable, at.keys, cause.path if cause else None
    return Finding(
        skips.path, at.line, rule, message, fixable, *about, fingerprint, skips._beside
    )


def never_applied(section: Section) -> str:
    """What a dead key means for the user."""
    if len(section.entries) > 1:
        return f"these {count(len(section.entries), 'entry')} are never applied"
    return "its entry is never applied" if section.entries else "its tests never run"
