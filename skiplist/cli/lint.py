"""The ``lint`` command, which is also the pre-commit hook."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

import skiplist
from skiplist.cli import arguments, terminal
from skiplist.cli.arguments import many
from skiplist.reports import FORMATS
from skiplist.system import storage
from skiplist.wording import count, shown

if TYPE_CHECKING:
    from skiplist import SkipList


def _expand(references: Sequence[str]) -> Iterator[str]:
    """lintrunner passes its paths in a file, as ``@FILE``."""
    for reference in references:
        if reference.startswith("@") and not storage.absolute(reference).exists():
            paths = storage.read(storage.absolute(reference[1:]), 64 * storage.MIB)
            yield from filter(None, os.fsdecode(paths).splitlines())
        else:
            yield reference


@click.command("lint")
@arguments.references
@click.option("--fix", is_flag=True, help="Mend the findings marked [*].")
@arguments.diff
@many("--select", metavar="RULE", help="Turn a rule on.")
@many("--ignore", metavar="RULE", help="Turn a rule off.")
@click.option(
    "--accept",
    is_flag=True,
    help="Record today's findings in skiplist-baseline.json; report only new ones from now on.",
)
@click.option("--all", "show_all", is_flag=True, help="Report accepted findings too.")
@click.option(
    "--changed",
    is_flag=True,
    help="For hooks: add what these files break in other layers; pass over files with no list.",
)
@click.option(
    "--deleted",
    is_flag=True,
    help="For hooks: add what names a test file that the staged change deletes or renames.",
)
@arguments.formats(*FORMATS["findings"])
def lint_command(
    references: list[str], config: str | None, form: str, **options: Any
) -> int:
    """Find mistakes in the lists. Exits 1 if one remains, or a file was fixed.

    \b
    Examples:
      skiplist lint --fix
      skiplist lint --accept     # adopt the hook in a project with old findings
    """
    named = list(_expand(references))
    diff, accept, changed = options["diff"], options["accept"], options["changed"]
    rules = {
        kind: [name.strip() for value in options[kind] for name in value.split(",")]
        for kind in ("select", "ignore")
    }

    def load() -> list[SkipList]:
        if (references or options["deleted"]) and not named:
            return []
        return skiplist.load_all(
            named, config=config, every=True, lenient=changed, code=None
        )

    lists = load()
    fixed = (options["fix"] or diff) and _fix(lists, rules, diff, quiet=form != "text")
    if diff and form == "text":
        return int(fixed)
    if fixed and not diff:
        lists = load()
    findings = skiplist.lint(lists, **rules, related=changed)
    if options["deleted"]:
        left = skiplist.lint_deleted(**rules)
        places = {(f.file, f.line, f.rule) for f in left}
        findings = [
            f for f in findings if (f.file, f.line, f.rule) not in places
        ] + left
    if accept:
        files = ", ".join(map(shown, skiplist.accept(lists, findings))) or "no file"
        terminal.say(
            f"Accepted {count(len(findings), 'finding')} in {files}.",
            err=form != "text",
        )
    new = findings if options["show_all"] else skiplist.unaccepted(findings)
    terminal.show(skiplist.render(new, form), form)
    if form == "text" and not accept:
        seen = {(x.path, x.variable) for x in lists} | {
            (f.file, f.variable) for f in new
        }
        terminal.say(_summary(len(seen), new, len(findings) - len(new)))
        terminal.warn_unread(lists)
    # lintrunner takes any other status to mean that the linter itself broke.
    return int(form != "lintrunner" and bool(new or fixed))


def _fix(
    lists: list[SkipList], rules: dict[str, list[str]], diff: bool, quiet: bool
) -> bool:
    """Fix each project's lists. Returns whether any needed it."""
    projects: dict[object, list[SkipList]] = {}
    for skips in lists:
        projects.setdefault(skips.project.path, []).append(skips)
    every = [x for own in projects.values() if (x := skiplist.fix(own, **rules)).files]
    for changes in () if diff else every:
        changes.save()
    for changes in every:
        terminal.emit(changes.diff() if diff and not quiet else "")
        terminal.say(skiplist.render(changes, applied=not diff), err=diff or quiet)
    return bool(every)


def _summary(lists: int, findings: Sequence[skiplist.Finding], accepted: int) -> str:
    summary = f"{count(len(findings), 'finding') if findings else 'No findings'} in "
    summary += count(lists, "list")
    if fixable := sum(finding.fixable for finding in findings):
        summary += f"; --fix mends the {fixable:,} marked [*]"
    hidden = f" ({accepted:,} accepted; --all shows them)" if accepted else ""
    return f"{summary}{hidden}."
