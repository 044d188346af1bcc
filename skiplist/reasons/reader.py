"""From what is said about a skip to a ``Motive``."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from itertools import accumulate

from skiplist.model import machines
from skiplist.model.motives import PLAIN, Motive, Quote
from skiplist.reasons import vocabulary
from skiplist.reasons.phrases import Found, Phrases
from skiplist.reasons.words import Words
from skiplist.wording import clipped

TeamPhrases = tuple[tuple[str, tuple[str, ...]], ...]
"""``defect``, ``flaky`` and ``deliberate``, each with its phrases in the configuration."""

_MASKS = ("idle", "other systems", "team defect", "team flaky", "team deliberate")
"""Topics whose words have no other meaning."""
_WHERE = ("system", "platform", "place", "version", "other systems")
_LONGEST_QUOTE = 120


def _phrases(topics: Mapping[str, str]) -> Phrases:
    phrases = Phrases(vocabulary.SETS)
    for topic, lines in topics.items():
        for line in filter(None, map(str.strip, lines.splitlines())):
            phrases.add(topic, line)
    return phrases


_holding_phrases = cache(lambda: _phrases(vocabulary.HOLDING))
_defect_phrases = cache(lambda: _phrases(vocabulary.DEFECTS))
_filler = cache(lambda: _holding_phrases().any_of(vocabulary.FILLER.split()))


class Reader:
    """Reads texts, each only once. ``platforms`` are the names to look out for."""

    def __init__(self, team: TeamPhrases = (), platforms: Iterable[str] = ()) -> None:
        self._own = Phrases({})
        for meaning, phrases in team:
            for phrase in phrases:
                self._own.add_literal(f"team {meaning}", phrase)
        self._platforms: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name in filter(machines.words_of, platforms):
            words = machines.words_of(name)
            self._platforms[tuple(words)].append(name)
            for spelling in {name, " ".join(words), "_".join(words)}:
                self._own.add_literal("platform", spelling)
        self.read = cache(self._read)

    def _read(self, text: str) -> "Reading":
        return Reading(text, self._own, self._platforms)

    def name(self, name: str, source: str) -> Motive:
        """Read the name of a file, a folder or a variable, which can only say a system or flaky."""
        # `WindowsSkips` has two words, and `macOS` one.
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[\W_]", " ", name)
        is_flaky = _has_flaky_name(spaced) or self.read(spaced).has_team_word_for_flaky
        is_flaky = is_flaky and not machines.is_negated(spaced)
        return Motive(
            flaky=Quote(source, name) if is_flaky else None,
            systems=tuple(Quote(source, name, x) for x in machines.systems_in(spaced)),
        )


def _has_flaky_name(name: str) -> bool:
    return not vocabulary.FLAKY_NAMES.isdisjoint(machines.words_of(name))


class Reading:
    """The phrases of one text, and what they come to."""

    def __init__(
        self, text: str, own: Phrases, platforms: Mapping[tuple[str, ...], list[str]]
    ) -> None:
        self._words, self._own, self._platforms = Words(text), own, platforms

    @cached_property
    def _found(self) -> dict[str, list[Found]]:
        """The phrases that may hold a skip, and the team's own, by topic."""
        words = self._words
        found = [*_holding_phrases().find(words), *self._own.find(words)]
        masked = {n for x in found if x.topic in _MASKS for n in range(x.start, x.end)}
        errors = _pasted_errors(words) if found else set()
        return _by_topic(
            x
            for x in found
            if x.topic in _MASKS or masked.isdisjoint(range(x.start, x.end))
            if x.topic in _MASKS or x.start not in errors or self._counts_in_an_error(x)
        )

    @cached_property
    def _defects(self) -> dict[str, list[Found]]:
        """The phrases that hold no skip, by topic. They count in a pasted error too."""
        return _by_topic(_defect_phrases().find(self._words))

    def _counts_in_an_error(self, phrase: Found) -> bool:
        """An error may say "not supported on Windows". Its paths and figures name no place."""
        if phrase.topic in ("place", "system", "platform"):
            before = self._words.keys[phrase.start - 1]
            return phrase.end - phrase.start > 1 or not before.isdisjoint(("on", "in"))
        return phrase.topic == "flaky"

    def motive(
        self, source: str, is_known_defect: bool = False, is_label: bool = False
    ) -> Motive:
        """Return all that it says, as a reason, or the title or a label of an issue.

        Only the project's own phrases can make a known defect deliberate.
        """
        topics = vocabulary.IN_LABELS if is_label else vocabulary.DELIBERATE_UNLESS
        found = self._deliberate(() if is_known_defect else topics)
        deliberate = Motive(deliberate=self._quote(found, source)) if found else PLAIN
        return deliberate + self.circumstances(source)

    def circumstances(self, source: str) -> Motive:
        """Return only when and where it says that the test fails."""
        found, words = self._found, self._words
        if not any(found[topic] for topic in _WHERE):
            flaky = self.flaky(source)
            return Motive(flaky=flaky) if flaky else PLAIN

        def quotes(phrases: Iterable[tuple[Found, str]]) -> tuple[Quote, ...]:
            first = {name: x for x, name in reversed(list(phrases))}
            in_order = sorted(first.items(), key=lambda pair: pair[1].start)
            return tuple(self._quote(x, source, name) for name, x in in_order)

        named = {n for x in found["system"] for n in range(x.start, x.end)}
        places = [*found["place"], *found["version"], *found["other systems"]]
        systems = (
            (x, machines.system_called(words.between(x.start, x.end).replace(" ", "")))
            for x in found["system"]
        )
        platforms = (
            (x, name)
            for x in _outermost(found["platform"])
            for name in self._platforms[
                tuple(machines.words_of(words.between(x.start, x.end)))
            ]
        )
        # "on Windows only" names a system, and no place besides.
        others = (
            (x, words.between(x.start, x.end))
            for x in _outermost(places)
            if x.topic != "place" or named.isdisjoint(range(x.start, x.end))
        )
        return Motive(
            None,
            self.flaky(source),
            quotes(systems),
            quotes(platforms),
            quotes(others),
        )

    def flaky(self, source: str) -> Quote | None:
        for phrase in (*self._found["team flaky"], *self._found["flaky"]):
            return self._quote(phrase, source)
        links = filter(_has_flaky_name, self.links)
        return next((Quote(source, clipped(x, _LONGEST_QUOTE)) for x in links), None)

    def _deliberate(self, topics: Iterable[str]) -> Found | None:
        found = self._found
        if found["team deliberate"] or found["team defect"]:
            return next(iter(found["team deliberate"]), None)
        candidates: list[Found] = []
        for topic in topics:
            others = vocabulary.DELIBERATE_UNLESS[topic]
            if found[topic] and not (
                topic in vocabulary.SLOWNESS and self._defects["hang"]
            ):
                sentence = self._sentences
                undone = {
                    sentence[x.start] for other in others for x in self._defects[other]
                }
                candidates += (
                    x for x in found[topic] if sentence[x.start] not in undone
                )
        return min(candidates, key=lambda phrase: phrase.start, default=None)

    @cached_property
    def _sentences(self) -> list[int]:
        """The number of the sentence that each word is in."""
        positions = range(len(self._words.texts))
        return list(accumulate(map(self._words.starts_sentence, positions)))

    def _quote(self, phrase: Found, source: str, name: str = "") -> Quote:
        words = self._words.around(phrase.start, phrase.end)
        return Quote(source, clipped(words, _LONGEST_QUOTE), name)

    @property
    def says_ditto(self) -> bool:
        """Whether it refers to the reason above it."""
        return bool(self._found["ditto"])

    @property
    def has_team_word_for_flaky(self) -> bool:
        return bool(self._found["team flaky"])

    @cached_property
    def links(self) -> list[str]:
        """The issues and pages that it refers to, as they are written."""
        pairs = zip(self._words.texts, self._words.keys, strict=True)
        return list(dict.fromkeys(text for text, keys in pairs if "<link>" in keys))

    @property
    def is_only_filler(self) -> bool:
        """Whether it has no words but those that go with a link, as in "see #12 for details"."""
        pairs = zip(self._words.texts, self._words.keys, strict=True)
        return all(keys & _filler() or not text[0].isalnum() for text, keys in pairs)

    def tells_of_a_defect(self, has_condition: bool = False) -> bool:
        """Return whether it says that something is wrong, or cites an issue.

        Under a condition, what is lacking is a requirement: "fork is not supported".
        """
        return (
            any(self._defects[topic] for topic in ("fault", "hang", "failure"))
            or any(
                self._found[topic] for topic in ("team defect", "team flaky", "flaky")
            )
            or bool(self._defects["lack"] and not has_condition)
            or any(map(_is_issue, self.links))
        )

    @property
    def tells_of_a_failure(self) -> bool:
        """Whether, as a comment, it is about what went wrong and not about its test."""
        openings = *self._defects["what it checks"], *self._defects["about the test"]
        is_about_test = any(x.start == 0 for x in openings)
        return not is_about_test and self.tells_of_a_defect(has_condition=True)


