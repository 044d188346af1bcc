"""`gh:OWNER/REPO`, through the real gh."""

import os
import subprocess

import pytest
from project_files import cli, cli_json, git, junit, pytest_run, write

import skiplist
from skiplist.formats.issues import github as source

SHOP = "gh:acme/shop"
URL = "https://github.com/acme/shop/issues/"
PRUNE = "prune", SHOP, "-r", "run.xml", "--complete"


def body(*names):
    rows = "".join(f"unit,test_cart.T,{name}\r\n" for name in names)
    return f'Seen on the nightly \u00e9\U0001f41b <b> {{owner}}.\r\n\r\nCases:\r\n{rows}\r\n### Log ^[[0m ^^^\r\n\\n "x"\t'


def struck(text, name):
    return text.replace(f"unit,test_cart.T,{name}", f"~~unit,test_cart.T,{name}~~")


@pytest.fixture
def three(github, here, monkeypatch):
    """Three issues, each with a row that passes. The first also has one that fails."""
    monkeypatch.setattr(source, "PAUSE", 0)
    github.open(1, body("test_a", "test_bad"))
    github.open(2, body("test_b"))
    github.open(3, body("test_c"))
    outcomes = {f"test_cart.T::test_{x}": "passed" for x in "abc"}
    junit("run.xml", outcomes | {"test_cart.T::test_bad": "failed"})
    return github


def pruned():
    report = skiplist.check(skiplist.load(SHOP), skiplist.read_results("run.xml"))
    return skiplist.prune(report)


def test_every_page_is_read_and_only_open_issues_count(github, here):
    for number in range(1, 251):
        github.open(number, body(f"test_{number}"))
    github.open(251, None)
    github.open(252, None, title="DISABLED test_t (__main__.TestT)")
    github.open(253, body("test_pull"), pull_request={"url": "x"})
    github.open(254, body("test_closed"), state="closed")
    github.open(255, body("test_other"), labels=["question"])
    entries = skiplist.load(SHOP).entries
    assert [e.issue for e in entries] == [f"{URL}{n}" for n in (*range(1, 251), 252)]
    assert (entries[0].line, entries[0].pattern) == (4, "test_cart.T::test_1")
    assert len(github.requests) == 3


def test_each_label_is_fetched_and_says_where_its_issues_apply(github, here):
    config = """
        lists:
          issues: {github: acme/shop, labels: {skipped: [pvc, bmg], "Only BMG & co": [bmg]}}
        platforms: {pvc: [], bmg: []}
    """
    write("skiplist.yaml", config)
    github.open(1, body("test_a"))
    github.open(2, body("test_b"), labels=["only bmg & co"])
    github.open(3, body("test_c"), labels=["skipped", "only bmg & co"])
    for platform, numbers in (("pvc", "13"), ("bmg", "132")):
        entries = cli_json("list", "--platform", platform)["entries"]
        assert [e["issues"] for e in entries] == [[URL + n] for n in numbers]
        assert {e["file"] for e in entries} == {SHOP}


def test_only_the_rows_are_edited_and_no_issue_is_closed(three):
    del three.issues[3]
    output = cli(*PRUNE).stdout
    assert three.issues[1]["body"] == struck(body("test_a", "test_bad"), "test_a")
    assert three.issues[2]["body"] == struck(body("test_b"), "test_b")
    assert [issue["state"] for issue in three.issues.values()] == ["open", "open"]
    assert f"No entry cites {URL}2 any more" in output and f"cites {URL}1" not in output
    assert os.listdir() == ["run.xml"]


def test_a_diff_sends_nothing_and_git_applies_the_rest_of_it(three):
    write("skips.py", 'skip_dict = {"test_cart.py": ("test_a", "test_bad")}\n')
    git("init")
    patch = cli(*PRUNE, "skips.py", "--diff").stdout
    assert (
        f"# {URL}2\n-unit,test_cart.T,test_b\n+~~unit,test_cart.T,test_b~~\n" in patch
    )
    assert {method for method, _ in three.requests} == {"GET"}
    git("apply", input=patch.encode())
    assert [e.pattern for e in skiplist.load("skips.py").entries] == ["test_bad"]


def test_an_entry_dates_from_its_issue(three):
    junit(
        "run.xml", {"test_cart.T::test_b": "passed"}, when="2023-12-31T00:00:00+00:00"
    )
    (entry,) = cli_json("check", SHOP, "-r", "run.xml", "--issue", "2")["entries"]
    assert "is older than the entry (2024-01-01" in entry["why"]


