"""Spreading work over the cores."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from skiplist.errors import ResultsError

T = TypeVar("T")
R = TypeVar("R")
MOST = 16
_job: Callable[[Any], Any]


def available() -> int:
    """How many workers there can be. They are forked, which is safe only with no threads."""
    if not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    own = getattr(os, "sched_getaffinity", None)
    return min(len(own(0)) if own else os.cpu_count() or 1, MOST)


def spread(job: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
    """As ``map``. The workers inherit the job, so only items and answers are pickled."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = None
    answers: Iterator[Any] = map(job, items)
    # A sandbox may refuse processes or semaphores, and a daemon may have no children.
    with suppress(OSError, NotImplementedError, AssertionError):
        pool = ProcessPoolExecutor(
            workers, multiprocessing.get_context("fork"), _start, (job,)
        )
        answers = pool.map(_work, items, chunksize=len(items) // (32 * workers) + 1)
    try:
        yield from answers
    except BrokenProcessPool:
        raise ResultsError("a process that was reading files was killed") from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _start(job: Callable[[Any], Any]) -> None:
    import multiprocessing

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Ctrl-C, only the parent speaks
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(item: object) -> object:
    return _job(item)
