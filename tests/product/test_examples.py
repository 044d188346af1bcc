"""The example project, the maintenance script and the workflow do what they say."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from project_files import cli, cli_json, copy_tree, git, pytest_run, python, write

import skiplist

EXAMPLES = Path(__file__).parents[2] / "examples"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses the linux overlay")


@pytest.fixture
def vectors(here):
    return copy_tree(EXAMPLES / "vectors", here)


def patterns():
    return {entry.pattern for entry in skiplist.Project.load().entries}


def test_verdicts(vectors):
    entries = cli_json("check", "-r", "results", status=1)["entries"]
    assert {entry["pattern"]: entry["verdict"] for entry in entries} == {
        "test_sparse_float": "stale",
        "test_sparse_complex": "stale",
        "test_sparse_ragged": "failing",
        "test_long_vectors": "unverified",
        "test_median": "partial",
        "test_variance": "unverified",
        "test_line_ends": "partial",
        "test_ignores_case": "kept",
        "test_separator": "failing",
    }


@on_linux
def test_sample_results_agree_with_a_real_run(vectors):
    def outcomes(path):
        return {result.test: result.outcome for result in skiplist.read_results(path)}

    pytest_run("--junitxml=real.xml")
    assert outcomes("real.xml") == outcomes("results/nightly-linux")


@on_linux
def test_runner_passes_before_and_after_pruning(vectors):
    before = python("-B", "run_tests.py", "linux")
    cli("prune", "-r", "results", "--complete", "--narrow")
    after = python("-B", "run_tests.py", "linux")
    assert (before.returncode, after.returncode) == (0, 0), before.stdout + after.stdout
    assert "1 passed, 5 deselected" in before.stdout
    assert "5 passed, 1 deselected" in after.stdout


def test_script_writes_only_when_asked(vectors):
    script, before = EXAMPLES / "remove_matching.py", patterns()
    assert '-        "test_sparse_ragged",' in python(script, ".", "SPARSE").stdout
    assert patterns() == before
    assert python(script, ".", "SPARSE", "--write").returncode == 0
    assert patterns() == {pattern for pattern in before if "sparse" not in pattern}


def test_script_spares_kept_entries(vectors):
    done = python(EXAMPLES / "remove_matching.py", ".", "case-sensitive", "--write")
    assert (done.returncode, done.stdout) == (0, "")
    assert "test_ignores_case" in patterns()


@on_linux
@pytest.mark.slow
def test_the_workflow_keeps_a_history_and_one_pull_request(here, github):
    jobs = yaml.safe_load((EXAMPLES / "prune-skips.yml").read_text())["jobs"]
    config = copy_tree(EXAMPLES / "vectors", here / "origin/test") / "skiplist.yaml"
    # This machine stands in for each platform.
    config.write_text(
        config.read_text().replace("win32", "linux") + "history: history\n"
    )
    for arguments in (
        ["init", "-b", "main"],
        ["add", "."],
        ["commit", "-m", "Add tests"],
    ):
        git(*arguments, cwd=here / "origin")

    def run(job, temp, **variables):
        """The steps that are commands, in a new clone."""
        clone = temp / (job + variables.get("PLATFORM", ""))
        git("clone", here / "origin", clone)
        # gh looks for a remote on GitHub, which git may not reach.
        git("remote", "add", "github", "https://github.com/acme/shop", cwd=clone)
        variables |= {k: v for k, v in jobs[job]["env"].items() if "$" not in v}
        variables |= {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(temp),
            "GITHUB_STEP_SUMMARY": str(temp / "summary.md"),
            "GIT_ALLOW_PROTOCOL": "file",
        }
        for step in jobs[job]["steps"]:
            if "run" in step and step["name"] != "Install":
                command = ["bash", "-eo", "pipefail", "-c", step["run"]]
                subprocess.run(
                    command, cwd=clone / "test", env=os.environ | variables, check=True
                )

    def night(number, *platforms):
        for platform in platforms:
            run("verify", here / f"night-{number}", PLATFORM=platform)
        run("prune", here / f"night-{number}")
        return [pull["state"] for pull in github.pulls]

    def patch():
        return git("diff", "main", "prune-skips", cwd=here / "origin").stdout.decode()

    # The common list needs both platforms, whose results come on different nights.
    assert night(1, "linux") == []
    assert night(2, "windows") == ["OPEN"]
    assert '-        "test_sparse_float",' in patch()
    assert '-        "test_sparse_ragged",' not in patch() and "history" not in patch()
    assert night(3, "linux") == ["OPEN"]
    assert "2 passes, 0 failures" in github.pulls[0]["body"]

    write(here / "origin/test/conftest.py", "def pytest_runtest_call(): 1 / 0\n")
    git("add", ".", cwd=here / "origin")
    git("commit", "-m", "Break the tests", cwd=here / "origin")
    assert night(4, "linux", "windows") == ["CLOSED"]
    recorded = git(
        "ls-tree", "--name-only", "skip-history", cwd=here / "origin"
    ).stdout.split()
    assert len(recorded) == 5
