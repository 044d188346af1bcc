"""What a reason does to a verdict, and that the command offered for a held entry frees it."""

import json
import shlex
from pathlib import Path

import pytest
from project_files import cli, inventory, junit, write

import skiplist

pytestmark = pytest.mark.usefixtures("here")
PLATFORMS = "lists: {s: skips.txt}\nplatforms: {pvc: [s], bmg: [s], win-arc: [s]}\n"


def listed(reason, path="skips.txt", config=""):
    write(path, f"# {reason}\ntest_a.py::test_x\n\ntest_a.py::test_other\n")
    write("skiplist.yaml", config or f"lists: {{s: {path}}}\n")


def judged(*labels, **options):
    runs = [
        skiplist.read_results(
            junit(f"{x or 'run'}.xml", {"test_a::test_x": "passed"}), x
        )
        for x in labels or [""]
    ]
    return skiplist.check(
        skiplist.Project.load(), runs, complete=True, **options
    ).judgements[0]


@pytest.mark.parametrize(
    ("reason", "labels", "require", "verdict"),
    [
        ("Wrong sign", [""], [], "stale"),
        ("Too slow for CI", ["ci"], ["ci"], "kept"),
        ("Fails sometimes", [""], [], "unverified"),
        ("Fails on Windows", [""], [], "unverified"),
        ("Fails on Windows", ["pvc"], ["pvc"], "unverified"),
        ("Fails on Windows", ["win-arc"], [], "stale"),
        ("Fails on Windows and macOS", ["windows"], [], "unverified"),
        ("Fails on Windows and macOS", ["windows", "mac"], [], "stale"),
        ("Hangs on BMG", [""], [], "unverified"),
        ("Hangs on BMG", ["pvc"], [], "unverified"),
        ("Hangs on BMG", ["pvc"], ["pvc"], "stale"),
        ("BMG hang taking down the xdist worker", ["bmg"], [], "stale"),
        ("#13485", [""], [], "unverified"),
        ("See gh-710", ["pvc"], [], "stale"),
    ],
)
def test_with_no_platforms(reason, labels, require, verdict):
    listed(reason)
    assert judged(*labels, require=require).verdict == verdict


@pytest.mark.parametrize(
    ("reason", "labels", "verdict"),
    [
        ("Wrong sign", ["pvc"], "stale"),
        ("Fails on CI", ["pvc"], "stale"),
        ("Hangs on BMG", ["pvc"], "unverified"),
        ("Hangs on BMG", ["pvc", "bmg"], "stale"),
        ("Fails on Windows", ["pvc", "bmg"], "unverified"),
        ("Fails on Windows", ["pvc", "win-arc"], "stale"),
        ("Fails on macOS", ["pvc", "bmg", "win-arc"], "unverified"),
    ],
)
def test_what_is_named_is_needed_whatever_require_says(reason, labels, verdict):
    listed(reason, config=PLATFORMS + "require: [pvc]\n")
    assert judged(*labels).verdict == verdict


@pytest.mark.parametrize("path", ["skips/windows/a.txt", "skips_win32.txt"])
def test_the_names_around_a_list_are_read(path):
    listed("Wrong sign", path)
    assert "no result is known to be from Windows" in judged().why
    assert judged("windows").verdict == "stale"


def test_a_deliberate_entry_can_be_dead_but_one_for_another_system_cannot():
    listing = skiplist.read_results(inventory("i.txt", "test_a.py::test_other"))
    for reason, verdict in ("Too slow", "dead"), ("Fails on Windows", "unverified"):
        listed(reason)
        report = skiplist.check(skiplist.Project.load(), listing)
        assert report.judgements[0].verdict == verdict


