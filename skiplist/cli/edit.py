"""Commands that edit as they are told: ``add``, ``remove``, ``rename`` and ``init``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.edits.changes import Changes
from skiplist.errors import EditError
from skiplist.project.lists import SkipList
from skiplist.project.selection import project_of
from skiplist.reports import json, text
from skiplist.wording import count, shown

editing = arguments.together(arguments.diff, arguments.formats("text", "json"))


def _finish(
    changes: Changes, diff: bool, form: str, summary: Sequence[str] = ()
) -> None:
    if form == "json":
        report = json.changes(changes)
    else:
        lines = [*summary, *text.changes(changes, not diff, listed=not summary)]
        lines += [f"No entry cites {link} any more." for link in changes.uncited_issues]
        report = text.joined(
            lines if changes.after.changed else [*lines, "Nothing changed."]
        )
    terminal.apply(changes, diff, form, report)


def _step(old: SkipList, new: SkipList) -> Changes:
    return Changes(old.project, new.project, [old])


@click.command("add")
@click.argument("words", metavar="[LIST] [KEY] [PATTERN]...", nargs=-1)
@arguments.config
@click.option("--reason", default="", help="Why the tests are skipped.")
@click.option("--issue", metavar="URL", default="", help="The issue that tracks it.")
@arguments.results()
@click.option(
    "--except",
    "excepted",
    metavar="LIST",
    multiple=True,
    help="With -r: leave out what this list or skip issue covers. Repeats.",
)
@editing
def add_command(
    words: tuple[str, ...],
    config: str | None,
    reason: str,
    issue: str,
    sources: tuple[str, ...],
    excepted: tuple[str, ...],
    diff: bool,
    form: str,
) -> None:
    """Add entries, or with -r the tests that failed.

    With no PATTERN, KEY is added as a file to run. A flat list takes no KEY. With -r and
    no LIST, each failure goes to the narrowest list for the platforms where it fails.

    \b
    Examples:
      skiplist add skip_list_common.py test_nn.py test_conv_float16 --reason "Hangs on BMG"
      skiplist add -r bmg=junit.xml --issue https://github.com/org/repo/issues/12
    """
    if sources:
        if len(words) > 1:
            raise click.UsageError("with -r, name at most a LIST")
        lists = arguments.open_lists(words, config)
        others = arguments.open_lists(excepted, config) if excepted else []
        results = arguments.read_sources(sources)
        changes = skiplist.add_failures(
            lists, results, reason=reason, issue=issue, excepting=others
        )
        return _finish(changes, diff, form)
    if len(words) < 2 or excepted:
        raise click.UsageError(
            "give LIST KEY [PATTERN...], or -r RESULTS (which --except needs)"
        )
    skips = skiplist.load(words[0], config=config)
    key, patterns = _key_and_patterns(skips, words[1:], bool(reason or issue))
    edited = skips.add(key, patterns, reason=reason, issue=issue)
    changes = _step(skips, edited)
    keys = skips.split_key(key)
    wanted = [
        skips.spell(skiplist.Addition(keys, p, reason or issue)).pattern
        for p in patterns
    ]
    new = {entry.pattern for entry in changes.added}
    changes.notes = tuple(f"{p} is there already" for p in wanted if p not in new)
    if not patterns:
        done = f"{'Would add' if diff else 'Added'} {key} as a file to run."
        return _finish(
            changes,
            diff,
            form,
            [f"{key} is there already." if edited is skips else done],
        )
    return _finish(changes, diff, form)


def _key_and_patterns(
    skips: SkipList, words: Sequence[str], has_reason: bool
) -> tuple[str, Sequence[str]]:
    """Whether the first word is a key depends on the list's shape."""
    first, levels = words[0], skips.shape.levels
    if not first or any(section.key == first for section in skips.sections):
        has_key = True
    elif (told := skips.document.starts_with_key(words)) is not None:
        has_key = told
    elif levels == ("reason",):
        has_key = not has_reason
    else:
        has_key = bool(levels) and (bool(skips.sections) or "::" not in first)
    return (first, words[1:]) if has_key else ("", words)


@click.command("remove")
@click.argument("reference", metavar="LIST")
@click.argument("patterns", metavar="[PATTERN]...", nargs=-1)
@arguments.config
@arguments.selectors
@editing
def remove_command(
    reference: str,
    patterns: tuple[str, ...],
    config: str | None,
    diff: bool,
    form: str,
    **options: Any,
) -> None:
    """Remove entries by exact pattern or by selector.

    Unlike prune, this asks for no evidence.

    \b
    Examples:
      skiplist remove skip_list_common.py test_to_sparse_xpu_float64
      skiplist remove skip_list_common.py --issue 4947 --diff
    """
    skips = skiplist.load(reference, config=config)
    entries = arguments.selected([skips], options)
    if patterns:
        entries = skips.find(list(patterns), entries, any_keys=bool(options["keys"]))
    if not entries:
        hint = (
            "; give a PATTERN, --key, --pattern or --issue" if entries is None else ""
        )
        raise EditError(f"nothing is selected{hint}", skips.path)
    _finish(_step(skips, skips.remove(entries)), diff, form)
    terminal.warn_unread([skips])


@click.command("rename")
@click.argument("old")
@click.argument("new")
@arguments.lists
@editing
def rename_command(
    old: str,
    new: str,
    references: tuple[str, ...],
    config: str | None,
    diff: bool,
    form: str,
) -> None:
    """Rename a key in every list that has it. If NEW is there, the sections merge.

    \b
    Example:
      skiplist rename test_nn.py nn/test_nn.py
    """
    lists = arguments.open_lists(references, config)
    before = project_of(lists)
    changes = Changes(before, before.rename(old, new, lists), lists)
    files = count(len(changes.after.changed), "file")
    _finish(
        changes,
        diff,
        form,
        [f"{'Would rename' if diff else 'Renamed'} {old} to {new} in {files}."],
    )


@click.command("init")
@click.argument("places", metavar="[DIR | FILE[:VARIABLE]]...", nargs=-1)
def init_command(places: tuple[str, ...]) -> None:
    """Write a skiplist.yaml for the lists that it finds.

    It looks in a folder, or in the modules named. An existing one is never overwritten.

    \b
    Examples:
      skiplist init test/xpu
      skiplist init test/run_test.py
    """
    proposal = skiplist.propose(*places)
    proposal.save()
    lines = [
        f"Wrote {shown(proposal.path)}:",
        "",
        *(f"  {x}" for x in proposal.text.splitlines()),
    ]
    lines += ["", *(f"Guessed {guess}" for guess in proposal.guesses)]
    first = "correct the guesses, delete the line `draft: true`, and " * bool(
        proposal.guesses
    )
    terminal.say(text.joined([*lines, f"Next: {first}run `skiplist lint`."]))
