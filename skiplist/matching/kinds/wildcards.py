"""``match: glob`` and ``match: regex``, which are tried on each spelling of a test's id."""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from fnmatch import translate
from functools import cached_property

from skiplist.errors import ReadError
from skiplist.matching.kinds.base import Hit, Kind, Locate, Place, Rule
from skiplist.matching.substrings import Substrings
from skiplist.wording import clipped

_INVALID = (re.error, RecursionError, OverflowError)

GRACE, PER_TEST = 1.0, 0.0002
"""The seconds that a regex may take at first, and for each id. A sound one needs a tenth."""
_MORE_THAN_TEXT = r"(?s)(\\N\{.*?\}|\\.)|\{(?!\d*,?\d*\})|(?<=\[):"
"""What is plain text to ``re``, and not to ``regex``: ``x{e}`` and ``[[:alpha:]]``."""


class Bounded:
    """A user's regex, in time that is linear in the number of tests, or else refused.

    Python's own engine cannot be stopped, so this is the ``regex`` package.
    """

    def __init__(self, rule: Rule, text: str, method: str) -> None:
        self._rule, self._text, self._method, self._left = rule, text, method, GRACE
        _compiled(rule, text)

    @cached_property
    def _find(self) -> Callable[..., object]:
        import regex

        text = re.sub(_MORE_THAN_TEXT, lambda x: x[1] or f"\\{x[0]}", self._text)
        find: Callable[..., object] = getattr(regex.compile(text), self._method)
        return find

    def __call__(self, text: str) -> object:
        find, allowed, start = self._find, self._left + PER_TEST, time.thread_time()
        with suppress(TimeoutError):
            found = find(text, timeout=allowed)
            self._left = min(allowed - (time.thread_time() - start), GRACE)
            if self._left > 0:
                return found
        cause = (
            f"the regex `{self._text}` takes too long on tests such as {clipped(text, 200)}; "
            "write it with no repeat inside a repeat, as `\\w+` for `(\\w+_?)+`"
        )
        raise ReadError(cause, self._rule.entry.file, self._rule.entry.line)


def _compiled(rule: Rule, text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except _INVALID as error:
        kind, text = ("glob", rule.text) if rule.kind is Glob else ("regex", text)
        cause = f"{text!r} is not a valid {kind}: {error}"
        raise ReadError(cause, rule.entry.file, rule.entry.line) from None


class _Wildcards(Kind):
    """A rule is tried only on the ids that hold its longest plain word."""

    @staticmethod
    def compile(rule: Rule) -> tuple[Callable[[str], object], list[str]]:
        """A pattern as a test of an id, and words that every match holds."""
        raise NotImplementedError

    def __init__(self, rules: list[Rule]) -> None:
        self._tests: dict[Rule, Callable[[str], object]] = {}
        by_word: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._tests[rule], words = self.compile(rule)
            by_word[max(words, key=len, default="")].append(rule)
        self._wordless = by_word.pop("", [])
        self._words = Substrings(by_word)

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        node = "::".join((*filter(None, (place.path, *place.classes)), name))
        ids = node, place.scope.dotted(name), place.prefix + name, name
        likely = *self._wordless, *self._words.find("\0".join(ids))
        return {rule: False for rule in likely if any(map(self._tests[rule], ids))}


class Glob(_Wildcards):
    @staticmethod
    def parse(rule: Rule, locate: Locate) -> None:
        if found := re.match(r"[^*?\[]+\.py(?=::)", rule.text):
            rule.file, rule.text = (
                locate(found[0], False),
                "*.py" + rule.text[found.end() :],
            )

    @staticmethod
    def is_exact(hit: Hit) -> bool:
        rule = hit.rule
        is_same = rule.file and rule.text.replace("::", ".") == f"*.py.{hit.test}"
        return bool(is_same) and not re.search(r"[*?]", rule.entry.pattern)

    @staticmethod
    def spell(test: str, name: str, file: str | None) -> str:
        return re.sub(r"[*?]", "?", test)

    @staticmethod
    def compile(rule: Rule) -> tuple[Callable[[str], object], list[str]]:
        text = rule.text
        # Brackets are a test's parameters more often than a character class.
        forms = {translate(text), translate(text.replace("[", "[[]"))}
        return _compiled(rule, "|".join(forms)).match, re.split(r"\[.*\]|[*?]", text)


class Regex(_Wildcards):
    @staticmethod
    def fault(pattern: str) -> str | None:
        try:
            re.compile(pattern)
        except _INVALID as error:
            return f"is not a regular expression ({error})"
        return Kind.fault(pattern)

    @staticmethod
    def spell(test: str, name: str, file: str | None) -> str:
        return re.escape(test) + "$"

    @staticmethod
    def compile(rule: Rule) -> tuple[Callable[[str], object], list[str]]:
        return Bounded(rule, rule.text, "search"), _literals(rule.text)


def _literals(regex: str) -> list[str]:
    """Words that every match of a regex holds; none where that is hard to tell."""
    if re.search(r"\(\?[a-zA-Z#]|\\[\dxuUN]|\[\^?\]", regex):
        return []
    plain = re.sub(r"\[.*?\]", " ", re.sub(r"\\.", " ", regex))
    while (outer := re.sub(r"\([^()]*\)", " ", plain)) != plain:
        plain = outer
    plain = re.sub(r".?(?:[*?]|\{.*?\})", " ", plain)
    return [] if "|" in outer else re.findall(r"\w+", plain)
