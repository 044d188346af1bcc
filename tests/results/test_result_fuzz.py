"""Damaged results are read or refused, and raise nothing else. FUZZ_ROUNDS runs longer."""

import contextlib
import io
import os
import random
import zipfile

import pytest

from skiplist.errors import SkipListError
from skiplist.results.artifacts import read

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "600"))
SEEDS = [
    b"=== test session starts ===\na.py::t[1] PASSED [ 50%]\n[gw0] [ 9%] FAILED a.py::u\n=== FAILURES ===\n___ u ___\nE   x\n"
    b"=== short test summary info ===\nFAILED a.py::u - x\n=== 1 failed, 1 passed in 0.10s ===\n",
    b'<testsuite name="pytest" tests="2" timestamp="2026-01-01T00:00:00"><testcase classname="a" name="t" time="1" />'
    b'<testcase classname="a" name="u"><error message="collection failure">E  x</error></testcase></testsuite>',
    b"test_a (m.T) ... ok\nFAIL: test_b (m.T)\nRan 2 tests in 0.1s\nFAILED (failures=1)\n",
    b"[==========] Running 1 test from 1 test suite.\n[ RUN      ] A.b\n[       OK ] A.b (1 ms)\n[  PASSED  ] 1 test.\n",
    b"Test project /b\n Start 1: a\n1/1 Test #1: a ....***Failed 0.1 sec\n0% tests passed\n 1 - a (Failed)\n",
    b'{"$report_type": "TestReport", "nodeid": "a.py::t", "when": "call", "outcome": "failed", "longrepr": "x"}\n',
    b'{"tests": 1, "failures": 0, "disabled": 0, "testsuites": [{"name": "A", "testsuite": [{"name": "b", "status": "RUN"}]}]}',
]
SCRAPS = [*(bytes([byte]) for byte in b'\n []():"<>&\0\xff-.'), b"9" * 5000, b"\\ud800", b"1e999", b"null", "²".encode()]  # fmt: skip


@pytest.fixture
def seeds(request):
    with contextlib.suppress(pytest.skip.Exception):
        results = request.getfixturevalue("corpus") / "results"
        real = sorted(
            p
            for p in results.glob("*/*")
            if p.suffix in (".log", ".xml", ".json", ".jsonl")
        )
        return SEEDS + [path.read_bytes()[:12_000] for path in real]
    return SEEDS


def damage(data, seeds, rng):
    for _ in range(rng.randint(1, 6)):
        at, other = rng.randint(0, len(data)), rng.choice(seeds)
        start = rng.randrange(len(other))
        piece = rng.choice(
            [b"", rng.choice(SCRAPS), other[start : start + rng.randrange(600)]]
        )
        data = data[:at] + piece + data[at + rng.choice([0, 1, 5, 200]) :]
    return data


def test_only_our_errors_come_out(seeds, tmp_path):
    rng = random.Random(ROUNDS)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, seed in enumerate(SEEDS[:3]):
            archive.writestr(zipfile.ZipInfo(f"é/{number}"), seed, zipfile.ZIP_DEFLATED)
    for _ in range(ROUNDS):
        if rng.random() < 0.15:
            data = bytearray(packed.getvalue())
            for _ in range(rng.randint(1, 4)):
                data[rng.randrange(len(data))] = rng.randrange(256)
        else:
            data = damage(rng.choice(seeds), seeds, rng)
        (tmp_path / "f").write_bytes(data)
        with contextlib.suppress(SkipListError):
            list(
                read(
                    tmp_path / "f",
                    wanted=rng.choice([None, lambda scope: lambda names: ()]),
                )
            )
