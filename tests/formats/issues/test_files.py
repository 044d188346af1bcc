"""Skip issues in files: gh's JSON, a text dump, or one issue."""

import json
import random
from pathlib import Path

import pytest
from project_files import cli, cli_json, junit, write

import skiplist

URL = "https://github.com/acme/shop/issues/"


def issue(number, *rows, title="Fails", labels=("skipped",), above="Seen.", **more):
    return {
        "body": "\n".join([above, "", "Cases:", *rows, "", "### Log", "random seed"]),
        "labels": [{"name": name} for name in labels],
        "number": number,
        "state": "OPEN",
        "title": title,
        "url": f"{URL}{number}",
        **more,
    }


def dump(issues):
    return "".join(
        f"Issue #{x['number']}: {x['title']}\n{x['body']}\n\n" for x in issues
    )


def saved(name, *issues):
    return write(name, json.dumps(issues) if name.endswith(".json") else dump(issues))


def verdicts(*arguments):
    lists = skiplist.load_all(arguments[:1] if arguments[0] else ())
    report = skiplist.check(lists, skiplist.read_results(arguments[1:]), complete=True)
    return [j.verdict for j in report.judgements]


SPELLINGS = {
    "compact.json": lambda x: json.dumps(x, separators=(",", ":"), ensure_ascii=False),
    "ascii.json": lambda x: json.dumps(x).replace("<", "\\u003c").replace("/", "\\/"),
    "pretty.json": lambda x: "\ufeff" + json.dumps(x, indent=2).replace("\n", "\r\n"),
    "dump.log": dump,
    "titled.txt": lambda x: "\ufeffOpen issues\n\n" + dump(x),
}


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize("seed", range(8))
def test_edits_only_insert_their_marks_and_rows(here, name, seed):
    rng = random.Random(seed)
    noise = ["\U0001f41b é", "<a> \\n \\", '"body": "x"', "\u2028", "\x1b[0m", "a,b,c"]
    issues = []
    for n in range(1, 5):
        rows = [
            f"{rng.choice(['', '  '])}ut,m.T,test_{n}_{i}{rng.choice(['', ' '])}"
            for i in range(3)
        ]
        own = issue(
            n, *rows, title=rng.choice(noise), above=" ".join(rng.sample(noise, 3))
        )
        own["body"] = own["body"].replace("\n", rng.choice(["\n", "\r\n"]))
        issues.append(dict(rng.sample(sorted(own.items()), len(own))))
    text = SPELLINGS[name](issues)
    Path(name).write_bytes(text.encode())
    skips = skiplist.load(name)
    assert [e.issue[-1] + e.pattern[-4:] for e in skips.entries] == [
        f"{n}_{n}_{i}" for n in range(1, 5) for i in range(3)
    ]
    doomed = rng.sample(skips.entries, 5)
    for row in (f"ut,m.T,{e.pattern[5:]}" for e in doomed):
        text = text.replace(row, f"~~{row}~~")
    skips = skips.remove(doomed).save()
    assert Path(name).read_bytes().decode() == text
    added = skips.add("", "m.T::test_new", issue="3")
    assert [e.issue[-1] for e in added.entries if e.pattern.endswith("new")] == ["3"]
    assert len(added.text) - len(skips.text) - len("ut,m.T,test_new") in (1, 2, 4)


def test_bytes_that_are_not_utf8_stay(here):
    data = b"Issue #1: Caf\xe9\nCases:\nut,m.T,test_a\n\n\xff\n"
    Path("issues.log").write_bytes(data)
    assert (
        cli_json("remove", "issues.log", "--issue", "1")["removed"][0]["reason"]
        == "Caf\ufffd\n#1"
    )
    assert Path("issues.log").read_bytes() == data.replace(
        b"ut,m.T,test_a", b"~~ut,m.T,test_a~~"
    )


@pytest.mark.parametrize("name", ["issues.json", "issues.log"])
def test_a_row_in_two_issues_is_two_entries(here, name):
    row = "ut,m.T,test_a"
    saved(
        name,
        issue(1, row, title="Wrong, as #2 is"),
        issue(2, row, title="Fails randomly"),
    )
    assert verdicts(name, junit("run.xml", {"m.T::test_a": "passed"})) == [
        "stale",
        "unverified",
    ]
    assert skiplist.lint(skiplist.load(name)) == []
    assert "choose with --issue" in cli("remove", name, "m.T::test_a", status=2).stderr
    cli("remove", name, "--issue", "2")
    assert [e.issue[-1] for e in skiplist.load(name).entries] == ["1"]


def test_an_issue_that_a_dump_has_twice_is_struck_twice(here):
    skips = skiplist.load(saved("issues.log", *[issue(1, "ut,m.T,test_a")] * 2))
    assert skips.remove(skips.entries[0]).text.count("~~ut,m.T,test_a~~") == 2


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({}, ["stale"]),
        ({"labels": ["random"]}, ["unverified"]),
        ({"labels": ["flaky_test"]}, ["unverified"]),
        ({"labels": ["module: flaky-tests"]}, ["unverified"]),
        (
            {"above": "Intro\n" + "x " * 500 + "it is Flaky " + "y " * 500},
            ["unverified"],
        ),
        ({"above": "<!-- skiplist: keep -->"}, ["kept"]),
        ({"title": "test_random_ops fails"}, ["stale"]),
        ({"createdAt": "2030-01-01T00:00:00Z"}, ["unverified"]),
        ({"state": "CLOSED"}, []),
        ({"body": None}, []),
    ],
)
def test_what_an_issue_says_of_its_rows(here, fields, verdict):
    saved("issues.json", issue(1, "ut,m.T,test_a", **fields))
    run = junit("run.xml", {"m.T::test_a": "passed"}, "2029-01-01T00:00:00+00:00")
    assert verdicts("issues.json", run) == verdict


