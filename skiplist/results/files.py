"""The files behind a path: in folders, in archives, or on standard input."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

from msgspec import Struct

from skiplist.errors import ResultsError, shown

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_UNPACKED = 16 << 30
MAX_MEMBERS = 500_000
MAX_NESTING = 4
MAX_RATIO = 500
ANY_RATIO_UP_TO = 256 << 20
_STORED_OR_DEFLATED = (0, 8)


class File(Struct, frozen=True):
    source: str
    """Its name as users see it; an archive shows as a folder."""
    folders: tuple[str, ...]
    size: int
    path: str
    member: int | None = None
    """Its place in the archive at ``path``. Names there need not be unique."""
    named: bool = False
    """The user named this very file."""

    @property
    def name(self) -> str:
        return self.source.rpartition("/")[2]


class Files:
    """Finds and opens files, and cleans up the copies that it had to make."""

    def __init__(self) -> None:
        self._copies: list[str] = []
        self._archives: dict[tuple[int, str], ZipFile] = {}
        self._unpacked = 0
        self._members = 0

    def under(self, path: str) -> list[File]:
        if path == "-":
            file = self._copy(sys.stdin.buffer, "<stdin>", (), named=True)
            return list(self._unpack(file))
        source = shown(path) if path else "''"
        with _reporting(source):
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                name = os.path.basename(os.path.abspath(path))
                return list(self._walk(path, (name,), set()))
            parts = os.path.normpath(path).split(os.sep)[:-1]
            folders = tuple(part for part in parts if part not in ("", os.pardir))
            file = File(source, folders, status.st_size, path, named=True)
            if not stat.S_ISREG(status.st_mode):  # a pipe can be read only once
                with open(path, "rb") as stream:
                    file = self._copy(stream, source, (), named=True)
        return list(self._unpack(file))

    @contextmanager
    def open(self, file: File) -> Iterator[IO[bytes]]:
        if file.member is None:
            with _reporting(file.source), open(file.path, "rb") as stream:
                yield stream
        else:
            with _reporting_zip(file.source):
                archive = self._archive(file.path)
                with archive.open(archive.infolist()[file.member]) as member:
                    yield member

    def _walk(
        self, folder: str, folders: tuple[str, ...], seen: set[str]
    ) -> Iterator[File]:
        if (real := os.path.realpath(folder)) in seen:
            return
        seen.add(real)
        source = shown(folder)
        prefix = "" if source == os.curdir else source + "/"
        with _reporting(source), os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.is_dir():
                if entry.name != ".git":
                    yield from self._walk(entry.path, (*folders, entry.name), seen)
            elif entry.is_file():
                size = entry.stat().st_size
                yield from self._unpack(
                    File(prefix + entry.name, folders, size, entry.path)
                )

    def _unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        """The files in an archive, or the file itself if it is none."""
        if not self._is_archive(file):
            yield file
            return
        if depth >= MAX_NESTING:
            cause = f"archives are nested more than {MAX_NESTING} deep"
            raise ResultsError(cause, file.source)
        if file.member is not None:
            with self.open(file) as stream:
                file = self._copy(stream, file.source, file.folders)
        with _reporting_zip(file.source):
            members = self._archive(file.path).infolist()
        self._admit(members, file.source)
        name = file.name
        outer = () if file.named else file.folders
        folders = (*outer, name[:-4] if name.lower().endswith(".zip") else name)
        for place, member in enumerate(members):
            inner = member.filename.replace("\\", "/")
            if inner and not inner.endswith("/"):
                around = (*folders, *filter(None, inner.split("/")[:-1]))
                source = f"{file.source}/{inner}"
                found = File(source, around, member.file_size, file.path, place)
                yield from self._unpack(found, depth + 1)

    def _admit(self, members: list[ZipInfo], source: str) -> None:
        unpacked = sum(member.file_size for member in members)
        packed = sum(member.compress_size for member in members)
        self._unpacked += unpacked
        self._members += len(members)
        if self._unpacked > MAX_UNPACKED or self._members > MAX_MEMBERS:
            most = f"{MAX_UNPACKED >> 30} GiB or {MAX_MEMBERS:,} files"
            raise ResultsError(f"unpacks to more than {most}", source)
        if unpacked > max(ANY_RATIO_UP_TO, MAX_RATIO * packed):
            raise ResultsError(
                f"unpacks to more than {MAX_RATIO} times its size", source
            )
        # zipfile unpacks the other methods with no bound on memory.
        if any(member.compress_type not in _STORED_OR_DEFLATED for member in members):
            raise ResultsError("is not packed with deflate; unpack it first", source)

    def _is_archive(self, file: File) -> bool:
        # In an artifact only the name will do: wheels and checkpoints are zips too.
        by_name = file.source.lower().endswith(".zip")
        if by_name or not file.named:
            return by_name and "/__MACOSX/" not in file.source
        with self.open(file) as stream:
            return stream.read(4) in (b"PK\3\4", b"PK\5\6")

    def _archive(self, path: str) -> ZipFile:
        from zipfile import ZipFile

        # A forked worker must not share its parent's position in the file.
        key = os.getpid(), path
        if key not in self._archives:
            self._close_archives()  # there may be more archives than descriptors
            self._archives[key] = ZipFile(path)
        return self._archives[key]

    def _close_archives(self) -> None:
        while self._archives:
            self._archives.popitem()[1].close()

    def close(self) -> None:
        self._close_archives()
        while self._copies:
            os.unlink(self._copies.pop())

    def _copy(
        self,
        stream: IO[bytes],
        source: str,
        folders: tuple[str, ...],
        *,
        named: bool = False,
    ) -> File:
        import shutil
        import tempfile

        with _reporting(source):
            handle, path = tempfile.mkstemp(prefix="skiplist-")
            self._copies.append(path)
            with open(handle, "wb") as copy:
                shutil.copyfileobj(stream, copy)
                return File(source, folders, copy.tell(), path, named=named)


@contextmanager
def _reporting(source: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise ResultsError("no such file or folder", source) from None
    except OSError as error:
        raise ResultsError(f"cannot read: {error.strerror or error}", source) from None


@contextmanager
def _reporting_zip(source: str) -> Iterator[None]:
    import zlib
    from zipfile import BadZipFile

    # RuntimeError is how zipfile reports encryption.
    damage = BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError
    try:
        with _reporting(source):
            yield
    except damage as error:
        detail = str(error) or "it is cut off"
        raise ResultsError(f"not a readable zip archive: {detail}", source) from None
