import os
import signal
import subprocess
import sys
import time
import venv
from collections import defaultdict
from textwrap import dedent

import psutil
import pytest
from project_files import posix

import skiplist
from skiplist.errors import ResultsError
from skiplist.results.readers import saved

pytestmark = pytest.mark.slow

# Set it to try another environment's pytest.
PYTHON = os.environ.get("SKIPLIST_TEST_PYTHON", sys.executable)
TIMEOUT = 2
SEGFAULT = (
    "Segmentation fault" if os.name == "posix" else "Windows exception 0xC0000005"
)
OURS = ("pytest.ini", "s.py", "skiplist.yaml", "test_a.py")

PRELUDE = """
import ctypes, os, signal, subprocess, sys, threading, time, unittest
import pytest

def note(name, value=""):
    with open(name, "a") as file:
        print(value, file=file)
    with open(name) as file:
        return len(file.readlines())

def hang_in_c():
    note("pids", os.getpid())
    if os.name == "nt":
        ctypes.PyDLL("kernel32").Sleep(300_000)
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    ctypes.PyDLL(None).sleep(300)

def leave_children(**options):
    if os.name == "nt":
        command = sys.executable, "-c", "import time; time.sleep(300)"
        return note("pids", subprocess.Popen(command, creationflags=subprocess.DETACHED_PROCESS).pid)
    note("pids", subprocess.Popen(["/bin/sleep", "300"], **options).pid)
    if pid := os.fork():
        note("pids", pid)
    else:
        time.sleep(300)
        os._exit(0)

def segfault():
    if os.name == "nt":  # the status that Windows gives for one
        ctypes.windll.kernel32.TerminateProcess(ctypes.c_void_p(-1), 0xC0000005)
    os.kill(os.getpid(), signal.SIGSEGV)
"""


class Suite:
    def __init__(self, folder):
        self.folder = folder
        self.save = folder.parent / "saved.jsonl"
        self.write("pytest.ini", "[pytest]")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text((PRELUDE if name.endswith(".py") else "") + dedent(text))

    def run(self, *files, args=(), python=PYTHON, **options):
        """The outcomes by id, less the usual file's name. No entry covers "unplanned"."""
        skips = self.listing(*files)
        steps, reported = [(0, 0)], []
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            results = skiplist.verify(
                skips,
                python=python,
                pytest_args=args,
                save=self.save,
                confirm=False,
                progress=lambda *step: steps.append(step),
                on_result=reported.append,
                **options,
            )
        self.runs = list(results._runs)
        records = [record for each in self.runs for record in each.records]
        assert records == [record for each in self.read() for record in each.records]
        assert steps[-1] == (sum("::" in result.test for result in reported),) * 2
        self.records, outcomes = {}, defaultdict(list)
        for record in records:
            name = record.test.removeprefix("test_a.py::test_")
            self.records[name] = record
            outcomes[name].append(record.outcome)
        return {name: " ".join(each) for name, each in outcomes.items()}

    def listing(self, *files):
        """A list for these files, or with None for whatever pytest collects."""
        every = ["(not unplanned)"]
        value = (
            every if files == (None,) else dict.fromkeys(files or ["test_a.py"], every)
        )
        (self.folder / "s.py").write_text(f"S = {value}")
        self.write("skiplist.yaml", "lists: {s: {path: s.py, match: keyword}}")
        return skiplist.Project.load(self.folder)

    def read(self):
        with self.save.open("rb") as stream:
            return saved.read(stream, self.save.name)

    def nothing_is_left(self):
        pids = (self.folder / "pids").read_text().split()
        return eventually(lambda: not any(is_alive(int(pid)) for pid in pids))


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.fixture
def suite(tmp_path):
    return Suite(tmp_path / "suite")


