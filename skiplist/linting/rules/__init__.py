"""The table of lint rules. Each module checks one family of them."""

from skiplist.linting.rules import keys, layers, overlap, patterns, reasons, strings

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

OFF_BY_DEFAULT = {"no-reason", "no-issue"}
