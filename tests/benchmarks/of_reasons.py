"""What it costs to read reasons."""

import re
from pathlib import Path

import inputs
from timing import COMMAND, best, compare, largest, process

import skiplist

AWKWARD = (
    "fails on ",
    "a-",
    "a.",
    "a::",
    "1",
    "1.",
    "#1 ",
    "http://",
    "not ",
    "Windows ",
)


def reasons(scale):
    """The peer is the same list with an empty comment in place of each reason."""
    text = largest(scale)
    Path("said.py").write_text(text)
    Path("unsaid.py").write_text(re.sub(r"(?m)(^\s*|,\s+)#.*", r"\1#", text))
    run = inputs.nightly(skiplist.load("said.py"), 178_560 * scale, 60)
    inputs.write_junit(Path("junit"), run)
    for name, *options in ["check", "-r", "junit", "--complete"], ["lint"]:
        sides = (process(COMMAND, name, x, *options) for x in ("said.py", "unsaid.py"))
        compare(f"{name} with reasons, times {scale}", *sides, target=0.95, turns=25)


def long_reason(scale):
    """A reason of a megabyte, as a multiple of the time for a tenth of it. Ten is linear."""
    size = 1_000_000 * scale
    Path("run.xml").write_text(
        '<testsuite><testcase classname="t" name="test_x"/></testsuite>'
    )
    results = skiplist.read_results("run.xml")

    def judge(name):
        return lambda: skiplist.check(skiplist.load(name), results, complete=True)

    for unit in AWKWARD:
        for name, length in ("long.txt", size), ("short.txt", size // 10):
            Path(name).write_text(
                f"t.py::test_w\n# {unit * (length // len(unit))}x y\nt.py::test_x\n"
            )
        long, short = best(judge("long.txt"), judge("short.txt"), turns=1)
        print(
            f"| a reason of {size:,} bytes of {unit!r} | {long:.2f} s | | {long / short:.0f} | |"
        )
