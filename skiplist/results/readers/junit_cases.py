"""What a ``<testcase>`` means to pytest, xmlrunner, GoogleTest and CTest."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree
from msgspec import Struct
from msgspec.structs import replace

from skiplist.model.ids import path_parts, ungrouped
from skiplist.model.results import Outcome, Record
from skiplist.results.merge import duration, has_begun
from skiplist.results.readers import runners
from skiplist.results.readers.messages import Traceback, failure
from skiplist.wording import first_line

Attributes = dict[str, str]
Element = etree._Element
_MAX_TEXT = 1 << 20

OUTCOME_TAGS: dict[str, Outcome] = {
    "failure": "failed",
    "error": "error",
    "skipped": "skipped",
    **dict.fromkeys(("rerun", "rerunFailure", "rerunError"), "flaky"),
    **dict.fromkeys(("flakyFailure", "flakyError"), "flaky"),
}
_PASSING_STATUSES = {"", "run", "pass", "passed", "success", "ok"}
_SKIPPING_STATUSES = {"notrun", "disabled", "skip", "skipped", "ignored"}
_PHASE = re.compile(r'failed on (?:setup|teardown) with "')


class Child(Struct, gc=False):
    """An element that gives a testcase an outcome."""

    tag: str
    attributes: Attributes
    text: str = ""

    @property
    def message(self) -> str:
        return self.attributes.get("message", "")

    @property
    def error(self) -> str:
        return Traceback.error_in(self.text)


def tag_of(element: Element) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]


def text_of(element: Element) -> str:
    return element.get("skiplist-text", "") + (element.text or "")


def shorten(case: Element) -> None:
    """Drop what an unfinished testcase has printed. The end of a traceback goes in an attribute."""
    for child in case.iterchildren("*"):
        if child.text and tag_of(child) in OUTCOME_TAGS:
            child.set("skiplist-text", text_of(child)[-_MAX_TEXT:])
        child.text = None


def parts_of(case: Element) -> tuple[Attributes, list[Child]]:
    children = [
        Child(tag, dict(child.items()), text_of(child))
        for child in (case.iterdescendants() if len(case) else ())
        if (tag := tag_of(child)) in OUTCOME_TAGS
    ]
    return dict(case.items()), children


def is_by_pytest(root: Attributes, suite: Attributes) -> bool:
    """With another ``junit_suite_name``, the order of the attributes still shows it."""
    return (
        suite.get("name") == "pytest"
        or root.get("name") == "pytest tests"
        or list(suite)[:5] == ["name", "errors", "failures", "skipped", "tests"]
    )


def is_listing(root: Attributes) -> bool:
    """Whether ``--gtest_list_tests`` wrote the file."""
    return root.get("name") == "AllTests" and root.keys() == {"name", "tests"}


def ends_the_run(case: Attributes) -> bool:
    """pytest's traces of an interruption and of an internal error."""
    internal = case.get("classname") == "pytest" and case.get("name") == "internal"
    return internal or "name" not in case


def records(
    case: Attributes, children: list[Child], suite: str, root: Attributes
) -> Iterator[Record]:
    """One record for each thing that the testcase says."""
    name, classname = case["name"], case.get("classname", "")
    seconds = duration(case.get("time"))
    if is_listing(root):
        yield Record(f"{suite}.{name}", "collected")
    elif "status" in case and name == classname and "result" not in case:
        yield _ctest(name, seconds, case["status"], children)
    elif "status" in case and ("result" in case or root.get("name") == "AllTests"):
        test = f"{classname or suite}.{name}"
        yield Record(test, _unqualified(case), seconds)
        for child in children:
            message = runners.gtest_message(child.message or child.text)
            yield Record(test, OUTCOME_TAGS[child.tag], seconds, message)
    elif "timestamp" in case:
        yield from _xmlrunner(case, seconds, children)
    else:
        yield from _pytest(case, seconds, children)


