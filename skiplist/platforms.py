"""Which platform a run or this machine is, and which platforms an entry is for."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from skiplist.config import Config, PlatformConfig, unknown_platform
from skiplist.errors import ConfigError, ResultsError, some
from skiplist.model import Entry, Guard

if TYPE_CHECKING:
    from skiplist.lists import SkipList
    from skiplist.results.records import Run

EVERY = "common"


class Platforms(Mapping[str, PlatformConfig]):
    """The configured platforms, by name."""

    def __init__(self, config: Config, path: Path | None) -> None:
        self._platforms = config.platform_configs()
        self._path = path

    def __iter__(self) -> Iterator[str]:
        return iter(self._platforms)

    def __len__(self) -> int:
        return len(self._platforms)

    def __contains__(self, name: object) -> bool:
        return name in self._platforms

    def __getitem__(self, name: str) -> PlatformConfig:
        if name not in self._platforms:
            raise ConfigError(unknown_platform(name, self), self._path)
        return self._platforms[name]

    def using(self, list_name: str) -> list[str]:
        return [name for name, p in self._platforms.items() if list_name in p.lists]

    def is_windows(self, name: str) -> bool:
        """By its name, or by its ``when``."""
        when = self._platforms[name].when if name in self else ""
        by_when = re.search(r"==\s*.(win32|Windows|nt)\b", when)
        return bool(by_when or re.search(r"(?i)(?<![a-z])win(dows)?(?![a-z])", name))

    def known(self, name: str) -> str:
        """The name, if it is configured or nothing is."""
        if self._platforms:
            self[name]
        return name

    def here(self, option: str, given: str | None = None) -> str | None:
        """The platform given, or else this machine's. None if it is none of them."""
        if given or not self._platforms:
            return self.known(given) if given else ""
        fitting = self._fitting(self, None)
        if not fitting:
            fitting = [name for name, p in self._platforms.items() if not p.when]
            if len(self) > 1 and fitting:
                fitting = list(self)
        if len(fitting) > 1:
            cause = (
                f"which platform is this? Give {option}, one of: {some(fitting, 12)}"
            )
            raise ConfigError(cause, self._path)
        return fitting[0] if fitting else None

    def refuse_elsewhere(self, name: str, environment: dict[str, str]) -> None:
        """Raise if a platform's ``when`` is false on a machine."""
        if name in self and self[name].when and not self._fitting([name], environment):
            cause = f"this machine is not {name}, whose `when` is {self[name].when}; run it there"
            raise ConfigError(cause, self._path)

    def of_run(self, run: Run) -> str:
        """A run's platform: by label, ``jobs`` or ``when``, or as the only one."""
        if run.platform:
            return self.known(run.platform)
        if not self._platforms:
            return run.environment.get("platform_machine", "")
        fitting: list[str] = []
        for folder in reversed(run.folders):
            fitting = fitting or [
                name
                for name, platform in self._platforms.items()
                if any(fnmatchcase(folder, job) for job in platform.jobs)
            ]
        if len(fitting) != 1 and run.environment:
            fitting = self._fitting(fitting or self, run.environment) or fitting
        if not fitting and len(self) == 1:
            ((name, only),) = self._platforms.items()
            fitting = [] if only.when and run.environment else [name]
        if len(fitting) != 1:
            choices = some(fitting or self, 12)
            raise ResultsError(
                f"{run.source}: which platform are these results from? "
                f"Label them as PLATFORM=PATH, with one of: {choices}"
            )
        return fitting[0]

    def _fitting(
        self, names: Iterable[str], report: dict[str, str] | None
    ) -> list[str]:
        conditional = [name for name in names if self[name].when]
        if not conditional:
            return []
        from packaging.markers import Marker, default_environment

        fitting = []
        for name in conditional:
            when = self[name].when
            # What a report leaves out must not be filled in from this machine.
            used = {field for field in default_environment() if field in when}
            if report is None or used <= report.keys():
                try:
                    fitting += [name] * Marker(when).evaluate(report)
                except (ValueError, KeyError) as error:
                    raise ConfigError(f"`when: {when}`: {error}", self._path) from None
        return fitting


