"""Commands that only look: ``list``, ``why``, ``export`` and ``outcomes``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.model.entries import Entry
from skiplist.project import config as configuration
from skiplist.project.lists import SkipList
from skiplist.project.selection import depends_on_platform, project_of
from skiplist.reports import json, text
from skiplist.system import storage
from skiplist.wording import count

platform_option = click.option(
    "--platform", metavar="P[@VERSION]", help="Take all the layers of this platform."
)


def _layers(
    lists: list[SkipList], platform: str | None
) -> tuple[list[SkipList], list[Entry]]:
    if not platform:
        return lists, [entry for skips in lists for entry in skips.entries]
    name, _, version = platform.partition("@")
    layers = skiplist.on_platform(lists, name, version)
    return list(layers), [entry for entries in layers.values() for entry in entries]


def _narrowed(
    lists: list[SkipList], entries: list[Entry], options: dict[str, Any]
) -> list[Entry]:
    picked = arguments.selected(lists, options)
    return (
        entries if picked is None else list(filter(set(picked).__contains__, entries))
    )


def _show(entries: Sequence[Entry], form: str, closing: str) -> None:
    if form == "json":
        terminal.emit(json.entries(entries))
    else:
        terminal.say(text.joined([*text.entries(entries), closing]))


@click.command("list")
@arguments.lists
@platform_option
@arguments.selectors
@arguments.formats("text", "json")
def list_command(
    references: tuple[str, ...],
    config: str | None,
    platform: str | None,
    form: str,
    **options: Any,
) -> None:
    """Print entries, with their reasons.

    \b
    Example:
      skiplist list skip_list_common.py --issue 4947
    """
    lists, entries = _layers(arguments.open_lists(references, config), platform)
    entries = _narrowed(lists, entries, options)
    _show(
        entries, form, f"{count(len(entries), 'entry')} in {count(len(lists), 'list')}"
    )
    terminal.warn_unread(lists)


@click.command("why")
@click.argument("test")
@arguments.lists
@platform_option
@arguments.formats("text", "json")
def why_command(
    test: str,
    references: tuple[str, ...],
    config: str | None,
    platform: str | None,
    form: str,
) -> int:
    """Say which entries skip a test, where and why.

    TEST is a node id, a dotted name, or just the test's name. Exits 1 if nothing skips it.

    \b
    Example:
      skiplist why test_sparse_xpu.py::TestSparseXPU::test_to_sparse_xpu_float64
    """
    from skiplist.project.placement import Placer

    lists, entries = _layers(arguments.open_lists(references, config), platform)
    found = list(filter(set(entries).__contains__, skiplist.why(lists, test)))
    placers = {skips.address: Placer(skips) for skips in lists if skips.name}
    places = (placers.get(e.address) for e in found)
    on = {
        p: None
        for e, at in zip(found, places, strict=True)
        if at
        for p in at(e).platforms
    }
    closing = (
        f"Skipped by {count(len(found), 'entry')}"
        if found
        else f"No entry skips {test}"
    )
    _show(
        found,
        form,
        closing + (f", on {', '.join(on)}." if on and not platform else "."),
    )
    return 0 if found else 1


@click.command("export")
@arguments.lists
@click.option(
    "--as",
    "form",
    type=click.Choice(["k", "deselect", "ctest", "gtest", "cases"]),
    required=True,
)
@platform_option
@arguments.selectors
@arguments.results()
def export_command(
    references: tuple[str, ...],
    config: str | None,
    form: str,
    platform: str | None,
    sources: tuple[str, ...],
    **options: Any,
) -> None:
    """Print the skips in the form that a runner takes.

    Where a form needs tests' ids and the list holds patterns, the ids come from -r, or
    else pytest collects the keys' files.

    \b
    Examples:
      pytest test_nn.py -k "$(skiplist export --platform bmg --key test_nn.py --as k)"
      ctest -E "$(skiplist export --platform cuda12.4 --as ctest)"
    """
    lists = arguments.open_lists(references, config)
    platforms = project_of(lists).platforms
    if platforms and (not references or depends_on_platform(lists)):
        platform = platform or platforms.here("--platform")
        if platform is None:
            raise click.UsageError(
                "this machine fits no platform's `when`; give --platform"
            )
    layers, entries = _layers(lists, platform)
    # A key that only other platforms have is no mistake.
    entries = _narrowed(list(dict.fromkeys([*lists, *layers])), entries, options)
    results = arguments.read_sources(sources, layers) if sources else None
    keys = options["keys"]
    terminal.emit(
        skiplist.export(layers, form, entries=entries, keys=keys, results=results)
    )
    terminal.warn_unread(layers)


@click.command("outcomes")
@click.argument(
    "sources", metavar="[PLATFORM[@VERSION]=]PATH...", nargs=-1, required=True
)
@arguments.config
@arguments.formats("text", "json")
def outcomes_command(sources: tuple[str, ...], config: str | None, form: str) -> None:
    """Print result files as they were understood.

    Files that were ignored are named too.

    \b
    Example:
      skiplist outcomes bmg@2.16=artifacts.zip
    """
    path = config or configuration.find(storage.absolute("."))
    platforms = (skiplist.Project.load(path) if path else skiplist.Project()).platforms

    def platform_of(run: Any) -> str:
        try:
            return platforms.of_run(run)
        except skiplist.ResultsError:  # worth seeing even so
            return ""

    results = arguments.read_sources(sources).relabel(platform_of)
    if form == "json":
        terminal.emit(json.outcomes(results))
    else:
        terminal.say(text.outcomes(results))