@pytest.mark.parametrize(
    ("title", "labels", "verdict"),
    [
        ("Wrong sign", ["bug"], "stale"),
        ("Fails intermittently", [], "unverified"),
        ("Wrong sign", ["os: Windows"], "unverified"),
        ("Wrong sign", ["wontfix"], "kept"),
    ],
)
def test_a_cited_issue_is_read_where_it_is_given(title, labels, verdict):
    listed("#7")
    issue = {
        "number": 7,
        "state": "OPEN",
        "title": title,
        "labels": [{"name": x} for x in labels],
    }
    issues = skiplist.IssueStates(write("issues.json", json.dumps([issue])))
    assert judged(issues=issues).verdict == verdict


def test_a_teams_phrase_is_taken_from_the_configuration():
    listed(
        "Too slow, by OUR rule",
        config="lists: {s: skips.txt}\nreasons: {defect: [our rule]}",
    )
    assert judged().verdict == "stale"


@pytest.mark.parametrize("path", ["skips.txt", "my lists/skips.txt"])
@pytest.mark.parametrize(
    "reason",
    ["Too slow", "Fails on Windows", "Fails on CI", "Fails sometimes", "#13485"],
)
def test_a_held_entry_quotes_its_words_and_one_command_frees_it(reason, path):
    write(path, f"# {reason}\ntest_a.py::test_x\n\ntest_a.py::test_other\n")
    junit("run.xml", {"test_a::test_x": "passed"})
    output = cli("prune", path, "-r", "run.xml", "--complete").stdout
    assert reason in output and "test_x" in Path(path).read_text()
    commands = [
        shlex.split(x)
        for x in output.splitlines()
        if x.lstrip().startswith("skiplist ")
    ]
    (command,) = (words for words in commands if words[1] != "verify")
    cli(*command[1:])
    assert Path(path).read_text().split() == ["test_a.py::test_other"]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_an_entry_that_goes_on_the_users_word_is_listed_apart(form):
    listed("Fails in Docker")
    junit("run.xml", {"test_a::test_x": "passed"})
    options = "-r", "pvc=run.xml", "--require", "pvc", "--complete", "--format", form
    _, heading, rest = cli("prune", *options).stdout.lower().partition("on your word")
    assert heading and "fails in docker" in rest


@pytest.mark.parametrize(
    ("reason", "test", "verdict"),
    [
        ("Differs from the CPU; same on CUDA", "TestOps::test_x_xpu_float32", "stale"),
        ("Not implemented for XPU", "TestOpsXPU::test_x_xpu", "stale"),
        ("Wrong on CUDA", "TestOps::test_to_cuda", "unverified"),
        ("Wrong on CUDA", "TestOpsCPU::test_x_cpu_float32", "unverified"),
        ("Fails on CUDA 11.8", "TestOpsCUDA::test_x_cuda_float32", "unverified"),
        ("Fails with CUDA < 12", "TestOpsCUDA::test_x_cuda_float32", "unverified"),
        ("Wrong on ROCm", "TestOpsCUDA::test_x_cuda_float32", "unverified"),
        ("Wrong on some GPUs", "TestOpsCUDA::test_x_cuda_float32", "unverified"),
    ],
)
def test_a_generated_test_settles_its_kind_of_device(reason, test, verdict):
    skips = skiplist.load(write("skips.txt", f"# {reason}\ntest_a.py::{test}\n"))
    results = skiplist.read_results(junit("run.xml", {f"test_a.{test}": "passed"}))
    assert (
        skiplist.check(skips, results, complete=True).judgements[0].verdict == verdict
    )


