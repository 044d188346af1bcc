"""The modules under ``code``, and which of them have to run for a site."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from skiplist.matching.kinds.base import Rule
from skiplist.model.entries import Entry
from skiplist.project.code import modules_in
from skiplist.project.importers import Importers
from skiplist.project.project import Project
from skiplist.runner.verify.supervisor import Job
from skiplist.system import storage
from skiplist.wording import shown


class Suite:
    def __init__(self, project: Project) -> None:
        self._folder, self._named = project._folder, project._code_places
        self._modules = set(modules_in(self._named))
        self._importers = Importers(project)

    def look_closer(
        self, paths: Collection[Path], imported: Callable[[Job], Iterable[Path]]
    ) -> None:
        """Where the code computes its imports, ask pytest which of some modules a file takes."""
        unclear = (
            self._importers.dependents(x)
            for x in self._importers.computing & self._modules
        )
        for job in self._jobs(self._modules & set().union(*unclear)):
            if set(paths) - {job.path}:
                for path in imported(job):
                    if job.path not in self._importers.dependents(path):
                        self._importers.add(job.path, path)

    def groups(self, rules: Iterable[Rule]) -> list[tuple[list[Rule], list[Job]]]:
        """Sites that have to be studied together, with the files that may have their tests."""
        by_file: dict[Path, list[Rule]] = {}
        for rule in rules:
            by_file.setdefault(rule.entry.file, []).append(rule)
        groups: list[tuple[list[Rule], set[Path]]] = []
        for path, own in by_file.items():
            files = self._importers.dependents(path) & (self._modules | {path})
            for other in [x for x in groups if not files.isdisjoint(x[1])]:
                groups.remove(other)
                own, files = other[0] + own, other[1] | files
            groups.append((own, files))
        return [(own, self._jobs(files)) for own, files in groups]

    def unseen(self, entry: Entry, broken: Mapping[Path, str]) -> str:
        """Why a site may have tests that did not run. ``broken`` files did not collect."""
        assert entry._site

        def is_known(module: Path) -> bool:
            return module in self._modules and module not in broken

        if entry.file in broken:
            return broken[entry.file]
        user = self._importers.user(entry.file, entry._site, is_known)
        if user and user in broken:
            return f"it is also used where {broken[user]}"
        return f"it is also used by {shown(user)}; add that to the code" if user else ""

    def _jobs(self, files: Collection[Path]) -> list[Job]:
        return [
            Job(
                self._folder,
                storage.relative(path, self._folder),
                path not in self._named,
            )
            for path in sorted(files)
            if path.name not in ("__init__.py", "conftest.py")
        ]
