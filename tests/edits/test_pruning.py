import ast

import pytest
from project_files import cli, inventory, junit, write

import skiplist

A = "test_a.TestA::"


@pytest.fixture
def project(here):
    write(
        "skiplist.yaml",
        """
        lists: {common: common.py, win: win.py, arc: arc.py}
        platforms: {linux: [common], win: [common, win], win-arc: [common, win, arc]}
    """,
    )
    write(
        "common.py",
        'skip_dict = {\n    "test_a.py": (\n        # hangs #7\n        "test_x",\n    ),\n    "test_b.py": None,\n}\n',
    )
    for name in ("win.py", "arc.py"):
        write(name, "skip_dict = {}\n")
    return skiplist.Project.load()


def results(**by_platform):
    return [
        skiplist.read_results(
            junit(f"{p}.xml", {A + t: o for t, o in outcomes.items()}),
            p.replace("_", "-"),
        )
        for p, outcomes in by_platform.items()
    ]


def entries(changes):
    return {
        name: [(e.key, e.pattern, e.reason) for e in s.entries]
        for name, s in changes.after.lists.items()
        if s.entries
    }


GOOD, BAD = {"test_x": "passed"}, {"test_x": "failed"}
X = [("test_a.py", "test_x", "hangs #7")]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ({"linux": GOOD, "win": GOOD, "win_arc": BAD}, {"arc": X}),
        ({"linux": GOOD, "win": BAD, "win_arc": BAD}, {"win": X}),
        ({"linux": GOOD, "win_arc": BAD}, {"win": X}),  # unproven on win
        ({"linux": BAD, "win": GOOD, "win_arc": GOOD}, {"common": X}),
        ({"win": GOOD, "win_arc": BAD}, {"common": X}),
    ],
)
def test_narrow_moves_an_entry(project, runs, expected):
    changes = skiplist.prune(
        skiplist.check(project, results(**runs), require=["win"], complete=True),
        narrow=True,
    )
    assert entries(changes) == expected
    assert not changes.findings


def test_narrow_rewrites_a_pattern(project):
    run = {
        "test_x": "passed",
        "test_x1": "failed",
        "test_x2": "skipped",
        "test_x3": "passed",
    }
    report = skiplist.check(
        project,
        results(linux=run, win=run, win_arc=run | {"test_x3": "skipped"}),
        complete=True,
    )
    kept = entries(skiplist.prune(report, narrow=True))["common"]
    assert kept == [("test_a.py", f"test_x{n}", "hangs #7") for n in (1, 2, 3)]
    assert not skiplist.prune(report).removed


def test_narrow_needs_to_know_all_that_a_pattern_covers(here):
    skips = skiplist.load(write("s.py", 'skip_dict = {"test_a.py": ("_x",)}\n'))
    run = results(p={"test_x1": "passed", "test_x2": "failed"})
    changes = skiplist.prune(skiplist.check(skips, run), narrow=True)
    assert not changes.removed
    assert "add an inventory" in changes.notes[0]
    listed = skiplist.read_results(
        inventory("i.txt", *(f"test_a.py::TestA::test_x{n}" for n in (1, 2, 3)))
    )
    changes = skiplist.prune(skiplist.check(skips, [*run, listed]), narrow=True)
    assert [e.pattern for e in changes.added] == ["test_x2", "test_x3"]


@pytest.mark.parametrize(
    ("other", "patterns"), [("test_z", ["test_y"]), ("test_y_too", ["TestA"])]
)
def test_narrowing_a_class_skips_no_test_of_another(here, other, patterns):
    write("s.py", 'skip_dict = {"test_a.py": ("TestA",)}\n')
    run = {A + "test_x": "passed", A + "test_y": "failed"}
    junit(
        "r.xml",
        run | {f"test_a.TestB::{other}": "passed", "test_b.T::test_y": "passed"},
    )
    cli("prune", "s.py", "-r", "r.xml", "--complete", "--narrow")
    assert [entry.pattern for entry in skiplist.load("s.py").entries] == patterns


def test_an_entry_that_cannot_be_narrowed_holds_up_no_other(here):
    write("s.py", 'S = ["_x", "test_z"]\nif WIN:\n    S.append("_y")\n')
    write(
        "skiplist.yaml",
        "lists: {s: {path: s.py, match: keyword}}\nplatforms: {win: [s]}\nguards: {WIN: [win]}",
    )
    run = {
        "test_x1": "passed",
        "test_x2": "failed",
        "test_y1": "passed",
        "test_y2": "failed",
    }
    runs = results(win=run | {"test_z": "passed"})
    report = skiplist.check(skiplist.Project.load(), runs, complete=True)
    changes = skiplist.prune(report, narrow=True)
    assert [e.pattern for e in changes.after.entries] == ["test_x2", "_y"]
    assert changes.notes[0].startswith(
        "_y is not narrowed: no literal of this list is under `WIN`"
    )


def test_prune_names_the_issues_that_can_close(project):
    changes = skiplist.prune(
        skiplist.check(project, results(linux=GOOD), require=["linux"], complete=True)
    )
    assert changes.uncited_issues == ["#7"]
    assert [text for _, text in changes.deleted_comments] == ["# hangs #7"]


def test_failures_go_to_the_narrowest_list(project):
    everywhere = {
        "test_x": "Old",
        "test_all": "KeyError: 0x7f00aa00bb00",
        "test_all2": "KeyError: 0x7f00aa00cc00",
    }
    runs = results(
        linux=everywhere,
        win={"test_win": "OSError"},
        win_arc={"test_win": "OSError", "test_arc": "skiplist: keep"},
    )
    changes = skiplist.add_failures(project, runs, issue="9")
    assert entries(changes) == {
        "common": [
            *X,
            *(
                ("test_a.py", t, "KeyError: 0x...\n#9")
                for t in ("test_all", "test_all2")
            ),
        ],
        "win": [("test_a.py", "test_win", "OSError\n#9")],
        "arc": [("test_a.py", "test_arc", "skiplist keep\n#9")],
    }
    assert not any(entry.keep for entry in changes.added)
    assert not skiplist.add_failures(changes.after, runs).added


