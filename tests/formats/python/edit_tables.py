"""Tables whose cases are written as diffs: "-" lines are before, "+" lines after."""

import pytest


def sides(diff):
    *lines, margin = diff.split("\n")[1:]
    lines = [line[len(margin) :] for line in lines]
    before = "".join(line[1:] + "\n" for line in lines if line[:1] != "+")
    after = "".join(line[1:] + "\n" for line in lines if line[:1] != "-")
    return before, after


def table(names, **cases):
    """Parametrize a test, with each keyword as the id of its case."""
    return pytest.mark.parametrize(names, cases.values(), ids=list(cases))


def check_edit(folder, diff, edit):
    """``edit`` takes a path. It must give the "+" side, and then change nothing more."""
    before, after = sides(diff)
    path = folder / "skips.py"
    for newline in ("\n", "\r\n"):
        path.write_bytes(before.replace("\n", newline).encode())
        for _ in range(2):
            edit(path).save()
            assert path.read_bytes().decode() == after.replace("\n", newline)
