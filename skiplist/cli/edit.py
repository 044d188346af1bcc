"""Commands that edit as they are told: ``add``, ``remove``, ``rename`` and ``init``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.cli.arguments import many
from skiplist.cli.retyping import command_line
from skiplist.reports import text
from skiplist.wording import shown

if TYPE_CHECKING:
    from skiplist import SkipList


editing = arguments.together(arguments.diff, arguments.formats("text", "json"))


@click.command("add")
@click.argument("words", metavar="[LIST] [KEY] [PATTERN]...", nargs=-1)
@arguments.config
@click.option("--reason", default="", help="Why the tests are skipped.")
@click.option("--issue", metavar="URL", default="", help="The issue that tracks it.")
@arguments.results()
@many(
    "--except",
    "excepted",
    metavar="LIST",
    help="With -r: leave out what this list or skip issue covers. Repeats.",
)
@editing
def add_command(
    words: list[str], config: str | None, diff: bool, form: str, **options: Any
) -> None:
    """Add entries, or the tests that failed in -r or the history.

    With no PATTERN, KEY is added as a file to run. A flat list takes no KEY. With -r and
    no LIST, each failure goes to the narrowest list for the platforms where it fails.

    \b
    Examples:
      skiplist add skip_list_common.py test_nn.py test_conv_float16 --reason "Hangs on BMG"
      skiplist add -r bmg=junit.xml --issue https://github.com/org/repo/issues/12
    """
    sources, excepted = options.pop("sources"), options.pop("excepted")
    if sources and len(words) > 1:
        raise click.UsageError("with -r, name at most a LIST")
    lists = skiplist.load_all(words, config=config, code=None) if len(words) < 2 else []
    if sources or (lists and lists[0].project.history):
        options["excepting"] = excepted and skiplist.load_all(
            excepted, config=config, code=None
        )
        changes = skiplist.add_failures(lists, arguments.read(sources), **options)
    elif len(words) > 1 and not excepted:
        skips = skiplist.load(words[0], config=config)
        changes = skiplist.add(skips, *words[1:], **options)
    else:
        usage = "give LIST KEY [PATTERN...], or -r RESULTS (which --except needs)"
        raise click.UsageError(usage)
    terminal.finish(changes, diff, form)


@click.command("remove")
@click.argument("words", metavar="[LIST] [PATTERN]...", nargs=-1)
@arguments.config
@arguments.code
@arguments.selectors
@editing
def remove_command(
    words: list[str],
    config: str | None,
    code: list[str],
    diff: bool,
    form: str,
    **selectors: Any,
) -> None:
    """Remove entries by exact pattern or by selector.

    Unlike prune, this asks for no evidence. --code takes the place of LIST. With neither,
    the selectors apply to all that is configured.

    \b
    Examples:
      skiplist remove skip_list_common.py test_to_sparse_xpu_float64
      skiplist remove skip_list_common.py --issue 4947 --diff
    """
    if code or not words:
        lists, exact = skiplist.load_all(config=config, code=code), words
    else:
        lists, exact = skiplist.load_all(words[0], config=config, code=None), words[1:]
        # The files of a glob are one LIST, and the lists of a module are not.
        if len({skips.path for skips in lists}) != len(lists) or not lists:
            lists = [skiplist.load(words[0], config=config)]
    terminal.warn_unread(lists)  # first, as it may be why nothing is selected
    terminal.finish(skiplist.remove(lists, *exact, **selectors), diff, form)


@click.command("rename")
@click.argument("old")
@click.argument("new")
@arguments.lists
@editing
def rename_command(
    lists: list[SkipList], old: str, new: str, diff: bool, form: str
) -> None:
    """Rename a key in every list that has it. If NEW is there, the sections merge.

    \b
    Example:
      skiplist rename test_nn.py nn/test_nn.py
    """
    terminal.finish(skiplist.rename(lists, old, new), diff, form)


@click.command("init")
@click.argument("places", metavar="[DIR | FILE[:VARIABLE]]...", nargs=-1)
def init_command(places: tuple[str, ...]) -> None:
    """Write a skiplist.yaml for the lists that it finds.

    It looks in a folder, or in the files named. An existing one is never overwritten.

    \b
    Examples:
      skiplist init test/xpu
      skiplist init test/run_test.py
    """
    proposal = skiplist.propose(*places)
    proposal.save()
    lines = [f"Wrote {shown(proposal.path)}:", ""]
    lines += [f"  {line}" for line in proposal.text.splitlines()]
    lines += ["", *(f"Guessed {guess}" for guess in proposal.guesses)]
    first = "uncomment each list of skips, " * (not proposal.lists)
    first += "correct the guesses, delete the line `draft: true`, and "
    is_nearest = proposal.path.parent == Path.cwd()
    command = ["skiplist", "lint", *[shown(proposal.path)] * (not is_nearest)]
    lines.append(
        f"Next: {first if proposal.guesses else ''}run `{command_line(command)}`."
    )
    terminal.say(text.joined(lines))
