"""What breaks when a runner joins lists: ``unreachable-key``, ``none-extended``, ``too-long``."""

from collections.abc import Iterator

from skiplist.linting.finding import Finding, found, never_applied
from skiplist.project import layers
from skiplist.project.layers import too_long
from skiplist.project.lists import SkipList


def check(skips: SkipList) -> Iterator[Finding]:
    stacks = layers.stacks(skips)
    yield from _too_long(skips, stacks)
    reported: set[tuple[str, str]] = set()
    for stack in stacks:
        base = stack[0]
        for key, section in (
            skips._files.items() if layers.is_joined(skips, stack) else ()
        ):
            under = layers.section_in(base, skips, key)
            if layers.is_unreachable(skips, key, stack):
                rule = "unreachable-key"
                is_apart = base._folder != skips._folder and layers.is_on_disk(
                    skips, key
                )
                advice = (
                    "give its list a suite of its own"
                    if is_apart
                    else "add the key there"
                )
                message = (
                    f"{key} is not a key of {base._label}, so {never_applied(section)}; "
                    f"{advice}, or rename this one"
                )
            elif under and under.kind == "none":
                rule = "none-extended"
                message = (
                    f"{key} is None in {base._label} (line {under.line}), so the runner's "
                    "`+=` raises TypeError; if the runner accepts () for a file with no skips, "
                    "`--fix --select none-extended` writes that there"
                )
            else:
                continue
            if (rule, key) not in reported:
                reported.add((rule, key))
                fixable = rule == "none-extended" and base._is_vouched_for
                yield found(skips, section, rule, message, fixable, cause=base)


def _too_long(skips: SkipList, stacks: list[list[SkipList]]) -> Iterator[Finding]:
    """Blames the layer that takes a file's expression over the limit."""
    problems = {key: (problem, skips) for key, problem in too_long([skips]).items()}
    for lower in {tuple(layers.under(skips, stack)): None for stack in stacks}:
        if lower and (over := too_long([*lower, skips])):
            for key in over.keys() - too_long(lower).keys():
                problem = f"{over[key]}, with the lists under it"
                problems.setdefault(key, (problem, lower[0]))
    for key, (problem, cause) in problems.items():
        message = (
            f"the -k expression of {key} has {problem}; prune it, use shorter patterns, "
            "or move the runner to the pytest plugin"
        )
        yield found(skips, skips._files[key], "too-long", message, cause=cause)
