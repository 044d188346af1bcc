"""The plugin and verify, which run pytest."""

import sys
from pathlib import Path
from statistics import median

import inputs
from timing import COMMAND, best, compare, process

PYTEST = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_ops.py"


def plugin(scale):
    tests = inputs.write_suite(Path(), 20_000 * scale)
    collect = *PYTEST, "--collect-only"
    ours = process(*collect, "--skiplist=skips.py", "--skiplist-mode=deselect")
    patterns = tests[:: 40 * scale]
    Path("skips.py").write_text(f"skip_dict = {{'test_ops.py': {patterns}}}")
    peer = process(*collect, "-k", " and ".join(f"not {p}" for p in patterns))
    compare(
        f"plugin, 500 patterns, {len(tests):,} tests",
        ours,
        peer,
        5,
        3 if scale == 1 else 1,
    )


def overhead(scale):
    """What each plugin adds to a bare collection, with a quarter of the tests listed.

    That is less than a run varies by, so these are the medians of many turns.
    """
    tests = inputs.write_suite(Path(), 20_000 * scale)
    Path("skips.py").write_text(f"skip_dict = {{'test_ops.py': {tests[::4]}}}")
    Path("ids.txt").write_text(
        "".join(f"test_ops.py::TestOps::{x}\n" for x in tests[::4])
    )
    options = [
        [],
        ["--skip-from-file=ids.txt"],
        ["--skiplist=ids.txt"],
        ["--skiplist=skips.py"],
    ]
    works = (process(*PYTEST, "--collect-only", *x) for x in options)
    bare, peer, *ours = best(*works, turns=31 if scale == 1 else 3, pick=median)
    for kind, own in zip(("ids", "keywords"), ours, strict=True):
        print(
            f"| plugin, {len(tests) // 4:,} {kind} (peer: pytest-skip) | adds {own / bare - 1:.0%} to {bare:.2f} s "
            f"| adds {peer / bare - 1:.0%} | {peer / own:.2f} | 1 ({'met' if own <= peer else 'MISSED'}) |"
        )


def verify(scale):
    """A quarter of the tests is listed. The more patterns that takes, the slower -k is."""
    for patterns in (2500, 500, 1) if scale == 1 else (500,):
        listed = [f"_broken_{n}_" for n in range(patterns)]
        tests = [
            f"{name}{listed[n // 4 % patterns]}" if n % 4 == 0 else name
            for n, name in enumerate(inputs.write_suite(Path(), 10_000 * scale))
        ]
        Path("names.txt").write_text("\n".join(tests))
        Path("skips.py").write_text(f"skip_dict = {{'test_ops.py': {listed}}}")
        # In groups, as pytest takes no more than about 950 terms in a row.
        groups = (" or ".join(listed[n : n + 50]) for n in range(0, patterns, 50))
        peer = process(*PYTEST, "-k", " or ".join(f"({x})" for x in groups))
        ours = process(
            COMMAND, "verify", "skips.py", "--no-confirm", "-o", "saved.jsonl"
        )
        title = f"verify --no-confirm, {len(tests) // 4:,} of {len(tests):,} tests, patterns: {patterns:,}"
        compare(title, ours, peer, 2 * (patterns > 1), 3 if scale == 1 else 1)


def experiment(scale):
    sites, path = 200 * scale, Path("test_slow.py")
    run = process(sys.executable, "-B", "-m", "pytest", "-q", "-k", "test_rows and 0")

    def ours():
        path.write_text(inputs.slow_module(sites))
        process(COMMAND, "verify", "--code", path)()

    def one_run_each():
        for n in range(sites):
            path.write_text(inputs.slow_module(sites, lifted=n))
            test = f"test_rows[{n}]" if n < sites // 4 else f"test_{n}"
            process(sys.executable, "-B", "-m", "pytest", "-q", f"{path}::{test}")()

    if scale == 1:
        compare(f"verify --code, {sites} sites", ours, one_run_each, 10, 1)
    else:
        compare(
            f"verify --code, {sites:,} sites (peer: a single run)", ours, run, turns=1
        )