def test_failure_that_k_cannot_name(project):
    runs = results(linux={"test_id[a b]": "failed", "test_id[a c]": "passed"})
    changes = skiplist.add_failures(project["common"], runs)
    assert [e.pattern for e in changes.added] == ["test_id[a"]
    assert changes.notes == (
        "test_id[a also skips 1 passing test: test_a.TestA::test_id[a c]",
    )


def test_failures_that_are_left_out(project):
    issue = skiplist.load(write("issue.md", "Cases:\nop_ut,test_a.TestA,test_known\n"))
    broken = write(
        "b.xml",
        '<testsuite name="pytest"><testcase classname="" name="test_b"><error message="collection failure">E   ImportError: x</error></testcase></testsuite>',
    )
    runs = [
        *results(linux={"test_known": "failed"}),
        skiplist.read_results(broken, "linux"),
    ]
    changes = skiplist.add_failures(project, runs, excepting=issue)
    assert not changes.diff()
    assert "test_b (ImportError: x)" in "".join(changes.notes)


@pytest.mark.parametrize(
    ("history", "is_added"), [("PF", True), ("FPF", True), ("FP", False), ("FS", False)]
)
def test_a_failure_is_added_only_if_it_is_the_latest_result(project, history, is_added):
    outcomes = {"P": "passed", "F": "failed", "S": "skipped"}
    for day, letter in enumerate(history, 1):
        when = f"2026-01-0{day}T00:00:00+00:00"
        junit(f"ci/{9 - day}.xml", {A + "test_y": outcomes[letter]}, when=when)
    changes = skiplist.add_failures(project, skiplist.read_results("ci", "linux"))
    assert bool(changes.added) == is_added


def test_new_key_is_written_like_the_others(project):
    run = junit(
        "r.xml",
        {
            "ci.xpu.test_a.T::test_ok": "passed",
            "ci.xpu.nn.test_new.T::test_y": "failed",
        },
    )
    changes = skiplist.add_failures(
        project["common"], skiplist.read_results(run, "linux")
    )
    assert [e.key for e in changes.added] == ["nn/test_new.py"]


@pytest.mark.parametrize(
    ("text", "fields", "key", "pattern"),
    [
        ('{"t/test_b.py::test_y": "why"}', "", "", "t/test_a.py::TestA::test_x"),
        ('["t/test_b.py"]', "match: id", "", "t/test_a.py::TestA::test_x"),
        ('["t/slow"]', "match: id", "", "t/test_a.py::TestA::test_x"),
        ("{}", "keys: [entry]", "", "t/test_a.py::TestA::test_x"),
        (
            '{"Old": {"t.test_b.C"}}',
            "keys: [reason], match: id",
            "Boom",
            "t.test_a.TestA.test_x",
        ),
        ('{"TestB": {"test_y"}}', "keys: [class]", "TestA", "test_x"),
        (
            '{"common": {"b": ["test_y"]}}',
            "keys: [platform, label], match: keyword",
            "gpu:a",
            "test_x",
        ),
        ('["t/test_b"]', "match: file", "", "t/test_a"),
    ],
)
def test_failures_in_other_shapes(here, text, fields, key, pattern):
    write("s.py", f"S = {text}\n")
    write(
        "skiplist.yaml",
        f"lists: {{s: {{path: s.py, {fields}}}}}\nplatforms: {{gpu: [s]}}",
    )
    run = skiplist.read_results(junit("r.xml", {"t.test_a.TestA::test_x": "Boom"}))
    changes = skiplist.add_failures(skiplist.Project.load(), run)
    assert [(e.key, e.pattern, e.reason) for e in changes.added] == [
        (key, pattern, "Boom")
    ]
    assert not skiplist.add_failures(changes.after, run).added


def test_cpp_failure_in_an_empty_dict(here):
    skips = skiplist.load(write("s.py", "S = {}\n"))
    run = skiplist.read_results(write("ctest.txt", "1 - Suite.Case (SEGFAULT)\n"))
    added = skiplist.add_failures(skips, run).after._current(skips)
    assert [e.pattern for e in skiplist.why(added, "Suite.Case")] == ["Suite.Case"]


@pytest.mark.parametrize(
    ("section", "empty"), [('("test_z",)', "()"), ('["test_z"]', "[]")]
)
def test_failure_in_an_overlay_leaves_the_base_fit_to_extend(project, section, empty):
    for name in ("common.py", "win.py"):
        write(name, f'skip_dict = {{"test_a.py": {section}}}\n')
    write(
        "common.py",
        f'skip_dict = {{"test_a.py": {section}, "test_b.py": None}}  # all\n',
    )
    run = skiplist.read_results(junit("r.xml", {"test_b.T::test_y": "failed"}), "win")
    changes = skiplist.add_failures(skiplist.Project.load(), run)
    base, overlay = (changes.after[name].text for name in ("common", "win"))
    assert (
        base == f'skip_dict = {{"test_a.py": {section}, "test_b.py": {empty}}}  # all\n'
    )
    joined = [
        ast.literal_eval(x.partition("= ")[2])["test_b.py"] for x in (base, overlay)
    ]
    assert list(joined[0] + joined[1]) == ["test_y"]
    assert changes.notes[0].startswith("test_b.py is no longer None in common")
    assert not changes.findings
