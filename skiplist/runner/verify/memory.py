"""The folder where ``verify`` saves by default, and the earlier runs that it finds there."""

import os
import re
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from skiplist.errors import ResultsError
from skiplist.judging.evidence import meaning
from skiplist.model.results import FAILURES, Run
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.selection import project_of
from skiplist.results import artifacts
from skiplist.results.collection import Results
from skiplist.results.files import RERUN
from skiplist.wording import shown

FOLDER = "skiplist-results"


def default_path(platform: str) -> Path:
    """Return a new file for results, so that no run overwrites another."""
    label = re.sub(r"[^\w.-]", "_", platform or "run")
    stamp = time.strftime("%Y%m%d-%H%M%S")
    return Path(FOLDER, f"{label}-{stamp}-{os.urandom(2).hex()}.jsonl")


def hide_from_git(path: Path) -> None:
    """Have git ignore the folder of a new file, if that is the default one."""
    if path.absolute().parent.name == FOLDER:
        with suppress(OSError), open(path.parent / ".gitignore", "x") as file:
            file.write("*\n")


class Memory:
    """The earlier runs beside ``path``, if that is in the default folder.

    ``given`` are the results that are weighed anyway, and ``platform`` is this machine's.
    """

    def __init__(
        self, path: Path, platform: str, lists: Sequence[SkipList], given: Results
    ) -> None:
        self._folder, self._platform = path.absolute().parent, platform
        self._runs: list[Run] = []
        if self._folder.name == FOLDER and self._folder.is_dir():
            known = {run.fingerprint for run in given._given}
            runs = self._read(path.name, ListMatcher(lists))
            self._runs = [run for run in runs if run.fingerprint not in known]

    def _read(self, new: str, matcher: ListMatcher) -> list[Run]:
        names = sorted(x for x in os.listdir(self._folder) if x != new and x[0] != ".")
        paths = filter(os.path.isfile, (str(self._folder / name) for name in names))
        results = artifacts.read(self._folder, wanted=matcher.wanted, among=paths)
        for name in results.ignored:
            if name.endswith(".jsonl"):  # it may have held failures
                raise ResultsError(
                    f"saved results are damaged: no header; {RERUN}", name
                )
        platforms = project_of(matcher.lists).platforms
        entries = frozenset(
            map(matcher.digest, matcher.rules if results._given else ())
        )
        for run in results._given:
            if platforms and run.platform and run.platform not in platforms:
                cause = (
                    f"it was saved for the platform {run.platform!r}, which skiplist.yaml does "
                    "not have; add that, or delete the file"
                )
                raise ResultsError(cause, run.source)
            run.recorded_for = entries
        return list(results._given)

    def recall(self, new: Sequence[Run] | None = None) -> Results:
        """Return results that carry what counts of the earlier runs.

        Of this platform, that is their failures, and their passes of the tests which have
        passed in the ``new`` runs too. Before there are any, all those passes count.
        """
        passing = None
        if new is not None:
            records = (record for run in new for record in run.records)
            passing = {x.test for x in records if meaning(x, "xfail") == "passed"}
        runs, sources = list[Run](), dict[str, None]()
        for run in self._runs:
            if run.platform in ("", self._platform):
                is_ours = run.platform == self._platform
                own = _part(run, passing if is_ours else ())
                if own.records:
                    runs.append(replace(own, platform=self._platform))
                    sources[
                        run.source if is_ours else f"{self._platform}={run.source}"
                    ] = None
            else:
                runs.append(run)
                sources[run.source] = None
        results = Results()
        results._remembered, results.remembered = tuple(runs), tuple(sources)
        if len(sources) > 2 and all(run.source in sources for run in self._runs):
            results.remembered = (shown(self._folder),)
        return results


def _part(run: Run, passing: Collection[str] | None) -> Run:
    """Return a run with only its failures, and some passes."""
    records = [
        x
        for x in run.records
        if meaning(x, "xfail") in FAILURES
        or (meaning(x, "xfail") == "passed" and (passing is None or x.test in passing))
    ]
    left = {record.test for record in records}
    sites = run.sites and {
        digest: replace(cover, tests=tuple(filter(left.__contains__, cover.tests)))
        for digest, cover in run.sites.items()
    }
    return replace(
        run,
        records=records,
        total=len(records),
        inventory="",
        is_part=True,
        sites=sites,
    )
