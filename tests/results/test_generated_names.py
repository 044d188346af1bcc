"""Names made with setattr, as PyTorch's parametrize makes them, can hold any character."""

import sys

import pytest
from project_files import pytest_run, python, write

import skiplist
from skiplist.model.ids import split

pytestmark = pytest.mark.slow

TAILS = [
    "a b",
    "(2, 3)_cpu",
    "[1, 2]_cpu",
    "[0]_cpu",
    "a-b",
    "a - b",
    "1.5",
    "a (x)",
    "<class 'int'>",
]
EXPECTED = {
    "test_good_a": "failed",
    "test_bad_a": "passed",
    **{f"test_good_{tail}": "passed" for tail in TAILS},
    **{f"test_bad_{tail}": "failed" for tail in TAILS},
}
SUITE = f"""
import unittest

class T(unittest.TestCase):
    pass

for name, outcome in {EXPECTED}.items():
    setattr(T, name, lambda self, outcome=outcome: self.assertEqual(outcome, "passed"))
"""


@pytest.fixture(autouse=True)
def suite(here):
    write("test_g.py", SUITE)


def outcomes(path):
    # Where pytest 9.2 rebuilds an id, as under xdist, it closes any bracket at the end.
    results = skiplist.read_results(path)
    return {split(r.test)[1].removesuffix("]"): r.outcome for r in results}


@pytest.mark.parametrize(
    "options", ["-v", "-v -rN --tb=no", "-q -rA", "-v -n2", "-v -rA"]
)
def test_pytest(options):
    log = pytest_run(*options.split()).stdout
    assert outcomes(write("log", log)) == EXPECTED


@pytest.mark.parametrize("options", ["-v -s", "-v -o console_output_style=classic"])
def test_with_no_meter_the_rest_of_a_name_may_be_output(options):
    found = outcomes(write("log", pytest_run(*options.split()).stdout))
    for outcome, relation in ("failed", set.__eq__), ("passed", set.__le__):
        ours, real = ({n for n in x if x[n] == outcome} for x in (found, EXPECTED))
        assert relation(ours, real)


@pytest.mark.parametrize(
    "options", ["-v", "-v -rN --tb=no", "-q -rA", "-v -n2", "-v -s"]
)
@pytest.mark.parametrize("name", ["test_a b", "test_a - b", "test_[1, 2]_cpu"])
def test_a_failed_subtest_fails_its_test(name, options):
    body = """
        import unittest
        def parts(self):
            with self.subTest(i=1):
                self.fail()
        T = type("T", (unittest.TestCase,), {"test_a b": parts})
    """
    write("test_g.py", body.replace("test_a b", name))
    write("log", pytest_run(*options.split(), "--report-log=r.jsonl").stdout)
    for path in ("log", "r.jsonl"):
        assert "passed" not in {
            result.outcome for result in skiplist.read_results(path)
        }
        assert outcomes(path).get(name) == "failed" or options.endswith(("=no", "-s"))


def test_listing():
    listing = write("log", pytest_run("--collect-only", "-q").stdout)
    assert outcomes(listing).keys() == EXPECTED.keys()
    assert skiplist.read_results(listing)._runs[0].inventory


@pytest.mark.parametrize("old", [False, True])
def test_unittest(old):
    log = python("-m", "unittest", "-v").stderr
    if old and sys.version_info >= (3, 11):  # which repeats the name after the class
        for name in EXPECTED:
            log = log.replace(f"(test_g.T.{name})", "(test_g.T)")
    assert outcomes(write("log", log)) == EXPECTED


def test_added_entries_skip_every_failure():
    skips = skiplist.load(write("s.py", 'S = {"test_g.py": None}\n'))
    results = skiplist.read_results(write("log", pytest_run("-v").stdout))
    skiplist.add_failures(skips, results).save()
    assert pytest_run("--skiplist=s.py").returncode == 0
