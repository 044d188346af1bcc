"""Commands that only look: ``list``, ``why``, ``export`` and ``outcomes``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.model.versions import split_label
from skiplist.reports import json, text
from skiplist.wording import count

if TYPE_CHECKING:
    from skiplist import Entry, SkipList


platform_option = click.option(
    "--platform", metavar="P[@VERSION]", help="Take all the layers of this platform."
)


def _layers(
    lists: list[SkipList], platform: str | None
) -> tuple[list[SkipList], list[Entry]]:
    if not platform:
        return lists, [entry for skips in lists for entry in skips.entries]
    layers = skiplist.on_platform(lists, *split_label(platform))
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
    lists, entries = _layers(skiplist.load_all(references, config=config), platform)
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

    lists, entries = _layers(skiplist.load_all(references, config=config), platform)
    found = list(filter(set(entries).__contains__, skiplist.why(lists, test)))
    on = skiplist.platforms_of(lists, found)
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
    lists = skiplist.load_all(references, config=config)
    platform = platform or skiplist.this_platform(
        lists if references else lists[0].project
    )
    layers, entries = _layers(lists, platform)
    # A key that only other platforms have is no mistake.
    entries = _narrowed(list(dict.fromkeys([*lists, *layers])), entries, options)
    results = arguments.read(sources, layers) if sources else None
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
    project = skiplist.Project.load(config, missing_ok=not config)
    terminal.show(skiplist.render(project.label(arguments.read(sources)), form), form)
