"""Runs tests that may hang or crash, so that each costs only its own result.

Each job gets its own pytest process, since test files patch each other. A new one
takes over after a crash or a timeout.
"""

from __future__ import annotations

import copy
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from skiplist.runner.verify.catalogue import Catalogue
from skiplist.runner.verify.process import Pytest
from skiplist.runner.verify.trial import Trial
from skiplist.runner.verify.watch import Watch, import_timeout
from skiplist.system import storage


class Options(Struct, frozen=True):
    timeout: float = 600
    """Seconds for one test, with its setup and teardown."""
    workers: int = 0
    python: str = sys.executable
    pytest_args: tuple[str, ...] = ()
    when: str = ""
    """An environment marker that has to hold on other hosts."""

    @property
    def has_hosts(self) -> bool:
        return any(argument.startswith("--tx") for argument in self.pytest_args)


class Job(Struct, frozen=True):
    folder: Path
    """Where pytest runs."""
    file: str | None
    """The test file, relative to the folder; None for whatever pytest collects."""
    is_found: bool = False
    """It was found in a folder, and has tests only if its name tells pytest so."""

    @property
    def path(self) -> Path:
        return storage.absolute(self.folder / (self.file or ""))


class Supervisor:
    def __init__(self, job: Job, options: Options, catalogue: Catalogue) -> None:
        self.job, self.options, self.catalogue = job, options, catalogue
        self._fatal_files: set[str] = set()
        self._sources: dict[str, str] = {}

    def serving(self, sources: Mapping[str, bytes]) -> Supervisor:
        """One whose processes import these texts in place of their files."""
        other = copy.copy(self)
        other._sources = {
            path: data.decode("latin-1") for path, data in sources.items()
        }
        return other

    def run(self, trial: Trial) -> Trial:
        job, options = self.job, self.options
        file = job.file or "."
        # The file may be on another host alone.
        may_exist = options.has_hosts or (job.folder / file).exists()
        if not (may_exist and job.folder.is_dir()):
            self.catalogue.add_broken(file, "collect-error", "no such file or folder")
            return trial
        while True:
            watch = self._watch(trial)
            if watch.fatal_files - self._fatal_files - {job.file}:
                self._fatal_files |= watch.fatal_files
            elif not (trial.pending and watch.ran_a_test):
                return trial

    def _watch(self, trial: Trial) -> Watch:
        job, options = self.job, self.options
        arguments = [
            *([job.file] if job.file else []),
            *(["-n", str(options.workers)] if options.workers > 0 else []),
            *options.pytest_args,
        ]
        settings = {
            "timeout": options.timeout,
            "import_timeout": import_timeout(options.timeout),
            "fatal_files": sorted(self._fatal_files),
            "serial": trial.serial,
            "when": options.when,
            "sources": self._sources,
            "is_found": job.is_found,
        }
        with tempfile.TemporaryDirectory(
            prefix="skiplist-", ignore_cleanup_errors=True
        ) as scratch:
            command = options.python, arguments
            process = Pytest(*command, job.folder, Path(scratch), settings)
            watch = Watch(process, self.catalogue, trial, job.file, options.timeout)
            watch.follow()
        return watch
