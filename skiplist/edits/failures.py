"""Turning failed tests into entries."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from msgspec import Struct

from skiplist.edits.changes import Changes
from skiplist.edits.naming import Speller
from skiplist.errors import ResultsError
from skiplist.judging.checking import combined
from skiplist.judging.streaks import Past
from skiplist.matching.kinds.parameter import has_parameter
from skiplist.model import versions
from skiplist.model.entries import Addition, Keys
from skiplist.model.ids import Scope, split
from skiplist.model.results import FAILURES, Record, Run
from skiplist.project import layers
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList, issue_link
from skiplist.project.placement import Placer
from skiplist.project.project import Project
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.project.siblings import EVERY
from skiplist.results.collection import Results
from skiplist.results.merge import named, troubles, wanted_among
from skiplist.results.readers.runners import FIXTURES
from skiplist.wording import clipped, count, first_line, some

_NO_FAILURES = {"passed", "flaky", "skipped", "xfailed", "xpassed"}
_UNEXPLAINED = {"crashed": "Crashes", "timeout": "Times out"}
_UNCOLLECTED = "did not collect, which a skip would only hide"
_ByPlatform = dict[str, list[tuple[Record, Run]]]


class _Failure(Struct):
    """A test that fails where no list covers it."""

    record: Record
    runs: dict[str, Run] = {}


def add_failures(
    lists: Lists,
    results: Results | Iterable[Results] = (),
    *,
    reason: str = "",
    issue: str = "",
    excepting: Lists = (),
) -> Changes:
    """Add the tests that failed and that no list covers yet, grouped by error.

    Of several lists, each goes to the narrowest that covers the platforms where it fails.
    """
    targets = as_lists(lists, code=False)
    before = project = project_of(targets)
    labelled = combined(results, project, None)
    if labelled._were_narrowed:
        raise ResultsError("results read with only= lack new failures; read them whole")
    runs = [run for run in labelled._runs if run.sites is None]
    related = [x for s in targets for x in layers.neighbours(project._current(s))]
    known = {s._address: s for s in (*project.lists.values(), *related, *targets)}
    adder = _Adder(list(known.values()), as_lists(excepting, code=False), runs)
    additions: dict[SkipList, list[Addition]] = defaultdict(list)
    for failure in adder.uncovered():
        if skips := adder.choose(targets, failure):
            text = "\n".join(
                filter(None, (reason, _error(failure.record), issue_link(issue)))
            )
            additions[skips] += adder.additions(skips, failure, text)
    project = project._extend(additions)
    for skips, new in additions.items():
        project = _make_extensible(project, project._current(skips), new, targets)
    changes = Changes(before, project, targets)
    emptied = [
        f"{key} is no longer None in {skips._label}, so that an overlay can extend it; "
        "the runner has to accept an empty collection there"
        for skips in targets
        for key, section in project._current(skips)._files.items()
        if not section.entries and section.kind != skips._files.get(key, section).kind
    ]
    effects = _side_effects(changes, list(additions), runs)
    ignored = [f"ignored {some(labelled.ignored, 20)}"] * bool(labelled.ignored)
    changes.notes = (*adder.notes(), *emptied, *effects, *ignored)
    return changes


def _make_extensible(
    project: Project, overlay: SkipList, new: list[Addition], targets: list[SkipList]
) -> Project:
    """Turn the base's ``None`` into an empty collection where an overlay now extends it."""
    keys = {addition.keys for addition in new}
    kinds = {s.keys: s.kind for s in overlay._files.values() if s.keys in keys}
    ours = {skips.name for skips in targets} - {overlay.name}
    for base in () if overlay._spec.adds_keys else layers.bases(overlay):
        if base.name in ours:
            project = project.replace(project._current(base)._replace_none(kinds))
    return project


def _same(test: str) -> str:
    """A test's id, spelled the same in every format."""
    scope, name = split(test)
    return f"{'.'.join(Scope.parse(scope).parts)}::{name}"


def _error(record: Record) -> str:
    """The error in one line, the same for all tests that share it."""
    line = first_line(record.message)
    line = re.sub(r"\b0x[0-9a-fA-F]{6,}", "0x...", line)
    line = re.sub(r"worker '\w+' crashed while running.*", "worker crashed", line)
    line = re.sub(r"(?i)skiplist:", "skiplist", line)
    line = clipped(line, 200)
    return line or _UNEXPLAINED.get(record.outcome, "Fails")


