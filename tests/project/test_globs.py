import pytest
from project_files import cli, junit, posix, write

import skiplist

X = "test_a.py::test_x\n"


@pytest.fixture(autouse=True)
def folders(here):
    write("skips/arc/a.txt", X)
    write("skips/arc/b.txt", "test_b.py::test_x\n")
    write("skips/flex/a.txt", X)
    write(
        "skiplist.yaml",
        """
        lists: {arc: skips/arc/*.txt, flex: skips/flex/*.txt}
        platforms: {arc: [arc], flex: [flex]}
        """,
    )


def test_each_file_is_a_list():
    assert [x.name for x in skiplist.Project.load().layers("arc")] == [
        "arc/a.txt",
        "arc/b.txt",
    ]
    assert "2 entries in 2 lists" in cli("list", "arc").stdout
    cli("remove", "arc", "test_b.py::test_x")
    cli("add", "flex", "test_c.py::test_x")
    assert "arc/a.txt, arc/b.txt" in cli("add", "arc", "test_y", status=2).stderr


def test_a_failure_goes_to_the_file_that_has_its_neighbours(here):
    cli("add", "-r", f"arc={junit('r.xml', {'test_b::test_y': 'Boom'})}")
    assert "test_b.py::test_y" in (here / "skips/arc/b.txt").read_text()


def test_the_files_of_a_glob_do_not_make_one_another_redundant():
    write("skips/arc/b.txt", X)
    assert "No findings" in cli("lint").stdout


@pytest.mark.parametrize("how", [pytest.param("link", marks=posix), "glob"])
def test_a_file_that_two_platforms_share_needs_both(here, how):
    if how == "link":
        (here / "skips/flex/a.txt").unlink()
        (here / "skips/flex/a.txt").symlink_to("../arc/a.txt")
    else:
        config = here / "skiplist.yaml"
        config.write_text(config.read_text().replace("flex/*", "*/a"))
    arc, flex = (
        f"-r{p}={junit(f'{p}.xml', {'test_a::test_x': 'passed'})}"
        for p in ("arc", "flex")
    )
    for named in ([], ["arc"], ["skips/arc/a.txt"]):
        cli("prune", *named, arc)
        assert (here / "skips/arc/a.txt").read_text() == X
    cli("prune", arc, flex)
    assert (here / "skips/arc/a.txt").read_text() == ""


def test_what_one_platforms_base_covers_is_not_redundant_for_another():
    write("common.txt", X)
    write(
        "skiplist.yaml",
        """
        lists: {common: common.txt, arc: skips/arc/a.txt, flex: skips/*/a.txt}
        platforms: {arc: [common, arc], flex: [flex]}
        """,
    )
    assert "No findings" in cli("lint").stdout


def test_a_glob_that_fits_nothing_is_an_error():
    write("skiplist.yaml", "lists: {arc: skip/*.txt}")
    assert "no file fits `path: skip/*.txt`" in cli("list", status=2).stderr


def test_baselines_stay_beside_their_lists(here):
    write("skips/arc/a.txt", X + X)
    cli("lint", "--accept")
    write("skips/flex/a.txt", X + X)
    assert "1 finding in 3 lists" in cli("lint", status=1).stdout
