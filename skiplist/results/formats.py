"""The table of formats, and the choice of one by a file's content."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import IO

from skiplist.model.results import Run, Wanted
from skiplist.results.text import opening

HEAD = 1 << 16
"""How much of a file ``recognise`` is shown."""

Reader = Callable[[IO[bytes], str, Wanted | None], list[Run]]

# By first character, so that only the likely readers are imported. Each module has
# `recognise(head)`, and `read(stream, source)` or, if it can leave tests out early,
# `read_wanted(stream, source, wanted)`. All other files are logs; `console` has their table.
_STRUCTURED = {
    b"<": ("junit",),
    b"{": ("saved", "report_log", "gtest_json"),
}


def structured_reader(head: bytes) -> Reader | None:
    for name in _STRUCTURED.get(opening(head)[:1], ()):
        module = import_module(f"skiplist.results.readers.{name}")
        if module.recognise(head):
            break
    else:
        return None
    eager: Reader | None = getattr(module, "read_wanted", None)
    return eager or (lambda stream, source, _: module.read(stream, source))
