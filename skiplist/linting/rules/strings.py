"""Slips of Python's syntax: ``missing-comma`` and ``not-a-tuple``."""

from collections.abc import Iterator

from skiplist.linting.finding import Finding, found
from skiplist.matching.kinds import KINDS
from skiplist.model.entries import Match
from skiplist.project.lists import SkipList


def check(skips: SkipList) -> Iterator[Finding]:
    for joined in skips._contents.joined:
        first, second, *_ = joined.parts
        if _breaks_inside_a_name(joined.parts, skips._shape.match):
            outcome = (
                "which looks meant; put them in parentheses of their own to say so"
            )
            fixable = False
        else:
            outcome = "so neither is skipped; add a comma, or parentheses if they are meant as one"
            fixable = all(part.startswith("test") for part in joined.parts)
        message = f"{first!r} and {second!r} are joined into one entry, {outcome}"
        yield found(skips, joined.entry, "missing-comma", message, fixable)
    for section in skips.sections:
        if section.kind == "string":
            message = (
                f"the value of {section.key!r} is a string, which the runner reads letter "
                "by letter, skipping nearly every test; add a comma to make it a tuple"
            )
            yield found(skips, section, "not-a-tuple", message, fixable=True)


def _breaks_inside_a_name(parts: tuple[str, ...], match: Match) -> bool:
    """Whether a part cannot stand alone, as ``tests.Case.`` before ``test_x`` cannot."""
    return any(
        part.endswith(KINDS[match].joints)
        or any(part.count(a) > part.count(b) for a, b in ("[]", "()"))
        for part in parts[:-1]
    )
