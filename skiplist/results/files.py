"""The files behind a path: in folders, in archives, or on standard input."""

from __future__ import annotations

import codecs
import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from skiplist.errors import ResultsError
from skiplist.model.results import EARLIEST_ZONE
from skiplist.wording import shown

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_UNPACKED = 16 << 30
MAX_MEMBERS = 500_000
MAX_NESTING = 4
MAX_RATIO = 500
ANY_RATIO_UP_TO = 256 << 20
RERUN = "rerun its job, or delete it"

_STORED_OR_DEFLATED = (0, 8)
# Reproducible builds date every member at 1970 or 1980.
_YEAR_1981 = 347_155_200
_KINDS = re.compile(
    rb"(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<gzip>\x1f\x8b)|(?P<bz2>BZh\d1AY)|(?P<lzma>\xfd7zXZ)"
    rb"|(?P<tar>.{257}ustar[ \x00])|(?P<other>\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x04\x22M\x18)",
    re.DOTALL,
)
_ARCHIVE_SUFFIX = r"(?i)(\.(zip|tar|t?gz|t?bz2|t?xz|t?zst|7z|rar|lz4))+$"
# Archives that hold a program or its data, macOS's side files, and what a killed save left.
_NOT_RESULTS = re.compile(
    r"(?i)\.(whl|egg|jar|war|apk|nupkg|conda|pth?|pt2|ckpt|npz|keras|docx|xlsx|pptx)$"
    r"|(^|/)(\._[^/]*|\.skiplist-\w+\.tmp)$"
)
_DECLARED = re.compile(rb"\s*<\?xml[^>]* encoding=.(?!(?i:utf-?(?:8|16)))([\w.-]+)")


class File(Struct, frozen=True):
    source: str
    """Its name as users see it; an archive shows as a folder."""
    folders: tuple[str, ...]
    size: int
    path: str
    written: float
    """When it was written, at the latest."""
    member: int | None = None
    """Its place in the zip at ``path``. Names there need not be unique."""
    named: bool = False
    """The user named this very file."""

    @property
    def name(self) -> str:
        """Without the suffix of its compression."""
        return re.sub(_ARCHIVE_SUFFIX, "", self.source.rpartition("/")[2])

    @property
    def is_foreign(self) -> bool:
        return not self.named and bool(_NOT_RESULTS.search(self.source))

    def inner(self, name: str, size: int, written: float) -> File:
        """A member of this archive."""
        name = name.replace("\\", "/").removeprefix("./")
        outer = () if self.named else self.folders
        folders = (*outer, self.name, *filter(None, name.split("/")[:-1]))
        written = min(self.written, written) if written > _YEAR_1981 else self.written
        return File(f"{self.source}/{name}", folders, size, self.path, written)