def test_outcomes(suite, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    suite.write("pytest.ini", "[pytest]\naddopts = -x -n 2 --stepwise")
    suite.write(
        "test_a.py",
        """
        sys.modules["torch"] = type(sys)("torch")
        sys.modules["torch"].__version__ = "2.14.0+xpu"

        @pytest.fixture
        def bad_teardown():
            yield
            raise OSError("late")

        def test_fail(): raise ValueError("first\\nsecond")
        def test_pass(): assert "PYTEST_XDIST_WORKER" not in os.environ
        def test_setup(absent): pass
        def test_teardown(bad_teardown): pass
        def test_skip(): pytest.skip("no GPU")
        @pytest.mark.xfail
        def test_xfail(): assert False
        @pytest.mark.xfail
        def test_xpass(): pass
        @pytest.mark.xfail(strict=True)
        def test_strict(): pass
        @pytest.mark.flaky(reruns=1)
        def test_rerun(): assert note("reruns") > 1
        @pytest.mark.timeout(0.05)
        def test_own_timeout(): time.sleep(300)
        @pytest.mark.timeout(0.05, method="thread")
        def test_thread_timeout(): time.sleep(300)
        def test_unplanned(): note("unplanned")

        class T(unittest.TestCase):
            def test_subfail(self):
                with self.subTest(): self.fail()
            def test_subskip(self):
                with self.subTest(): self.skipTest("no")
            @unittest.expectedFailure
            def test_success(self): pass
        """,
    )
    assert suite.run() == {
        "fail": "failed",
        "pass": "passed",
        "setup": "error",
        "teardown": "error",
        "skip": "skipped",
        "xfail": "xfailed",
        "xpass": "xpassed",
        "strict": "failed",
        "rerun": "flaky",
        "own_timeout": "timeout",
        "thread_timeout": "timeout",
        "unplanned": "collected",
        "test_a.py::T::test_subfail": "failed",
        "test_a.py::T::test_subskip": "skipped",
        "test_a.py::T::test_success": "failed",
    }
    assert [suite.records[name].message for name in ("fail", "skip", "setup")] == [
        "ValueError: first",
        "no GPU",
        "fixture 'absent' not found",
    ]
    unexpected = {name for name, r in suite.records.items() if r.unexpected_pass}
    assert unexpected == {"strict", "test_a.py::T::test_success"}
    assert [(r.version, r.inventory) for r in suite.runs] == [("2.14.0+xpu", "markers")]
    assert set(os.listdir(suite.folder)) == {*OURS, "reruns"}


def test_each_disaster_costs_only_its_own_result(suite):
    suite.write(
        "test_a.py",
        """
        @pytest.fixture
        def stuck_teardown():
            yield
            time.sleep(300)

        def test_daemon(): leave_children(start_new_session=True, env={})
        def test_segfault(): segfault()
        def test_c(): hang_in_c()
        def test_teardown(stuck_teardown): pass
        def test_exit(): os._exit(0)
        def test_pytest_exit(): pytest.exit("enough")
        def test_after(): pass
        """,
    )
    assert suite.run(timeout=TIMEOUT) == {
        "daemon": "passed",
        "segfault": "crashed",
        "c": "timeout",
        "teardown": "timeout",
        "exit": "crashed",
        "pytest_exit": "crashed",
        "after": "passed",
    }
    assert SEGFAULT in suite.records["segfault"].message
    assert suite.nothing_is_left()


@pytest.mark.parametrize("where", ["here", "socket"])
def test_disasters_under_xdist(suite, where, request):
    suite.write(
        "test_a.py",
        """
        def test_c(): hang_in_c()
        def test_first(): note("../workers", os.environ.get("PYTEST_XDIST_WORKER_COUNT"))
        def test_segfault(): leave_children(); segfault()
        def test_unplanned(): pass
        def test_last(): pass
        """,
    )
    if where == "here":
        options = {"workers": 2}
    else:
        options = {"args": ("--tx", f"2*{request.getfixturevalue('host')}")}
    outcomes = suite.run(timeout=TIMEOUT, **options)
    assert outcomes == {
        "c": "timeout",
        "first": "passed",
        "segfault": "crashed",
        "unplanned": "collected",
        "last": "passed",
    }
    # On another host, only POSIX has a process group to end.
    assert (where, os.name) == ("socket", "nt") or suite.nothing_is_left()
    assert set(os.listdir(suite.folder)) == {*OURS, "pids"}
    assert (suite.folder.parent / "workers").read_text().startswith("2\n")


def test_the_inventory_comes_from_the_other_host(suite, host, tmp_path):
    suite.write("test_a.py", "raise RuntimeError('no GPU here')")
    there = Suite(tmp_path / "there")
    there.write("test_a.py", "def test_gpu(): pass")
    args = ("--dist=load", "--tx", f"{host}//chdir={there.folder}")
    assert suite.run(args=args) == {"gpu": "passed"}


def test_repeats_share_processes_and_stop_once_settled(suite):
    suite.write(
        "test_a.py",
        """
        note("imports")
        def test_steady(): pass
        def test_broken(): assert False
        def test_flaky(): assert note("flaky") == 1
        def test_skip(): pytest.skip()
        """,
    )
    assert suite.run(repeat=3) == {
        "steady": "passed passed passed",
        "broken": "failed failed failed",
        "flaky": "passed failed",
        "skip": "skipped",
    }
    assert (suite.folder / "imports").read_text().count("\n") == 3


def test_files_that_do_not_collect(suite):
    suite.write("test_import.py", "import absent")
    suite.write("test_crash.py", "segfault()")
    suite.write("test_skip.py", "pytest.skip('no GPU', allow_module_level=True)")
    suite.write("sub/conftest.py", "raise OSError('no driver')")
    suite.write("sub/test_b.py", "def test_b(): pass")
    suite.write("test_a.py", "def test_fine(): pass")
    expected = {
        "test_import.py": "ModuleNotFoundError: No module named 'absent'",
        "test_crash.py": f"on import, pytest was killed: {SEGFAULT}",
        "test_skip.py": "no GPU",
        "sub/test_b.py": "OSError: no driver",
        "test_gone.py": "no such file or folder",
    }
    assert suite.run(*expected, "test_a.py") == {
        **dict.fromkeys(expected, "collect-error"),
        "test_skip.py": "skipped",
        "fine": "passed",
    }
    for file, message in expected.items():
        assert suite.records[file].is_file
        assert suite.records[file].message.startswith(message)
    assert [run.total for run in suite.runs if run.inventory] == [1]


def test_a_fatal_import_does_not_stop_the_rest_of_a_folder(suite):
    suite.write("test_0.py", "os._exit(3)")
    suite.write("test_a.py", "def test_fine(): pass")
    assert suite.run(None) == {"test_0.py": "collect-error", "fine": "passed"}


def test_inventory_precedes_deselection(suite):
    suite.write(
        "conftest.py",
        """
        def pytest_collection_modifyitems(items):
            items[0].add_marker("added")
            del items[-1]
        """,
    )
    suite.write(
        "test_a.py",
        """
        @pytest.mark.slow
        @pytest.mark.parametrize("x", ["a::b"])
        def test_one(x): pass
        def test_by_k(): pass
        def test_by_conftest(): pass
        """,
    )
    assert suite.run(args=("-k", "not by_k")) == {
        "one[a::b]": "passed",
        "by_k": "collected",
        "by_conftest": "collected",
    }
    keywords = set(suite.records["one[a::b]"].keywords) - {"pytestmark"}
    assert keywords == {"added", "parametrize", "slow"}
    assert suite.run(None, args=("test_a.py::test_by_k",)) == {"by_k": "collected"}
    assert [run.inventory for run in suite.runs] == [""]


@pytest.mark.parametrize(("git", "file"), [(False, "../up/t.py"), (True, "up/t.py")])
def test_ids_name_a_file_outside_the_rootdir(suite, tmp_path, git, file):
    suite.write("../up/t.py", "def test_x(): pass")
    if git:
        (tmp_path / ".git").mkdir()
    assert suite.run("../up/t.py", args=("--rootdir=.",)) == {
        f"{file}::test_x": "passed"
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"python": "no-such-python"}, "cannot find the Python interpreter"),
        ({"args": ("--wrong",)}, "unrecognized arguments: --wrong"),
        ({"args": ("-k", "a b")}, "Wrong expression passed to '-k'"),
    ],
)
def test_mistakes(suite, options, message):
    suite.write("test_a.py", "def test_x(): pass")
    with pytest.raises(ResultsError, match=message):
        suite.run(**options)


