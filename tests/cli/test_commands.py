import json
import os
import signal
import subprocess
import sys

import pytest
from project_files import cli, cli_json, git, junit, posix, pytest_run, python, write

from skiplist.cli import COMMANDS

LIST = """
skip_dict = {
    "test_a.py": (
        # Hangs, https://github.com/org/repo/issues/7
        "test_x",
        "test_y",
    ),
    "test_b.py": ("test_x",),
    "test_c.py": None,
    "test_e.py": None,
}
"""


@pytest.fixture
def skips(here):
    junit("r.xml", {"test_a.T::test_x": "passed", "test_a.T::test_y": "failed"})
    write(
        "test_a.py",
        "import unittest\nclass T(unittest.TestCase):\n    def test_x(self): ...",
    )
    return write("skips.py", LIST)


def patterns(*arguments):
    return [(e["key"], e["pattern"]) for e in cli_json(*arguments)["entries"]]


def test_json_fields(skips):
    entry = {
        "file": "skips.py",
        "line": 4,
        "key": "test_a.py",
        "pattern": "test_x",
        "reason": "Hangs, https://github.com/org/repo/issues/7",
        "issues": ["https://github.com/org/repo/issues/7"],
    }
    assert cli_json("list", skips)["entries"][0] == entry
    why = "on bmg: 1 pass, 0.10 s."
    judged = entry | {
        "verdict": "stale",
        "why": why,
        "platforms": {"bmg": {"passed": 1}},
        "streaks": {"bmg": {"passes": 1, "needed": 1}},
    }
    assert cli_json("check", skips, "-r", "bmg=r.xml", status=1)["entries"][0] == judged
    result = {
        "test": "test_a.T::test_x",
        "outcome": "passed",
        "seconds": 0.1,
        "platform": "bmg",
        "version": "2.1",
        "source": "r.xml",
    }
    assert cli_json("outcomes", "bmg@2.1=r.xml")["results"][0] == result
    pruned = cli_json(
        "prune", skips, "-r", "-", input=skips.with_name("r.xml").read_text()
    )
    assert pruned == {"added": [], "removed": [entry], "diff": pruned["diff"]}
    assert '-        "test_x",\n' in pruned["diff"]


def test_selectors(skips):
    assert patterns("list", skips, "--key", "test_b.py") == [("test_b.py", "test_x")]
    assert patterns("list", skips, "--pattern", "*_y") == [("test_a.py", "test_y")]
    for issue in ("7", "#7", "https://github.com/org/repo/issues/7"):
        assert len(patterns("list", skips, "--issue", issue)) == 2
    for issue in ("77", "https://github.com/org/other/issues/7"):
        assert patterns("list", skips, "--issue", issue) == []
    assert (
        cli_json("prune", skips, "-r", "r.xml", "--key", "test_b.py")["removed"] == []
    )


def test_why(skips):
    assert patterns("why", "test_b.py::T::test_x_xpu", skips) == [
        ("test_b.py", "test_x")
    ]
    assert len(patterns("why", "test_x_xpu", skips)) == 2
    write(
        "own.py",
        'skip_dict = {"test_nms.py": ("test_nms",), "test_d.py": ("test_d.py::",)}',
    )
    cli("why", "test_x", "own.py", status=1)
    assert patterns("why", "test_d.py", "own.py") == [("test_d.py", "test_d.py::")]
    assert "No entry skips" in cli("why", "test_c.py::test_x", skips, status=1).stdout


def test_add_remove_rename(skips):
    assert (
        "Added 1 entry"
        in cli("add", skips, "test_c.py", "test_z", "--reason", "Slow").stdout
    )
    assert "there already" in cli("add", skips, "test_c.py", "test_z").stdout
    assert "redundant-entry" in cli("add", skips, "test_c.py", "test_z2").stderr
    assert (
        "Deleted comment in skips.py: # Slow"
        in cli("remove", skips, "--key", "test_c.py").stdout
    )
    assert skips.read_text() == LIST.lstrip()
    cli("add", skips, "test_d.py")
    cli("rename", "test_d.py", "nn/test_d.py", skips)
    assert skips.read_text().endswith('    "nn/test_d.py": None,\n}\n')


