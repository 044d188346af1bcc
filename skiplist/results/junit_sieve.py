"""Takes unwanted testcases out of pytest's XML before expat sees them.

Nearly all of a nightly is passes and skips that no entry covers, and one regular
expression steps over those several times faster than a parser's callbacks. The sieve
decides no outcome: whatever is wanted, or is not spelled exactly as expected, stays.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from skiplist.results.junit_cases import pytest_scope
from skiplist.results.records import Wanted

_PLAIN_CASE = re.compile(
    r'(<testcase classname="([^"]+)" name="([^"]+)" '
    r'(?:file="([^"]*)" line="[^"]*" |)time="[^"]*"'
    r'(?: />|/>|><skipped type="[^"]*" message="[^"]*"'
    r"(?: />|>[^<]*</skipped>)</testcase>))"
)
_Test = Callable[[str, tuple[str, ...]], object]


class Sieve:
    def __init__(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self._classes: dict[str, tuple[str, _Test | None]] = {}

    def sift(self, xml: str) -> tuple[str, list[tuple[str, str]]]:
        """What is left of the text, and the (scope, name) of each test taken out."""
        parts = iter(_PLAIN_CASE.split(xml))
        kept, dropped, classes = [next(parts)], [], self._classes
        for case, classname, name, file, after in zip(*[parts] * 5, strict=True):
            key = f"{classname} {file}" if file else classname
            scope, test = classes.get(key) or self._learn(key, classname, file)
            if "&" in name or (test and test(name, ())):
                kept.append(case)
            else:
                dropped.append((scope, name))
            if after:
                kept.append(after)
        return "".join(kept), dropped

    def _learn(
        self, key: str, classname: str, file: str | None
    ) -> tuple[str, _Test | None]:
        scope = pytest_scope(classname, file or "")
        escaped = "&" in key
        self._classes[key] = (
            scope,
            (lambda *_: True) if escaped else self._wanted(scope),
        )
        return self._classes[key]
