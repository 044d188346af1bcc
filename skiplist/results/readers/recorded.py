"""Saved results of version 2, which ``record`` writes: some runs of one platform on a line.

    {"skiplist_results":2,"platform":"bmg","entries":"1f0c9e42 ...","runs":[{"source":...}]}

Results are in columns, a table for each class, as a history holds a million of them.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress, groupby, repeat
from typing import IO, Any, Literal

import msgspec
from msgspec import Struct

from skiplist.errors import ResultsError
from skiplist.model.ids import split
from skiplist.model.results import FAILURES, Cover, Outcome, Record, Run, Wanted
from skiplist.results.text import opening
from skiplist.wording import clipped

START = b'{"skiplist_results":2,'
MAX_SIZE = 1 << 30
MAX_MESSAGE = 300
DAMAGED = "recorded results are damaged ({}); restore the file, or delete it"


class _Table(Struct, omit_defaults=True):
    """Results whose ids differ only in the name. An empty column stands for defaults."""

    prefix: str
    names: list[str]
    outcomes: list[Outcome]
    seconds: list[float | None] = []
    messages: list[int] = []
    """Positions among those of the file."""
    keywords: list[tuple[str, ...]] = []
    is_file: list[bool] = []
    unexpected_pass: list[bool] = []
    caveats: list[Literal["", "teardown", "unsettled", "finding"]] = []


class _Run(Struct, omit_defaults=True):
    """The fields of a ``Run`` that verdicts read."""

    source: str
    format: str
    fingerprint: str
    artifact: str
    scopes: list[str]
    total: int
    tables: list[_Table]
    time: float | None = None
    is_local: bool = False
    written: float | None = None
    cut_short: bool = False
    inventory: Literal["", "filtered", "names", "markers"] = ""
    all_files: bool = True
    root: str = ""
    confirmed: bool | None = None
    version: str = ""
    environment: dict[str, str] = {}
    folders: tuple[str, ...] = ()
    structured: bool = False
    is_part: bool = False
    sites: dict[str, Cover] | None = None
    by_module: bool = False
    sys_platform: str = ""


class Sheet(Struct):
    skiplist_results: Literal[2]
    platform: str
    entries: str
    """The digests of the entries whose tests are all here."""
    messages: list[str]
    runs: list[_Run]

    def failed(self) -> set[str]:
        """The names of the tests that failed."""
        found: set[str] = set()
        for table in (table for run in self.runs for table in run.tables):
            found.update(
                compress(table.names, map(FAILURES.__contains__, table.outcomes))
            )
        return found


_COPIED = [x for x in _Run.__struct_fields__ if x not in ("source", "scopes", "tables")]


def encode(runs: Sequence[Run], entries: Iterable[str]) -> bytes:
    messages = {"": 0}
    saved = [
        _Run(
            source=_text(run.origin or run.source),
            scopes=sorted(run.scopes),
            tables=_tables(run.records, messages),
            **{name: getattr(run, name) for name in _COPIED},
        )
        for run in runs
    ]
    for run in saved:
        run.folders = tuple(map(_text, run.folders))
    sheet = Sheet(2, runs[0].platform, " ".join(sorted(entries)), list(messages), saved)
    return msgspec.json.encode(sheet) + b"\n"


def _text(name: str) -> str:
    """A file's name may hold bytes that JSON cannot."""
    return name.encode(errors="replace").decode()


def _tables(records: Sequence[Record], messages: dict[str, int]) -> list[_Table]:
    tables = []
    for prefix, group in groupby(
        records, lambda r: r.test.removesuffix(split(r.test)[1])
    ):
        tests, outcomes, times, texts, *rest = zip(
            *map(msgspec.structs.astuple, group), strict=True
        )
        seconds = [x and (round(x, 3) or 0.001) for x in times]
        numbers = [
            messages.setdefault(clipped(x, MAX_MESSAGE), len(messages)) for x in texts
        ]
        columns: list[Any] = [list(x) if any(x) else [] for x in (numbers, *rest)]
        names = [test[len(prefix) :] for test in tests]
        tables.append(_Table(prefix, names, list(outcomes), seconds, *columns))
    return tables


def recognise(head: bytes) -> bool:
    return opening(head).startswith(START)


def decode(data: bytes, source: str) -> list[Sheet]:
    """A file has one, unless several were concatenated."""
    try:
        sheets = msgspec.json.Decoder(Sheet).decode_lines(opening(data))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ResultsError(DAMAGED.format(error), source) from None
    if not sheets:
        raise ResultsError(DAMAGED.format("it is empty"), source)
    return sheets


def read(stream: IO[bytes], source: str, wanted: Wanted | None = None) -> list[Run]:
    return Reader(wanted).runs(decode(stream.read(MAX_SIZE), source), source)


class Reader:
    """Night after night has the same tests, so what is known of one file serves the next."""

    def __init__(self, wanted: Wanted | None) -> None:
        self._wanted = wanted and cache(wanted)
        self._ids: dict[str, dict[str, str]] = defaultdict(dict)
        """By prefix and name, those that are wanted."""
        self._digests = cache(lambda text: frozenset(map(sys.intern, text.split())))
        self._scopes = cache(set[str])

    def runs(self, sheets: Iterable[Sheet], source: str) -> list[Run]:
        try:
            return [
                self._run(run, sheet, source) for sheet in sheets for run in sheet.runs
            ]
        except (ValueError, IndexError):
            raise ResultsError(
                DAMAGED.format("its columns do not agree"), source
            ) from None

    def _run(self, saved: _Run, sheet: Sheet, source: str) -> Run:
        records: list[Record] = []
        for table in saved.tables:
            records += self._records(table, sheet.messages, saved.sites is not None)
        return Run(
            f"{source}/{saved.source}",
            records=records,
            scopes=self._scopes(tuple(saved.scopes)),
            platform=sheet.platform,
            origin=saved.source,
            recorded_for=self._digests(sheet.entries),
            **{name: getattr(saved, name) for name in _COPIED},
        )

    def _records(
        self, table: _Table, messages: list[str], every: bool
    ) -> Iterable[Record]:
        names, known = table.names, self._ids[table.prefix]
        rest: list[list[Any]] = [
            table.keywords,
            table.is_file,
            table.unexpected_pass,
            table.caveats,
        ]
        sizes = {len(table.seconds), len(table.messages), *map(len, rest)} - {0}
        if {len(names), len(table.outcomes), *sizes} != {len(names)} or not names:
            raise ValueError
        new = [name for name in names if name not in known]
        if new and self._wanted and not (every or table.keywords or table.is_file):
            scope = split(table.prefix + new[0])[0]
            new = [new[index] for index in self._wanted(scope)(new)]
        known.update((name, table.prefix + name) for name in new)
        ids = list(map(known.get, names))
        texts = map(messages.__getitem__, table.messages) if table.messages else ()
        given = table.seconds, texts, *rest
        columns = [x or repeat(y) for x, y in zip(given, _DEFAULTS, strict=True)]
        return compress(map(Record, ids, table.outcomes, *columns), ids)


_DEFAULTS = msgspec.structs.astuple(Record("", "passed"))[2:]
