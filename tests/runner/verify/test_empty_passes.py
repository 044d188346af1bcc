"""Tests that `verify` must not run, and passes that show nothing."""

import json
from pathlib import Path

import pytest
from project_files import cli, junit, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]
HEAD = "import pathlib, unittest\nimport pytest\n"


def pruned(*arguments):
    done = cli("verify", "--prune", "--format=json", *arguments)
    return {
        e["pattern"].rpartition("::")[2]: e for e in json.loads(done.stdout)["entries"]
    }


def verdicts(*arguments):
    return {name: entry["verdict"] for name, entry in pruned(*arguments).items()}


def test_a_deliberate_entry_is_not_run():
    tests = "def test_mail(): pathlib.Path('sent').touch()\ndef test_x(): pass\n"
    write("test_a.py", HEAD + tests)
    write(
        "skips.txt", "test_a.py::test_mail  # Manual only, see #12\ntest_a.py::test_x\n"
    )
    assert verdicts("skips.txt") == {"test_mail": "kept", "test_x": "stale"}
    tests = tests.replace(
        "def test_mail", "@unittest.skip('Manual only, see #12')\ndef test_mail"
    )
    write(
        "test_a.py",
        HEAD + tests.replace("def test_x", "@unittest.skip('bug')\ndef test_x"),
    )
    assert verdicts("--code", "test_a.py") == {"test_mail": "kept", "test_x": "stale"}
    assert not Path("sent").exists()


@pytest.mark.parametrize(
    "options", [(), ("--", "-W", "ignore"), ("--", "-p", "no:warnings")]
)
@pytest.mark.parametrize(
    "test",
    [
        "class TestA(unittest.TestCase):\n    async def test_x(self): assert False",
        "async def body(): assert False\nclass TestA:\n    def test_x(self): body()",
        "def wrap(f): return lambda self: f\nclass TestA:\n    @wrap\n    def test_x(self): assert False",
    ],
)
def test_a_body_that_never_ran_is_no_pass(test, options):
    write("test_a.py", f"{HEAD}{test}\ndef test_y(): pass\n")
    write("skips.txt", "test_a.py::TestA::test_x\ntest_a.py::test_y\n")
    pruned("skips.txt", *options)
    assert Path("skips.txt").read_text() == "test_a.py::TestA::test_x\n"


@pytest.mark.parametrize("body", ["pass", "...", '"""Not for this model."""', "return"])
def test_a_site_that_hides_an_inherited_test_stays(body):
    source = f"""
        import unittest
        class Checks:
            def test_shape(self): assert False
        class TestSmall(Checks, unittest.TestCase):
            @unittest.skip("Wrong shape")
            def test_shape(self):
                {body}
        class TestPlain(unittest.TestCase):
            @unittest.skip("Wrong shape")
            def test_own(self):
                {body}
    """
    write("test_a.py", source)
    assert verdicts("--code", "test_a.py") == {
        "test_shape": "kept",
        "test_own": "stale",
    }


def test_an_expected_failure_of_a_subtest_outweighs_its_parent():
    source = """
        import pytest
        @pytest.mark.xfail(reason="bug", strict=True)
        def test_x(subtests):
            with subtests.test(n=1):
                assert False
    """
    before = write("test_a.py", source).read_text()
    assert verdicts("--code", "test_a.py") != {"test_x": "stale"}
    assert Path("test_a.py").read_text() == before


def test_the_comments_on_a_site_are_read():
    source = """
        import unittest
        # Fails now and then
        @unittest.skip("bug")
        def test_above(): pass

        @unittest.skip("bug")
        def test_beside():  # only on Solaris
            pass

        # skiplist: keep
        class TestKept:
            @unittest.skip("bug")
            def test_inside(self): pass

        # Broken on Solaris
        class TestFar:
            @unittest.skip("bug")
            def test_within(self): pass

        # ----------
        # Bugs that fail
        # ----------
        # Checks that deprecated totals still work.
        @unittest.skip("bug")
        def test_described(): pass

        # Fails, see #12
        @unittest.skip("bug")
        def test_explained(): pass
    """
    write("test_a.py", source)
    entries = pruned("--code", "test_a.py")
    assert "10 passes" in entries["test_above"]["why"]
    assert [entry["verdict"] for entry in entries.values()] == [
        "stale",
        "unverified",
        "kept",
        "unverified",
        "stale",
        "stale",
    ]
    text = Path("test_a.py").read_text()
    assert (
        "# Bugs that fail\n# ----------\n# Checks that deprecated" in text
        and "#12" not in text
    )


@pytest.mark.parametrize(
    ("config", "others", "stays"),
    [
        ("", "", True),
        ("", "test_a.py::test_log1p\n", False),
        ("lists: {s: {path: skips.txt, match: id}}", "", False),
    ],
)
def test_a_line_answers_for_a_longer_name_unless_it_is_known_not_to(
    config, others, stays
):
    write("test_a.py", "def test_log(): pass\ndef test_log1p(): assert False\n")
    if config:
        write("skiplist.yaml", config)
    junit("run.xml", {"test_a::test_log": "passed", "test_a::test_log1p": "failed"})
    for command in ("prune", "-r", "run.xml", "--complete"), ("verify", "--prune"):
        write("skips.txt", "test_a.py::test_log\n" + others)
        cli(*command, "skips.txt")
        assert ("test_log\n" in Path("skips.txt").read_text()) == stays
