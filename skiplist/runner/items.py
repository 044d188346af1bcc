"""Matching the tests that pytest has collected."""

from collections import defaultdict
from collections.abc import Iterable

import pytest

from skiplist.matching.kinds.base import Rule
from skiplist.matching.matcher import Matcher
from skiplist.model.ids import split, ungrouped
from skiplist.runner.verify.child.worker import keywords


def covered(
    matcher: Matcher, items: Iterable[pytest.Item]
) -> dict[pytest.Item, list[Rule]]:
    """The items that some rules cover, each with those."""
    has_keywords = any(rule.kind.is_substring for rule in matcher.rules)
    alike: dict[tuple[str, object, object], tuple[list[pytest.Item], list[str]]]
    alike = defaultdict(lambda: ([], []))
    for item in items:
        scope, name = split(_id(item))
        marks = has_keywords and (_own_keywords(item) if name == item.name else item)
        group, names = alike[scope, item.parent, marks]
        group.append(item)
        names.append(name)
    found: dict[pytest.Item, list[Rule]] = defaultdict(list)
    for group, names in alike.values():
        first = group[0]
        views = matcher.views(split(from_root(_id(first), first))[0], str(first.path))
        # pytest is asked for the keywords of two, as it leaves out one that is a test's name.
        extra = (
            tuple({x for item in group[:2] for x in keywords(item)})
            if has_keywords and views
            else ()
        )
        for view in views:
            for index in view.likely(names, extra):
                if hits := view.match(names[index], extra):
                    found[group[index]] += [hit.rule for hit in hits]
    return found


def _id(item: pytest.Item) -> str:
    test = item.nodeid
    return test if test.endswith(item.name) else ungrouped(test)


def _own_keywords(item: pytest.Item) -> tuple[str | None, ...]:
    """All but its name that -k takes from the test itself, and not from its parents."""
    attributes = getattr(getattr(item, "function", None), "__dict__", ())
    marks = [mark.name for mark in item.own_markers]
    return (*marks, *item.extra_keyword_matches, None, *attributes)


def from_root(test: str, node: pytest.Item | pytest.Collector) -> str:
    """An id with its file, which pytest leaves out for one that is outside its root."""
    head, separator, rest = test.partition("::")
    is_whole = head.endswith((".py", node.path.name))
    return test if is_whole else node.path.name + separator + rest
