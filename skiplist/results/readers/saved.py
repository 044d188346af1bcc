"""The JSON Lines files in which ``verify`` saves its results as they come.

A header is followed, in any order, by lines that each have a key of their own::

    {"skiplist_results": 1, "platform": "bmg", "time": 1767225600.0, "confirm": true}
    {"file":"a.py","whole":true,"groups":[{"names":["T::test_x"],"keywords":["slow"]}]}
    {"version":"2.14.0"}
    {"test":"a.py::T::test_x","outcome":"passed","seconds":0.25}
    {"settled":["a.py"]}
    {"finished":true}
"""

import codecs
import io
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from skiplist.errors import ResultsError
from skiplist.model import devices
from skiplist.model.ids import file_of, split
from skiplist.model.results import Cover, Outcome, Record, Run, Wanted
from skiplist.results.files import RERUN
from skiplist.results.text import opening

FORMAT_VERSION = 1
_START = b'{"skiplist_results"'


class _Group(Struct, omit_defaults=True):
    """Tests of one file that have the same keywords."""

    names: list[str]
    keywords: tuple[str, ...] = ()


class _Line(Struct, omit_defaults=True):
    """The fields of every kind of line."""

    skiplist_results: int | None = None
    platform: str = ""
    version: str = ""
    time: float | None = None
    root: str = ""
    confirm: bool | None = None
    lifted: bool = False
    system: str = ""

    sites: dict[str, Cover] = {}

    file: str = ""
    whole: bool = False
    all_files: bool = False
    groups: list[_Group] = []

    test: str = ""
    outcome: Outcome | None = None
    seconds: float | None = None
    message: str = ""
    is_file: bool = False
    unexpected_pass: bool = False
    finding: bool = False

    settled: list[str] = []
    finished: bool = False


class _Format(Struct):
    """The one field that every version of the format has."""

    skiplist_results: int = FORMAT_VERSION


class Writer:
    """Flushes each line, so that a run that is killed keeps what it finished."""

    def __init__(
        self,
        stream: IO[bytes],
        platform: str,
        version: str,
        root: str,
        confirm: bool,
        system: str = "",
        lifted: bool = False,
    ) -> None:
        self._stream, self._start = stream, stream.tell()
        self.version = version
        header = {
            "skiplist_results": FORMAT_VERSION,
            "platform": platform,
            "version": version,
            "time": time.time(),
            "root": root,
            "confirm": confirm,
        }
        optional = {"system": system, "lifted": lifted}
        given = {name: value for name, value in optional.items() if value}
        self._write(json.dumps(header | given).encode())

    def inventory(
        self,
        file: str,
        tests: Mapping[str, tuple[str, ...]],
        whole: bool,
        all_files: bool,
    ) -> None:
        """Save the keywords of each test, named by what follows ``file::``."""
        groups: dict[tuple[str, ...], _Group] = {}
        for name, keywords in tests.items():
            groups.setdefault(keywords, _Group([], keywords)).names.append(name)
        own = list(groups.values())
        self._add(_Line(file=file, whole=whole, all_files=all_files, groups=own))

    def note_version(self, version: str) -> None:
        """Save a version found during the run, unless one is known already."""
        if version and not self.version:
            self.version = version
            self._add(_Line(version=version))

    def record(self, record: Record) -> None:
        fields = msgspec.structs.asdict(record)
        del fields["keywords"]  # the inventory has them
        fields["finding"] = fields.pop("caveat") == "finding"
        self._add(_Line(**fields))

    def settle(self, files: Iterable[str]) -> None:
        """Save that there will be no further finding about these files."""
        if settled := sorted(files):
            self._add(_Line(settled=settled))

    def sites(self, covers: dict[str, Cover]) -> None:
        self._add(_Line(sites=covers))

    def so_far(self, source: str) -> list[Run]:
        """What would be read if it finished now."""
        self._stream.seek(self._start)
        return read(io.BytesIO(self._stream.read() + b'{"finished":true}'), source)

    def finish(self) -> None:
        self._add(_Line(finished=True))

    def _add(self, line: _Line) -> None:
        self._write(msgspec.json.encode(line))

    def _write(self, line: bytes) -> None:
        self._stream.write(line + b"\n")
        self._stream.flush()


def recognise(head: bytes) -> bool:
    return opening(head).startswith(_START)


