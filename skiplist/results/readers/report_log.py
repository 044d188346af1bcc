"""The JSON Lines of ``pytest --report-log``."""

import sys
from collections.abc import Iterator
from typing import IO

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from skiplist.errors import ResultsError
from skiplist.model.ids import ungrouped
from skiplist.model.results import Outcome, Record, Run, Wanted
from skiplist.results.files import RERUN
from skiplist.results.merge import Tally
from skiplist.results.readers.messages import BROKE_OFF, Traceback
from skiplist.results.readers.runners import pytest_record, pytest_skip_reason
from skiplist.wording import first_line

MAX_LINE = 256 << 20
_FINISHED = (0, 1, 5)  # pytest's exit codes: passed, failed, nothing to run


class _Crash(Struct):
    message: str = ""


class _Representation(Struct):
    reprcrash: _Crash | None = None


class _Report(Struct):
    kind: str = field(default="", name="$report_type")
    nodeid: str | None = None
    outcome: str = ""
    when: str | None = None
    duration: float = 0
    start: float = 0
    longrepr: _Representation | str | list[object] | None = None
    wasxfail: str | None = None
    keywords: dict[str, object] | list[str] = []
    exitstatus: int = 0

    @property
    def message(self) -> str:
        text = self.longrepr
        if isinstance(text, _Representation):
            return first_line(text.reprcrash.message) if text.reprcrash else ""
        if isinstance(text, list):
            return pytest_skip_reason(str(text[-1])) if text else ""
        return Traceback.error_in(text or "")


def recognise(head: bytes) -> bool:
    return b'"$report_type"' in head or b'{"pytest_version"' in head[:100]


def read(stream: IO[bytes], source: str, wanted: Wanted | None = None) -> list[Run]:
    runs: list[Run] = []
    session = _Session(source)
    for report in _reports(stream, source):
        if report.kind == "SessionStart":
            runs.append(session.finish())
            session = _Session(source)
        session.take(report)
    return [run for run in (*runs, session.finish()) if run.total]


def _reports(stream: IO[bytes], source: str) -> Iterator[_Report]:
    decoder = msgspec.json.Decoder(_Report)
    for number, data in enumerate(iter(lambda: stream.readline(MAX_LINE), b""), 1):
        if len(data) == MAX_LINE:
            cause = f"a line is longer than {MAX_LINE >> 20} MiB"
            raise ResultsError(cause, source, number)
        if line := data.decode(errors="replace").lstrip("\ufeff").strip():
            try:
                yield _decode(decoder, line)
            except (ValueError, RecursionError, msgspec.DecodeError) as error:
                cause = f"the report log is cut off or malformed: {error}; {RERUN}"
                raise ResultsError(cause, source, number) from None


def _decode(decoder: msgspec.json.Decoder[_Report], line: str) -> _Report:
    try:
        return decoder.decode(line)
    except msgspec.DecodeError:
        import json

        # Python writes NaN and lone surrogates, which are not JSON.
        return msgspec.convert(json.loads(line), _Report)


class _Session:
    def __init__(self, source: str) -> None:
        self._run = Run(source, "report-log")
        self._tally = Tally()
        self._running: dict[str, float] = {}
        """The seconds so far of each test that has not been torn down."""
        self._uncalled: dict[str, int] = {}
        """How many more setups than calls each test has had."""
        self._passed: set[str] = set()
        self._status: int | None = None

    def take(self, report: _Report) -> None:
        test = report.nodeid
        if report.kind == "SessionFinish":
            self._status = report.exitstatus
        elif report.kind == "CollectReport" and test and report.outcome != "passed":
            is_skipped = report.outcome == "skipped"
            outcome: Outcome = "skipped" if is_skipped else "collect-error"
            self._tally.add(Record(test, outcome, None, report.message, is_file=True))
        elif report.kind.lower() in ("testreport", "subtestreport") and test:
            self._take_phase(report, ungrouped(test))

    def _take_phase(self, report: _Report, test: str) -> None:
        self._run.time = self._run.time or report.start or None
        is_own, when = report.kind == "TestReport", report.when or ""
        seconds = self._running.pop(test, 0) + report.duration * is_own
        if when in ("setup", "call"):
            self._running[test] = seconds
            if is_own:
                self._uncalled[test] = self._uncalled.get(test, 0) + (
                    1 if when == "setup" else -1
                )
        known = self._tally.records.get(test)
        if report.outcome != "passed" or report.wasxfail is not None:
            record = pytest_record(
                test, when, report.outcome, report.message, report.wasxfail, seconds
            )
        elif when == "setup":  # two reports in three have nothing to say
            return
        elif when == "teardown" and known:
            self._tally.records[test] = replace(
                known, seconds=max(seconds, known.seconds or 0)
            )
            return
        else:
            is_pass = is_own and when == "call"
            record = Record(test, "passed" if is_pass else "collected", seconds)
            if is_pass and test in self._passed:
                self._tally.repeats[test] = self._tally.repeats.get(test, 1) + 1
            elif is_pass:
                self._passed.add(test)
        keywords = () if known else _markers(report, test)
        self._tally.add(replace(record, keywords=keywords) if keywords else record)

    def finish(self) -> Run:
        tally = self._tally
        self._run.cut_short = self._status not in _FINISHED
        for test, seconds in self._running.items():
            if self._status is None:
                tally.add(Record(test, "crashed", seconds, BROKE_OFF))
            else:
                tally.add(Record(test, "collected", seconds))
        tally.distrust(self._running, "the run ended before its teardown")
        # The `flaky` plugin reports the setup of a failed attempt, and not its call.
        for test, attempts in self._uncalled.items():
            if attempts > 0 and tally.records[test].outcome == "passed":
                tally.add(Record(test, "flaky"))
        return tally.fill(self._run)


def _markers(report: _Report, test: str) -> tuple[str, ...]:
    """The keywords that the id does not show."""
    return tuple([sys.intern(word) for word in report.keywords if word not in test])
