"""``diff()`` gives what ``git apply`` takes."""

import pytest
from project_files import git, write

import skiplist


def test_a_whole_patch(here):
    path = write("skips.py", 'S = [\n    "a",\n    "b",\n]')
    assert skiplist.load(path).diff() == ""
    assert skiplist.load(path).remove("a").diff() == (
        "--- a/skips.py\n+++ b/skips.py\n@@ -1,4 +1,3 @@\n"
        ' S = [\n-    "a",\n     "b",\n ]\n\\ No newline at end of file\n'
    )


@pytest.mark.parametrize("name", ["deep/er/skips.py", "a b/é=@.py"])
def test_paths_start_at_the_repositorys_root(here, monkeypatch, name):
    git("init", "-q")
    path = write(here / name, 'S = ["a", "b"]\n')
    monkeypatch.chdir(path.parent)
    git("apply", input=skiplist.load(path).remove("a").diff().encode(), cwd=here)
    assert path.read_text() == 'S = ["b"]\n'


def test_scattered_removals_from_a_long_list_add_no_line(here):
    rows = "".join(
        f'    "t{n}",\n' + "    # noqa\n" * (n % 9 == 0) for n in range(3000)
    )
    skips = skiplist.load(write("skips.py", f"S = [\n{rows}]\n"))
    doomed = {*skips.entries[::2], *skips.entries[1000:2000]}
    signs = [line[0] for line in skips.remove(doomed).diff().splitlines()[2:]]
    assert (signs.count("-"), signs.count("+")) == (len(doomed), 0)


@pytest.mark.parametrize("copies", [100, 2000])
def test_a_list_with_no_unique_line(here, copies):
    git("init", "-q")
    path = write(
        "skips.py", "S = [\n" + '    "a",\n    "b",\n    "c",\n' * copies + "]\n"
    )
    edited = skiplist.load(path).remove("b")
    git("apply", input=edited.diff().encode())
    assert path.read_text() == edited.text
