"""Which platform a run, or this machine, is."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist.errors import ConfigError, ResultsError
from skiplist.model import machines
from skiplist.project.conditions import settle
from skiplist.project.config import Config, PlatformConfig, unknown_platform
from skiplist.wording import some

if TYPE_CHECKING:
    from skiplist.model.results import Run


class Platforms:
    def __init__(self, config: Config, path: Path | None) -> None:
        self._platforms, self._path = config.platform_configs(), path
        self._suites: dict[str, list[list[str]]] = {}
        self._labelled = {
            name: {platform for own in spec.labels.values() for platform in own}
            for name, spec in config.list_configs().items()
        }

    def __getitem__(self, name: str) -> PlatformConfig:
        if name not in self._platforms:
            raise ConfigError(unknown_platform(name, self._platforms), self._path)
        return self._platforms[name]

    def suites(self, name: str) -> list[list[str]]:
        """The names of a platform's lists: each base, with its overlays.

        A list whose ``labels`` name the platform is on it, whether or not it is listed there.
        """
        if name not in self._suites:
            suites = list(filter(None, (self[name].lists, *self[name].suites))) or [[]]
            labelled = [x for x, own in self._labelled.items() if name in own]
            self._suites[name] = [list(dict.fromkeys([*x, *labelled])) for x in suites]
        return self._suites[name]

    def lists(self, name: str, beside: Collection[str] = ()) -> list[str]:
        """Each list of a platform once: of the suites that have one of ``beside``, or else all."""
        suites = self.suites(name)
        own = [suite for suite in suites if any(x in beside for x in suite)]
        return list(dict.fromkeys(x for suite in own or suites for x in suite))

    def using(self, list_name: str) -> list[str]:
        return [
            p for p in self._platforms if any(list_name in s for s in self.suites(p))
        ]

    def is_system(self, name: str, system: str) -> bool:
        """Whether a platform's ``when``, or else its name, shows that it runs a system."""
        when = self._platforms[name].when if name in self._platforms else ""
        answer = settle(f"sys.platform.startswith({machines.SYSTEMS[system]!r})", when)
        return system in machines.systems_in(name) if answer is None else answer

    def known(self, name: str) -> str:
        """The name, if it is configured or nothing is."""
        if self._platforms:
            self[name]
        return name

    def here(self, option: str, given: str | None = None) -> str | None:
        """The platform given, or else this machine's. None if it is none of them."""
        if given or not self._platforms:
            return self.known(given) if given else ""
        fitting = self._fitting(self._platforms, None)
        if not fitting:
            fitting = [name for name, p in self._platforms.items() if not p.when]
            if len(self._platforms) > 1 and fitting:
                fitting = list(self._platforms)
        if len(fitting) > 1:
            choices = some(fitting, 12)
            cause = f"which platform is this? Give {option}, one of: {choices}"
            raise ConfigError(cause, self._path)
        return fitting[0] if fitting else None

    def require_here(self, given: str | None = None) -> str:
        if (name := self.here("--platform", given)) is None:
            raise ConfigError(
                "this machine fits no platform's `when`; give --platform", self._path
            )
        return name

    def refuse_elsewhere(self, name: str, environment: dict[str, str]) -> None:
        """Raise if a platform's ``when`` is false on a machine."""
        has_condition = name in self._platforms and self[name].when
        if has_condition and not self._fitting([name], environment):
            cause = f"this machine is not {name}, whose `when` is {self[name].when}; run it there"
            raise ConfigError(cause, self._path)

    def of_run(self, run: Run) -> str:
        """A run's platform: by label, ``jobs`` or ``when``, or as the only one."""
        if (
            run.platform
            and run.origin
            and self._platforms
            and run.platform not in self._platforms
        ):
            raise ResultsError(
                f"it was recorded for the platform {run.platform!r}, which skiplist.yaml does not "
                "have; add that again, or delete its files",
                run.source.removesuffix(f"/{run.origin}"),
            )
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
            among = fitting or self._platforms
            fitting = self._fitting(among, run.environment) or fitting
        if not fitting and len(self._platforms) == 1:
            ((name, only),) = self._platforms.items()
            fitting = [] if only.when and run.environment else [name]
        if len(fitting) != 1:
            choices = some(fitting or self._platforms, 12)
            step = "Delete the file, and record" if run.origin else "Label"
            raise ResultsError(
                f"{run.source}: which platform are these results from? "
                f"{step} them as PLATFORM=PATH, with one of: {choices}"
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