def test_an_environment_without_pytest(suite, tmp_path):
    venv.create(tmp_path / "bare", symlinks=os.name == "posix")
    (python,) = tmp_path.glob(
        "bare/bin/python" if os.name == "posix" else "bare/Scripts/python.exe"
    )
    with pytest.raises(ResultsError, match="lacks pytest and pytest-xdist"):
        suite.run(python=str(python), workers=2)


@pytest.mark.parametrize("name", [pytest.param("terminate", marks=posix), "kill"])
def test_interruption_keeps_results_and_leaves_nothing(suite, name):
    suite.write(
        "test_a.py",
        """
        def test_done(): leave_children(start_new_session=True)
        def test_stuck(): hang_in_c()
        """,
    )
    suite.listing()
    script = f"""
        import skiplist
        try:
            skiplist.verify(skiplist.Project.load(), python={PYTHON!r},
                save="../saved.jsonl", on_result=lambda _: print(flush=True))
        except KeyboardInterrupt:
            raise SystemExit(130)
    """
    with subprocess.Popen(
        [sys.executable, "-c", dedent(script)],
        cwd=suite.folder,
        env={**os.environ, "TMPDIR": str(suite.folder.parent)},
        stdout=subprocess.PIPE,
    ) as process:
        process.stdout.readline()
        getattr(process, name)()
    killed = -signal.SIGKILL if os.name == "posix" else 1
    assert process.returncode == (130 if name == "terminate" else killed)
    assert suite.nothing_is_left()
    (saved_run,) = suite.read()
    assert saved_run.cut_short
    assert [(record.outcome, record.caveat) for record in saved_run.records] == [
        ("passed", "unsettled"),
        ("collected", ""),
    ]
