"""The experiment on sites, with real pytest."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from project_files import cli, git, pytest_run, write

import skiplist

pytestmark = pytest.mark.slow
HEAD = "import os, sys, time, unittest\nimport pytest\n"
BROKEN = '@pytest.mark.skip(reason="broken")'


def module(name, text):
    path = write(f"tests/{name}.py", text)
    path.write_text(HEAD + path.read_text().replace("@BROKEN", BROKEN))
    return path


def judged(*options, **more):
    """The verdict and the cause of each site, by its pattern."""
    done = subprocess.run(
        [sys.executable, "-m", "skiplist", options[0], "--format=json", *options[1:]],
        capture_output=True,
        text=True,
        **more,
    )
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    entries = json.loads(done.stdout)["entries"]
    return {e["pattern"]: f"{e['verdict']}: {e['why']}" for e in entries}


def verified(*options, **more):
    return judged("verify", "--code", "tests", *options, **more)


def verdicts(found):
    return {pattern: told.partition(":")[0] for pattern, told in found.items()}


MIXED = """
import inspect

@BROKEN
def test_fixed():
    assert inspect.getsource(test_fixed).startswith("def test_fixed")

@BROKEN
def test_failing():
    assert [1] == [2]

@pytest.mark.parametrize("n", [
    pytest.param(1, marks=pytest.mark.xfail(strict=True)),
    pytest.param(2, marks=pytest.mark.xfail(strict=True)),
])
def test_rows(n):
    assert n == 1

class TestCase(unittest.TestCase):
    @unittest.expectedFailure
    def test_fixed(self): pass
"""


@pytest.mark.parametrize(
    "way", ["plain", "workers", "importlib", "pytest 8", "another host"]
)
def test_every_way_of_running(here, request, way):
    path = module("test_a", MIXED)
    assert (
        pytest_run("tests").returncode == 1
    )  # which leaves a .pyc with the sites in it
    before = {x: x.read_bytes() for x in here.rglob("*") if x.is_file()}
    options = {
        "plain": list,
        "workers": lambda: ["-n", "2"],
        "importlib": lambda: ["--", "--import-mode=importlib"],
        "pytest 8": lambda: ["--python", request.getfixturevalue("older_python")],
        "another host": lambda: ["--", "--tx", request.getfixturevalue("host")],
    }[way]()
    found = verified("-o", "run.jsonl", *options)
    assert verdicts(found) == {
        "test_fixed": "stale",
        "test_failing": "failing",
        "test_rows[1]": "stale",
        "test_rows[2]": "failing",
        "TestCase::test_fixed": "stale",
    }
    assert "assert [1] == [2]" in found["test_failing"]
    after = {x: x.read_bytes() for x in here.rglob("*") if x.is_file()}
    assert after.keys() - before.keys() == {here / "run.jsonl"}
    assert before.items() <= after.items()
    cli("prune", "--code", path, "-r", "run.jsonl")
    assert "3 passed, 1 skipped, 1 xfailed" in pytest_run("tests").stdout


def test_hangs_and_crashes_cost_only_their_own_sites(here):
    module(
        "test_a",
        """
        @BROKEN
        def test_hang(): time.sleep(1000)
        @BROKEN
        def test_crash(): os.abort()
        @BROKEN
        def test_fixed(): pass
        @pytest.mark.skip(reason="too slow")
        def test_huge(): open("ran", "w").close()
        """,
    )
    assert verdicts(verified("--timeout", "1")) == {
        "test_hang": "failing",
        "test_crash": "failing",
        "test_fixed": "stale",
        "test_huge": "kept",
    }
    assert not Path("ran").exists()


BASE = """
class Base:
    value = 1
    @BROKEN
    def test_value(self): assert self.value == 1

class TestOne(Base): pass

@BROKEN
def test_apart(): pass

def helper(): pass
"""
SUBCLASS = "from test_a import Base\nclass TestTwo(Base): value = 2\n"


@pytest.mark.parametrize(
    "text", [SUBCLASS, "class TestTwo(__import__('test_' + 'a').Base): value = 2"]
)
def test_a_subclass_in_another_file_counts(here, text):
    module("test_a", BASE)
    module("test_b", text)
    found = verified()
    assert verdicts(found) == {"Base::test_value": "partial", "test_apart": "stale"}


@pytest.mark.parametrize(
    ("text", "held"),
    [
        (SUBCLASS, ["Base::test_value"]),
        (
            "from tests.test_a import (\n  TestOne as One,  # again\n)",
            ["Base::test_value"],
        ),
        ("from test_a import helper", []),
        ("import test_a\ndef broken(:", ["Base::test_value", "test_apart"]),
    ],
    ids=["its class", "a subclass", "another name", "the module"],
)
def test_a_site_that_is_used_outside_the_code_stays(here, text, held):
    module("test_a", BASE)
    write("more/test_b.py", text)
    found = verified("--no-confirm")
    assert [x for x in found if "also used by more/test_b.py" in found[x]] == held
    assert [x for x in found if not found[x].startswith("stale")] == held


def test_files_that_do_not_parse_or_collect_are_named(here):
    module("test_a", BASE)
    module("test_b", "import absent\n" + SUBCLASS)
    module("test_c", "import absent\n@BROKEN\ndef test_c(): pass\n")
    unparsed = module("test_d", "@BROKEN\ndef test_d(: pass\n").read_bytes()
    done = cli("verify", "--code", "tests", "--prune")
    assert "Warning: tests/test_d.py:4: left as it is" in done.stderr
    assert "it is also used where tests/test_b.py failed to collect" in done.stdout
    assert "tests/test_c.py failed to collect (ModuleNotFoundError" in done.stdout
    assert "Saved tests/test_a.py." in done.stdout
    assert Path("tests/test_a.py").read_text().count(BROKEN) == 1
    assert Path("tests/test_d.py").read_bytes() == unparsed


GEAR = """
import functools

