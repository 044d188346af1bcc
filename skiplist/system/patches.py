"""Patches that ``git apply`` takes."""

import io
import os
from collections import Counter
from difflib import Match, SequenceMatcher
from pathlib import Path

from skiplist.system import git, storage

_LONG = 100


def patch(path: Path, old: bytes, new: bytes) -> str:
    """A unified diff. Bytes that are not UTF-8 come through as surrogate escapes."""
    if old == new:
        return ""
    path = path.resolve()
    name = storage.relative(path, git.root(path.parent) or Path.cwd())
    tab = "\t" if " " in name else ""
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = [os.fsencode(f"--- a/{name}{tab}\n+++ b/{name}{tab}\n")]
    for group in _Halving(before, after).get_grouped_opcodes():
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


class _Halving(SequenceMatcher):  # type: ignore[type-arg]
    """difflib is quadratic in scattered edits, so a long stretch is first cut in two."""

    def __init__(self, before: list[bytes], after: list[bytes]) -> None:
        super().__init__(None, before, after)
        self._old, self._new = before, after
        old, new = Counter(before), Counter(after)
        places = {x: j for j, x in enumerate(after) if old[x] == new[x] == 1}
        self._places = [places.get(line, -1) for line in before]

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        if ahi and bhi and ahi - alo > _LONG:
            # The cut is at a line that each side has just once.
            for i in range((alo + ahi) // 2, ahi):
                if blo <= self._places[i] < bhi:
                    return Match(i, self._places[i], 1)
        # Over a whole file, difflib would pass over lines as common as `),`.
        i, j, size = SequenceMatcher(
            None, self._old[alo:ahi], self._new[blo:bhi]
        ).find_longest_match()
        return Match(alo + i, blo + j, size)
