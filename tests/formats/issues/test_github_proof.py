"""What only GitHub can tell about a skip, through the real gh."""

import pytest
from project_files import cli, cli_json, junit, write

SHOP = "gh:acme/shop"
ROW = "Cases:\nunit,test_cart.T,test_a\n"
pytestmark = pytest.mark.usefixtures("here")


def judged(*reasons, source=SHOP, status=1):
    write(
        "skips.txt",
        "".join(f"# {x}\nt.py::test_{n}\n\n" for n, x in enumerate(reasons)),
    )
    junit("run.xml", {f"t::test_{n}": "passed" for n in range(len(reasons))})
    options = "-r", "run.xml", "--complete", "--issues", source
    return cli_json("check", "skips.txt", *options, status=status)["entries"]


def test_just_the_cited_issues_are_fetched_and_read(github):
    github.open(1, "", title="Wrong sign", state="closed")
    github.open(2, "", title="test_1 is flaky")
    github.open(3, "", labels=["os: Windows"])
    github.open(4, "", title="Mend the sign", state="merged", pull_request={})
    github.open(5, "", title="Not cited")
    github.open(6, "", title="Of this repository")
    pull = "https://github.com/acme/shop/pull/4"
    entries = judged("#1", "See gh-2", "acme/shop#3", pull, "other/repo#6", "#404")
    assert [e["verdict"] == "stale" for e in entries] == [
        True,
        False,
        False,
        True,
        False,
        False,
    ]
    assert 'the title of #2 says "test_1 is flaky"' in entries[1]["why"]
    assert 'a label of #3 says "Windows"' in entries[2]["why"]
    assert "only cites #404" in entries[5]["why"]
    assert (github.described, len(github.requests)) == ([1, 2, 3, 4, 404], 1)


def test_many_issues_take_few_requests(github):
    for number in range(1, 251):
        github.open(number, "")
    entries = judged(*(f"#{number}" for number in range(1, 251)))
    assert {e["verdict"] for e in entries} == {"stale"} and len(github.requests) == 3


@pytest.mark.parametrize("source", ["gh:acme/absent", "gh:acme", 'gh:a/b") { x }'])
def test_a_repository_that_is_not_there_is_an_error(github, source):
    write("skips.txt", "# #1\nt.py::test_0\n")
    junit("run.xml", {"t::test_0": "passed"})
    done = cli("prune", "skips.txt", "-r", "run.xml", "--issues", source, status=2)
    assert source in done.stderr


def pruned(github, *days):
    """Return whether the row is struck, given a pass on each of some days of March."""
    for day in days:
        junit(
            f"runs/{day}.xml",
            {"test_cart.T::test_a": "passed"},
            f"2024-03-{day:02}T00:00:00Z",
        )
    cli("prune", SHOP, "-r", "runs", "--complete")
    return "~~" in github.issues[1]["body"]


@pytest.mark.parametrize(
    ("edited", "is_struck"),
    [("2024-03-10T00:00:00Z", False), ("2024-03-01T00:00:00Z", True), (None, True)],
)
def test_a_row_needs_a_pass_after_the_last_edit_but_not_after_a_comment(
    github, edited, is_struck
):
    github.open(1, ROW, updated_at="2024-03-20T00:00:00Z", lastEditedAt=edited)
    assert pruned(github, 5) == is_struck


def test_the_last_update_stands_in_where_the_edit_is_not_told(github):
    github.open(1, ROW, updated_at="2024-03-20T00:00:00Z")
    github.before = lambda method, path: path == "/graphql" and (403, {"message": "No"})
    assert not pruned(github, 5)
    assert pruned(github, 21)


def test_older_passes_still_count_towards_a_streak(github):
    edited = "2024-03-10T12:00:00Z"
    github.open(1, ROW, title="Fails sometimes", updated_at=edited, lastEditedAt=edited)
    assert not pruned(github, *range(1, 11))
    assert pruned(github, 11)
