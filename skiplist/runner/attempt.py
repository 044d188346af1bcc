"""Following one pytest process to its end, and blaming what ended it."""

from __future__ import annotations

import contextlib
import re
import time
from pathlib import Path

import psutil
import pytest

from skiplist.errors import ResultsError
from skiplist.results.records import Outcome
from skiplist.runner import events
from skiplist.runner.keeper import kill
from skiplist.runner.ledger import Ledger
from skiplist.runner.process import Pytest

_POLL = 0.01
# Seconds allowed for ending the session after its last test, and then for exiting.
_WIND_UP_WAIT = 30.0
_EXIT_WAIT = 3.0


def import_timeout(timeout: float) -> float:
    """How long pytest may take outside a test, where a short limit would not do."""
    return max(timeout, 30)


class _Peer:
    """A process that reports: pytest itself, or one of its xdist workers."""

    def __init__(self, file: Path) -> None:
        self.mailbox = events.Mailbox(file)
        self.process: psutil.Process | None = None
        self.remote = False
        self.ended = False
        self.importing: str | None = None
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


class Attempt:
    """Runs each test that is owed a run once, or as many as it gets to."""

    def __init__(
        self,
        process: Pytest,
        ledger: Ledger,
        file: str | None,
        timeout: float,
        plan_new: bool,
    ) -> None:
        self._process = process
        self._ledger = ledger
        self._file = file
        self._timeout = timeout
        self._plan_new = plan_new
        self._peers: dict[Path, _Peer] = {}
        self._due = set(ledger.owed)
        self._started: set[str] = set()
        self._last_news = time.monotonic()
        self._lost_a_peer = False
        self._broken = False
        self._ordered = False
        self.collected = False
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

    def _watch(self) -> bool:
        """Handle events until pytest ends, or, returning True, stalls."""
        while True:
            # Deaths are noted before reading, so that no last words are missed.
            running = self._process.running
            dead = [peer for peer in self._busy() if peer.died()]
            now = time.monotonic()
            self._read()
            if not running:
                return False
            for peer in self._busy():
                # A lone pytest's exit status is worth waiting for.
                if peer in dead and len(self._peers) > 1:
                    self._lose(peer, "crashed", "its xdist worker died")
                elif now - peer.started > self._timeout:
                    peer.kill()
                    self._lose(peer, "timeout", f"no result in {self._timeout:g} s")
            if not self._busy() and now - self._last_news > self._patience():
                return True
            time.sleep(_POLL)

    def _busy(self) -> list[_Peer]:
        return [peer for peer in self._peers.values() if peer.test]

    def _patience(self) -> float:
        """How long to wait for news while no test runs."""
        local = [peer for peer in self._peers.values() if peer.process]
        if self._lost_a_peer or (local and all(peer.ended for peer in local)):
            return _EXIT_WAIT
        importing = any(peer.importing for peer in self._peers.values())
        if self.collected and not importing and self._started >= self._due:
            return _WIND_UP_WAIT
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
                peer.test = self._ledger.test_id(event.path, event.name)
                peer.started = time.monotonic()
                self._started.add(peer.test)
            case events.Result() if peer.test:
                test, peer.test = peer.test, None
                self._ledger.note_version(event.version)
                self._ledger.add_result(
                    test,
                    event.outcome,
                    event.seconds,
                    event.message,
                    event.unexpected_pass,
                )
            case events.End():
                peer.ended = True
            case events.Down():
                peer.ended = True
                self._lose(peer, "crashed", "its xdist worker died")

    def _answer(self, peer: _Peer, inventory: events.Inventory) -> None:
        self.collected = True
        self._ledger.enter(inventory, self._plan_new)
        # xdist needs the same tests from each worker, even if one has begun on them.
        self._due.update(self._ledger.owed)
        indexes = [
            index
            for index, item in enumerate(inventory.tests)
            if item.selected and self._ledger.test_id(item.path, item.name) in self._due
        ]
        self._ordered |= bool(indexes)
        peer.mailbox.answer(indexes)

    def _lose(self, peer: _Peer, outcome: Outcome, message: str) -> None:
        if peer.test:
            test, peer.test = peer.test, None
            self._lost_a_peer = True
            self._last_news = time.monotonic()
            seconds = round(self._last_news - peer.started, 4)
            self._ledger.add_result(test, outcome, seconds, message)

    def _break(self, path: str | None, outcome: Outcome, message: str) -> None:
        self._broken = True
        if self._file and not (path and path.endswith(".py")):
            path = self._file  # a folder above it is broken, and so is the file
        self._ledger.add_broken(path or ".", outcome, message)

    def _blame(self, stalled: bool) -> None:
        """Account for whatever the process left unfinished."""
        if stalled:
            cause = f"pytest was stuck for {import_timeout(self._timeout):g} s"
        elif len(self._peers) > 1:
            cause = "an xdist worker died"
        else:
            cause = self._process.ending
        for peer in self._peers.values():
            self._lose(peer, "crashed", self._process.ending)
            if peer.importing:
                self.fatal_files.add(peer.importing)
                self._break(peer.importing, "collect-error", f"on import, {cause}")
        explained = self._broken and not self.collected
        if explained or self.ran_a_test:
            return
        output = self._process.last_output()
        if self._process.status == pytest.ExitCode.USAGE_ERROR and not self._broken:
            cause = _usage_error(output)
            if not (self._file and re.match("(file or .*)?not found|found no", cause)):
                raise _rejected(cause)
        elif self.collected and not self._ordered:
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
