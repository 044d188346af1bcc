"""JUnit XML, streamed through expat. ``junit_cases`` knows the dialects."""

from __future__ import annotations

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pyexpat import ExpatError, ParserCreate, errors
from typing import IO

from skiplist.errors import ResultsError
from skiplist.model.ids import split
from skiplist.model.results import Record, Run, Wanted
from skiplist.results.files import RERUN
from skiplist.results.merge import Tally, set_time
from skiplist.results.readers import junit_cases
from skiplist.results.readers.junit_cases import Attributes, Child
from skiplist.results.readers.junit_sieve import Dropped, sift
from skiplist.results.readers.runners import spoil_gtest_suite, spoil_torn_down
from skiplist.results.text import chunks, opening

MAX_DEPTH = 200
MAX_TAG = 64 << 20
_MAX_TEXT = 1 << 20

_PROLOG = re.compile(rb"\s*(?:<\?.*?\?>|<!--.*?-->)", re.DOTALL)
_ROOT = re.compile(rb"\s*<(?:!DOCTYPE\s+)?testsuites?(?![\w:.-])")
# Searching for the rare character first is many times faster.
_DECLARATION = re.compile(r"!(?<=<!)")
_CUT_OFF = {
    errors.codes[message]
    for message in (
        errors.XML_ERROR_NO_ELEMENTS,
        errors.XML_ERROR_UNCLOSED_TOKEN,
        errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    )
}


def recognise(head: bytes) -> bool:
    head, at = opening(head), 0
    while prolog := _PROLOG.match(head, at):
        at = prolog.end()
    if _ROOT.match(head, at):
        return True
    # Cut off before its root element: it may have been meant to hold failures.
    rest = head[at:].strip()
    return head.startswith(b"<?xml") and (b"<testsuite".startswith(rest) or not at)


def read_wanted(stream: IO[bytes], source: str, wanted: Wanted | None) -> list[Run]:
    document = _Document(source, wanted)
    try:
        started = False
        for text in chunks(stream):
            document.feed(text if started else text.lstrip())
            started = True
        return document.close()
    except ExpatError as error:
        cause = (
            "the XML is cut off"
            if error.code in _CUT_OFF
            else f"malformed XML: {errors.messages[error.code]}"
        )
        raise ResultsError(f"{cause}; {RERUN}", source, error.lineno) from None


def _suite_edges(text: str) -> Iterator[int]:
    """Where the opening and closing tags of suites start."""
    at = 0
    while (at := text.find("testsuite", at + 1)) > 0:
        for bracket in ("<", "</"):
            if text.endswith(bracket, 0, at):
                yield at - len(bracket)


class _Suite:
    """The testcases of one run."""

    def __init__(self, source: str, *, by_pytest: bool, declared: str = "") -> None:
        self.run = Run(source, "junit")
        self.tally = Tally()
        self.by_pytest = by_pytest
        self.declared = int(declared) if re.fullmatch("[0-9]{1,12}", declared) else None
        self.dropped: Dropped = defaultdict(lambda: array("q"))
        self.cases: list[str] = []
        """The test of each testcase that was not dropped."""

    def close(self) -> Run:
        run, records = self.run, self.tally.records
        # An unwanted test reaches the tally all the same if it had an error.
        tallied: defaultdict[str, set[int]] = defaultdict(set)
        for scope, name in map(split, records if self.dropped else ()):
            tallied[scope].add(hash(name))
        for scope, names in self.dropped.items():
            run.scopes.add(scope)
            run.total += len(set(names) - tallied[scope])
        if not self.by_pytest:
            spoil_torn_down(self.tally)
        elif len(self.cases) > len(records):
            self._weigh_copies()
        if self.declared is not None and self.declared < run.total + len(records):
            run.cut_short, run.doubt = True, "the file holds more tests than it counts"
        return self.tally.fill(run)

    def _weigh_copies(self) -> None:
        """Tell repeats from reruns, whose failed attempts are empty testcases too.

        Only repeats are in the suite's count. Subtests are too, and can make up for a
        rerun, so the whole class or module has to be repeated alike.
        """
        names = {scope: Counter(hashes) for scope, hashes in self.dropped.items()}
        for scope, name in map(split, self.cases):
            names.setdefault(scope, Counter())[hash(name)] += 1
        counted = self.declared == sum(copies.total() for copies in names.values())
        alike = {s for s, copies in names.items() if len(set(copies.values())) == 1}
        for test, times in Counter(self.cases).items():
            if times > 1 and counted and split(test)[0] in alike:
                self.tally.repeats[test] = times
            elif times > 1 and self.tally.records[test].outcome == "passed":
                self.tally.add(Record(test, "flaky"))


