"""What an xdist worker on another host needs, with no supervisor there to watch it.

``xdist_hosts`` sends this module over and sets ``link``. It needs only Python 3.8 and pytest.
"""

from __future__ import annotations

import contextlib
import faulthandler
import os
import queue
import subprocess
import sys
from time import monotonic
from typing import Any

import pytest

# Lets the supervisor see a timeout before it sees the exit.
_MARGIN = 2.0

_SWEEPER = """
import os, signal, sys, time
while os.getppid() == int(sys.argv[1]):
    time.sleep(0.05)
os.killpg(0, signal.SIGKILL)
"""


class ChannelLink:
    """A link through execnet, with a watchdog that works without the GIL."""

    def __init__(self, channel: Any, settings: dict[str, Any]) -> None:
        self.settings = settings
        self._channel = channel
        self._answers: queue.Queue[Any] = queue.Queue()
        self._deadline: float | None = None
        self._null = os.open(os.devnull, os.O_WRONLY)
        self._sweeper = _start_sweeper()
        channel.setcallback(self._answered, endmarker=None)

    def send(self, event: dict[str, Any]) -> None:
        if event["event"] == "start":
            self._allow(self.settings["timeout"])
        elif event["event"] in ("hello", "collecting"):
            self._allow(self.settings["import_timeout"])
        elif event["event"] in ("inventory", "result"):
            self._allow(None)  # it may wait long for other workers
        with contextlib.suppress(OSError):  # the controller is gone
            self._channel.send(event)

    def receive(self) -> Any:
        return self._answers.get() or []

    def _answered(self, answer: Any) -> None:
        if answer is None:  # the controller is gone
            self._allow(0)
        self._answers.put(answer)

    def _allow(self, seconds: float | None) -> None:
        self._deadline = None if seconds is None else monotonic() + seconds + _MARGIN
        self._arm()

    def _arm(self) -> None:
        if self._deadline is None:
            faulthandler.cancel_dump_traceback_later()
        else:
            left = max(self._deadline - monotonic(), 0.01)
            faulthandler.dump_traceback_later(left, exit=True, file=self._null)

    # pytest takes over the one timer for `faulthandler_timeout`, and cancels it when
    # a test fails.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self._arm()

    @pytest.hookimpl(trylast=True)
    def pytest_exception_interact(self) -> None:
        self._arm()


def _start_sweeper() -> subprocess.Popen[bytes] | None:
    """Have this process's group killed once the process is gone, however it goes."""
    if sys.platform == "win32":
        return None
    if os.getpgrp() != os.getpid():
        os.setsid()
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SWEEPER, str(os.getpid())],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