def _by_topic(phrases: Iterable[Found]) -> dict[str, list[Found]]:
    found = defaultdict(list)
    for phrase in phrases:
        found[phrase.topic].append(phrase)
    return found


def _is_issue(link: str) -> bool:
    is_page = link.startswith("http")
    return not is_page or any(word in link.lower() for word in vocabulary.TRACKERS)


def _outermost(phrases: list[Found]) -> list[Found]:
    """Return the phrases that are not a part of another: ``win-bmg``, and not its ``bmg``."""
    kept: list[Found] = []
    for phrase in sorted(phrases, key=lambda x: (x.start, -x.end)):
        if not kept or phrase.end > kept[-1].end:
            kept.append(phrase)
    return kept


def _pasted_errors(words: Words) -> set[int]:
    """Return the positions of the words that a program wrote, each to the end of its line.

    ValueError: requires a sorted index
    assert 0.5 == 1.5
    """
    inside: set[int] = set()
    for at, text in enumerate(words.texts):
        is_message = text == ":" and at > 0 and _is_error(words, at - 1)
        if is_message or (text == "assert" and words.starts_line(at)):
            start = at + is_message
            while at < len(words.texts) and at not in inside:
                if at > start and words.starts_line(at):
                    break
                inside.add(at)
                at += 1
    return inside


def _is_error(words: Words, at: int) -> bool:
    return (
        not words.keys[at].isdisjoint(("<error>", "error"))
        or words.texts[at] == "Failed"
    )
