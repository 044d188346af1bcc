"""What the results, the disk and git know about each entry."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from skiplist.judging.definitions import Definitions, stems
from skiplist.judging.outages import Outages, is_generated
from skiplist.judging.twins import Twins
from skiplist.matching import keywords
from skiplist.matching.keyfiles import Fit, KeyFile, distinct_files
from skiplist.matching.matcher import Hit, Matcher, Rule
from skiplist.model import devices, versions
from skiplist.model.ids import Scope, split
from skiplist.model.results import FAILURES, Outcome, Record, Run
from skiplist.project.lists import SkipList
from skiplist.project.placement import Placer
from skiplist.results.merge import wanted_among
from skiplist.system import git
from skiplist.wording import shown


class Sighting(Struct, frozen=True, gc=False):
    """A result of a test that an entry covers."""

    hit: Hit
    record: Record
    run: Run
    outcome: Outcome
    """What the record's outcome means for the entry."""
    twin: str = ""
    """Another file that it may as well be from."""


class Evidence(Struct):
    rule: Rule
    platforms: tuple[str, ...]
    """Those that it applies to."""
    doubt: str
    """What stands in the way of removing it, whatever the results."""
    sightings: list[Sighting] = []
    inventories: list[Run] = []
    """The inventories of its file."""
    troubles: list[tuple[Run, Record]] = []
    """Its file failing to collect, or being skipped whole."""
    rivals: Sequence[str] = ()
    """The files in the results that fit its key, if several do."""
    defined: dict[str, str] = {}
    """The tests that it covers in the source of a plain file, by what a hit calls them."""
    marker: str = ""
    """A marker in its file that it matches."""
    unlisted: list[str] = []
    """Tests on disk that it may cover, and that the listings of its file lack."""
    no_device: dict[tuple[Run, str], str] = {}
    """By a run and a platform: the device that its generated tests lack."""
    date: git.Date | None = None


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
        found[rule] = Evidence(
            rule, placement.platforms, _doubt(rule) or placement.doubt
        )
    files = _Files(matcher, runs)
    records = [
        r.records if sifted else wanted_among(r.records, matcher.wanted) for r in runs
    ]
    for run, own in zip(runs, records, strict=True):
        for record in own:
            if record.is_file:
                files.add_trouble(run, record)
                continue
            hits = matcher.match(record.test, record.keywords)
            if record.outcome in FAILURES:
                hits += matcher.match_loosely(record.test)
            for hit in hits:
                spec = hit.rule.skips.spec
                twin = files.twin(run, hit.fit) if hit.fit else ""
                if twin is not None and versions.may_be_within(
                    run.version, spec.versions
                ):
                    outcome = meaning(record, spec.action)
                    found[hit.rule].sightings.append(
                        Sighting(hit, record, run, outcome, twin)
                    )
    for evidence in found.values():
        files.describe(evidence)
    # Only what may be taken for proof is worth the time that these take.
    hopeful = {
        rule: e
        for rule, e in found.items()
        if e.inventories or any(s.outcome == "passed" for s in e.sightings)
    }
    _add_definitions(files, hopeful)
    outages = Outages(matcher, runs, records)
    for evidence in hopeful.values():
        _add_outages(files, outages, evidence)
    _add_dates(found if all_dates else hopeful)
    return list(found.values())


def meaning(record: Record, action: str) -> Outcome:
    """What a result means for a list of skips, or of expected failures."""
    if record.caveat == "teardown":
        return "error"
    if action != "xfail":
        return record.outcome
    if record.outcome == "xpassed" or record.unexpected_pass:
        return "passed"
    return "failed" if record.outcome == "xfailed" else record.outcome


def _doubt(rule: Rule) -> str:
    skips = rule.skips
    if skips.project.draft:
        return "skiplist.yaml is a draft"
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


