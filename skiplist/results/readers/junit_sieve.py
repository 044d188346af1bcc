"""Takes unwanted testcases out of pytest's XML before expat sees them.

Nearly all of a nightly is tests that no entry covers, and one regular
expression steps over those several times faster than a parser's callbacks. The sieve
decides no outcome: whatever is wanted, or is not spelled exactly as expected, stays.
"""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from itertools import groupby

from skiplist.model.results import Wanted
from skiplist.results.readers.junit_cases import pytest_scope

_PLAIN_CASE = re.compile(
    r'(<testcase classname="([^"]+)" name="([^"]+)" '
    r'(?:file="([^"]*)" line="[^"]*" |)time="[^"]*"'
    r'(?: />|/>|><skipped type="[^"]*" message="[^"]*"'
    r"(?: />|>[^<]*</skipped>)</testcase>"
    r'|><failure message="[^"]*">[^<]*</failure></testcase>))'
)
_STEP = _PLAIN_CASE.groups + 1
Dropped = defaultdict[str, "array[int]"]
"""The hashes of the names in each scope, which are enough to count the tests."""


def sift(xml: str, wanted: Wanted, dropped: Dropped) -> str:
    """What is left of the text. The tests taken out are added to ``dropped``."""
    parts = _PLAIN_CASE.split(xml)
    cases, names = parts[1::_STEP], parts[3::_STEP]
    # A dropped case leaves its line ends, so that expat's line numbers hold.
    kept = ["\n" * case.count("\n") if "\n" in case else "" for case in cases]
    start = 0
    # A class at a time, so that no Python code runs for each test.
    for (classname, file), group in groupby(
        zip(parts[2::_STEP], parts[4::_STEP], strict=True)
    ):
        own = names[start : start + len(list(group))]
        scope = pytest_scope(classname, file or "")
        if "&" in scope:  # only expat can read it
            chosen = set(range(len(own)))
        else:
            chosen = set(wanted(scope)(own))
            joined = "".join(own)
            for sign in filter(joined.__contains__, "&@"):  # not the name as it stands
                chosen.update(i for i, name in enumerate(own) if sign in name)
            others = own.copy()
            for index in sorted(chosen, reverse=True):
                others[index] = others[-1]
                others.pop()
            dropped[scope].fromlist(list(map(hash, others)))
        for index in chosen:
            kept[start + index] = cases[start + index]
        start += len(own)
    pieces = [""] * (2 * len(kept) + 1)
    pieces[::2], pieces[1::2] = parts[::_STEP], kept
    return "".join(pieces)
