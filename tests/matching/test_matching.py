import random
import re

import pytest
from project_files import git, junit, pytest_run, write

import skiplist
from skiplist.model.results import Record
from skiplist.project.list_matcher import ListMatcher
from skiplist.results.merge import wanted_among

SUITE = """
import pytest

@pytest.mark.parametrize("x", ["float32", "Float64", "a-b", "v1.2"])
def test_add(x): ...
def test_add_more(): ...
@pytest.mark.slow
def test_größe(): ...
class TestOuter:
    def test_mul_xpu(self): ...
    class TestInner:
        @pytest.mark.gpu
        def test_Add_xpu(self): ...
"""


def collected(*arguments):
    done = pytest_run("--collect-only", "-q", *arguments)
    assert done.returncode in (0, 5), done.stdout + done.stderr
    return {
        line for line in done.stdout.splitlines() if ".py::" in line and line[0] != " "
    }


@pytest.mark.parametrize("seed", range(6))
def test_keywords_pick_what_pytest_picks(here, seed):
    write("pytest.ini", "[pytest]\nmarkers =\n  slow\n  gpu")
    key = "unit/ops/test_math.py"
    write(key, SUITE)
    everything, rng = collected(key), random.Random(seed)
    names = sorted({part for test in everything for part in test.split("::")[1:]})
    patterns = []
    for name in rng.sample(names, 2):
        start = rng.randrange(1, len(name) - 3)
        patterns.append(
            rng.choice([str.upper, str])(
                name[start : rng.randint(start + 4, len(name))]
            )
        )
    patterns.append(
        ["slow", "GPU", "math.py", "ops", "unit/ops", "(outer and add)"][seed]
    )
    write("skips.py", f"skip_dict = {{{key!r}: {patterns!r}}}")
    left = collected(key, "-k", " and ".join(f"not {p}" for p in patterns))
    assert collected(key, "--skiplist=skips.py", "--skiplist-mode=deselect") == left
    # Results show no markers, nor the path that pytest 7 takes for a file's name.
    if seed > 1 and (seed != 4 or pytest.version_tuple >= (8,)):
        skips = skiplist.load("skips.py")
        assert {test for test in everything if not skiplist.why(skips, test)} == left


PATTERNS = {
    "keyword": [
        "add",
        "_ADD_",
        "slow",
        "TestB",
        "ß",
        "test_a.py::",
        "(slow and mul)",
        "(not add)",
    ],
    "id": [
        "test_a.py::TestB",
        "test_a.py::TestB::test_add",
        "m.test_a.test_mul",
        "TestB.test_ß",
    ],
    "glob": ["*::test_add*", "test_a.py::*[1]", "*.test_mul"],
    "regex": ["add|mul", r"TestB\.test_a", r"\[1"],
}


@pytest.mark.parametrize("match", PATTERNS)
@pytest.mark.parametrize("seed", range(8))
def test_no_covered_test_is_sifted_out(here, match, seed):
    patterns = random.Random(seed).sample(PATTERNS[match], seed % 3 + 1)
    write(
        "s.py", f"S = { ({'test_a.py': patterns} if match == 'keyword' else patterns) }"
    )
    write("skiplist.yaml", f"lists: {{s: {{path: s.py, match: {match}}}}}")
    matcher = ListMatcher([skiplist.load("s.py")])
    records = [
        Record(f"{scope}::{name}", "passed", keywords=markers)
        for scope in (
            "test_a.py",
            "test_a.py::TestB",
            "m.test_a",
            "m.test_a.TestB",
            "b",
        )
        for name in ("test_add", "test_add_x[1]", "test_mul", "test_İß", "test_ß")
        for markers in ((), ("gpu", "slow"))
    ]
    covered = {r for r in records if matcher.match(r.test, r.keywords)}
    assert covered and covered <= set(wanted_among(records, matcher.wanted))


