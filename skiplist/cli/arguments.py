"""The arguments that commands share, and what they stand for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

import skiplist
from skiplist.cli import terminal

if TYPE_CHECKING:
    from skiplist import Entry, Results, SkipList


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


def selected(chosen: Sequence[SkipList], options: dict[str, Any]) -> list[Entry] | None:
    """The entries that the selectors pick; None if none was given."""
    keys, globs, cited = options["keys"], options["globs"], options["cited"]
    if not (keys or globs or cited):
        return None
    return skiplist.select(chosen, keys=keys, patterns=globs, issues=cited)


def read(sources: Sequence[str], only: Sequence[SkipList] | None = None) -> Results:
    with terminal.bar("bytes") as show:
        return skiplist.read_results(
            sources,
            only=only,
            progress=lambda path, *size: show(f"Reading {path}", *size),
        )
