"""Results that a script filters, rebuilds or makes."""

from dataclasses import replace

import pytest
from project_files import inventory, junit, write

import skiplist
from skiplist import Result, Results


@pytest.fixture
def skips(here):
    return skiplist.load(
        write("skips.py", 'S = ["test_a.py::test_x", "test_a.py::test_y"]')
    )


def verdicts(skips, results, **options):
    return [j.verdict for j in skiplist.check(skips, results, **options).judgements]


def test_filtering_by_platform(skips):
    junit("a.xml", {"test_a::test_x": "passed", "test_a::test_y": "passed"})
    junit("b.xml", {"test_a::test_x": "passed", "test_a::test_y": "failed"})
    results = skiplist.read_results(["a@2.1=a.xml", "b=b.xml"])
    assert verdicts(skips, results) == ["stale", "partial"]
    only_a = results.filter(lambda result: result.platform == "a")
    assert verdicts(skips, only_a) == ["stale", "stale"]
    assert {result.version for result in only_a} == {"2.1"}


def test_rebuilding_loses_nothing_that_keeps_a_skip(here):
    skips = skiplist.load(write("skips.py", 'S = ["test_a.py::T::test_x"]'))
    results = skiplist.read_results(
        write(
            "run.log",
            """
            test_x (test_a.T) ... ok
            ERROR
            ERROR: tearDownClass (test_a.T)
            Ran 1 test in 0.1s
            FAILED (errors=1)
            """,
        )
    )
    passes = [replace(r, platform="a") for r in results if r.outcome == "passed"]
    assert len(passes) == 1 and verdicts(skips, Results(passes)) == ["failing"]


def test_a_filtered_inventory_shows_nothing_dead(skips):
    results = skiplist.read_results(
        inventory("all.txt", "test_a.py::test_x", "test_a.py::test_z")
    )
    assert verdicts(skips, Results(results)) == ["unverified", "dead"]
    fewer = results.filter(lambda result: result.test.endswith("z"))
    assert verdicts(skips, fewer) == ["unverified", "unverified"]


def test_parts_of_a_run_join_up_and_count_once(skips):
    results = skiplist.read_results(
        junit("a.xml", {"test_a::test_x": "passed", "test_a::test_y": "failed"})
    )
    good, bad = (
        results.filter(lambda r, x=x: r.outcome == x) for x in ("passed", "failed")
    )
    for joined in (good + bad, good + results, results + bad + Results(results)):
        assert sorted(result.outcome for result in joined) == ["failed", "passed"]
        assert verdicts(skips, joined, min_passes=2) == ["unverified", "failing"]


def test_results_read_for_other_lists_stay_refused(skips):
    other = skiplist.load(write("other.py", 'S = ["test_a.py::test_x"]'))
    results = skiplist.read_results(
        junit("a.xml", {"test_a::test_x": "passed"}), only=other
    )
    with pytest.raises(skiplist.ResultsError, match="read them again"):
        skiplist.check(skips, Results(results))


def test_results_from_elsewhere(skips):
    rows = [
        ("test_x", "failed", 1),
        *(("test_x", "passed", day) for day in range(2, 12)),
        ("test_y", "failed", 1),
    ]
    results = Results(
        Result(f"test_a.py::{name}", outcome, time=day * 86_400)
        for name, outcome, day in rows
    )
    assert verdicts(skips, results) == ["stale", "failing"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([Result("t", "pased")], "did you mean 'passed'"),
        (["a.xml"], "`read_results` reads files"),
    ],
)
def test_what_is_no_result(given, message):
    with pytest.raises(skiplist.ResultsError, match=message):
        Results(given)