class _Files:
    """What the results and the disk say about whole files."""

    def __init__(self, matcher: Matcher, runs: Sequence[Run]) -> None:
        self.matcher, self.runs = matcher, runs
        self.modules: dict[KeyFile, set[tuple[str, ...]]] = defaultdict(set)
        self.inventories: dict[KeyFile, dict[Run, None]] = defaultdict(dict)
        self.troubles: dict[KeyFile | None, list[tuple[Run, Record]]] = defaultdict(
            list
        )
        self.rivals: dict[KeyFile, list[str]] = {}
        self.listed_classes: dict[KeyFile, set[str]] = defaultdict(set)
        self._twins = Twins()
        self._twin: dict[tuple[Run, Fit], str | None] = {}
        self._sources: dict[KeyFile, Definitions] = {}
        for run in runs:
            for scope in run.scopes:
                for fit in matcher.fits(scope):
                    self.modules[fit.file].add(fit.module)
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
        if (run, fit) not in self._twin:
            homes = self._twins.homes(run, fit)
            other = shown(homes[1]) if homes[1:] else unnamed
            self._twin[run, fit] = other if fit.file.path in homes else None
        return self._twin[run, fit]

    def source(self, file: KeyFile | None) -> Definitions | None:
        if file and file.path and file not in self._sources:
            self._sources[file] = Definitions(file.path)
        return self._sources.get(file) if file else None

    def add_trouble(self, run: Run, record: Record) -> None:
        for file in (None, *(fit.file for fit in self.matcher.fits(record.test))):
            self.troubles[file].append((run, record))

    def describe(self, evidence: Evidence) -> None:
        rule = evidence.rule
        evidence.troubles = self.troubles[rule.file]
        if rule.file:
            listing = list(self.inventories[rule.file])
            evidence.rivals = self.rivals.get(rule.file, ())
        elif evidence.sightings:
            listing = [
                run for run, _ in self.containers if run.all_files or rule.match == "id"
            ]
        else:
            # With no file to go by, only the class or suite in its id places an entry.
            home = rule.text.rpartition(".")[0] if rule.match == "id" else None
            listing = [run for run, homes in self.containers if home in homes]
        if listing:
            broken = {run for run, _ in evidence.troubles}
            evidence.inventories = [
                run
                for run in listing
                if run not in broken
                and versions.within(run.version, rule.skips.spec.versions)
            ]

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
            if rule.match == "keyword":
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
    """A listing of ``FILE::Class`` looks whole; only the file shows that it is not."""
    by_name = defaultdict(list)
    for test in sorted(outside):
        by_name[split(test)[1]].append(test)
    for rule, evidence in found.items():
        made = (
            test
            for stem in stems(split(rule.text)[1])
            for test in by_name.get(stem, ())
        )
        own = (
            test for test in covered[rule] if test in outside or not evidence.sightings
        )
        evidence.unlisted = list(dict.fromkeys([*own, *made]))


def _add_outages(files: _Files, outages: Outages, evidence: Evidence) -> None:
    """Find the runs of generated tests that lack the device of a platform."""
    rule, hits = evidence.rule, [s.hit for s in evidence.sightings]
    runs = {*evidence.inventories, *(s.run for s in evidence.sightings)}
    modules = files.modules[rule.file] if rule.file else ()
    for platform in evidence.platforms:
        due = outages.devices_of(platform, rule, hits) - {devices.CPU}
        for run in runs if due else ():
            if run.platform in ("", platform) and not due & (
                there := outages.shown(run, modules)
            ):
                if is_generated(rule, hits, files.source(rule.file), there, due):
                    evidence.no_device[run, platform] = min(due)


def _add_dates(found: dict[Rule, Evidence]) -> None:
    dates: dict[SkipList, dict[int, git.Date]] = {}
    for rule, evidence in found.items():
        skips = rule.skips
        if skips not in dates:
            document = skips.document
            dates[skips] = (
                git.line_dates(skips.path, document.data)
                if document.has_history
                else {}
            )
        evidence.date = dates[skips].get(rule.entry.line)
