"""Finding the runs whose machine had no device, and so collected only the CPU's variants."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from skiplist.judging.definitions import Definitions
from skiplist.judging.evidence import Sighting
from skiplist.judging.witnesses import Witnesses
from skiplist.matching.keyfiles import KeyFile
from skiplist.matching.kinds.base import Rule
from skiplist.model import devices
from skiplist.model.ids import file_of, path_parts, split
from skiplist.model.results import Cover, Record, Run
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.placement import Placer


class Outages:
    """``records`` are those of each run that the matcher wants."""

    def __init__(
        self,
        matcher: ListMatcher,
        runs: Sequence[Run],
        records: Sequence[Sequence[Record]],
    ) -> None:
        self._matcher, witnesses = matcher, Witnesses(matcher)
        self._named = {
            run: _Named(run, own, witnesses)
            for run, own in zip(runs, records, strict=True)
        }
        self._due: dict[str, set[str]] = {}
        self._lacking: dict[object, dict[frozenset[str], set[Run]]] = {}

    def devices_of(
        self, platform: str, rule: Rule, seen: Sequence[Sighting]
    ) -> set[str]:
        """The platform's devices, or else the one in the file's name (``test_ops_xpu.py``).

        That name says nothing of an entry that is a full id, or that names the CPU.
        """
        if platform not in self._due:
            self._due[platform] = _devices_of(
                platform, self._matcher.list_of[rule], self._matcher.lists
            )
        if (
            self._due[platform]
            or not rule.file
            or (seen and seen[0].is_exact)
            or devices.named_in([split(rule.text)[1]], [devices.CPU])
        ):
            return self._due[platform]
        return devices.named_in_file(rule.file.key)

    def missed_by(self, run: Run, rule: Rule, cover: Cover) -> str:
        """The platform's device, if an experiment on a site needed it and did not have it."""
        site, platform = rule.entry._site, run.platform
        assert site
        own = self.devices_of(platform, rule, ()) or devices.named_in(
            [platform], devices.USUAL
        )
        due = frozenset(own - {devices.CPU})
        for file in {*map(file_of, cover.tests)} or {cover.file} if due else ():
            there = self._named[run].around([path_parts(file)], due)
            if not due & there and (devices.CPU in there or site.device in due):
                return min(due)
        return ""

    def lacking(
        self,
        file: KeyFile | None,
        runs: Iterable[Run],
        modules: Collection[tuple[str, ...]],
        platform: str,
        due: frozenset[str],
    ) -> dict[frozenset[str], set[Run]]:
        """Those of a file's runs that have none of some devices, by the devices that they have.

        ``modules`` are the paths that the file goes by.
        """
        if (file, platform, due) not in self._lacking:
            found = self._lacking[file, platform, due] = defaultdict(set)
            for run in runs:
                if run.platform in ("", platform):
                    if not due & (there := self._named[run].around(modules, due)):
                        found[frozenset(there)].add(run)
        return self._lacking[file, platform, due]


def is_generated(
    rule: Rule,
    seen: Sequence[Sighting],
    source: Definitions | None,
    shown: frozenset[str],
    due: frozenset[str],
) -> bool:
    """Whether an entry's tests may be made for each device that is at hand."""
    name = split(rule.text)[1]
    if source and source.kind == "plain":
        if not any("[" in text for text in (name, *(s.test for s in seen))):
            return False
    if devices.CPU in shown or devices.named_in([name], due):
        return True
    return bool(source and source.kind == "generates")


def _devices_of(platform: str, skips: SkipList, given: Sequence[SkipList]) -> set[str]:
    """A platform's ``device``, or else the one that its entries name most."""
    project = skips.project
    if platform in project.platforms:
        if device := project.platforms[platform].device:
            return {device.lower()}
        names, own = project._platforms.lists(platform), {x.name for x in given}
        given = [project[x] for x in names if x in own or not project._is_remote(x)]
    placers = {x: Placer(x, [platform]) for x in given if not x.is_code}
    return devices.most_named(
        entry.pattern
        for layer, place in placers.items()
        for entry in layer.entries
        if platform in place(entry).platforms
    )


class _Named:
    """The devices that a run's tests and classes show to have been up."""

    def __init__(
        self, run: Run, records: Sequence[Record], witnesses: Witnesses
    ) -> None:
        self._run, self._records, self._witnesses = run, records, witnesses

    def around(
        self, modules: Iterable[tuple[str, ...]], due: frozenset[str]
    ) -> set[str]:
        """Those of the process that ran a file; perhaps not all, once one is ``due``."""
        for module in modules if self._run.format == "skiplist" else ():
            if module in self._apart:
                return self._apart[module]
        in_classes = self._witnesses.of_classes(frozenset(self._run.scopes))
        return in_classes if in_classes & due else self._all

    @cached_property
    def _all(self) -> set[str]:
        return self._among(self._run.scopes, self._records)

    @cached_property
    def _apart(self) -> dict[tuple[str, ...], set[str]]:
        """The devices of each file, as ``verify`` runs files apart and a device can go down."""
        by_file = defaultdict(list)
        has_cpu = any(scope.endswith(devices.CPU.upper()) for scope in self._run.scopes)
        for record in self._records if has_cpu else ():
            by_file[file_of(record.test)].append(record)
        scopes = defaultdict(list)
        for scope in self._run.scopes:
            scopes[file_of(scope)].append(scope)
        return {
            path_parts(file): self._among(own, by_file[file])
            for file, own in scopes.items()
            if any(scope.endswith(devices.CPU.upper()) for scope in own)
        }

    def _among(self, scopes: Iterable[str], records: Iterable[Record]) -> set[str]:
        in_classes = self._witnesses.of_classes(frozenset(scopes))
        return in_classes | self._witnesses.of_tests(records)
