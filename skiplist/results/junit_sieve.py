"""Takes unwanted testcases out of pytest's XML before expat sees them.

Nearly all of a nightly is passes and skips that no entry covers, and one regular
expression steps over those several times faster than a parser's callbacks. The sieve
decides no outcome: whatever is wanted, or is not spelled exactly as expected, stays.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, MutableSequence

from skiplist.results.junit_cases import pytest_scope
from skiplist.results.records import Wanted

_PLAIN_CASE = re.compile(
    r'(<testcase classname="([^"]+)" name="([^"]+)" '
    r'(?:file="([^"]*)" line="[^"]*" |)time="[^"]*"'
    r'(?: />|/>|><skipped type="[^"]*" message="[^"]*"'
    r"(?: />|>[^<]*</skipped>)</testcase>))"
)
_Test = Callable[[str, tuple[str, ...]], object]
Dropped = defaultdict[str, MutableSequence[int]]
"""The hashes of the names in each scope, which are enough to count the tests."""


def sift(xml: str, wanted: Wanted, dropped: Dropped) -> str:
    """What is left of the text. The tests taken out are added to ``dropped``."""
    parts = iter(_PLAIN_CASE.split(xml))
    kept = [next(parts)]
    last_class = last_file = None
    test: _Test | None = None
    names: MutableSequence[int] = []
    for case, classname, name, file, after in zip(*[parts] * 5, strict=True):
        if classname != last_class or file != last_file:
            last_class, last_file = classname, file
            scope = pytest_scope(classname, file or "")
            if "&" in scope:  # only expat can read it
                test = _always
            else:
                test, names = wanted(scope), dropped[scope]
        if "&" in name or (test and test(name, ())):
            kept.append(case)
        else:
            names.append(hash(name))
        if after:
            kept.append(after)
    return "".join(kept)


def _always(name: str, keywords: tuple[str, ...]) -> bool:
    return True
