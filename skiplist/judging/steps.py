"""What lifts each kind of refusal. The first in the table is the first to take."""

from typing import Literal

Step = Literal[
    "", "draft", "coverage", "listing", "twin", "device", "fetch", "order", "version",
    "timeout", "confirm-timeout", "elsewhere", "verify", "collect",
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
    "elsewhere": (
        "say where it matters, with `platforms` in skiplist.yaml, or by giving one name to "
        "verify's --platform and to --require"
    ),
    "verify": "run `skiplist verify`",
    "collect": (
        "run it where it imports; if the suite has an environment of its own, name that with "
        "verify's --python"
    ),
}
