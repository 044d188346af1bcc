"""Run the tests that entries skip, to get evidence where there was none."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from skiplist.errors import ResultsError
from skiplist.judging.checking import combined, evidence_of, policy_of, rulings_of
from skiplist.judging.ruling import Ruling
from skiplist.matching.kinds.base import Rule
from skiplist.model import machines, versions
from skiplist.model.entries import Entry, each
from skiplist.model.ids import is_test_file
from skiplist.model.results import Record, Result, Run, result_of
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.motives import Motives
from skiplist.project.placement import Placer, on_platform
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.results import artifacts
from skiplist.results.collection import Results, joined
from skiplist.results.readers import saved
from skiplist.runner.verify import memory
from skiplist.runner.verify.catalogue import Catalogue
from skiplist.runner.verify.plan import Plan
from skiplist.runner.verify.process import find_python
from skiplist.runner.verify.rounds import Rounds, Settings
from skiplist.runner.verify.supervisor import Job, Options, Supervisor
from skiplist.system import storage
from skiplist.system.issue_states import IssueStates
from skiplist.wording import shown


def _ignore(*_: object) -> None:
    pass


def verify(
    lists: Lists,
    *,
    entries: Collection[Entry] | None = None,
    platform: str | None = None,
    version: str = "",
    results: Results | Iterable[Results] = (),
    require: str | Iterable[str] = (),
    complete: bool = False,
    timeout: float | None = None,
    repeat: int | None = None,
    min_passes: int | None = None,
    issues: IssueStates | None = None,
    confirm: bool = True,
    confirm_timeout: float = 1800,
    workers: int = 0,
    python: str = sys.executable,
    pytest_args: str | Iterable[str] = (),
    save: str | os.PathLike[str] | None = None,
    progress: Callable[[int, int], None] = _ignore,
    on_result: Callable[[Result], None] = _ignore,
    on_note: Callable[[str], None] = _ignore,
) -> Results:
    """Run the tests that the entries cover on this platform. Give the results to ``check``.

    Each test runs ``repeat`` times, or as often as its entries need after the earlier
    ``results`` and the history. Entries that no pass can free are not run.
    Results go to ``save`` as they come. In ``skiplist-results/``, the earlier files are weighed
    too, here and by ``check``.
    """
    chosen = as_lists(lists)
    project = project_of(chosen)
    here = project._platforms.require_here(platform)
    versions.checked(version)
    when = project.platforms[here].when if here in project.platforms else ""
    arguments = tuple(each(pytest_args))
    has_dist = any(x.startswith(("--tx", "--dist")) for x in arguments)
    needs_xdist = workers > 0 or has_dist
    python, environment = find_python(python, needs_xdist)
    policy = policy_of(project, require, min_passes, timeout, complete)
    options = Options(policy.timeout, workers, python, arguments, when)
    if not options.has_hosts:
        project._platforms.refuse_elsewhere(here, environment)
    plain = as_lists(chosen, code=False)
    layers = _layers(project, plain, here, version)
    given = {skips._address for skips in plain}
    every = [*plain, *(skips for skips in layers if skips._address not in given)]
    deliberate = _deliberate([*chosen, *every[len(plain) :]], issues)
    due = _due(chosen, entries, here, version, deliberate)
    applied = {entry for own in layers.values() for entry in own}.union(due)

    of_due = ListMatcher(chosen, due)
    earlier = combined(results, project, of_due)
    path = Path(save) if save else memory.default_path(here)
    _refuse_to_replace(path, earlier)
    remembered = memory.Memory(path, here, chosen, earlier)
    known = earlier + remembered.recall()._recalled()
    evidence = evidence_of(of_due, known, policy, [here, *policy.require], issues)
    # With other hosts, this machine's system says nothing of where the tests run.
    sys_platform = "" if options.has_hosts else environment.get("sys_platform", "")
    system, claimed = machines.system_of(sys_platform), machines.systems_in(here)
    if system and claimed and system not in claimed and not when:
        on_note(f"these tests run on {system}, and their results will count for {here}")

    def plan_of(entries: Collection[Entry]) -> Plan:
        matcher = ListMatcher(every, entries, Path.cwd())
        return Plan(
            matcher,
            {e.entry: e for e in evidence},
            policy,
            here,
            deliberate,
            sys_platform,
        )

    def weigh(writer: saved.Writer, lists: list[SkipList]) -> list[Ruling]:
        new = writer.so_far(shown(path))
        results = joined(
            [earlier, remembered.recall(new), Results._of(new)]
        )._recalled()
        return list(rulings_of(ListMatcher(lists, due), results, policy, issues))

    plan = plan_of(applied)
    jobs = _jobs(plan.due)
    has_sites = any(entry._site for entry in due)
    if not (jobs or has_sites):
        return remembered.recall(())

    folders = [job.folder for job in jobs] + [project._folder] * has_sites
    root = storage.common_folder(folder.resolve() for folder in folders)
    done, total = 0, 0
    origin = Run(shown(path), "skiplist", platform=here, version=version)

    def on_plan(more: int) -> None:
        nonlocal total
        total += more

    def on_record(record: Record) -> None:
        nonlocal done
        done += not (record.caveat or record.is_file)
        progress(done, total)
        if record.caveat:
            on_note(f"{record.test} stays skipped: {record.message}")
        else:
            on_result(result_of(record, origin))

    settings = Settings(repeat or 1, confirm, confirm_timeout, on_plan, on_note)
    with _opened(path) as stream, _interrupt_on_sigterm():
        memory.hide_from_git(path)
        start = partial(
            saved.Writer, stream, here, version, root.name, confirm, sys_platform
        )

        def supervise(job: Job, writer: saved.Writer) -> Supervisor:
            catalogue = Catalogue(
                job.folder.resolve(), root, writer, plan.hits, on_record
            )
            return Supervisor(job, options, catalogue)

        if jobs:
            writer = start()
            for job in jobs:
                Rounds(supervise(job, writer), plan, settings).run()
            if has_sites:  # which are confirmed without the entries that go with them
                rulings = weigh(writer, plain)
                plan = plan_of(
                    applied - {x.entry for x in rulings if x.verdict == "stale"}
                )
            writer.finish()
        if has_sites:
            from skiplist.runner.verify.sites.study import Study

            Study(project, plan, settings, supervise, weigh).run(of_due, start)
    # Read as -r would, so that it is the same run as a copy that is recorded.
    new = artifacts.read(path.absolute().parent, among=[os.fspath(path)])
    return new + remembered.recall(new._given)


def _deliberate(lists: list[SkipList], issues: IssueStates | None) -> set[Entry]:
    """Return the entries that are not about a defect, whose tests may cost money or hours."""
    motives = Motives(lists, (), issues)
    motives.fetch_issues(entry for skips in lists for entry in skips.entries)
    return {
        entry
        for skips in lists
        for entry in skips.entries
        if entry.is_requirement or motives.of(skips, entry).deliberate
    }


def _due(
    lists: list[SkipList],
    entries: Collection[Entry] | None,
    platform: str,
    version: str,
    deliberate: set[Entry],
) -> list[Entry]:
    wanted = None if entries is None else set(each(entries))
    due: list[Entry] = []
    for skips in lists:
        place = Placer(skips, [platform])
        held = {
            e.identity for e in skips.entries if e in deliberate or (e._site and e.keep)
        }
        if (
            versions.may_be_within(version, skips._spec.versions)
            and not skips._shape.guessed
        ):
            listed = (e for e in skips.entries if wanted is None or e in wanted)
            free = (e for e in listed if not (e.keep or e.identity in held))
            due += (e for e in free if platform in place(e).platforms)
    return due


def _layers(
    project: Project, lists: list[SkipList], platform: str, version: str
) -> dict[SkipList, list[Entry]]:
    """The lists that apply here. What they skip stays skipped when files run whole."""
    if not lists or (project.platforms and all(skips.name for skips in lists)):
        lists = list(project.lists.values())
    return on_platform(lists, platform, version) if lists else {}


def _jobs(rules: Collection[Rule]) -> list[Job]:
    """One job for each file; or for all, if an entry does not say where its tests are."""
    jobs: dict[Path, Job] = {}
    for rule in rules:
        inside = [x for x in rule.files if is_test_file(x.key)]
        for file in inside if inside else (rule.file,):
            if not file or (not file.path and file.is_dotted):
                return [Job(Path.cwd(), None)]
            path = file.path or file.folder / file.key
            jobs.setdefault(path, Job(file.folder, storage.relative(path, file.folder)))
    return list(jobs.values())


def _refuse_to_replace(path: Path, inputs: Results) -> None:
    """Only saved results are replaced, and not those that this very run weighs."""
    if not path.exists():
        return
    for source in {run.source for run in inputs._given}:
        with contextlib.suppress(OSError):
            status = os.stat(0 if source == "<stdin>" else source)
            if os.path.samestat(status, path.stat()):
                cause = "it is also read as earlier results; save to another file"
                raise ResultsError(cause, path)
    if path.is_file():
        with _opened(path, "rb") as stream:
            head = stream.read(1024)
        # An empty file is what mktemp leaves, unless it is a module.
        if saved.recognise(head) or (not head and path.suffix != ".py"):
            return
    raise ResultsError("it is not a file of saved results, and is left as it is", path)


def _opened(path: Path, mode: str = "w+b") -> IO[bytes]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open(mode)
    except OSError as error:
        raise ResultsError(f"cannot save results: {error.strerror}", path) from error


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
