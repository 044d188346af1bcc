"""Real output of real runners, against what is known to have happened."""

from pathlib import Path

import pytest

from skiplist.errors import ResultsError
from skiplist.model.ids import split
from skiplist.results.artifacts import read

PLACES = {
    "own": Path(__file__).with_name("captures"),
    "corpus": Path(__file__).parents[3] / "shared" / "corpus" / "results",
}
CAPTURES = {
    f"{name}-{path.parent.name}": path.parent
    for name, place in PLACES.items()
    for path in sorted(place.glob("*/expected.tsv"))
}


@pytest.fixture(params=CAPTURES)
def capture(request):
    folder = CAPTURES[request.param]
    (path,) = (p for p in folder.iterdir() if p.stem not in ("command", "expected"))
    rows = (folder / "expected.tsv").read_text(encoding="utf-8").splitlines()[1:]
    expected = [tuple(row.split("\t")[:2]) for row in rows]
    # These logs did not finish, or hold statuses that their tests printed.
    if path.suffix == ".log" and request.param.endswith(("-cut", "-segfault", "-v-s")):
        expected = [(t, "collected" if o == "passed" else o) for t, o in expected]
    return path, sorted(expected)


def outcomes(path, **options):
    try:
        return sorted((result.test, result.outcome) for result in read(path, **options))
    except ResultsError as error:
        if "holds no test results" not in error.cause:
            raise
        return []


def test_every_outcome_agrees(capture):
    path, expected = capture
    assert outcomes(path) == expected


def test_it_is_found_in_its_folder(capture):
    path, expected = capture
    assert outcomes(path.parent) == expected


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="crlf"),
        pytest.param(lambda data: data.replace(b"\n", b"  \n"), id="trailing-spaces"),
        pytest.param(
            lambda data: b"\n" + data.replace(b"\n", b"\n\n"), id="blank-lines"
        ),
        pytest.param(lambda data: b"\xef\xbb\xbf" + data, id="bom"),
        pytest.param(
            lambda data: data.replace(b"broke\n", b"br\xffke\n").replace(
                b"/ci/", b"/\xe9/"
            ),
            id="stray-bytes",
        ),
    ],
)
def test_the_way_it_was_saved_makes_no_difference(capture, spoil, tmp_path):
    path, expected = capture
    (tmp_path / "copy").write_bytes(
        spoil(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    )
    assert outcomes(tmp_path / "copy") == expected


def test_wanted_drops_records_and_changes_nothing_else(capture):
    path, expected = capture
    if not expected:
        return
    narrowed = read(
        path,
        wanted=lambda scope: (
            lambda names: [i for i, n in enumerate(names) if len(n) % 2]
        ),
    )._runs
    for whole, part in zip(read(path)._runs, narrowed, strict=True):
        kept = [
            r
            for r in whole.records
            if r.is_file or any(len(n) % 2 for n in (split(r.test)[1], *r.keywords))
        ]
        assert sorted(part.records, key=repr) == sorted(kept, key=repr)
        assert (part.total, part.scopes) == (whole.total, whole.scopes)
        assert part.cut_short == whole.cut_short


def test_only_unfinished_runs_are_cut_short(capture):
    path, expected = capture
    if expected:
        name = path.parent.name
        unfinished = name.endswith(("-cut", "-interrupted", "-segfault"))
        assert [run.cut_short for run in read(path)._runs] == [unfinished]


def test_only_listings_are_inventories(capture):
    path, expected = capture
    if expected:
        listing = path.parent.name.endswith(("collect-only", "list-only"))
        kind = "filtered" if "gtest" in path.name else "names"
        assert read(path)._runs[0].inventory == (kind if listing else "")
