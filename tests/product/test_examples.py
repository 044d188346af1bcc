"""The example project, the maintenance script and the workflow do what they say."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from project_files import cli, cli_json, copy_tree, git, pytest_run, python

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
def test_workflow_steps_verify_and_prune(here):
    jobs = yaml.safe_load((EXAMPLES / "prune-skips.yml").read_text())["jobs"]
    checkout = copy_tree(EXAMPLES / "vectors", here / "test")
    # This machine stands in for each platform.
    config = checkout / "skiplist.yaml"
    config.write_text(config.read_text().replace("win32", "linux"))
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add tests"]):
        git(*arguments, cwd=checkout)

    def run(job, title, **variables):
        (step,) = (step for step in jobs[job]["steps"] if step.get("name") == title)
        variables |= {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(here),
            "GITHUB_STEP_SUMMARY": str(here / "summary.md"),
        }
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        subprocess.run(command, cwd=checkout, env=os.environ | variables, check=True)

    for row in jobs["verify"]["strategy"]["matrix"]["include"]:
        run("verify", "Run the skipped tests", PLATFORM=row["platform"])
    run("prune", "Prune")
    assert "test_sparse_float" in (here / "summary.md").read_text().replace("\\", "")
    patch = git("diff", cwd=checkout).stdout.decode()
    assert '-        "test_sparse_float",' in patch
    assert '-        "test_sparse_ragged",' not in patch
