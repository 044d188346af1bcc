"""A text as words, each with the kinds that it is of. The time is linear in its length."""

import re
from functools import lru_cache

from skiplist.model import machines

SENTENCE_ENDS = frozenset(".;!?")
CLAUSE_ENDS = SENTENCE_ENDS | frozenset(",:()[]\n")

# A reference to an issue is one word, so that none of its parts is read as English.
_LINK = r"[a-z]{2,8}://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)\]]"
_NUMBERED = (
    r"(?: (?<![\w.-]) (?:[\w.-]{1,100}/)? \w[\w.-]{0,99} )? \#\d+\b"
    r"| (?i:gh|issue|pr|bpo) [- ]? \d+\b"
)
_TICKET = (
    r"(?!UTF|UCS|SHA|ISO|AVX|CP|IEEE|RFC|PEP|NEP|GPT)[A-Z]{2,20}-\d{2,}\b|b/\d{5,}"
)
_WORD = re.compile(
    rf"""(
        {_LINK} | {_NUMBERED} | {_TICKET}
      | \d{{4}}-\d\d-\d\d
      | \w+ (?: \.\w+ | ::\w+ )* (?: ['\u2019]\w+ )?
      | [<>=!~]= | [<>] | [.;!?,:()\[\]\n]
    )""",
    re.VERBOSE,
)
_KINDS = re.compile(
    rf"""
        (?P<link> {_LINK} | {_NUMBERED} | {_TICKET} )
      | (?P<date> (?:19|20)\d\d [-.] (?: \d\d? [-.] (?!0\b) \d\d? | \d\d )
                | \d\d? \. \d\d? \. (?:19|20)\d\d )
      | (?P<number> \d+ )
      | (?P<version> (?! 0\.0\d ) [vV]? \d+ (?: \. (?: \d+ | x ) )+ (?: \.? (?:a|b|rc|dev|t) \d* )?
                   | [vV]\d+ )
      | (?P<duration> \d+ (?:\.\d+)? (?: s | secs? | mins? | minutes | h | hrs? | hours ) )
      | (?P<size> \d+ (?:\.\d+)? (?i: [gt]i?b? ) )
      | (?P<comparison> [<>=!~]= | [<>] )
      | (?P<versioned> (?i: (?: c?python | py ) [23] \.? \d* t? | [a-z]{{2,}} \d+ \. \d+ [.\d]* ) )
      | (?P<negation> \w+ n ['\u2019] t | (?i: not | cannot | cant | dont | doesnt | isnt | wont ) )
      | (?P<setting> [A-Z]+ (?: _ [A-Z\d]+ )+ )
      | (?P<error> [\w.]* (?: [A-Za-z]Error | Exception | [a-z]Warning ) )
    """,
    re.VERBOSE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TYPE = re.compile(r"(?:u?int|b?float|complex|fp|bf|utf|[fic])\d+\w*")


@lru_cache(maxsize=8192)
def keys_of(word: str) -> frozenset[str]:
    """Return what a phrase may call a word: itself in lower case, its start, and its kinds."""
    lower = word.lower()
    keys = {lower, f"{lower[:7]}~"}
    if found := _KINDS.fullmatch(word):
        keys.add(f"<{found.lastgroup}>")
        if found.lastgroup == "version" and not re.fullmatch(r"\d+\.\d+", word):
            keys.add(
                "<release>"
            )  # such as 2.1.3, 2.x or v2, which cannot be a quantity
    elif machines.system_called(word) and word != "MAC":
        keys.add("<system>")
    elif machines.HARDWARE.fullmatch(lower):
        keys.add("<hardware>")
    elif lower.rstrip("0123456789.") in machines.DISTRIBUTIONS:
        keys.add("<distribution>")
    elif word[0].isalpha():
        keys.add("<word>")
        has_digit = not word.isalpha() and not _TYPE.fullmatch(lower)
        if word.isalnum() and (word[0].isupper() or has_digit):
            keys.add("<name>")
        if word.isupper() and word.isalnum() and 2 < len(word) < 12:
            keys.add("<capitals>")
    return frozenset(keys)


class Words:
    """The words and punctuation of a text, which go by their positions.

    A line break is no word, so that a phrase may go on in the next line of a comment.
    """

    def __init__(self, text: str) -> None:
        self._pieces = _WORD.split(_COLOUR.sub("", text))
        """Words at the odd places, and what is between them at the even ones."""
        self._places = [
            n for n in range(1, len(self._pieces), 2) if self._pieces[n] != "\n"
        ]
        self.texts = [self._pieces[n] for n in self._places]
        self.keys = list(map(keys_of, self.texts))

    def starts_line(self, at: int) -> bool:
        return at == 0 or self._places[at] - self._places[at - 1] > 2

    def starts_sentence(self, at: int) -> bool:
        if self.starts_line(at) and (at == 0 or self.texts[at][0].isupper()):
            return True
        return self.texts[at - 1] in SENTENCE_ENDS or "<link>" in self.keys[at - 1]

    def between(self, start: int, end: int) -> str:
        """Return the text from one word up to another, on one line."""
        pieces = self._pieces[self._places[start] : self._places[end - 1] + 1]
        return " ".join("".join(pieces).split())

    def around(self, start: int, end: int, most: int = 4) -> str:
        """Return some words with a few more of their clause on each side."""

        def is_inside(at: int) -> bool:
            return self.texts[at] not in CLAUSE_ENDS and "<link>" not in self.keys[at]

        for _ in range(most):
            if not self.starts_line(start) and is_inside(start - 1):
                start -= 1
            if end < len(self.texts) and not self.starts_line(end) and is_inside(end):
                end += 1
        return self.between(start, end)
