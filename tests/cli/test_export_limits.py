"""What a runner would misread is refused, and what is exported works in the real one."""

import random
import re
import shutil
import subprocess

import pytest
from project_files import cli, write

import skiplist

needs_ctest = pytest.mark.skipif(not shutil.which("ctest"), reason="needs CTest")


def exported(patterns, match, form="ctest"):
    write("s.py", f"S = {patterns}")
    write("skiplist.yaml", f"lists: {{s: {{path: s.py, match: {match}}}}}")
    try:
        return skiplist.export(skiplist.Project.load(), form)
    except skiplist.SkipListError:
        return None


def left_by_ctest(regex, names):
    write("CTestTestfile.cmake", "".join(f"add_test({name} true)\n" for name in names))
    listing = subprocess.check_output(["ctest", "-N", "-E", regex], text=True)
    return re.findall(r"Test +#\d+: (.*)", listing)


@needs_ctest
def test_ctest_reads_an_exported_regex_as_python_does(here):
    rng, taken = random.Random(0), 0
    atoms = ["a", "b", "1", ".", r"\.", r"\d", "[ab]", r"[\d]", "[^a]", "(a|b)", "(a*)", "(?:b)", "(a?b?)", "^", "$", "|"]  # fmt: skip
    names = ["".join(rng.choices("ab1.", k=4)) + str(n) for n in range(40)]
    for _ in range(300):
        regex = "".join(
            rng.choice(atoms) + rng.choice(["", "", "", "*", "+", "?", "{2}", "+?"])
            for _ in range(3)
        )
        if (text := exported([regex], "regex")) is not None:
            taken += 1
            assert left_by_ctest(text, names) == [
                n for n in names if not re.search(regex, n)
            ], regex
    assert taken > 20


@needs_ctest
@pytest.mark.parametrize("form", ["Lanes.Barcode_{:05}", "t{}", "A.b.c.d.e/{}"])
def test_the_longest_export_that_is_allowed_works(here, form):
    low, high = 100, 20_000
    while high - low > 20:
        middle = (low + high) // 2
        if exported([form.format(n) for n in range(middle)], "id"):
            low = middle
        else:
            high = middle
    names = [form.format(n) for n in range(low)]
    assert left_by_ctest(exported(names, "id"), [names[0], names[-1], "other"]) == [
        "other"
    ]


@pytest.mark.parametrize(
    ("patterns", "match", "form"),
    [
        ([f"a{n}_(in|out)" for n in range(10)], "regex", "ctest"),
        (["Suite.Case[12]"], "glob", "gtest"),
        (["a.py::test_x[1\n2]"], "id", "deselect"),
        (["a.py::test_x[1\u20282]"], "id", "cases"),
        (["my tests/test_a.py::test_x"], "id", "cases"),
    ],
)
def test_refused(here, patterns, match, form):
    assert exported(patterns, match, form) is None


def test_a_list_too_long_for_windows_is_refused_only_with_such_a_platform(here):
    write(
        "s.py",
        f"S = {{'test_a.py': {[f'test_{n:03}_' + 'x' * 30 for n in range(682)]}}}",
    )
    add = "add", "s", "test_a.py", "test_new_" + "x" * 60, "--diff"
    write("skiplist.yaml", "lists: {s: s.py}\nplatforms: {darwin: [s], linux: [s]}")
    assert ": too-long the -k expression" in cli(*add).stderr
    for platform in ("win-bmg: [s]", "a: {lists: [s], when: os_name == 'nt'}"):
        write(
            "skiplist.yaml",
            f"lists: {{s: s.py}}\nplatforms: {{linux: [s], {platform}}}",
        )
        assert "Windows passes at most" in cli(*add, status=2).stderr
