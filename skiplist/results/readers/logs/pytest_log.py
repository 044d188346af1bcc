"""pytest's console output: where each session begins and ends."""

import re
from collections import Counter

from skiplist.model.results import Run
from skiplist.results.readers.logs.pytest_outcomes import conclude
from skiplist.results.readers.logs.pytest_session import DEATH, Session

_HEADER = re.compile(r"= test session starts =+$")
_CLOSING = re.compile(
    r"(?P<rule>=+ )?(?P<counts>(?:\d+[ /]|no tests )[\w ,/()]{1,400}) in \d+\.\d+s"
    r"(?: \([\w:, ]+\))?(?: =+)?$"
)
_COUNT = re.compile(
    r"(\d{1,12}) (?:tests? )?((?:subtests )?"
    r"(?:x?passed|x?failed|error|skipped|rerun|retried|deselected|collected|warning))"
)
_SIGN = re.compile(r"=|ERROR |worker '|[.FEsxXRuy,-]+(?: |$)")
_ID = re.compile(r"\.\w{1,8}::|(?:^| )::\w")


class Log:
    def __init__(self, source: str) -> None:
        self._source = source
        self._sessions: list[Session] = []
        self._open: list[tuple[int, Session]] = []
        """Unfinished sessions, with their indexes. Each was cut off, or ran the next in a test."""
        self._just_closed: Session | None = None

    def feed(self, line: str, prefix: str) -> bool:
        closed, self._just_closed = self._just_closed, None
        if closed and DEATH.search(line):
            closed.run.doubt = "pytest crashed as it exited"
        if line[-1] == "=" and _HEADER.search(line):
            self._begin(prefix, headed=True)
        elif line[-1] in "=s)" and (closing := _CLOSING.match(line)):
            self._close(closing)
        elif self._open:
            self._open[-1][1].feed(line)
        elif _SIGN.match(line) or ("::" in line and _ID.search(line)):
            self._begin(prefix, headed=False).feed(line)
        return bool(self._open) and self._open[-1][1].is_running

    def finish(self) -> list[Run]:
        return [conclude(session) for session in self._sessions]

    def _begin(self, prefix: str, *, headed: bool) -> Session:
        session = Session(self._source, prefix, headed=headed)
        outer = self._open[-1][1] if self._open else None
        if outer and outer.section in ("failures", "output"):
            session.run.doubt = "it may be the output of another test"
        elif outer and not outer.headed:
            self._open.pop()
        self._open.append((len(self._sessions), session))
        self._sessions.append(session)
        return session

    def _close(self, closing: re.Match[str]) -> None:
        text = closing["counts"]
        counts = Counter({word: int(number) for number, word in _COUNT.findall(text)})
        if not self._open or not (counts or text.startswith("no tests")):
            return
        place, session = self._open[-1]
        # A summary with no ==== around it is that of a run under -q, which has no header.
        if closing["rule"] or not session.headed:
            session.closing, self._just_closed = counts, session
            self._open.pop()
            # The sessions that came in between were the output of its tests.
            del self._sessions[place + 1 :]
