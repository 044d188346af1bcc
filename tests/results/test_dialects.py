"""Spellings that the live runners here do not produce, and what people paste."""

import json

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


def whole(lines, counts):
    return f"{HEADER}{lines}\n== {counts} in 1.00s ==\n"


RAN = "\nRan 2 tests in 0.1s\n"
LOGS = {
    "windows": (whole("nn\\test_a.py::test_x[a\\b] PASSED [ 5%]", "1 passed"), {"nn/test_a.py::test_x[a\\b]": "passed"}),
    "spaces-in-path": (whole("my tests/a.py::t PASSED [ 5%]", "1 passed"), {"my tests/a.py::t": "passed"}),
    "spaces-in-pasted-path": ("my tests/a.py::t FAILED [ 5%]", {"my tests/a.py::t": "failed"}),
    "inherited": ("a.py::T::t <- base.py FAILED [ 5%]", {"a.py::T::t": "failed"}),
    "indented": ("Title\n\n    a.py::t PASSED [ 5%]\n    FAILED a.py::u - x", {"a.py::t": "collected", "a.py::u": "failed"}),
    "torch-rerun": ("a.py::t ('RERUN', {'yellow': True}) [1.0s] [ 5%]\na.py::t PASSED [1.0s] [ 5%]", {"a.py::t": "flaky"}),
    "torch-skip": ("a.py::t SKIPPED [0.0002s] (Only on CUDA) [ 5%]", {"a.py::t": "skipped"}),
    "torch-summary": ("FAILED [0.0123s] a.py::T::t - RuntimeError: x", {"a.py::T::t": "failed"}),
    "torch-xdist": (whole("[gw1] [ 5%] PASSED [0.1s] a.py::t", "1 passed"), {"a.py::t": "passed"}),
    "xdist-group": (whole("[gw1] [ 5%] PASSED a.py::t[x@y]@gpu\n[gw1] [ 9%] PASSED a.py::t[a@b]", "2 passed"), {"a.py::t[x@y]": "passed", "a.py::t[a@b]": "passed"}),
    "xdist-cut": (HEADER + "scheduling tests via LoadScheduling\na.py::t\na.py::u\n[gw1] [ 5%] PASSED a.py::t", {"a.py::t": "collected", "a.py::u": "crashed"}),
    "pasted-crash": ("worker 'gw0' crashed while running 'a.py::t'", {"a.py::t": "crashed"}),
    "old-subtests": ("a.py::t (i=1) SUBFAIL [ 5%]\na.py::t PASSED [ 5%]", {"a.py::t": "failed"}),
    "old-subtests-summary": ("PASSED a.py::t\n[m] (i=1) SUBFAIL a.py::t - x", {"a.py::t": "failed"}),
    "summary-alone": ("FAILED a.py::t[a] - b] - assert [1]\nERROR b.py - OSError", {"a.py::t[a] - b]": "failed", "b.py": "collect-error"}),
    "warning-then-status": (whole("a.py::t warning: slow\nPASSED [1.0s] [ 5%]", "1 passed"), {"a.py::t": "passed"}),
    "no-summary": (HEADER + "a.py::t PASSED [50%]\na.py::u PASSED [100%]", {"a.py::t": "collected", "a.py::u": "collected"}),
    "crash-in-excerpt": ("a.py::t PASSED [ 5%]Fatal Python error: Aborted", {"a.py::t": "crashed"}),
    "crash-at-exit": (whole("a.py::t PASSED", "1 passed") + "Segmentation fault (core dumped)", {"a.py::t": "collected"}),
    "cut-then-next": (HEADER + "a.py::t \n" + whole("b.py::t PASSED", "1 passed"), {"a.py::t": "crashed", "b.py::t": "passed"}),
    "cut-then-prefixed": (HEADER + "a.py::t \nweb | FAILED b.py::t - x\n[  FAILED  ] A.c (1 ms)", {"a.py::t": "crashed", "b.py::t": "failed", "A.c": "failed"}),
    "nested": (whole("a.py::t " + "\n" + whole("b.py::t PASSED", "1 passed") + "PASSED", "1 passed"), {"a.py::t": "passed"}),
    "nested-then-cut": (HEADER + "a.py::t FAILED\n== FAILURES ==\n" + whole("b.py::t PASSED", "1 passed"), {"a.py::t": "failed", "b.py::t": "collected"}),
    "nested-quiet": (". [100%]\n== PASSES ==\n. [100%]\n== short test summary info ==\nPASSED b.py::t\n1 passed in 1.00s", {"b.py::t": "collected"}),
    "unlisted-failure": ("PASSED a.py::t\n1 passed, 1 error in 1.00s", {"a.py::t": "collected"}),
    "unlisted-rerun": ("PASSED a.py::t\n1 passed, 1 rerun in 1.00s", {"a.py::t": "collected"}),
    "unlisted-skip": (whole("a.py::t PASSED", "1 passed, 1 skipped"), {"a.py::t": "collected"}),
    "skipped-file": (whole("collected 1 item / 1 skipped\na.py::t PASSED", "1 passed, 1 skipped"), {"a.py::t": "passed"}),
    "unlisted-pass": (whole("a.py::t PASSED", "2 passed"), {"a.py::t": "collected"}),
    "surplus-pass": (whole("a.py::t PASSED\nb.py::t PASSED", "1 passed"), {"a.py::t": "collected", "b.py::t": "collected"}),
    "heading-alone": (whole("a.py .F\n== FAILURES ==\n___ T.test_x[1.5] ___\nE   OSError", "1 failed, 1 passed"), {"::T::test_x[1.5]": "failed"}),
    "flaky-report": (whole("a.py::T::t PASSED\na.py::u PASSED\n===Flaky Test Report===\nt failed (2 runs remaining out of 3).", "2 passed"), {"a.py::T::t": "flaky", "a.py::u": "passed"}),
    "giant-line": (HEADER + "a.py::t " + "x" * 3_000_000 + "FAILED [ 5%]", {"a.py::t": "failed"}),
    "gtest-excerpt": ("[       OK ] A.b (1 ms)\n[  FAILED  ] A.c (1 ms)", {"A.b": "collected", "A.c": "failed"}),
    "ctest-labels": ("  3 - a (b) (Timeout)      gpu slow", {"a (b)": "timeout"}),
    "ctest-lost-line": ("Test project /b\n Start 1: a\n1/1 Test #1: a ....   Passed 0.1 sec\n100% tests passed, 0 tests failed out of 2", {"a": "collected"}),
    "unittest-cut": ("test_a (m.T) ... ok\ntest_b (m.T) ... ok\nFAIL\ntest_c (m.T) ... Fatal Python error: Aborted", {"m.T.test_a": "collected", "m.T.test_b": "failed", "m.T.test_c": "crashed"}),
    "unittest-lost-line": (f"test_a (m.T) ... ok{RAN}OK", {"m.T.test_a": "collected"}),
    "unittest-hidden-skip": (f"test_a (m.T) ... ok\ntest_b (m.T) ... ok\nso skipped 'x'{RAN}OK (skipped=1)", {"m.T.test_a": "collected", "m.T.test_b": "collected"}),
    "output-before-status": (whole("a.py::t [W1 x.cpp:1] Warning: slow PASSED [ 5%]\na.py::u loading... FAILED [ 9%]\na.py::v[1] done PASSED [10%]", "1 failed, 2 passed"), {"a.py::t": "passed", "a.py::u": "failed", "a.py::v[1]": "passed"}),
    "docstring-like-a-test": (f"test_a (m.T) ... ok\ntest_b (m.T)\ntest_b checks things (like.this) ... ok{RAN}OK", {"m.T.test_a": "passed", "m.T.test_b": "passed"}),
    "docstring-first": (f"test_a (m.T)\nCalls add (torch.add) ... ok\ntest_b (m.T) ... ok{RAN}OK", {"m.T.test_a": "passed", "m.T.test_b": "passed"}),
    "markdown": ("- FAILED a.py::t\n* `FAILED a.py::u - x`\n> FAILED a.py::v - y", {"a.py::t": "failed", "a.py::u": "failed", "a.py::v": "failed"}),
    "skip-among-output": (whole("a.py::t so SKIPPED (x)\na.py::u PASSED\nPASSED\na.py::v PASSED", "3 passed, 1 skipped"), {"a.py::t": "collected", "a.py::u": "collected", "a.py::v": "collected"}),
    "two-runners": ("a.py::t PASSED [ 5%]\n[  FAILED  ] A.c (1 ms)", {"a.py::t": "collected", "A.c": "failed"}),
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
    "xdist-group": ('classname="a" name="t[x@y]@gpu" time="0" />', "a::t[x@y]", "passed"),
    "forked": ('classname="a" name="t"><error message="a.py:1: running the test CRASHED with signal 6"/></testcase>', "a::t", "crashed"),
    "own-timeout": ('classname="a" name="t"><failure message="Failed: Timeout was not raised"/></testcase>', "a::t", "failed"),
    "never-started": ('classname="A" name="t" status="run" result="completed" timestamp="1969-12-31T16:00:00.000"/>', "A.t", "collected"),
    "quoted": ('classname="a" name="t"><failure><![CDATA[<testcase classname="b" name="u" time="0" />]]></failure></testcase>', "a::t", "failed"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_testcases(parse, name):
    case, test, outcome = CASES[name]
    xml = f"<testsuite><testcase {case}</testsuite>"
    assert [(result.test, result.outcome) for result in parse(xml)] == [(test, outcome)]
    assert parse(xml, wanted=lambda scope: lambda names: ())._runs[0].total == 1


@pytest.mark.parametrize(
    ("names", "counted", "expected"),
    [
        ("ttuu", 4, "passed passed passed passed"),
        ("ttuu", 2, "flaky flaky"),
        ("ttu", 2, "flaky passed"),
        ("ttu", 3, "flaky passed"),  # a subtest made up for the rerun
    ],
)
def test_copies_are_repeats_only_if_counted(parse, names, counted, expected):
    cases = "".join(f'<testcase classname="a" name="{n}" time="0" />' for n in names)
    xml = f'<testsuite name="pytest" tests="{counted}">{cases}</testsuite>'
    assert " ".join(result.outcome for result in parse(xml)) == expected
    only_t = parse(
        xml, wanted=lambda _: lambda names: [i for i, n in enumerate(names) if n == "t"]
    )
    assert list(only_t) == [result for result in parse(xml) if result.test == "a::t"]


@pytest.mark.parametrize(
    ("name", "spoiled"),
    [
        ("gtest-console/output.log", "BadSuiteTeardown.BodyPasses"),
        ("gtest-xml/gtest.xml", "BadSuiteTeardown.BodyPasses"),
        ("gtest-json/gtest.json", "BadSuiteTeardown.BodyPasses"),
        ("unittest-v-py38/output.log", "TestBadClassTeardown.test_body_passes"),
        ("unittest-xmlrunner/junit.xml", "TestBadClassTeardown::test_body_passes"),
    ],
)
def test_a_failed_teardown_marks_the_passes_of_its_suite(corpus, name, spoiled):
    (run,) = read(corpus / "results" / name)._runs
    (marked,) = (record for record in run.records if record.caveat == "teardown")
    assert marked.test.endswith(spoiled)


@pytest.mark.parametrize(
    ("phases", "expected"),
    [
        ("setup teardown setup call teardown", ["flaky"]),  # the flaky plugin
        ("setup call:retried call teardown", ["flaky"]),  # pytest-retry
        ("setup call teardown setup call teardown", ["passed", "passed"]),
    ],
)
def test_attempts_in_a_report_log(parse, phases, expected):
    rows = [
        {"$report_type": "TestReport", "nodeid": "a.py::t@gpu", "when": when, "outcome": outcome or "passed"}
        for when, _, outcome in (phase.partition(":") for phase in phases.split())
    ]  # fmt: skip
    results = parse("\n".join(map(json.dumps, rows)))
    assert [(r.test, r.outcome) for r in results] == [("a.py::t", o) for o in expected]


def test_merged_pytest_suites_are_runs_not_reruns(parse):
    suite = '<testsuite name="pytest" tests="1" timestamp="2026-01-01T00:00:00+00:00"><testcase classname="a" name="t" time="0" /></testsuite>'
    xml = f"<testsuites>{suite * 2}</testsuites>"
    assert [result.outcome for result in parse(xml)] == ["passed", "passed"]
    runs = parse(xml, wanted=lambda scope: lambda names: ())._runs
    assert [(run.total, run.time, run.cut_short) for run in runs] == [
        (1, 1767225600, False)
    ] * 2


def test_each_job_of_a_gh_log_has_its_own_machine(parse):
    def job(name, *lines):
        return "".join(
            f"{name}\tTest\t2026-01-01T00:00:00.0000000Z {line}\n" for line in lines
        )

    run = HEADER.strip(), "a.py::t ^[[32mPASSED^[[0m [100%]", "== 1 passed in 1.00s =="
    runs = parse(job("one", "PyTorch version: 2.1", *run) + job("two", *run))._runs
    assert [(r.version, r.time, r.records[0].outcome) for r in runs] == [
        ("2.1", 1767225600, "passed"),
        ("", 1767225600, "passed"),
    ]


def test_a_listing_that_lost_a_line_is_no_inventory(parse):
    assert parse("a.py::t\n\n1 test collected in 0.01s")._runs[0].inventory == "names"
    assert parse("a.py::t\n\n2 tests collected in 0.01s")._runs[0].inventory == ""
    assert parse("a.py::t\n")._runs[0].inventory == ""


def test_excerpt_with_its_environment(corpus):
    (run,) = read(corpus / "reports" / "riscv64-log.txt")._runs
    assert [(r.outcome, r.seconds) for r in run.records] == [
        ("collected", 4.8757),
        ("collected", 4.9508),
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
