"""Spellings that the live runners here do not produce, and what people paste."""

import pytest

from skiplist.errors import ResultsError
from skiplist.results.artifacts import read

HEADER = "=== test session starts ===\n"


@pytest.fixture
def parse(tmp_path):
    def parse(text, **options):
        (tmp_path / "f").write_text(text, encoding="utf-8")
        return read(tmp_path / "f", **options)

    return parse


LOGS = {
    "windows": ("nn\\test_a.py::test_x[a\\b] PASSED [ 5%]", {"nn/test_a.py::test_x[a\\b]": "passed"}),
    "spaces-in-path": ("my tests/a.py::t PASSED [ 5%]", {"my tests/a.py::t": "passed"}),
    "inherited": ("a.py::T::t <- base.py FAILED [ 5%]", {"a.py::T::t": "failed"}),
    "indented": ("Title\n\n    a.py::t PASSED [ 5%]\n    FAILED a.py::u - x", {"a.py::t": "passed", "a.py::u": "failed"}),
    "torch-rerun": ("a.py::t ('RERUN', {'yellow': True}) [1.0s] [ 5%]\na.py::t PASSED [1.0s] [ 5%]", {"a.py::t": "flaky"}),
    "torch-skip": ("a.py::t SKIPPED [0.0002s] (Only on CUDA) [ 5%]", {"a.py::t": "skipped"}),
    "torch-summary": ("FAILED [0.0123s] a.py::T::t - RuntimeError: x", {"a.py::T::t": "failed"}),
    "torch-xdist": ("[gw1] [ 5%] PASSED [0.1s] a.py::t", {"a.py::t": "passed"}),
    "old-subtests": ("a.py::t (i=1) SUBFAIL [ 5%]\na.py::t PASSED [ 5%]", {"a.py::t": "failed"}),
    "old-subtests-summary": ("PASSED a.py::t\n[m] (i=1) SUBFAIL a.py::t - x", {"a.py::t": "failed"}),
    "summary-alone": ("FAILED a.py::t[a] - b] - assert [1]\nERROR b.py - OSError", {"a.py::t[a] - b]": "failed", "b.py": "collect-error"}),
    "warning-then-status": (HEADER + "a.py::t warning: slow\nPASSED [1.0s] [ 5%]\na.py::u", {"a.py::t": "passed", "a.py::u": "crashed"}),
    "teardown-may-hang": (HEADER + "a.py::t PASSED [50%]\na.py::u PASSED [100%]", {"a.py::t": "passed", "a.py::u": "collected"}),
    "crash-in-excerpt": ("a.py::t PASSED [ 5%]Fatal Python error: Aborted", {"a.py::t": "crashed"}),
    "cut-then-next": (HEADER + "a.py::t \n" + HEADER + "b.py::t PASSED\n== 1 passed in 1.00s ==", {"a.py::t": "crashed", "b.py::t": "passed"}),
    "unlisted-failure": ("PASSED a.py::t\n1 passed, 1 error in 1.00s", {"a.py::t": "collected"}),
    "unlisted-rerun": ("PASSED a.py::t\n1 passed, 1 rerun in 1.00s", {"a.py::t": "collected"}),
    "surplus-pass": (HEADER + "a.py::t PASSED\nb.py::t PASSED\n== 1 passed in 1.00s ==", {"a.py::t": "collected", "b.py::t": "collected"}),
    "giant-line": (HEADER + "a.py::t " + "x" * 3_000_000 + "FAILED [ 5%]", {"a.py::t": "failed"}),
    "gtest-excerpt": ("[       OK ] A.b (1 ms)\n[  FAILED  ] A.c (1 ms)", {"A.b": "passed", "A.c": "failed"}),
    "ctest-labels": ("  3 - a (b) (Timeout)      gpu slow", {"a (b)": "timeout"}),
    "unittest-cut": ("test_a (m.T) ... ok\ntest_b (m.T) ... ok\nFAIL\ntest_c (m.T) ... Fatal Python error: Aborted", {"m.T.test_a": "passed", "m.T.test_b": "collected", "m.T.test_c": "crashed"}),
    "output-before-status": ("a.py::t [W1 x.cpp:1] Warning: slow PASSED [ 5%]\na.py::u loading... FAILED [ 9%]\na.py::v[1] done PASSED [10%]", {"a.py::t": "passed", "a.py::u": "failed", "a.py::v[1]": "passed"}),
    "docstring-like-a-test": ("test_b (m.T)\ntest_b checks things (like.this) ... ok", {"m.T.test_b": "passed"}),
    "markdown": ("- FAILED a.py::t\n* `FAILED a.py::u - x`\n> FAILED a.py::v - y", {"a.py::t": "failed", "a.py::u": "failed", "a.py::v": "failed"}),
    "skip-among-output": (HEADER + "a.py::t so SKIPPED (x)\na.py::u PASSED\nPASSED\na.py::v PASSED\n== 3 passed, 1 skipped in 1.00s ==", {"a.py::t": "collected", "a.py::v": "passed"}),
    "two-runners": ("a.py::t PASSED [ 5%]\n[  FAILED  ] A.c (1 ms)", {"a.py::t": "passed", "A.c": "failed"}),
}  # fmt: skip


