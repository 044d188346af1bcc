"""The file of ``--gtest_output=json``."""

import re
from typing import IO

import msgspec
from msgspec import Struct

from skiplist.errors import ResultsError
from skiplist.model.results import Record, Run, Wanted
from skiplist.results.files import RERUN
from skiplist.results.merge import Tally, duration, has_begun, set_time
from skiplist.results.readers.runners import gtest_message, spoil_gtest_suite

MAX_SIZE = 1 << 30

_OPENING = re.compile(
    rb'\{\s*"tests": *\d+,\s*"(?:failures": *\d+,\s*"disabled"|name": *"AllTests")'
)


class _Note(Struct):
    failure: str = ""
    message: str = ""


class _Test(Struct):
    name: str = ""
    status: str = ""
    result: str = "COMPLETED"
    time: str = ""
    timestamp: str = ""
    failures: list[_Note] = []
    skipped: list[_Note] = []


class _Suite(Struct):
    name: str
    testsuite: list[_Test] = []


class _Document(Struct):
    testsuites: list[_Suite]
    failures: int | None = None
    timestamp: str = ""


def recognise(head: bytes) -> bool:
    return bool(_OPENING.search(head, 0, 400)) or (
        b'"testsuites"' in head and b'"testsuite"' in head
    )


def read(stream: IO[bytes], source: str, wanted: Wanted | None = None) -> list[Run]:
    document = _decode(stream, source)
    tally = Tally()
    for suite in document.testsuites:
        for test in suite.testsuite:
            if test.name:
                tally.add(_record(f"{suite.name}.{test.name}", test))
            elif test.failures:
                spoil_gtest_suite(tally, suite.name)
    run = Run(source, "gtest-json")
    # GoogleTest writes local time, and puts a Z after it all the same.
    set_time(run, document.timestamp.removesuffix("Z"))
    ran = any(test.status for suite in document.testsuites for test in suite.testsuite)
    if document.failures is None and not ran:
        run.inventory = "filtered"
    return [tally.fill(run)]


def _decode(stream: IO[bytes], source: str) -> _Document:
    data = bytearray()
    while chunk := stream.read(1 << 20):
        data += chunk
        if len(data) > MAX_SIZE:
            raise ResultsError(f"the JSON is larger than {MAX_SIZE >> 30} GiB", source)
    try:
        return msgspec.json.decode(data.decode("utf-8-sig", "replace"), type=_Document)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ResultsError(
            f"the JSON is cut off or malformed: {error}; {RERUN}", source
        ) from None


def _record(name: str, test: _Test) -> Record:
    seconds = duration(test.time)
    if test.failures:
        return Record(name, "failed", seconds, gtest_message(test.failures[0].failure))
    if test.status == "NOTRUN" or test.result in ("SKIPPED", "SUPPRESSED"):
        reason = gtest_message(test.skipped[0].message) if test.skipped else ""
        return Record(name, "skipped", seconds, reason)
    ran = (test.status, test.result) == ("RUN", "COMPLETED")
    ran = ran and has_begun(test.timestamp)
    return Record(name, "passed" if ran else "collected", seconds)
