"""Commands that weigh evidence: ``check``, ``prune`` and ``verify``."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.cli.arguments import Options, many
from skiplist.cli.retyping import labelled, retype
from skiplist.model.versions import split_label
from skiplist.reports import FORMATS
from skiplist.wording import printable

if TYPE_CHECKING:
    from skiplist import Changes, Report, Result, Results, SkipList


_SECONDS = click.FloatRange(0, min_open=True)
judging = arguments.together(
    arguments.selectors,
    many("--require", metavar="P", help="Need passes only on this platform. Repeats."),
    click.option(
        "--min-passes",
        type=click.IntRange(1),
        metavar="N",
        help="Passes needed of each test.  [default: 1, or 10 if it failed or is called flaky]",
    ),
    click.option(
        "--timeout",
        type=_SECONDS,
        metavar="SECONDS",
        help="A test's time limit; a pass over half of it does not count.  [default: 600]",
    ),
    click.option(
        "--complete",
        is_flag=True,
        help="The runs selected their tests by these patterns, or ran whole files.",
    ),
    click.option(
        "--issues",
        "states",
        metavar="FILE|gh:OWNER/REPO",
        callback=lambda _context, _option, path: (
            skiplist.IssueStates(path) if path else None
        ),
        help="The issues that reasons cite: a repository, or the output of "
        "`gh issue list --state all --json number,title,labels,state,url`.",
    ),
    click.option("-v", "--verbose", is_flag=True, help="Show every entry."),
    arguments.formats(*FORMATS["report"]),
)


def _policy(lists: list[SkipList], options: Options) -> Options:
    """The arguments that ``check`` and ``verify`` share."""
    shared = arguments.pick(options, "require min_passes timeout complete")
    return shared | {
        "entries": arguments.selected(lists, options),
        "issues": options["states"],
    }


def _check(lists: list[SkipList], results: Results, options: Options) -> Report:
    ages = options["form"] == "html"
    report = skiplist.check(lists, results, ages=ages, **_policy(lists, options))
    terminal.warn_unread(lists)
    return report


def _render(report: Report, options: Options, **more: Any) -> str:
    context = click.get_current_context()
    prunes = context.info_name == "prune" or options.get("prune") or options.get("diff")

    def command(name: str, **changes: Any) -> str:
        changes["form"] = None  # whoever copies it wants to read the answer
        if name == "again":
            name = "prune" if prunes else "check"
        if "sources" in options:  # verify has run, and its results are among these
            changes |= {"sources": options["sources"], "save": None}
        if label := changes.pop("label", ""):
            sources = options.get("sources") or context.params["sources"]
            changes["sources"] = tuple(labelled(source, label) for source in sources)
        if name == "verify":
            changes["prune"] = bool(prunes)
            # Unless another platform is due, --platform stays as typed, with its version.
            if changes["platform"] in ("", split_label(options.get("platform", ""))[0]):
                del changes["platform"]
        return retype(context, name, changes)

    return skiplist.render(
        report, options["form"], issues=options["states"], retype=command, **more
    )


def _refuse_draft(lists: list[SkipList]) -> None:
    """``prune`` would refuse it too, but only after the results are read or the tests run."""
    if draft := lists[0].project.draft:
        raise skiplist.ConfigError(draft)


def _show(report: Report, options: Options) -> int:
    text = _render(report, options, verbose=options["verbose"])
    terminal.show(text, options["form"])
    return int(bool(report.stale or report.dead))


def _prune(report: Report, options: Options, verbose: bool, **kinds: bool) -> Changes:
    diff = options["diff"]
    changes = skiplist.prune(report, **kinds)
    text = _render(report, options, changes=changes, verbose=verbose, applied=not diff)
    terminal.apply(changes, diff, options["form"], text)
    return changes


@click.command("check")
@arguments.lists_or_code
@arguments.results()
@judging
def check_command(lists: list[SkipList], sources: list[str], **options: Any) -> int:
    """Give each entry a verdict from results and the history. Exits 1 if one is stale or dead.

    \b
    Examples:
      skiplist check skip_list_common.py -r bmg=junit.xml
      skiplist check -r artifacts/ --format html > report.html
    """
    arguments.need_results(lists, sources)
    return _show(_check(lists, arguments.read(sources, lists), options), options)


@click.command("prune")
@arguments.lists_or_code
@arguments.results()
@click.option(
    "--unused",
    is_flag=True,
    help="Remove entries that are redundant or never applied. Needs no results.",
)
@click.option("--dead", is_flag=True, help="Also remove entries that match no test.")
@click.option(
    "--narrow",
    is_flag=True,
    help="Cut partial entries down to the tests and platforms that need them.",
)
@arguments.diff
@judging
def prune_command(lists: list[SkipList], sources: list[str], **options: Any) -> None:
    """Remove the entries whose tests pass again.

    \b
    Examples:
      skiplist prune skip_list_common.py -r bmg=junit.xml --diff
      skiplist prune -r artifacts/ --dead --narrow --format markdown > body.md
      skiplist prune --unused
    """
    _refuse_draft(lists)
    if options["unused"] and not (sources or options["dead"] or options["narrow"]):
        changes = skiplist.prune_unused(
            lists, entries=arguments.selected(lists, options)
        )
        terminal.finish(changes, options["diff"], options["form"])
        return
    arguments.need_results(lists, sources)
    # Narrowing has to see the other tests, so as not to start skipping them.
    results = arguments.read(sources, None if options["narrow"] else lists)
    report = _check(lists, results, options)
    _prune(report, options, **arguments.pick(options, "verbose dead narrow unused"))


class _PassesOn(click.Command):
    """Keeps what follows ``--`` apart from the lists."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        passed_on = args[cut + 1 :]
        try:
            rest = super().parse_args(ctx, args[:cut])
        except click.NoSuchOption as error:
            cause = f"{error.format_message()} Options for pytest go after `--`."
            raise click.UsageError(cause, ctx) from None
        ctx.params["pytest_args"] = passed_on
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PYTEST_ARGS]"]