class Placement(Struct, frozen=True):
    """Where an entry applies."""

    platforms: tuple[str, ...]
    doubt: str = ""
    """What is not known about that. ``platforms`` then errs on the wide side."""


class Placer:
    """Places the entries of one list. ``labels`` stand in where no platform is configured.

    With ``assume``, the list as a whole is taken to be for all the labels.
    """

    def __init__(
        self, skips: SkipList, labels: Iterable[str] = (), assume: bool = False
    ) -> None:
        project = skips.project
        self._skips = skips
        self._cache: dict[tuple[str | None, Guard], Placement] = {}
        guards = project.config.guards | skips.spec.guards
        self._guards = {_normal(text): set(names) for text, names in guards.items()}
        self._open = False
        self.platforms = tuple(labels)
        if assume or (skips.is_issue and not skips.name):
            self._open = True
        elif project.platforms:
            self.platforms = tuple(project.platforms.using(skips.name))
        elif name := named_platform(skips):
            named = tuple(x for x in self.platforms if _plain(x) == _plain(name))
            self.platforms = named or (name,)
        else:
            self._open = True

    def reaches(self, platform: str) -> bool:
        return platform in self.platforms

    def __call__(self, entry: Entry) -> Placement:
        key = self._skips.shape.key(entry.keys, "platform"), entry.guard
        if key not in self._cache:
            self._cache[key] = self._place(*key)
        return self._cache[key]

    def _place(self, key: str | None, guard: Guard) -> Placement:
        platforms, doubt = self.platforms, ""
        if not platforms and not self._open:
            doubt = "its list is on no platform; add the list to one in skiplist.yaml"
        if key not in (None, EVERY) and not self._skips.shape.guessed:
            platforms = self._only(platforms, {key or ""}, self._open)
            if not platforms and not doubt:
                doubt = (
                    f"{key!r} is not a platform of this list; add it in skiplist.yaml"
                )
        joined = " and ".join(guard)
        is_open = self._open and key in (None, EVERY)
        for condition in [joined] if _normal(joined) in self._guards else guard:
            if (holds := self._guards.get(_normal(condition))) is not None:
                platforms, is_open = self._only(platforms, holds, is_open), False
            elif (inner := _opposite(condition)) in self._guards:
                platforms = tuple(
                    p for p in platforms if p not in self._guards[inner] and p
                )
            else:
                quoted = "'" + condition.replace("'", "''") + "'"
                doubt = doubt or (
                    f"it is under `{condition}`; say where that holds in skiplist.yaml, "
                    f"with `guards: {{{quoted}: [PLATFORM]}}`"
                )
        if not platforms and not self._open:
            doubt = doubt or "its condition holds on no platform of its list"
        return Placement(platforms, doubt)

    @staticmethod
    def _only(
        platforms: tuple[str, ...], names: set[str], is_open: bool
    ) -> tuple[str, ...]:
        return (
            tuple(sorted(names))
            if is_open
            else tuple(p for p in platforms if p in names)
        )


def named_platform(skips: SkipList) -> str | None:
    """The platform that a list with siblings is named for."""
    if EVERY in skips.path.stem.lower() or skips.is_issue:
        return None
    return platform_in(skips.path.stem) if skips.project.siblings(skips) else None


def platform_in(stem: str) -> str:
    """``win_bmg`` for ``skip_list_win_bmg``; the whole name if nothing else is left."""
    filler = r"skip(s|ped)?(list|dict)?s?|lists?|dict|tests?"
    words = [word for word in re.split(r"[_-]", stem) if not re.fullmatch(filler, word)]
    return "_".join(words) or stem


def _plain(label: str) -> str:
    return label.lower().replace("-", "_")


def _normal(condition: str) -> str:
    """A condition, whatever its quotes, spaces and outer parentheses."""
    try:
        return ast.unparse(ast.parse(f"({condition.removeprefix('if ')})", mode="eval"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return " ".join(condition.split())


def _opposite(condition: str) -> str:
    negation = re.fullmatch(r"not \((.*)\)|not ([\w.]+)", condition)
    if negation and (inner := negation[1] or negation[2]):
        return _normal(inner)
    return _normal(f"not ({condition})")
