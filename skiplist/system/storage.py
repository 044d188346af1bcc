"""Read files within a limit, and replace them so that nothing can be lost."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import islice
from pathlib import Path

from skiplist.errors import ReadError, SaveError, SkipListError
from skiplist.wording import nearest, shown, some

MIB = 1 << 20
Change = tuple[Path, bytes | None, bytes | None]
"""A file, its bytes when read, and its new bytes. None stands for no file."""
_journal: ContextVar[list[Change] | None] = ContextVar("journal", default=None)


def absolute(path: str | os.PathLike[str]) -> Path:
    """A path from the root. A linked file stays in the folder of the link."""
    folder, name = os.path.split(os.fspath(path))
    if name in ("", ".", ".."):
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(folder), name)


def relative(path: Path, folder: Path) -> str:
    """With forward slashes. A path on another drive stays whole."""
    return shown(path, folder)


def expanded(path: str | os.PathLike[str]) -> list[str]:
    """The files that a name with wildcards fits. Windows' shells leave that to the program."""
    name = os.fspath(path)
    if ("*" not in name and "?" not in name) or os.path.lexists(name):
        return [name]
    import glob

    return sorted(glob.glob(name)) or [name]


def common_folder(folders: Iterable[Path]) -> Path:
    every = list(folders)
    try:
        return Path(os.path.commonpath(every))
    except ValueError:
        names = some(dict.fromkeys(map(shown, every)))
        raise SkipListError(
            f"{names} are on different drives; take one at a time"
        ) from None


def read(path: Path, limit: int, error: type[SkipListError] = ReadError) -> bytes:
    try:
        with open(path, "rb") as stream:
            # In pieces, as Windows sets aside all the memory that is asked for.
            pieces = iter(partial(stream.read, MIB), b"")
            data = b"".join(islice(pieces, limit // MIB + 1))
    except (OSError, ValueError) as problem:
        cause = getattr(problem, "strerror", problem)
        if isinstance(problem, FileNotFoundError):
            names = (x.name for x in path.parent.glob("*"))
            cause = f"{cause}{nearest(path.name, names) or '; correct the path'}"
        raise error(f"cannot read it: {cause}", path) from None
    if len(data) > limit:
        raise error(f"larger than the limit of {limit // MIB} MiB", path)
    return data


def save(changes: Iterable[Change]) -> None:
    """Replace files in the order given: all of them, or none.

    All are checked and written out before the first takes its place.
    """
    targets: dict[Path, tuple[bytes | None, bytes | None]] = {}
    for path, old, new in changes:
        if targets.setdefault(Path(os.path.realpath(path)), (old, new)) != (old, new):
            raise SaveError("it was edited under two names; nothing was saved", path)
    path = Path()
    try:
        with ExitStack() as stack:
            for path in sorted({target.parent for target in targets}):
                stack.enter_context(_locked(path))
            steps = []
            for path, (old, new) in targets.items():
                if _needs_writing(path, old, new):
                    # The way back is written out too, so that a full disk cannot block it.
                    forth, back = _staged(stack, path, new), _staged(stack, path, old)
                    steps.append((path, forth, back))
            with ExitStack() as undo:
                for path, forth, back in steps:
                    _replace(path, forth)
                    undo.callback(_replace, path, back)
                undo.pop_all()
    except OSError as problem:
        raise SaveError(f"cannot save it: {problem.strerror}", path) from None
    if (journal := _journal.get()) is not None:
        journal += ((path, targets[path][1], targets[path][0]) for path, _, _ in steps)


@contextmanager
def undone_on_error() -> Iterator[None]:
    """Take back what was saved in the block if it ends in an error, not a closed pipe."""
    journal: list[Change] = []
    token = _journal.set(journal)
    try:
        yield
    except (SkipListError, OSError) as error:
        _journal.set(None)
        if not isinstance(error, BrokenPipeError):
            try:
                save(journal[::-1])
            except SaveError as problem:
                names = some(shown(path) for path, _, _ in journal)
                cause = f"{error}; and the edit of {names} stays, since {problem}"
                raise SaveError(cause) from None
        raise
    finally:
        _journal.reset(token)
    if (outer := _journal.get()) is not None:
        outer += journal


def _staged(stack: ExitStack, path: Path, data: bytes | None) -> Path | None:
    """A temporary file, ready to take the place of another."""
    if data is None:
        return None
    temporary = path.parent / f".skiplist-{os.urandom(6).hex()}.tmp"
    stack.callback(temporary.unlink, missing_ok=True)
    _write(temporary, data, path.stat() if path.exists() else None)
    return temporary


def _replace(path: Path, staged: Path | None) -> None:
    if staged:
        os.replace(staged, path)
    else:
        path.unlink()


def _needs_writing(path: Path, old: bytes | None, new: bytes | None) -> bool:
    if old is None:
        if path.exists():
            raise SaveError(
                "it exists already, and is left as it is; edit it, or delete it first",
                path,
            )
        return True
    if old == new or (current := path.read_bytes()) == new:
        return False
    if current != old:
        raise SaveError("it changed on disk since it was read; nothing was saved", path)
    if not os.access(path, os.W_OK):
        raise SaveError("it is read-only; nothing was saved", path)
    return True


def _write(path: Path, data: bytes, like: os.stat_result | None) -> None:
    with open(path, "xb") as stream:
        if like:
            if sys.platform != "win32":
                with suppress(OSError):  # only root may give a file away
                    os.chown(path, -1, like.st_gid)
                    os.chown(path, like.st_uid, -1)
            os.chmod(path, stat.S_IMODE(like.st_mode))
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other savers out between the check and the replacement.

    The lock is on the folder, since the file itself is about to be replaced.
    """
    if sys.platform == "win32":
        from filelock import FileLock

        # Windows cannot lock a folder. The file goes when the lock is released.
        with FileLock(folder / ".skiplist-lock.tmp"):
            yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
