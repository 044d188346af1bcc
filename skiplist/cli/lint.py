"""The ``lint`` command, which is also the pre-commit hook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.linting import baseline
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.reports.findings import FORMATS
from skiplist.system import storage
from skiplist.wording import count, shown


def _expand(references: Sequence[str]) -> Iterator[str]:
    """lintrunner passes its paths in a file, as ``@FILE``."""
    for reference in references:
        if reference.startswith("@") and not storage.absolute(reference).exists():
            paths = storage.read(storage.absolute(reference[1:]), 64 * storage.MIB)
            yield from filter(
                None, paths.decode("utf-8", "surrogateescape").splitlines()
            )
        else:
            yield reference


def _holds_lists(reference: str) -> bool:
    if not reference.endswith(".py"):
        return True
    return bool(Project().document(storage.absolute(reference)).variables())


def _names(values: Sequence[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


@click.command("lint")
@arguments.lists
@click.option("--fix", is_flag=True, help="Mend the findings marked [*].")
@arguments.diff
@click.option("--select", metavar="RULE", multiple=True, help="Turn a rule on.")
@click.option("--ignore", metavar="RULE", multiple=True, help="Turn a rule off.")
@click.option(
    "--accept",
    is_flag=True,
    help=f"Record today's findings in {baseline.NAME}; report only new ones from now on.",
)
@click.option("--all", "show_all", is_flag=True, help="Report accepted findings too.")
@click.option(
    "--changed",
    is_flag=True,
    help="For hooks: add what these files break in other layers; pass over files with no list.",
)
@arguments.formats(*FORMATS)
def lint_command(
    references: tuple[str, ...],
    config: str | None,
    fix: bool,
    diff: bool,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    accept: bool,
    show_all: bool,
    changed: bool,
    form: str,
) -> int:
    """Find mistakes in the lists. Exits 1 if one remains, or a file was fixed.

    \b
    Examples:
      skiplist lint --fix
      skiplist lint --accept     # adopt the hook in a project with old findings
    """
    named = [r for r in _expand(references) if not changed or _holds_lists(r)]
    lists = (
        arguments.open_lists(named, config, every=True)
        if named or not references
        else []
    )
    on, off = _names(select), _names(ignore)
    fixed = False
    if fix or diff:
        lists, fixed = _fix(lists, on, off, diff, quiet=form != "text")
        if diff and form == "text":
            return int(fixed)
    findings = skiplist.lint(lists, select=on, ignore=off, related=changed)
    if accept:
        files = ", ".join(map(shown, baseline.accept(lists, findings))) or "no file"
        terminal.say(
            f"Accepted {count(len(findings), 'finding')} in {files}.",
            err=form != "text",
        )
    new = findings if show_all else baseline.unaccepted(findings)
    (terminal.say if form == "text" else terminal.emit)(FORMATS[form](new))
    if form == "text" and not accept:
        terminal.say(_summary(len(lists), new, len(findings) - len(new)))
        terminal.warn_unread(lists)
    # lintrunner takes any other status to mean that the linter itself broke.
    return int(form != "lintrunner" and bool(new or fixed))


def _fix(
    lists: list[SkipList], on: list[str], off: list[str], diff: bool, quiet: bool
) -> tuple[list[SkipList], bool]:
    """The lists as they now are on disk, and whether any needed a fix."""
    from skiplist.reports import text

    projects: dict[object, list[SkipList]] = {}
    for skips in lists:
        projects.setdefault(skips.project.path, []).append(skips)
    every = [
        (skiplist.fix(group, select=on, ignore=off), group)
        for group in projects.values()
    ]
    documents = [document for changes, _ in every for document in changes.after.changed]
    if not diff:
        storage.save((d.path, d.loaded, d.data) for d in documents)
    for changes, _ in every:
        terminal.emit(changes.diff() if diff and not quiet else "")
        terminal.say(text.joined(text.changes(changes, not diff)), err=diff or quiet)
    current = [
        changes.after.current(skips) for changes, group in every for skips in group
    ]
    return lists if diff else current, bool(documents)


def _summary(lists: int, findings: Sequence[skiplist.Finding], accepted: int) -> str:
    summary = f"{count(len(findings), 'finding') if findings else 'No findings'} in "
    summary += count(lists, "list")
    if fixable := sum(finding.fixable for finding in findings):
        summary += f"; --fix mends the {fixable:,} marked [*]"
    return summary + (
        f" ({accepted:,} accepted; --all shows them)." if accepted else "."
    )
