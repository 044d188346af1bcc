"""``match: disabled``: an id as PyTorch disables a test by it: ``test_x (__main__.TestY)``.

It covers ``test_x`` and ``test_x_float32``, in any class whose name starts with ``TestY``.
Before a type, PyTorch also strips the devices that its build has. So ``test_x_cuda_float32``
is skipped by ``test_x`` in one build and by ``test_x_cuda`` in another, and both cover it here.
"""

import re
from collections import defaultdict

from skiplist.matching.kinds.base import Hit, Kind, Locate, Place, Rule
from skiplist.model import devices
from skiplist.model.ids import Scope, split

TITLE = re.compile(r"(test\S*) \((?:\S*\.)?(\w+)\)")
# Those of PyTorch's `get_all_dtypes()`, which leaves out the likes of float8 and complex32.
_TYPE = re.compile(
    r"_(uint8|int(8|16|32|64)|float(16|32|64)|bfloat16|bool|complex(64|128))$"
)
_DEVICE = re.compile(rf"_({devices.ADDED})$")


def _title(text: str) -> re.Match[str] | None:
    """PyTorch reads the first two words, whatever the space between them."""
    return TITLE.fullmatch(" ".join(text.split()[:2]))


class Disabled(Kind):
    """A rule's text is ``TestY.test_x``, or empty if it can match nothing."""

    @staticmethod
    def fault(pattern: str) -> str | None:
        if _title(pattern):
            return None
        return "is not written as `test_x (__main__.TestY)`, so it skips nothing"

    @staticmethod
    def parse(rule: Rule, locate: Locate) -> None:
        title = _title(rule.text)
        rule.kind, rule.text = Disabled, f"{title[2]}.{title[1]}" if title else ""

    @staticmethod
    def is_sure(hit: Hit) -> bool:
        untyped = _TYPE.sub("", hit.test)
        return hit.is_whole or untyped == hit.test or not _DEVICE.search(untyped)

    @staticmethod
    def spell(test: str, name: str, file: str | None) -> str | None:
        classes = Scope.parse(split(test)[0]).classes
        title = f"{name} (__main__.{classes[-1]})" if classes else ""
        return title if TITLE.fullmatch(title) else None

    @staticmethod
    def like(pattern: str, neighbour: str) -> str:
        if TITLE.fullmatch(pattern):
            return pattern
        return Disabled.spell(pattern, split(pattern)[1], None) or pattern

    def __init__(self, rules: list[Rule]) -> None:
        self._by_name: dict[str, list[tuple[str, Rule]]] = defaultdict(list)
        for rule in (rule for rule in rules if rule.text):
            owner, _, name = rule.text.partition(".")
            self._by_name[name].append((owner, rule))

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        own, bare = "".join(place.classes[-1:]), name.partition("[")[0]
        untyped = _TYPE.sub("", bare)
        plain = bare if untyped == bare else _DEVICE.sub("", untyped)
        return {
            rule: text == name
            for text in (plain, untyped, bare, name)
            for owner, rule in self._by_name.get(text, ())
            if own.startswith(owner)
        }
