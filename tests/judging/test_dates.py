"""A pass from before an entry does not count, by real git."""

import os
from datetime import datetime

import pytest
from project_files import cli, git, inventory, junit, write

import skiplist

TEST = "test_a.py::test_x"


@pytest.fixture(autouse=True)
def repository(here):
    git("init")
    for month, entries in (
        (3, ["test_a.py::test_first"]),
        (6, ["test_a.py::test_first", TEST]),
    ):
        write("s.py", "S = [\n" + "".join(f"    {e!r},\n" for e in entries) + "]\n")
        git("add", ".")
        git("commit", "-m", "Skip", date=f"2026-0{month}-01T12:00:00Z")


def judged(when, path="s.py", written=None):
    run = junit(
        "r.xml", {"test_a::test_x": "passed", "test_a::test_first": "passed"}, when
    )
    if written:
        os.utime(run, (datetime.fromisoformat(written).timestamp(),) * 2)
    return skiplist.check(skiplist.load(path), skiplist.read_results(run)).judgements


@pytest.mark.parametrize(
    ("when", "written", "verdicts"),
    [
        ("2026-01-01T00:00:00+00:00", None, "unverified unverified"),
        ("2026-06-01T11:59:00+00:00", None, "stale unverified"),
        ("2026-06-01T14:01:00+02:00", None, "stale stale"),
        ("2026-06-02T01:59:00", None, "stale unverified"),
        ("2026-06-02T02:01:00", None, "stale stale"),
        (None, "2026-05-01T00:00:00+00:00", "stale unverified"),
        (None, "2026-07-01T00:00:00+00:00", "stale stale"),
    ],
)
def test_pass_against_the_entry(when, written, verdicts):
    assert " ".join(j.verdict for j in judged(when, written=written)) == verdicts


def test_an_old_listing_shows_no_entry_dead():
    listing = inventory("i.txt", "test_a.py::test_first")
    for written, verdict in (None, "dead"), ((1, 1), "unverified"):
        os.utime(listing, written)
        report = skiplist.check(skiplist.load("s.py"), skiplist.read_results(listing))
        assert report.judgements[1].verdict == verdict


def test_a_shallow_clone_dates_from_its_boundary(here):
    git("clone", "--depth=1", here.as_uri(), "clone")
    first, _ = judged("2026-04-01T00:00:00+00:00", "clone/s.py")
    assert first.verdict == "unverified" and "git fetch --unshallow" in first.why
    git("fetch", "--unshallow", cwd="clone")
    assert judged("2026-04-01T00:00:00+00:00", "clone/s.py")[0].verdict == "stale"


def test_an_absent_file_of_commits_to_ignore_is_no_obstacle():
    git("config", "blame.ignoreRevsFile", "absent-revs")
    verdicts = [j.verdict for j in judged("2026-05-01T00:00:00+00:00")]
    assert verdicts == ["stale", "unverified"]


def test_a_blame_that_fails_is_an_error(monkeypatch):
    git("config", "blame.date", "no-such-format")
    with pytest.raises(
        skiplist.ReadError, match="s.py: `git blame` failed.*no-such-format"
    ):
        judged("2026-01-01T00:00:00+00:00")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(skiplist.ReadError, match="cannot run git"):
        judged("2026-01-01T00:00:00+00:00")


def test_the_report_says_that_an_untracked_list_has_no_dates():
    write("new.py", f"S = [{TEST!r}]")
    judged("2026-07-01T00:00:00+00:00")
    assert (
        "no dates for new.py" in cli("check", "new.py", "-r", "r.xml", status=1).stdout
    )
    assert "no dates" not in cli("check", "s.py", "-r", "r.xml", status=1).stdout
