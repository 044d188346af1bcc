"""Mending what lint finds."""

from collections import defaultdict
from collections.abc import Iterable

from skiplist.edits.changes import Changes
from skiplist.linting.finding import Finding
from skiplist.linting.lint import lint, lint_one
from skiplist.linting.rules import RULES
from skiplist.model.entries import Entry, Keys, each
from skiplist.project import layers
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of

_BETWEEN = "none-extended"
_RUNNER_HAS_TO = (
    "every runner of the base now has to accept an empty collection in place of None; one "
    "that tests for None and then calls .extend fails on ()"
)


def fix(
    lists: Lists, *, select: Iterable[str] = (), ignore: Iterable[str] = ()
) -> Changes:
    """Mend every finding that is fixable. The lists belong to one project."""
    chosen, select, ignore = as_lists(lists, code=False), each(select), each(ignore)
    before = project = project_of(chosen)
    for original in chosen:
        skips = project._current(original)
        # One fix can uncover another: a split entry may be a duplicate.
        while fixable := _within(lint_one(skips, select, ignore)):
            rule = min((f.rule for f in fixable), key=list(RULES).index)
            fixed = _fix(skips, rule, [f for f in fixable if f.rule == rule])
            if fixed._document.data == skips._document.data:
                break
            skips = fixed
        project = project.replace(skips)
    edited = [project._current(skips) for skips in chosen]
    # Only one rule is left to mend, and a bad key makes that one moot.
    ignore += RULES.keys() - {_BETWEEN, "bad-key"}
    findings = lint(edited, select=select, ignore=ignore, related=True)
    joins = [f for f in findings if f.fixable and f.rule == _BETWEEN]
    notes = [_RUNNER_HAS_TO] if joins else []
    return Changes(before, _make_joinable(project, joins), chosen, notes)


def _within(findings: list[Finding]) -> list[Finding]:
    """Those that are mended in their own list."""
    return [f for f in findings if f.fixable and f.rule != _BETWEEN]


def _make_joinable(project: Project, findings: list[Finding]) -> Project:
    """Give both sides of a runner's ``+=`` a collection in place of ``None``."""
    kinds: dict[SkipList, dict[Keys, str]] = defaultdict(dict)
    for finding in findings:
        overlay = project._open(f"{finding.file}:{finding.variable}")
        key = finding.keys[0]
        kinds[overlay][finding.keys] = "tuple"
        for base in layers.bases(overlay):
            if base._is_vouched_for and (
                under := layers.section_in(base, overlay, key)
            ):
                # A list can be extended by any collection, and a tuple only by a tuple.
                is_tuple = overlay._files[key].kind in ("tuple", "none", "string")
                if kinds[base].get(under.keys) != "list":
                    kinds[base][under.keys] = "tuple" if is_tuple else "list"
    for skips, own in kinds.items():
        if any(s.kind == "none" and s.keys in own for s in skips.sections):
            project = project.replace(project._current(skips)._replace_none(own))
    return project


def _fix(skips: SkipList, rule: str, findings: list[Finding]) -> SkipList:
    entries = {entry for finding in findings for entry in finding.entries}
    if rule == "duplicate-entry":
        return skips._remove_at(spare_copies(skips, entries))
    keys = {finding.keys for finding in findings}
    return skips._edited(skips._document.mend(skips._place, rule, keys, entries))


def spare_copies(skips: SkipList, doubles: set[Entry]) -> set[int]:
    """Return the positions of the duplicates to remove, leaving the copy that says most.

    A copy also stays if its reason asks for more proof than that one's.
    """
    from skiplist.project.motives import Motives

    doubled = {(entry.keys, entry.pattern) for entry in doubles}
    # In a dict, Python keeps the last value.
    order = -1 if "entry" in skips._shape.roles else 1
    copies = [
        (n, e)
        for n, e in enumerate(skips.entries)
        if (e.keys, e.pattern) in doubled and not e.lost
    ][::order]
    motives = Motives([skips])
    demands = {n: motives.of(skips, entry).demands for n, entry in copies}
    copies.sort(key=lambda x: (not x[1].keep, -len(demands[x[0]]), not x[1].reason))
    best = {entry.identity: n for n, entry in reversed(copies)}
    return {
        n
        for n, entry in copies
        if n != (kept := best[entry.identity])
        if skips.entries[kept].keep or demands[n] <= demands[kept]
    }
