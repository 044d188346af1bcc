import os

import pytest
from project_files import inventory, junit, pytest_run, write

import skiplist

A = "test_a.TestA::"
PLAIN = "class TestA:\n    def test_x(self): ...\n"
TWO = (
    "lists: {common: skip_list_common.py}\nplatforms: {pvc: [common], bmg: [common]}\n"
)


def listing(*rows, name="skip_list_common.py", key="test_a.py"):
    body = "".join(
        f"        {row}\n" if row[0] in '#"' else f'        "{row}",\n' for row in rows
    )
    return write(name, f'skip_dict = {{\n    "{key}": (\n{body}    ),\n}}\n')


def judged(*sources, name="skip_list_common.py", **options):
    """The judgement of the first entry. A source is a path or (path, platform[, version])."""
    skips = skiplist.load(name)
    every = [s if isinstance(s, tuple) else (s,) for s in sources]
    whole = skiplist.check(skips, [skiplist.read_results(*s) for s in every], **options)
    quick = skiplist.check(
        skips, [skiplist.read_results(*s, only=skips) for s in every], **options
    )
    assert quick.judgements == whole.judgements
    return whole.judgements[0]


@pytest.mark.parametrize(
    ("rows", "outcomes", "verdict", "why"),
    [
        (["test_x"], {"test_x": "passed"}, "stale", "1 pass"),
        (["TEST_X"], {"test_x": "passed"}, "stale", "1 pass, 0.10 s"),
        (["test_x"], {"test_x": "failed"}, "failing", "AssertionError: no"),
        (["test_x"], {"test_x": "skipped"}, "unverified", "skipped (not here)"),
        (["test_x"], {"test_x": "xfailed"}, "unverified", "proves nothing"),
        (["test_x"], {"test_y": "passed"}, "unverified", "no results"),
        (["test_x"], {"test_x": "passed", "test_x2": "failed"}, "partial", "test_x2"),
        (
            ["test_x"],
            {"test_x": "passed", "test_x2": "skipped"},
            "unverified",
            "test_x2",
        ),
        (["_x"], {"test_x": "passed"}, "unverified", "part of a name"),
        (["test_x"], {"test_x[1]": "passed"}, "unverified", "other parameters"),
        (["TestA"], {"test_x": "passed"}, "unverified", "part of a name"),
        (["test_a.py::"], {"test_x": "failed"}, "failing", "failed"),
        (["# skiplist: keep", "test_x"], {"test_x": "passed"}, "kept", "keep"),
        (['"test_x",  # skiplist: keep'], {"test_x": "failed"}, "kept", "keep"),
        (
            ["test_x", '"test_x",  # skiplist: keep'],
            {"test_x": "passed"},
            "kept",
            "copy",
        ),
        (
            ["# Fails randomly", "test_x"],
            {"test_x": "passed"},
            "unverified",
            "1 pass of the 10",
        ),
        (["# derandomize seed", "test_x"], {"test_x": "passed"}, "stale", "1 pass"),
        (["test_x or b"], {"test_x": "passed"}, "unverified", "neighbours"),
    ],
)
def test_one_run(here, rows, outcomes, verdict, why):
    listing(*rows)
    write("test_a.py", PLAIN)
    judgement = judged(junit("r.xml", {A + name: o for name, o in outcomes.items()}))
    assert judgement.verdict == verdict
    assert why in judgement.why


@pytest.fixture
def runs(here):
    listing("test_x")
    write("test_a.py", PLAIN)
    return junit("pass.xml", {A + "test_x": "passed"}), junit(
        "fail.xml", {A + "test_x": "failed"}
    )


def test_pass_and_failure(runs):
    good, bad = runs
    assert judged(good, bad).verdict == "flaky"
    assert judged((good, "bmg"), (bad, "pvc")).verdict == "partial"
    assert judged((good, "bmg"), (bad, "pvc"), require=["bmg"]).verdict == "partial"
    assert judged((good, "bmg"), require=["pvc"]).verdict == "unverified"