class _Adder:
    def __init__(
        self, lists: list[SkipList], excepting: list[SkipList], runs: Sequence[Run]
    ) -> None:
        self.runs = runs
        labels = list(dict.fromkeys(run.platform for run in runs))
        self.placers = {s._address: Placer(s, labels) for s in lists}
        self.placers |= {s._address: Placer(s, labels, assume=True) for s in excepting}
        self.matcher = ListMatcher([*lists, *excepting])
        # From these, the matcher learns which folders the results put before a key.
        for run in runs:
            for scope in run.scopes:
                self.matcher.fits(scope)
        globbed = {s for s in lists if s.name in s.project._glob_of}
        self._globbed = {
            (s._address, rule.file)
            for rule, s in self.matcher.list_of.items()
            if s in globbed
        }
        self._chosen: dict[object, SkipList | None] = {}
        self._bases = cache(layers.bases)
        self._limited = {
            (e.address, e.pattern) for s in lists for e in s.entries if e.platforms
        }
        self.spellers: dict[SkipList, Speller] = {}
        self.left_out: dict[str, dict[str, None]] = defaultdict(dict)

    def uncovered(self) -> list[_Failure]:
        # A history has the same tests each night.
        same = cache(_same)
        failed: dict[str, _ByPlatform] = defaultdict(lambda: defaultdict(list))
        for run in self.runs:
            for record in troubles(run.records):
                if record.outcome == "collect-error":
                    cause = f"{record.test} ({_error(record)})"
                    self.left_out[_UNCOLLECTED][cause] = None
                elif record.outcome == "flaky":
                    self.left_out["passed on a rerun"][record.test] = None
                elif record.outcome in FAILURES:
                    failed[same(record.test)][run.platform].append((record, run))
        names = {split(test)[1] for test in failed}
        others: dict[tuple[str, str], list[Run]] = defaultdict(list)
        for run in self.runs:
            for record in wanted_among(run.records, lambda _: named(names)):
                if record.outcome in _NO_FAILURES:
                    others[same(record.test), run.platform].append(run)
        found: dict[str, _Failure] = {}
        for test, by_platform in failed.items():
            for platform, failures in by_platform.items():
                record, run = max(failures[::-1], key=lambda pair: pair[1].time or 0)
                since = others.get((test, platform), [])
                past = Past([run for _, run in failures], since)
                is_over = bool(past.answers(since))
                if cause := self._exemption(record, run) or "no longer fails" * is_over:
                    self.left_out[cause][record.test] = None
                else:
                    found.setdefault(test, _Failure(record)).runs[platform] = run
        return list(found.values())

    def _exemption(self, record: Record, run: Run) -> str:
        for hit in self.matcher.match(record.test, record.keywords):
            skips, entry = self.matcher.list_of[hit.rule], hit.rule.entry
            placement = self.placers[skips._address](entry)
            applies = run.platform in placement.platforms and not entry.lost
            unsure = placement.doubt or (hit.fit and hit.fit.doubtful)
            in_range = versions.may_be_within(run.version, skips._spec.versions)
            if applies and in_range and hit.is_sure and not unsure:
                return "already covered"
        if record.unexpected_pass:
            return "passed, though expected to fail"
        if split(record.test)[1] in FIXTURES:
            return "a class or module fixture, not a test"
        return ""

    def _speller(self, skips: SkipList) -> Speller:
        if skips not in self.spellers:
            self.spellers[skips] = Speller(skips, self.matcher)
        return self.spellers[skips]

    def choose(self, targets: list[SkipList], failure: _Failure) -> SkipList | None:
        if len(targets) == 1:
            (only,) = targets
            place = self.placers[only._address]
            configured = only.name and only.project.platforms
            if configured and not any(map(place.reaches, failure.runs)):
                cause = f"failed only on platforms that do not use {only._label}"
                self.left_out[cause][failure.record.test] = None
                return None
            return only
        # The tests of one class that fail in the same runs all go to one list.
        alike = split(failure.record.test)[0], *failure.runs.values()
        if alike not in self._chosen:
            self._chosen[alike] = self._narrowest(targets, failure)
        if not self._chosen[alike]:
            cause = f"no one list is for all of {some(failure.runs, 6)}; name the list"
            self.left_out[cause][failure.record.test] = None
        return self._chosen[alike]

    def _narrowest(self, targets: list[SkipList], failure: _Failure) -> SkipList | None:
        ranked = []
        for position, skips in enumerate(targets):
            place, spec = self.placers[skips._address], skips._spec
            runs = failure.runs.values()
            fits = all(
                place.reaches(r.platform) and versions.within(r.version, spec.versions)
                for r in runs
            )
            is_standing = skips._document.is_layer and not skips._shape.guessed
            if fits and is_standing and spec.action == "skip":
                key = self._speller(skips).file(failure.record.test)
                bases = self._bases(skips)
                # An overlay's key that its base lacks would never be run.
                unrun = skips._files and not spec.adds_keys
                unrun = unrun and any(key not in b._files for b in {*bases} - {skips})
                size = 1 if "platform" in skips._shape.roles else len(place.platforms)
                far = min(
                    self._distance(x, failure.record.test) for x in bases or [skips]
                )
                is_new = not self._has_file(skips, failure.record.test)
                ranked.append(
                    (
                        far,
                        bool(unrun),
                        size,
                        not spec.versions,
                        is_new,
                        -position,
                        skips,
                    )
                )
        return min(ranked)[-1] if ranked else None

    def _has_file(self, skips: SkipList, test: str) -> bool:
        """For one of a glob's lists: whether it has entries of a test's file."""
        fits = self.matcher.fits(split(test)[0])
        return any((skips._address, fit.file) in self._globbed for fit in fits)

    def _distance(self, base: SkipList, test: str) -> tuple[bool, int, int]:
        """How far a test is from a suite: whether the base lacks its file, and by what path.

        An id with no folder fits namesakes alike, and is taken for the one on top.
        """
        files = (fit.file for fit in self.matcher.fits(split(test)[0]))
        has_it = any(x.folder == base._folder and x.key in base._files for x in files)
        return (
            not has_it,
            (self._speller(base).file(test) or "").count("/"),
            len(base._folder.parts),
        )

    def additions(
        self, skips: SkipList, failure: _Failure, reason: str
    ) -> list[Addition]:
        test, speller, shape = failure.record.test, self._speller(skips), skips._shape
        file, classes = speller.file(test), Scope.parse(split(test)[0]).classes
        # An empty dict may become one of files or one of ids. A test with no file needs ids.
        is_new_dict = "file" in shape.roles and not (
            skips.sections or skips._spec.keys or file
        )
        pattern = speller.pattern(test)
        if is_new_dict and not skips._spec.match:
            pattern = test
        levels = () if skips._document.shape or is_new_dict else shape.levels
        paths: list[Keys] = [()]
        for depth, role in enumerate(levels):
            if role == "platform":
                options = [platform or EVERY for platform in failure.runs]
            elif role == "reason":
                options, reason = [" ".join(reason.split())], ""
            elif role == "class":
                options = list(classes[-1:])
            elif role == "parameter":
                name, known = split(test)[1], skips._level_keys[depth]
                options = sorted(x for x in known if has_parameter(name, x))[:1]
            else:
                own = _label(skips, depth, file) if file and role == "label" else file
                options = [own] if own else []
            paths = [(*keys, option) for keys in paths for option in options]
        if pattern is None or not paths:
            self.left_out[f"{skips._label} cannot name it"][test] = None
            return []
        if (skips._address, pattern) in self._limited:
            cause = f"{skips._label} has it for other platforms; add this one by hand"
            self.left_out[cause][test] = None
            return []
        return [Addition(keys, pattern, reason) for keys in paths]

    def notes(self) -> list[str]:
        return [
            f"left out ({cause}): {some(tests, 3 if cause == 'already covered' else 20)}"
            for cause, tests in self.left_out.items()
        ]


