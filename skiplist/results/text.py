"""Bytes as text, a piece at a time."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import IO

CHUNK = 1 << 18


def chunks(stream: IO[bytes]) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
    while data := stream.read(CHUNK):
        yield decoder.decode(data)
    yield decoder.decode(b"", final=True)


def opening(head: bytes) -> bytes:
    """The start of a file, past any byte-order mark and blank lines."""
    return head.removeprefix(codecs.BOM_UTF8).lstrip()
