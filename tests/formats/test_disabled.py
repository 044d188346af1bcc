import itertools
import json
import sys

import pytest
from project_files import cli, junit, pytest_run, write

import skiplist


def key(name):
    return f"test_{name} (__main__.TestA)"


def read(text):
    write("d.json").write_bytes(text.encode())
    return skiplist.load("d.json")


@pytest.mark.parametrize(
    ("value", "reason", "platforms"),
    [
        (["https://x.org/1", ["linux", "win"]], "https://x.org/1", ("linux", "win")),
        (["1", "https://x.org/1", ["mac"]], "https://x.org/1", ("mac",)),
        (["12", []], "12", ()),
        (['a "b" ]\\', [""]], 'a "b" ]\\', ()),
        (["", ""], "", ()),
        ([""], "", ()),
    ],
)
def test_values(here, value, reason, platforms):
    (entry,) = read(json.dumps({key("é"): value}, indent=1)).entries
    assert (entry.line, entry.pattern) == (2, key("é"))
    assert (entry.reason, entry.platforms) == (reason, platforms)


def one_a_line(data):
    rows = ",".join(f"\n  {json.dumps({k: v})[1:-1]}" for k, v in data.items())
    return f"{{{rows}\n}}\n"


LAYOUTS = {
    "one a line": one_a_line,
    "windows": lambda data: "\ufeff" + one_a_line(data).replace("\n", "\r\n"),
    "spread": lambda data: json.dumps(data, indent=4),
    "one line": json.dumps,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=list(LAYOUTS))
def test_edits_give_what_the_files_own_writer_would(here, layout):
    data = {key(name): [f"#{n}", []] for n, name in enumerate("bcdefgh")}
    skips = read(layout(data))
    for size in (1, 2, 6):
        for doomed in itertools.combinations(data, size):
            rest = {k: v for k, v in data.items() if k not in doomed}
            assert skips.remove(doomed).text == layout(rest).lstrip("\ufeff")
    assert json.loads(skips.remove(list(data)).text) == {}
    for name in "a", "cc", "z":
        more = dict(sorted((data | {key(name): ['a "b"', []]}).items()))
        edited = skips.add("", f"a.py::TestA::test_{name}", reason='a\n"b"')
        assert edited.text == layout(more).lstrip("\ufeff")


@pytest.mark.parametrize("text", ["{}", "{\n}"])
def test_the_first_entry(here, text):
    assert read(text).add("", key("a")).text + "\n" == one_a_line({key("a"): ["", []]})


def test_each_real_entry_goes_alone(corpus):
    skips = skiplist.load(corpus / "other" / "ascend_disabled_tests.json")
    assert len(skips.entries) == 400
    lines = skips.text.splitlines(keepends=True)
    for entry in skips.entries:
        rest = "".join(lines[: entry.line - 1] + lines[entry.line :])
        assert skips.remove(entry).text == rest.replace(",\n}", "\n}")


def test_an_entry_for_some_platforms_is_not_taken_for_all(here):
    with pytest.raises(skiplist.EditError, match="is there for win only"):
        read(json.dumps({key("a"): ["", ["win"]]})).add("", key("a"))
    run = junit(
        "r.xml", {"test_m.TestA::test_a": "Boom", "test_m.TestA::test_b": "Boom"}
    )
    out = cli("add", "d.json", "-r", f"linux={run}").stdout
    assert "Added 1 entry" in out and "has it for other platforms" in out


def test_lint(here):
    rows = [key("a"), key("a"), "test_b"]
    read("{" + ",\n".join(f'"{row}": ["", []]' for row in rows) + "}")
    out = cli("lint", "d.json", "--fix", status=1).stdout
    assert "d.json:2: bad-pattern 'test_b' is not written as" in out
    assert (here / "d.json").read_text().count(key("a")) == 1


def test_bad_json_names_its_line(here):
    write("d.json", '{\n"a": ["", []],\n}')
    assert "d.json:3: invalid JSON" in cli("list", "d.json", status=2).stderr


@pytest.mark.parametrize(
    ("named", "platforms", "verdict"),
    [
        ([], "linux rocm win", "stale"),
        (["win"], "win", "stale"),
        (["linux"], "linux", "stale"),
        (["mac"], "", "unverified"),
        (["win", "A2"], "win", "stale"),
        (["A2"], "linux rocm win", "stale"),
        (["Win"], "linux rocm win", "stale"),
    ],
)
def test_platforms(here, named, platforms, verdict):
    write(
        "skiplist.yaml",
        "lists: {d: d.json}\nplatforms: {linux: [d], rocm: [d], win: [d]}",
    )
    skips = read(json.dumps({key("a"): ["", named]}))
    assert skiplist.platforms_of(skips, skips.entries) == platforms.split()
    runs = [
        skiplist.read_results(junit(f"{p}.xml", {"test_m.TestA::test_a": "passed"}), p)
        for p in ("linux", "rocm", "win")
    ]
    assert skiplist.check(skips, runs, complete=True).judgements[0].verdict == verdict


def test_a_system_is_known_by_when_or_by_name(here):
    write(
        "skiplist.yaml",
        """
        lists: {d: d.json}
        platforms:
          rocm: {lists: [d], when: sys_platform == "linux"}
          linux-cuda: [d]
          win-cuda: [d]
        """,
    )
    skips = read(json.dumps({key("a"): ["", ["linux"]]}))
    assert skiplist.platforms_of(skips, skips.entries) == ["rocm", "linux-cuda"]


def test_narrowing_keeps_the_platforms(here):
    read(json.dumps({key("a"): ["#1", ["win"]]}))
    tests = {"test_m.TestACUDA::test_a_cuda_int8": "passed"}
    run = junit("r.xml", tests | {"test_m.TestACUDA::test_a_cuda_bool": "failed"})
    cli("prune", "d.json", "-r", f"win={run}", "--complete", "--narrow")
    narrower = {"test_a_cuda_bool (__main__.TestACUDA)": ["#1", ["win"]]}
    assert json.loads((here / "d.json").read_text()) == narrower


def test_failures_are_added_where_they_have_a_class(here):
    read("{}")
    run = junit("r.xml", {"test_m.TestA::test_a": "Boom", "test_m::test_f": "Boom"})
    assert "cannot name it): test_m::test_f" in cli("add", "d.json", "-r", run).stdout
    assert json.loads((here / "d.json").read_text()) == {key("a"): ["Boom", []]}


def test_the_plugin_knows_this_system(here):
    own = {"win32": "win", "darwin": "mac"}.get(sys.platform, "linux")
    read(
        json.dumps(
            {key("a"): ["", []], key("b"): ["", [own]], key("c"): ["", ["rocm"]]}
        )
    )
    write(
        "test_m.py",
        "class TestA:\n" + "".join(f" def test_{x}(_): ...\n" for x in "abc"),
    )
    out = pytest_run("--skiplist=d.json").stdout
    assert "1 passed, 2 skipped" in out and "1 entry for some platforms only" in out
