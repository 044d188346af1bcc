"""Mending what lint finds."""

from __future__ import annotations

from collections.abc import Iterable

from skiplist.edits.changes import Changes
from skiplist.linting.finding import Finding
from skiplist.linting.lint import lint_one
from skiplist.linting.rules import (
    RULES,
    patterns,
)
from skiplist.model.entries import each
from skiplist.project.lists import SkipList
from skiplist.project.selection import Lists, as_lists, project_of


def fix(
    lists: Lists, *, select: Iterable[str] = (), ignore: Iterable[str] = ()
) -> Changes:
    """Mend every finding that is fixable. The lists belong to one project."""
    chosen, select, ignore = as_lists(lists), each(select), each(ignore)
    before = project = project_of(chosen)
    for original in chosen:
        skips = project.current(original)
        # One fix can uncover another: a split entry may be a duplicate.
        while fixable := [f for f in lint_one(skips, select, ignore) if f.fixable]:
            rule = min((f.rule for f in fixable), key=list(RULES).index)
            fixed = _fix(skips, rule, [f for f in fixable if f.rule == rule])
            if fixed.document.data == skips.document.data:
                break
            skips = fixed
        project = project.replace(skips)
    return Changes(before, project, chosen)


def _fix(skips: SkipList, rule: str, findings: list[Finding]) -> SkipList:
    from skiplist.formats.python.edit import repairs
    from skiplist.formats.python.module import Module

    module, place = skips.document, (skips.variable, skips.spec.keys)
    if rule == "duplicate-entry" or not isinstance(module, Module):
        return skips.remove_at(patterns.spare_copies(skips, findings))
    if rule == "missing-comma":
        module = repairs.add_commas(
            module, *place, {(f.line, f.pattern) for f in findings}
        )
    elif rule == "not-a-tuple":
        module = repairs.make_tuples(module, *place, {f.keys for f in findings})
    else:
        module = repairs.merge_key(
            module, *place, *dict.fromkeys(f.keys for f in findings)
        )
    return skips.edited(module)
