"""What lifts each kind of refusal. The first in the table is the first to take."""

from collections.abc import Callable, Mapping
from typing import Literal, TypeVar

Step = Literal[
    "", "draft", "coverage", "listing", "twin", "device", "fetch", "order", "version",
    "timeout", "confirm-timeout", "verify", "collect", "remove", "elsewhere", "siblings",
    "label", "place", "unread",
]  # fmt: skip

STEPS: dict[Step, str] = {
    "draft": "check its guesses, then delete the line `draft: true`",
    "coverage": (
        "run `skiplist verify`, add the output of `pytest --collect-only -q`, or pass "
        "--complete if the run selected by these patterns or ran whole files"
    ),
    "listing": "pass --complete if it had no --gtest_filter",
    "twin": "run `skiplist verify`, or give pytest a --rootdir above both files",
    "device": (
        "run them where the device works, or set the platform's `device` in skiplist.yaml"
    ),
    "fetch": "fetch the history with `git fetch --unshallow`",
    "order": (
        "label the results with their versions, as PLATFORM@VERSION=PATH, or leave out "
        "those that are out of date"
    ),
    "version": "label the results as PLATFORM@VERSION=PATH",
    "timeout": "give the suite's own limit with --timeout, if that is higher",
    "confirm-timeout": "run `skiplist verify` with a higher --confirm-timeout",
    "verify": "run `skiplist verify`",
    "collect": (
        "run it where it imports; if the suite has an environment of its own, name that with "
        "verify's --python"
    ),
    "remove": (
        "give results from there, with that name as their label; or, with no such machine, "
        "take it out with `skiplist remove`"
    ),
    "elsewhere": "say where the suite runs, with `platforms` in skiplist.yaml",
    "siblings": "add their results, or pass --require if these platforms are enough",
    "label": "name their platform, as in -r NAME=PATH or verify's --platform",
    "place": "say where the suite runs, with `platforms` in skiplist.yaml or with --require",
    "unread": (
        "give what it cites with --issues, or name the platform, as in -r NAME=PATH or "
        "verify's --platform"
    ),
}

Objection = tuple[str, Step]
"""Why something is no proof, and what lifts that."""

_Facts = TypeVar("_Facts")


def first_objection(
    table: Mapping[Callable[[_Facts], str], Step], facts: _Facts
) -> Objection | None:
    """Return what the first rule of a table that objects says, with its step."""
    for rule, step in table.items():
        if why := rule(facts):
            return why, step
    return None
