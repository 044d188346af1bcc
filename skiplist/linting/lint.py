"""Running the rules that are switched on."""

from collections.abc import Iterable

from msgspec.structs import replace

from skiplist.errors import ConfigError
from skiplist.formats.comments import ignored_rules
from skiplist.linting.finding import Finding
from skiplist.linting.rules import OFF_BY_DEFAULT, RULES
from skiplist.model.entries import each
from skiplist.project import layers
from skiplist.project.lists import SkipList
from skiplist.project.selection import Lists, as_lists
from skiplist.wording import unknown

_MOOT = {"missing-file", "unreachable-key", "none-extended", "too-long"}
"""What is not worth reporting of a key that is bad."""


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
    chosen, select, ignore = as_lists(lists, code=False), each(select), each(ignore)
    findings = [f for skips in chosen for f in lint_one(skips, select, ignore)]
    if related:
        paths = {skips.path for skips in chosen}
        stacked = (x for s in chosen for stack in layers.stacks(s) for x in stack)
        others = {x._address: x for x in stacked if x.path not in paths}
        every = (f for x in others.values() for f in lint_one(x, select, ignore))
        findings += [finding for finding in every if finding.cause in paths]
    return sorted(findings, key=lambda f: (str(f.file), f.line, f.rule))


def active_rules(skips: SkipList, select: list[str], ignore: list[str]) -> set[str]:
    configured = skips.project._config.lint
    for rule in (*select, *ignore, *configured.select, *configured.ignore):
        if rule not in RULES:
            where = None if rule in select + ignore else skips.project.path
            raise ConfigError(unknown("rule", rule, RULES), where)
    rules = RULES.keys() - OFF_BY_DEFAULT | set(configured.select)
    rules -= set(configured.ignore)
    return (rules | set(select)) - set(ignore)


def lint_one(skips: SkipList, select: list[str], ignore: list[str]) -> list[Finding]:
    rules = active_rules(skips, select, ignore)
    families = dict.fromkeys(check for rule, check in RULES.items() if rule in rules)
    findings = [f for check in families for f in check(skips) if f.rule in rules]
    if "none-extended" not in select:  # its fix breaks a runner that calls `.extend`
        findings = [
            replace(f, fixable=False) if f.rule == "none-extended" else f
            for f in findings
        ]
    bad = {finding.keys for finding in findings if finding.rule == "bad-key"}
    return unsilenced(
        skips, [f for f in findings if not (f.keys in bad and f.rule in _MOOT)]
    )


def unsilenced(skips: SkipList, findings: list[Finding]) -> list[Finding]:
    comments = skips._document.comments()
    return [
        f for f in findings if f.rule not in ignored_rules(comments.get(f.line, ""))
    ]