@pytest.mark.parametrize(
    ("failed", "passed", "verdict"),
    [
        ("2.14", "2.16.0.dev20261029+xpu", "stale"),
        ("2.16.0.dev20261029+xpu", "2.14", "failing"),
        ("2.14+git1", "2.14+git2", "flaky"),
        ("2.16.0.dev1", "2.16.0.dev2", "unverified"),
        ("", "2.16", "flaky"),
        ("2.14", "", "flaky"),
    ],
)
def test_one_pass_outweighs_only_a_lower_release(runs, failed, passed, verdict):
    assert judged((runs[0], "bmg", passed), (runs[1], "bmg", failed)).verdict == verdict


def test_an_earlier_pass_supersedes_nothing(here):
    listing("test_x")
    good = junit("p.xml", {A + "test_x": "passed"}, when="2026-01-01T00:00:00+00:00")
    bad = junit("f.xml", {A + "test_x": "failed"}, when="2026-02-01T00:00:00+00:00")
    assert judged((good, "bmg", "2.16"), (bad, "bmg", "2.14")).verdict == "failing"


def test_passes_are_counted_by_run(runs):
    good, _ = runs
    copy = write("copy.xml", good.read_text())
    assert judged(good, good, copy, min_passes=2).verdict == "unverified"
    assert (
        judged(good, junit("b.xml", {A + "test_x": "passed"}), min_passes=2).verdict
        == "stale"
    )


def test_slow_pass(here):
    listing("test_x")
    write("test_a.py", PLAIN)
    slow = junit("r.xml", {A + "test_x": "passed"}, seconds=301)
    assert "over half of the limit" in judged(slow).why
    assert judged(slow, timeout=700).verdict == "stale"


def test_part_of_a_name_needs_an_inventory_or_complete(here):
    listing("_x")
    good = junit("r.xml", {A + "test_x": "passed"})
    assert judged(good, complete=True).verdict == "stale"
    assert (
        judged((good, "bmg"), inventory("i.txt", "test_a.py::TestA::test_x")).verdict
        == "stale"
    )
    more = inventory("j.txt", "test_a.py::TestA::test_x", "test_a.py::TestA::test_x2")
    assert judged(good, more, complete=True).verdict == "unverified"
    assert judged(good, inventory("k.txt", "test_b.py::test_x")).verdict == "unverified"
    write("skiplist.yaml", "lists: {common: skip_list_common.py}\ncomplete: ['r.*']")
    assert judged(good).verdict == "stale"


def test_whole_name_is_a_part_if_the_file_has_a_longer_one(runs):
    write(
        "test_a.py",
        "class TestA:\n    def test_x(self): ...\n    def test_x_more(self): ...\n",
    )
    assert "test_x_more" in judged(runs[0], complete=True).why
    both = {A + "test_x": "passed", A + "test_x_more": "passed"}
    assert judged(junit("b.xml", both)).verdict == "stale"
    # A test that the source lacks shows that it is not all there is.
    assert (
        judged(junit("b.xml", both | {A + "test_x_xpu": "passed"})).step == "coverage"
    )


def test_whole_name_needs_its_file_or_a_word(runs):
    os.remove("test_a.py")
    assert judged(runs[0]).step == "coverage"
    assert judged(runs[0], complete=True).verdict == "stale"


def test_a_marker_that_an_entry_matches_is_out_of_sight(here):
    listing("gpu")
    write("test_a.py", "def test_gpu(): ...\n@pytest.mark.gpu\ndef test_big(): ...")
    run = junit("r.xml", {"test_a::test_gpu": "passed", "test_a::test_big": "failed"})
    assert "the marker gpu" in judged(run, complete=True).why


