"""Removing the entries that do nothing, which takes no results."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from skiplist.edits.changes import Changes
from skiplist.edits.fixing import spare_copies
from skiplist.judging.twins import ends_with, files_under
from skiplist.linting.finding import Finding
from skiplist.linting.lint import lint_one
from skiplist.linting.rules.keys import (
    absent_submodules,
    following,
    key_fault,
    likely_key,
    new_names,
)
from skiplist.matching.kinds import KINDS
from skiplist.model.entries import Entry, Keys, each
from skiplist.model.ids import file_of, path_parts
from skiplist.project import layers
from skiplist.project.lists import SkipList
from skiplist.project.motives import Motives
from skiplist.project.selection import Lists, as_lists, project_of
from skiplist.system import git
from skiplist.wording import count, shown

_DEAD_KEYS = ("bad-key", "missing-file", "unreachable-key")


def prune_unused(lists: Lists, *, entries: Collection[Entry] | None = None) -> Changes:
    """Remove what lint shows to be redundant or never applied, among ``entries`` if given."""
    chosen = as_lists(lists, code=False)
    before = project = project_of(chosen)
    project._refuse_draft()
    among = None if entries is None else set(each(entries))
    notes: list[str] = []
    causes: dict[object, str] = {}
    files, motives = cache(files_under), Motives(chosen)
    for skips in layers.overlays_first(map(before._current, chosen)):
        if not skips._is_vouched_for or skips._shape.guessed:
            line = skips._needed_configuration()
            notes.append(f"{skips._label} is left alone until skiplist.yaml has {line}")
            continue
        gone: set[int] = set()
        for indexes, cause, obstacle in _Search(skips, files, motives).groups():
            own = ((n, skips.entries[n]) for n in indexes - gone)
            free = {
                n: e
                for n, e in own
                if (among is None or e in among) and not _is_held(skips, e, motives)
            }
            if free and obstacle:
                kept = f"kept {count(len(free), 'entry')} in {shown(skips.path)}"
                notes.append(f"{kept}: {cause}, but {obstacle}")
            elif free:
                gone.update(free)
                causes |= {(e.address, e.identity): cause for e in free.values()}
        project = project.replace(project._current(skips)._remove_at(gone))
    return Changes(before, project, chosen, notes, causes=causes)


def _is_held(skips: SkipList, entry: Entry, motives: Motives) -> bool:
    is_fixed = (
        entry.pattern in skips._contents.pinned or entry in skips._contents.rowless
    )
    return entry.keep or is_fixed or bool(motives.of(skips, entry).flaky)


class _Search:
    """Lint speaks up if one platform is affected, or if it probably is. Here all must be."""

    def __init__(
        self,
        skips: SkipList,
        files: Callable[[Path], dict[str, list[Path]]],
        motives: Motives,
    ) -> None:
        self._skips, self._motives = skips, motives
        self._moved: dict[str, str] = {}
        self._submodules: dict[str, Path] = {}
        self._stacks = layers.stacks(skips)
        self._family = list(
            dict.fromkeys([skips, *(x for s in self._stacks for x in s)])
        )
        self._files, self._typos = files, layers.mistyped(skips)
        self._patterns = {x: {e.pattern for e in x.entries} for x in self._family}

    def groups(self) -> Iterator[tuple[set[int], str, str]]:
        """Positions of entries, why they do nothing, and why they have to stay all the same."""
        skips, misread = self._skips, cache(self._misread)
        findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in lint_one(skips, [], []):
            findings[finding.rule].append(finding)
        at: dict[Entry, set[int]] = defaultdict(set)
        under: dict[Keys, set[int]] = defaultdict(set)
        for n, entry in enumerate(skips.entries):
            at[entry].add(n)
            for depth in range(len(entry.keys)):
                under[entry.keys[: depth + 1]].add(n)

        dead = [f for rule in _DEAD_KEYS for f in findings[rule]]
        named: list[tuple[set[int], str, Finding]] = []
        for finding in {f.keys or f.entries: f for f in reversed(dead)}.values():
            if finding.keys[-1:] and finding.keys[-1] in skips._files:
                named.append((under[finding.keys], finding.keys[-1], finding))
            else:
                named += ((at[x], x.pattern, finding) for x in finding.entries)
        keys = {key for _, key, _ in named}
        self._submodules = absent_submodules(skips, keys)
        self._moved = new_names(
            skips, {x for x in keys if not layers.is_on_disk(skips, x)}
        )
        for indexes, key, finding in named:
            yield indexes, *self._dead_key(key, finding)
        for finding in findings["duplicate-key"]:
            lost = {n for n in under[finding.keys] if skips.entries[n].lost}
            yield (
                lost,
                f"the key {finding.keys[-1]!r} is overwritten at line {finding.line}",
                "",
            )
        doubles = {
            e for finding in findings["duplicate-entry"] for e in finding.entries
        }
        for n in sorted(spare_copies(skips, doubles)):
            yield {n}, "it is there twice", misread(skips.entries[n].key)
        for finding in findings["redundant-entry"]:
            (entry,) = finding.entries
            cause = finding.message.partition("; remove it")[0]
            yield (
                at[entry],
                cause,
                misread(entry.key)
                or self._against_cover(entry)
                or self._asks_more(finding),
            )

    def _dead_key(self, key: str, finding: Finding) -> tuple[str, str]:
        cause = f"{key!r} {key_fault(key) if finding.rule == 'bad-key' else 'is not on disk'}"
        is_typo = self._typos.intersection(finding.entries)
        obstacle = self._unread() if is_typo else self._file_for(key)
        if finding.rule == "unreachable-key":
            cause = f"{key!r} is not a key of its base"
            if not all(
                layers.is_unreachable(self._skips, key, stack) for stack in self._stacks
            ):
                obstacle = "other platforms do run it"
            obstacle = obstacle or self._unread()
        if new := self._moved.get(key):
            step = following(key, new, key in self._skips._files)
            return cause, f"git shows its file as moved; {step}"
        if submodule := self._submodules.get(key):
            return cause, f"the submodule {shown(submodule)} is not checked out"
        path = Path(layers.path_of(self._skips._folder, key))
        if finding.rule == "missing-file" and git.is_ignored(path):
            return cause, "git ignores that file, so a build may make it"
        if meant := likely_key(self._skips, key):
            cause += f" (did you mean {meant!r}?)"
        return cause, obstacle

    def _file_for(self, key: str) -> str:
        """The plugin needs no key in the base, and finds a file by the end of its path."""
        if any(sign in key.strip() for sign in "*? "):
            return "a shell may make tests of it"
        folders = {skips._folder for skips in self._family}
        file, parts = file_of(key).replace("\\", "/"), path_parts(file_of(key))
        near = (
            above / file for folder in folders for above in (folder, *folder.parents)
        )
        found = [path for path in near if os.path.exists(path)]
        if not any(
            layers.is_on_disk(x, other) for x in self._family for other in x._files
        ):
            folders = {git.root(folder) or folder for folder in folders}
        for top in folders if parts else ():
            alike = self._files(top).get(f"{parts[-1]}.py", ())
            found += (path for path in alike if ends_with(path, parts))
        return f"the plugin may apply it to {shown(min(found))}" if found else ""

    def _unread(self) -> str:
        parts = (
            f"{shown(x.path)}:{part.line}" for x in self._family for part in x.unread
        )
        return next(
            (f"{place} is not read, and may change that" for place in parts), ""
        )

    def _misread(self, key: str) -> str:
        """Where a runner misreads a section, it would do something else with one entry less."""
        for skips in self._family:
            doubt, section = KINDS[skips._shape.match].doubt, skips._keys.get(key)
            patterns = (entry.pattern for entry in section.entries) if section else ()
            if section and (section.kind == "string" or any(map(doubt, patterns))):
                return f"`skiplist lint` shows that {key} is misread in {skips._label}"
        return ""

    def _asks_more(self, finding: Finding) -> str:
        """The wider entry could go on a pass that does not answer this one's reason."""
        assert finding._cover
        skips, motives = self._skips, self._motives
        motive = motives.of(skips, *finding.entries)
        if skips.project.platforms:  # they say where the suite runs
            motive = replace(motive, places=(), unread="")
        # That an overlay is called `win` adds nothing: the list below is for Windows too.
        own = motive.demands - motives.of_names(skips).demands
        if finding._cover[1].keep or own <= motives.of(*finding._cover).demands:
            return ""
        return "its reason asks for more than that one's; `skiplist remove` takes it"

    def _against_cover(self, entry: Entry) -> str:
        skips, key = self._skips, self._skips._shape.key(entry.keys, "file")
        below = [(layers.under(skips, stack), stack) for stack in self._stacks]
        if key is not None and skips._spec.adds_keys:
            for lower, stack in below:
                if any(
                    key in x._files and layers.is_unreachable(x, key, stack)
                    for x in lower
                ):
                    return "that one is never applied"
        if skips._may_be_exact:
            copies = (
                any(entry.pattern in self._patterns[x] for x in own) for own, _ in below
            )
            if not (below and all(copies)):
                return "many runners compare ids exactly; if yours does not, set `match: id`"
        return self._unread() if skips._document.is_layer else ""
