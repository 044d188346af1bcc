"""``match: id`` and ``match: file``: a test, or all that is in a class, module or file."""

import re
from collections import defaultdict
from functools import lru_cache

from skiplist.matching.kinds.base import (
    Hit,
    Kind,
    Locate,
    Overlaps,
    Place,
    Rule,
    by_text,
)
from skiplist.matching.kinds.disabled import Disabled
from skiplist.model.entries import Entry
from skiplist.model.ids import Scope, split


class File(Kind):
    is_whole_file = True

    @staticmethod
    def parse(rule: Rule, locate: Locate) -> None:
        rule.kind, rule.file = File, locate(rule.text.removesuffix("::"), False)

    @staticmethod
    def spell(test: str, name: str, file: str | None) -> str | None:
        return file

    @staticmethod
    def like(pattern: str, neighbour: str) -> str:
        return pattern.removesuffix(".py") + ".py" * neighbour.endswith(".py")

    @staticmethod
    def overlaps(wide: list[Entry], narrow: list[Entry]) -> Overlaps:
        return Id.overlaps(wide, narrow)

    def always(self, place: Place) -> list[Rule]:
        return self.rules


class Id(Kind):
    is_path = True

    @staticmethod
    def parse(rule: Rule, locate: Locate) -> None:
        text = rule.text
        if text.endswith((".py", ".py::")):
            return File.parse(rule, locate)
        if title := re.fullmatch(r"(test\S*) \((?:\S*\.)?(\w+)\)", text):
            rule.kind, rule.text = Disabled, f"{title[2]}.{title[1]}"
            return None
        outer, name = split(text)
        scope = Scope.parse(outer)
        rule.text = scope.dotted(name)
        has_class = scope.classes or name[:1].isupper()
        is_module = not (scope.path or has_class or "::" in text)
        if scope.file and (scope.path or (scope.names_a_test_module and not is_module)):
            rule.file = locate(scope.file, not scope.path)
            rule.text = ".".join((*scope.classes, name))
        return None

    @staticmethod
    def is_exact(hit: Hit) -> bool:
        rule = hit.rule
        if not hit.is_whole or rule.class_name:
            return False
        scope = split(rule.entry.pattern)[0]
        if rule.file:  # under a key, a bare name is that of any class
            return bool(scope) and rule.text == hit.test
        return rule.text == hit.test or Scope.parse(scope).module_size > 0

    @staticmethod
    def overlaps(wide: list[Entry], narrow: list[Entry]) -> Overlaps:
        texts = by_text(wide, str)
        for entry in narrow:
            head = entry.pattern.partition("[")[0] + "["
            outer = [head[: end.start()] for end in re.finditer(r"::|\.|\[", head)]
            yield (
                entry,
                [e for text in (*outer, entry.pattern) for e in texts.get(text, ())],
            )

    def __init__(self, rules: list[Rule]) -> None:
        self._ids: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._ids[rule.text].append(rule)

    def always(self, place: Place) -> list[Rule]:
        return [
            rule
            for start in _starts(place)
            for dot in re.finditer(r"[./]", start)
            for rule in self._ids.get(start[: dot.start()], ())
        ]

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        found = dict.fromkeys(always, False)
        bare = re.split(r"[\[/]", name, maxsplit=1)[0]
        for start in _starts(place):
            for text in (bare, name):
                for rule in self._ids.get(start + text, ()):
                    # "a.py::test_x" is a function. A bare "test_x" may be in any class.
                    loose = rule.class_name or "::" not in rule.entry.pattern
                    if start or not place.prefix or (loose and text.startswith("test")):
                        found[rule] = text == name
        return found


@lru_cache(maxsize=64)
def _starts(place: Place) -> list[str]:
    """What an id may have before a test's name: ``module.Class.``, ``Class.`` or nothing."""
    firsts = [0] if place.fit else range(len(place.parts))
    starts = ("".join(f"{part}." for part in place.parts[i:]) for i in firsts)
    return list(dict.fromkeys([*starts, ""]))