class Files:
    """Finds files, each unpacked and in UTF-8, and cleans up the copies that this took."""

    def __init__(self) -> None:
        self._copies: list[str] = []
        self._zips: dict[tuple[int, str], ZipFile] = {}
        self._unpacked = 0
        self._members = 0

    def under(self, path: str) -> list[File]:
        if path == "-":
            file = File("<stdin>", (), 0, "", time.time(), named=True)
            with suppress(OSError):
                if stat.S_ISREG((status := os.fstat(sys.stdin.fileno())).st_mode):
                    file = replace(file, written=status.st_mtime)
            return list(self._unpack(self._copy(sys.stdin.buffer, file)))
        source = shown(path) if path else "''"
        with _reporting(source):
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                name = os.path.basename(os.path.abspath(path))
                return list(self._walk(path, (name,), set()))
            parts = os.path.normpath(path).split(os.sep)[:-1]
            folders = tuple(part for part in parts if part not in ("", os.pardir))
            size, written = status.st_size, status.st_mtime
            file = File(source, folders, size, path, written, named=True)
            if not stat.S_ISREG(status.st_mode):  # a pipe can be read only once
                with open(path, "rb") as stream:
                    file = self._copy(stream, replace(file, written=time.time()))
        return list(self._unpack(file))

    def among(self, top: str, paths: Iterable[str]) -> list[File]:
        """Some of the files under a folder."""
        found: list[File] = []
        for path in paths:
            folders = os.path.relpath(path, os.path.dirname(top)).split(os.sep)[:-1]
            with _reporting(shown(path)):
                status = os.stat(path)
            found += self._unpack(
                File(shown(path), tuple(folders), status.st_size, path, status.st_mtime)
            )
        return found

    @contextmanager
    def open(self, file: File) -> Iterator[IO[bytes]]:
        if file.member is None:
            with _reporting(file.source), open(file.path, "rb") as stream:
                yield stream
        else:
            with _unpacking(file.source):
                archive = self._zip(file.path)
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
            if entry.name in (".git", ".gitignore"):
                continue
            if entry.is_dir():
                yield from self._walk(entry.path, (*folders, entry.name), seen)
                continue
            file = File(prefix + entry.name, folders, 0, os.devnull, 0)
            if entry.is_file():  # a broken link, or a socket, counts as an empty file
                status = entry.stat()
                size, written = status.st_size, status.st_mtime
                file = File(file.source, folders, size, entry.path, written)
            yield from self._unpack(file)

    def _unpack(
        self, file: File, depth: int = 0, packed: bool = False
    ) -> Iterator[File]:
        """The files in an archive, or the file itself. ``packed``: it was decompressed."""
        if file.is_foreign:
            yield file
            return
        with self.open(file) as stream:
            head = stream.read(512)
        found = _KINDS.match(head)
        kind = found and found.lastgroup
        if not kind:
            is_empty = not head.strip(b"\0")
            if re.search(_ARCHIVE_SUFFIX, file.source) and (is_empty or not packed):
                what = "empty" if is_empty else "damaged"
                raise ResultsError(f"the archive is {what}; {RERUN}", file.source)
            yield self._in_utf8(file, head)
            return
        if kind == "other":
            cause = "this kind of archive is not read; unpack it, or delete it"
            raise ResultsError(cause, file.source)
        if depth >= MAX_NESTING:
            cause = f"archives are nested more than {MAX_NESTING} deep"
            raise ResultsError(cause, file.source)
        if kind not in ("zip", "tar"):
            # A .tar.gz is one archive, not two.
            yield from self._unpack(self._decompress(file, kind), depth + packed, True)
            return
        if file.member is not None:
            with self.open(file) as stream:
                file = self._copy(stream, file)
        with _unpacking(file.source):
            members = self._in_zip(file) if kind == "zip" else self._in_tar(file)
        if not members:
            raise ResultsError(f"the archive is empty; {RERUN}", file.source)
        for member in members:
            yield from self._unpack(member, depth + 1)

    def _in_utf8(self, file: File, head: bytes) -> File:
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        elif declared := _DECLARED.match(head):
            encoding = declared[1].decode()
        else:
            return file
        try:
            "".encode(encoding)
        except (LookupError, UnicodeError):
            cause = f"unknown encoding {encoding!r}; save it as UTF-8"
            raise ResultsError(cause, file.source) from None
        with self.open(file) as stream:
            recoded = codecs.EncodedFile(stream, "utf-8", encoding, "replace")
            return self._copy(recoded, file)

    def _decompress(self, file: File, module: str) -> File:
        with _unpacking(file.source), self.open(file) as stream:
            with import_module(module).open(stream) as plain:
                copy = self._copy(plain, file, packed=file.size)
            written = getattr(plain, "mtime", None) or 0
        return replace(copy, written=file.inner("", 0, written).written)

    def _in_zip(self, file: File) -> list[File]:
        from calendar import timegm

        members = self._zip(file.path).infolist()
        unpacked = sum(member.file_size for member in members)
        self._admit(file.source, len(members), unpacked, unpacked, file.size)
        # zipfile unpacks the other methods with no bound on memory.
        if any(member.compress_type not in _STORED_OR_DEFLATED for member in members):
            cause = "is not packed with deflate; unpack it first"
            raise ResultsError(cause, file.source)
        found = []
        for place, member in enumerate(members):
            if member.filename.replace("\\", "/").rpartition("/")[2]:
                local = timegm(member.date_time) if member.date_time[0] > 1980 else 0
                written = local - EARLIEST_ZONE
                inner = file.inner(member.filename, member.file_size, written)
                found.append(replace(inner, member=place))
        return found

    def _in_tar(self, file: File) -> list[File]:
        import tarfile

        found = []
        with self.open(file) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            for member in tar:
                self._admit(file.source, 1, member.size, member.size, file.size)
                if member.isreg() and (data := tar.extractfile(member)):
                    inner = file.inner(member.name, member.size, member.mtime)
                    found.append(self._copy(data, inner))
            # tarfile does not notice an archive that is cut off between two members.
            stream.seek(tar.offset)
            if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError
        return found

    def _admit(
        self, source: str, members: int, more: int, size: int, packed: int
    ) -> None:
        """Count ``more`` bytes of an archive that has come to ``size`` from ``packed``."""
        self._unpacked += more
        self._members += members
        if self._unpacked > MAX_UNPACKED or self._members > MAX_MEMBERS:
            most = f"{MAX_UNPACKED >> 30} GiB or {MAX_MEMBERS:,} files"
            raise ResultsError(f"unpacks to more than {most}", source)
        if size > max(ANY_RATIO_UP_TO, MAX_RATIO * packed):
            cause = f"unpacks to more than {MAX_RATIO} times its size"
            raise ResultsError(cause, source)

    def _zip(self, path: str) -> ZipFile:
        from zipfile import ZipFile

        # A forked worker must not share its parent's position in the file.
        key = os.getpid(), path
        if key not in self._zips:
            self._close_zips()  # there may be more archives than descriptors
            self._zips[key] = ZipFile(path)
        return self._zips[key]

    def _close_zips(self) -> None:
        while self._zips:
            self._zips.popitem()[1].close()

    def close(self) -> None:
        self._close_zips()
        while self._copies:
            os.unlink(self._copies.pop())

    def _copy(
        self, stream: IO[bytes] | codecs.StreamRecoder, file: File, packed: int = 0
    ) -> File:
        """The file, with a stream for its content. That came from ``packed`` bytes."""
        import tempfile

        with _reporting(file.source):
            handle, path = tempfile.mkstemp(prefix="skiplist-")
            self._copies.append(path)
            with open(handle, "wb") as copy:
                while data := stream.read(1 << 20):
                    copy.write(data)
                    if packed:
                        self._admit(file.source, 0, len(data), copy.tell(), packed)
                return replace(file, size=copy.tell(), path=path, member=None)


@contextmanager
def _reporting(source: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise ResultsError("no such file or folder; correct the path", source) from None
    except OSError as error:
        # The decompressors raise it with no number, for damaged data.
        cause = error.strerror or f"{error}; {RERUN}"
        raise ResultsError(f"cannot read: {cause}", source) from None


@contextmanager
def _unpacking(source: str) -> Iterator[None]:
    try:
        with _reporting(source):
            yield
    except ResultsError:
        raise
    except Exception as error:  # five libraries, each with several kinds for damage
        cause = f"not a readable archive: {str(error) or 'it is cut off'}; {RERUN}"
        raise ResultsError(cause, source) from None
