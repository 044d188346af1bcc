"""What a pytest session comes to, once its lines are checked against its closing counts."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from skiplist.model.ids import file_of, split
from skiplist.model.results import Outcome, Record, Run
from skiplist.results.merge import Tally, counts
from skiplist.results.readers.logs import pytest_lines
from skiplist.results.readers.logs.pytest_lines import heading_of, portable
from skiplist.results.readers.logs.pytest_session import Session
from skiplist.results.readers.messages import BROKE_OFF, DISAGREES, UNFINISHED, failure

_BAD: tuple[Outcome, ...] = ("failed", "error")


def conclude(session: Session) -> Run:
    run, closing = session.run, session.closing
    listed = _listed(session)
    if closing is not None and "collected" in closing:
        shown = [Record(t.line or t.test, "collected") for t in session.turns]
        if len(shown) == closing["collected"] and not closing["deselected"]:
            run.inventory = "names"
    else:
        shown = _shown(session)
        run.excerpt = not (
            session.headed or (closing is not None and session.dots is not None)
        )
        run.cut_short = bool(
            session.stop or (closing is None and (session.headed or session.death))
        )
        if closing is None or (session.stop and "stopping after" not in session.stop):
            run.doubt = UNFINISHED
        elif not _adds_up(session, counts(shown), counts(listed), closing):
            run.doubt = run.doubt or DISAGREES
            shown = _without_printed(session, shown, listed, closing)
    tally = Tally()
    for records in (shown, listed):
        passes = Counter([r.test for r in records if r.outcome == "passed"])
        tally.repeats |= Counter({portable(t): n for t, n in passes.items() if n > 1})
    records = [*shown, *listed, *_victims(session)]
    for record in (
        _explained(session, records) if session.details or session.retried else records
    ):
        test, seconds = portable(record.test), record.seconds
        if record.test in session.seconds:
            seconds = max(session.seconds[record.test], seconds or 0)
        if record.outcome in _BAD:
            record = failure(test, record.outcome, seconds, record.message)
        elif (test, seconds) != (record.test, record.seconds):
            record = replace(record, test=test, seconds=seconds)
        tally.add(record)
    return tally.fill(run)


def _shown(session: Session) -> list[Record]:
    """What the lines say that are written while the tests run."""
    records: list[Record] = []
    rerun: set[str] = set()
    for turn in reversed(session.turns):
        if not turn.statuses:
            records.append(Record(turn.test, "collected"))
        for status in reversed(turn.statuses):
            if status.outcome == "flaky":
                rerun.add(turn.test)
            # A rerun takes back the subtests of the attempt before it.
            if not (status.is_subtest and turn.test in rerun):
                records.append(
                    Record(turn.test, status.outcome, status.seconds, status.reason)
                )
    return records[::-1]


def _listed(session: Session) -> list[Record]:
    """What the short summary says."""
    shown = {turn.test for turn in session.turns}
    shown.update(text for status, text in session.summary if status.outcome == "passed")
    headings = {name for _, name, _ in session.details}
    records = []
    for status, text in session.summary:
        outcome, (file, _, message) = status.outcome, text.partition(" - ")
        if outcome == "passed" and pytest_lines.starts_with_id(text):
            records.append(Record(text, outcome, status.seconds))
        elif parts := pytest_lines.id_and_message(
            text,
            lambda test: test in shown or heading_of(test) in headings,
            outcome in _BAD,
        ):
            records.append(Record(parts[0], outcome, status.seconds, parts[1]))
        elif outcome == "error" and (file.endswith(".py") or file in headings):
            records.append(Record(file, "collect-error", None, message, is_file=True))
    return records


def _adds_up(
    session: Session, shown: Counter[str], listed: Counter[str], closing: Counter[str]
) -> bool:
    """Whether every outcome that is counted was read, and no other.

    A skip is named only on its own line. So its count says nothing where there are
    no such lines, or where a subtest or a whole file may have been skipped unseen.
    """
    words = "failed", "error", "skipped", "xfailed", "xpassed"
    due = Counter({word: closing[word] + closing[f"subtests {word}"] for word in words})
    due.update(passed=closing["passed"], flaky=closing["rerun"] + closing["retried"])
    told = Counter(kind.removeprefix("collect-") for kind, _, _ in session.details)
    told["flaky"] = len(session.retried)
    shown["skipped"] += session.skipped_files
    if not session.turns or session.hides_skips or session.started is not None:
        told["skipped"] = closing["skipped"]
    read = shown | listed | (told & due)
    if not read["passed"]:
        return all(read[word] == due[word] for word in _BAD)
    answered = all(turn.statuses for turn in session.turns)
    has_no_more_dots = (session.dots or 0) <= due["passed"]
    return answered and has_no_more_dots and all(read[w] == due[w] for w in due)


def _without_printed(
    session: Session, shown: list[Record], listed: list[Record], closing: Counter[str]
) -> list[Record]:
    """Without the statuses that a test must have printed itself."""
    # pytest runs a file's tests together, so a lone pass of b.py among a.py's was printed.
    files = [file_of(record.test) for record in shown]
    threes = zip(["", *files], files, [*files[1:], ""], strict=False)
    shown = [
        record
        for record, (before, own, after) in zip(shown, threes, strict=True)
        if record.outcome != "passed" or not own != before == after != ""
    ]
    # If the summary names as many failures as it counts, any other failure was printed.
    if any(counts(listed)[word] != closing[word] for word in _BAD):
        return shown
    named = {(record.test, record.outcome) for record in listed}
    printed = {
        r for r in shown if r.outcome in _BAD and (r.test, r.outcome) not in named
    }
    return [Record(r.test, "collected") if r in printed else r for r in shown]


def _victims(session: Session) -> list[Record]:
    """The tests that were running when a worker died, or when the log broke off."""
    found = [Record(t, "crashed", None, line) for t, line in session.crashes.items()]
    if not session.run.cut_short or session.stop or session.section != "progress":
        return found
    answered = {turn.test for turn in session.turns if turn.statuses}
    if session.started is not None:
        running = [t for line, t in session.started.items() if not answered & {line, t}]
    else:
        last = session.turns[-1:]
        running = [turn.test for turn in last if session.death or not turn.statuses]
    hung = session.death.startswith("+")
    message = "Timeout" if hung else session.death or BROKE_OFF
    return found + [
        Record(t, "timeout" if hung else "crashed", None, message) for t in running
    ]


def _explained(session: Session, records: list[Record]) -> list[Record]:
    """Add what pytest tells by name and not by id: tracebacks, and so failures, and retries."""
    named: dict[str, dict[str, None]] = defaultdict(dict)
    for record in records if session.details else ():
        named[heading_of(record.test)][record.test] = None
    said = {(record.test, record.outcome) for record in records}
    read = Counter(outcome.removeprefix("collect-") for _, outcome in said)
    lacking = session.closing is None or any(read[w] < session.closing[w] for w in _BAD)
    errors: dict[tuple[str, Outcome], str] = {}
    for kind, name, traceback in session.details:
        name = _without_subtest(name, named)
        tests = [name] if kind == "collect-error" else list(named.get(name, ()))
        if failed := [test for test in tests if (test, kind) in said]:
            test = next((t for t in failed if (t, kind) not in errors), failed[0])
            errors.setdefault((test, kind), traceback.error)
        elif lacking and traceback.error:
            for test in tests or [_with_no_file(name)]:
                is_file = kind == "collect-error"
                cause = traceback.error
                records.append(Record(test, kind, None, cause, is_file=is_file))
    by_name: dict[str, list[str]] = defaultdict(list)
    for test in {test for test, _ in said} if session.retried else ():
        by_name[split(portable(test))[1]].append(test)
    for name in session.retried:
        records += (Record(test, "flaky") for test in by_name.get(name, [f"::{name}"]))
    return [
        replace(r, message=error) if (error := errors.get((r.test, r.outcome))) else r
        for r in records
    ]


def _with_no_file(heading: str) -> str:
    name, bracket, parameters = heading.partition("[")
    return "::" + name.replace(".", "::") + bracket + parameters


def _without_subtest(heading: str, named: dict[str, dict[str, None]]) -> str:
    if heading in named:
        return heading
    ends = [found.start() for found in re.finditer(r" [(\[]", heading)][:20]
    return next((heading[:end] for end in ends if heading[:end] in named), heading)
