"""Following one pytest process to its end, and blaming what ended it."""

import contextlib
import re
import time
from pathlib import Path

import psutil
import pytest

from skiplist.errors import ResultsError
from skiplist.judging.evidence import meaning
from skiplist.judging.proof import trouble
from skiplist.model.results import Outcome, Record
from skiplist.results.merge import Tally
from skiplist.results.readers.runners import TIMED_OUT, pytest_record
from skiplist.runner.verify import events
from skiplist.runner.verify.catalogue import Catalogue
from skiplist.runner.verify.child.worker import MAX_OUTPUT, TOO_LOUD
from skiplist.runner.verify.process import Pytest
from skiplist.runner.verify.reaper import kill
from skiplist.runner.verify.trial import OutOfTime, Trial

_POLL = 0.01
_STOP_WAIT = 3.0
"""Seconds for xdist to stop once a worker is lost."""
_WELL = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)


def import_timeout(timeout: float) -> float:
    """How long pytest may take outside a test, where a short limit would not do."""
    return max(timeout, 30)


def exit_timeout(timeout: float) -> float:
    """How long pytest may take to end its session after the last test, and then to exit."""
    return min(max(timeout, 5), 30)


class _Peer:
    """A process that reports: pytest itself, or one of its xdist workers."""

    def __init__(self, file: Path) -> None:
        self.mailbox = events.Mailbox(file)
        self.process: psutil.Process | None = None
        self.remote = False
        self.ended = False
        self.importing: str | None = None
        self.tests: list[str] = []
        self.test: str | None = None
        self.started = 0.0

    def died(self) -> bool:
        try:
            return bool(self.process and self.process.status() == psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True

    def kill(self) -> None:
        if self.process:
            with contextlib.suppress(psutil.Error):
                kill([self.process, *self.process.children(recursive=True)])


class Watch:
    """Runs each test that a trial still lacks, or as many as it gets to."""

    def __init__(
        self,
        process: Pytest,
        catalogue: Catalogue,
        trial: Trial,
        file: str | None,
        timeout: float,
    ) -> None:
        self._process = process
        self._catalogue = catalogue
        self._trial = trial
        self._file = file
        self._timeout = timeout
        self._peers: dict[Path, _Peer] = {}
        self._due = set(trial.pending or ())
        self._started: set[str] = set()
        self._endings: list[Record] = []
        self._status = 0
        self._last_news = time.monotonic()
        self._lost_a_peer = False
        self._broken = False
        self._ordered = False
        self._collected = False
        self.fatal_files: set[str] = set()
        """Files whose import crashed or hung."""

    @property
    def ran_a_test(self) -> bool:
        return bool(self._started)

    def follow(self) -> None:
        try:
            stalled = self._watch()
        finally:
            try:
                if any(peer.remote and not peer.ended for peer in self._peers.values()):
                    self._process.stop_other_hosts()
            finally:
                self._process.stop()
        self._blame(stalled)
        self._note_ending(stalled)

    def _watch(self) -> bool:
        """Handle events until pytest ends, or, returning True, stalls."""
        while True:
            # Look for dead processes before reading, so that their last events are not missed.
            running = self._process.running
            dead = [peer for peer in self._busy() if peer.died()]
            now = time.monotonic()
            self._read()
            if not running:
                return False
            if now > self._trial.deadline:
                raise OutOfTime
            for peer in self._peers.values():
                # Without workers, wait for pytest's exit status, which tells how it died.
                if peer in dead and len(self._peers) > 1:
                    self._lose(peer, "crashed", "its xdist worker died")
                elif peer.test and now - peer.started > self._timeout:
                    peer.kill()
                    self._lose(peer, "timeout", f"no result in {self._timeout:g} s")
                elif (
                    peer.process
                    and self._process.output_size(peer.process.pid) > MAX_OUTPUT
                ):
                    peer.kill()
                    self._lose(peer, "failed", TOO_LOUD)
            if not self._busy() and now - self._last_news > self._patience():
                return True
            time.sleep(_POLL)

    def _busy(self) -> list[_Peer]:
        return [peer for peer in self._peers.values() if peer.test]

    def _patience(self) -> float:
        """How long to wait for news while no test runs."""
        if self._lost_a_peer:
            return _STOP_WAIT
        local = [peer for peer in self._peers.values() if peer.process]
        importing = any(peer.importing for peer in self._peers.values())
        is_done = self._collected and not importing and self._started >= self._due
        if is_done or (local and all(peer.ended for peer in local)):
            return exit_timeout(self._timeout)
        return import_timeout(self._timeout)

    def _read(self) -> None:
        for file in self._process.scratch.glob("*.events"):
            if file not in self._peers:
                self._peers[file] = _Peer(file)
            for event in self._peers[file].mailbox.take():
                self._handle(self._peers[file], event)
                self._last_news = time.monotonic()

    def _handle(self, peer: _Peer, event: events.Event) -> None:
        match event:
            case events.Hello(pid=None):
                peer.remote = True
            case events.Hello():
                with contextlib.suppress(psutil.NoSuchProcess):
                    peer.process = psutil.Process(event.pid)
            case events.Collecting():
                peer.importing = event.path
            case events.Broken():
                peer.importing = None
                self._break(event.path, event.outcome, event.message)
            case events.Rejected():
                raise _rejected(event.message)
            case events.Inventory():
                self._answer(peer, event)
            case events.Start():
                peer.test, peer.started = peer.tests[event.index], time.monotonic()
                self._started.add(peer.test)
            case events.Result() if peer.test:
                test, peer.test = peer.test, None
                self._catalogue.writer.note_version(event.version)
                self._trial.add(self._conclude(test, event))
                self._process.forget_output()
            case events.End():
                peer.ended = True
                self._status = self._status if event.status in _WELL else event.status
            case events.Down():
                peer.ended = True
                self._lose(peer, "crashed", "its xdist worker died")

    def _answer(self, peer: _Peer, inventory: events.Inventory) -> None:
        self._collected, trial = True, self._trial
        peer.tests = self._catalogue.enter(inventory)
        pairs = list(zip(peer.tests, inventory.tests, strict=True))
        trial.traits |= {test: item.traits for test, item in pairs if item.traits}
        trial.served.update(inventory.served)
        selected = {test: None for test, item in pairs if item.selected}
        # Choose tests only once. If ids differed in each process, the run would never end.
        if trial.pending is None:
            tests = self._catalogue.tests
            trial.pending = {test for test in selected if trial.choose(tests[test])}
            self._due = set(trial.pending)
        # xdist needs every worker to collect the same tests, finished ones included.
        indexes = [index for index, test in enumerate(peer.tests) if test in self._due]
        self._ordered |= bool(indexes)
        peer.mailbox.answer(indexes)

    def _conclude(self, test: str, result: events.Result) -> Record:
        """One record from the reports of a test's phases, subtests and reruns."""
        seconds, tally = result.seconds, Tally()
        if result.error:
            self._lost_a_peer = True
            return Record(test, "crashed", seconds, result.error)
        for report in result.reports:
            record = pytest_record(
                test, report.when, report.outcome, report.message, report.xfail, seconds
            )
            # pytest pins the teardown of a shared fixture on whichever test came last.
            is_torn_down = (report.when, record.outcome) == ("teardown", "error")
            if result.is_last and is_torn_down:
                self._endings.append(
                    Record("", "error", None, f"a teardown fails: {record.message}")
                )
            else:
                tally.add(record)
        record = tally.records.get(test) or Record(
            test, "skipped", seconds, "it was not called"
        )
        if result.not_run and meaning(record, "xfail") == "passed":
            return Record(test, "skipped", seconds, result.not_run)
        is_retried = record.outcome == "passed" and result.attempts > 1
        return Record(test, "flaky", seconds) if is_retried else record

    def _lose(self, peer: _Peer, outcome: Outcome, message: str) -> None:
        if peer.test:
            test, peer.test = peer.test, None
            self._lost_a_peer = True
            self._last_news = time.monotonic()
            seconds = round(self._last_news - peer.started, 4)
            self._trial.add(Record(test, outcome, seconds, message))
            self._process.forget_output()

    def _break(self, path: str | None, outcome: Outcome, message: str) -> None:
        self._broken = True
        self._trial.broken = self._trial.broken or trouble(outcome, message)
        if self._file and not (path and path.endswith(".py")):
            path = self._file  # a folder above it is broken, and so is the file
        self._catalogue.add_broken(path or ".", outcome, message)

    def _note_ending(self, stalled: bool) -> None:
        """Tell the trial if the process ended badly and no test's own result explains that."""
        status = self._status if self._process.status in _WELL else self._process.status
        if self._lost_a_peer or self.fatal_files:
            pass
        elif stalled:
            self._endings.append(
                Record("", "timeout", None, "pytest hangs instead of exiting")
            )
        elif self._process.was_killed:
            self._endings.append(
                Record("", "crashed", None, f"{self._process.ending} as it exited")
            )
        elif status:
            self._endings.append(
                Record("", "error", None, f"pytest exits with status {status}")
            )
        elif not self._started >= self._due and self.ran_a_test:
            self._endings.append(
                Record("", "error", None, "pytest stops before its last test")
            )
        self._trial.endings += self._endings
        if self._endings or self._lost_a_peer:
            self._trial.unsettled |= self._started

    def _blame(self, stalled: bool) -> None:
        """Account for whatever the process left unfinished."""
        if stalled:
            cause = f"pytest was stuck for {import_timeout(self._timeout):g} s"
        elif len(self._peers) > 1:
            cause = "an xdist worker died"
        else:
            cause = self._process.ending
        # Where it has no signal to use, as on Windows, pytest-timeout ends the process.
        is_late = self._process.status == 1 and TIMED_OUT in self._process.last_output()
        for peer in self._peers.values():
            if is_late and len(self._peers) == 1:
                self._lose(peer, "timeout", "pytest-timeout ended the process")
            self._lose(peer, "crashed", self._process.ending)
            if peer.importing:
                self.fatal_files.add(peer.importing)
                self._break(peer.importing, "collect-error", f"on import, {cause}")
        explained = self._broken and not self._collected
        if explained or self.ran_a_test:
            return
        output = self._process.last_output()
        if self._process.status == pytest.ExitCode.USAGE_ERROR and not self._broken:
            cause = _usage_error(output)
            if not (self._file and re.match("(file or .*)?not found|found no", cause)):
                raise _rejected(cause)
        elif self._collected and not self._ordered:
            return
        elif not stalled:
            cause = _last_error(output) or f"{self._process.ending} before any test"
        self._break(None, "collect-error", cause)


def _rejected(cause: str) -> ResultsError:
    return ResultsError(f"pytest refused to run: {cause}")


def _usage_error(output: str) -> str:
    found = re.search(r": error: (.*)", output) or re.search(r"ERROR: (.*)", output)
    return found[1] if found else output.strip().rpartition("\n")[2]


def _last_error(output: str) -> str:
    pattern = r"^(?:INTERNALERROR> )?(?:E +)?([\w.]*(?:Error|Exception|NotFound): .*)"
    found = re.findall(f"{pattern}|^(Different tests were collected)", output, re.M)
    return "".join(found[-1]) if found else ""
