"""Runs tests that may hang or crash, so that each costs only its own result.

Each job gets its own pytest process, since test files patch each other. A new one
takes over after a crash or a timeout. So does one for each round of repeats: a pass
that owes something to an earlier run in the same process would prove nothing.
"""

from __future__ import annotations

import contextlib
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from skiplist.errors import ResultsError, shown
from skiplist.results import saved
from skiplist.results.records import Record, Run
from skiplist.runner.attempt import Attempt, import_timeout
from skiplist.runner.ledger import Ledger, Plan
from skiplist.runner.process import Pytest, find_python

__all__ = ["Job", "Options", "Plan", "run"]


class Options(Struct, frozen=True):
    timeout: float = 600
    """Seconds for one test, with its setup and teardown."""
    workers: int = 0
    python: str = sys.executable
    pytest_args: tuple[str, ...] = ()


class Job(Struct, frozen=True):
    folder: Path
    """Where pytest runs."""
    file: str | None
    """The test file, relative to the folder; None for whatever pytest collects."""


def run(
    jobs: Sequence[Job],
    plan: Plan,
    options: Options,
    *,
    save: Path,
    platform: str = "",
    version: str = "",
    on_plan: Callable[[int], None] | None = None,
    on_record: Callable[[Record], None] | None = None,
) -> list[Run]:
    """Run the tests that ``plan`` asks for, writing results to ``save`` as they come.

    ``on_plan`` gets each change in the number of test results to expect, and
    ``on_record`` each result of a test or a file. SIGTERM acts as Ctrl-C does.
    """
    needs_xdist = options.workers > 0 or any(
        argument.startswith(("--tx", "--dist")) for argument in options.pytest_args
    )
    python = find_python(options.python, needs_xdist)
    try:
        save.parent.mkdir(parents=True, exist_ok=True)
        stream = save.open("w+b")
    except OSError as error:
        raise ResultsError(f"cannot save results: {error.strerror}", save) from error
    with stream, _interrupt_on_sigterm():
        writer = saved.Writer(stream, platform, version)
        for job in jobs:
            ledger = Ledger(
                job.folder.resolve(),
                plan,
                writer,
                on_plan or _ignore,
                on_record or _ignore,
            )
            _run_job(job, ledger, python, options)
        writer.finish()
        stream.seek(0)
        return saved.read(stream, shown(save))


def _run_job(job: Job, ledger: Ledger, python: str, options: Options) -> None:
    # The file may be on another host alone.
    elsewhere = any(argument.startswith("--tx") for argument in options.pytest_args)
    file = job.file or "."
    if not (job.folder.is_dir() and (elsewhere or (job.folder / file).exists())):
        ledger.add_broken(file, "collect-error", "no such file or folder")
        return
    arguments = [
        *([job.file] if job.file else []),
        *(["-n", str(options.workers)] if options.workers > 0 else []),
        *options.pytest_args,
    ]
    fatal_files: set[str] = set()
    # Only the first collection is planned: ids that change each time would never end.
    planned = False
    while True:
        settings = {
            "timeout": options.timeout,
            "import_timeout": import_timeout(options.timeout),
            "fatal_files": sorted(fatal_files),
        }
        with tempfile.TemporaryDirectory(
            prefix="skiplist-", ignore_cleanup_errors=True
        ) as scratch:
            process = Pytest(python, arguments, job.folder, Path(scratch), settings)
            attempt = Attempt(process, ledger, job.file, options.timeout, not planned)
            attempt.follow()
        planned |= attempt.collected
        if attempt.fatal_files - fatal_files - {job.file}:
            fatal_files |= attempt.fatal_files
        elif not (ledger.owed and attempt.ran_a_test):
            break
    ledger.write_off()


@contextlib.contextmanager
def _interrupt_on_sigterm() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _ignore(_: object) -> None:
    pass
