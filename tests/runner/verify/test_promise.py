"""After `verify --prune`, the suite still passes, and every sound entry is gone.

Each seed makes a suite that passes under its list. SKIPLIST_SUITES tries more of them.
"""

import os
import random

import pytest
from project_files import cli, pytest_run, write

import skiplist

pytestmark = pytest.mark.slow

SUITES = int(os.environ.get("SKIPLIST_SUITES", 6))
# Many contain one another, so that an entry skips more than it names.
NAMES = [
    f"test_{op}{tail}"
    for op in ("add", "cast", "mul")
    for tail in ("", "_e4", "_e4uz", "_mm")
]
PRELUDE = """import atexit, os, threading, time
import pytest

state = set()

@pytest.fixture(scope="module")
def device():
    yield
    raise OSError("device lost")

def make(name, body):
    globals()[name] = body
"""
CONFTEST = """import os

def pytest_sessionfinish(session):
    if "LEAKED" in os.environ:
        session.exitstatus = 1
"""
# What a test does, and how often a listed one does that. {} is a word of its own.
FAULTS = {
    "assert False": 6,
    "time.sleep(300)": 1,
    "os.abort()": 2,
    "os._exit(0)": 1,
    "threading.Thread(target=time.sleep, args=[300]).start()": 0.5,
    "atexit.register(os.abort)": 2,
    "os.environ['LEAKED'] = '1'": 2,
    "request.getfixturevalue('device')": 2,
    "state.add('{}')": 4,  # and a test with no entry, at the end, minds that
    "assert 'first' not in state": 3,  # which a test with no entry, at the start, adds
    "assert 'first' in state; os.abort()": 1,
}


def generate(rng, file):
    """Write a test file. Returns its entries, and the names of its faulty tests."""
    names = rng.sample(NAMES, rng.randint(4, 9))
    patterns = rng.sample([*names, "_e4", "_mm"], rng.randint(2, 5))
    lines, faulty = ["def test_zero(): state.add('first')"], []
    for name in names:
        body = "pass"
        if any(pattern in name for pattern in patterns) and rng.random() < 0.3:
            (body,) = rng.choices(list(FAULTS), FAULTS.values())
            faulty.append(name)
        form = rng.choice(
            [
                "def {0}(request): {1}",
                "class Test{2}:\n    def {0}(self, request): {1}",
                "def body(request): {1}\nmake('{0}', body)",
            ]
        )
        lines.append(form.format(name, body.format(name), len(lines)))
    lines.append("def test_last(): assert state == {'first'}")
    write(file, PRELUDE + "\n".join(lines) + "\n")
    return [p for p in patterns if any(p in name for name in names)], faulty


@pytest.mark.parametrize("seed", range(SUITES))
def test_the_suite_still_passes_and_sound_entries_go(here, seed):
    rng = random.Random(seed)
    write("pytest.ini", "[pytest]")
    write("conftest.py", CONFTEST)
    made = {
        file: generate(rng, file)
        for file in ["test_a.py", "test_b.py"][: rng.randint(1, 2)]
    }
    write(
        "skips.py",
        f"S = { {file: patterns for file, (patterns, _) in made.items()} }\n",
    )
    cli(
        "verify",
        "skips.py",
        "--prune",
        "--timeout=2",
        *rng.choice([[], [], [], ["-n2"]]),
    )
    left = skiplist.load("skips.py")._files
    for file, (_, faulty) in made.items():
        remaining = [entry.pattern for entry in left[file].entries]
        done = pytest_run(file, "-k", " and ".join(f"not {p}" for p in remaining))
        assert done.returncode == 0, done.stdout
        # An entry may go with a fault that never shows, as another still skips the test.
        assert all(any(p in name for name in faulty) for p in remaining)
        assert all(any(p in name for p in remaining) for name in faulty)