ID = "test_a.py::test_x"
OTHER = "test_a.py::test_other"


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("s.txt", f"# These fail on Windows\n\n# Wrong sign\n{ID}", "unverified"),
        ("s.txt", f"# Flaky\n\n{OTHER}\n\n# Others\n\n{ID}", "stale"),
        ("s.txt", f"# Slow tests for CI\n\n{ID}", "stale"),
        ("s.txt", f"# Copyright The Linux Foundation\n\n{ID}", "stale"),
        ("s.txt", f"# skiplist: keep\n\n{ID}", "kept"),
        ("s.txt", f"# Hold an entry with `# skiplist: keep` above it\n\n{ID}", "stale"),
        ("s.py", f"# Only on Windows\nSKIPS = [\n{ID!r},\n]", "unverified"),
        ("s.py", f"SKIPS = [\n# Flaky\n\n{ID!r},\n]", "unverified"),
        (
            "s.py",
            "S = {\n# Flaky\n'test_a.py': (\n# Wrong sign\n'test_x',\n)}",
            "unverified",
        ),
        (
            "s.py",
            "S = {\n# Flaky\n'test_b.py': None,\n'test_a.py': ('test_x',)}",
            "stale",
        ),
        ("s.txt", f"# On Windows\n{OTHER}\n# {ID}y\n{ID}", "unverified"),
        ("s.txt", f"# On Windows\n{OTHER}\n\n# {ID}y\n{ID}", "stale"),
        ("s.txt", f"# skiplist: keep\n{OTHER}\n# {ID}y\n{ID}", "kept"),
        ("s.py", f"SKIPS = [\n# Too slow\n{OTHER!r},\n# 'test_y',\n{ID!r},\n]", "kept"),
        (
            "s.txt",
            f"# Too slow\n{OTHER}\n\n# Ditto\n{OTHER}2\n\n# Same as above\n{ID}",
            "kept",
        ),
        ("s.txt", f"# Too slow\n{OTHER}\n# Wrong sign\n{ID}", "stale"),
    ],
)
def test_what_is_said_above_an_entrys_own_reason(name, text, verdict):
    results = skiplist.read_results(junit("run.xml", {"test_a::test_x": "passed"}))
    report = skiplist.check(skiplist.load(write(name, text)), results, complete=True)
    assert report.judgements[-1].verdict == verdict


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("needs-triage", "stale"),
        ("Needs Owner", "stale"),
        ("module: deprecation", "stale"),
        ("module: random", "stale"),
        ("module: flaky-tests", "unverified"),
        ("skipped_windows", "unverified"),
        ("wontfix", "kept"),
        ("manual", "kept"),
        ("works as intended", "kept"),
    ],
)
def test_the_labels_of_a_skip_issue(label, verdict):
    body = f"How often: always\nCases:\n{ID}"
    issue = {
        "number": 1,
        "state": "OPEN",
        "title": "Wrong",
        "body": body,
        "labels": [{"name": label}],
    }
    skips = skiplist.load(write("issues.json", json.dumps([issue])))
    results = skiplist.read_results(junit("run.xml", {"test_a::test_x": "passed"}))
    assert (
        skiplist.check(skips, results, complete=True).judgements[0].verdict == verdict
    )


@pytest.mark.parametrize("ditto", ["Same as above", f"{ID}y"])
def test_a_reason_is_not_pruned_from_under_an_entry_that_shares_it(ditto):
    text = f"# Fails on Windows\n{ID}\n# {ditto}\n{OTHER}\n"
    write("skips.txt", text)
    junit("one.xml", {"test_a::test_x": "passed"})
    output = cli("prune", "skips.txt", "-r", "windows=one.xml", "--complete").stdout
    assert "line 4 takes its reason from it" in output
    assert Path("skips.txt").read_text() == text
    junit("both.xml", {"test_a::test_x": "passed", "test_a::test_other": "passed"})
    cli("prune", "skips.txt", "-r", "windows=both.xml", "--complete")
    assert Path("skips.txt").read_text() == ""


@pytest.mark.parametrize(
    "banner", ["# --- Failures ---", "### Crashes ###", "# Bugs \u2500\u2500\u2500"]
)
def test_a_banner_outlives_the_site_below_it(banner):
    write(
        "test_a.py",
        f"import pytest\n{banner}\n@pytest.mark.skip('bug')\ndef test_x(): pass\n",
    )
    cli("remove", "--code", "test_a.py", "test_x")
    assert f"{banner}\ndef" in Path("test_a.py").read_text(encoding="utf-8")
