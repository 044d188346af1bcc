"""The part of a verbose pytest log that is written while the tests run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator

from msgspec import Struct

from skiplist.results import pytest_lines
from skiplist.results.pytest_lines import Status
from skiplist.results.records import Outcome, Record

_NODE_DOWN = re.compile(r"\[(gw\d+)\] node down")
_DEATH = re.compile(r"\+ Timeout \+|Fatal Python error.*|Windows fatal exception.*")


class Turn(Struct, gc=False):
    """A line that names a test, and the statuses up to the next such line."""

    test: str
    statuses: list[Status]
    bare: str = ""
    """The line, if it had no status."""

    def shows(self, *outcomes: Outcome) -> bool:
        return any(status.outcome in outcomes for status in self.statuses)


class Progress:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.death: Record | None = None
        """How the process died in the last turn; the record names no test."""
        self.has_subtests: set[str] = set()
        self.garbled = False
        """Tests printed statuses, and it is not clear which."""
        self.unclear: set[str] = set()
        """The tests whose status was picked from several."""
        self._last_of_worker: dict[str, str] = {}
        self._announced: dict[str, Turn] = {}
        """Under xdist, the tests that have started, by their lines."""
        self._down: set[str] = set()
        self._distributed = False

    def feed(self, line: str) -> None:
        output = line
        if "[gw" in line and self._feed_worker(line):
            return
        if self._distributed and "::" in line and pytest_lines.starts_with_id(line):
            self._announce(line)
        elif "::" in line and (parsed := pytest_lines.progress(line)):
            test, status, output = parsed
            self._begin(line, test, status)
        elif self.turns and not self._distributed:
            if status := pytest_lines.status_in(line):
                self.turns[-1].statuses.append(status)
        elif line.startswith("scheduling tests via"):
            self._distributed = True
        if not self.death and (death := _DEATH.search(output)):
            hung = death[0].startswith("+")
            message = "Timeout" if hung else death[0]
            self.death = Record("", "timeout" if hung else "crashed", None, message)

    def _feed_worker(self, line: str) -> bool:
        if down := _NODE_DOWN.search(line):
            self._down.add(down[1])
        elif result := pytest_lines.worker_result(line, self._announced):
            worker, test, status = result
            if status.outcome == "failed" and worker in self._down:
                status = Status("crashed", firm=True)
                self._down.remove(worker)
            if start := self._announced.get(test):
                start.test = test
            self._distributed, self.death = True, None
            self._last_of_worker[worker] = test
            self.turns.append(Turn(test, [status]))
        else:
            return False
        return True

    def _announce(self, line: str) -> None:
        """Under xdist, only the workers' lines give outcomes."""
        turn = Turn("", [])
        if parsed := pytest_lines.progress(line):
            turn.test, self.death = pytest_lines.whole_id(line) or parsed[0], None
        self.turns.append(turn)
        self._announced[line.partition(" <- ")[0]] = turn

    def _begin(self, line: str, test: str, status: Status | None) -> None:
        self.death = None
        last = self.turns[-1] if self.turns else None
        if (
            last
            and not last.statuses
            and (test == last.test or line.startswith(last.bare + " "))
        ):
            # pytest 9 captures the lines of subtests, and leaves only this trace.
            self.has_subtests.add(test)
            self.turns.pop()
        self.turns.append(Turn(test, [status]) if status else Turn(test, [], line))

    def drop_printed(self, failed: Container[str], *, all_failures: bool) -> None:
        """Take out what tests printed, given those that the summary lists as failed.

        A status too many in one turn belongs to an earlier turn that lacks its own,
        and what lies between the two is that test's output.
        """
        owed: int | None = None
        shown = {t.test for t in self.turns if t.shows("failed", "error", "crashed")}
        for place, turn in enumerate(self.turns):
            statuses = turn.statuses
            if len(statuses) > 1 and not turn.shows("collected", "flaky"):
                self.unclear.add(turn.test)
                if owed is not None:
                    self.unclear.add(self.turns[owed].test)
                    self.turns[owed].statuses = [statuses.pop()]
                    for printed in self.turns[owed + 1 : place + 1]:
                        if not printed.shows("failed", "error"):
                            printed.test = ""
                    owed = None
                    continue
                firm = [status for status in statuses if status.firm]
                cleared = all_failures and turn.test not in failed
                if firm:
                    turn.statuses = firm
                elif cleared and turn.shows("passed"):
                    others = (
                        s for s in statuses if s.outcome not in ("failed", "error")
                    )
                    turn.statuses = list(dict.fromkeys(others))
                else:
                    self.garbled = True
            lacking = not statuses or (turn.test in failed and turn.test not in shown)
            if lacking and not self._distributed and not any(s.firm for s in statuses):
                owed = place
        self.turns = [turn for turn in self.turns if turn.test]

    def records(self) -> Iterator[Record]:
        for turn in self.turns:
            if not turn.statuses:
                yield Record(turn.test, "collected")
            for status in turn.statuses:
                yield Record(turn.test, status.outcome, status.seconds, status.reason)

    def counts(self) -> Counter[Outcome]:
        return Counter(
            status.outcome for turn in self.turns for status in turn.statuses
        )

    def firm_passes(self) -> set[str]:
        return {
            turn.test
            for turn in self.turns
            for status in turn.statuses
            if status.firm and status.outcome == "passed"
        }

    def last_tests(self) -> list[str]:
        """PASSED comes before the teardown, so these may not have ended."""
        if self._distributed:
            return list(self._last_of_worker.values())
        return [turn.test for turn in self.turns[-1:]]

    def victim(self) -> Record | None:
        """The test that was running when the log broke off."""
        if self._distributed or not self.turns:
            return None
        last = self.turns[-1]
        if self.death:
            return Record(last.test, self.death.outcome, None, self.death.message)
        if not last.statuses:
            return Record(last.test, "crashed", None, "the log ends during this test")
        return None
