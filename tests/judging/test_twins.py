"""Results that may be from either of two files of one name."""

import pytest
from project_files import git, inventory, junit, write

import skiplist


@pytest.fixture(autouse=True, params=["git", "bare"])
def twins(here, request):
    if request.param == "git":
        git("init")
    for folder in ("test", "test/extended"):
        write(f"{folder}/test_ops.py", "def test_out(): ...")
    write(
        "test/s.py",
        'S = {"test_ops.py": ("test_out",), "extended/test_ops.py": ("test_out",)}',
    )


def verdicts(*paths):
    skips = skiplist.load("test/s.py")
    results = [skiplist.read_results(path, only=skips) for path in paths]
    return " ".join(j.verdict for j in skiplist.check(skips, results).judgements)


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ({"test_ops": "passed"}, "unverified unverified"),
        ({"test_ops": "failed"}, "failing failing"),
        ({"extended.test_ops": "passed"}, "unverified stale"),
        ({"test.test_ops": "passed"}, "stale unverified"),
        # One run has one root, so here the short id is the outer file's.
        ({"test_ops": "passed", "extended.test_ops": "failed"}, "stale failing"),
        ({"test_ops": "failed", "extended.test_ops": "passed"}, "failing stale"),
    ],
)
def test_one_run(outcomes, expected):
    run = junit("r.xml", {f"{module}::test_out": o for module, o in outcomes.items()})
    assert verdicts(run) == expected


def test_a_listing_of_either_shows_nothing_dead():
    write("test/s.py", 'S = {"test_ops.py": ("test_gone",)}')
    assert verdicts(inventory("i.txt", "test_ops.py::test_out")) == "unverified"
    assert verdicts(inventory("i.txt", "test/test_ops.py::test_out")) == "dead"


def test_a_copy_in_a_build_folder_or_an_environment_is_no_twin():
    write("test/s.py", 'S = {"test_one.py": ("test_out",)}')
    for folder in ("test", "test/build/lib", "test/.tox", "test/env/lib"):
        write(f"{folder}/test_one.py", "def test_out(): ...")
    write("test/env/pyvenv.cfg")
    assert verdicts(junit("r.xml", {"test_one::test_out": "passed"})) == "stale"


def test_verify_knows_which_file_it_ran():
    write("test/extended/s.py", 'S = {"test_ops.py": ("test_out",)}')
    skiplist.verify(
        skiplist.load("test/extended/s.py"), save="inner.jsonl", confirm=False
    )
    assert verdicts("inner.jsonl").startswith("unverified")
    skips = skiplist.load("test/s.py")
    skiplist.verify(skips, entries=skips.entries[:1], save="outer.jsonl", confirm=False)
    assert verdicts("outer.jsonl") == "stale unverified"
