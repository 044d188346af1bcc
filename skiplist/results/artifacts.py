"""Reads whatever a user points at: a file, a folder, an archive or standard input."""

from __future__ import annotations

import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import chain, dropwhile
from typing import IO, Any, NoReturn

from msgspec import Struct

from skiplist.errors import ResultsError
from skiplist.model.results import Run, Wanted
from skiplist.results import readers
from skiplist.results.collection import Results
from skiplist.results.environment import Environment, Reports
from skiplist.results.files import RERUN, File, Files
from skiplist.results.merge import wanted_in
from skiplist.results.text import chunks
from skiplist.system import cores
from skiplist.wording import count, shown, some

# Documents often quote logs of other machines, so they are read only if named.
_DOCUMENTS = (".md", ".markdown", ".rst", ".html", ".htm", ".py", ".patch", ".diff")
_LOGS = (".log", ".txt", ".out")
BYTES_PER_WORKER = 2 << 20
"""With less to read, starting a worker costs more than it saves."""
_VALUE = re.compile(r"\S")
MAX_OTHER_JSON = 256 << 20
"""A larger file in no known format is a trace or a data set, and is not looked into."""
_HINT = "give JUnit XML (pytest --junitxml=FILE) or the output of pytest -v"


class _Content(Struct):
    runs: list[Run] = []
    environment: Environment | None = None
    is_known: bool = False


def read(
    path: str | os.PathLike[str],
    *,
    platform: str = "",
    version: str = "",
    wanted: Wanted | None = None,
    progress: Callable[[int, int], None] | None = None,
    among: Iterable[str] | None = None,
) -> Results:
    """The results at a path, labelled with a platform and a version if given.

    ``wanted`` limits the records that are kept. ``progress`` is called with the
    bytes done and the bytes in all. ``among`` picks files of a folder, which may hold no results.
    """
    artifact, wanted = os.fspath(path), wanted and cache(wanted)
    with closing(Files()) as disk:
        files = disk.under(artifact) if among is None else disk.among(artifact, among)
        contents = _read_all(disk, files, wanted, progress)
    found = list(zip(files, contents, strict=True))
    runs = [run for content in contents for run in content.runs]
    if among is None and not any(run.total or run.sites for run in runs):
        raise _no_results(artifact, files, runs)
    reports = [(f, c.environment) for f, c in found if c.environment and _is_report(f)]
    busy = [file.folders for file, content in found if content.runs]
    nearby = Reports([(file.folders, report) for file, report in reports], busy)
    for file, content in found:
        fresh = [run for run in content.runs if not run.origin]
        if not content.environment and (report := nearby.of(file.folders)):
            report.describe(fresh)
        for run in fresh:
            run.artifact, run.folders, run.written = (
                artifact,
                file.folders,
                file.written,
            )
        for run in content.runs:
            run.platform, run.version = platform or run.platform, version or run.version
    used = {file for file, _ in reports}
    ignored = (f.source for f, content in found if not (content.runs or f in used))
    return Results._of(runs, ignored)