def test_a_rate_limit_on_a_later_page_gives_no_part_of_the_list(github, here):
    for number in range(1, 151):
        github.open(number, body(f"test_{number}"))
    limit = 403, {"message": "API rate limit exceeded for installation."}
    github.before = lambda *_: limit if len(github.requests) > 1 else None
    done = cli("list", SHOP, status=2)
    assert (
        f"{SHOP}: gh failed: API rate limit exceeded" in done.stderr and not done.stdout
    )


def test_a_body_edited_meanwhile_stops_every_edit(three):
    changes = pruned()
    three.issues[3]["body"] += "More."
    with pytest.raises(
        skiplist.SaveError, match=f"{URL}3: its text has changed.*no issue was changed"
    ):
        changes.save()
    assert three.edits == []


def test_a_body_edited_during_the_save_is_not_overwritten(three):
    changes = pruned()
    three.before = lambda method, _: (
        three.issues[2].update(body="New.") if method == "PATCH" else None
    )
    with pytest.raises(skiplist.SaveError, match=f"these were changed: {URL}1;"):
        changes.save()
    assert three.issues[2]["body"] == "New."


def test_a_failure_half_way_names_the_issues_that_changed_and_undoes_the_files(three):
    text = 'skip_dict = {"test_cart.py": ("test_a", "test_bad")}\n'
    write("skips.py", text)
    broken = "PATCH", "/repos/acme/shop/issues/3"
    three.before = lambda *request: (
        (502, {"message": "Bad Gateway"}) if request == broken else None
    )
    error = cli(*PRUNE, "skips.py", status=2).stderr
    assert (
        f"cannot edit {URL}3" in error
        and f"these were changed: {URL}1, {URL}2;" in error
    )
    assert skiplist.load("skips.py").text == text
    three.before = lambda *_: None
    assert [e["pattern"] for e in cli_json(*PRUNE)["removed"]] == [
        "test_cart.T::test_c"
    ]


def test_a_row_is_added_to_the_issue_named(three):
    assert "--issue" in cli("add", SHOP, "test_cart.T.test_d", status=2).stderr
    cli("add", SHOP, "test_cart.T.test_d", "--issue", "2")
    assert three.issues[2]["body"] == body("test_b", "test_d")


@pytest.mark.parametrize("odd", ["\x1b[31mred", "\\u001b", "\x07", "\x9b"])
def test_a_body_is_never_written_back_with_characters_that_gh_respelled(three, odd):
    three.issues[2]["body"] += odd
    with pytest.raises(
        skiplist.SaveError, match=f"{URL}2: it holds control characters"
    ):
        pruned().save()
    assert three.edits == []


def test_work_on_a_module_needs_no_network(github, here):
    write("skips.py", 'skip_dict = {"test_a.py": ("test_x", "test_y")}\n')
    write(
        "skiplist.yaml",
        "lists: {i: gh:acme/shop, s: skips.py}\nplatforms: {a: [i, s]}\n",
    )
    junit("run.xml", {"test_a::test_x": "passed"})
    cli("lint", "--changed", "skiplist.yaml")
    cli("prune", "s", "-r", "run.xml", "--complete")
    cli("remove", "s", "test_y")
    assert github.requests == []
    assert (
        "test_a.py" in skiplist.load("skips.py").text
    )  # it is a base, whatever comes first


def test_the_plugin_applies_the_issues(github, here):
    github.open(1, body("test_a"))
    write(
        "test_cart.py",
        "class T:\n    __test__ = True\n    def test_a(self): 1 / 0\n    def test_b(self): ...\n",
    )
    assert "1 passed, 1 skipped" in pytest_run(f"--skiplist={SHOP}").stdout


def test_what_gh_prints_of_the_issues_is_a_list_too(three):
    for name, query in (
        ("a.json", "."),
        ("a.log", '.[] | "Issue #\\(.number): \\(.title)\\n\\(.body)\\n"'),
    ):
        command = ["gh", "api", "repos/acme/shop/issues?labels=skipped", "--jq", query]
        write(name).write_bytes(subprocess.check_output(command))
        assert len(skiplist.load(name).entries) == 4


@pytest.mark.parametrize(
    ("reference", "path", "cause"),
    [
        ("gh:acme", None, "name a repository as gh:OWNER/REPO"),
        ("gh:acme/..", None, "name a repository"),
        ("gh:acme/{repo}", None, "name a repository"),
        ("gh:acme/other", None, "Not Found"),
        (SHOP, "", "cannot run gh"),
    ],
)
def test_errors(github, here, monkeypatch, reference, path, cause):
    if path is not None:
        monkeypatch.setenv("PATH", path)
    with pytest.raises(skiplist.ReadError, match=cause):
        skiplist.load(reference)
