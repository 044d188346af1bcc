"""Verifying one job: rounds of its tests until each is settled, and then confirmation.

Each round has a new process: a pass that owes something to an earlier run in the same
process would prove nothing.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec import Struct

from skiplist.matching.kinds.base import Rule
from skiplist.model.ids import file_of
from skiplist.model.results import Record
from skiplist.runner.verify.catalogue import Test
from skiplist.runner.verify.plan import Plan
from skiplist.runner.verify.supervisor import Supervisor
from skiplist.runner.verify.tracing import Tracer
from skiplist.runner.verify.trial import OutOfTime, Trial
from skiplist.wording import some


class Settings(Struct, frozen=True):
    repeat: int
    confirm: bool
    confirm_timeout: float
    on_plan: Callable[[int], None]
    """Gets each change in the number of test results to expect."""
    on_note: Callable[[str], None]


class Rounds:
    def __init__(self, supervisor: Supervisor, plan: Plan, settings: Settings) -> None:
        self._supervisor, self._plan, self._settings = supervisor, plan, settings
        self._catalogue = supervisor.catalogue
        self._owed: dict[str, int] = {}
        """The runs that each test still needs."""
        self._runs: Counter[str] = Counter()
        self._passed: set[str] = set()
        self._unsound: set[str] = set()

    def run(self) -> None:
        self._repeat(self._supervisor.run(Trial(self._enter, self._take)))
        if self._settings.confirm:
            self._confirm()
        self._catalogue.writer.settle({file_of(test) for test in self._passed})

    def _is_pass(self, record: Record) -> bool:
        return self._plan.is_pass(record)

    def _repeat(self, trial: Trial) -> None:
        """Go on from the first round, until no run is owed."""
        while True:
            self._settle(trial)
            for test in self._owed.keys() - trial.results.keys():
                self._drop(test)
            if not self._owed:
                break
            again = Trial(lambda test: test.id in self._owed, self._take)
            trial = self._supervisor.run(again)

    def _enter(self, test: Test) -> bool:
        if needed := self._plan.passes_needed(test, self._catalogue.writer.version):
            self._owe(test.id, max(needed, self._settings.repeat))
        return bool(needed)

    def _owe(self, test: str, runs: int) -> None:
        if change := max(runs, 0) - self._owed.pop(test, 0):
            self._settings.on_plan(change)
        if runs > 0:
            self._owed[test] = runs

    def _drop(self, test: str) -> None:
        self._unsound.add(test)
        self._owe(test, 0)

    def _take(self, record: Record) -> None:
        test = record.test
        self._runs[test] += 1
        self._settings.on_plan(1)  # it is done, and so no longer among those owed
        self._owe(test, self._owed.get(test, 0) - 1)
        if self._is_pass(record):
            self._passed.add(test)
            if test in self._unsound:
                self._drop(test)
        elif record.outcome in ("failed", "error") and test not in self._passed:
            # A streak ends with a failure, but repeats that were asked for go on.
            self._unsound.add(test)
            self._owe(test, self._settings.repeat - self._runs[test])
        else:
            self._drop(test)
        self._catalogue.add(record)

    def _sound(self, tests: Iterable[str]) -> list[str]:
        return [t for t in tests if t in self._passed and t not in self._unsound]

    def _blame(self, findings: Iterable[Record]) -> None:
        for finding in findings:
            self._drop(finding.test)
            self._settings.on_plan(0 if finding.caveat else 1)
            self._catalogue.add(finding)

    def _settle(self, trial: Trial) -> None:
        """Where a process ended badly, run its passing tests again to find those that caused it."""
        doubtful = [test for test in self._catalogue.tests if test in trial.unsettled]
        tracer = self._tracer(1)
        if (
            trial.results.keys() == set(self._sound(doubtful))
            and not self._supervisor.options.workers
        ):
            tracer.remember(trial)
        try:
            while suspects := self._sound(doubtful):
                if not tracer.problems(suspects):
                    return
                findings = tracer.culprits(suspects) or [
                    Record(
                        test,
                        ending.outcome,
                        None,
                        f"even with no test to run, {ending.message}",
                        caveat="finding",
                    )
                    for ending in list(tracer.problems(()).values())[:1]
                    for test in suspects
                ]
                self._blame(findings)
        except OutOfTime:
            work = "finding what spoils the end of the run"
            self._give_up(self._sound(doubtful), work)

    def _confirm(self) -> None:
        """Run the files whole without the entries that passed, then without those that will go."""
        plan, tests = self._plan, self._catalogue.tests

        def lifted(among: Iterable[Rule]) -> list[str]:
            return plan.lifted(tests.values(), set(self._sound(tests)), among)

        files = {file_of(test) for test in lifted(plan.due)}
        if not files:
            return
        self._settings.on_note(f"confirming: running {some(sorted(files))} whole")
        company = plan.company(t for t in tests.values() if file_of(t.id) in files)
        tracer = self._tracer(len(files), *company)
        try:
            for among in (plan.due, plan.going):
                while (suspects := lifted(among)) and (
                    findings := tracer.culprits(suspects)
                ):
                    self._blame(findings)
        except OutOfTime:
            self._give_up(lifted(plan.due), "running its file whole")

    def _tracer(self, files: int, *company: list[str]) -> Tracer:
        deadline = time.monotonic() + self._settings.confirm_timeout * files
        is_pass, on_note = self._is_pass, self._settings.on_note
        return Tracer(self._supervisor, is_pass, deadline, on_note, *company)

    def _give_up(self, tests: list[str], work: str) -> None:
        limit = self._settings.confirm_timeout
        self._blame(too_late(test, work, limit) for test in tests)


def too_late(test: str, work: str, limit: float) -> Record:
    message = f"it passed, but {work} took over {limit:g} s"
    return Record(test, "collected", None, message, caveat="finding")