def _unqualified(case: Attributes) -> Outcome:
    """The outcome where no child gives one."""
    status = case.get("status", "").lower()
    if status in _SKIPPING_STATUSES or case.get("result") == "skipped":
        return "skipped"
    if status in _PASSING_STATUSES:
        # GoogleTest says "completed" even of cases that a global skip never started.
        never_started = "result" in case and not has_begun(case.get("timestamp", ""))
        return "collected" if never_started else "passed"
    return "failed" if status.startswith(("fail", "error")) else "collected"


@lru_cache(maxsize=4096)
def pytest_scope(classname: str, file: str) -> str:
    """The file and classes where ``file`` can be trusted, else the dotted name."""
    if not file.endswith(".py"):
        return classname
    file = file.replace("\\", "/")
    module, parts = path_parts(file), tuple(classname.split("."))
    if parts[: len(module)] == module:
        return "::".join((file, *parts[len(module) :]))
    # For an inherited test, `file` is that of the base class, and so cannot be used.
    return _bare_scope(classname, file)


def _bare_scope(classname: str, file: str) -> str:
    """PyTorch leaves the module out of the class name, and names the file instead."""
    bare = classname.removeprefix("__main__.")
    if file.endswith(".py") and "." not in bare and bare.lstrip("_")[:1].isupper():
        return file.replace("\\", "/") + f"::{bare}"
    return classname


def _pytest(
    case: Attributes, seconds: float | None, children: list[Child]
) -> Iterator[Record]:
    name, file = case["name"], case.get("file", "")
    scope = pytest_scope(case.get("classname", ""), file)
    test = f"{scope}::{ungrouped(name)}" if scope else name
    if not children:
        yield Record(test, _unqualified(case), seconds)
    for child in children:
        outcome, message = OUTCOME_TAGS[child.tag], first_line(child.message)
        if child.tag != "failure" and message.startswith("collection "):
            is_path = not scope and file.endswith(".py")
            whole = file.replace("\\", "/") if is_path else test
            if message == "collection failure":
                error = child.error
                yield Record(whole, "collect-error", None, error, is_file=True)
                continue
            if message == "collection skipped":
                reason = runners.pytest_skip_reason(child.text)
                yield Record(whole, "skipped", None, reason, is_file=True)
                continue
        if outcome == "skipped":
            xfail = child.attributes.get("type") == "pytest.xfail"
            yield Record(test, "xfailed" if xfail else outcome, seconds, message)
        elif outcome == "flaky":
            yield Record(test, outcome, seconds, message or child.error)
        else:
            if phase := _PHASE.match(message):
                message = first_line(child.message[phase.end() :].removesuffix('"'))
            yield failure(test, outcome, seconds, message or child.error)


def _xmlrunner(
    case: Attributes, seconds: float | None, children: list[Child]
) -> Iterator[Record]:
    name, classname = case["name"], case.get("classname", "")
    if subtest := re.match(r"(\w+) ([(\[].*)", name):
        name = subtest[1]
        classname = classname or subtest[2].strip("()")  # setUpClass (module.Class)
    scope = _bare_scope(classname, case.get("file", ""))
    if not children:
        yield Record(f"{scope}::{name}", _unqualified(case), seconds)
    for child in children:
        kind, message = child.attributes.get("type", ""), first_line(child.message)
        outcome = OUTCOME_TAGS[child.tag]
        if kind == "XFAIL":
            outcome = "xfailed"
        elif kind == "UnexpectedSuccess":
            outcome = "xpassed"
        elif outcome != "skipped":
            message = child.error or message
        record = runners.unittest_record(scope, "::", name, outcome, message)
        yield replace(record, seconds=seconds)


def _ctest(
    name: str, seconds: float | None, status: str, children: list[Child]
) -> Record:
    if not children:
        return Record(name, _unqualified({"status": status}), seconds)
    tag, message = children[0].tag, first_line(children[0].message)
    if tag != "skipped":
        return Record(name, runners.ctest_failure(message), seconds, message)
    # CTest also writes <skipped> for a test that it could not start.
    chosen = not message or message.startswith(("SKIP_", "Disabled"))
    return Record(name, "skipped" if chosen else "error", seconds, message)