def read(stream: IO[bytes], source: str, wanted: Wanted | None = None) -> list[Run]:
    """The runs in a saved file, or in several that were concatenated.

    ``Run.inventory`` speaks for all the files of a run, so those that were not
    collected whole come in a second run.
    """
    parts: list[list[_Line]] = []
    for number, line in _decode(stream, source):
        if line.skiplist_results is not None:
            parts.append([])
        elif not parts:
            raise ResultsError("the header of saved results is missing", source, number)
        parts[-1].append(line)
    return [run for part in parts for run in _runs(part, source)]


def _split(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Numbered lines. A header starts one even where ``cat`` glued it to a cut line."""
    for number, raw in enumerate(stream, 1):
        first, *headers = raw.split(_START)
        for piece in (first, *(_START + header for header in headers)):
            if text := piece.removesuffix(codecs.BOM_UTF8).strip():
                yield number, text


def _decode(stream: IO[bytes], source: str) -> Iterator[tuple[int, _Line]]:
    decoder = msgspec.json.Decoder(_Line)
    cut: ResultsError | None = None
    for number, text in _split(stream):
        is_header = text.startswith(_START)
        if cut and not is_header:
            raise cut
        cut = None
        try:
            if is_header:
                _check_format(text, source, number)
            line = decoder.decode(text)
            if bool(line.test) != bool(line.outcome):
                raise msgspec.ValidationError("a result needs `test` and `outcome`")
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            cause = f"saved results are damaged: {error}; {RERUN}"
            cut = ResultsError(cause, source, number)
            if isinstance(error, msgspec.ValidationError) or text[:1] != b"{":
                raise cut from None
        else:
            yield number, line


def _check_format(header: bytes, source: str, number: int) -> None:
    found = msgspec.json.decode(header, type=_Format).skiplist_results
    if found == 2:
        cause = "a recorded run has to be in a file of its own, as `record` wrote it"
        raise ResultsError(cause, source, number)
    if found > 2:
        raise ResultsError(
            f"these results are in format {found}, and this skiplist reads formats 1 and 2; "
            "upgrade skiplist",
            source,
            number,
        )


def _runs(lines: list[_Line], source: str) -> list[Run]:
    inventory = {
        f"{line.file}::{name}": group.keywords
        for line in lines
        for group in line.groups
        for name in group.names
    }
    blamed = {line.test for line in lines if line.finding}
    settled = {file for line in lines for file in line.settled}
    is_open = lines[0].confirm is not None and not any(line.finished for line in lines)

    def caveat(line: _Line) -> Literal["", "finding", "unsettled"]:
        if line.finding:
            return "finding"
        return "unsettled" if is_open and file_of(line.test) not in settled else ""

    records = [
        Record(
            line.test,
            line.outcome,
            line.seconds,
            line.message,
            inventory.get(line.test, ()),
            line.is_file,
            line.unexpected_pass,
            caveat(line),
        )
        for line in lines
        # A finding takes the place of the test's passes.
        if line.outcome and (line.finding or line.test not in blamed)
    ]
    finished = {record.test for record in records}
    for test, keywords in inventory.items():
        if test not in finished:
            records.append(Record(test, "collected", keywords=keywords))
    whole = {line.file for line in lines if line.whole}
    whole -= {record.test for record in records if record.is_file}

    run = Run(
        source,
        "skiplist",
        time=lines[0].time,
        cut_short=not lines[-1].finished,
        platform=lines[0].platform,
        version=next((line.version for line in lines if line.version), ""),
        structured=True,
        root=lines[0].root,
        confirmed=lines[0].confirm,
        sys_platform=lines[0].system,
    )
    if lines[0].lifted:
        run.sites = {name: x for line in lines for name, x in line.sites.items()}
        return [_experiment(run.holding(records, len(finished)))]
    all_files = any(line.all_files for line in lines)
    listing = replace(run, inventory="markers", all_files=all_files)
    listed = [record for record in records if file_of(record.test) in whole]
    others = [record for record in records if file_of(record.test) not in whole]
    parts = (listing, listed), (run, others)
    return [x.holding(own, len(own)) for x, own in parts if own] or [run]


def _experiment(run: Run) -> Run:
    """Of the tests that did not run, keep in each class a few for each device that it shows."""
    records, idle = [], defaultdict(list)
    for record in run.records:
        if record.outcome == "collected" and not record.caveat:
            idle[split(record.test)[0]].append(record)
        else:
            records.append(record)
    for own in idle.values():
        names = [split(record.test)[1] for record in own]
        records += (own[n] for n in devices.witnesses(names, devices.KNOWN))
    return replace(run, records=records)
