"""The grammar of pytest's lines. A parameter can hold any text, even ``] PASSED``."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from skiplist.results.records import Outcome

_OUTCOMES: dict[str, Outcome] = {
    "PASSED": "passed",
    "FAILED": "failed",
    "ERROR": "error",
    "RERUN": "flaky",
    "SKIPPED": "skipped",
    "XFAIL": "xfailed",
    "XPASS": "xpassed",
    "SUBPASS": "collected",
    "SUBFAIL": "failed",
    "SUBSKIP": "skipped",
    "SUBXFAIL": "xfailed",
    "SUBXPASS": "xpassed",
}
_SUBTEST = r"SUB(?:PASS|FAIL|SKIP|XFAIL|XPASS)"
_WORD = rf"(?P<word>PASSED|FAILED|ERROR|RERUN|SKIPPED|XFAIL|XPASS|{_SUBTEST})(?:P?ED)?"
_SECONDS = r"(?: \[(?P<seconds>\d+\.\d+)s\])?"  # PyTorch's addition
_METER = r"(?:\[ *\d+(?:%|/\d+)\]|(?P<time>\d+\.\d+[mu]?s|\d+m \d+s|\d+h \d+m))"

_STATUS = re.compile(
    rf"(?:\(')?{_WORD}(?:', \{{[^{{}}]*\}}\))?{_SECONDS}"
    rf"(?P<note> ?[(\[].{{0,2000}}?[^ ])??(?: +(?P<meter>{_METER})(?!\)).*|)$"
)
_ANY_WORD = re.compile(_WORD)
_GLUED = re.compile(r"(PASSED|FAILED|ERROR)\S")
_WORKER = re.compile(rf"\[(?P<worker>gw\d+)\] +(?:{_METER} +)?")
_VERDICT = re.compile(
    rf"(?:[(\[].{{0,200}}?[)\]] |\(')??{_WORD}(?:', \{{[^{{}}]*\}}\))?{_SECONDS}"
    r"(?P<note> ?[(\[].*?[)\]](?= [^(\[]))? (?:at \w+ of )?(?P<rest>\S.*)"
)
_FILE = r"(?:[A-Za-z]:)?[^\s:]*\.\w+::|::"
_NAME = r"[^\s\[]+"
_ID = re.compile(rf"(?:{_FILE}){_NAME}")
_SPACED_ID = re.compile(rf"(?:[A-Za-z]:)?[^\s:][^:]*\.\w+::{_NAME}|::{_NAME}")
_INHERITED = re.compile(r" <- \S+")
_UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_MOST_TRIES = 20


class Status(Struct, frozen=True, gc=False):
    outcome: Outcome
    seconds: float | None = None
    reason: str = ""
    firm: bool = False
    """It has pytest's progress meter, so it is not just something that a test printed."""


def _status(
    found: re.Match[str], time: str | None, firm: bool, reason: str = ""
) -> Status:
    seconds = float(found["seconds"]) if found["seconds"] else None
    if time and seconds is None:
        parts = re.findall(r"([\d.]+)([a-z]+)", time)
        seconds = sum(float(number) * _UNITS[unit] for number, unit in parts)
    return Status(_OUTCOMES[found["word"]], seconds, reason, firm)


def _status_at(text: str, at: int) -> Status | None:
    """The status that runs from here to the end of the line."""
    found = _STATUS.match(text, at)
    if not found:
        return None
    note, word = found["note"] or "", found["word"]
    if note and word in ("PASSED", "FAILED", "ERROR", "RERUN"):
        return None
    reason = "" if word.startswith("SUB") else note.strip()[1:].removesuffix(")")
    return _status(found, found["time"], bool(found["meter"]), reason)


def status_in(output: str) -> Status | None:
    """The status in a line that uncaptured output shares with it."""
    for tries, word in enumerate(_ANY_WORD.finditer(output)):
        at = word.start()
        if tries > _MOST_TRIES:
            break
        # After a space it is more likely the last word of a sentence.
        status = _status_at(output, at)
        if status and (
            status.firm or output[at - 1 : at] != " " or word[0][:3] == "SUB"
        ):
            return status
    glued = _GLUED.match(output)  # a teardown's output follows with no line break
    if glued and (glued[1] != "ERROR" or output[5].isalpha()):
        return Status(_OUTCOMES[glued[1]])
    return None


def _ends(text: str, start: int) -> Iterator[int]:
    """Where an id may end, given where its function's name does."""
    if text[start : start + 1] != "[":
        yield start
        return
    for _ in range(_MOST_TRIES):
        start = text.find("] ", start) + 1
        if not start:
            break
        yield start
    if text.endswith("]"):
        yield len(text)


def _balanced(text: str) -> bool:
    return text.count("[") == text.count("]")


def progress(line: str) -> tuple[str, Status | None, str] | None:
    """A line that starts with an id, as (id, status, the text after the id)."""
    plain = _ID.match(line)
    head = plain or (_ANY_WORD.search(line) and _SPACED_ID.match(line))
    if not head:
        return None
    ends = []
    for end in _ends(line, head.end()):
        origin = _INHERITED.match(line, end)
        after = (origin.end() if origin else end) + 1
        status = _status_at(line, after)
        if status and (plain or status.firm):
            return line[:end], status, line[after:]
        ends.append((end, after))
    if not plain or not ends:
        return None
    end, after = next((e for e in ends if _balanced(line[: e[0]])), ends[0])
    return line[:end], status_in(line[after:]), line[after:]


def whole_id(line: str) -> str | None:
    """The id, if the line holds nothing else."""
    test = line.partition(" <- ")[0] if not line.endswith("]") else line
    head = _SPACED_ID.match(test)
    return test if head and len(test) in _ends(test, head.end()) else None


def worker_result(line: str) -> tuple[str, str, Status] | None:
    """xdist's ``[gw0] [ 50%] PASSED id``, as (worker, id, status)."""
    worker = _WORKER.search(line)
    found = worker and _VERDICT.match(line, worker.end())
    if not worker or not found:
        return None
    rest = found["rest"]
    test = whole_id(rest) or ((parsed := progress(rest)) and parsed[0])
    return (
        (worker["worker"], test, _status(found, worker["time"], True)) if test else None
    )


def summary(line: str) -> tuple[Status, str] | None:
    """``FAILED id - message``, as (status, all from the id on)."""
    found = _ANY_WORD.search(line) and _VERDICT.match(line)
    if not found or (found["note"] and not found["word"].startswith("SUB")):
        return None  # `SKIPPED [2] file:line` names no test
    return _status(found, None, False), found["rest"]


def id_and_message(text: str, known: Callable[[str], bool]) -> tuple[str, str] | None:
    """Split at the right `` - ``; ``known`` tells the ids that the log has elsewhere."""
    head = _SPACED_ID.match(text)
    if not head or " - " in head[0]:
        return None
    ends = [e for e in _ends(text, head.end()) if text[e : e + 3] in ("", " - ", " -")]
    likely = [end for end in reversed(ends) if known(text[:end])]
    likely += (e for e in ends if text.count("]", e) <= text.count("[", e))
    end = next(iter(likely + ends), None)
    return None if end is None else (text[:end], text[end + 3 :])


def heading_of(test: str) -> str:
    """How the FAILURES section names a test."""
    name, bracket, parameters = test.partition("::")[2].partition("[")
    return name.replace("::", ".") + bracket + parameters


def portable(test: str) -> str:
    """With forward slashes in the path, but not in the parameters."""
    path, separator, name = test.partition("::")
    return path.replace("\\", "/") + separator + name
