"""The table of lint rules, and running and fixing them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from skiplist.errors import ConfigError, unknown
from skiplist.linting import keys, layers, overlap, patterns, reasons, strings
from skiplist.linting.finding import Finding
from skiplist.lists import SkipList
from skiplist.model import each
from skiplist.selection import Lists, as_lists, project_of
from skiplist.source.comments import ignored_rules

if TYPE_CHECKING:
    from skiplist.changes import Changes

__all__ = ["RULES", "Finding", "fix", "lint"]

RULES = {
    "missing-comma": strings.check,
    "not-a-tuple": strings.check,
    "duplicate-key": keys.check,
    "duplicate-entry": patterns.check,
    "redundant-entry": overlap.check,
    "bad-key": keys.check,
    "bad-pattern": patterns.check,
    "missing-file": keys.check,
    "unreachable-key": layers.check,
    "none-extended": layers.check,
    "too-long": layers.check,
    "no-reason": reasons.check,
    "no-issue": reasons.check,
}
_MOOT_UNDER_BAD_KEY = {"missing-file", "unreachable-key", "none-extended", "too-long"}
OFF_BY_DEFAULT = {"no-reason", "no-issue"}


def lint(
    lists: Lists,
    *,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    related: bool = False,
) -> list[Finding]:
    """The mistakes in some lists. ``select`` and ``ignore`` adjust the configured rules.

    With ``related``, also those that these lists cause in the overlays above them.
    """
    chosen, select, ignore = as_lists(lists), each(select), each(ignore)
    findings = [f for skips in chosen for f in _lint(skips, select, ignore)]
    if related:
        paths = {skips.path for skips in chosen}
        others = {
            other.address: other
            for skips in chosen
            for stack in skips.project.stacks(skips)
            for other in stack
            if other.path not in paths
        }
        every = (f for other in others.values() for f in _lint(other, select, ignore))
        findings += [finding for finding in every if finding.cause in paths]
    return sorted(findings, key=lambda f: (str(f.file), f.line, f.rule))


def _lint(skips: SkipList, select: list[str], ignore: list[str]) -> list[Finding]:
    configured = skips.project.config.lint
    for rule in (*select, *ignore, *configured.select, *configured.ignore):
        if rule not in RULES:
            where = None if rule in select + ignore else skips.project.path
            raise ConfigError(unknown("rule", rule, RULES), where)
    rules = (RULES.keys() - OFF_BY_DEFAULT | set(configured.select)) - set(
        configured.ignore
    )
    rules = (rules | set(select)) - set(ignore)
    families = dict.fromkeys(check for rule, check in RULES.items() if rule in rules)
    findings = [f for check in families for f in check(skips) if f.rule in rules]
    comments = skips.document.comments()
    bad = {finding.keys for finding in findings if finding.rule == "bad-key"}
    return [
        finding
        for finding in findings
        if not (finding.keys in bad and finding.rule in _MOOT_UNDER_BAD_KEY)
        and not (
            finding.line in comments
            and finding.rule in ignored_rules(comments[finding.line])
        )
    ]


def fix(
    lists: Lists, *, select: Iterable[str] = (), ignore: Iterable[str] = ()
) -> Changes:
    """Mend every finding that is fixable. The lists belong to one project."""
    from skiplist.changes import Changes

    chosen, select, ignore = as_lists(lists), each(select), each(ignore)
    before = project = project_of(chosen)
    for original in chosen:
        skips = project.current(original)
        # One fix can uncover another: a split entry may be a duplicate.
        while fixable := [f for f in _lint(skips, select, ignore) if f.fixable]:
            rule = min((f.rule for f in fixable), key=list(RULES).index)
            fixed = _fix(skips, rule, [f for f in fixable if f.rule == rule])
            if fixed.document.data == skips.document.data:
                break
            skips = fixed
        project = project.replace(skips)
    return Changes(before, project, chosen)


def _fix(skips: SkipList, rule: str, findings: list[Finding]) -> SkipList:
    from skiplist.source import repairs
    from skiplist.source.module import Module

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
