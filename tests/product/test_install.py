"""The README's command works as a new user gets it: cloned, or installed elsewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from project_files import git, posix

pytestmark = [pytest.mark.slow, posix]


ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
COMMAND = re.findall(r".*\.venv/bin/skiplist prune.*", README)[0]
PATCH = re.findall(r"```diff\n(.*?)```", README, re.DOTALL)[0]


def run(*command, **options):
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=900, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def origin(tmp_path):
    """A repository of the working tree, whose lists were committed after its results."""
    origin = tmp_path / "origin"
    junk = shutil.ignore_patterns("__pycache__")
    for folder in ("skiplist", "examples"):
        shutil.copytree(ROOT / folder, origin / folder, ignore=junk)
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, origin)
    git("init", cwd=origin)
    git("add", ".", ":!examples/vectors/skip_list_*", cwd=origin)
    git("commit", "-m", "Add results", date="2020-01-01T00:00:00Z", cwd=origin)
    git("add", ".", cwd=origin)
    git("commit", "-m", "Add lists", date="2021-01-01T00:00:00Z", cwd=origin)
    return origin


def test_readme_command_in_a_fresh_clone(origin, tmp_path):
    clone = tmp_path / "clone"
    git("clone", origin, clone)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    assert PATCH in run("bash", "-c", COMMAND, cwd=clone, env=environment)
    if sys.platform == "linux":
        command = re.findall(r".*\.venv/bin/skiplist verify.*", README)[0]
        patch = re.findall(r"```diff\n(.*?)```", README, re.DOTALL)[1]
        assert patch in run("bash", "-c", f"{command}; [ $? = 1 ]", cwd=clone)
    assert git("status", "--porcelain", cwd=clone).stdout == b""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, origin, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    programs = tmp_path / "venv/bin"
    requirement = f"git+{origin.as_uri()}"
    if source == "wheel":
        run(programs / "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, origin)
        (requirement,) = tmp_path.glob("skiplist-*.whl")
    run(programs / "pip", "install", "-q", "--no-compile", requirement)
    work = tmp_path / "work"
    shutil.copytree(origin / "examples", work / "examples")
    shutil.rmtree(origin)

    arguments = shlex.split(COMMAND.rpartition("/bin/skiplist ")[2])
    assert PATCH in run(programs / "skiplist", *arguments, cwd=work)
    arguments.remove("--diff")
    page = run(programs / "skiplist", *arguments, "--format", "html", cwd=work)
    assert "<html" in page
    assert "test_sparse_float" in page
    pruned = work / "examples/vectors/skip_list_common.py"
    assert "test_sparse_float" not in pruned.read_text()
    assert list(tmp_path.glob("venv/lib/*/site-packages/skiplist/py.typed"))