def test_every_kind_of_row(here):
    rows = ["ut,m.T,test_a[1,2]", "ut,,pkg.test_b", "dir/test_c.py::T::test_c[a b,c,d]"]
    skips = skiplist.load(saved("issues.json", issue(1, *rows, "<!-- cases:end -->")))
    assert [(e.key, e.pattern) for e in skips.entries] == [
        ("ut", "m.T::test_a[1,2]"), ("ut", "pkg.test_b"), ("", rows[2]),
    ]  # fmt: skip
    assert skips.unread == ()
    assert skiplist.export(skips, "cases").splitlines() == ["Cases:", *rows]
    assert skiplist.why(skips, "pkg/test_b.py::T::test_any") == [skips.entries[1]]
    assert "\\nut,,pkg.test_d\\n<!--" in skips.add("", "ut,,pkg.test_d", issue="1").text


def test_failures_are_added_as_the_issue_spells_them(here):
    write("issue.md", "Cases:\ntest_a.py::T::test_a\n")
    cli("add", "issue.md", "-r", junit("run.xml", {"test_a.T::test_b": "failed"}))
    assert Path("issue.md").read_text().endswith("test_a\ntest_a.py::T::test_b\n")


def test_a_module_row_is_narrowed_within_its_issue(here):
    saved("issues.json", issue(1, "ut,m.T,test_z"), issue(2, "ut,,test_m"))
    junit("run.xml", {"test_m.T::test_a": "passed", "test_m.T::test_b": "failed"})
    cli("prune", "issues.json", "-r", "run.xml", "--complete", "--narrow")
    assert "~~ut,,test_m~~\\nut,test_m.T,test_b" in Path("issues.json").read_text()


@pytest.mark.parametrize(
    ("test", "is_skipped"),
    [
        ("TestY::test_x", True),
        ("TestYCUDA::test_x_cuda_float32", True),
        ("TestYMore::test_x_bool", True),
        ("TestY::test_x_other", False),
        ("TestZ::test_x", False),
    ],
)
def test_what_a_disabled_title_covers(here, test, is_skipped):
    skips = skiplist.load(
        saved("i.json", issue(1, title="DISABLED test_x (__main__.TestY)"))
    )
    assert bool(skiplist.why(skips, f"test_any.py::{test}")) == is_skipped


@pytest.mark.parametrize(
    ("line", "guards", "platforms", "verdict"),
    [
        ("", "{}", ["linux", "windows"], "unverified"),
        ("PLATFORMS: Linux", "{}", ["linux"], "stale"),
        ("Platforms: linux, win\r", "{}", ["linux", "windows"], "unverified"),
        ("Platforms: linux, asan", "{}", ["linux"], "unverified"),
        ("Platforms: xpu, asan", "{xpu: [linux], asan: []}", ["linux"], "stale"),
    ],
)
def test_the_platforms_of_a_disabled_title(here, line, guards, platforms, verdict):
    write(
        "skiplist.yaml",
        f"lists: {{i: i.json}}\nplatforms: {{linux: [i], windows: [i]}}\nguards: {guards}",
    )
    before = saved(
        "i.json", issue(1, title="DISABLED test_x (__main__.TestY)", body=line)
    ).read_text()
    project = skiplist.Project.load()
    assert skiplist.platforms_of(project, project.entries) == platforms
    junit("run.xml", {"test_a.TestY::test_x": "passed"})
    assert verdicts("", "linux=run.xml") == [verdict]
    output = cli("prune", "-r", "linux=run.xml", "--complete").stdout
    assert (f"close {URL}1" in output) == (verdict == "stale")
    assert "has no row to strike" in cli("remove", "i", "--issue", "1", status=2).stderr
    assert Path("i.json").read_text() == before


@pytest.mark.parametrize(
    ("name", "text", "fields", "cause"),
    [
        ("i.json", "", "", "not the output of `gh issue list"),
        ("i.json", '{"a": 1}', "", "it is JSON with a value other than"),
        ("i.json", '["a"]', "", "Expected `object`"),
        (
            "i.json",
            '[{"number": 1, "title": "x"}]',
            "",
            "missing required field `body`",
        ),
        (
            "i.json",
            '[{"number": 1, "title": "x", "body": 3}]',
            "",
            "Expected `str | null`",
        ),
        ("i.json", "[" * 9999, "", "not the output of"),
        ("i.log", "Issue #1: x\n", ", labels: {skipped: []}", "this file has none"),
        ("i.log", "", ", github: a/b", "either `path` or `github`"),
        ("i.json", "[]", ", labels: {skipped: [arc]}", "unknown platform 'arc'"),
    ],
)
def test_errors(here, name, text, fields, cause):
    write(name, text)
    write(
        "skiplist.yaml",
        f"lists: {{i: {{path: {name}{fields}}}}}\nplatforms: {{a: [i]}}",
    )
    with pytest.raises(skiplist.SkipListError) as error:
        skiplist.Project.load().entries  # noqa: B018
    assert cause in str(error.value)


@pytest.mark.parametrize(("name", "text"), [("i.json", "[]"), ("i.log", "")])
def test_no_open_issue_is_an_empty_list(here, name, text):
    assert skiplist.load(write(name, text)).entries == ()
