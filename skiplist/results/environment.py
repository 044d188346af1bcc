"""The machine and the version, from PyTorch's ``collect_env`` report."""

import re
from collections.abc import Iterable
from itertools import takewhile

from msgspec import Struct

from skiplist.model.results import Run

Folders = tuple[str, ...]

_SYSTEMS = {
    "Linux": ("Linux", "linux", "posix"),
    "Windows": ("Windows", "win32", "nt"),
    "macOS": ("Darwin", "darwin", "posix"),
    "Darwin": ("Darwin", "darwin", "posix"),
}
_FIELD = re.compile(
    r" *(PyTorch version|OS|Python version|Python platform|Architecture): +(.{1,400})"
)
_SIDE_FOLDER = re.compile(r"(collect_)?env(ironment)?|info|logs?", re.IGNORECASE)
_MACHINE = re.compile(r"\((\w+)\)$")
_PLATFORM_MACHINE = re.compile(r"-(\w+)-with-|^macOS-[\d.]+-(\w+)")
_PYTHON = re.compile(r"(\d+\.\d+)(\.\w+)?")


class Environment(Struct):
    """The fields of the reports in a file, without those on which they disagree."""

    fields: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self.fields)

    def feed(self, line: str) -> None:
        found = _FIELD.match(line)
        if found and (self or found[1] == "PyTorch version"):
            name, value = found.groups()
            if self.fields.setdefault(name, value) != value:
                self.fields[name] = ""

    def describe(self, runs: Iterable[Run]) -> None:
        for run in runs:
            run.environment = run.environment or self.markers
            run.version = run.version or self.version

    @property
    def version(self) -> str:
        version = self.fields.get("PyTorch version", "")
        return version.split()[0] if version[:1].isdigit() else ""

    @property
    def markers(self) -> dict[str, str]:
        """Values for the environment markers of PEP 508, as far as they are known."""
        markers: dict[str, str] = {}
        platform = self.fields.get("Python platform", "")
        os_name = self.fields.get("OS", "")
        for word, values in _SYSTEMS.items():
            if platform.startswith(word) or (not platform and word in os_name):
                names = "platform_system", "sys_platform", "os_name"
                markers.update(zip(names, values, strict=True))
        if found := _PLATFORM_MACHINE.search(platform) or _MACHINE.search(os_name):
            markers["platform_machine"] = found[found.lastindex or 0]
        elif self.fields.get("Architecture", "").isidentifier():
            markers["platform_machine"] = self.fields["Architecture"]
        if python := _PYTHON.match(self.fields.get("Python version", "")):
            markers["python_version"] = python[1]
            if python[2]:
                markers["python_full_version"] = python[0]
        return markers


class Reports:
    """Says which of an artifact's reports describes the results in a folder."""

    def __init__(
        self, reports: list[tuple[Folders, Environment]], results: list[Folders]
    ) -> None:
        busy = {names[:size] for names in results for size in range(len(names) + 1)}
        levels = zip(*results, *(folders for folders, _ in reports), strict=False)
        top = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        self._by_folder: dict[Folders, list[Environment]] = {}
        for folders, report in reports:
            # A report in job/env/ also describes job/xml/. Top-level folders may be separate jobs,
            # so one of those describes its siblings only if it has a name such as env/.
            while (
                folders
                and folders not in busy
                and (len(folders) > top + 1 or _SIDE_FOLDER.fullmatch(folders[-1]))
            ):
                folders = folders[:-1]
            self._by_folder.setdefault(folders, []).append(report)

    def of(self, folders: Folders) -> Environment | None:
        """The nearest report; none if several are as near and disagree."""
        for size in range(len(folders), -1, -1):
            if reports := self._by_folder.get(folders[:size]):
                first = reports[0]
                facts = first.version, first.markers
                agree = all((r.version, r.markers) == facts for r in reports)
                return first if agree else None
        return None
