"""From what a user names, such as ``FILE:VARIABLE`` or a folder, to lists."""

import os
from collections.abc import Iterable
from pathlib import Path

from skiplist import formats
from skiplist.errors import ConfigError
from skiplist.formats.document import OtherKind
from skiplist.model.entries import each
from skiplist.project import config as configuration
from skiplist.project.lists import SkipList
from skiplist.project.project import PathLike, Project, split_reference
from skiplist.project.selection import as_lists
from skiplist.system import storage


def load(
    path: PathLike, variable: str | None = None, *, config: PathLike | None = None
) -> SkipList:
    """Read a list. ``path`` may be ``FILE:VARIABLE``. The module is never executed."""
    reference = f"{os.fspath(path)}:{variable}" if variable else os.fspath(path)
    return _project(config or _nearest(reference))._open(reference)


def load_all(
    references: PathLike | Iterable[PathLike] = (),
    *,
    config: PathLike | None = None,
    every: bool = False,
    lenient: bool = False,
    code: PathLike | Iterable[PathLike] | None = (),
) -> list[SkipList]:
    """The lists named, as commands take them. With none, all that are configured.

    With ``every``, a module stands for all its lists even if they are not configured.
    With ``lenient``, a file that holds no list is passed over, as are lists on GitHub.
    ``code`` names test files and folders, for their sites. None leaves out configured ones too.
    """
    given = _expanded(references)
    projects: dict[PathLike | None, Project] = {}
    found: list[SkipList] = []
    if places := [storage.absolute(place) for place in _expanded(code or ())]:
        place = config or configuration.find(places[0])
        projects[place] = _project(place)._with_code(places)
        found = projects[place]._open_code(places)
    elif not given:
        project = Project.load(config)
        if not (project.lists or project._config.code):
            project._refuse_draft()
            raise ConfigError(
                "it names no lists; add them under `lists:`", project.path
            )
        return as_lists(project, code is not None)
    for reference in given:
        if names_project(reference):
            project = Project.load(reference)
            project = projects.get(project.path, project) if project.path else project
            names = (
                x for x in project._specs if not (lenient and project._is_remote(x))
            )
            found += map(project.__getitem__, names)
            found += () if code is None else project.code
            continue
        if (place := config or _nearest(reference)) not in projects:
            projects[place] = _project(place)
        if not (lenient and _has_no_list(projects[place], reference)):
            found += projects[place]._open_all(reference, every)
    found.sort(key=lambda skips: skips.is_code)
    return list({skips._address: skips for skips in found}.values())


def _expanded(references: PathLike | Iterable[PathLike]) -> list[str]:
    given: list[PathLike] = each(references)
    pairs = (split_reference(os.fspath(reference)) for reference in given)
    return [
        f"{file}:{variable}" if variable else file
        for name, variable in pairs
        for file in storage.expanded(name)
    ]


def _has_no_list(project: Project, reference: str) -> bool:
    if not os.path.isfile(path := storage.absolute(reference)):
        return False
    try:
        return not project._document(path).variables()
    except OtherKind:
        return not project._configured(path)


def names_project(reference: str) -> bool:
    """Whether it is a configuration or the folder of one, rather than a list."""
    is_folder = os.path.isfile(os.path.join(reference, configuration.NAME))
    return is_folder or reference.endswith((".yaml", ".yml"))


def _nearest(reference: str) -> Path | None:
    path = formats.locate(split_reference(reference)[0])
    return configuration.find(Path.cwd() if formats.is_remote(path) else path.parent)


def _project(config: PathLike | None) -> Project:
    return Project.load(config) if config else Project()