@click.command("verify", cls=_PassesOn)
@arguments.lists_or_code
@click.option(
    "--platform", metavar="P[@VERSION]", default="", help="The platform that this is."
)
@click.option(
    "--repeat",
    type=click.IntRange(1),
    metavar="N",
    help="Run each test at least N times.",
)
@click.option(
    "-n",
    "--workers",
    type=click.IntRange(0),
    metavar="N",
    default=0,
    help="Use N xdist workers.",
)
@click.option(
    "--python",
    metavar="PATH",
    default=sys.executable,
    help="The interpreter that runs the suite.",
)
@click.option(
    "-o",
    "--save",
    metavar="FILE",
    help="Where results go.  [default: a new file in skiplist-results/]",
)
@click.option(
    "--no-confirm", is_flag=True, help="Do not run the files whole afterwards."
)
@click.option(
    "--confirm-timeout",
    type=_SECONDS,
    metavar="SECONDS",
    default=1800,
    help="The time for confirming one file.  [default: 1800]",
)
@click.option("--prune", is_flag=True, help="Remove the stale entries afterwards.")
@arguments.diff
@arguments.results()
@judging
def verify_command(lists: list[SkipList], sources: list[str], **options: Any) -> int:
    """Run the skipped tests here, then check.

    A test that hangs or crashes costs only its own result. Each file with entries that
    passed is then run whole, to confirm that it does without them.

    \b
    Examples:
      skiplist verify skip_list_common.py --issue 4947 --timeout 120
      skiplist verify --platform bmg -n 4 --prune -- -p no:randomly
    """
    prunes = options["prune"] or options["diff"]
    if prunes:
        _refuse_draft(lists)
    others = arguments.read(sources, lists)
    ours = _run(lists, others, options)
    saved = {result.source for result in ours}
    # The folder of the earlier results has the new file too.
    saved = {x for x in saved if x.rpartition("/")[0] not in ours.remembered}
    options["sources"] = (*sources, *ours.remembered, *saved)
    report = _check(lists, ours + others, options)
    if not prunes:
        return _show(report, options)
    changes = _prune(report, options, verbose=True)
    gone = () if options["diff"] else changes.removed
    return int(bool(report.dead or set(report.stale).difference(gone)))


def _run(lists: list[SkipList], others: Results, options: Options) -> Results:
    counter, saved_in = "[0/0]", ""

    def progress(done: int, total: int) -> None:
        nonlocal counter
        counter = f"[{done}/{total}]"
        show("Running", done, total)

    def on_note(text: str) -> None:
        print(printable(f"{counter} {text}"), file=sys.stderr)

    def on_result(result: Result) -> None:
        nonlocal saved_in
        saved_in = result.source
        if not sys.stderr.isatty() or result.outcome != "passed":
            on_note(f"{result.outcome} {result.test}")

    own = "confirm_timeout repeat workers python pytest_args save"
    given = _policy(lists, options) | arguments.pick(options, own)
    given |= {"progress": progress, "on_result": on_result, "on_note": on_note}
    given["platform"], given["version"] = split_label(options["platform"])
    with terminal.bar("tests") as show:
        try:
            confirm = not options["no_confirm"]
            return skiplist.verify(lists, results=others, confirm=confirm, **given)
        finally:
            if saved_in:
                print(f"Results are in {saved_in}; -r reads them.", file=sys.stderr)
