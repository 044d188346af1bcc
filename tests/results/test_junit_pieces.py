"""JUnit XML reads the same in pieces of any size, by columns or case by case, whole or sifted."""

import random

import pytest

from skiplist.errors import ResultsError
from skiplist.results import text
from skiplist.results.artifacts import read
from skiplist.results.merge import wanted_among
from skiplist.results.readers import junit_suites
from skiplist.results.readers.junit_suites import Suite

CHILDREN = [
    *[""] * 12,
    '<skipped type="pytest.skip" message="no &amp; no">a.py:1: no</skipped>',
    '<skipped type="pytest.xfail" message=""/>',
    '<skipped type="pytest.xfail" message=""/><skipped type="pytest.skip" message=""/>',
    '<skipped message="collection skipped">Skipped: no GPU</skipped>',
    '<wrapped><skipped type="pytest.skip"/></wrapped>',
    '<failure message="no">trace</failure>',
    "<failure>" + "frame\n" * 30 + "E   KeyError: 1\n</failure>",
    '<error message="collection failure"><![CDATA[E   OSError <testcase name="x"/>]]></error>',
    '<rerun message="once"/>',
    "<system-out>" + "é&lt;failure/&gt;" * 20 + "</system-out><system-err/>",
    '<properties><property name="skiplist_platform" value="of a test"/></properties>',
    '<!-- <testcase name="ghost"/> --><?note?>',
]


def document(chance):
    suites = ""
    for _ in range(chance.randint(1, 2)):
        file, cases = chance.choice(["", ' file="m.py" line="1"']), ""
        for _ in range(size := chance.randint(1, 40)):
            scope = chance.choice(["m.A"] * 20 + ["m.B", "m", ""])
            name = f"t{chance.randrange(99)}" + chance.choice(
                [""] * 9 + ["@gpu", "[&lt;]"]
            )
            more = chance.choice([file] * 50 + ["", ' status="failed"'])
            child = chance.choice(CHILDREN)
            name = f"module{name}" if "collection" in child else name
            cases += f'<testcase classname="{scope}" name="{name}" time="0.5"{more}>{child}</testcase>'
            cases += chance.choice(["", "\n  "])
        first = '<properties><property name="skiplist_version" value="2"/></properties>'
        suites += f'<testsuite name="pytest" tests="{size}">{chance.choice(["", first])}{cases}</testsuite>'
    return f'<?xml version="1.0" encoding="utf-8"?><testsuites>{suites}</testsuites>'


def wanting(text):
    return lambda scope: lambda names: [i for i, x in enumerate(names) if text in x]


def facts(path, sift=None, **options):
    return [
        (
            wanted_among(run.records, sift) if sift else list(run.records),
            (run.total, run.scopes, run.cut_short, run.platform, run.version),
        )
        for run in read(path, **options)._runs
    ]


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("wanted", [wanting("1"), wanting("17")], ids=["many", "few"])
def test_every_way_gives_the_same(tmp_path, monkeypatch, seed, wanted):
    monkeypatch.setattr(junit_suites, "_MANY", 20)
    chance, path = random.Random(seed), tmp_path / "r.xml"
    path.write_text(document(chance), encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(Suite, "add_all", lambda *_: False)
        whole, sifted = facts(path), facts(path, sift=wanted)
    for size in (chance.randint(60, 200), chance.randint(200, 900), 1 << 18):
        monkeypatch.setattr(text, "CHUNK", size)
        assert facts(path) == whole
        assert facts(path, sift=wanted) == sifted == facts(path, wanted=wanted)


FAILURE = '<testcase classname="a" name="t" time="0"><failure message="no"/></testcase>'


@pytest.mark.parametrize("size", [90, 1 << 17])
@pytest.mark.parametrize(
    "damage", ["&nbsp;", "&", "\x1b", "\0", "<a>", "</a>", "<a b='' b=''/>"]
)
def test_damage_hides_no_failure(tmp_path, monkeypatch, damage, size):
    monkeypatch.setattr(text, "CHUNK", size)
    good = '<testcase classname="a" name="u"/>' * 5
    (tmp_path / "r.xml").write_text(
        f"<testsuite>{good}{damage}{good}{FAILURE}</testsuite>"
    )
    with pytest.raises(ResultsError, match="r.xml:1: .*rerun its job"):
        read(tmp_path / "r.xml")


@pytest.mark.parametrize("size", [90, 1 << 17])
@pytest.mark.parametrize(
    "opening",
    [
        '<testsuite xmlns="urn:junit">',
        '<testsuite xmlns="not a uri">',
        '<testsuite xsi:noNamespaceSchemaLocation="junit.xsd">',
        '<!DOCTYPE testsuite SYSTEM "junit.dtd"><testsuite>&nbsp;',
    ],
)
def test_namespaces_and_doctypes_hide_no_failure(tmp_path, monkeypatch, opening, size):
    monkeypatch.setattr(text, "CHUNK", size)
    (tmp_path / "r.xml").write_text(f"{opening}{' ' * 200}{FAILURE}</testsuite>")
    assert [(r.test, r.outcome) for r in read(tmp_path / "r.xml")] == [
        ("a::t", "failed")
    ]


def test_an_error_is_found_at_the_end_of_a_huge_traceback(tmp_path):
    trace = "frame\n" * 2_000_000 + "E   KeyError: 1"
    case = f'<testcase classname="a" name="t"><failure>{trace}</failure></testcase>'
    (tmp_path / "r.xml").write_text(f"<testsuite>{case}</testsuite>")
    assert [r.message for r in read(tmp_path / "r.xml")] == ["KeyError: 1"]


def test_a_file_cut_off_anywhere_is_refused(tmp_path):
    whole = document(random.Random(3)).encode()
    for size in range(60, len(whole) - 1, 7):
        (tmp_path / "r.xml").write_bytes(whole[:size])
        with pytest.raises(ResultsError, match="the XML is cut off"):
            read(tmp_path / "r.xml")