def stale(*modules, name="skips.py"):
    results = junit(
        "r.xml", {f"{module}.TestA::test_x": "passed" for module in modules}
    )
    skips = skiplist.load(name)
    return [
        e.key
        for e in skiplist.check(
            skips, skiplist.read_results(results, only=skips), complete=True
        ).stale
    ]


def keys(*names, at="skips.py"):
    write(at, f"skip_dict = {dict.fromkeys(names, ('test_x',))}")


@pytest.mark.parametrize(
    ("names", "modules", "expected"),
    [
        (["nn/test_a.py"], ["third_party.x-y.test.nn.test_a"], ["nn/test_a.py"]),
        (["nn/test_a.py"], ["cnn.test_a"], []),
        (["nn/test_a.py"], ["test_a"], []),
        (["test_a.py"], ["my_test_a"], []),
        (["../../test/test_a.py"], ["test.test_a"], ["../../test/test_a.py"]),
        (["test_a.py", "ft/test_a.py"], ["xpu.ft.test_a"], ["ft/test_a.py"]),
        (["test_a.py", "ft/test_a.py"], ["test_a"], ["test_a.py"]),
        (["test_a.py"], ["xpu.test_a", "xpu.extended.test_a"], []),
        (["test_a.py"], ["xpu.test_a", "test.xpu.test_a"], ["test_a.py"]),
    ],
)
def test_key_that_is_not_on_disk(here, names, modules, expected):
    keys(*names)
    assert stale(*modules) == expected


def test_longest_key_may_be_a_siblings(here):
    keys("test_a.py", at="skip_list_common.py")
    keys("ft/test_a.py", at="skip_list_win.py")
    assert stale("xpu.ft.test_a", name="skip_list_common.py") == []


@pytest.mark.parametrize("in_git", [True, False])
def test_key_on_disk(here, in_git):
    if in_git:
        git("init")
    for folder in ("test/xpu", "test/xpu/extended"):
        write(f"{folder}/test_a.py")
        keys("test_a.py", at=f"{folder}/skips.py")
    top, inner = "test/xpu/skips.py", "test/xpu/extended/skips.py"
    assert stale("third_party.ops.test.xpu.test_a", name=top) == ["test_a.py"]
    assert stale("third_party.ops.test.xpu.test_a", name=inner) == []
    assert stale("test.xpu.extended.test_a", name=top) == []
    assert stale("test.xpu.extended.test_a", "test.xpu.test_a", name=inner) == [
        "test_a.py"
    ]


def test_windows_paths(here):
    keys("nn/test_a.py")
    log = write(
        "run.log", "nn\\test_a.py::TestA::test_x PASSED [100%]\n1 passed in 0.10s"
    )
    assert skiplist.check(
        skiplist.load("skips.py"), skiplist.read_results(log), complete=True
    ).stale


@pytest.mark.parametrize(
    ("fields", "value", "yes", "no"),
    [
        ("match: id", ["t/test_a.py::test_x"], ["t/test_a.py::test_x[1]", "r.t.test_a::test_x"], ["t/test_a.py::test_xy", "t/test_a.py::C::test_x", "u/test_a.py::test_x"]),
        ("match: id", ["t/test_a.py::C"], ["t/test_a.py::C::test_x", "t.test_a.C.D::test_x"], ["t/test_a.py::CC::test_x"]),
        ("match: id", ["t/test_a.py::test_x[a.b]"], ["t/test_a.py::test_x[a.b]"], ["t/test_a.py::test_x[a]"]),
        ("match: id", ["app.tests.WindowTests"], ["app.tests.WindowTests.test_x", "app/tests.py::WindowTests::test_x"], ["other.tests.WindowTests.test_x"]),
        ("match: id", ["app.tests"], ["app.tests.C.test_x"], ["app.tests2.C.test_x"]),
        ("match: id", ["Suite.Case"], ["Suite.Case", "Suite.Case/0"], ["Suite.Case2", "My/Suite.Case/0"]),
        ("match: id", ["smoke"], ["smoke"], ["smoke2", "Suite.smoke"]),
        ("match: file", ["inductor/test_a"], ["test/inductor/test_a.py::C::test_x"], ["dynamo/test_a.py::test_x"]),
        ("match: glob", ["t/test_a.py::test_x[1-*]"], ["t/test_a.py::test_x[1-2]", "t.test_a::test_x[1-2]"], ["t/test_a.py::test_x[2-1]"]),
        ("match: glob", ["Suite.*"], ["Suite.Case"], ["Other.Case"]),
        ("match: regex", [r"test_conv\dd?_fp16$"], ["a.py::test_conv2d_fp16", "a.py::test_conv2_fp16"], ["a.py::test_conv2d_fp16x"]),
        ("keys: [class]", {"TestNN": ["test_x"]}, ["a.py::TestNN::test_x", "a.py::TestNNXLA::test_x"], ["a.py::TestNNInit::test_x", "a.py::TestNN::test_xy"]),
    ],
)  # fmt: skip
def test_other_matches(here, fields, value, yes, no):
    write("s.py", f"S = {value!r}")
    write("skiplist.yaml", f"lists: {{s: {{path: s.py, {fields}}}}}")
    project = skiplist.Project.load()
    assert [test for test in yes + no if skiplist.why(project, test)] == yes


