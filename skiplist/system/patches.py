"""Patches that ``git apply`` takes."""

from __future__ import annotations

import io
import os
from bisect import bisect_left
from collections import Counter
from difflib import Match, SequenceMatcher
from itertools import takewhile
from operator import eq
from pathlib import Path

from skiplist.system import git, storage

_LONG = 500


def patch(path: Path, old: bytes, new: bytes) -> str:
    """A unified diff. Bytes that are not UTF-8 come through as surrogate escapes."""
    if old == new:
        return ""
    path = path.resolve()
    name = storage.relative(path, git.root(path.parent) or Path.cwd())
    tab = "\t" if " " in name else ""
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = [os.fsencode(f"--- a/{name}{tab}\n+++ b/{name}{tab}\n")]
    for group in _Anchored(before, after).get_grouped_opcodes():
        (_, i, _, j, _), (_, _, i_end, _, j_end) = group[0], group[-1]
        lines.append(f"@@ -{_range(i, i_end)} +{_range(j, j_end)} @@\n".encode())
        for tag, i, i_end, j, j_end in group:
            lines += [(b" " if tag == "equal" else b"-") + x for x in before[i:i_end]]
            lines += [b"+" + x for x in after[j:j_end] if tag != "equal"]
    unended = b"\n\\ No newline at end of file\n"
    text = b"".join(x if x.endswith(b"\n") else x + unended for x in lines)
    return text.decode("utf-8", "surrogateescape")


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


class _Anchored(SequenceMatcher):  # type: ignore[type-arg]
    """difflib between the lines that each side has once: alone, it is quadratic."""

    def __init__(self, before: list[bytes], after: list[bytes]) -> None:
        super().__init__()
        self.before, self.after = before, after

    def get_matching_blocks(self) -> list[Match]:
        before, after = self.before, self.after
        blocks: list[Match] = []
        i = j = 0
        for next_i, next_j in [*_anchors(before, after), (len(before), len(after))]:
            gap = _matches(before[i:next_i], after[j:next_j])
            found = [(i + a, j + b, size) for a, b, size in gap if size]
            if next_i < len(before):
                found.append((next_i, next_j, 1))
            for a, b, size in found:
                last = blocks[-1] if blocks else None
                if last and (last.a + last.size, last.b + last.size) == (a, b):
                    blocks[-1] = Match(last.a, last.b, last.size + size)
                else:
                    blocks.append(Match(a, b, size))
            i, j = next_i + 1, next_j + 1
        return [*blocks, Match(len(before), len(after), 0)]


def _matches(before: list[bytes], after: list[bytes]) -> list[Match]:
    """What two stretches share; of long ones, only their first and last lines."""
    if not (before and after):
        return []
    if len(before) * len(after) <= _LONG * _LONG:
        return SequenceMatcher(None, before, after).get_matching_blocks()
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    return [Match(0, 0, head), Match(len(before) - tail, len(after) - tail, tail)]


def _shared(before: list[bytes], after: list[bytes]) -> int:
    return sum(takewhile(bool, map(eq, before, after)))


def _anchors(before: list[bytes], after: list[bytes]) -> list[tuple[int, int]]:
    """The longest run of unique lines that keep their order."""
    left, right = Counter(before), Counter(after)
    places = {line: j for j, line in enumerate(after) if left[line] == right[line] == 1}
    tails: list[int] = []
    origin: dict[int, tuple[int, int]] = {}
    for i, line in enumerate(before):
        if (j := places.get(line)) is not None:
            length = bisect_left(tails, j)
            origin[j] = i, tails[length - 1] if length else -1
            tails[length : length + 1] = [j]
    pairs, j = [], tails[-1] if tails else -1
    while j >= 0:
        pairs.append((origin[j][0], j))
        j = origin[j][1]
    return pairs[::-1]