@pytest.mark.parametrize(
    ("fields", "value", "verdict"),
    [
        ("match: id", ["test_a.py::TestA::test_x"], "stale"),
        ("match: id", ["test_a.TestA.test_x"], "stale"),
        ("match: id", {"test_a.py": ["TestA::test_x"]}, "stale"),
        ("match: glob", ["test_a.py::TestA::test_x"], "stale"),
        ("match: id", ["TestA.test_x"], "unverified"),
        ("match: id", ["test_a.py::TestA"], "unverified"),
        ("match: id", {"test_a.py": ["test_x"]}, "unverified"),
        ("match: glob", ["test_a.py::*::test_x"], "unverified"),
        ("match: keyword", ["test_x"], "unverified"),
        ("keys: [class]", {"TestA": ["test_x"]}, "unverified"),
    ],
)
def test_only_a_full_id_is_its_own_coverage(here, fields, value, verdict):
    write("s.py", f"S = {value}")
    write("skiplist.yaml", f"lists: {{s: {{path: s.py, {fields}}}}}")
    run = junit("r.xml", {A + "test_x": "passed"})
    assert judged(run, name="s.py").verdict == verdict
    assert judged(run, name="s.py", complete=True).verdict == "stale"


@pytest.mark.parametrize(
    "test", ["::TestA::test_x", "__main__.TestA::test_x", "TestA::test_x"]
)
def test_a_failure_that_names_no_file_may_be_from_any(runs, test):
    assert (
        judged(
            runs[0],
            write("log", f"FAILED {test}")
            if test[0] == ":"
            else junit("b.xml", {test: "failed"}),
        ).verdict
        == "flaky"
    )
    write("test_b.py", PLAIN)
    assert judged(junit("b.xml", {test: "passed"})).verdict == "unverified"
    os.remove("test_b.py")  # now only one file can have been run as a script
    verdict = "stale" if test.startswith("__main__") else "unverified"
    assert judged(junit("b.xml", {test: "passed"})).verdict == verdict


def test_a_failure_with_no_platform_may_be_from_any(runs):
    listing("test_x", name="skip_list_win.py")
    assert judged((runs[0], "win"), name="skip_list_win.py").verdict == "stale"
    assert judged((runs[0], "win"), runs[1], name="skip_list_win.py").verdict == "flaky"


def test_a_short_streak_keeps_the_entry_on_a_platform_that_is_not_required(runs):
    sources = (
        (runs[0], "bmg"),
        (runs[1], "pvc", "2.16.dev1"),
        (runs[0], "pvc", "2.16.dev2"),
    )
    judgement = judged(*sources, require="bmg")
    assert judgement.verdict == "unverified"
    assert "on pvc: 1 failure, last on 2.16.dev1" in judgement.why
    assert "1 pass since, of the 10 needed" in judgement.why


def test_a_failure_in_the_log_beside_its_xml_is_the_same_failure(runs):
    def night(day, outcome):
        when = f"2026-01-{day:02}T00:00:00+00:00"
        junit(f"ci/{day}/r.xml", {A + "test_x": outcome}, when=when)

    night(1, "failed")
    write("ci/1/run.log", "FAILED test_a.py::TestA::test_x - no")
    for day in range(2, 12):
        night(day, "passed")
    assert judged("ci").verdict == "stale"
    write("ci/5/run.log", "FAILED test_a.py::TestA::test_x - only in the log")
    assert judged("ci").step == "order"


def test_a_failed_teardown_of_its_class_is_a_failure(runs):
    log = "test_x (test_a.TestA) ... ok\nERROR\nERROR: tearDownClass (test_a.TestA)\nOSError: x\nRan 1 test in 0.1s\nFAILED (errors=1)"
    judgement = judged(write("run.log", log))
    assert (judgement.verdict, "tearDownClass failed" in judgement.why) == (
        "failing",
        True,
    )


def test_whole_name_is_a_part_if_the_run_was_cut_short(runs):
    os.remove("test_a.py")
    cut = write(
        "cut.xml",
        runs[0].read_text().replace("</testsuite>", '<testcase time="0"/></testsuite>'),
    )
    assert "cut short" in judged(cut).why
    assert judged(cut, complete=True).verdict == "unverified"


