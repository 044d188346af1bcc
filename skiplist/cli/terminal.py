"""Printing, with colour and progress bars where a person is watching."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from skiplist.wording import shown

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes
    from skiplist.project.lists import SkipList

SHOWN = 3
"""How many new findings of each rule an edit warns of in full."""
_COLOURS = {
    r"^(stale \(|Removed |Added |Saved ).*": "green",
    r"^(failing|flaky) \(.*|(?<= )FAIL(?= )": "red",
    r"^(partial|dead|worth verifying) \(.*|^Warning:": "yellow",
    r"^(passed, but )?unverified \(.*": "blue",
    r"^  # .*": "bright_black",
}


def say(text: str, err: bool = False) -> None:
    """Print a report for people."""
    if text and (sys.stderr if err else sys.stdout).isatty():
        for pattern, colour in _COLOURS.items():
            text = re.sub(
                pattern, click.style(r"\g<0>", fg=colour), text, flags=re.MULTILINE
            )
    if text:
        click.echo(text, err=err)


def emit(text: str) -> None:
    """Print for programs: as UTF-8, with line ends as they are."""
    if text:
        ended = text if text.endswith("\n") else text + "\n"
        click.echo(ended.encode("utf-8", "surrogateescape"), nl=False)


def warn(lines: Iterable[str]) -> None:
    from skiplist.reports.text import joined

    say(joined(f"Warning: {line}" for line in lines), err=True)


def warn_unread(lists: Iterable[SkipList]) -> None:
    warn(
        f"{shown(skips.path)}:{part.line}: left as it is, since it "
        f"{skips.document.unread_cause}: {part.code[:80]}"
        for skips in lists
        for part in skips.unread
    )


def apply(changes: Changes, diff: bool, form: str, text: str) -> None:
    """Save an edit and report it; or with ``diff``, print its patch."""
    findings = changes.new_findings() if changes.added or not changes.removed else []
    if not diff:
        changes.save()
    if form != "text":
        emit(text)
        warn(changes.notes)
    else:
        emit(changes.diff() if diff else "")
        say(text, err=diff)
    by_rule: dict[str, list[str]] = {}
    for f in findings:
        by_rule.setdefault(f.rule, []).append(
            f"{shown(f.file)}:{f.line}: {f.rule} {f.message}"
        )
    for rule, lines in by_rule.items():
        rest = f"and {len(lines) - SHOWN:,} more of {rule}; `skiplist lint` shows all"
        warn(lines[:SHOWN] + [rest] * (len(lines) > SHOWN))


@contextmanager
def bar(title: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """A progress bar that appears once the work has lasted long enough to need one."""
    started = time.monotonic()
    update: list[Callable[[int, int], None]] = []

    def show(done: int, total: int) -> None:
        if not update and time.monotonic() - started > 0.5:
            from rich import progress as rich
            from rich.console import Console

            amount = (
                rich.DownloadColumn() if unit == "bytes" else rich.MofNCompleteColumn()
            )
            name = rich.TextColumn("{task.description}", markup=False)
            columns = name, rich.BarColumn(), amount, rich.TimeElapsedColumn()
            console = Console(stderr=True)
            live = stack.enter_context(
                rich.Progress(*columns, console=console, transient=True)
            )
            task = live.add_task(title, completed=done, total=total)
            update.append(
                lambda done, total: live.update(task, completed=done, total=total)
            )
        for function in update:
            function(done, total)

    with ExitStack() as stack:
        yield show


@contextmanager
def reading(path: str) -> Iterator[Callable[[int, int], None] | None]:
    with bar(f"Reading {path}", "bytes") as show:
        yield show if sys.stderr.isatty() else None
