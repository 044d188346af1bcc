"""The line that says what went wrong, and what it tells about the outcome."""

import re

from skiplist.model.results import Outcome, Record

_TIMEOUT = re.compile(r"Failed: Timeout \(?>")  # from pytest-timeout
_CRASH = re.compile(  # from pytest-xdist and pytest-forked
    r"worker '[^']*' crashed while running|(.*: )?running the test (CRASHED|EXITED) with"
)
FATAL = re.compile(r"Fatal Python error.*|Windows fatal exception.*|Segmentation fault")
UNEXPECTED_PASS = re.compile(r"\[XPASS\(strict\)\]|([\w.]+: )?Unexpected success")
BROKE_OFF = "the log ends during this test"
UNFINISHED = "its log does not show that the run finished"
DISAGREES = "the lines of its log do not agree with the summary"


def failure(test: str, outcome: Outcome, seconds: float | None, message: str) -> Record:
    """A failure or an error of pytest's, which reports hangs and crashes as such."""
    if _TIMEOUT.match(message):
        outcome = "timeout"
    elif _CRASH.match(message):
        outcome = "crashed"
    unexpected = outcome == "failed" and bool(UNEXPECTED_PASS.match(message))
    return Record(test, outcome, seconds, message, unexpected_pass=unexpected)


class Traceback:
    """Finds the first line of the last exception, in pytest's styles or Python's."""

    def __init__(self) -> None:
        self._first = ""
        self._exception = ""
        self._marked = False
        self._in_frames = False

    @classmethod
    def error_in(cls, text: str) -> str:
        traceback = cls()
        for line in text.splitlines():
            traceback.feed(line.rstrip())
        return traceback.error

    @property
    def error(self) -> str:
        return self._exception or self._first

    def feed(self, line: str) -> None:
        if not line:
            return
        self._first = self._first or line.strip()
        marked = line == "E" or line.startswith("E  ")
        if marked:
            text = line[1:].strip()
            if text.startswith('File "') and not self._marked:
                self._in_frames = True  # a SyntaxError shows its place first
            elif not self._marked or (self._in_frames and line[4:5].strip()):
                self._exception, self._in_frames = text, False
        elif line.startswith("Traceback (most recent call last)"):
            self._in_frames = True
        elif self._in_frames and not line.startswith((" ", "\t", 'File "')):
            self._exception, self._in_frames = line, False
        self._marked = marked
