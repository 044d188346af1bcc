"""Bytes as text, a piece at a time."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

CHUNK = 1 << 17
MAX_LINE = 1 << 14

# `gh run view --log` spells the escape character out.
_DECORATION = re.compile(
    r"(?:\x1b|\^\[)\[[0-9;?]{0,30}[A-Za-z]|\ufeff|##\[(?:error|warning)\]"
)


def chunks(stream: IO[bytes]) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
    while data := stream.read(CHUNK):
        yield decoder.decode(data)
    yield decoder.decode(b"", final=True)


def opening(head: bytes) -> bytes:
    """The start of a file, past any byte-order mark and blank lines."""
    return head.removeprefix(codecs.BOM_UTF8).lstrip()


def lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines of a log, without colour, trailing space or blank ones."""
    rest = ""
    for text in chunks(stream):
        block, _, rest = (rest + text.replace("\r", "\n")).rpartition("\n")
        rest = _shortened(rest)
        if any(sign in block for sign in ("\x1b", "^[", "\ufeff", "##[")):
            block = _DECORATION.sub("", block)
        for line in filter(None, map(str.rstrip, block.split("\n"))):
            yield line if len(line) <= MAX_LINE else _shortened(line)
    if last := _DECORATION.sub("", rest).rstrip():
        yield last


def _shortened(line: str) -> str:
    """A test's id is at the start of a line, and its outcome at the end."""
    half = MAX_LINE // 2
    return line if len(line) <= MAX_LINE else line[:half] + line[-half:]