def test_dead(here):
    listing("test_gone", "slow", "tests/unit")
    other = junit("r.xml", {A + "test_x": "passed"})
    assert judged(other, complete=True).verdict == "unverified"
    tests = skiplist.read_results(inventory("i.txt", "test_a.py::TestA::test_x"))
    report = skiplist.check(skiplist.load("skip_list_common.py"), tests)
    assert [j.verdict for j in report.judgements] == [
        "dead",
        "unverified",
        "unverified",
    ]
    assert not skiplist.prune(report).removed
    assert [e.pattern for e in skiplist.prune(report, dead=True).removed] == [
        "test_gone"
    ]
    write("skiplist.yaml", TWO)
    assert judged(("i.txt", "bmg")).verdict == "unverified"
    assert judged(("i.txt", "bmg"), ("i.txt", "pvc")).verdict == "dead"


def test_sibling_counts_only_its_own_platform(runs):
    listing("test_x", name="skip_list_win_bmg.py")
    for label, verdict in [
        ("bmg", "unverified"),
        ("", "unverified"),
        ("win-bmg", "stale"),
    ]:
        assert judged((runs[0], label), name="skip_list_win_bmg.py").verdict == verdict


def test_configured_platforms(runs):
    good, _ = runs
    write("skiplist.yaml", TWO)
    assert judged((good, "bmg")).verdict == "unverified"
    assert judged((good, "bmg"), require=["bmg"]).verdict == "stale"
    assert judged((good, "bmg"), (good, "pvc")).platforms == {
        "pvc": {"passed": 1},
        "bmg": {"passed": 1},
    }
    listing("test_x", name="stray.py")
    assert "on no platform" in judged((good, "bmg"), name="stray.py").why
    with pytest.raises(skiplist.ResultsError, match="pass.xml: which platform"):
        judged(good)
    with pytest.raises(skiplist.ConfigError, match="did you mean 'bmg'"):
        judged((good, "bgm"))


def test_jobs_name_the_platform(runs):
    write(
        "skiplist.yaml",
        TWO.replace("bmg: [common]", "bmg: {lists: [common], jobs: ['*-bmg-*']}"),
    )
    junit("ci/ut-bmg-1/r.xml", {A + "test_x": "passed"})
    assert judged("ci").platforms == {"bmg": {"passed": 1}}


@pytest.mark.parametrize(
    ("version", "verdict"),
    [("2.14.1", "stale"), ("2.15.0.dev1", "unverified"), ("", "unverified")],
)
def test_list_for_some_versions(runs, version, verdict):
    write(
        "skiplist.yaml", "lists: {old: {path: skip_list_common.py, versions: '<2.15'}}"
    )
    assert judged((runs[0], "", version)).verdict == verdict


def test_guards(here):
    write(
        "skips.py",
        'SKIP = []\nif WINDOWS:\n    SKIP += ["test_a.py::TestA::test_x"]\nelse:\n    SKIP += ["test_a.py::TestA::test_x"]\n',
    )
    good = junit("r.xml", {A + "test_x": "passed"})
    assert (
        "guards: {'WINDOWS': [PLATFORM]}"
        in judged((good, "linux"), name="skips.py").why
    )
    write(
        "skiplist.yaml",
        "lists: {s: {path: skips.py, guards: {WINDOWS: [win]}}}\nplatforms: {linux: [s], win: [s]}",
    )
    assert judged((good, "win"), name="skips.py").verdict == "stale"
    report = skiplist.check(
        skiplist.Project.load(), skiplist.read_results(good, "linux")
    )
    assert [e.line for e in skiplist.prune(report).removed] == [5]


