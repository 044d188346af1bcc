"""Generated projects, judged by what their runner would skip. SKIPLIST_EXAMPLES tries more."""

import os
import random

import pytest
from project_files import inventory, junit, write

import skiplist

EXAMPLES = int(os.environ.get("SKIPLIST_EXAMPLES", 150))
PLATFORMS = {
    "lin": ["common"],
    "win": ["common", "win"],
    "arc": ["common", "win", "arc"],
}
FILES = ["test_a.py", "nn/test_a.py"]
NAMES = [
    "test_add",
    "test_add_f16",
    "test_add_f32",
    "test_mul_f16",
    "test_id[a b]",
    "test_id[a]",
]
PATTERNS = [*NAMES[:4], "test_id[a]", "test_id", "_f16", "ADD", "TestB", "test_gone"]
TESTS = [(f, c, name) for f in FILES for c in ("TestA", "TestB") for name in NAMES]


def write_project(rng):
    write(
        "skiplist.yaml",
        f"lists: { ({n: f'{n}.py' for n in PLATFORMS['arc']}) }\nplatforms: {PLATFORMS}",
    )
    base = {f: tuple(rng.sample(PATTERNS, rng.randint(0, 3))) or None for f in FILES}
    write("common.py", f"skip_dict = {base}\n")
    for name in ("win", "arc"):
        keys = [f for f in FILES if base[f] and rng.random() < 0.6]
        layer = {f: tuple(rng.sample(PATTERNS, rng.randint(1, 2))) for f in keys}
        write(f"{name}.py", f"skip_dict = {layer}\n")
    return skiplist.Project.load()


def skipped(project, platform):
    """As the runner has it: layers joined with +=, then `-k "not A and not B"`."""
    base, *overlays = (
        eval(project[n].text.partition("=")[2]) for n in PLATFORMS[platform]
    )
    assert list(base) == FILES
    for overlay in overlays:
        for file in overlay.keys() & base.keys():
            base[file] += overlay[file]
    return {
        test
        for test in TESTS
        for pattern in base[test[0]] or ()
        if any(pattern.lower() in name.lower() for name in test[1:])
    }


def run(rng, platform):
    """Outcomes, with some tests left out, and the results that tell of them."""
    weights = rng.choice([(1, 0, 0, 0), (30, 1, 1, 1), (6, 2, 1, 1)])
    kinds = rng.choices(["passed", "failed", "skipped", None], weights, k=len(TESTS))
    outcomes = {test: kind for test, kind in zip(TESTS, kinds, strict=True) if kind}
    cases = {
        f"{f[:-3].replace('/', '.')}.{c}::{n}": o for (f, c, n), o in outcomes.items()
    }
    return outcomes, skiplist.read_results(junit(f"{platform}.xml", cases), platform)


def check_pruning(rng):
    before, listing = write_project(rng), inventory("i.txt", *map("::".join, TESTS))
    runs = {
        p: run(rng, p) for p in rng.sample(list(PLATFORMS), rng.choice([1, 2, 3, 3]))
    }
    results = [found for _, found in runs.values()]
    results += [skiplist.read_results(listing, platform) for platform in PLATFORMS]
    changes = skiplist.prune(skiplist.check(before, results), dead=True, narrow=True)
    for platform in PLATFORMS:
        outcomes = runs[platform][0] if platform in runs else {}
        old, new = skipped(before, platform), skipped(changes.after, platform)
        assert new <= old
        assert {outcomes.get(test) for test in old - new} <= {"passed"}
    return bool(changes.added)


def check_adding(rng):
    before = write_project(rng)
    runs = {platform: run(rng, platform) for platform in PLATFORMS}
    changes = skiplist.add_failures(before, [found for _, found in runs.values()])
    for platform, (outcomes, _) in runs.items():
        failed = {test for test, outcome in outcomes.items() if outcome == "failed"}
        assert skipped(changes.after, platform) >= skipped(before, platform) | failed
    return bool(changes.added)


@pytest.mark.parametrize("check", [check_pruning, check_adding])
def test_no_needed_skip_is_lost(here, check):
    adding = 0
    for seed in range(EXAMPLES):
        try:
            adding += check(random.Random(seed))
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
    assert adding > EXAMPLES / 5