def expectedFailureCPU(test):
    @functools.wraps(test)
    def wrapper(*args, **kwargs):
        try:
            test(*args, **kwargs)
        except AssertionError:
            return
        raise AssertionError("expected test to fail, but it passed")
    return wrapper

def skipIfXpu(msg):
    return lambda test: test
"""


def test_decorators_that_act_only_as_the_test_runs(here):
    module("gear", GEAR)
    module(
        "test_a",
        """
        from gear import expectedFailureCPU, skipIfXpu
        @expectedFailureCPU
        def test_needed(): assert False
        @expectedFailureCPU
        def test_fixed(): pass
        @expectedFailureCPU
        @pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.skip)])
        def test_half_run(n): assert n == 1
        @skipIfXpu(msg="hangs")
        def test_elsewhere(): pass
        """,
    )
    found = verified("--platform", "cpu", "-o", "run.jsonl")
    assert "it is for cpu, and may be needed elsewhere" in found["test_fixed"]
    found = judged("check", "--code", "tests", "-r", "run.jsonl", "--require", "cpu")
    assert verdicts(found) == {
        "test_needed": "failing",
        "test_fixed": "stale",
        "test_half_run": "unverified",
        "test_half_run[2]": "kept",
        "test_elsewhere": "unverified",
    }
    assert "it is not active" in found["test_elsewhere"]


def test_a_test_that_does_not_run_keeps_its_site(here):
    write("pytest.ini", "[pytest]\nmarkers = slow\naddopts = -m 'not slow'\n")
    module(
        "test_a",
        """
        needs_dask = pytest.mark.skipif(True, reason="needs dask")
        @pytest.mark.xfail(strict=True)
        @pytest.mark.parametrize("n", [1, pytest.param(2, marks=needs_dask)])
        def test_skipped(n): pass
        @pytest.mark.xfail(strict=True)
        @pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.slow)])
        def test_deselected(n): pass
        @unittest.skip("broken")
        class TestBase(unittest.TestCase):
            def test_x(self): pass
        @unittest.skip("needs dask")
        class TestDask(TestBase): pass
        """,
    )
    found = verified()
    assert "skipped (needs dask)" in found["test_skipped"]
    assert "left out of the run" in found["test_deselected"]
    assert "skipped (needs dask)" in found["TestBase"]
    assert set(verdicts(found).values()) == {"unverified", "kept"}


def test_marks_of_a_shared_fixture(here):
    module(
        "conftest",
        """
        bug = pytest.mark.skip
        @pytest.fixture(params=[pytest.param("a", marks=bug("bug")), pytest.param("b", marks=bug("bug"))])
        def engine(request): return request.param
        """,
    )
    module("test_a", "def test_x(engine): pass")
    module("test_b", "def test_y(engine): assert engine == 'a'")
    module(
        "mixins",
        "class TestNeverCollected:\n    def test_z(self, engine): assert False",
    )
    assert verdicts(verified()) == {"engine[a]": "stale", "engine[b]": "partial"}


def test_a_failure_with_the_site_put_back_counts(here):
    module(
        "test_a",
        """
        @pytest.mark.xfail(strict=True)
        def test_second_time():
            with open("tally", "a") as tally:
                assert tally.write("x") and tally.tell() != 2
        """,
    )
    assert verdicts(verified()) == {"test_second_time": "flaky"}


def test_a_module_that_is_not_served_keeps_its_sites(here):
    module("table", "def xfail(op): return op\nROWS = [xfail('sin')]")
    module(
        "test_a", "import runpy\nrunpy.run_path('tests/table.py')\ndef test_sin(): pass"
    )
    assert "pytest did not import it" in verified()["ROWS sin"]


def test_confirmation_runs_the_bytes_that_are_written(here):
    """One site would stay for other machines, and fail the suite once the other is gone."""
    module(
        "test_a",
        """
        STATE = []
        @BROKEN
        @pytest.mark.xfail(sys.maxsize > 1, reason="bug", strict=True)
        def test_stacked(): pass
        @BROKEN
        def test_spoils(): STATE.append(1)
        @BROKEN
        def test_fixed(): pass
        def test_clean(): assert not STATE
        """,
    )
    done = cli("verify", "--code", "tests", "--prune")
    assert "Removed 1 entry" in done.stdout
    assert "it passes, but breaks tests/test_a.py::test_clean" in done.stdout
    assert "2 passed, 2 skipped" in pytest_run("tests").stdout


def test_a_site_that_breaks_another_file_stays(here):
    module(
        "base",
        "def checked(): pass\nclass Base:\n    @unittest.skip('bug')\n    def test_x(self): assert self.ok",
    )
    module(
        "test_a",
        "from base import Base\nclass TestA(Base, unittest.TestCase): ok = True",
    )
    module("test_b", "from base import Base\ndef test_calls(): Base().test_x()")
    assert "breaks tests/test_b.py::test_calls" in verified()["Base::test_x"]
    assert verdicts(verified("--no-confirm", "--save", "apart.jsonl")) == {
        "Base::test_x": "stale"
    }


def test_a_site_that_cannot_be_removed_holds_no_other(here):
    text = "class TestA:\n\f    @BROKEN\n    def test_a(self): pass\n@BROKEN\ndef test_b(): pass"
    module("test_a", text)
    found = verified()
    assert verdicts(found) == {"TestA::test_a": "unverified", "test_b": "stale"}
    assert "edit by hand" in found["TestA::test_a"]


def test_confirmation_has_a_limit(here):
    module("test_a", "@BROKEN\ndef test_x(): pass\ndef test_long(): time.sleep(60)")
    assert "took over 2 s" in verified("--confirm-timeout", "2")["test_x"]


def test_lists_and_sites_together(here):
    module(
        "test_a",
        """
        STATE = []
        def test_listed(): STATE.append(1)
        def test_listed_hang(): time.sleep(1000)
        @BROKEN
        def test_beside_the_listed(): assert not STATE
        @BROKEN
        def test_fixed(): pass
        @BROKEN
        def test_failing(): assert False
        """,
    )
    write(
        "skips.py",
        "S = ['tests/test_a.py::test_listed', 'tests/test_a.py::test_listed_hang']",
    )
    write("skiplist.yaml", "lists: {all: skips.py}\ncode: [tests]\nhistory: past\n")
    found = verdicts(judged("verify", "--timeout", "1", "-o", "run.jsonl"))
    assert found == {
        "tests/test_a.py::test_listed": "stale",
        "tests/test_a.py::test_listed_hang": "failing",
        "test_beside_the_listed": "failing",
        "test_fixed": "stale",
        "test_failing": "failing",
    }
    cli("record", "-r", "run.jsonl")
    assert verdicts(judged("check")) == found
    assert "Nothing changed" in cli("add").stdout  # the failures have their sites


def test_a_history_outlives_other_edits_and_counts_passes(here):
    path = module("test_a", "@BROKEN\ndef test_x(): assert os.path.exists('fixed')")
    write("skiplist.yaml", "code: [tests]\nhistory: past\n")
    git("init", "-q")
    git("add", ".")
    git("commit", "-m", "a", date="2020-01-01T00:00:00Z")
    skiplist.record(project := skiplist.Project.load(), skiplist.verify(project))
    write("fixed")
    path.write_text("# Moved down\n\n" + path.read_text())
    project = skiplist.Project.load()
    assert skiplist.check(project).counts == {"failing": 1}
    results = skiplist.verify(project)
    (judgement,) = skiplist.check(project, results).judgements
    assert (judgement.verdict, judgement.streaks) == ("stale", {"": (10, 10)})
    path.write_text(path.read_text().replace("broken", "broken again"))
    assert skiplist.check(skiplist.Project.load(), results).counts == {"unverified": 1}


def test_a_machine_with_its_device_down_proves_nothing(here):
    module("test_a", "@BROKEN\nclass TestOps: \n    def test_x_cpu(self): pass")
    write("skiplist.yaml", "code: [tests]\nplatforms: {bmg: {device: xpu}}\n")
    assert (
        "ran on xpu or was made for it, so it may have been down"
        in judged("verify")["TestOps"]
    )


def test_a_kill_leaves_the_files_and_what_was_finished(here):
    module("test_a", "@BROKEN\ndef test_first(): pass")
    module(
        "test_b",
        "@BROKEN\ndef test_ok(): pass\n@BROKEN\ndef test_x(): os.mkdir('at'); time.sleep(60)",
    )
    before = {x: x.read_bytes() for x in Path("tests").rglob("*")}
    command = (
        "-m",
        "skiplist",
        "verify",
        "--code",
        "tests",
        "--prune",
        "-o",
        "run.jsonl",
    )
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as run:
        while not os.path.exists("at") and run.poll() is None:
            time.sleep(0.05)
        run.kill()
    assert {x: x.read_bytes() for x in Path("tests").rglob("*")} == before
    assert verdicts(judged("check", "--code", "tests", "-r", "run.jsonl")) == {
        "test_first": "stale",
        "test_ok": "unverified",
        "test_x": "unverified",
    }
