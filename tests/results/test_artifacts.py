"""Folders, archives, labels, limits and errors."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest

from skiplist.errors import ResultsError
from skiplist.results import artifacts, files
from skiplist.results.artifacts import read
from skiplist.results.collection import Results
from skiplist.system import cores

LOG = """\
=== test session starts ===
a.py::test_a PASSED [ 50%]
a.py::test_b FAILED [100%]
=== 1 failed, 1 passed in 0.10s ===
"""


def junit(*names, inside=""):
    cases = "".join(f'<testcase classname="a" name="{n}" time="1.5" />' for n in names)
    return (
        f'<testsuites><testsuite name="pytest">{inside}{cases}</testsuite></testsuites>'
    )


def report(version, machine="x86_64"):
    return f"PyTorch version: {version}\nOS: Ubuntu 24.04 ({machine})\nPython platform: Linux-6.8-{machine}-with-glibc2.39\n"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members, written=0):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), written
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name).write_bytes(data)

    return write


def facts(results):
    return [
        (run.source, run.total, run.scopes, list(run.records)) for run in results._runs
    ]


def refusal(path, **options):
    with pytest.raises(ResultsError) as error:
        read(path, **options)
    return str(error.value)


def test_only_results_are_read_from_an_artifact(write):
    noise = {
        "ci/coverage.xml": '<?xml version="1.0"?><coverage/>',
        "ci/data.json": '{"tests": 3}',
        "ci/excerpt.txt": "a.py::test_x PASSED [ 1%]\n",
        "ci/issue.md": LOG,
        "ci/model.pt": b"\0\1\2" * 99,
        "ci/timings.jsonl": '{"loss": NaN}\n{"loss": 1}\n',
        "ci/x/._junit.xml": b"\0\5\26\7",
        "ci/x/pkg.whl": zipped({"empty.json": ""}),
    }
    write({**noise, "ci/run.log": LOG})
    results = read("ci")
    assert [result.source for result in results] == ["ci/run.log"] * 2
    assert results.ignored == tuple(noise)
    assert len(read("ci/excerpt.txt")) == 1


def test_a_failure_is_read_from_an_excerpt_in_an_artifact(write):
    write({"ci/a.xml": junit("test_a"), "ci/tail.txt": "FAILED a.py::test_a - x\n"})
    assert [result.outcome for result in read("ci")] == ["passed", "failed"]


PACKED = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "tar": lambda data: tarred({"./out/x": data}),
    "tar-gzip": lambda data: gzip.compress(tarred({"x": data})),
    "gzip-in-zip-in-tar": lambda data: tarred(
        {"z": zipped({"g": gzip.compress(data)})}
    ),
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "utf-16-be-in-zip": lambda data: zipped(
        {"x": f"\ufeff{data.decode()}".encode("utf-16-be")}
    ),
}


@pytest.mark.parametrize("kind", PACKED)
@pytest.mark.parametrize(
    "text",
    [
        LOG.replace("test_a", "test_é"),
        '<?xml version="1.0" encoding="UTF-16"?>' + junit("test_é"),
    ],
    ids=["log", "xml"],
)
def test_packing_and_encoding_are_told_by_content(write, kind, text):
    write({"plain": text, "ci/packed": PACKED[kind](text.encode())})
    plain, packed = (
        [(r.test, r.outcome) for r in read(path)] for path in ("plain", "ci")
    )
    assert packed == plain and plain[0][0].endswith("::test_é")


def test_xml_in_its_declared_encoding(write):
    xml = "<?xml version='1.0' encoding='Shift_JIS'?>" + junit("test_表")
    write({"a.xml": xml.encode("shift_jis")})
    assert [result.test for result in read("a.xml")] == ["a::test_表"]


UNREADABLE = {
    "empty.xml": b"",
    "blank.json": b"\xef\xbb\xbf\r\n",
    "empty.jsonl": b"",
    "zeros.xml": bytes(4096),
    "gateway.xml": b"502 Bad Gateway",
    "headless.xml": junit("a")[30:].encode(),
    "wrapped.xml": f"<report>{junit('a')}</report>".encode(),
    "cut.json": b'{"created": 1, "tests": [{"outc',
    "empty.xml.gz": gzip.compress(b""),
    "empty.zip": b"",
    "no-members.zip": zipped({}),
    "page.tgz": b"<html>Not found</html>",
    "cut.log.gz": gzip.compress(LOG.encode())[:-12],
    "cut-in-a-member.tar": tarred({"a.log": LOG.encode()})[:540],
    "cut-between-members.tar": tarred({"a.log": LOG.encode(), "b": b"x"})[:1024],
    "zstandard": b"\x28\xb5\x2f\xfd" + bytes(20),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_may_have_held_failures_is_never_passed_over(write, name):
    write({"ci/good.xml": junit("a"), f"ci/{name}": UNREADABLE[name]})
    message = refusal("ci")
    assert message.startswith(f"ci/{name}") and message.endswith("or delete it")


def test_a_member_is_no_newer_than_its_archive_says(write):
    members = {"a.log": LOG.encode()}
    write({"dated.tar": tarred(members, 1_700_000_000), "undated.tar": tarred(members)})
    assert read("dated.tar")._runs[0].date == 1_700_000_000
    assert read("undated.tar")._runs[0].date == os.stat("undated.tar").st_mtime


def test_folders_of_each_run(write):
    inner = zipped({"deep/c.xml": junit("c")})
    write({"out/ci/job/a.xml": junit("a"), "out/ci/b.zip": zipped({"x/in.zip": inner})})
    assert [(run.source, run.folders) for run in read("out/ci")._runs] == [
        ("out/ci/b.zip/x/in.zip/deep/c.xml", ("ci", "b", "x", "in", "deep")),
        ("out/ci/job/a.xml", ("ci", "job")),
    ]
    assert read("out/ci/b.zip")._runs[0].folders == ("b", "x", "in", "deep")
    assert read("out/ci/job/a.xml")._runs[0].folders == ("out", "ci", "job")


@pytest.mark.parametrize(
    "data", [LOG.encode(), zipped({"a.log": LOG})], ids=["log", "zip"]
)
def test_standard_input(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert [result.outcome for result in read("-")] == ["passed", "failed"]


def test_a_file_given_twice_counts_once(write):
    write(
        {
            "a.xml": junit("a"),
            "b.zip": zipped({"b.xml": junit("a")}),
            "two.log": LOG * 2,
        }
    )
    both = read("a.xml") + read("b.zip")
    assert len(both) == 1
    assert len(both._relabel(lambda run: run.source)) == 2
    assert len(both) == 1
    assert len(read("a.xml", version="1") + read("a.xml", version="2")) == 2
    assert len((read("two.log") + read("two.log"))._runs) == 2
    assert len(Results() + both) == 1


def test_logs_beside_structured_files_add_only_failures(write):
    write({"ci/x/a.xml": junit("test_a"), "ci/y/run.log": LOG})
    assert [r.outcome for r in read("ci")] == ["passed", "failed"]
    apart = read("ci")._relabel(lambda run: run.folders[-1])
    assert [r.outcome for r in apart] == ["passed", "passed", "failed"]


def test_a_label_beats_a_property_beats_a_report(write):
    properties = '<properties><property name="skiplist_platform" value="bmg"/><property name="skiplist_version" value="2"/></properties>'
    write({"ci/a.xml": junit("a", inside=properties), "ci/b.xml": junit("b")})
    write({"ci/collect_env.txt": report("1")})
    assert [(r.platform, r.version) for r in read("ci")] == [("bmg", "2"), ("", "1")]
    assert {(r.platform, r.version) for r in read("ci", platform="p", version="3")} == {
        ("p", "3")
    }
    assert read("ci").ignored == ()


def test_a_report_never_speaks_for_another_job(write):
    write(
        {
            "ci/all/arm/machine/collect_env.log": report("2.1", "aarch64"),
            "ci/all/arm/xml/a.xml": junit("a"),
            "ci/all/died/collect_env.log": report("2.2"),
            "ci/all/plain/b.xml": junit("b"),
        }
    )
    arm, plain = read("ci")._runs
    assert (arm.version, arm.environment["platform_machine"]) == ("2.1", "aarch64")
    assert (plain.version, plain.environment) == ("", {})


def test_a_job_may_keep_its_report_in_a_side_folder(write):
    write({"job/env/collect_env.txt": report("2.1"), "job/xml/a.xml": junit("a")})
    assert read("job")._runs[0].version == "2.1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (junit("a")[:-20], "f:1: the XML is cut off; rerun its job, or delete it"),
        ('<?xml version="1.0"?>\n<test', "f:2: the XML is cut off; rerun its job"),
        ("<testsuite>\n</a>", "f:2: malformed XML: Opening and ending tag mismatch"),
        (
            '<!DOCTYPE testsuite [<!ENTITY a "b">]><testsuite/>',
            "f:1: declares an XML entity, which no test runner does",
        ),
        ("<testsuite>" * 999, "f:1: the XML is nested more than 200 deep"),
        (
            '{"pytest_version": "9", "$report_type": "SessionStart"}\n{"nodeid',
            "f:2: the report log is cut off or malformed: ",
        ),
        (
            '{"tests": 1, "failures": 0, "disabled": 0, "tests',
            "f: the JSON is cut off or malformed: ",
        ),
        ('<?xml version="1.0" encoding="hex"?>', "f: unknown encoding 'hex'"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_refused_even_among_good_ones(write, content, message):
    write({"ci/f": content, "ci/good.xml": junit("a")})
    assert refusal("ci/f").startswith(f"ci/{message}")
    assert refusal("ci", wanted=lambda scope: lambda names: ()).startswith(
        f"ci/{message}"
    )


def test_nothing_to_read(write):
    write({"ci/notes.txt": "hello", "empty": "", "a.xml": junit("a")})
    assert refusal("absent") == "absent: no such file or folder; correct the path"
    assert refusal("empty").startswith("empty: holds no test results; give JUnit XML")
    assert refusal("ci").startswith(
        "ci: holds no test results; ignored 1 file (notes.txt)"
    )
    assert read("a.xml", wanted=lambda scope: lambda names: ())._runs[0].total == 1


def test_bad_archives(write, monkeypatch):
    nested = zipped({"a.xml": junit("a")})
    write({"cut.zip": nested[:-9], "big.zip": zipped({"a.log": "x" * 2_000_000})})
    for _ in range(files.MAX_NESTING):
        nested = zipped({"z.zip": nested})
    write({"deep.zip": nested})
    assert refusal("cut.zip").startswith("cut.zip: not a readable archive")
    assert refusal("deep.zip").endswith("z.zip: archives are nested more than 4 deep")
    monkeypatch.setattr(files, "ANY_RATIO_UP_TO", 0)
    assert refusal("big.zip") == "big.zip: unpacks to more than 500 times its size"
    write({"big.gz": gzip.compress(bytes(2_000_000))})
    assert refusal("big.gz") == "big.gz: unpacks to more than 500 times its size"
    monkeypatch.setattr(files, "MAX_UNPACKED", 0)
    assert refusal("big.zip") == "big.zip: unpacks to more than 0 GiB or 500,000 files"


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_loop_of_links_is_walked_once(write):
    write({"ci/a.xml": junit("a")})
    os.symlink(".", "ci/again")
    assert len(read("ci")) == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_workers_give_the_same_results_and_errors(write, monkeypatch):
    members = {f"{n}.xml": junit(*(f"t{n}_{i}" for i in range(50))) for n in range(9)}
    write({"ci/all.zip": zipped(members)})
    options = {
        "wanted": lambda scope: (
            lambda names: [i for i, n in enumerate(names) if n.endswith("7")]
        )
    }
    alone = facts(read("ci", **options))
    monkeypatch.setattr(artifacts, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(cores, "available", lambda: 3)
    steps = []
    assert (
        facts(read("ci", **options, progress=lambda *step: steps.append(step))) == alone
    )
    assert steps == sorted(steps)
    assert steps[-1] == (sum(map(len, members.values())),) * 2
    for name, content in members.items():
        write({"ci/all.zip": zipped({**members, name: content[:-5]})})
        assert refusal("ci").startswith(f"ci/all.zip/{name}:1: the XML is cut off")


def test_progress_within_one_file(write):
    write({"a.log": "noise\n" * 200_000 + LOG})
    steps = []
    read("a.log", progress=lambda done, total: steps.append(done / total))
    assert len({step for step in steps if 0 < step < 1}) > 2


def test_junit_needs_no_heavy_import(write):
    write({"a.xml": junit("a")})
    code = (
        "import sys; from skiplist.results.artifacts import read; read('a.xml');"
        "print(*{'pytest', 'libcst', 'multiprocessing', 'skiplist.results.console'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
