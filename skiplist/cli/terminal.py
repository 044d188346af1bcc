"""Printing, with colour and progress bars where a person is watching."""

from __future__ import annotations

import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import click

import skiplist
from skiplist.reports.text import joined
from skiplist.wording import shown

if TYPE_CHECKING:
    from rich.progress import Progress

    from skiplist import Changes, SkipList


SHOWN = 3
"""How many new findings of each rule an edit warns of in full."""
_COLOURS = {
    r"^(stale (\(|on your)|Removed |Added |Saved ).*": "green",
    r"^(failing|flaky) \(.*|(?<= )FAIL(?= )": "red",
    r"^(partial|dead|worth verifying) \(.*|^Warning:": "yellow",
    r"^(passed, but )?(unverified|held) \(.*": "blue",
    r"^  # .*": "bright_black",
}


def say(text: str, err: bool = False) -> None:
    """Print a report for people."""
    if text and (sys.stderr if err else sys.stdout).isatty():
        for pattern, colour in _COLOURS.items():
            text = re.sub(f"(?m){pattern}", click.style(r"\g<0>", fg=colour), text)
    if text:
        click.echo(text, err=err)


def emit(text: str) -> None:
    """Print for programs: as UTF-8, with line ends as they are."""
    if text:
        ended = text if text.endswith("\n") else text + "\n"
        click.echo(ended.encode("utf-8", "surrogateescape"), nl=False)


def show(text: str, form: str) -> None:
    (say if form == "text" else emit)(text)


def warn(lines: Iterable[str]) -> None:
    say(joined(f"Warning: {line}" for line in lines), err=True)


def warn_unread(lists: Iterable[SkipList]) -> None:
    warn(
        f"{shown(skips.path)}:{part.line}: left as it is, since it "
        f"{part.cause}: {part.code[:80]}"
        for skips in lists
        for part in skips.unread
    )


def finish(changes: Changes, diff: bool, form: str) -> None:
    apply(changes, diff, form, skiplist.render(changes, form, applied=not diff))


def apply(changes: Changes, diff: bool, form: str, text: str) -> None:
    """Save an edit and report it; or with ``diff``, print its patch."""
    findings = changes.findings
    if not diff:
        changes.save()
    if form != "text":
        emit(text)
        warn(changes.notes)
    else:
        emit(changes.diff() if diff else "")
        say(text, err=diff)
    by_rule = defaultdict(list)
    for f in findings:
        by_rule[f.rule].append(f"{shown(f.file)}:{f.line}: {f.rule} {f.message}")
    for rule, lines in by_rule.items():
        rest = f"and {len(lines) - SHOWN:,} more of {rule}; `skiplist lint` shows all"
        warn(lines[:SHOWN] + [rest] * (len(lines) > SHOWN))


@contextmanager
def bar(unit: str) -> Iterator[Callable[[str, int, int], None]]:
    """A progress bar for a terminal. It appears once the work has lasted long enough."""
    due = time.monotonic() + 0.5

    @cache
    def display() -> Progress:
        from rich import progress as rich
        from rich.console import Console

        amount = rich.DownloadColumn() if unit == "bytes" else rich.MofNCompleteColumn()
        name = rich.TextColumn("{task.description}", markup=False)
        columns = name, rich.BarColumn(), amount, rich.TimeElapsedColumn()
        console = Console(stderr=True)
        # Refreshing by itself takes a thread, and then no workers could be forked to read.
        live = rich.Progress(
            *columns, console=console, transient=True, auto_refresh=unit != "bytes"
        )
        live.add_task("", visible=False)
        return stack.enter_context(live)

    def update(title: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() > due and sys.stderr.isatty():
            due = time.monotonic() + 0.05 * (unit == "bytes")
            (task,) = display().task_ids
            figures: dict[str, Any] = {"completed": done, "total": total}
            display().update(
                task, description=title, visible=True, refresh=True, **figures
            )

    with ExitStack() as stack:
        yield update