@pytest.mark.parametrize("name", LOGS)
def test_logs(parse, name):
    text, expected = LOGS[name]
    assert {result.test: result.outcome for result in parse(text)} == expected


CASES = {
    "torch": ('classname="TestA" name="t" file="nn/test_a.py"/>', "nn/test_a.py::TestA::t", "passed"),
    "torch-rerun": ('classname="a.T" name="t"><rerun message="x"/></testcase>', "a.T::t", "flaky"),
    "surefire": ('classname="a.T" name="t"><flakyFailure/></testcase>', "a.T::t", "flaky"),
    "rerun-then-failed": ('classname="a.T" name="t"><failure/><rerunFailure/></testcase>', "a.T::t", "failed"),
    "windows": ('classname="nn.test_a.T" name="t" file="nn\\test_a.py"/>', "nn/test_a.py::T::t", "passed"),
    "status-alone": ('classname="a.T" name="t" status="failed"/>', "a.T::t", "failed"),
    "unknown-status": ('classname="a.T" name="t" status="pending"/>', "a.T::t", "collected"),
    "quoted": ('classname="a" name="t"><failure><![CDATA[<testcase classname="b" name="u" time="0" />]]></failure></testcase>', "a::t", "failed"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_testcases(parse, name):
    case, test, outcome = CASES[name]
    xml = f"<testsuite><testcase {case}</testsuite>"
    assert [(result.test, result.outcome) for result in parse(xml)] == [(test, outcome)]
    assert parse(xml, wanted=lambda scope: None).runs[0].total == 1


def test_merged_pytest_suites_are_runs_not_reruns(parse):
    suite = '<testsuite name="pytest" tests="1" timestamp="2026-01-01T00:00:00+00:00"><testcase classname="a" name="t" time="0" /></testsuite>'
    xml = f"<testsuites>{suite * 2}</testsuites>"
    assert [result.outcome for result in parse(xml)] == ["passed", "passed"]
    runs = parse(xml, wanted=lambda scope: None).runs
    assert [(run.total, run.time, run.cut_short) for run in runs] == [
        (1, 1767225600, False)
    ] * 2


def test_each_job_of_a_gh_log_has_its_own_machine(parse):
    def job(name, *lines):
        return "".join(
            f"{name}\tTest\t2026-01-01T00:00:00.1234567Z {line}\n" for line in lines
        )

    run = HEADER.strip(), "a.py::t ^[[32mPASSED^[[0m [100%]", "== 1 passed in 1.00s =="
    runs = parse(job("one", "PyTorch version: 2.1", *run) + job("two", *run)).runs
    assert [(r.version, r.time, r.records[0].outcome) for r in runs] == [
        ("2.1", 1767225600, "passed"),
        ("", 1767225600, "passed"),
    ]


def test_a_listing_that_lost_a_line_is_no_inventory(parse):
    assert parse("a.py::t\n\n1 test collected in 0.01s").runs[0].inventory == "names"
    assert parse("a.py::t\n\n2 tests collected in 0.01s").runs[0].inventory == ""
    assert parse("a.py::t\n").runs[0].inventory == ""


def test_excerpt_with_its_environment(corpus):
    (run,) = read(corpus / "reports" / "riscv64-log.txt").runs
    assert [(r.outcome, r.seconds) for r in run.records] == [
        ("passed", 4.8757),
        ("passed", 4.9508),
        ("failed", 10.2039),
    ]
    assert (run.version, run.cut_short) == ("2.13.0a0+git1449fa4", False)
    assert run.environment == {
        "platform_machine": "riscv64",
        "platform_system": "Linux",
        "sys_platform": "linux",
        "os_name": "posix",
        "python_version": "3.13",
        "python_full_version": "3.13.5",
    }


def test_ctest_summary_alone(corpus):
    results = read(corpus / "reports" / "ctest-segfaults.txt")
    assert [result.outcome for result in results] == ["crashed"] * 4


def test_page_of_a_run_that_never_started(corpus):
    with pytest.raises(ResultsError, match="holds no test results"):
        read(corpus / "reports" / "run-without-results.txt")
