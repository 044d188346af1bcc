"""Edits that ask for no evidence: ``add``, ``remove`` and ``rename``."""

from collections.abc import Iterable, Sequence

from skiplist.edits.changes import Changes
from skiplist.errors import EditError
from skiplist.model.entries import Addition, each
from skiplist.project.lists import SkipList
from skiplist.project.selection import Lists, as_lists, project_of, select
from skiplist.wording import count


def add(skips: SkipList, *words: str, reason: str = "", issue: str = "") -> Changes:
    """Add patterns. The first word is their key, if the list's shape calls for one."""
    cause = reason or issue
    has_key = words and _starts_with_key(skips, words, bool(cause))
    key, *patterns = words if has_key else ("", *words)
    edited = skips.add(key, patterns, reason=reason, issue=issue)
    summary = None
    if not patterns and edited is skips:
        summary = (f"{key} is there already.",) * 2
    elif not patterns:
        summary = f"Would add {key} as a file to run.", f"Added {key} as a file to run."
    changes = Changes(skips.project, edited.project, [skips], summary=summary)
    keys, new = skips._split_key(key), {entry.pattern for entry in changes.added}
    wanted = (skips._spell(Addition(keys, p, cause)).pattern for p in patterns)
    changes.notes += tuple(f"{p} is there already" for p in wanted if p not in new)
    return changes


def _starts_with_key(skips: SkipList, words: Sequence[str], has_reason: bool) -> bool:
    first, levels = words[0], skips._shape.levels
    if not first or first in skips._keys:
        return True
    if (told := skips._document.starts_with_key(words)) is not None:
        return told
    if levels == ("reason",):
        return not has_reason
    return bool(levels) and (bool(skips.sections) or "::" not in first)


def remove(
    skips: Lists,
    *exact: str,
    keys: str | Iterable[str] = (),
    patterns: str | Iterable[str] = (),
    issues: str | Iterable[str] = (),
) -> Changes:
    """Remove the entries with these exact patterns, among those that the selectors pick."""
    keys, patterns, issues = each(keys), each(patterns), each(issues)
    chosen = as_lists(skips)
    before, path = project_of(chosen), None if chosen[1:] else chosen[0].path
    if not (exact or keys or patterns or issues):
        raise EditError(
            "nothing is selected; give a PATTERN, --key, --pattern or --issue", path
        )
    entries = select(chosen, keys=keys, patterns=patterns, issues=issues)
    if exact:
        try:
            entries = chosen[0]._find(exact, entries, bool(keys), bool(issues))
        except EditError as error:
            raise EditError(error.cause, path) from None
    if not entries:
        raise EditError("nothing is selected; `skiplist list` shows the entries", path)
    return Changes(before, before._remove(entries, chosen), chosen)


def rename(lists: Lists, old: str, new: str) -> Changes:
    """Rename a key in each of the lists that has it."""
    chosen = as_lists(lists, code=False)
    before = project_of(chosen)
    after = before.rename(old, new, chosen)
    what = f"{old} to {new} in {count(len(after._changed), 'file')}."
    return Changes(
        before, after, chosen, summary=(f"Would rename {what}", f"Renamed {what}")
    )
