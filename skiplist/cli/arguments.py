"""The arguments that commands share, and what they stand for."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from skiplist.errors import ConfigError
from skiplist.model.entries import Entry
from skiplist.project import config as configuration
from skiplist.project.lists import SkipList
from skiplist.project.project import Project, names_project, split_reference
from skiplist.project.selection import select
from skiplist.system import storage

if TYPE_CHECKING:
    from skiplist.results.collection import Results

F = TypeVar("F", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def formats(*names: str) -> Callable[[F], F]:
    return click.option("--format", "form", type=click.Choice(names), default="text")


config = click.option(
    "--config", metavar="FILE", help="A skiplist.yaml other than the nearest."
)
lists = together(click.argument("references", metavar="[LIST]...", nargs=-1), config)
diff = click.option("--diff", is_flag=True, help="Print a patch, and write nothing.")
selectors = together(
    click.option("--key", "keys", metavar="KEY", multiple=True, help="Only this key."),
    click.option(
        "--pattern", "globs", metavar="GLOB", multiple=True, help="Only such patterns."
    ),
    click.option(
        "--issue",
        "cited",
        metavar="REF",
        multiple=True,
        help="Only entries that cite this.",
    ),
)


def results(required: bool = False) -> Callable[[F], F]:
    return click.option(
        "-r",
        "--results",
        "sources",
        metavar="[PLATFORM[@VERSION]=]PATH",
        multiple=True,
        required=required,
        help="A result file, folder or archive, or - for standard input. Repeats.",
    )


def open_lists(
    references: Sequence[str], path: str | None, every: bool = False
) -> list[SkipList]:
    """The lists named; with none, all that are configured.

    With ``every``, a file stands for all its lists even if they are not configured.
    """
    if not references:
        project = Project.load(path)
        if not project.lists:
            project.refuse_draft()
            raise ConfigError(
                "it names no lists; add them under `lists:`", project.path
            )
        return list(project.lists.values())
    projects: dict[object, Project] = {}
    found: list[SkipList] = []
    for reference in references:
        if names_project(reference):
            found += Project.load(reference).lists.values()
            continue
        folder = storage.absolute(split_reference(reference)[0]).parent
        place = path or configuration.find(folder)
        if place not in projects:
            projects[place] = Project.around(reference, path)
        found += projects[place].open_all(reference, every)
    return list({skips.address: skips for skips in found}.values())


def selected(chosen: Sequence[SkipList], options: dict[str, Any]) -> list[Entry] | None:
    """The entries that the selectors pick; None if none was given."""
    keys, globs, cited = options["keys"], options["globs"], options["cited"]
    if not (keys or globs or cited):
        return None
    return select(chosen, keys=keys, patterns=globs, issues=cited)


def split_source(source: str) -> tuple[str, str, str]:
    """``[PLATFORM[@VERSION]=]PATH`` as (path, platform, version). A real path wins."""
    labelled = re.fullmatch(r"([^=@/\\]*)(?:@([^=/\\]+))?=(.+)", source, re.DOTALL)
    if labelled and not os.path.exists(source):
        return os.path.expanduser(labelled[3]), labelled[1], labelled[2] or ""
    return source, "", ""


def read_sources(
    sources: Sequence[str], only: Sequence[SkipList] | None = None
) -> Results:
    from skiplist.cli.terminal import reading
    from skiplist.judging.checking import read_results
    from skiplist.matching.matcher import Matcher
    from skiplist.results.collection import Results

    found = []
    matcher = Matcher(only) if sources and only is not None else None
    for path, platform, version in map(split_source, sources):
        with reading(path) as progress:
            found.append(
                read_results(path, platform, version, only=matcher, progress=progress)
            )
    return Results.joined(found)