class _Document:
    def __init__(self, source: str, wanted: Wanted | None) -> None:
        self._source = source
        self._wanted = wanted
        self._suites = [_Suite(source, by_pytest=False)]
        self._root: Attributes = {}
        self._suite_name = ""
        self._depth = 0
        self._case: Attributes | None = None
        self._case_depth = 0
        self._children: list[Child] = []
        self._fed = 0
        self._parser = parser = ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.EntityDeclHandler = self._entity

    def feed(self, text: str) -> None:
        if text[:1] == "!" or _DECLARATION.search(text):
            # CDATA and comments can quote a testcase, and only expat can tell.
            self._wanted = None
        if not self._wanted:
            self._parse(text)
            return
        edges = [0, *_suite_edges(text), len(text)]
        for start, stop in pairwise(edges):
            # The suite's tag goes first, so that what is dropped is counted in it.
            first = max(text.find("<testcase", start, stop), start)
            self._parse(text[start:first])
            self._parse(sift(text[first:stop], self._wanted, self._suites[-1].dropped))

    def close(self) -> list[Run]:
        self._parser.Parse(b"", True)
        runs = [suite.close() for suite in self._suites]
        if junit_cases.is_listing(self._root):
            runs[0].inventory = "filtered"
        return [run for run in runs if run.total or run.cut_short]

    def _parse(self, text: str) -> None:
        data = text.encode()
        self._parser.Parse(data)
        self._fed += len(data)
        if self._fed - self._parser.CurrentByteIndex > MAX_TAG:
            raise self._refusal(f"an XML tag is longer than {MAX_TAG >> 20} MiB")

    def _refusal(self, cause: str) -> ResultsError:
        return ResultsError(cause, self._source, self._parser.CurrentLineNumber)

    def _entity(self, *_: object) -> None:
        raise self._refusal("declares an XML entity, which no test runner does")

    def _start(self, tag: str, attributes: Attributes) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._refusal(f"the XML is nested more than {MAX_DEPTH} deep")
        if self._case is not None:
            if tag in junit_cases.OUTCOME_TAGS:
                self._children.append(Child(tag, attributes))
                self._parser.CharacterDataHandler = self._text
        elif tag == "testcase":
            self._case, self._case_depth = attributes, self._depth
        elif tag == "testsuite":
            self._start_suite(attributes)
        elif tag == "testsuites":
            self._root = attributes
        elif tag == "property":
            run, name = self._suites[-1].run, attributes.get("name")
            if name == "skiplist_platform":
                run.platform = attributes.get("value", "")
            elif name == "skiplist_version":
                run.version = attributes.get("value", "")

    def _start_suite(self, attributes: Attributes) -> None:
        self._suite_name = attributes.get("name", "")
        # To pytest a suite is a whole run; to the others it is a class.
        if junit_cases.is_by_pytest(self._root, attributes):
            declared = attributes.get("tests", "")
            self._suites.append(_Suite(self._source, by_pytest=True, declared=declared))
        elif self._suites[-1].by_pytest:
            self._suites.append(_Suite(self._source, by_pytest=False))
        for element in (attributes, self._root):
            set_time(self._suites[-1].run, element.get("timestamp"))

    def _text(self, text: str) -> None:
        child = self._children[-1]
        child.text = (child.text + text)[-_MAX_TEXT:]

    def _end(self, tag: str) -> None:
        if self._case is not None:
            if self._depth == self._case_depth:
                self._end_case(self._case)
                self._case, self._children = None, []
            else:
                self._parser.CharacterDataHandler = None
        self._depth -= 1

    def _end_case(self, case: Attributes) -> None:
        suite = self._suites[-1]
        if junit_cases.ends_the_run(case):
            suite.run.cut_short = True
            return
        if not case["name"]:
            if any(child.tag != "skipped" for child in self._children):
                spoil_gtest_suite(suite.tally, self._suite_name)
            return
        for record in junit_cases.records(
            case, self._children, self._suite_name, self._root
        ):
            suite.tally.add(record)
        suite.cases.append(record.test)
