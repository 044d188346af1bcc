"""The ``record`` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.reports.text import joined
from skiplist.wording import shown, some

if TYPE_CHECKING:
    from skiplist import SkipList


@click.command("record")
@arguments.lists_or_code
@arguments.results(required=True)
@click.option(
    "-o",
    "--folder",
    metavar="DIR",
    help="Record here, and not in the configured history.",
)
def record_command(
    lists: list[SkipList], sources: list[str], folder: str | None
) -> None:
    """Add runs to the history.

    check, prune, verify and add then read it. It keeps the results of the listed tests,
    and of those that fail or have failed.

    \b
    Examples:
      skiplist record -r bmg=artifacts.zip
      skiplist record -r junit.xml -o tonight
    """
    results = arguments.read(sources)
    files = skiplist.record(lists, results, folder)
    lines = [f"Recorded {shown(file)}" for file in files]
    terminal.say(joined(lines or ["These runs are recorded already."]))
    if results.ignored:
        terminal.warn(
            [f"ignored, as they hold no results: {some(results.ignored, 20)}"]
        )
    terminal.warn_unread(lists)
