"""A guess never acts: drafts, the reach of `lint --fix`, and edits that would not work."""

import pytest
from project_files import cli, cli_json, junit, pytest_run, write

import skiplist


def test_a_draft_acts_only_once_its_line_is_deleted(here):
    for name in ("common", "linux"):
        write(f"skip_list_{name}.py", f'skip_dict = {{"test_a.py": ("test_{name}",)}}')
    write("test_a.py", "def test_common(): ...\ndef test_linux(): ...")
    results = "-r", f"linux={junit('r.xml', {'test_a::test_linux': 'passed'})}"
    plugin = "--skiplist=skip_list_linux.py", "--skiplist-platform=linux"
    assert "delete the line `draft: true`" in cli("init").stdout
    for output in (
        cli("check", *results).stdout,
        cli("prune", *results, status=2).stderr,
        cli("verify", "--platform=linux", "--prune", status=2).stderr,
        pytest_run(*plugin).stderr,
    ):
        assert "delete line 2, `draft: true`" in output
    project = skiplist.Project.load()
    with pytest.raises(skiplist.ConfigError, match="is a draft"):
        skiplist.prune(skiplist.check(project, []))
    lines = (here / "skiplist.yaml").read_text().splitlines(keepends=True)
    write("skiplist.yaml", "".join([lines[0], *lines[2:]]))
    assert [e["pattern"] for e in cli_json("prune", *results)["removed"]] == [
        "test_linux"
    ]
    assert pytest_run(*plugin).returncode == 0


def test_nothing_is_a_draft_where_nothing_was_guessed(here):
    write("skip_list.py", 'skip_dict = {"test_a.py": ("test_x",)}')
    assert "draft" not in skiplist.propose().text


@pytest.mark.parametrize(
    ("value", "is_plain"),
    [
        ('{"ENGINE": "sqlite", "OPTIONS": {"a": "b"}}', False),
        ('{"setup.py": "E501", "docs/conf.py": ["F401"]}', False),
        ('["audit", "cache", "audit"]', False),
        ('{"tests/test_a.py": "sparse", "tests/b_test.py": None}', True),
        ('{"ops.py": ("test_x", "test_x")}', True),
        ('["a.py::test_x", "a.py::test_x"]', True),
    ],
)
def test_fix_touches_only_what_is_known_to_be_a_list(here, value, is_plain):
    write("settings.py", f"S = {value}\n")

    def is_fixed(reference):
        skips = skiplist.load(reference)
        is_promised = any(finding.fixable for finding in skiplist.lint(skips))
        assert bool(skiplist.fix(skips).diff()) == is_promised
        return is_promised

    assert (is_fixed("settings.py"), is_fixed("settings.py:S")) == (is_plain, True)
    write("skiplist.yaml", "lists: {s: settings.py}")
    assert is_fixed("settings.py")
    write("skiplist.yaml", "draft: true\nlists: {s: {path: settings.py, variable: S}}")
    assert is_fixed("settings.py") == is_plain


@pytest.mark.parametrize(
    ("source", "key", "cause"),
    [
        ('S = [{"deny": "conv"}]', "", ":1: the elements here are not strings"),
        ('S = []\nS.append(("T", "test_a"))', "", ":2: the elements"),
        ('S = {(ValueError, "no"): {"a"}}', "", ":1: the elements"),
        ('S = {"a.py::test_a": ("why", 3)}', "", ":1: the elements"),
        ('S = {"a.py": ["x"],\n"b.py": [Skip("y")]}', "b.py", ":2: the elements"),
        ('S = {"a.py": [Skip("y")]}', "new.py", ":1: the elements"),
        ('S = ["a"]\nif GPU:\n    S = ["b"]', "", ":3: this line would overwrite"),
        ('S = ["a"]\nif GPU:\n    S = load()', "", ":3: this line would overwrite"),
        ('S = ["a"]\nif GPU:\n    S.clear()', "", ":3: this line would overwrite"),
        ('S = {"a.py": ["a"]}\nif GPU:\n    S["a.py"] = []', "a.py", ":3: this line"),
        ("S = [*OTHERS]", "", None),
        ('S = ["a", find()]', "", None),
        ('S = {"a.py": ["x"], "b.py": [Skip("y")]}', "a.py", None),
        ('S = ["a"]\nif GPU:\n    S = S + ["b"]', "", None),
        ('S = {"a.py": ["a"], "b.py": []}\nif GPU:\n    S["b.py"] = []', "a.py", None),
    ],
)
def test_an_entry_is_added_only_where_it_works(here, source, key, cause):
    skips = skiplist.load(write("s.py", source), "S")
    if cause:
        with pytest.raises(skiplist.EditError, match=f"s.py{cause}"):
            skips.add(key, "test_new")
    else:
        assert len(skips.add(key, "test_new").entries) == len(skips.entries) + 1


def test_an_entry_goes_into_the_piece_that_is_not_overwritten(here):
    source = 'S = ["a"]\nif GPU:\n    S = ["b"]\nS += ["c"]\n'
    edited = skiplist.load(write("s.py", source)).add("", "d")
    assert edited.text == source.replace('"c"', '"c", "d"')


def test_bytes_that_the_encoding_would_respell_are_not_touched(here):
    (here / "s.py").write_bytes(b'# coding: cp932\n# \x87\x90\nS = ["a", "b"]\n')
    with pytest.raises(skiplist.EditError, match="cp932 would respell"):
        skiplist.load("s.py").remove("a")
