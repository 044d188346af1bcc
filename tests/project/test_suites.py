"""Several suites on one platform, and lists in several folders."""

import runpy

import pytest
from project_files import cli, cli_json, copy_tree, junit, pytest_run, write

import skiplist

LISTS = "lists: {common: skips.py, win: skips_win.py, long: long/skips.py}\n"


@pytest.fixture
def suites(here):
    write(
        "skiplist.yaml", LISTS + "platforms: {a: {suites: [[common, win], [long]]}}\n"
    )
    write("skips.py", 'skip_dict = {"test_a.py": ("test_x",), "test_b.py": None}\n')
    write("skips_win.py", 'skip_dict = {"test_a.py": ("test_y",)}\n')
    write("long/skips.py", 'skip_dict = {"test_a.py": ("test_x2",)}\n')
    for name in ("test_a.py", "test_b.py", "long/test_a.py"):
        write(name, "def test_x(): ...\ndef test_x2(): ...\ndef test_y(): ...\n")


def rules():
    return [finding.rule for finding in skiplist.lint(skiplist.Project.load())]


def test_a_namesake_in_another_folder_is_another_file(suites):
    assert rules() == []
    write("skiplist.yaml", LISTS + "platforms: {a: [common, win, long]}\n")
    assert rules() == []
    write("long/skips.py", 'skip_dict = {"../test_a.py": ("test_x2",)}\n')
    assert rules() == ["redundant-entry"]


def test_an_overlay_may_write_its_keys_from_the_folder_of_its_base(suites):
    write(
        "skiplist.yaml",
        "lists: {common: skips.py, win: ci/win.py}\nplatforms: {a: [common, win]}",
    )
    write("ci/win.py", 'skip_dict = {"test_a.py": ("test_x2", "test_y")}\n')
    assert [e["pattern"] for e in cli_json("prune", "--unused")["removed"]] == [
        "test_x2"
    ]


def test_the_plugin_applies_each_suite_to_its_own_files(suites):
    output = pytest_run(
        "--skiplist=skiplist.yaml", "-v", "--import-mode=importlib"
    ).stdout
    assert [line.split()[0] for line in output.splitlines() if " SKIPPED" in line] == [
        "long/test_a.py::test_x2", "test_a.py::test_x", "test_a.py::test_x2", "test_a.py::test_y",
    ]  # fmt: skip


def test_export_keeps_namesakes_apart(suites):
    export = "export", "--platform", "a", "--as", "k"
    assert cli(*export).stdout.splitlines() == [
        "test_a.py\tnot test_x and not test_y", "test_b.py\t", "long/test_a.py\tnot test_x2",
    ]  # fmt: skip
    assert "name the list of one" in cli(*export, "--key", "test_a.py", status=2).stderr
    assert cli(*export, "long", "--key", "test_a.py").stdout == "not test_x2\n"


def test_a_failure_goes_to_the_suite_of_its_file(suites):
    write("long/test_new.py")
    tests = "long.test_a::test_l", "test_a::test_m", "long.test_new::test_n"
    added = cli_json("add", "-r", junit("run.xml", dict.fromkeys(tests, "failed")))[
        "added"
    ]
    assert sorted((e["pattern"], e["file"], e["key"]) for e in added) == [
        ("test_l", "long/skips.py", "test_a.py"),
        ("test_m", "skips_win.py", "test_a.py"),
        ("test_n", "long/skips.py", "test_new.py"),
    ]


def test_an_emptied_key_of_a_second_base_still_runs(suites):
    write(
        "long/skips.py", 'skip_dict = {"test_a.py": ("test_x2",), "test_c.py": None}\n'
    )
    cli("remove", "long", "test_x2")
    assert runpy.run_path("long/skips.py")["skip_dict"] == {
        "test_a.py": None,
        "test_c.py": None,
    }


@pytest.mark.parametrize("named", [(), ("common",), ("win",)])
@pytest.mark.parametrize("value", ['("test_y",)', '["test_y"]', "None"])
def test_fix_lets_a_runner_join_the_layers(suites, named, value):
    write("skips_win.py", f'skip_dict = {{"test_b.py": {value}}}\n')
    cli("lint", "--fix", status=1)
    assert runpy.run_path("skips.py")["skip_dict"]["test_b.py"] is None
    cli("lint", "--fix", "--select", "none-extended", *named, status=1)
    base, overlay = (
        runpy.run_path(name)["skip_dict"] for name in ("skips.py", "skips_win.py")
    )
    base["test_b.py"] += overlay["test_b.py"]
    assert list(base["test_b.py"]) == ["test_y"] * (value != "None") and rules() == []


def test_init_makes_one_platform_of_a_machine(corpus, here):
    for path in copy_tree(corpus / "torch-xpu-ops", here).rglob("skiplist.yaml"):
        path.unlink()
    cli("init")
    platforms = skiplist.Project.load().platforms
    assert "dist" not in platforms and not any("extended" in name for name in platforms)
    assert platforms["win-bmg"].suites == [
        ["common", "win", "win_bmg"], ["extended_common", "extended_win", "extended_win_bmg"], ["dist"],
    ]  # fmt: skip