def test_diff_applies_from_the_repository_root(skips):
    git("init")
    os.remove("test_a.py")
    inner = write("a b/é/skips.py", LIST)
    patch = cli(
        "prune",
        "skips.py",
        "-r",
        "../../r.xml",
        "--complete",
        "--diff",
        cwd=inner.parent,
    ).stdout
    assert inner.read_text() == LIST.lstrip()
    git("apply", input=patch.encode())
    assert inner.read_text() == LIST.lstrip().replace('        "test_x",\n', "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("list gone.py", "gone.py: cannot read it: No such file"),
        ("list broken.py", "broken.py:1: syntax error"),
        ("list conflict.py", "conflict.py:2: unresolved merge conflict"),
        ("list empty.py", "empty.py: no skip list here"),
        ("remove two.py a", "FILE:VARIABLE: A (1 entry), B (1 entry)"),
        ("list", "no skiplist.yaml"),
        ("prune skips.py -r r.xml -r cut.xml", "cut.xml:1: the XML is cut off"),
        ("prune skips.py -r gone.xml", "gone.xml"),
        ("prune skips.py -r bmg@new=r.xml", "'new' is not a version"),
        (
            "prune skips.py -r r.xml --issues r.xml",
            "r.xml: not the output of `gh issue list",
        ),
        ("remove skips.py", "nothing is selected"),
        ("remove skips.py --issue 8", "nothing is selected"),
        ("remove skips.py test_y test_q", "unknown entry 'test_q'"),
        ("remove skips.py test_x", "under several keys"),
        ("add skips.py test_a.py :x", "bad-pattern"),
        ("rename test_q.py test_r.py skips.py", "no list has the key"),
    ],
)
def test_bad_input(skips, arguments, message):
    write("broken.py", "S = [")
    write("conflict.py", "S = [\n<<<<<<< HEAD\n'a',\n=======\n>>>>>>> b\n]")
    write("empty.py", "x = 1")
    write("two.py", "A = ['a']\nB = ['b']")
    write("cut.xml", skips.with_name("r.xml").read_text()[:-30])
    done = cli(*arguments.split(), status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert skips.read_text() == LIST.lstrip()


@pytest.mark.parametrize(
    "source", ["a=b@c d/é.xml", "bmg@2.1=a=b@c d/é.xml", "x=y.xml"]
)
def test_odd_paths(skips, source):
    write(source.removeprefix("bmg@2.1="), skips.with_name("r.xml").read_text())
    assert "1 stale" in cli("check", skips, "-r", source, status=1).stdout


def test_closed_issues(skips):
    write(
        "issues.json",
        json.dumps(
            [
                {
                    "number": 7,
                    "state": "CLOSED",
                    "url": "https://github.com/org/repo/issues/7",
                }
            ]
        ),
    )
    other = junit("o.xml", {"test_z.T::test_z": "passed"})
    assert (
        "worth verifying (2)"
        in cli("check", skips, "-r", other, "--issues", "issues.json").stdout
    )


def test_looking_imports_neither_libcst_nor_pytest(skips):
    for command in (["list"], ["check", "-r", "r.xml"], ["lint"]):
        log = python("-X", "importtime", "-m", "skiplist", *command, skips).stderr
        modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "skiplist.project" in modules
        assert not modules & {"libcst", "pytest", "rich", "jinja2"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert (
        f"skiplist {command} " in cli(command, "--help").stdout.partition("Example")[2]
    )


def test_a_closed_pipe_ends_quietly(here):
    write("big.py", f"S = {[f'test_{i}' for i in range(20_000)]}")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-m", "skiplist", "list", "big.py"], **options
    ) as child:
        child.stdout.readline()
        child.stdout.close()
        assert child.stderr.read() == b""


@posix
def test_ctrl_c_ends_quietly(here):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    os.mkfifo("list.py")
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        [sys.executable, "-m", "skiplist", "list", "list.py"], **options, **restore
    ) as child:
        # Python acts on a signal that comes just before a read only when the read ends.
        with open("list.py", "w"):
            child.send_signal(signal.SIGINT)
        assert (child.stderr.read(), child.wait()) == (b"", 130)


def test_lint_formats_and_baseline(here):
    write("a,b.py", 'skip_dict = {"test_a.py": ("100%",)}')
    assert cli("lint", "a,b.py", "--format", "github", status=1).stdout.startswith(
        "::error file=a%2Cb.py,line=1,title=bad-pattern::'100%25'"
    )
    message = json.loads(
        cli("lint", f"@{write('paths', 'a,b.py')}", "--format", "lintrunner").stdout
    )
    assert (message["path"], message["line"], message["name"], message["severity"]) == (
        "a,b.py",
        1,
        "bad-pattern",
        "error",
    )
    cli("lint", "a,b.py", "--accept")
    write("a,b.py", '# moved\nskip_dict = {"test_a.py": ("100%",\n"x", "x")}')
    assert [f["rule"] for f in cli_json("lint", "a,b.py", status=1)["findings"]] == [
        "duplicate-entry"
    ]
    cli("lint", "a,b.py", "--fix", status=1)
    cli("lint", "a,b.py", "--fix")


def test_platform_takes_all_its_layers(skips):
    write(
        "win.py", 'skip_dict = {"test_a.py": ("test_w",), "test_never.py": ("test_n",)}'
    )
    write(
        "skiplist.yaml",
        "lists: {common: skips.py, win: win.py}\nplatforms: {linux: [common], win: [common, win]}",
    )
    assert [len(patterns("list", "--platform", p)) for p in ("linux", "win")] == [3, 5]
    lines = cli("export", "--platform", "win", "--as", "k").stdout.splitlines()
    assert lines == [
        "test_a.py\tnot test_x and not test_y and not test_w",
        "test_b.py\tnot test_x",
        "test_c.py\t",
        "test_e.py\t",
    ]
    assert "--platform" in cli("export", "--as", "k", status=2).stderr


@pytest.mark.slow
def test_export_of_3000_entries(here):
    write(
        "test_a.py",
        "class TestA: ...\nfor i in range(3010):\n    setattr(TestA, f'test_{i:04}', lambda self: None)\n",
    )
    write(
        "skips.py",
        f"skip_dict = {{'test_a.py': {[f'test_{i:04}' for i in range(3000)]}}}",
    )
    write("arguments", cli("export", "skips.py", "--as", "deselect").stdout)
    expression = cli("export", "skips.py", "--as", "k").stdout.strip()
    # On Windows, it is too long for a command line.
    write("k", f"-k\n{expression}")
    for arguments in (
        ["-k", expression] if os.name == "posix" else ["@k"],
        ["@arguments"],
    ):
        lines = pytest_run(
            "--collect-only", "-q", "test_a.py", *arguments
        ).stdout.splitlines()
        assert [x for x in lines if "::" in x] == [
            f"test_a.py::TestA::test_{i}" for i in range(3000, 3010)
        ]
