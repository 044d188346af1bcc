"""What the results, the disk and git know about each entry."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from skiplist import git, keywords, versions
from skiplist.definitions import Definitions, stems
from skiplist.keyfiles import KeyFile, distinct_files
from skiplist.lists import SkipList
from skiplist.matching import Hit, Matcher, Rule
from skiplist.model import Entry
from skiplist.names import Scope, split
from skiplist.platforms import Placer
from skiplist.results.records import Outcome, Record, Run
from skiplist.results.tally import wanted_among


class Sighting(Struct, frozen=True, gc=False):
    """A result of a test that an entry covers."""

    hit: Hit
    record: Record
    run: Run
    outcome: Outcome
    """For a list of expected failures, what the outcome means for that list."""


class Evidence(Struct):
    entry: Entry
    skips: SkipList
    platforms: tuple[str, ...]
    """Those that it applies to."""
    doubt: str
    """What stands in the way of removing it, whatever the results."""
    sightings: list[Sighting] = []
    inventories: list[Run] = []
    """The inventories of its file."""
    needs_markers: bool = False
    """Only an inventory with markers can show that it matches nothing."""
    troubles: list[tuple[Run, Record]] = []
    """Its file failing to collect, or being skipped whole."""
    rivals: Sequence[str] = ()
    """The files in the results that fit its key, if several do."""
    longer_names: list[str] = []
    """Tests on disk that it also skips, and that have no result."""
    unlisted: list[str] = []
    """Tests on disk that it may cover, and that the listings of its file lack."""
    date: float | None = None


def gather(
    matcher: Matcher,
    runs: Sequence[Run],
    labels: Sequence[str],
    *,
    all_dates: bool,
    sifted: bool,
) -> list[Evidence]:
    """With ``sifted``, the runs hold few tests but those that the entries cover."""
    placers = {skips: Placer(skips, labels) for skips in matcher.lists}
    found: dict[Rule, Evidence] = {}
    for rule in matcher.rules:
        placement = placers[rule.skips](rule.entry)
        doubt = _doubt(rule) or placement.doubt
        found[rule] = Evidence(rule.entry, rule.skips, placement.platforms, doubt)
    files = _Files(matcher, runs)
    for run in runs:
        for record in (
            run.records if sifted else wanted_among(run.records, matcher.wanted)
        ):
            if record.is_file:
                files.add_trouble(run, record)
                continue
            for hit in matcher.match(record.test, record.keywords):
                spec = hit.rule.skips.spec
                if versions.may_be_within(run.version, spec.versions):
                    outcome = (
                        _as_xfail(record) if spec.action == "xfail" else record.outcome
                    )
                    found[hit.rule].sightings.append(
                        Sighting(hit, record, run, outcome)
                    )
    for rule, evidence in found.items():
        files.describe(rule, evidence)
    _add_definitions(files, found)
    _add_dates(list(found.values()), all_dates)
    return list(found.values())


def _doubt(rule: Rule) -> str:
    skips = rule.skips
    if skips.shape.guessed:
        return (
            "the meaning of this list is only a guess; if it is right, put this in "
            f"skiplist.yaml: {skips.needed_configuration()}"
        )
    if line := skips.contents.pinned.get(rule.entry.pattern):
        return f"line {line} deletes it from the list, and would fail if it were gone"
    if rule.match == "keyword" and not rule.is_word:
        if keywords.deselects(rule.text) and (fault := keywords.fault(rule.text)):
            return f"its pattern {fault}"
    return ""


def _as_xfail(record: Record) -> Outcome:
    if record.outcome == "xpassed" or record.unexpected_pass:
        return "passed"
    return "failed" if record.outcome == "xfailed" else record.outcome


class _Files:
    """What the results say about whole files."""

    def __init__(self, matcher: Matcher, runs: Sequence[Run]) -> None:
        self.matcher, self.runs = matcher, runs
        self.modules: dict[KeyFile, set[tuple[str, ...]]] = defaultdict(set)
        self.inventories: dict[KeyFile, dict[int, Run]] = defaultdict(dict)
        self.troubles: dict[KeyFile | None, list[tuple[Run, Record]]] = defaultdict(
            list
        )
        self.rivals: dict[KeyFile, list[str]] = {}
        self.listed_classes: dict[KeyFile, set[str]] = defaultdict(set)
        for run in runs:
            for scope in run.scopes:
                for fit in matcher.fits(scope):
                    self.modules[fit.file].add(fit.module)
                    if run.inventory and not fit.doubtful:
                        self.inventories[fit.file][id(run)] = run
                        classes = Scope.parse(scope).parts[len(fit.module) :]
                        self.listed_classes[fit.file].add(".".join(classes))
        for file, modules in self.modules.items():
            if len(distinct := distinct_files(file, modules)) > 1:
                self.rivals[file] = distinct

    def add_trouble(self, run: Run, record: Record) -> None:
        for file in (None, *(fit.file for fit in self.matcher.fits(record.test))):
            self.troubles[file].append((run, record))

    def describe(self, rule: Rule, evidence: Evidence) -> None:
        evidence.troubles = self.troubles[rule.file]
        if rule.file:
            listing = list(self.inventories[rule.file].values())
            evidence.rivals = self.rivals.get(rule.file, ())
        elif evidence.sightings:
            listing = [run for run, _ in self.containers]
        else:
            # With no file to go by, only the class or suite in its id places an entry.
            home = rule.text.rpartition(".")[0] if rule.match == "id" else None
            listing = [run for run, homes in self.containers if home in homes]
        if not listing:
            return
        broken = {id(run) for run, _ in evidence.troubles}
        evidence.inventories = [
            run
            for run in listing
            if id(run) not in broken
            and versions.within(run.version, rule.skips.spec.versions)
        ]
        # pytest 7 also takes a file's whole path for a keyword.
        is_name = (
            rule.text.startswith("test") and "/" not in rule.text.partition("[")[0]
        )
        evidence.needs_markers = rule.match == "keyword" and not (
            rule.is_word and is_name
        )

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
    whole: dict[KeyFile, dict[Rule, Evidence]] = defaultdict(dict)
    listed: dict[KeyFile, dict[Rule, Evidence]] = defaultdict(dict)
    for rule, evidence in found.items():
        if rule.file and rule.file.path:
            passes = (s for s in evidence.sightings if s.outcome == "passed")
            if rule.match == "keyword" and any(s.hit.is_whole for s in passes):
                whole[rule.file][rule] = evidence
            if any(run.inventory == "names" for run in evidence.inventories):
                listed[rule.file][rule] = evidence
    for file in whole.keys() | listed.keys():
        assert file.path
        defined = Definitions(file.path)
        if whole[file]:
            _add_longer_names(files.matcher, file, defined, whole[file])
        if listed[file]:
            _add_unlisted(files, file, defined, listed[file])


def _add_longer_names(
    matcher: Matcher, file: KeyFile, defined: Definitions, found: dict[Rule, Evidence]
) -> None:
    """What a whole name skips besides its own test."""
    longer: dict[Rule, set[str]] = defaultdict(set)
    for name in defined.names:
        for rule in matcher.table(file).words.find(name.lower()):
            if rule in found and len(name) > len(rule.text):
                longer[rule].add(name)
    for rule, names in longer.items():
        seen = set()
        for sighting in found[rule].sightings:
            scope, name = split(sighting.record.test)
            # Generated tests and classes add a device and a type to the defined name.
            for made in (name, *Scope.parse(scope).classes):
                own = (n for n in names if re.match(rf"{n}(?![a-z\d])", made))
                seen.add(max(own, key=len, default=""))
        found[rule].longer_names = sorted(names - seen)


def _add_unlisted(
    files: _Files, file: KeyFile, defined: Definitions, found: dict[Rule, Evidence]
) -> None:
    """A listing of ``FILE::Class`` looks whole; only the file shows that it is not."""
    outside = set(defined.outside(files.listed_classes[file]))
    by_stem: dict[str, list[Rule]] = defaultdict(list)
    for rule in found if outside else ():
        for stem in stems(split(rule.text)[1]):
            by_stem[stem].append(rule)
    for test in defined.tests:
        name = "::".join(filter(None, test))
        hits = files.matcher.match(f"{file.key}::{name}", path=str(file.path))
        made = by_stem.get(test[1], ()) if test in outside else ()
        for rule in found.keys() & {*(hit.rule for hit in hits), *made}:
            if test in outside or not found[rule].sightings:
                found[rule].unlisted.append(name)


def _add_dates(every: list[Evidence], all_dates: bool) -> None:
    dates: dict[SkipList, dict[int, float]] = {}
    for evidence in every:
        skips = evidence.skips
        if skips not in dates:
            dated = any(
                s.outcome == "passed" and s.run.time for s in evidence.sightings
            )
            if not (dated or all_dates):
                continue
            # A skip issue is a copy of a page: its file's history says nothing of its rows.
            data = skips.document.data
            dates[skips] = {} if skips.is_issue else git.line_dates(skips.path, data)
        evidence.date = dates[skips].get(evidence.entry.line)
