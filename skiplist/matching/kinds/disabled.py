"""An id as PyTorch disables a test by it: ``test_x (__main__.TestY)``.

It covers ``test_x`` and ``test_x_cuda_float32``, in any class whose name starts with ``TestY``.
"""

import re
from collections import defaultdict

from skiplist.matching.kinds.base import Kind, Place, Rule
from skiplist.model import devices

_DEVICE = "|".join((*devices.KNOWN, "meta", "lazy", "privateuse1"))
_GENERATED = re.compile(rf"(_({_DEVICE}))?_(u?int\d+|b?float\d+|complex\d+|bool)$")


class Disabled(Kind):
    """A rule's text is ``TestY.test_x``."""

    def __init__(self, rules: list[Rule]) -> None:
        self._by_name: dict[str, list[tuple[str, Rule]]] = defaultdict(list)
        for rule in rules:
            owner, _, name = rule.text.partition(".")
            self._by_name[name].append((owner, rule))

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        own, bare = "".join(place.classes[-1:]), name.partition("[")[0]
        return {
            rule: text == name
            for text in (_GENERATED.sub("", bare), bare, name)
            for owner, rule in self._by_name.get(text, ())
            if own.startswith(owner)
        }
