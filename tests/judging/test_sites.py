"""Sites judged from ordinary runs and saved experiments, and the commands that only read."""

import json

import pytest
from project_files import cli, cli_json, junit, write

import skiplist
from skiplist.project.list_matcher import ListMatcher

XPASS = "[XPASS(strict)] "
MODULE = """
import pytest
strict = pytest.mark.xfail

class Base:
    @strict(strict=True)
    def test_inherited(self): pass
class TestSub(Base): pass

class TestA:
    @strict(strict=True)
    def test_own(self): pass
    @strict
    def test_loose(self): pass
    @pytest.mark.skip(reason="bug")
    def test_skipped(self): pass
    @strict(strict=True, reason="on Windows")
    def test_windows(self): pass
    @strict(strict=True)
    @pytest.mark.parametrize("n", [1, 2])
    def test_many(self, n): pass

@pytest.mark.parametrize("n", [pytest.param(1, marks=strict(strict=True)), 2])
def test_row(n): pass
"""


def stale(outcomes, **options):
    write("test_a.py", MODULE)
    results = skiplist.read_results(junit("run.xml", outcomes))
    report = skiplist.check(skiplist.load_all(code="test_a.py"), results, **options)
    return [entry.pattern for entry in report.stale]


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ({"test_a.TestA::test_own": XPASS}, ["TestA::test_own"]),
        ({"test_a.TestA::test_own": "passed"}, []),
        ({"test_b.TestA::test_own": XPASS}, []),
        ({"test_a.TestA::test_loose": XPASS}, ["TestA::test_loose"]),
        ({"test_a.TestA::test_skipped": "passed"}, []),
        ({"test_a.TestA::test_windows": XPASS}, []),
        ({"test_a.Base::test_inherited": XPASS}, []),
        ({"test_a::test_row[1]": XPASS, "test_a::test_row[2]": "no"}, ["test_row[1]"]),
        (
            {
                "test_a.TestA::test_many[1]": XPASS,
                "test_a.TestA::test_many[2]": "xfailed",
            },
            [],
        ),
    ],
)
def test_an_ordinary_run(here, outcomes, expected):
    assert stale(outcomes, complete=True) == expected


def test_a_loose_xfail_needs_ten_unexpected_passes(here):
    lists = skiplist.load_all(code=write("test_a.py", MODULE))
    passes = [
        skiplist.Result("test_a.py::TestA::test_loose", "xpassed", time=4e9 + night)
        for night in range(10)
    ]
    reports = (skiplist.check(lists, skiplist.Results(x)) for x in (passes[1:], passes))
    assert [len(report.stale) for report in reports] == [0, 1]


def test_an_ordinary_run_has_to_show_all_parameters(here):
    outcomes = {"test_a.TestA::test_many[1]": XPASS}
    assert (stale(outcomes), stale(outcomes, complete=True)) == (
        [],
        ["TestA::test_many"],
    )


def test_an_ordinary_run_does_not_settle_a_class_that_others_import(here):
    write("test_b.py", "from test_a import TestA")
    assert stale({"test_a.TestA::test_own": XPASS}, complete=True) == []


def experiment(platform, outcome, time=4e9):
    """Saved results for the one site of test_a.py. With no outcome, it is not active."""
    matcher = ListMatcher(skiplist.load_all(code="test_a.py"))
    test = f"test_a.py::test_x[{platform}]"
    cover = {"file": "test_a.py", "tests": [test] * bool(outcome)}
    lines = [
        {"skiplist_results": 1, "platform": platform, "time": time, "lifted": True},
        *([{"test": test, "outcome": outcome}] if outcome else []),
        {"sites": {matcher.digest(matcher.rules[0]): cover}},
        {"finished": True},
    ]
    return write(f"{platform}.jsonl", "".join(json.dumps(x) + "\n" for x in lines))


