"""The grammar of pytest's lines. A parameter can hold any text, even ``] PASSED``.

So can a generated name: PyTorch makes ``test_x_(2, 3)_cpu``. Since a test's output may
follow its id too, such a name is taken only where something else shows its end.
"""

import re
from collections.abc import Callable, Container, Iterator
from itertools import islice

from msgspec import Struct

from skiplist.model.ids import ungrouped
from skiplist.model.results import Outcome

_OUTCOMES: dict[str, Outcome] = {
    "PASSED": "passed",
    "FAILED": "failed",
    "ERROR": "error",
    "RERUN": "flaky",
    "RETRY": "flaky",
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
_WORD = rf"(?P<word>PASSED|FAILED|ERROR|RERUN|RETRY|SKIPPED|XFAIL|XPASS|{_SUBTEST})(?:P?ED)?"
_SECONDS = r"(?: \[(?P<seconds>\d+\.\d+)s\])?"  # PyTorch's addition
_METER = r"(?:\[ *\d+(?:%|/\d+)\]|(?P<time>\d+\.\d+[mu]?s|\d+m \d+s|\d+h \d+m))"

_STATUS = re.compile(
    rf"(?:\(')?{_WORD}(?:', \{{[^{{}}]*\}}\))?{_SECONDS}"
    rf"(?P<note> ?[(\[].{{0,2000}}?[^ ])??(?: +(?P<meter>{_METER})(?!\)).*|)$"
)
_ANY_WORD = re.compile(_WORD)
_GLUED = re.compile(r"(PASSED|FAILED|ERROR)\S")
_WORKER = re.compile(rf"\[gw\d+\] +(?:{_METER} +)?")
_VERDICT = re.compile(
    rf"(?:[(\[].{{0,200}}?[)\]] |\(')??{_WORD}(?:', \{{[^{{}}]*\}}\))?{_SECONDS}"
    r"(?P<note> ?[(\[].*?[)\]](?= [^(\[]))? (?:at \w+ of )?(?P<rest>\S.*)"
)
_FILE = r"(?:[A-Za-z]:)?[^\s:]*\.\w+::|::"
_NAME = r"[^\s\[]+"
_ID = re.compile(rf"(?:{_FILE}){_NAME}")
_SPACED_ID = re.compile(rf"(?:[A-Za-z]:)?[^\s:][^:]*\.\w+::{_NAME}|::{_NAME}")
_INHERITED = re.compile(r" <- \S+")
_OLD_SUBTEST = re.compile(rf"{_SUBTEST}\b")
_DESCRIPTION = re.compile(r" (?:[(\[]|<- )")
_TAIL = re.compile(r"\][\w@][\w@.-]*(?= |$)")
_UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_MOST_TRIES = 20


class Status(Struct, frozen=True, gc=False):
    outcome: Outcome
    seconds: float | None = None
    reason: str = ""
    firm: bool = False
    """It has pytest's progress meter, so it is not just something that a test printed."""
    is_subtest: bool = False


def _status(
    found: re.Match[str], time: str | None, firm: bool, reason: str = ""
) -> Status:
    seconds = float(found["seconds"]) if found["seconds"] else None
    if time and seconds is None:
        parts = re.findall(r"([\d.]+)([a-z]+)", time)
        seconds = sum(float(number) * _UNITS[unit] for number, unit in parts)
    word = found["word"]
    return Status(_OUTCOMES[word], seconds, reason, firm, word.startswith("SUB"))


def _status_at(text: str, at: int) -> Status | None:
    """The status that runs from here to the end of the line."""
    found = _STATUS.match(text, at)
    if not found:
        return None
    note, word = found["note"] or "", found["word"]
    if note and word in ("PASSED", "FAILED", "ERROR", "RERUN", "RETRY"):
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
    yield from (at + 1 for at in _places(text, "] ", start))
    if text.endswith("]"):
        yield len(text)
    yield from (x.end() for x in islice(_TAIL.finditer(text, start), _MOST_TRIES))


def _places(text: str, part: str, start: int) -> Iterator[int]:
    for _ in range(_MOST_TRIES):
        if (start := text.find(part, start)) < 0:
            return
        yield start
        start += 1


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
    if generated := _generated(line, head.end(), bool(plain)):
        return generated
    if not plain or not ends:
        return None
    end, after = next((e for e in ends if _balanced(line[: e[0]])), ends[0])
    return line[:end], status_in(line[after:]), line[after:]


def _generated(line: str, start: int, plain: bool) -> tuple[str, Status, str] | None:
    """As ``progress``, for a name that goes on past ``start``."""
    for end in _places(line, " ", start):
        status = _status_at(line, end + 1)
        # With no meter (-s), a test's output may follow its id, so allow no space in the id.
        if status and (status.firm or (plain and " " not in line[:end])):
            # pytest-subtests used to describe a subtest before its status.
            suffix = _DESCRIPTION if _OLD_SUBTEST.match(line, end + 1) else _INHERITED
            extra = suffix.search(line, start, end)
            test = line[: extra.start() if extra else end]
            if _reads_as_a_name(test.partition("::")[2]):
                return test, status, line[end + 1 :]
    return None


def _reads_as_a_name(text: str) -> bool:
    """Whether it looks like a generated name, as ``test_x_(2, 3)_cpu`` does, and not output."""
    first, _, rest = text.partition(" ")
    if not rest or any(
        first.count(a) > first.count(b) for a, b in ("[]", "()", "{}", "<>")
    ):
        return True
    return "[" not in first and bool(re.fullmatch(r"[\w ,+*=()-]{1,80}", rest))


def whole_id(line: str) -> str | None:
    """The id, if the line holds nothing else."""
    test = line.partition(" <- ")[0] if not line.endswith("]") else line
    head = _SPACED_ID.match(test)
    return test if head and len(test) in _ends(test, head.end()) else None


def starts_with_id(line: str) -> bool:
    return bool(_SPACED_ID.match(line))


def worker_result(line: str, announced: Container[str]) -> tuple[str, Status] | None:
    """xdist's ``[gw0] [ 50%] PASSED id``, as (id, status).

    ``announced`` holds the lines that named a test as it started.
    """
    worker = _WORKER.search(line)
    found = worker and _VERDICT.match(line, worker.end())
    if not worker or not found:
        return None
    rest = found["rest"]
    bare = rest.partition(" <- ")[0]
    test = whole_id(rest) or (bare if bare in announced else None)
    test = test or ((parsed := progress(rest)) and parsed[0]) or None
    return (test, _status(found, worker["time"], True)) if test else None


def summary(line: str) -> tuple[Status, str] | None:
    """``FAILED id - message``, as (status, all from the id on)."""
    found = _ANY_WORD.search(line) and _VERDICT.match(line)
    if not found or (found["note"] and not found["word"].startswith("SUB")):
        return None  # `SKIPPED [2] file:line` names no test
    return _status(found, None, False), found["rest"]


def id_and_message(
    text: str, known: Callable[[str], bool], failed: bool
) -> tuple[str, str] | None:
    """Split at the right `` - ``; ``known`` tells the ids that the log has elsewhere."""
    head = _SPACED_ID.match(text)
    if not head or " - " in head[0]:
        return None
    ends = [e for e in _ends(text, head.end()) if text[e : e + 3] in ("", " - ", " -")]
    odd = [*_places(f"{text} ", " - ", head.end()), len(text)]
    likely = [e for e in sorted({*ends, *odd}, reverse=True) if known(text[:e])]
    likely += (e for e in ends if text.count("]", e) <= text.count("[", e))
    end = next(iter(likely + ends + odd * failed), None)
    return None if end is None else (text[:end], text[end + 3 :])


def heading_of(test: str) -> str:
    """How the FAILURES section names a test."""
    name, bracket, parameters = portable(test).partition("::")[2].partition("[")
    return name.replace("::", ".") + bracket + parameters


def portable(test: str) -> str:
    """With no xdist group, and forward slashes in the path but not in the parameters."""
    if "\\" not in test and "@" not in test:
        return test
    path, separator, name = test.partition("::")
    return path.replace("\\", "/") + separator + ungrouped(name)
