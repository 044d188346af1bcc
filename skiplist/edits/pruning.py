"""Turning verdicts into edits: removing stale entries, and narrowing partial ones."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from skiplist.edits.changes import Changes
from skiplist.edits.naming import Speller
from skiplist.edits.unused import prune_unused
from skiplist.errors import EditError
from skiplist.judging.report import Report
from skiplist.judging.ruling import Ruling
from skiplist.matching import keywords
from skiplist.matching.keyfiles import KeyFile
from skiplist.matching.kinds import KINDS
from skiplist.matching.substrings import Substrings
from skiplist.model.entries import Addition, Entry, Keys
from skiplist.model.ids import split
from skiplist.model.results import Record
from skiplist.project import layers
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.project.selection import as_lists, project_of

Place = tuple[SkipList, Keys]
Plan = list[tuple[SkipList, Addition]]


def prune(
    report: Report, *, dead: bool = False, narrow: bool = False, unused: bool = False
) -> Changes:
    """Remove the stale entries, and perhaps the ``dead`` and ``unused``, or ``narrow`` some."""
    before = project = project_of(report._lists)
    project._refuse_draft()
    doomed = [*report.stale, *(report.dead if dead else ())]
    lists = list(report._lists)
    rowless = {entry for skips in lists for entry in skips._contents.rowless}
    notes = [
        f"{e.pattern} is not needed, and has no row to strike; close {e.issue}"
        for e in doomed
        if e in rowless
    ]
    doomed = [entry for entry in doomed if entry not in rowless]
    if narrow:
        narrower = _Narrower(report, project)
        partial = (
            j
            for j in report._rulings
            if j.verdict == "partial" and j.entry not in rowless and not j.entry._site
        )
        obstacles = {j.entry: why for j in partial if (why := narrower.narrow(j))}
        project = _carry_out(project, list(narrower.plans.items()), obstacles)
        plans = {e: plan for e, plan in narrower.plans.items() if e not in obstacles}
        notes += [f"{e.pattern} is not narrowed: {why}" for e, why in obstacles.items()]
        new = [step for plan in plans.values() for step in plan]
        # A new entry may be the very text of an old one, which then has to stay.
        needed = {(skips._address, a.identity) for skips, a in new}
        doomed = [e for e in (*doomed, *plans) if (e.address, e.identity) not in needed]
        lists += dict.fromkeys(skips for skips, _ in new)
    project = project.remove(doomed)
    causes: Mapping[object, str] = {}
    if unused and as_lists(report._lists, code=False):
        # Last, as an entry is no longer redundant once the wider one has gone.
        judged = {(j.entry.address, j.entry.identity) for j in report._rulings}
        rest = [project._current(skips) for skips in report._lists]
        among = [
            e for s in rest for e in s.entries if (e.address, e.identity) in judged
        ]
        more = prune_unused(rest, entries=among)
        project, causes, notes = more.after, more._causes, [*notes, *more.notes]
    return Changes(before, project, lists, notes, causes=causes)


def _carry_out(
    project: Project, plans: list[tuple[Entry, Plan]], obstacles: dict[Entry, str]
) -> Project:
    """Add what replaces some entries. One that is refused does not hold up the rest."""
    additions = defaultdict(list)
    for _, plan in plans:
        for skips, addition in plan:
            additions[skips].append(addition)
    try:
        return project._extend(additions)
    except EditError as error:
        if len(plans) == 1:
            obstacles[plans[0][0]] = error.cause
            return project
        half = len(plans) // 2
        project = _carry_out(project, plans[:half], obstacles)
        return _carry_out(project, plans[half:], obstacles)


class _Narrower:
    def __init__(self, report: Report, project: Project) -> None:
        self.project = project
        self.lists = {skips._address: skips for skips in report._lists}
        self.results = report._results
        self.matcher = matcher = ListMatcher(report._lists)
        self.rules = {rule.entry: rule for rule in matcher.rules}
        self.spellers = {skips: Speller(skips, matcher) for skips in report._lists}
        self.kept = {e.identity for s in report._lists for e in s.entries if e.keep}
        self.plans: dict[Entry, Plan] = defaultdict(list)

    def narrow(self, ruling: Ruling) -> str:
        """Plan what replaces an entry. Returns the obstacle if nothing narrower is safe."""
        entry = ruling.entry
        if ruling.doubt or entry.lost or entry.identity in self.kept:
            return ruling.doubt or "it is never applied, or a copy is marked to keep"
        skips = self.lists[entry.address]
        needs = {
            platform: self._patterns(skips, ruling, platform)
            for platform, standing in ruling.standings.items()
            if standing.state != "passed"
        }
        home: Place = skips, entry.keys
        places = dict.fromkeys(needs, home)
        if len(needs) < len(ruling.standings):
            places = self._overlays(home, ruling, list(needs)) or places
        plan: dict[Place, set[str]] = defaultdict(set)
        for platform, patterns in needs.items():
            plan[places[platform]] |= patterns
        if entry.pattern in plan.get(home, ()):
            return self._obstacle(ruling, len(needs))
        for (target, keys), patterns in plan.items():
            for pattern in (
                [entry.pattern] if entry.pattern in patterns else sorted(patterns)
            ):
                addition = Addition(
                    keys,
                    pattern,
                    entry.reason,
                    entry.guard,
                    issue=entry.issue,
                    platforms=entry.platforms,
                )
                self.plans[entry].append((target, addition))
        return ""

    @staticmethod
    def _obstacle(ruling: Ruling, needing: int) -> str:
        if needing < len(ruling.standings):
            return "the platforms that still need it have no lists of their own"
        if not all(standing.coverage for standing in ruling.standings.values()):
            return "it may cover tests that have no result; add an inventory, or pass --complete"
        return "no narrower pattern skips the tests that still need it"

    def _patterns(self, skips: SkipList, ruling: Ruling, platform: str) -> set[str]:
        """What one platform needs in the entry's place."""
        standing, old = ruling.standings[platform], ruling.entry.pattern
        kind = KINDS[skips._shape.match]
        if not (standing.coverage and standing.passed) or kind.is_whole_file:
            return {old}
        patterns, rule = set(), self.rules[ruling.entry]
        for test, full_id in ruling.tests.items():
            if test not in standing.passed:
                # A runner that takes plain names may not know those with a device.
                if rule.kind.is_by_template(rule, test):
                    return {old}
                new = self.spellers[skips].pattern(full_id)
                # -k takes only a part of a name such as test_x[a b], and that part may be too wide.
                is_part = kind.is_substring and new and not full_id.endswith(new)
                if not new or (is_part and old.lower() not in new.lower()):
                    return {old}
                patterns.add(new)
        if kind.is_substring and self._reaches_further(ruling.entry, patterns):
            return {old}
        return patterns or {old}

    def _reaches_further(self, entry: Entry, names: set[str]) -> bool:
        """Whether names in place of a class or a marker would also skip other tests."""
        old = entry.pattern.lower()
        loose = {name.lower(): [name] for name in names if old not in name.lower()}
        if not loose or keywords.whole_file(old):
            return False
        rule = self.rules[entry]
        if self.results._were_narrowed or not (records := self._records[rule.file]):
            return True  # the other tests were not read, or not recorded
        alike = Substrings(loose).having([split(r.test)[1] for r in records])
        return any(
            rule not in self.matcher.covering(r.test, r.keywords)
            for r in (records[index] for index in alike)
        )

    @cached_property
    def _records(self) -> dict[KeyFile | None, list[Record]]:
        """The results of each file, and under None of all."""
        found = defaultdict[KeyFile | None, list[Record]](list)
        for record in (
            r for run in self.results._runs if not run.origin for r in run.records
        ):
            fits = self.matcher.fits(split(record.test)[0])
            for file in (None, *(fit.file for fit in fits)):
                found[file].append(record)
        return found

    def _overlays(
        self, home: Place, ruling: Ruling, needing: list[str]
    ) -> dict[str, Place] | None:
        """For each platform that needs an entry, a place that the others do not use."""
        (skips, keys), project = home, self.project
        shape = skips._shape
        if "platform" in shape.roles and all(needing):
            at = shape.roles.index("platform")
            return {p: (skips, (*keys[:at], p, *keys[at + 1 :])) for p in needing}
        if ruling.entry.guard:
            return None
        clear = set(ruling.standings) - set(needing)
        places = {}
        for platform in needing:
            # Only configured layers will do: a runner may not read a list's siblings.
            stacks = (
                layers.stacks(skips, platform)
                if skips.name and project.platforms
                else []
            )
            fitting = [
                layer
                for base, *overlays in stacks
                for layer in overlays
                if layer.name != skips.name
                and layer.name not in project._glob_of
                and not clear & set(project._platforms.using(layer.name))
                and self._takes(layer, skips, keys, base)
            ]
            if not fitting:
                return None
            # The widest, so that one entry serves as many platforms as it can.
            widest = max(fitting, key=lambda s: len(project._platforms.using(s.name)))
            places[platform] = widest, keys
        return places

    @staticmethod
    def _takes(layer: SkipList, skips: SkipList, keys: Keys, base: SkipList) -> bool:
        """Whether an entry of ``skips`` would do in ``layer`` just what it does now."""
        same = layer._shape == skips._shape or not (layer.entries or layer.sections)
        same = same and layer._contents.is_dict == skips._contents.is_dict
        same = same and layer._spec.action == skips._spec.action
        if keys and skips._files:
            section = base._files.get(keys[-1])
            same &= layers.key_in(skips, layer, keys[-1]) in (keys[-1], None)
            same &= section.kind != "none" if section else layer._spec.adds_keys
        always = not layer._document.guard(layer.variable)
        return same and always and layer._spec.versions in ("", skips._spec.versions)