def test_regexes_match_as_re_search_does(here):
    rng = random.Random(0)
    atoms = [
        "ab",
        "c",
        "_",
        "(a|b)",
        "(?:bc)",
        "[ab]",
        "[|(]",
        r"\d",
        r"\.",
        ".",
        "|",
        "1",
    ]
    regexes = {
        "".join(
            rng.choice(atoms) + rng.choice(["", "", "?", "*", "+", "{0,2}"])
            for _ in range(4)
        )
        for _ in range(300)
    }
    regexes = sorted(r for r in regexes if not re.search(r"\|[?*+{]", r))
    write("s.py", f"S = {regexes}")
    write("skiplist.yaml", "lists: {s: {path: s.py, match: regex}}")
    matcher = ListMatcher([skiplist.load("s.py")])
    for _ in range(100):
        name = "".join(rng.choices("abc_1", k=6))
        assert {rule.entry.pattern for rule in matcher.covering(name)} == {
            r for r in regexes if re.search(r, name)
        }


@pytest.mark.filterwarnings("ignore:Possible nested set")
@pytest.mark.parametrize(
    "regex",
    [
        "tx{e}",
        "t{s<=1}$",
        "t{1,2}x",
        "t{,1}x",
        r"t\{e}",
        "t[[:alpha:]]",
        "t[:x]",
        r"\N{DIGIT ONE}",
        "t{",
        "(?i:T)x",
    ],
)
def test_braces_and_brackets_mean_what_they_do_to_re(here, regex):
    write("s.py", f"S = {[regex]}")
    write("skiplist.yaml", "lists: {s: {path: s.py, match: regex}}")
    matcher = ListMatcher([skiplist.load("s.py")])
    for name in ("tx", "ty", "ttx", "tx{e}", "t{e}", "t{s<=1}", "ta]", "t:", "t1"):
        assert bool(matcher.covering(name)) == bool(re.search(regex, name)), name


@pytest.mark.parametrize(
    "regex", [r"(\w+_?)+xpu$", r"(\w*){1,30}[!#]", r"((\w+)+)+[!#]", r"(\w|\w\w)+[!#]"]
)
@pytest.mark.parametrize("form", ["{}", 'a.py::test_x[r"{}"]@regexp'])
def test_a_regex_that_backtracks_ends(here, regex, form):
    write("s.txt", "# Hangs\n" + form.format(regex))
    match = "regex" if form == "{}" else "id"
    write("skiplist.yaml", f"lists: {{s: {{path: s.txt, match: {match}}}}}")
    matcher = ListMatcher([skiplist.load("s.txt")])
    try:
        for n in range(3000):
            assert not matcher.covering(f"a.py::test_x[{'xpu_and_' * 12}{n}]")
    except skiplist.ReadError as error:
        assert re.match(
            r"s.txt:2: the regex `.*` takes too long on tests such", str(error)
        )
