"""Gathers the evidence for each entry from the results, the disk and git."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from skiplist.judging import sightings
from skiplist.judging.definitions import Definitions
from skiplist.judging.evidence import Evidence, Setting
from skiplist.judging.outages import Outages, is_generated
from skiplist.judging.twins import Twins
from skiplist.matching.keyfiles import Fit, KeyFile, distinct_files
from skiplist.matching.kinds.base import Rule
from skiplist.model import devices, versions
from skiplist.model.ids import Scope, is_test_file, split, stems
from skiplist.model.results import Record, Run
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.motives import Motives
from skiplist.project.placement import Placer
from skiplist.project.selection import project_of
from skiplist.project.siblings import Siblings
from skiplist.results.collection import Results
from skiplist.results.merge import wanted_among
from skiplist.system import git
from skiplist.wording import shown


def gather(
    matcher: ListMatcher,
    results: Results,
    labels: Sequence[str],
    motives: Motives,
    slow: float,
    all_dates: bool,
) -> list[Evidence]:
    """A pass that takes over ``slow`` seconds is kept apart from the others."""
    runs: Sequence[Run] = results._runs
    placers = {skips: Placer(skips, labels) for skips in matcher.lists}
    found = {
        rule: _blank(rule, skips, placers[skips])
        for rule, skips in matcher.list_of.items()
    }
    _add_motives(matcher, found, motives, _setting(matcher, results, labels))
    if any(run.recorded_for is not None for run in runs):
        for rule, evidence in found.items():
            evidence.digest = matcher.digest(rule)
    experiments = [run for run in runs if run.sites is not None]
    runs = [run for run in runs if run.sites is None]
    files = _Files(matcher, runs)
    records = [
        r.records if r.read_for else wanted_among(r.records, matcher.wanted)
        for r in runs
    ]
    said = list(sightings.alike(runs, records, slow))
    for record, own in said:
        if record.is_file:
            files.add_trouble(own, record)
    with_all_entries = cache(lambda: ListMatcher(matcher.lists))

    def is_skipped(record: Record, run: Run) -> bool:
        every = with_all_entries()
        return any(
            run.platform in placers[every.list_of[rule]](rule.entry).platforms
            for rule in every.covering(record.test, record.keywords)
            if not rule.entry.lost
        )

    sightings.add(matcher, found, said, files.twin, is_skipped)
    if in_code := {rule: e for rule, e in found.items() if rule.entry._site}:
        from skiplist.judging import sites

        sites.sift_ordinary(matcher, in_code)
    for rule, evidence in found.items():
        files.describe(rule, evidence)
        if not (evidence.sightings or evidence.doubt) and evidence.inventories:
            evidence.doubt = _against_dead(rule, matcher.list_of[rule])
    # The rest takes time, and matters only for entries that might go.
    hopeful = {
        rule: e
        for rule, e in found.items()
        if e.inventories or any(s.outcome == "passed" for s in e.sightings)
    }
    _add_definitions(files, hopeful)
    outages = Outages(matcher, runs, records)
    for rule, evidence in hopeful.items():
        _add_outages(files, outages, rule, evidence)
    if in_code:
        sites.add_experiments(matcher, in_code, experiments)
        hopeful |= {rule: e for rule, e in in_code.items() if e.covers}
    _add_dates(matcher, found if all_dates else hopeful)
    return list(found.values())


def _blank(rule: Rule, skips: SkipList, place: Placer) -> Evidence:
    """What the list and the configuration say of an entry."""
    project, placement = skips.project, place(rule.entry)
    if project.draft:
        doubt = "skiplist.yaml is a draft"
    elif skips._shape.guessed:
        doubt = (
            "the meaning of this list is only a guess; if it is right, put this in "
            f"skiplist.yaml: {skips._needed_configuration()}"
        )
    elif line := skips._contents.pinned.get(rule.entry.pattern):
        doubt = f"line {line} deletes it from the list, and would fail if it were gone"
    else:
        doubt = rule.kind.doubt(rule.text) or placement.doubt
    return Evidence(
        rule.entry,
        placement.platforms,
        doubt,
        is_draft=bool(project.draft),
        versions=skips._spec.versions,
        is_anywhere=not (rule.file or rule.files or rule.kind.is_path),
    )


def _setting(matcher: ListMatcher, results: Results, labels: Sequence[str]) -> Setting:
    project, runs = project_of(matcher.lists), results._runs
    guessed = {run.platform for run in runs if run.has_guessed_platform}
    outdated = frozenset[Run]()
    if recorded := [run for run in runs if run.origin]:
        folder = project._folder if project.path else matcher.lists[0]._beside
        # A commit from a clock that was ahead must not outdate every run.
        committed = min(git.last_commit_time(folder) or 0, time.time())
        start = committed - project._config.window * 86_400
        outdated = frozenset(run for run in recorded if (run.date or start) < start)
    return Setting(
        has_platforms=bool(project.platforms),
        labels=frozenset(labels) - guessed - {""},
        history_outgrew_window=results._outgrew_window,
        outdated=outdated,
    )


def _add_motives(
    matcher: ListMatcher,
    found: dict[Rule, Evidence],
    motives: Motives,
    setting: Setting,
) -> None:
    project = project_of(matcher.lists)
    siblings = {skips: Siblings(skips) for skips in matcher.lists}
    motives.fetch_issues(rule.entry for rule in found)
    for rule, evidence in found.items():
        skips = matcher.list_of[rule]
        evidence.setting, evidence.motive = setting, motives.of(skips, rule.entry)
        evidence.borrowers = motives.borrowers(skips, rule.entry)
        if not setting.has_platforms:
            evidence.siblings = siblings[skips].platforms_in_common
            evidence.own_machine = "" if setting.labels else siblings[skips].machine
    every = {p for evidence in found.values() for p in evidence.platforms}
    for system in {
        x.name for evidence in found.values() for x in evidence.motive.systems
    }:
        setting.platforms_of[system] = {
            p for p in every if project._platforms.is_system(p, system)
        }


def _against_dead(rule: Rule, skips: SkipList) -> str:
    """Why an entry that matches no test in an inventory may yet skip some."""
    if skips._document.starts_at_root and skips._may_be_exact and not rule.file:
        return (
            "it is no test's id, but many runners take such a line as part of one; "
            "say which yours does, with `match: regex` or `match: id` in skiplist.yaml"
        )
    misfit = rule.kind.misfit(rule.entry.pattern)
    if skips._contents.tuple_size and rule.file and "." not in rule.text:
        misfit = "it is no test's id, but a tuple may leave out a class"
    return misfit and f"{misfit}; correct or remove it by hand"


class _Files:
    """What the results and the disk say about whole files."""

    def __init__(self, matcher: ListMatcher, runs: Sequence[Run]) -> None:
        self.matcher, self.runs = matcher, runs
        self.modules: dict[KeyFile, set[tuple[str, ...]]] = defaultdict(set)
        self.inventories: dict[KeyFile, dict[Run, None]] = defaultdict(dict)
        self.runs_of: dict[KeyFile, dict[Run, None]] = defaultdict(dict)
        self.troubles = defaultdict[KeyFile | None, list[tuple[Run, Record]]](list)
        self.rivals: dict[KeyFile, list[str]] = {}
        self.listed_classes: dict[KeyFile, set[str]] = defaultdict(set)
        self._twins = Twins()
        self._twin: dict[tuple[Run, Fit], str | None] = {}
        self._sources: dict[KeyFile, Definitions] = {}
        for run in runs:
            for scope in run.scopes:
                for fit in matcher.fits(scope):
                    self.modules[fit.file].add(fit.module)
                    self.runs_of[fit.file][run] = None
                    if run.inventory and self.twin(run, fit) == "":
                        self.inventories[fit.file][run] = None
                        classes = Scope.parse(scope).parts[len(fit.module) :]
                        self.listed_classes[fit.file].add(".".join(classes))
        for file, modules in self.modules.items():
            if len(distinct := distinct_files(file, modules)) > 1:
                self.rivals[file] = distinct

    def twin(self, run: Run, fit: Fit) -> str | None:
        """Another file that a result may be from. None if it is surely from another."""
        unnamed = "another file of that name" * fit.doubtful
        if not fit.file.path:
            return unnamed
        if fit.holds and fit.module[-1:] != fit.file.parts[-1:]:
            return self._twins.rival(run, fit)
        if (run, fit) not in self._twin:
            homes = self._twins.homes(run, fit)
            other = shown(homes[1]) if homes[1:] else unnamed
            self._twin[run, fit] = other if fit.file.path in homes else None
        return self._twin[run, fit]

    def source(self, file: KeyFile | None) -> Definitions | None:
        if file and file.path and file not in self._sources:
            self._sources[file] = Definitions(file.path)
        return self._sources.get(file) if file else None

    def add_trouble(self, runs: list[Run], record: Record) -> None:
        for file in (None, *(fit.file for fit in self.matcher.fits(record.test))):
            self.troubles[file] += ((run, record) for run in runs)

    def describe(self, rule: Rule, evidence: Evidence) -> None:
        evidence.troubles = self.troubles[rule.file]
        if rule.file:
            listing = list(self.inventories[rule.file])
            evidence.rivals = self.rivals.get(rule.file, ())
        elif rule.files:
            listing = list(
                {run: None for x in rule.files for run in self.inventories[x]}
            )
            evidence.troubles = [t for x in rule.files for t in self.troubles[x]]
            evidence.files = self._test_files(rule.files) if evidence.sightings else {}
        elif evidence.sightings:
            # A bare name may be in any file.
            is_placed = rule.kind.is_path and "." in rule.text
            listing = [run for run, _ in self.containers if run.all_files or is_placed]
        else:
            # An entry with no file and no results can be placed only by the class in its id.
            home = rule.text.rpartition(".")[0] if rule.kind.is_path else None
            listing = [run for run, homes in self.containers if home in homes]
        if listing:
            evidence.may_be_marker = rule.kind.may_be_marker(rule.text)
            broken = {run for run, _ in evidence.troubles}
            evidence.inventories = [
                run
                for run in listing
                if run not in broken and evidence.is_whole_in(run)
                if not evidence.versions
                or versions.within(run.version, evidence.versions)
            ]

    def _test_files(self, files: Sequence[KeyFile]) -> dict[str, bool]:
        found = {}
        for file in files:
            source = self.source(file) if is_test_file(file.key) else None
            if source and (source.tests or source.kind != "plain"):
                found[file.key] = bool(source.tests or self.troubles[file])
        return found

    @cached_property
    def containers(self) -> list[tuple[Run, set[str]]]:
        """Each inventory, with the dotted names of its classes and modules."""
        found = []
        for run in self.runs:
            if run.inventory:
                every = [Scope.parse(scope).parts for scope in run.scopes]
                names = {".".join(p[i:j]) for p in every for i, j in _ends(len(p))}
                found.append((run, names))
        return found


def _ends(size: int) -> list[tuple[int, int]]:
    return [(i, j) for i in range(size) for j in (size - 1, size) if i < j]


def _add_definitions(files: _Files, found: dict[Rule, Evidence]) -> None:
    """Look in the test files for what entries cover besides the tests in the results."""
    by_file: dict[KeyFile, dict[Rule, Evidence]] = defaultdict(dict)
    for rule, evidence in found.items():
        if rule.file and (source := files.source(rule.file)):
            by_file[rule.file][rule] = evidence
            if rule.kind.is_substring:
                matched = (
                    m for m in sorted(source.markers) if rule.text.lower() in m.lower()
                )
                evidence.marker = next(matched, "")
    for file, own in by_file.items():
        source = files.source(file)
        assert source
        listed = {
            r: e
            for r, e in own.items()
            if any(x.inventory == "names" for x in e.inventories)
        }
        if not listed and source.kind != "plain":
            continue
        covered: dict[Rule, list[str]] = defaultdict(list)
        for test in source.tests:
            for hit in files.matcher.match(f"{file.key}::{test}", path=str(file.path)):
                covered[hit.rule].append(test)
        for rule, evidence in own.items() if source.kind == "plain" else ():
            evidence.defined = {test.replace("::", "."): test for test in covered[rule]}
        if listed:
            _add_unlisted(source.outside(files.listed_classes[file]), covered, listed)


def _add_unlisted(
    outside: set[str], covered: dict[Rule, list[str]], found: dict[Rule, Evidence]
) -> None:
    """Find tests that a listing lacks because it was of one class, as ``FILE::Class`` gives."""
    by_name = defaultdict(list)
    for test in sorted(outside):
        by_name[split(test)[1]].append(test)
    for rule, evidence in found.items():
        functions = stems(split(rule.text)[1])
        made = (test for function in functions for test in by_name.get(function, ()))
        own = (x for x in covered[rule] if x in outside or not evidence.sightings)
        evidence.unlisted = list(dict.fromkeys([*own, *made]))


def _add_outages(
    files: _Files, outages: Outages, rule: Rule, evidence: Evidence
) -> None:
    """Find the runs of generated tests that lack the device of a platform."""
    seen = evidence.sightings
    modules = files.modules[rule.file] if rule.file else ()
    runs = files.runs_of[rule.file] if rule.file else files.runs
    for platform in evidence.platforms:
        due = frozenset(outages.devices_of(platform, rule, seen) - {devices.CPU})
        if due and (down := outages.lacking(rule.file, runs, modules, platform, due)):
            own = {*evidence.inventories}.union(*(s.runs for s in seen))
            for there, runs_there in down.items():
                if (hit := own & runs_there) and is_generated(
                    rule, seen, files.source(rule.file), there, due
                ):
                    evidence.no_device |= {(run, platform): min(due) for run in hit}


def _add_dates(matcher: ListMatcher, found: dict[Rule, Evidence]) -> None:
    dates = cache(lambda skips: skips._document.dates())
    for rule, evidence in found.items():
        skips = matcher.list_of[rule]
        evidence.date = dates(skips)(rule.entry)
        if rule.entry.issue:
            evidence.issue_edited = skips._document.last_edits().get(
                rule.entry.issue, 0
            )
