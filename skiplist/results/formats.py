"""The table of formats, and the choice of one by a file's content."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import IO

from skiplist.results.records import Run, Wanted
from skiplist.results.text import opening

HEAD = 1 << 16
"""How much of a file ``recognise`` is shown."""

Reader = Callable[[IO[bytes], str, Wanted | None], list[Run]]

# By first character, so that only the likely readers are imported. Each module has
# `recognise(head)` and `read(stream, source)`; the rest are logs, tabled in `console`.
_STRUCTURED = {
    b"<": ("junit",),
    b"{": ("saved", "report_log", "gtest_json"),
}


def structured_reader(head: bytes) -> Reader | None:
    for name in _STRUCTURED.get(opening(head)[:1], ()):
        module = import_module(f"{__package__}.{name}")
        if module.recognise(head):
            break
    else:
        return None
    # `read_wanted` is optional: a reader may use it to leave tests out early.
    eager: Reader | None = getattr(module, "read_wanted", None)
    return eager or (lambda stream, source, _: module.read(stream, source))
