import pytest
from project_files import write

import skiplist


def found(lists, **options):
    return [(f.file.name, f.line, f.rule) for f in skiplist.lint(lists, **options)]


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ('"test_a.py": ("test_x", "test_y[a-1.5]", "test_z[n::m]")', []),
        ('"test_a.py": ("test_a.py::",)', []),
        ('"test_a.py": (("test_x" "test_y"), "b")', []),
        ('"test_a.py": ("(a and b)",)', []),
        ('"test_a.py": ("test_x" "test_y", "b")', ["missing-comma"]),
        ('"test_a.py": ("test_x")', ["not-a-tuple"]),
        ('"test_a.py": ("a",), "test_a.py": ("b",)', ["duplicate-key"]),
        ('"test_a.py": ("a", "a")', ["duplicate-entry"]),
        ('"test_a.py": ("test_x_1", "TEST_X")', ["redundant-entry"]),
        ('"test_a.py": ("test_x", "TEST_X")', ["redundant-entry"]),
        ('"test_a.py": ("test_a.py::", "x")', ["redundant-entry"]),
        ('"test_a.pyy": ("a",)', ["bad-key"]),
        ('"nn\\test_a.py": ("a",)', ["bad-key"]),
        *(
            (f'"test_a.py": ("{p}",)', ["bad-pattern"])
            for p in ("", "a or b", "x[a b]", ":x", "C::x", "not", "f(x)")
        ),
        ('"test_a.py": ("a", "a"),  # skiplist: ignore[duplicate-entry]', []),
        pytest.param(
            f'"test_a.py": {[f"t{i:04}" for i in range(1000)]}',
            ["too-long"],
            id="terms",
        ),
        pytest.param(
            f'"test_a.py": {[f"t{i:060}" for i in range(500)]}',
            ["too-long"],
            id="characters",
        ),
    ],
)
def test_rules_of_one_list(here, body, rules):
    skips = skiplist.load(write("s.py", f"skip_dict = {{\n    {body}\n}}\n"))
    assert found(skips) == [("s.py", 2, rule) for rule in rules]


def test_rules_that_are_off_unless_selected(here):
    skips = skiplist.load(
        write("s.py", 'S = [\n    "a",\n    # why\n    "b",\n    # #1\n    "c",\n]')
    )
    assert found(skips) == []
    assert [f[1:] for f in found(skips, select=["no-reason", "no-issue"])] == [
        (2, "no-issue"),
        (2, "no-reason"),
        (4, "no-issue"),
    ]
    with pytest.raises(skiplist.ConfigError, match="did you mean 'no-issue'"):
        found(skips, select=["no-isue"])


def test_missing_file(here):
    write(
        "s.py",
        'skip_dict = {\n"test_a.py": None,\n"test_b.py": None,\n"far/test_c.py": None}',
    )
    assert found(skiplist.load("s.py")) == []
    write("test_a.py")
    assert found(skiplist.load("s.py")) == [("s.py", 3, "missing-file")]


def test_rules_between_layers(here):
    write("common.py", 'skip_dict = {"a.py": None, "b.py": ("test_x",)}')
    write(
        "win.py",
        'skip_dict = {\n"a.py": ("t",),\n"b.py": ("test_x1",),\n"c.py": ("t",)}',
    )
    config = "lists: {common: common.py, win: win.py}\nplatforms: {win: [common, win]"
    write("skiplist.yaml", config + "}")
    expected = [
        ("win.py", 2, "none-extended"),
        ("win.py", 3, "redundant-entry"),
        ("win.py", 4, "unreachable-key"),
    ]
    assert found(skiplist.load("win.py")) == expected
    assert found(skiplist.load("common.py")) == []
    assert found(skiplist.load("common.py"), related=True) == expected
    write("skiplist.yaml", config + ", alone: [win]}\nlint: {ignore: [none-extended]}")
    assert found(skiplist.load("win.py")) == expected[2:]


def test_id_under_a_listed_class_is_redundant(here):
    skips = skiplist.load(
        write("s.py", 'S = [\n"a.py::C",\n"a.py::C::t[1]",\n"a.py::CC::t"]')
    )
    assert found(skips) == [("s.py", 3, "redundant-entry")]


def test_fix_merges_several_keys_at_once(here):
    write(
        "s.py",
        'S = {"a.py": ("w",), "b.py": ("x",), "a.py": ("y",), "b.py": ("z",), "a.py": ("v",)}',
    )
    skiplist.fix(skiplist.load("s.py:S")).save()
    sections = skiplist.load("s.py").sections
    assert [(s.key, sorted(e.pattern for e in s.entries)) for s in sections] == [
        ("b.py", ["x", "z"]),
        ("a.py", ["v", "w", "y"]),
    ]


def test_overlay_whose_only_key_is_mistyped(here):
    write("skip_list_win.py", 'skip_dict = {"test_a": ("test_x",)}')
    assert found(skiplist.load("skip_list_win.py")) == []
    write("skip_list_common.py", 'skip_dict = {"test_a.py": ("test_y",)}')
    assert found(skiplist.load("skip_list_win.py")) == [
        ("skip_list_win.py", 1, "bad-key")
    ]


@pytest.mark.parametrize(
    ("literal", "patterns"),
    [
        ('["test_a.py::T::" "test_x"]', ["test_a.py::T::test_x"]),
        ('["test_io.Case." "test_x"]', ["test_io.Case.test_x"]),
        ('["tests/" "test_a.py"]', ["tests/test_a.py"]),
        ('["test_a.*|" "test_b.*"]', ["test_a.*|test_b.*"]),
        ('{"test_a.py": ("test_x[a-" "test]",)}', ["test_x[a-test]"]),
        ('{"test_a.py": ("test_a.py::" "test_x",)}', ["test_a.py::", "test_x"]),
        (
            '["test_io.C.test_x" "test_io.C.test_y"]',
            ["test_io.C.test_x", "test_io.C.test_y"],
        ),
    ],
)
def test_fix_splits_no_name_in_two(here, literal, patterns):
    skips = skiplist.load(write("s.py", f"S = {literal}\n"), "S")
    assert ("s.py", 1, "missing-comma") in found(skips)
    fixed = skiplist.fix(skips).after._current(skips)
    assert [entry.pattern for entry in fixed.entries] == patterns
