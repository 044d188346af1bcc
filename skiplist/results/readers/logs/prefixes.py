"""What CI puts before each line of a log: a clock, a container's name, an indentation.

No prefix is known by its looks. Runners begin certain lines in set ways, so whatever
stands before such a beginning is the prefix, and shows what to take off the lines after::

    [   95s] ===== test session starts =====
    [  100s] E   assert False
"""

import re

MAX_PREFIX = 300

_ID = r"(?:[A-Za-z]:)?[^\s:|>\]`]*\.\w{1,8}::|::\w"
_BEGINNINGS = (
    # pytest
    r"=+ (?:test session|[A-Z]{6,} =|short test|warnings|slowest|the follow|\d+ [a-z]|no tests)",
    r"\d+(?:/\d+)? (?:x?passed|x?failed|skipped|errors?|deselected|tests? collected)\b",
    r"[.FEsxXRuy,-]+ +\[ *\d+%\]|\[gw\d+\] |worker '\w+' crashed",
    r"(?:PASSED|FAILED|ERROR|RERUN|SKIPPED|XFAIL|XPASS|SUB[A-Z]+)\b(?=.{0,200}?(?:\.py|::))",
    # unittest
    r"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: \w|Ran \d+ tests? in",
    r"(?:test_[^|>\t]{1,200}?|[\w.]+) \([^\W\d]\w*\.",
    # GoogleTest
    r"\[=+\] |\[ +(?:RUN|OK|FAILED|SKIPPED|PASSED|DISABLED) +\]",
    # CTest
    r"Test project |Start +\d+: |(?:\d+/\d+ +)?Test +#\d+: |\d+% tests passed",
    r"The following tests |\d+ - \S.{0,200}? \([A-Z]",
    # collect_env
    r"PyTorch version: ",
)
_BEGINNING = re.compile(rf"(?<![^\s|>\]:`])(?:{'|'.join(_BEGINNINGS)}|(?P<id>{_ID}))")
# A word stays as it is, as does a column up to its tab. What starts with a digit is a
# clock or a counter, and may be padded.
_PART = re.compile(
    r"(?P<word>[^\W\d][^\t]*\t|[^\W\d][\w.-]*)|\s*(?P<number>\d(?:[\w:.,+-]*\w)?)|\s+|."
)


def before_beginning(line: str, known: int = 0) -> str | None:
    """The prefix, if the line is one of those that show it. It may be ``known`` long."""
    found = _BEGINNING.match(line, known) if known else None
    found = found or _BEGINNING.search(line, 0, 2 * MAX_PREFIX)
    if not found or found.start() > MAX_PREFIX:
        return None
    prefix = line[: found.start()]
    # In "my tests/a.py::test_x", the words are part of the path.
    is_path = found["id"] and re.fullmatch(r"[^\W\d][\w ./-]*[a-z] ", prefix)
    return "" if is_path else prefix


def shape(prefix: str) -> tuple[str, re.Pattern[str]]:
    """What the prefixes from one source have in common, and a pattern for them."""
    text = prefix.rstrip()
    common = ""
    for part in _PART.finditer(text):
        if part["number"]:
            is_apart = text[part.start() - 1 : part.start()].isalnum()
            common += (r"\s+" if is_apart else r"\s*") + r"\d[\w:.,+-]*?"
        else:
            common += r"\s+" if part[0].isspace() else re.escape(part[0])
    gap = len(prefix) - len(text)
    ending = rf"(?:\s{{1,{gap}}}|$)" if text and gap else rf"\s{{0,{gap}}}"
    return common, re.compile(common + ending)
