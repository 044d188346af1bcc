"""``match: id`` and ``match: exact``: a test by its id, with or without what is under it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from skiplist.matching.kinds.base import (
    Hit,
    Kind,
    Locate,
    Overlaps,
    Place,
    Rule,
    by_text,
)
from skiplist.matching.kinds.disabled import TITLE, Disabled
from skiplist.matching.kinds.files import File
from skiplist.matching.kinds.wildcards import Bounded, Regex
from skiplist.matching.substrings import Substrings
from skiplist.model import devices
from skiplist.model.entries import Entry
from skiplist.model.ids import Scope, parameters, split

_JOINT = re.compile(r"[.\[/]")
_SUFFIX = "@regexp"
_REGEXP = re.compile(rf'(.+)\[r"(.*?)"\]{_SUFFIX}')


class Exact(Kind):
    is_path = True

    @staticmethod
    def fault(pattern: str) -> str | None:
        if not pattern.endswith(_SUFFIX):
            return Kind.fault(pattern)
        if parts := _REGEXP.fullmatch(pattern):
            return Regex.fault(parts[2] or ".")
        return f'has no [r"..."] before {_SUFFIX}'

    @staticmethod
    def misfit(pattern: str) -> str:
        name, bracket, _ = split(pattern)[1].partition("[")
        if ".py::" not in pattern or pattern.endswith(_SUFFIX):
            return ""
        if bracket and not pattern.endswith("]"):
            return "it does not end with its parameters, and may be meant as a prefix"
        if re.search(r"[\s,;]", name) or "*" in pattern:
            return "it is no plain id, and its runner may read more into it"
        return ""

    @staticmethod
    def parse(rule: Rule, locate: Locate) -> None:
        text = rule.text
        if parts := text.endswith(_SUFFIX) and _REGEXP.fullmatch(text):
            rule.kind, text = Regexp, parts[1]
        text = text.removesuffix(_SUFFIX)
        outer, name = split(text)
        scope = Scope.parse(outer)
        rule.text = scope.dotted(name)
        has_class = scope.classes or name[:1].isupper()
        is_module = not (scope.path or has_class or "::" in text)
        if scope.file and (scope.path or (scope.names_a_test_module and not is_module)):
            rule.file = locate(scope.file, not scope.path)
            rule.text = ".".join((*scope.classes, name))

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
        return ((entry, texts.get(entry.pattern, [])) for entry in narrow)

    def __init__(self, rules: list[Rule]) -> None:
        self._ids: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._ids[rule.text].append(rule)

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        return dict.fromkeys(self._named(place, name), True)

    def having(self, place: Place, words: Sequence[str]) -> Iterable[int]:
        """Most names are in no rule at all, which is quick to see."""
        pieces, has_device = self._pieces, bool(_templates(place))
        likely = (
            (index, word)
            for index, word in enumerate(words)
            if (bare := _JOINT.split(word, maxsplit=1)[0]) in pieces
            or (has_device and devices.plain_name(bare) in pieces)
        )
        return [index for index, word in likely if self.match(place, [], word, ())]

    @cached_property
    def _pieces(self) -> set[str]:
        return set(_JOINT.split(".".join(self._ids)))

    def _named(self, place: Place, name: str) -> Iterator[Rule]:
        """The rules that are this very name, in that place."""
        for start in _starts(place.parts, bool(place.fit)):
            for rule in self._ids.get(start + name, ()):
                if start or not place.prefix or _is_anywhere(rule, name):
                    yield rule


class Id(Exact):
    overlaps = staticmethod(File.overlaps)

    @staticmethod
    def parse(rule: Rule, locate: Locate) -> None:
        if rule.text.endswith((".py", ".py::", "/")):
            File.parse(rule, locate)
        elif TITLE.fullmatch(rule.text):
            Disabled.parse(rule, locate)
        else:
            Exact.parse(rule, locate)

    @staticmethod
    def is_by_template(rule: Rule, test: str) -> bool:
        has_device = any(devices.template_of(x) != x for x in test.split("."))
        return has_device and not re.search(
            rf"(^|\.){re.escape(rule.text)}($|[.\[/])", test
        )

    def always(self, place: Place) -> list[Rule]:
        return [
            rule
            for start in (*_starts(place.parts, bool(place.fit)), *_templates(place))
            for dot in re.finditer(r"[./]", start)
            for rule in self._ids.get(start[: dot.start()], ())
        ]

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        found = dict.fromkeys(always, False)
        wider = [bare := name.partition("[")[0].partition("/")[0]]
        while "." in wider[-1]:  # a doctest, named pkg.Class.method
            wider.append(wider[-1].rpartition(".")[0])
        for text in wider if bare != name else wider[1:]:
            found.update((rule, False) for rule in self._named(place, text))
        if templates := _templates(place):
            plain = devices.plain_name(bare)
            for text in {bare, plain, name, plain + name[len(bare) :]}:
                own = [
                    r for start in templates for r in self._ids.get(start + text, ())
                ]
                own += (r for r in self._ids.get(text, ()) if r.class_name)
                found |= dict.fromkeys(own, False)
        for rule in self._named(place, name):
            found[rule] = True
        return found

    def prefixes(self, place: Place, name: str) -> list[Rule]:
        return [
            rule
            for start in _starts(place.parts, bool(place.fit))
            for end in range(1, len(start + name))
            for rule in self._ids.get((start + name)[:end], ())
            if rule.may_be_prefix
            if start or not place.prefix or _is_anywhere(rule, name)
        ]

    def having_prefix(self, place: Place, names: Sequence[str]) -> Iterable[int]:
        if not self._prefixes:
            return ()
        if self.prefixes(place, ""):  # that of its class
            return range(len(names))
        return self._prefixes.having(names)

    @cached_property
    def _prefixes(self) -> Substrings[str] | None:
        """The names in the rules that may be prefixes. One that ends in a bracket is whole."""
        names = {
            split(text)[1].lower(): [text]
            for text, rules in self._ids.items()
            if not text.endswith("]") and any(rule.may_be_prefix for rule in rules)
        }
        return Substrings(names) if names else None


class Regexp(Exact):
    """pytest-skip's ``test_x[r"RE"]@regexp``: the tests whose parameters start as RE says."""

    def __init__(self, rules: list[Rule]) -> None:
        super().__init__(rules)
        self._tests = {
            rule: Bounded(rule, parts[2], "match")
            for rule in rules
            if (parts := _REGEXP.fullmatch(rule.entry.pattern))
        }

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        own = self._named(place, name.partition("[")[0])
        return {rule: False for rule in own if self._tests[rule](parameters(name))}


def _is_anywhere(rule: Rule, name: str) -> bool:
    """``a.py::test_x`` is a function. A bare ``test_x`` may be in any class.

    So may a dotted name, which is how pytest names a doctest.
    """
    is_loose = rule.class_name or "::" not in rule.entry.pattern
    return bool(is_loose) and (name.startswith("test") or "." in name.partition("[")[0])


@lru_cache(maxsize=256)
def _starts(parts: tuple[str, ...], has_file: bool) -> list[str]:
    """What an id may have before a test's name: ``module.Class.``, ``Class.`` or nothing."""
    firsts = [0] if has_file else range(len(parts))
    starts = ("".join(f"{part}." for part in parts[i:]) for i in firsts)
    return list(dict.fromkeys([*starts, ""]))


@lru_cache(maxsize=256)
def _templates(place: Place) -> list[str]:
    """The same with ``TestOps`` for ``TestOpsXPU``. Empty unless the class has a device."""
    own = "".join(place.classes[-1:])
    if (template := devices.template_of(own)) == own:
        return []
    return _starts((*place.parts[:-1], template), bool(place.fit))[:-1]
