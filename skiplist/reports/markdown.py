"""Markdown for a pull request or a job summary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from skiplist.judging.verdicts import Ruling
from skiplist.model.entries import Entry
from skiplist.reports.review import Review, grouped
from skiplist.wording import clipped, count, printable, shown

if TYPE_CHECKING:
    from skiplist.edits.changes import Changes

LIMIT = 65_536
"""The longest body that GitHub takes."""
_CLOSES = re.compile(r"(?i)(?<![^\W_])(?:f(?=ix)|c(?=los)|r(?=esolv))")
_REFERENCE = re.compile(r"(?i)(?<!&)#\d|\bGH-\d|https?://")


def plain(text: str, most: int = 400) -> str:
    """Text in which nothing is markup, a mention or a line break."""
    text = clipped(printable(" ".join(text.split())), most)
    markup = r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])"
    text = re.sub(markup, r"\\\g<0>", text.replace("&", "&amp;"))
    text = text.replace("<", "&lt;").replace(">", "&gt;").replace("@", "@&#8203;")
    return re.sub(r"^:", "&#58;", text)


def code(text: str) -> str:
    """A name in a table cell."""
    if re.fullmatch(r"[\w./:\[\]=, +-]{1,400}", text):
        return f"`{text}`"
    return plain(text)


def _prose(text: str) -> str:
    """Our own sentence, with code between backticks, and names that users chose."""
    parts = enumerate(text.split("`"))
    return " ".join(
        code(part) if n % 2 else plain(part, 1000) for n, part in parts if part.strip()
    )


def link(reference: str) -> str:
    if re.fullmatch(r"https?://[^\s<>|\\]{1,400}", reference):
        return f"<{reference}>"
    return reference if re.fullmatch(r"[\w./-]*#\d+", reference) else plain(reference)


def report(review: Review) -> str:
    head = [f"## Skip lists: {plain(review.headline)}", ""]
    head += [f"Read {plain(review.sources)}.", ""]
    for advice in (part for step in review.steps[:20] for part in step):
        head += [_prose(advice.text), ""]
        # Indented, so that nothing in it can end the block.
        if advice.command:
            head += [f"    {clipped(printable(advice.command), 2000)}", ""]
    head += [_prose(line) + "\n" for line in review.remarks()]
    return _fitted([*head, *_closable(review.closable)], _body(review))


def changes(made: Changes, applied: bool) -> str:
    sizes = {"removed": len(made.removed), "added": len(made.added)}
    told = [
        f"{count(n, 'entry')} {'' if applied else 'to be '}{x}"
        for x, n in sizes.items()
        if n
    ]
    head = [f"## Skip lists: {', '.join(told) or 'no entry changes'}", ""]
    head += [f"- {_prose(note)}" for note in made.notes[:100]]
    body = [*_table("Removed", made.removed, made), *_table("Added", made.added, made)]
    return _fitted([*head, *_closable(made.uncited_issues)], body)


def _closable(issues: Sequence[str]) -> Iterator[str]:
    if issues:
        yield from (
            "",
            "### Issues that can close",
            "",
            "No entry cites these any more:",
            "",
        )
        yield from (f"- {link(reference)}" for reference in issues[:100])
    if issues[100:]:
        yield f"- and {len(issues) - 100:,} more"


def _place(entry: Entry) -> str:
    key = code(entry.key) if entry.key and not entry.kind else ""
    return f"**{code(shown(entry.file))}** {key}"


def _table(title: str, entries: Sequence[Entry], made: Changes) -> Iterator[str]:
    if entries:
        yield from ("", f"### {title} ({len(entries):,})")
    for _, group in groupby(entries, lambda entry: (entry.file, entry.key)):
        own = list(group)
        yield from ("", _place(own[0]), "")
        yield from ("| Entry | Why |", "|---|---|")
        for entry in own:
            yield f"| {code(entry.pattern)} | {_prose(made._cause(entry)) or plain(entry.reason)} |"


def _fitted(head: list[str], body: Iterable[str]) -> str:
    text = "\n".join(map(_disarmed, head))[: LIMIT // 2] + "\n"
    lines = list(map(_disarmed, body))
    # Counted in bytes, which is never fewer than GitHub's characters.
    room = LIMIT - len(text.encode()) - 200
    for index, line in enumerate(lines):
        room -= len(line.encode()) + 1
        if room < 0:
            rest = sum(
                x.startswith("| ") and not x.startswith("| Entry")
                for x in lines[index:]
            )
            lines[index:] = [
                "",
                f"And {count(rest, 'more entry')}; the diff or `--format html` shows all.",
            ]
            break
    return text + "\n".join(lines)


def _disarmed(line: str) -> str:
    """GitHub closes the issue in "fixes #12" on merging, so such words are broken up."""
    last = max((found.start() for found in _REFERENCE.finditer(line)), default=0)
    return _CLOSES.sub(r"\g<0>&#8203;", line[:last]) + line[last:]


def _body(review: Review) -> Iterator[str]:
    gone = {j.entry for j in review.removed}
    yield from _section(
        review, "Removed" if review.applied else "To remove", review.removed
    )
    if review.changes:
        yield from _table("Added in their place", review.changes.added, review.changes)
    yield from _section(
        review, "Worth verifying: the issue is closed", review.worth_verifying
    )
    for verdict in review.report.counts:
        left = (j for j in review.having(verdict) if j.entry not in gone)
        found = [j for j in left if not review.is_silent(j)]
        yield from _section(review, verdict.capitalize(), found)


def _section(review: Review, title: str, rulings: Sequence[Ruling]) -> Iterator[str]:
    if rulings:
        yield from ("", f"### {title} ({len(rulings):,})")
    for group in grouped(rulings):
        first = group[0].entry
        yield from ("", _place(first))
        reason = first.reason
        for reference in first.issues:
            reason = reason.replace(reference, "")
        if first.reason:
            yield " ".join(["Reason:", *map(link, first.issues[:10]), plain(reason)])
        more = review.has_past
        yield from (
            "",
            "| Entry | Evidence |" + " Past |" * more,
            "|---|---|" + "---|" * more,
        )
        for j in group:
            yield (
                f"| {code(j.entry.pattern)} | {plain(j.cause)} |"
                + f" {plain(j.past)} |" * more
            )
