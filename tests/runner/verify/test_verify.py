import pytest
from project_files import cli, cli_json, write

pytestmark = pytest.mark.slow


SUITE = """
import ctypes, pathlib, signal, time
import pytest

def test_fixed(): ...
def test_failing(): assert False
def test_sleeping(): time.sleep(1000)
def test_c_hang():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    ctypes.PyDLL(None).sleep(1000)
def test_segfault(): ctypes.string_at(0)
def test_unsteady():
    seen = pathlib.Path("seen")
    first = not seen.exists()
    seen.touch()
    assert first
@pytest.mark.huge
def test_marked(): ...
def test_new_name(): ...
def test_kept(): pathlib.Path("ran").touch()
"""
LIST = """
skip_dict = {
    "test_a.py": (
        "test_fixed",
        "test_failing",
        "test_sleeping",
        "test_c_hang",
        "test_segfault",
        "test_old_name",
        "huge",
        "test_kept",  # skiplist: keep
        # Flaky
        "test_unsteady",
    ),
    "test_broken.py": ("test_x",),
}
"""


def verdicts(report):
    return {entry["pattern"]: entry["verdict"] for entry in report["entries"]}


def test_every_kind_of_test(here):
    write("test_a.py", SUITE)
    write("test_broken.py", "import no_such_module")
    write("skips.py", LIST)
    # The suite's own use of the plugin must not skip what is to be verified.
    write("pytest.ini", "[pytest]\naddopts = --skiplist=skips.py\nmarkers = huge")
    report = cli_json(
        "verify", "skips.py", "--timeout", "3", "--platform", "bmg", status=1
    )
    assert verdicts(report) == {
        "test_fixed": "stale",
        "test_failing": "failing",
        "test_sleeping": "failing",
        "test_c_hang": "failing",
        "test_segfault": "failing",
        "test_old_name": "dead",
        "huge": "stale",
        "test_kept": "kept",
        "test_unsteady": "flaky",
        "test_x": "unverified",
    }
    assert "no_such_module" in report["entries"][-1]["why"]
    assert not (here / "ran").exists()
    assert cli_json("check", "skips.py", "-r", "skiplist-results", status=1) == report


def test_platforms_are_pruned_together(here):
    write("tests/test_a.py", "def test_x(): ...\ndef test_y(): ...")
    skips = write(
        "tests/s.py",
        'S = {\n    "test_a.py::test_x": "a",\n    "test_a.py::test_y": "b",\n}\n',
    )
    write("skiplist.yaml", "lists: {s: tests/s.py}\nplatforms: {a: [s], b: [s]}")
    assert "--platform" in cli("verify", status=2).stderr
    cli("verify", "--platform", "a", "-o", "a.jsonl")
    done = cli(
        "verify", "--platform", "b", "-r", "a.jsonl", "--prune", "--", "-k", "test_x"
    )
    assert "Removed 1 entry" in done.stdout
    assert skips.read_text() == 'S = {\n    "test_a.py::test_y": "b",\n}\n'