@pytest.mark.parametrize(
    ("outcomes", "require", "verdict"),
    [
        ({"arc": "passed", "flex": "passed"}, (), "stale"),
        ({"arc": "passed", "flex": ""}, (), "stale"),
        ({"arc": "", "flex": ""}, (), "unverified"),
        ({"arc": "passed"}, (), "unverified"),
        ({"arc": "passed", "flex": "skipped"}, (), "unverified"),
        ({"arc": "passed"}, "arc", "stale"),
        ({"arc": "passed", "flex": ""}, "flex", "unverified"),
        ({"arc": "passed", "flex": "failed"}, "arc", "partial"),
    ],
)
def test_platforms(here, outcomes, require, verdict):
    write("test_a.py", "@pytest.mark.skipif(X, reason='bug')\ndef test_x(): pass")
    write("skiplist.yaml", "code: [test_a.py]\nplatforms: {arc: [], flex: []}")
    results = skiplist.read_results([experiment(*pair) for pair in outcomes.items()])
    assert skiplist.check(skiplist.Project.load(), results, require=require).counts == {
        verdict: 1
    }


def test_an_experiment_is_no_evidence_for_a_list(here):
    write("test_a.py", "@pytest.mark.skip(reason='bug')\ndef test_x(): pass")
    skips = skiplist.load(write("skips.py", "S = ['test_a.py::test_x[arc]']"))
    results = skiplist.read_results(experiment("arc", "passed"))
    assert skiplist.check(skips, results).counts == {"unverified": 1}


def test_a_copy_that_is_a_requirement_holds_its_twin(here):
    write("test_a.py", "T = [\n  skip('x'),  # crashes\n\n  skip('x'),\n]")
    results = skiplist.read_results(experiment("arc", "passed"))
    report = skiplist.check(skiplist.load_all(code="test_a.py"), results)
    assert report.counts == {"kept": 2}


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("test_a.py::TestOps::test_grad", ["TestOps", "TestOps::test_grad"]),
        ("test_a.py::TestOpsCPU::test_grad_sin_cpu", ["TestOps", "TestOps::test_grad", "TestOps::test_grad sin"]),
        ("test_a.py::TestOpsCPU::test_grad_sinh_cpu", ["TestOps", "TestOps::test_grad"]),
        ("test_a.py::TestOps::test_grad_twice", ["TestOps"]),
        ("test_a.py::test_grad", []),
    ],
)  # fmt: skip
def test_why(here, test, expected):
    text = "@SKIP('a')\nclass TestOps:\n  @XFAIL\n  @skipOps({xfail('sin')})\n  def test_grad(self): pass"
    lists = skiplist.load_all(code=write("test_a.py", text))
    assert [entry.pattern for entry in skiplist.why(lists, test)] == expected


def test_list_opens_with_totals(here):
    write("tests/test_a.py", MODULE + "@pytest.mark.skip\ndef test_huge(): pass\n")
    assert [
        x.split() for x in cli("list", "--code", "tests").stdout.splitlines()[:4]
    ] == [
        ["defects", "requirements"],
        ["6", "0", "pytest.mark.xfail"],
        ["1", "1", "pytest.mark.skip"],
        ["7", "1", "in", "all"],
    ]


def test_a_configuration_may_have_code_alone(here):
    write("tests/test_a.py", MODULE)
    write("skiplist.yaml", "code: [tests]")
    assert cli_json("lint") == {"findings": []}
    assert "this needs a list" in cli("export", "--as", "k", status=2).stderr
    (entry,) = cli_json("remove", "--pattern", "*skipped")["removed"]
    assert (entry["key"], entry["kind"]) == ("tests/test_a.py", "pytest.mark.skip")
    cli("remove", "--code", "tests", "--pattern", "*")
    assert cli("verify", "--prune").stdout.startswith("0 entries")


@pytest.mark.parametrize(
    ("path", "cause"),
    [("absent", "no such file or folder"), ("a.txt", "has to be a .py file")],
)
def test_code_that_is_not_there(here, path, cause):
    write("a.txt")
    assert cause in cli("list", "--code", path, status=2).stderr
