"""Each refusal names the step that lifts it, with a command that can be copied."""

import shlex

import pytest
from project_files import cli, junit, posix, pytest_run, write

import skiplist

pytestmark = pytest.mark.slow

GENERATED = "class TestA: ...\nfor name in ('test_x', 'test_y'):\n    setattr(TestA, name, lambda self: None)"


def commands(output):
    lines = (line.strip() for line in output.splitlines() if line.startswith("  "))
    return [shlex.split(line)[1:] for line in lines if line.startswith("skiplist ")]


def left():
    return [entry.pattern for entry in skiplist.load("my skips.py").entries]


@pytest.fixture(autouse=True)
def project(here):
    write("my skips.py", 'S = {"test_a.py": ("test_x", "test_y")}')
    write("test_a.py", GENERATED)
    junit("r.xml", {"test_a.TestA::test_x": "passed", "test_a.TestA::test_y": "passed"})


def test_a_newcomer_needs_no_option():
    write("test_a.py", "def test_x(): ...\ndef test_y(): assert False")
    pytest_run("--junitxml=junit.xml")
    cli("prune", "my skips.py", "-r", "junit.xml")
    assert left() == ["test_y"]


@pytest.mark.parametrize("way", [0, 1], ids=["verify", "complete"])
@pytest.mark.parametrize("form", ["text", "markdown"])
def test_either_command_finishes_the_job(way, form):
    given = ["my skips.py", "-r", "bmg=r.xml", "--pattern", "*_x", "--timeout", "90"]
    output = cli("prune", *given, "--format", form).stdout
    assert output.count("--complete") == output.count("skiplist verify") == 1
    assert output.index("--complete") < output.index("test_x")
    assert left() == ["test_x", "test_y"]
    command = commands(output)[way]
    assert command[1 : len(given) + 1] == given
    cli(*command)
    assert left() == ["test_y"]


def test_the_listing_that_it_asks_for_finishes_the_job():
    output = cli("prune", "my skips.py", "-r", "r.xml").stdout
    asked = output.partition("the output of `pytest ")[2].partition("`")[0]
    write("tests.txt", pytest_run(*asked.split()).stdout)
    cli("prune", "my skips.py", "-r", "r.xml", "-r", "tests.txt")
    assert left() == []


def test_after_verify_the_command_reads_what_was_saved():
    output = cli("verify", "my skips.py", "--", "-k", "test_x", status=1).stdout
    prune, verify = commands(output)
    assert verify[-3:] == ["--", "-k", "test_x"]
    cli(*prune)
    assert left() == ["test_y"]


@posix
def test_issues_may_come_through_a_pipe_and_stay_in_the_command():
    done = cli("verify", "my skips.py", "--issues", "/dev/stdin", input="[]", status=1)
    assert commands(done.stdout)[0][:4] == [
        "prune",
        "my skips.py",
        "--issues",
        "/dev/stdin",
    ]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_ignored_files_are_named(form):
    junit("ci/r.xml", {"test_a.TestA::test_x": "passed"})
    write("ci/scores.csv", "name,score")
    assert (
        "ci/scores.csv"
        in cli("prune", "my skips.py", "-r", "ci", "--format", form).stdout
    )
