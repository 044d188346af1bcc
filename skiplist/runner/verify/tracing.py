"""Finding which tests make a run go wrong, though each has passed, by running subsets."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from skiplist.judging.proof import aside
from skiplist.model.results import FAILURES, Record
from skiplist.runner.verify.supervisor import Supervisor
from skiplist.runner.verify.trial import Trial
from skiplist.wording import count

Problems = dict[tuple[str, str], Record]
"""By test and outcome; or where no one test has it, by ``""`` and the message."""

_FATAL = ("crashed", "timeout")


class Tracer:
    """Runs some tests, the suspects, in the ``company`` of others.

    What goes wrong for the company alone is no suspect's doing. ``may_fail`` is the part
    of the company that is expected to. Past the deadline, ``OutOfTime`` is raised.
    """

    noun = "test"

    def __init__(
        self,
        supervisor: Supervisor,
        is_pass: Callable[[Record], bool],
        deadline: float,
        on_note: Callable[[str], None],
        company: Collection[str] = (),
        may_fail: Collection[str] = (),
    ) -> None:
        self._supervisor, self._is_pass = supervisor, is_pass
        self._deadline, self._on_note = deadline, on_note
        self._company, self._may_fail = set(company), set(may_fail)
        self._trials: dict[frozenset[str], Trial] = {}

    def remember(self, trial: Trial) -> None:
        """Take a trial that has been run already."""
        self._trials[frozenset(trial.results)] = trial

    def has_run(self, suspects: Sequence[str]) -> bool:
        return frozenset(self._company.union(suspects)) in self._trials

    def _own(self, suspects: Sequence[str]) -> Sequence[str]:
        """The tests that have to pass for some suspects."""
        return suspects

    def _supervisor_for(self, suspects: Sequence[str]) -> Supervisor:
        return self._supervisor

    def _blame(self, suspect: str, problem: Record) -> list[Record]:
        return [self._finding(suspect, problem)]

    def culprits(self, suspects: Sequence[str]) -> list[Record]:
        """A finding for one suspect or more, unless all is well with them together."""
        problems = self.problems(suspects)
        own = set(self._own(suspects))
        if all(test in own for test, _ in problems):
            return [self._finding(test, x) for (test, _), x in problems.items()]
        if not (problems := self._new(suspects)):
            return []
        first = _told(next(iter(problems.values())))
        among = count(len(suspects), self.noun)
        self._on_note(f"looking among {among} for the cause: {first}")
        # Find the fewest first suspects that still go wrong. The last of them is a culprit.
        last = bisect_left(
            range(1, len(suspects)), True, key=lambda n: bool(self._new(suspects[:n]))
        )
        problems = self._new(suspects[: last + 1])
        own = set(self._own([suspects[last]]))
        return self._blame(
            suspects[last], min(problems.values(), key=lambda x: x.test not in own)
        )

    def _new(self, suspects: Sequence[str]) -> Problems:
        # After a crash a new process takes over and hides side effects, so leave those tests out.
        while fatal := {t for t, how in self.problems(()) if t and how in _FATAL}:
            self._company -= fatal
        own = set(self._own(suspects))
        known = {key for key in self.problems(()) if key[0] not in own}
        return {k: x for k, x in self.problems(suspects).items() if k not in known}

    def problems(self, suspects: Sequence[str]) -> Problems:
        tests = frozenset(self._company.union(suspects))
        if tests not in self._trials:
            trial = Trial(lambda t: t.id in tests, serial=True, deadline=self._deadline)
            self._trials[tests] = self._supervisor_for(suspects).run(trial)
        trial, own = self._trials[tests], dict.fromkeys(self._own(suspects))
        problems: Problems = {}
        for test in (*own, *sorted(self._company - own.keys())):
            record = trial.results.get(test) or Record(
                test, "skipped", None, "it has no result"
            )
            if test in own:
                is_bad = not self._is_pass(record)
            else:
                has_failed = (
                    record.outcome in FAILURES - {"flaky"}
                    and test not in self._may_fail
                )
                is_bad = has_failed or test not in trial.results
            if is_bad:
                problems[test, record.outcome] = record
        return problems | {("", ending.message): ending for ending in trial.endings}

    def _finding(self, test: str, problem: Record) -> Record:
        if problem.test == test:
            if not self._company and problem.outcome in FAILURES:
                return problem  # with no company, it is just one more result
            where = "its file runs whole" if self._company else "it runs again"
            message = f"when {where}: {problem.message or problem.outcome}"
            return replace(
                problem, message=message, unexpected_pass=False, caveat="finding"
            )
        if problem.test:
            message = f"it passes, but breaks {problem.test}{aside(problem.message)}"
            return Record(test, "failed", None, message, caveat="finding")
        message = f"it passes, but then {problem.message}"
        return Record(test, problem.outcome, None, message, caveat="finding")


def _told(problem: Record) -> str:
    return f"{problem.outcome} {problem.test}" if problem.test else problem.message