@pytest.mark.parametrize(
    ("outcome", "verdict"),
    [
        ("passed", "stale"),
        ("[XPASS(strict)] x", "stale"),
        ("xfailed", "failing"),
        ("failed", "failing"),
    ],
)
def test_expected_failures(here, outcome, verdict):
    write("x.py", 'XFAIL = {"test_a.py::TestA::test_x": "broken"}')
    write("skiplist.yaml", "lists: {x: {path: x.py, action: xfail}}")
    assert (
        judged(junit("r.xml", {A + "test_x": outcome}), name="x.py").verdict == verdict
    )


def test_nothing_is_pruned_on_a_guess(here):
    write(
        "rock.py", 'skip = {"common": {"a": ["test_x"]}, "gfx950": {"a": ["test_x"]}}'
    )
    good = junit("r.xml", {A + "test_x": "passed"})
    why = judged(good, name="rock.py").why
    assert "keys: [platform, label], match: keyword" in why
    line = why.partition("skiplist.yaml: ")[2].removesuffix(".")
    pasted = line[:-1] + ", platforms: {gfx950: [skip], gfx90a: [skip]}}"
    results = skiplist.read_results(good, "gfx950")
    write("skiplist.yaml", pasted)
    assert not skiplist.check(skiplist.Project.load(), results, complete=True).stale
    write("skiplist.yaml", pasted.replace("draft: true, ", ""))
    report = skiplist.check(skiplist.Project.load(), results, complete=True)
    assert [e.key for e in report.stale] == ["gfx950:a"]


def test_results_read_for_one_list_judge_no_other(here):
    skips = skiplist.load(listing("test_x", "test_z"))
    tests = inventory("i.txt", *(f"test_a.py::test_{x}" for x in "xyz"))
    results = skiplist.read_results(tests, only=skips)
    with pytest.raises(skiplist.ResultsError, match="'test_y'.*only="):
        skiplist.check(skips.add("test_a.py", "test_y"), results)
    with pytest.raises(skiplist.ResultsError, match="only="):
        skiplist.export(skips.add("test_a.py", "test_y"), "deselect", results=results)
    with pytest.raises(skiplist.ResultsError, match="only="):
        skiplist.add_failures(skips, results)
    assert skiplist.check(skips.remove("test_x"), results).counts == {"unverified": 1}


SUITE = """
    class Mixin:
        def test_shared(self): pass

    class TestA(Mixin):
        def test_one_fast(self): pass
        def test_other(self): pass

    class TestB:
        def test_two_fast(self): pass
        def test_made(self):
            def test_helper(): pass

    def test_alone(): pass
"""


@pytest.mark.parametrize(
    ("pattern", "narrowed", "whole"),
    [
        ("test_two_fast", "unverified", "unverified"),
        ("test_alone", "unverified", "unverified"),
        ("_fast", "unverified", "unverified"),
        ("test_made_xpu_float32", "unverified", "dead"),
        ("test_other_xpu_float32", "dead", "dead"),
        ("test_helper", "dead", "dead"),
        ("_shared", "stale", "stale"),
        ("_one_", "stale", "stale"),
    ],
)
def test_listing_of_one_class_is_no_inventory_of_the_others(
    here, pattern, narrowed, whole
):
    write("test_a.py", SUITE)
    listing(pattern)
    passed = junit(
        "r.xml", {A + "test_one_fast": "passed", A + "test_shared": "passed"}
    )
    for target, verdict in ("test_a.py::TestA", narrowed), ("test_a.py", whole):
        write("i.txt", pytest_run("--collect-only", "-q", target).stdout)
        assert judged(passed, "i.txt").verdict == verdict


def test_listing_of_one_test_shows_no_other_to_be_dead(here):
    write("test_a.py", SUITE)
    write("s.py", 'S = {"test_a.py::TestA::test_other": "hangs"}\n')
    tests = pytest_run("--collect-only", "-q", "test_a.py::TestA::test_shared").stdout
    judgement = judged(write("i.txt", tests), name="s.py")
    assert judgement.verdict == "unverified"
    assert "the listing lacks TestA::test_other" in judgement.why