def _read_all(
    disk: Files,
    files: list[File],
    wanted: Wanted | None,
    progress: Callable[[int, int], None] | None,
) -> list[_Content]:
    done, total = 0, sum(file.size for file in files)
    workers = min(cores.available(), len(files), total // BYTES_PER_WORKER)

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(min(done, total), total)

    def job(file: File) -> tuple[_Content, int]:
        """Also gives the bytes that it has not reported; a worker can report none."""
        with disk.open(file) as stream, within_memory(file.source):
            meter = _Meter(stream, advance if workers < 2 else None)
            content = _content(file, meter, wanted)
        if not (content.runs or content.is_known):
            with disk.open(file) as stream:
                _refuse_unreadable(file, stream)
        return content, max(file.size - meter.size * (workers < 2), 0)

    contents = []
    for content, size in (
        map(job, files) if workers < 2 else cores.spread(job, files, workers)
    ):
        contents.append(content)
        advance(size)
    return contents


@contextmanager
def within_memory(source: str) -> Iterator[None]:
    """Turn a lack of memory while reading a file into an error that names it."""
    try:
        yield
    except MemoryError:
        cause = (
            "it holds more than fits in memory; if it is damaged, restore or delete it"
        )
        raise ResultsError(cause, source) from None


def _content(file: File, meter: _Meter, wanted: Wanted | None) -> _Content:
    stream = io.BufferedReader(meter, readers.HEAD)
    head = stream.peek()
    if file.is_foreign:
        return _Content()
    if reader := readers.reader_of(head):
        content = _Content(reader.read(stream, file.source, wanted), is_known=True)
    else:
        content = _log(file, head, stream)
    for place, run in enumerate(content.runs):
        if not run.origin:  # a recorded run is as it was first read
            run.fingerprint, run.structured = (
                f"{meter.fingerprint}-{place}",
                bool(reader),
            )
        if wanted:
            run.records = wanted_in(run, wanted)
    return content


def _log(file: File, head: bytes, stream: IO[bytes]) -> _Content:
    from skiplist.results.readers.logs import console

    binary = b"\0" in head[:64] or head.count(0) > len(head) // 16
    is_document = file.name.lower().endswith(_DOCUMENTS) and not _is_report(file)
    # A log that was truncated while it was open starts with zeros.
    binary = binary and not file.name.endswith(_LOGS)
    if (binary or is_document) and not file.named:
        return _Content()
    runs, environment = console.read(stream, file.source)
    # Any text may mention a test. In a folder, that is a result only if it failed.
    if not file.named:
        runs = [run for run in runs if not run.excerpt or run.has_failure]
    return _Content(runs, environment)


def _refuse_unreadable(file: File, stream: IO[bytes]) -> None:
    """XML or JSON that gave no results may be of another kind, or be damaged results."""
    kind = file.name.lower().rpartition(".")[2]
    if kind not in ("xml", "json", "jsonl") or file.is_foreign:
        return
    import json

    from lxml import etree

    def refuse(cause: str) -> NoReturn:
        raise ResultsError(f"{cause}; {RERUN}", file.source)

    class Target:
        def start(self, tag: str, attributes: dict[str, str]) -> None:
            if tag == "testcase" and "classname" in attributes:
                refuse("the XML holds testcases, but does not start with <testsuites>")

        def close(self) -> None: ...

    pieces = dropwhile(lambda text: not text.strip(), chunks(stream))
    first = next(pieces, "").lstrip()
    if not first:
        refuse("the file is empty")
    try:
        if kind == "xml":
            target: Any = Target()
            parser = etree.XMLParser(
                target=target, encoding="utf-8", huge_tree=True, resolve_entities=False
            )
            for text in chain([first], pieces):
                parser.feed(text.encode())
            parser.close()
        elif file.size <= MAX_OTHER_JSON:
            # One value, or one on each line. Objects are dropped as they are read.
            decoder = json.JSONDecoder(object_pairs_hook=len)
            text, at = first + "".join(pieces), 0
            while value := _VALUE.search(text, at):
                at = decoder.raw_decode(text, value.start())[1]
    except (etree.XMLSyntaxError, ValueError, RecursionError) as error:
        refuse(f"unreadable {kind.upper()}: {error}")


def _is_report(file: File) -> bool:
    return file.name.startswith("collect_env") and not file.name.endswith(".py")


def _no_results(artifact: str, files: list[File], runs: list[Run]) -> ResultsError:
    hint = _HINT
    if any(run.cut_short for run in runs):
        hint = "the run ended before its first test"
    elif files and not files[0].named:
        names = some(file.name for file in files)
        hint = f"ignored {count(len(files), 'file')} ({names}); {hint}"
    source = "<stdin>" if artifact == "-" else shown(artifact)
    return ResultsError(f"holds no test results; {hint}", source)


class _Meter(io.RawIOBase):
    """Reports and fingerprints the bytes that pass through it."""

    def __init__(
        self, stream: IO[bytes], advance: Callable[[int], None] | None
    ) -> None:
        self._stream, self._advance = stream, advance
        # Two cheap checksums, since a cryptographic hash would slow the reading.
        self.size, self._crc, self._adler = 0, 0, 1

    @property
    def fingerprint(self) -> str:
        return f"{self.size:x}-{self._crc:08x}{self._adler:08x}"

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.size += len(data)
        self._crc = zlib.crc32(data, self._crc)
        self._adler = zlib.adler32(data, self._adler)
        if self._advance:
            self._advance(len(data))
        return len(data)
