"""What `verify` finds beyond a test's own result, with the real pytest."""

import os
import sys

import pytest
from project_files import cli, junit, write

import skiplist

pytestmark = pytest.mark.slow

# Set it to try another environment's pytest.
PYTHON = os.environ.get("SKIPLIST_TEST_PYTHON", sys.executable)
PRELUDE = """import atexit, os, sys, threading, time
import pytest
state = []
def note(name):
    with open(name, "a") as file:
        file.write(".")
    return os.path.getsize(name)
"""
# Windows gives an abort the status of an ordinary exit.
ABORTS = "was killed: Abort" if os.name == "posix" else "exits with status 3"
POLLUTER = "def test_bad(): state.append(1)\ndef test_other(): assert not state"


@pytest.fixture(autouse=True)
def root(here):
    write("pytest.ini", "[pytest]")


def verified(source, *patterns, results=(), **options):
    """The judgements by pattern, of these entries and of one for a sound test."""
    write("test_a.py", f"{PRELUDE}{source}\ndef test_sound(): note('sound')\n")
    skips = skiplist.load(
        write("s.py", f"S = {{'test_a.py': {[*patterns, 'test_sound']}}}")
    )
    options = {"timeout": 5, "python": PYTHON, "save": "saved.jsonl"} | options
    ours = skiplist.verify(skips, results=results, **options)
    report = skiplist.check(skips, [ours, *results])
    return {j.entry.pattern: j for j in report.judgements}


def assert_only_bad_stays(found, why):
    assert {p for p, j in found.items() if j.verdict != "stale"} == {"test_bad"}
    assert why in found["test_bad"].why


@pytest.mark.parametrize("workers", [0, 2])
def test_a_crash_at_exit(workers):
    source = "def test_bad(): atexit.register(os.abort)\ndef test_red(): assert 0"
    found = verified(source, "test_bad", "test_red", confirm=False, workers=workers)
    assert found.pop("test_red").verdict == "failing"
    assert_only_bad_stays(found, f"it passes, but then pytest {ABORTS}")


def test_a_hang_at_exit():
    source = "def test_bad(): threading.Thread(target=time.sleep, args=[300]).start()"
    assert_only_bad_stays(verified(source, "test_bad", confirm=False), "pytest hangs")


def test_a_failure_does_not_hide_a_spoiled_exit_status():
    write(
        "conftest.py",
        "import os\ndef pytest_sessionfinish(session, exitstatus):\n"
        "    if exitstatus == 0 and 'LEAK' in os.environ:\n        session.exitstatus = 1",
    )
    source = "def test_bad(): os.environ['LEAK'] = ''\ndef test_red(): assert 0"
    found = verified(source, "test_bad", "test_red", confirm=False)
    del found["test_red"]
    assert_only_bad_stays(found, "pytest exits with status 1")


def test_no_pass_counts_where_pytest_never_ends_well():
    found = verified("atexit.register(os._exit, 3)")
    assert (
        "even with no test to run, pytest exits with status 3"
        in found["test_sound"].why
    )


def test_a_shared_teardown_is_its_users():
    source = "@pytest.fixture(scope='module')\ndef gpu():\n    yield\n    raise OSError('lost')\ndef test_bad(gpu): ..."
    assert_only_bad_stays(
        verified(source, "test_bad"), "a teardown fails: OSError: lost"
    )


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (POLLUTER, "breaks test_a.py::test_other"),
        ("def test_first(): state.append(1)\ndef test_bad(): assert not state", "when its file runs whole: assert not [1]"),
        ("def test_first(): state.append(1)\ndef test_bad(): state and pytest.skip('busy')", "when its file runs whole: busy"),
        ("def test_bad(): state.append(1)\ndef test_other(): state and os.abort()", "breaks test_a.py::test_other"),
        ("def test_bad(): state.append(1)\ndef test_dies(): os.abort()\ndef test_other(): assert not state", "breaks test_a.py::test_other"),
        ("def test_first(): state.append(1)\ndef test_bad(): state and atexit.register(os.abort)", "as it exited" if os.name == "posix" else ABORTS),
        ("def test_first(): state.append(1)\ndef test_bad(request): state and request.session.items.clear()\ndef test_b(): ...", "stops before its last test"),
    ],
    ids=["breaks", "fails", "skips", "crashes", "past-a-crash", "exit", "missing"],
)  # fmt: skip
def test_what_goes_wrong_only_among_others(source, why):
    assert_only_bad_stays(verified(source, "test_bad"), why)


def test_if_all_is_well_there_is_one_extra_run(here):
    source = "note('imports')\ndef test_red(): assert 0\ndef test_unlisted(): note('unlisted')"
    assert verified(source, "test_red")["test_sound"].verdict == "stale"
    assert [(here / n).read_text() for n in ("imports", "sound", "unlisted")] == [
        "..",
        "..",
        ".",
    ]


def test_workers_do_not_part_a_test_from_the_one_that_it_breaks():
    assert_only_bad_stays(verified(POLLUTER, "test_bad", workers=2), "breaks")


def test_no_number_of_other_passes_outweighs_a_finding():
    verified(POLLUTER, "test_bad")
    for day in range(10, 25):
        junit(
            f"later/{day}.xml",
            {"test_a::test_bad": "passed"},
            f"2099-01-{day}T00:00:00Z",
        )
    cli("prune", "s.py", "-r", "saved.jsonl", "-r", "later")
    assert [e.pattern for e in skiplist.load("s.py").entries] == ["test_bad"]
    earlier = [skiplist.read_results("saved.jsonl")]
    mended = verified(
        "def test_bad(): ...",
        "test_bad",
        results=earlier,
        min_passes=2,
        save="new.jsonl",
    )
    assert mended["test_bad"].platforms == {"": {"passed": 2, "failed": 1}}


