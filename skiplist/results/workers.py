"""Spreads the reading of many files over the cores.

Workers are forked, so they inherit the job and all that it refers to. Importing and
starting ``multiprocessing`` would cost a good part of what a second core saves.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, NoReturn, TypeVar

from skiplist.errors import ResultsError

T = TypeVar("T")
Advance = Callable[[int], None]
"""Told how many more bytes are done."""

BYTES_PER_WORKER = 1 << 20
_MAX_WORKERS = 16


def run_all(
    job: Callable[[int, Advance], T],
    sizes: Sequence[int],
    progress: Callable[[int, int], None] | None,
) -> list[T]:
    """``job`` of each index of ``sizes``, in order."""
    shares = _shares(sizes)
    done, total = _counters(len(shares)), sum(sizes)

    def report() -> None:
        if progress:
            progress(min(sum(done), total), total)

    def work(worker: int) -> dict[int, T]:
        def advance(size: int) -> None:
            done[worker] += size
            if worker == 0:
                report()

        return {index: job(index, advance) for index in shares[worker]}

    answers = work(0) if len(shares) == 1 else _forked(work, len(shares), report)
    report()
    return [answers[index] for index in range(len(sizes))]


def _shares(sizes: Sequence[int]) -> list[list[int]]:
    """The indexes for each worker, about equal in bytes."""
    count = min(_cores(), len(sizes), sum(sizes) // BYTES_PER_WORKER, _MAX_WORKERS) or 1
    shares: list[list[int]] = [[] for _ in range(count)]
    loads = [0] * count
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += sizes[index]
    return [sorted(share) for share in shares]


def _cores() -> int:
    threading = sys.modules.get("threading")
    # A lock that another thread holds would stay locked in the child.
    if not hasattr(os, "fork") or (threading and threading.active_count() > 1):
        return 1
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _counters(count: int) -> memoryview:
    """Integers that forked workers share with their parent."""
    import mmap

    return memoryview(mmap.mmap(-1, 8 * count)).cast("q")


def _forked(
    work: Callable[[int], dict[int, T]], count: int, report: Callable[[], None]
) -> dict[int, T]:
    import pickle
    import select
    import signal

    children: dict[int, IO[bytes]] = {}
    try:
        mine = [0]
        for worker in range(1, count):
            reader, writer = os.pipe()
            try:
                pid = os.fork()
            except OSError:  # at the limit of processes
                os.close(reader)
                mine.append(worker)
            else:
                if pid == 0:
                    _serve(work, worker, reader, writer)
                children[pid] = os.fdopen(reader, "rb")
            os.close(writer)
        answers = {i: answer for worker in mine for i, answer in work(worker).items()}
        for pipe in children.values():
            poller = select.poll()
            poller.register(pipe, select.POLLIN)
            while not poller.poll(100):
                report()
            try:
                reply = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                raise ResultsError("a process reading results was killed") from None
            if isinstance(reply, Exception):
                raise reply
            answers.update(reply)
        return answers
    finally:
        for pid, pipe in children.items():
            with suppress(ProcessLookupError, ChildProcessError):  # SIGCHLD is ignored
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
            pipe.close()


def _serve(
    work: Callable[[int], object], worker: int, reader: int, writer: int
) -> NoReturn:
    import pickle

    try:
        os.close(reader)
        try:
            reply = work(worker)
        except Exception as error:
            reply = error
        with os.fdopen(writer, "wb") as pipe:
            pickle.dump(reply, pipe, pickle.HIGHEST_PROTOCOL)
    finally:
        # Also on Ctrl-C: the parent does the talking and the cleaning up.
        os._exit(0)
