"""The commands on real lists and real reports."""

import shutil
import subprocess

import pytest
from project_files import cli, cli_json, copy_tree, junit, write

import skiplist

COMMON = "skip_list_common.py"


@pytest.fixture
def xpu(corpus, here):
    return copy_tree(corpus / "torch-xpu-ops", here)


@pytest.mark.parametrize("configured", [True, False])
def test_the_seven_sparse_entries(corpus, xpu, configured):
    sparse, before = corpus / "bmg-sparse", (xpu / COMMON).read_bytes()
    require = ["--require", "bmg"] if configured else []
    if configured:
        assert (
            "--require bmg"
            in cli("prune", COMMON, "-r", f"bmg={sparse}/passed.xml").stdout
        )
    else:
        (xpu / "skiplist.yaml").unlink()
    for name, cause in [
        ("skipped", "skipped (not supported)"),
        ("collect-error", "no attribute 'test_cuda_empty'"),
    ]:
        assert (
            cause
            in cli("check", COMMON, "-r", f"bmg={sparse}/{name}.xml", *require).stdout
        )
        cli("prune", COMMON, "-r", f"bmg={sparse}/{name}.xml", *require)
    assert (xpu / COMMON).read_bytes() == before
    skips = skiplist.load(COMMON)
    report = skiplist.check(
        skips,
        skiplist.read_results(sparse / "passed.xml", platform="bmg"),
        require=require[1:],
        complete=True,
    )
    assert skips.remove(report.stale).text == (sparse / "after.py").read_text()
    cli("prune", COMMON, "-r", f"bmg={sparse}/passed.xml", *require)
    assert (xpu / COMMON).read_bytes() == before
    cli("prune", COMMON, "-r", f"bmg={sparse}/passed.xml", *require, "--complete")
    assert (xpu / COMMON).read_bytes() == (sparse / "after.py").read_bytes()


def test_the_seven_sparse_entries_in_a_list_that_stands_alone(corpus, here):
    sparse = corpus / "bmg-sparse"
    write(COMMON).write_bytes((corpus / "torch-xpu-ops" / COMMON).read_bytes())
    cli("prune", COMMON, "-r", f"bmg={sparse}/passed.xml", "--complete")
    assert (here / COMMON).read_bytes() == (sparse / "after.py").read_bytes()


def test_only_what_is_not_for_the_xpu_or_is_slow_is_kept(xpu):
    lists = skiplist.load_all([xpu, xpu / "extended"])
    results = skiplist.read_results(junit("r.xml", {"other::test_x": "passed"}), "pvc")
    kept = [
        judgement.entry.reason
        for skips in (lists[0].project, lists[-1].project)
        for judgement in skiplist.check(skips, results).judgements
        if judgement.verdict == "kept"
    ]
    words = (
        "deprecated",
        "not applicable",
        "CUDA-only",
        "CUDA-specific",
        "CUDA specific",
        "CPU-only",
    )
    others = [x for x in kept if not any(word in x for word in words)]
    assert len(kept) - len(others) == 35
    assert len(others) == 7 and all(x.startswith("Slow test") for x in others)


def test_lint_finds_the_known_defects(xpu):
    for name in (xpu / "test-files.txt").read_text().split():
        write(name)
    rows = [
        line.split("\t")[:3]
        for line in (xpu / "defects.tsv").read_text().splitlines()[1:]
    ]
    findings = cli_json("lint", ".", "extended", status=1)["findings"]
    assert sorted([f["file"], str(f["line"]), f["rule"]] for f in findings) == sorted(
        rows
    )
    assert not any(
        f["fixable"]
        for f in cli_json("lint", ".", "extended", "--fix", status=1)["findings"]
    )
    assert cli("lint", ".", "extended", "--diff").stdout == ""


def test_therock_lacks_a_comma(corpus):
    findings = cli_json("lint", corpus / "other/therock_generic.py", status=1)[
        "findings"
    ]
    assert [f["line"] for f in findings if f["rule"] == "missing-comma"] == [302]


def test_riscv_log(corpus, here):
    log = corpus / "reports/riscv64-log.txt"
    write("run_test.py", 'OTHER = ["a"]\nRISCV64_BLOCKLIST = [\n    "test_jit",\n]\n')
    write(
        "skiplist.yaml",
        """
        lists: {riscv: {path: run_test.py, variable: RISCV64_BLOCKLIST, match: file}}
        platforms:
          x86: []
          riscv64: {lists: [riscv], when: 'platform_machine == "riscv64"'}
    """,
    )
    result = cli_json("outcomes", log)["results"][0]
    assert (result["platform"], result["version"]) == ("riscv64", "2.13.0a0+git1449fa4")
    assert "inductor/test_foreach skips the whole file" in cli("add", "-r", log).stdout
    assert [e["pattern"] for e in cli_json("list")["entries"]] == [
        "test_jit",
        "inductor/test_foreach",
    ]


def test_skip_issue(corpus, here):
    before = (corpus / "reports/skip-issue.md").read_bytes()
    issue = here / "issue.md"
    issue.write_bytes(before)
    (entry,) = cli_json("list", issue)["entries"]
    row = cli("export", issue, "--as", "cases").stdout.split()[1].encode()
    cli("prune", issue, "-r", junit("r.xml", {entry["pattern"]: "passed"}))
    assert (
        issue.read_bytes()
        == before.replace(b"\n" + row + b"\n", b"\n~~" + row + b"~~\n")
        != before
    )
    cli("add", issue, "-r", junit("f.xml", {"pkg.test_a.TestA::test_x": "failed"}))
    assert (
        cli("export", issue, "--as", "cases").stdout
        == "Cases:\nop_ut,pkg.test_a.TestA,test_x\n"
    )


def test_run_without_results(corpus, xpu):
    done = cli(
        "prune", COMMON, "-r", f"bmg={corpus}/reports/run-without-results.txt", status=2
    )
    assert "holds no test results" in done.stderr


@pytest.mark.skipif(
    not (shutil.which("cmake") and shutil.which("g++")), reason="needs CMake and g++"
)
def test_ctest_crashes(corpus, here):
    summary = corpus / "reports/ctest-segfaults.txt"
    crashes = [line.split()[2] for line in summary.read_text().splitlines()]
    others = [crashes[0] + "2", "X" + crashes[1], "Other.Test"]
    write("skips.py", "SKIPS = []\n")
    write(
        "skiplist.yaml",
        "lists: {cu: {path: skips.py, match: id}}\nplatforms: {cuda12.4: [cu], rocm: []}",
    )
    cli("add", "-r", f"cuda12.4={summary}")
    tests = "".join(f"add_test({name} true)\n" for name in crashes + others)
    write("CTestTestfile.cmake", tests)
    write(
        "t.cc",
        "#include <gtest/gtest.h>\n"
        + "".join(f"TEST({n.replace('.', ',')}) {{}}\n" for n in crashes + others),
    )
    if subprocess.run(
        ["g++", "t.cc", "-lgtest", "-lgtest_main", "-pthread"], capture_output=True
    ).returncode:
        pytest.skip("needs GoogleTest")
    for platform, expected in [("cuda12.4", others), ("rocm", crashes + others)]:
        regex, names = (
            cli("export", "--platform", platform, "--as", f).stdout.strip()
            for f in ("ctest", "gtest")
        )
        for command in (["ctest", "-E", regex], ["./a.out", f"--gtest_filter={names}"]):
            log = write("run.log", subprocess.check_output(command, text=True))
            assert sorted(r.test for r in skiplist.read_results(log)) == sorted(
                expected
            )