def test_a_test_is_repeated_until_it_has_its_streak_or_fails(here):
    old = {f"test_a::test_{name}": "failed" for name in ("mended", "bad")}
    earlier = [skiplist.read_results(junit("old.xml", old, "2020-01-01T00:00:00Z"))]
    source = "def test_mended(): note('mended')\ndef test_bad(): assert note('bad') < 3"
    found = verified(source, "test_mended", "test_bad", results=earlier, confirm=False)
    assert_only_bad_stays(found, "2 failures")
    assert (
        "10 passes" in found["test_mended"].why
        and "after 1 failure" in found["test_mended"].why
    )
    assert [len((here / n).read_text()) for n in ("mended", "bad", "sound")] == [
        10,
        3,
        1,
    ]


def test_an_entry_that_stays_for_another_platform_is_not_relied_on():
    write(
        "test_a.py",
        "state = []\ndef test_sets(): state.append(1)\ndef test_needs(): assert state",
    )
    write("s.py", 'S = {"test_a.py": ("test_sets", "test_needs")}')
    write("skiplist.yaml", "lists: {s: s.py}\nplatforms: {a: [s], b: [s]}")
    junit("b.xml", {"test_a::test_sets": "failed", "test_a::test_needs": "passed"})
    cli("verify", "--platform=a", "-r", "b=b.xml", "--prune")
    assert len(skiplist.load("s.py").entries) == 2


def test_the_other_layers_stay_skipped(here):
    write("top.py", 'S = {"test_a.py": ("test_risky",)}')
    write("skiplist.yaml", "lists: {s: s.py, top: top.py}\nplatforms: {a: [s, top]}")
    assert verified("def test_risky(): note('risky')")["test_sound"].verdict == "stale"
    assert not (here / "risky").exists()


def test_past_the_time_for_confirming_entries_are_unverified():
    (sound,) = verified("def test_slow(): time.sleep(4)", confirm_timeout=1).values()
    assert (sound.verdict, sound.step) == ("unverified", "confirm-timeout")


def test_the_report_says_that_nothing_was_confirmed():
    assert verified(POLLUTER, "test_bad", confirm=False)["test_bad"].verdict == "stale"
    assert "--no-confirm" in cli("check", "s.py", "-r", "saved.jsonl", status=1).stdout


@pytest.mark.parametrize("capture", ["fd", "no", "sys", "tee-sys"])
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_output_is_capped(capture):
    source = "def test_bad():\n    for _ in range(400):\n        print('x' * 2**20)\n        time.sleep(0.002)"
    found = verified(source, "test_bad", pytest_args=f"--capture={capture}")
    assert_only_bad_stays(found, "it printed over 100 MiB")


@pytest.fixture
def older(older_python, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return older_python


@pytest.mark.parametrize(
    ("body", "why"), [("os.abort()", "crashed"), ("time.sleep(300)", "timeout")]
)
def test_forked_tests(older, body, why):
    options = {
        "python": older,
        "pytest_args": ["-ppytest_forked", "--forked"],
        "timeout": 2,
    }
    assert_only_bad_stays(
        verified(f"def test_bad(): {body}", "test_bad", **options), why
    )


@pytest.mark.parametrize("name", ["test_x", "test_x on gpu"])
def test_a_conftest_that_renames_tests(older, name):
    write(
        "conftest.py",
        "def pytest_collection_modifyitems(items):\n    for item in items:\n        item._nodeid += ' on gpu'",
    )
    write("test_a.py", "def test_x(): ...\ndef test_y(): ...")
    skips = skiplist.load(write("s.py", f"S = ['test_a.py::{name}']"))
    assert skiplist.check(skips, skiplist.verify(skips, python=older)).counts == {
        "stale": 1
    }


def test_the_current_folder_is_not_on_the_path(here):
    write("suite/__init__.py")
    write("suite/colorsys/__init__.py")
    write("suite/test_a.py", "from colorsys import rgb_to_hsv\ndef test_x(): ...")
    skips = skiplist.load(write("suite/s.py", 'S = {"test_a.py": ("test_x",)}'))
    assert skiplist.check(skips, skiplist.verify(skips, python=PYTHON)).counts == {
        "stale": 1
    }
    assert skiplist.export(skips, "deselect").endswith("test_a.py::test_x")


def test_a_platform_that_this_machine_is_not():
    write(
        "skiplist.yaml",
        "lists: {s: s.py}\nplatforms: {old: {lists: [s], when: python_version < '3'}}",
    )
    with pytest.raises(skiplist.ConfigError, match="this machine is not old"):
        verified("", platform="old")


def test_only_saved_results_are_replaced_and_never_an_input(here):
    verified("", confirm=False)
    (os.symlink if os.name == "posix" else os.link)("saved.jsonl", "link.jsonl")
    write("__init__.py")
    before = {path: path.read_bytes() for path in here.iterdir() if path.is_file()}
    for options in (
        ["s.py"],
        ["__init__.py"],
        ["."],
        ["link.jsonl", "-r", "saved.jsonl"],
    ):
        cli("verify", "s.py", "-o", *options, status=2)
    assert before == {path: path.read_bytes() for path in before}
    os.remove("__init__.py")
    cli("verify", "s.py", "-o", "saved.jsonl", "--no-confirm", status=1)
