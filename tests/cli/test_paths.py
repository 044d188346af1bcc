"""Paths as a Windows shell hands them over."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from project_files import cli, cli_json, junit, write

pytestmark = pytest.mark.usefixtures("here")


def patterns(*arguments, **options):
    return [e["pattern"] for e in cli_json(*arguments, **options)["entries"]]


def test_wildcards_are_expanded_in_paths_and_not_in_patterns():
    for name in "ab":
        write(
            f"skip_list_{name}.py",
            f"S = {{'test_{name}.py': ['test_{name}1']}}\nT = ['x']",
        )
        write(
            f"test_{name}.py",
            f"import pytest\n@pytest.mark.skip\ndef test_{name}1(): ...",
        )
        junit(f"runs/{name}.xml", {f"test_{name}::test_{name}1": "passed"})
    assert patterns("list", "skip_list_*.py:S", "--pattern", "test_*") == [
        "test_a1",
        "test_b1",
    ]
    assert patterns("list", "--code", "test_?.py") == ["test_a1", "test_b1"]
    results = cli_json("outcomes", f"bmg={Path('runs/*.xml')}")["results"]
    assert [(x["source"], x["platform"]) for x in results] == [
        ("runs/a.xml", "bmg"),
        ("runs/b.xml", "bmg"),
    ]
    assert "skip_list_b.py" in cli("init", "skip_list_*.py").stdout


def test_wildcards_that_fit_nothing_are_an_error():
    write("s.py", "S = ['test_a']")
    assert "skip_*.py: " in cli("lint", "skip_*.py", status=2).stderr
    assert "*.xml: " in cli("check", "s.py", "-r", "*.xml", status=2).stderr


@pytest.fixture
def far(here):
    """A folder on another drive. One in the checkout would need git, which Wine lacks."""
    if here.drive == Path(sys.prefix).drive:
        pytest.skip("needs Python and the temporary folder on different drives")
    with tempfile.TemporaryDirectory(dir=sys.prefix) as folder:
        yield Path(folder)


def test_a_list_on_another_drive(far):
    skips = write(far / "skips.py", "S = {'test_a.py': ['test_x', 'test_y']}\n")
    write(far / "test_a.py", "def test_x(): ...\ndef test_y(): assert False")
    junit("r.xml", {"test_a::test_x": "passed"})
    assert cli_json("list", skips)["entries"][0]["file"] == skips.as_posix()
    assert "['test_y']" in cli("prune", skips, "-r", "r.xml", "--diff").stdout
    cli("lint", skips, "--format", "github")
    write("skiplist.yaml", f"lists: {{s: '{skips}'}}\nhistory: nights")
    cli("record", "-r", "r.xml")
    assert cli("export", "--as", "deselect").stdout.count("test_a.py::") == 2
    cli("verify", "--prune")
    assert patterns("list") == ["test_y"]


def test_lists_on_two_drives_are_not_verified_at_once(far):
    for folder in (far, Path()):
        write(folder / "skips.py", "S = {'test_a.py': ['test_x']}\n")
        write(folder / "test_a.py", "def test_x(): ...")
    write("skiplist.yaml", f"lists: {{far: '{far / 'skips.py'}', near: skips.py}}")
    assert "on different drives" in cli("verify", status=2).stderr


@pytest.mark.parametrize("name", ["my runs/a b.xml", "runs (1)/é.xml", "plain/a.xml"])
def test_a_suggested_command_works_in_the_systems_shell(name):
    write("s.py", "S = ['test_a.py::test_x']")
    path = junit(name, {"test_a::test_x": "passed"})
    output = cli("check", "s.py", "-r", f"bmg={path}", status=1).stdout
    (command,) = re.findall(r"(?m)^  (skiplist prune .*)", output)
    subprocess.run(f'"{sys.executable}" -m {command}', shell=True, check=True)
    assert patterns("list", "s.py") == []
