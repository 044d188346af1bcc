"""JUnit XML, parsed by lxml a piece at a time. ``junit_cases`` knows the dialects.

After each piece, the elements that are complete are read and deleted, so memory does not
grow with the size of a file.
"""

import re
from contextlib import suppress
from itertools import takewhile
from typing import IO

from lxml import etree

from skiplist.errors import ResultsError
from skiplist.model.results import Run, Wanted
from skiplist.results.files import RERUN
from skiplist.results.merge import set_time
from skiplist.results.readers import junit_cases
from skiplist.results.readers.junit_cases import (
    Attributes,
    Element,
    tag_of,
)
from skiplist.results.readers.junit_suites import Suite
from skiplist.results.text import chunks, opening

MAX_DEPTH = 200
_PROLOG = re.compile(rb"\s*(?:<\?.*?\?>|<!--.*?-->)", re.DOTALL)
_ROOT = re.compile(rb"\s*<(?:!DOCTYPE\s+)?testsuites?(?![\w:.-])")


def recognise(head: bytes) -> bool:
    head, at = opening(head), 0
    while prolog := _PROLOG.match(head, at):
        at = prolog.end()
    if _ROOT.match(head, at):
        return True
    # Cut off before its root element: it may have been meant to hold failures.
    rest = head[at:].strip()
    return head.startswith(b"<?xml") and (b"<testsuite".startswith(rest) or not at)


def read(stream: IO[bytes], source: str, wanted: Wanted | None) -> list[Run]:
    # Only an event gives access to an unfinished tree, but one for each element would
    # be slow. So the one event is an instruction of our own.
    parser = etree.XMLPullParser(
        ["pi"],
        encoding="utf-8",
        huge_tree=True,
        resolve_entities=False,
        remove_comments=True,
        collect_ids=False,
    )
    parser.feed(b"<?start?>")
    _, start = next(parser.read_events())
    document = _Document(source, wanted)
    for number, text in enumerate(chunks(stream)):
        try:
            # The text is UTF-8 by now, and a declaration is valid only at the very start.
            parser.feed(text.replace("<?xml", "<?was", number == 0).encode())
            damage = parser.feed_error_log.filter_from_fatals()
        except etree.XMLSyntaxError:
            damage = parser.feed_error_log.filter_from_errors()
        for error in damage:
            cause = f"malformed XML: {error.message.strip()}; {RERUN}"
            raise ResultsError(cause, source, error.line)
        document.take(start.getroottree(), is_open=True)
    # Errors that are not fatal, such as a namespace that is not declared, lose nothing.
    with suppress(etree.XMLSyntaxError):
        parser.close()
    for error in parser.feed_error_log.filter_from_fatals():
        raise ResultsError(f"the XML is cut off; {RERUN}", source, error.line)
    document.take(start.getroottree(), is_open=False)
    return document.runs()


class _Document:
    def __init__(self, source: str, wanted: Wanted | None) -> None:
        self._source, self._wanted = source, wanted
        self._suites = [Suite(source, wanted)]
        self._root: Attributes = {}
        self._suite_name = ""
        self._open: set[Element] = set()

    def runs(self) -> list[Run]:
        runs = [suite.close() for suite in self._suites]
        if junit_cases.is_listing(self._root):
            runs[0].inventory = "filtered"
        return [run for run in runs if run.total or run.cut_short]

    def take(self, tree: etree._ElementTree, is_open: bool) -> None:
        """Read what is complete. While the tree is open, its last elements may not be."""
        if (root := tree.getroot()) is not None:
            if (dtd := tree.docinfo.internalDTD) is not None and dtd.entities():
                cause = "declares an XML entity, which no test runner does"
                raise ResultsError(cause, self._source, root.sourceline)
            self._take(root, is_open, 1)

    def _take(self, element: Element, is_open: bool, depth: int) -> None:
        if depth > MAX_DEPTH:
            cause = f"the XML is nested more than {MAX_DEPTH} deep"
            raise ResultsError(cause, self._source, element.sourceline)
        if tag_of(element) == "testcase":
            if is_open:
                junit_cases.shorten(element)
            else:
                self._suites[-1].add(element, self._suite_name, self._root)
            return
        if element not in self._open:
            self._enter(element)
        (self._open.add if is_open else self._open.discard)(element)

        # A suite often starts with its properties, and then holds nothing but testcases.
        others = list(takewhile(lambda child: child.tag != "testcase", element))
        if len(others) < len(element):
            self._take_each(element, others, False, depth)
            done = len(element) - is_open
            if self._suites[-1].add_all(element, done, self._root):
                del element[:done]
        self._take_each(element, list(element), is_open, depth)
        if is_open and isinstance(element.tag, str):  # an entity's text is fixed
            element.text = None

    def _take_each(
        self, parent: Element, children: list[Element], is_open: bool, depth: int
    ) -> None:
        for child in children:
            is_last = is_open and child is children[-1]
            self._take(child, is_last, depth + 1)
            if not is_last:
                parent.remove(child)

    def _enter(self, element: Element) -> None:
        tag, attributes = tag_of(element), dict(element.items())
        if tag == "testsuites":
            self._root = attributes
        elif tag == "testsuite":
            self._enter_suite(attributes)
        elif tag == "property" and attributes.get("name") == "skiplist_platform":
            self._suites[-1].run.platform = attributes.get("value", "")
        elif tag == "property" and attributes.get("name") == "skiplist_version":
            self._suites[-1].run.version = attributes.get("value", "")

    def _enter_suite(self, attributes: Attributes) -> None:
        self._suite_name = attributes.get("name", "")
        # To pytest a suite is a whole run; to the others it is a class.
        if junit_cases.is_by_pytest(self._root, attributes):
            self._suites.append(
                Suite(self._source, self._wanted, attributes.get("tests", ""))
            )
        elif self._suites[-1].by_pytest:
            self._suites.append(Suite(self._source, self._wanted))
        for element in (attributes, self._root):
            set_time(self._suites[-1].run, element.get("timestamp"))