def _label(skips: SkipList, depth: int, file: str) -> str:
    """The label for a test's file: ``nn`` for ``test_nn.py``, unless the list has its own."""
    stem = file.rpartition("/")[2].removesuffix(".py")
    used = skips._level_keys[depth]
    return next((x for x in (file, stem) if x in used), stem.removeprefix("test_"))


def _side_effects(
    changes: Changes, lists: list[SkipList], runs: Sequence[Run]
) -> list[str]:
    """What the new entries skip besides the failures."""
    if not changes.added:
        return []
    matcher = ListMatcher(map(changes.after._current, lists), changes.added)
    labels = list({run.platform for run in runs})
    placers: dict[SkipList, Placer] = {}
    passing: dict[str, dict[str, None]] = defaultdict(dict)
    for run in runs:
        for record in wanted_among(run.records, matcher.wanted):
            for hit in matcher.match(record.test) if record.outcome == "passed" else ():
                skips, entry = matcher.list_of[hit.rule], hit.rule.entry
                if skips not in placers:
                    placers[skips] = Placer(skips, labels)
                if run.platform in placers[skips](entry).platforms:
                    where = f" (on {run.platform})" if len(labels) > 1 else ""
                    passing[entry.pattern][record.test + where] = None
    files = (rule.entry.pattern for rule in matcher.rules if rule.kind.is_whole_file)
    notes = [f"{pattern} skips the whole file" for pattern in files]
    for pattern, tests in passing.items():
        notes.append(
            f"{pattern} also skips {count(len(tests), 'passing test')}: {some(tests, 5)}"
        )
    for skips in lists:
        if skips._shape.guessed:
            notes.append(
                f"the shape of {skips._label} is a guess ({', '.join(skips._shape.guesses)})"
            )
    return notes
