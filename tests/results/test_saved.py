import codecs
import io
import json
from pathlib import Path

import pytest
from project_files import cli_json

from skiplist.errors import ResultsError
from skiplist.model.results import Record
from skiplist.results.readers import saved


def written(platform="bmg", finish=True):
    stream = io.BytesIO()
    writer = saved.Writer(stream, platform, "", "root", True)
    writer.inventory("a.py", {"T::test_x": ("slow",), "test_y[é]": ()}, True, False)
    writer.note_version("2.14.0")
    writer.note_version("9")
    writer.record(Record("a.py::T::test_x", "failed", 0.5, "no", unexpected_pass=True))
    if finish:
        writer.finish()
    return stream.getvalue()


def read(data):
    return saved.read(io.BytesIO(data), "saved.jsonl")


def test_round_trip():
    data = written()
    assert data.startswith(b'{"skiplist_results": 1')
    (run,) = read(data)
    assert run.records == [
        Record("a.py::T::test_x", "failed", 0.5, "no", ("slow",), False, True),
        Record("a.py::test_y[é]", "collected"),
    ]
    assert (run.platform, run.version, run.format) == ("bmg", "2.14.0", "skiplist")
    assert (run.inventory, run.total, run.scopes) == ("markers", 2, {"a.py::T", "a.py"})
    assert run.structured and run.time and not run.cut_short


def test_only_whole_files_are_an_inventory():
    stream = io.BytesIO()
    writer = saved.Writer(stream, "", "", "root", True)
    for file in ("whole.py", "narrowed.py", "broken.py"):
        writer.inventory(file, {"test_x": ()}, file != "narrowed.py", False)
    writer.record(Record("broken.py", "collect-error", is_file=True))
    assert [(run.inventory, run.scopes) for run in read(stream.getvalue())] == [
        ("markers", {"whole.py"}),
        ("", {"narrowed.py", "broken.py"}),
    ]


def test_passes_count_once_their_file_is_settled_and_a_finding_replaces_them():
    stream = io.BytesIO()
    writer = saved.Writer(stream, "", "", "root", True)
    for test in ("a.py::test_x", "a.py::test_y", "b.py::test_x"):
        writer.record(Record(test, "passed"))
    writer.record(Record("a.py::test_y", "failed", None, "breaks", caveat="finding"))
    writer.settle(["a.py"])
    assert [
        (r.test, r.outcome, r.caveat) for r in read(stream.getvalue())[0].records
    ] == [
        ("a.py::test_x", "passed", ""),
        ("b.py::test_x", "passed", "unsettled"),
        ("a.py::test_y", "failed", "finding"),
    ]


def test_what_the_first_release_saved_opens_whole(corpus, monkeypatch):
    monkeypatch.chdir(corpus / "stored" / "cd695a8")
    assert cli_json("outcomes", "linux.jsonl") == json.loads(
        Path("outcomes.json").read_text()
    )
    assert cli_json("lint") == {"findings": []}


def test_windows_text_and_blank_lines():
    data = codecs.BOM_UTF8 + written().replace(b"\n", b"\r\n\r\n")
    assert saved.recognise(data[:64])
    assert [run.records for run in read(data * 2)] == [read(written())[0].records] * 2


@pytest.mark.parametrize("head", [b"", b"<testsuites>", b'{"pytest_version": "9"}'])
def test_other_formats_are_not_recognised(head):
    assert not saved.recognise(head)


def test_a_file_may_be_cut_anywhere_and_joined_to_another():
    data = written()
    for size in range(data.index(b"\n"), len(data) - 1):
        assert read(data[:size])[0].cut_short
        first, second = read(data[:size] + written("pvc"))
        assert (first.platform, first.cut_short) == ("bmg", True)
        assert (second.platform, second.cut_short) == ("pvc", False)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"finished":true}', "1: the header of saved results is missing"),
        (b'{"skiplist_results": 3, "time": []}', "1: .* format 3.* upgrade skiplist"),
        (written(finish=False) + b'{"test":\n{"finished":true}', "5: .* damaged"),
        (written() + b'{"test":"a","outcome":"fine"}', "6: .* damaged.*'fine'"),
        (written() + b'{"test":"a"}', "6: .* damaged"),
        (written() + b"Job ended\n", "6: .* damaged"),
    ],
    ids=["no header", "newer", "cut inside", "outcome", "no outcome", "other text"],
)
def test_damage(data, message):
    with pytest.raises(ResultsError, match=f"saved.jsonl:{message}"):
        read(data)
