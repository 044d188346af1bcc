"""Users' text in GitHub's Markdown, where it has to stay text."""

import re

from skiplist.wording import clipped, printable

_CLOSES = re.compile(r"(?i)(?<![^\W_])(?:f(?=ix)|c(?=los)|r(?=esolv))")
_REFERENCE = re.compile(r"(?i)(?<!&)#\d|\bGH-\d|https?://")


def plain(text: str, most: int = 400) -> str:
    """Text in which nothing is markup, a mention or a line break."""
    text = clipped(printable(" ".join(text.split())), most)
    markup = r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])"
    text = re.sub(markup, r"\\\g<0>", text.replace("&", "&amp;"))
    text = text.replace("<", "&lt;").replace(">", "&gt;").replace("@", "@&#8203;")
    return re.sub(r"^:", "&#58;", text)


def code(text: str) -> str:
    """A name in a table cell."""
    if re.fullmatch(r"[\w./:\[\]=, +-]{1,400}", text):
        return f"`{text}`"
    return plain(text)


def prose(text: str) -> str:
    """Our own sentence, with code between backticks, and names that users chose."""
    parts = enumerate(text.split("`"))
    return " ".join(
        code(part) if n % 2 else plain(part, 1000) for n, part in parts if part.strip()
    )


def link(reference: str) -> str:
    if re.fullmatch(r"https?://[^\s<>|\\]{1,400}", reference):
        return f"<{reference}>"
    return reference if re.fullmatch(r"[\w./-]*#\d+", reference) else plain(reference)


def disarmed(line: str) -> str:
    """GitHub closes the issue in "fixes #12" on merging, so such words are broken up."""
    last = max((found.start() for found in _REFERENCE.finditer(line)), default=0)
    return _CLOSES.sub(r"\g<0>&#8203;", line[:last]) + line[last:]
