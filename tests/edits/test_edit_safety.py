"""Generated projects, judged by what their runner would skip. SKIPLIST_EXAMPLES tries more."""

import os
import random
import re
from fnmatch import fnmatchcase

import pytest
from project_files import inventory, junit, write

import skiplist

EXAMPLES = int(os.environ.get("SKIPLIST_EXAMPLES", 150))
LAYERS = {"lin": ["common"], "win": ["common", "win"], "arc": ["common", "win", "arc"]}
FILES = ["test_a.py", "nn/test_b.py"]
NAMES = [
    "test_add",
    "test_add_f16",
    "test_mul_f16",
    "test_id[a]",
    "test_id[a b]",
    "test_id[*]",
]
TESTS = [
    f"{f}::{c}::{name}" for f in FILES for c in ("TestA", "TestAB") for name in NAMES
]
PATTERNS = {
    "keyword": [*NAMES[:4], "test_id", "_f16", "ADD", "TestAB", "test_gone"],
    "id": [FILES[0], "test_a.py::TestA", "test_a.py::TestAB::test_id", *TESTS[::4], f"{TESTS[0]}_gone"],
    "glob": ["*::test_add*", "test_a.py::*", "*::TestA::*", TESTS[0], "*gone*"],
    "regex": ["test_add$", "TestAB", r"test_id\[", "gone"],
    "file": ["test_a", "nn/test_b"],
}  # fmt: skip
SKIPS = {
    "keyword": lambda p, test: any(
        p.lower() in x.lower() for x in re.split("::|/", test)
    ),
    "id": lambda p, test: test == p or test.startswith((f"{p}::", f"{p}[")),
    "glob": lambda p, test: fnmatchcase(test, p.replace("[", "[[]")),
    "regex": re.search,
    "file": lambda p, test: test.startswith(f"{p}.py::"),
}


def executed(skips, platform):
    names = {"PLATFORM": platform}
    exec(skips.text, names)
    return names["S"]


def layered(rng):
    """File-keyed lists, which the runner joins with += and gives to -k."""

    def some(least, most):
        return tuple(rng.sample(PATTERNS["keyword"], rng.randint(least, most)))

    lists = {name: f"{name}.py" for name in LAYERS["arc"]}
    write("skiplist.yaml", f"lists: {lists}\nplatforms: {LAYERS}")
    base = {file: some(0, 3) or None for file in FILES}
    write("common.py", f"S = {base}\n")
    for name in ("win", "arc"):
        layer = {f: some(1, 2) for f in FILES if base[f] and rng.random() < 0.6}
        write(f"{name}.py", f"S = {layer}\n")

    def skipped(project, platform):
        joined, *overlays = (executed(project[n], platform) for n in LAYERS[platform])
        assert list(joined) == FILES
        for overlay in overlays:
            for file in overlay.keys() & joined.keys():
                joined[file] += overlay[file]
        return {
            test
            for test in TESTS
            for pattern in joined[test.partition("::")[0]] or ()
            if SKIPS["keyword"](pattern, test)
        }

    return skipped


def shaped(rng):
    """One list, of any other shape and match."""
    match = rng.choice(list(PATTERNS))
    a, b, c = (rng.sample(PATTERNS[match], rng.randint(1, 2)) for _ in range(3))
    on_win = "\nif PLATFORM == 'win':\n    "
    role, code = rng.choice(
        [
            ("", f"{a}{on_win}S += {b}\nelse:\n    S.append({c[0]!r})"),
            ("platform", {"common": a, rng.choice(list(LAYERS)): b}),
            ("reason", {"it hangs": a, "it is wrong": b}),
            ("entry", f"{dict.fromkeys(a, 'it hangs')}{on_win}S[{b[0]!r}] = 'no GPU'"),
        ]
    )
    write("s.py", f"S = {code}\n")
    write(
        "skiplist.yaml",
        f"""
        lists: {{s: {{path: s.py, keys: [{role}], match: {match}}}}}
        platforms: { ({p: ["s"] for p in LAYERS}) }
        guards: {{PLATFORM == 'win': [win]}}
        """,
    )

    def skipped(project, platform):
        value = executed(project["s"], platform)
        if role in ("platform", "reason"):
            keys = value if role == "reason" else value.keys() & {"common", platform}
            value = [pattern for key in keys for pattern in value[key]]
        return {test for test in TESTS for p in value if SKIPS[match](p, test)}

    return skipped


def run(rng, platform):
    """Outcomes, with some tests left out, and the results that tell of them."""
    weights = rng.choice([(1, 0, 0, 0), (30, 1, 1, 1), (6, 2, 1, 1)])
    kinds = rng.choices(["passed", "failed", "skipped", None], weights, k=len(TESTS))
    outcomes = {test: kind for test, kind in zip(TESTS, kinds, strict=True) if kind}
    cases = {re.sub(r"/|\.py::", ".", test): kind for test, kind in outcomes.items()}
    return outcomes, skiplist.read_results(junit(f"{platform}.xml", cases), platform)


def check_pruning(rng, before, skipped):
    runs = {p: run(rng, p) for p in rng.sample(list(LAYERS), rng.choice([1, 2, 3, 3]))}
    results = [found for _, found in runs.values()]
    results += [skiplist.read_results(inventory("i.txt", *TESTS), p) for p in LAYERS]
    changes = skiplist.prune(skiplist.check(before, results), dead=True, narrow=True)
    for platform in LAYERS:
        outcomes = runs[platform][0] if platform in runs else {}
        old, new = skipped(before, platform), skipped(changes.after, platform)
        assert new <= old
        assert {outcomes.get(test) for test in old - new} <= {"passed"}
    return changes


def check_adding(rng, before, skipped):
    runs = {platform: run(rng, platform) for platform in LAYERS}
    changes = skiplist.add_failures(before, [found for _, found in runs.values()])
    for platform, (outcomes, _) in runs.items():
        failed = {test for test, outcome in outcomes.items() if outcome == "failed"}
        assert skipped(changes.after, platform) >= skipped(before, platform) | failed
    return changes


@pytest.mark.parametrize("generate", [layered, shaped])
@pytest.mark.parametrize("check", [check_pruning, check_adding])
def test_no_needed_skip_is_lost(here, generate, check):
    adding = 0
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        skipped = generate(rng)
        try:
            adding += bool(check(rng, skiplist.Project.load(), skipped).added)
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
    assert adding > EXAMPLES / 10
