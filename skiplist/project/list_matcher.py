"""Matching tests against the entries of some lists."""

import posixpath
from collections.abc import Collection, Iterable
from functools import cache, cached_property, partial
from pathlib import Path

from skiplist.errors import ResultsError
from skiplist.matching.keyfiles import KeyFile
from skiplist.matching.kinds import KINDS
from skiplist.matching.kinds.base import Rule
from skiplist.matching.kinds.sites import Sites
from skiplist.matching.matcher import Matcher
from skiplist.model.entries import Entry, each
from skiplist.model.ids import Scope, split
from skiplist.model.results import Run, digest
from skiplist.project import layers
from skiplist.project.code import modules_under
from skiplist.project.lists import SkipList
from skiplist.project.selection import Lists, as_lists
from skiplist.system import git, storage


class _Locator:
    def __init__(self, matcher: Matcher, folder: Path) -> None:
        self._matcher, self._folder = matcher, folder
        self._file = cache(partial(matcher.file, folder))

    def __call__(self, path: str, is_dotted: bool) -> KeyFile:
        return self._file(path, is_dotted)

    def folder(self, path: str) -> tuple[KeyFile, ...]:
        base = self._matcher.base(self._folder, path)
        files = modules_under(base / path.lstrip("/"))
        return tuple(self(storage.relative(file, base), False) for file in files)


class ListMatcher(Matcher):
    """The keys of the lists' neighbours take part too, since the longest key wins."""

    def __init__(
        self,
        lists: Iterable[SkipList],
        entries: Collection[Entry] | None = None,
        root: Path | None = None,
    ) -> None:
        self.lists = tuple(lists)
        super().__init__(
            root, (p.device for s in self.lists for p in s.project.platforms.values())
        )
        self.list_of: dict[Rule, SkipList] = {}
        chosen = None if entries is None else set(each(entries))
        for skips in self.lists:
            for other in (skips, *layers.neighbours(skips)) if skips._files else ():
                for key in other._files:
                    self.file(other._folder, key)
            shape, locate = skips._shape, _Locator(self, skips._folder)
            kind = Sites if skips.is_code else KINDS[shape.match]
            key_of = cache(shape.key)
            may_be_prefix = skips._document.starts_at_root and skips._may_be_exact
            for entry in skips.entries:
                name = key_of(entry.keys, "file")
                file = None if name is None else locate(name, False)
                owner = key_of(entry.keys, "class")
                parameter = key_of(entry.keys, "parameter")
                rule = Rule(
                    entry,
                    kind,
                    entry.pattern,
                    file,
                    owner,
                    parameter,
                    (),
                    may_be_prefix,
                )
                kind.parse(rule, locate)
                if chosen is None or entry in chosen:
                    self.add(rule)
                    self.list_of[rule] = skips

    @property
    def identities(self) -> frozenset[object]:
        return frozenset((r.entry.address, r.entry.identity) for r in self.rules)

    def digest(self, rule: Rule) -> str:
        """The same for two entries that cover the same tests, in any list and any checkout."""
        if rule.entry._site:
            path = posixpath.join(self._homes[self.list_of[rule]], rule.entry.key)
            own = posixpath.normpath(path), rule.entry.pattern, rule.entry._site.text
            return digest([ascii(own)], 12)
        file = rule.file and (self._homes[self.list_of[rule]], rule.file.key)
        facts = ascii((file, rule.kind.__name__, rule.class_name, rule.entry.pattern))
        more = [rule.parameter or "", *(x.key for x in rule.files)]
        return digest([facts, *filter(None, more)], 8)

    @cached_property
    def _homes(self) -> dict[SkipList, str]:
        """The folder of each list, from its configuration or its repository."""
        homes = {}
        for skips in self.lists:
            folder, project = skips._folder, skips.project
            alone = folder if skips.is_code else folder.parent
            top = project._folder if project.path else git.root(folder) or alone
            homes[skips] = storage.relative(folder, top)
        return homes

    def action(self, rule: Rule) -> str:
        return self.list_of[rule]._spec.action

    def refuse_lacking(self, runs: Iterable[Run]) -> None:
        """Raise if reading a run left out tests that one of these entries may cover."""
        for known in {run.read_for for run in runs} - {None}:
            for entry in (rule.entry for rule in self.rules):
                if (entry.address, entry.identity) not in (known or ()):
                    cause = (
                        f"{entry.pattern!r} is not in the lists that the results were read "
                        "for; read them again with it in only="
                    )
                    raise ResultsError(cause, entry.file, entry.line)


def why(lists: Lists, test: str) -> list[Entry]:
    """The entries that skip a test, given as an id, or as a name in any file."""

    matcher = ListMatcher(as_lists(lists))
    scope, name = split(test)
    where = Scope.parse(scope)
    rules = matcher.covering(f"{test}::" if test.endswith(".py") else test)
    if not where.file and not test.endswith(".py"):
        tail = ".".join((*where.parts, name))
        files = {rule.file for rule in matcher.rules if rule.file}
        for file in files:
            found = matcher.covering("::".join((file.key, *where.parts, name)))
            # Leave out entries for the whole file: the test may be in another.
            rules |= found - matcher.covering(f"{file.key}::")
        ids = (rule for rule in matcher.rules if rule.kind.is_path)
        rules |= {rule for rule in ids if rule.text.endswith(f".{tail}")}
    typos = {entry for skips in matcher.lists for entry in layers.mistyped(skips)}
    entries = (rule.entry for rule in matcher.rules if rule in rules)
    return [entry for entry in entries if not (entry.lost or entry in typos)]
