"""What the ``worker`` plugin tells the supervisor, and the files that carry it."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from skiplist.model.results import Outcome
from skiplist.model.sites import Origin


class _Event(Struct, tag_field="event", tag=str.lower):
    """Paths are relative to the folder that pytest runs in."""


class Hello(_Event):
    pid: int | None
    """None on another host."""


class Collecting(_Event):
    path: str | None
    """None once every file is imported."""


class Broken(_Event):
    """A file, a folder or the whole session did not collect."""

    message: str
    path: str | None = None
    outcome: Outcome = "collect-error"


class Rejected(_Event):
    """pytest found a mistake in its arguments."""

    message: str


class Traits(Struct, array_like=True, gc=False):
    """What an experiment on sites has to know of a test."""

    origin: Origin
    marks: str
    """Its marks that are in force, and unittest's flags."""
    tags: list[str]
    """The sites that its marks are from, if they were served with tags."""


class Item(Struct, array_like=True, gc=False):
    path: str
    name: str
    keywords: list[str]
    selected: bool
    renamed: str
    """The name in its id, if a conftest has changed that."""
    traits: Traits | None


class Inventory(_Event):
    """The worker now waits for the indexes of the tests to run."""

    tests: list[Item]
    whole: bool
    all_files: bool
    """The arguments name no file or folder."""
    version: str
    served: list[str]


class Start(_Event):
    index: int


class Report(Struct, array_like=True, gc=False):
    """What pytest says of a phase, a subtest or an attempt."""

    when: str
    outcome: str
    message: str
    xfail: str | None


class Result(_Event):
    reports: list[Report]
    attempts: int
    not_run: str
    """The warning that shows that its body never ran."""
    is_last: bool
    """Its teardown was also that of its class or module."""
    error: str
    """What was raised through pytest itself."""
    seconds: float
    version: str


class End(_Event):
    """pytest has nothing left to do but exit."""

    status: int
    """As if no test had failed."""


class Down(_Event):
    """The connection to another host has closed."""


Event = Hello | Collecting | Broken | Rejected | Inventory | Start | Result | End | Down
_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


class Mailbox:
    """The supervisor's end of a worker's ``FileLink``."""

    def __init__(self, events: Path) -> None:
        self._events = events
        self._offset = 0

    def take(self) -> list[Event]:
        """The events that have come in full since the last call."""
        with self._events.open("rb") as stream:
            stream.seek(self._offset)
            text, newline, _ = stream.read().rpartition(b"\n")
        self._offset += len(text) + len(newline)
        return _decoder.decode_lines(text)

    def answer(self, indexes: list[int]) -> None:
        draft = self._events.with_suffix(".draft")
        draft.write_bytes(msgspec.json.encode(indexes))
        os.replace(draft, self._events.with_suffix(".plan"))
