import codecs
import io

import pytest

from skiplist.errors import ResultsError
from skiplist.results import saved
from skiplist.results.records import Record


def written(platform="bmg", finish=True):
    stream = io.BytesIO()
    writer = saved.Writer(stream, platform, "")
    writer.inventory("a.py", {"T::test_x": ("slow",), "test_y[é]": ()}, whole=True)
    writer.version("2.14.0")
    writer.version("9")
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
    writer = saved.Writer(stream, "", "")
    for file in ("whole.py", "narrowed.py", "broken.py"):
        writer.inventory(file, {"test_x": ()}, whole=file != "narrowed.py")
    writer.record(Record("broken.py", "collect-error", is_file=True))
    assert [(run.inventory, run.scopes) for run in read(stream.getvalue())] == [
        ("markers", {"whole.py"}),
        ("", {"narrowed.py", "broken.py"}),
    ]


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
        (b'{"skiplist_results": 2, "time": []}', "1: .* format 2.* upgrade skiplist"),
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
