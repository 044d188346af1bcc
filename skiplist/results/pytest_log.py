"""pytest's console output: where each session begins and ends."""

from __future__ import annotations

import re
from collections import Counter

from skiplist.results.pytest_session import Session
from skiplist.results.records import Run

MAX_NESTING = 20

_HEADER = re.compile(r"= test session starts =+$")
_CLOSING = re.compile(
    r"(?P<rule>=+ )?(?P<counts>(?:\d+[ /]|no tests )[\w ,/()]{1,400}) in \d+\.\d+s"
    r"(?: \([\w:, ]+\))?(?: =+)?$"
)
_COUNT = re.compile(
    r"(\d{1,12}) (?:tests? )?"
    r"(passed|failed|error|skipped|xfailed|xpassed|rerun|deselected|collected|warning)"
)
_SIGN = re.compile(r"\s*(?:=|ERROR |[.FEsxXR]+(?: |$))")
_ID = re.compile(r"\.\w{1,8}::|(?:^| )::\w")


class PytestLog:
    def __init__(self, source: str) -> None:
        self._source = source
        self._runs: list[Run] = []
        self._open: list[Session] = []
        """The session being read, then those that it quotes as captured output."""
        self._quoted: list[tuple[Session, Counter[str]]] = []

    def feed(self, line: str, stamp: str) -> bool:
        if line[-1] == "=" and _HEADER.search(line):
            self._begin(stamp)
        elif line[-1] in "=s)" and (closing := _CLOSING.match(line.lstrip())):
            self._close(closing)
        elif self._open:
            self._open[-1].feed(line)
        elif _SIGN.match(line) or ("::" in line and _ID.search(line)):
            self._open.append(Session(self._source, stamp, headed=False))
            self._open[0].feed(line)
        if not self._open:
            return False
        outer = self._open[0]
        if outer.section == "progress":
            return outer.headed and not outer.progress.death
        return outer.section in ("failures", "output")

    def finish(self) -> list[Run]:
        self._break_off()
        return self._runs

    def _begin(self, stamp: str) -> None:
        last = self._open[-1] if self._open else None
        quoted = last and last.quoting and last.section in ("failures", "output")
        if len(self._open) > 1 and not quoted:
            self._open.pop()  # a quoted session that broke off
        elif not quoted or len(self._open) > MAX_NESTING:
            self._break_off()
        self._open.append(Session(self._source, stamp, headed=True))

    def _close(self, closing: re.Match[str]) -> None:
        text = closing["counts"]
        counts = Counter({word: int(number) for number, word in _COUNT.findall(text)})
        if not self._open or not (counts or text.startswith("no tests")):
            return
        outer, inner = self._open[0], self._open[-1]
        if inner.headed and not closing["rule"]:
            inner.forget_quoted_summary()
        elif inner is outer or (inner.is_unfinished and outer.fits(counts)):
            if inner is not outer:
                outer.adopt_summary(inner)
            self._runs.append(outer.finish(counts))
            self._open, self._quoted = [], []
        else:
            self._quoted.append((self._open.pop(), counts))

    def _break_off(self) -> None:
        """With no end to the outer session, what seemed quoted may have come after it."""
        doubt = "it may be the output of another test"
        self._runs += (session.finish(None) for session in self._open[:1])
        self._runs += (s.finish(counts, doubt=doubt) for s, counts in self._quoted)
        self._runs += (s.finish(None, doubt=doubt) for s in self._open[1:])
        self._open, self._quoted = [], []
