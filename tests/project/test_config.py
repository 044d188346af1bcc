import pytest
import yaml
from project_files import write

import skiplist


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("list: {}", ":1: unknown field 'list'; did you mean 'lists'?"),
        (
            "lists:\n  a: {path: a.py, mach: id}",
            ":2: unknown field 'mach'; did you mean 'match'?",
        ),
        (
            "lists:\n  a: {path: a.py, match: globs}",
            ":2: invalid value 'globs' in `lists.match`; did you mean 'glob'?",
        ),
        (
            "lists: {common: a.py}\nplatforms:\n  pvc: [comon]",
            ":3: unknown list 'comon'; did you mean 'common'?",
        ),
        (
            "platforms: {bmg: []}\nrequire: [bgm]",
            ":2: unknown platform 'bgm'; did you mean 'bmg'?",
        ),
        (
            "platforms: {win-bmg: []}\nrequire: [bmg]",
            ":2: unknown platform 'bmg'; known: win-bmg; use one, or add it under `platforms`",
        ),
        ("lists:\n  a: a.py\n  a: b.py", ":3: 'a' is given twice"),
        (
            "lists: [a.py]",
            ":1: expected `mapping`, got `[list]` in `lists`; write it as `NAME: VALUE`",
        ),
        (
            "lists: {a: {path: a.py, versions: old}}",
            ':1: `versions: old` is not a version range such as "<2.15"',
        ),
        ("a: " + "[" * 30 + "]" * 30, ":1: nested over 20 deep"),
        ("#" * 2_000_000, ": larger than the limit of 1 MiB"),
    ],
    ids=lambda value: value[:30],
)
def test_errors(here, text, message):
    write("skiplist.yaml", text)
    with pytest.raises(skiplist.ConfigError) as caught:
        skiplist.Project.load()
    assert str(caught.value) == "skiplist.yaml" + message


def test_saved_on_windows_and_found_from_below(here):
    text = "\ufefflists:  \r\n  no: a b/s.py \r\n\r\nplatforms:\r\n  12.40: [no]\r\nlint:\r\n"
    (here / "skiplist.yaml").write_bytes(text.encode())
    write("a b/s.py", "S = ['x']")
    assert skiplist.load("a b/s.py").name == "no"
    assert list(skiplist.Project.load("a b").platforms) == ["12.40"]


def test_when_picks_this_machine(here):
    write(
        "skiplist.yaml",
        """
        platforms:
          old: {when: 'python_version < "3"'}
          new: {when: 'python_version >= "3"'}
    """,
    )
    assert skiplist.this_platform(skiplist.Project.load()) == "new"


def test_init_guesses_layers_from_names(here):
    for name in ("common", "arc", "win", "win_arc"):
        write(f"xpu/skip_list_{name}.py", 'skip_dict = {"test_a.py": ("test_x",)}')
    write("xpu/run_test_with_skip.py", "ARGS = ['-v']")
    skiplist.propose("xpu").save()
    platforms = skiplist.Project.load("xpu").platforms
    assert {name: p.lists for name, p in platforms.items()} == {
        "default": ["common"],
        "arc": ["common", "arc"],
        "win": ["common", "win"],
        "win-arc": ["common", "arc", "win", "win_arc"],
    }
    with pytest.raises(skiplist.SaveError, match="exists already"):
        skiplist.propose("xpu").save()


def test_init_for_a_named_module(here):
    write(
        "run_test.py",
        """
        CORE_TESTS = ["test_torch"]
        WINDOWS_BLOCKLIST = ["distributed/test_a"]
        if OLD:
            WINDOWS_BLOCKLIST.append("test_b")
        XFAIL_SET = {"Suite.Case"}
    """,
    )
    only_named = skiplist.propose("run_test.py").text
    assert "  #   variable: WINDOWS_BLOCKLIST" in only_named
    assert yaml.safe_load(only_named) == {"draft": True, "lists": None}
    proposal = skiplist.propose(
        "run_test.py:WINDOWS_BLOCKLIST", "run_test.py:XFAIL_SET"
    )
    proposal.save()
    assert "match: file  # guess" in proposal.text
    lists = skiplist.Project.load().lists
    assert {
        name: (s.variable, s._spec.match, s._spec.action) for name, s in lists.items()
    } == {
        "windows": ("WINDOWS_BLOCKLIST", "file", "skip"),
        "xfail": ("XFAIL_SET", "id", "xfail"),
    }


def test_init_gives_a_role_to_one_level_only(here):
    write("s.py", 'skip = {"common": {"cuda": ["test_x"]}}')
    assert "keys: [platform, label]" in skiplist.propose("s.py").text
