"""The folder of recorded runs.

A file is named for its day, its platform and what it holds, and is never changed. So folders
merge by copying, and what lies outside the window is not even opened.
"""

import gzip
import os
import re
import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from skiplist.errors import ResultsError, SaveError
from skiplist.model.results import Run, Wanted, digest
from skiplist.results import artifacts
from skiplist.results.collection import Results
from skiplist.results.readers import recorded
from skiplist.system import storage
from skiplist.wording import shown

_NAME = re.compile(r"(\d{4}-\d\d-\d\d)-(.*)-[0-9a-f]{16}\.jsonl\.gz")
_GZIP = 16 + zlib.MAX_WBITS
_EPOCH = date(1970, 1, 1).toordinal()


class _File(NamedTuple):
    day: int
    label: str
    path: str


def day_of(run: Run) -> int:
    """In UTC, as ``date.toordinal`` counts."""
    return _day(run.time or run.written or time.time())


def _day(seconds: float) -> int:
    return min(max(_EPOCH + int(seconds // 86_400), 1), date.max.toordinal())


def _label(platform: str) -> str:
    return re.sub(r"[^\w.-]", "_", platform or "any", flags=re.ASCII)[:60]


class History:
    """``window`` is in days. The folder need not exist yet."""

    def __init__(self, folder: Path, window: int) -> None:
        self._folder, self._window = folder, window
        self._files: list[_File] = []
        self._others: list[str] = []
        if folder.exists():
            self._list(str(folder))

    def _list(self, folder: str) -> None:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            raise ResultsError(
                f"cannot read the history: {error.strerror}", folder
            ) from None
        # A dot starts git's own folder, and a file that is still being written.
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            if entry.is_dir(follow_symlinks=False):
                self._list(entry.path)
                continue
            with suppress(ValueError):
                if name := _NAME.fullmatch(entry.name):
                    day = date.fromisoformat(name[1]).toordinal()
                    self._files.append(_File(day, name[2], entry.path))
                    continue
            self._others.append(entry.path)

    def _start(self, more: Iterable[int] = ()) -> int:
        """The window's first day. A clock that was ahead must not push failures out of it."""
        newest = max([0, *more, *(file.day for file in self._files)])
        return min(newest, _day(time.time())) - self._window

    def read(self, wanted: Wanted | None) -> Results:
        """Any other results that were put there count too, as they may hold failures."""
        others = artifacts.read(self._folder, wanted=wanted, among=self._others)
        start = self._start(day_of(run) for run in others._given if run.time)
        runs = [run for run in others._given if day_of(run) >= start]
        reader = recorded.Reader(wanted)
        for file in sorted(file for file in self._files if file.day >= start):
            with artifacts.within_memory(file.path):
                runs += reader.runs(_open(file), shown(file.path))
        results = Results._of(runs, others.ignored)
        days = (*map(day_of, others._given), *(file.day for file in self._files))
        results._outgrew_window = any(day < start for day in days)
        return results

    def failed(self, platform: str) -> set[str]:
        """The names of the tests that have failed on a platform, or on an unknown one."""
        start, labels = self._start(), (_label(platform), _label(""))
        own = (
            file for file in self._files if file.day >= start and file.label in labels
        )
        return set().union(*(sheet.failed() for file in own for sheet in _open(file)))

    def lacking(self, runs: Sequence[Run], entries: frozenset[str]) -> list[Run]:
        """Those of some runs of one day and platform that are not yet there for these entries."""
        place = day_of(runs[0]), _label(runs[0].platform)
        sheets = (x for file in self._files if file[:2] == place for x in _open(file))
        known = {
            (run.fingerprint, sheet.platform, run.version)
            for sheet in sheets
            if entries.issubset(sheet.entries.split())
            for run in sheet.runs
            if not run.is_part
        }
        return [r for r in runs if (r.fingerprint, r.platform, r.version) not in known]

    def add(self, runs: Sequence[Run], entries: frozenset[str]) -> Path:
        """Write some runs of one day and platform: whole, or not at all."""
        first = runs[0]
        data = recorded.encode(runs, entries)
        held = (f"{run.fingerprint} {run.platform} {run.version}" for run in runs)
        parts = [data.decode()] if any(run.is_part for run in runs) else sorted(held)
        name = f"{date.fromordinal(day_of(first))}-{_label(first.platform)}"
        path = self._folder / f"{name}-{digest([*parts, *sorted(entries)])}.jsonl.gz"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            storage.save([(path, None, gzip.compress(data, mtime=0))])
        except OSError as error:
            raise SaveError(
                f"cannot record there: {error.strerror}", self._folder
            ) from None
        except SaveError:
            # If it is there, the same runs were recorded at the same time.
            if not path.is_file():
                raise
        return path


def _open(file: _File) -> list[recorded.Sheet]:
    packed = storage.read(Path(file.path), 256 * storage.MIB, ResultsError)
    unpacker = zlib.decompressobj(_GZIP)
    with artifacts.within_memory(file.path):
        try:
            data = unpacker.decompress(packed, recorded.MAX_SIZE)
            if not unpacker.eof or unpacker.unused_data:
                raise zlib.error("it does not end where it should")
        except zlib.error as error:
            raise ResultsError(recorded.DAMAGED.format(error), file.path) from None
        return recorded.decode(data, file.path)
