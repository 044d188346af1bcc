"""What to do next: each step once, the most pressing first, with a command to copy."""

from __future__ import annotations

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from skiplist.judging.per_platform import Standing
from skiplist.judging.steps import STEPS, Step
from skiplist.reports.holds import Releases, Retype
from skiplist.wording import count, shown, some

if TYPE_CHECKING:
    from skiplist.judging.ruling import Ruling
    from skiplist.reports.review import Review

_CAUSES: dict[Step, str] = {
    "listing": "a GoogleTest listing may lack the tests of {}",
    "twin": "the passes of {} may be from another file of the same name",
    "device": "the runs for {} have no test for the platform's device",
    "fetch": "the passes of {} are older than this shallow clone",
    "order": "nothing shows that the passes of {} are later than the failures",
    "version": "the passes of {} have no version",
    "timeout": "the tests of {} took over half of the time limit",
    "confirm-timeout": "time ran out before the passes of {} were confirmed",
    "collect": "the file of {} gave no tests",
}
_MOST_REMOVALS = 10
_OPTIONS = {"keys": "key", "issues": "issue"}
_JUDGE = (
    "To have a kept entry judged, say in its reason what was wrong, or add its words to "
    "`reasons: {defect: [...]}` in skiplist.yaml."
)


class Advice(Struct, frozen=True):
    text: str
    command: str = ""
    is_override: bool = False
    """It removes a skip that may be needed, so no report opens with it."""


def bare(name: str, **options: object) -> str:
    """For a script, which has no command line to repeat."""
    words = ["skiplist", "prune" if name == "again" else name]
    for option, value in options.items():
        values = value if isinstance(value, tuple) else [value]
        for item in filter(None, values if option != "label" else ()):
            words += [] if option == "words" else [f"--{_OPTIONS.get(option, option)}"]
            words += [] if item is True else [str(item)]
    return shlex.join(words)


def next_step(ruling: Ruling, retype: Retype, releases: Releases) -> Advice:
    """What to do about one entry."""
    if ruling.is_held and ruling.step != "coverage":
        if releases.takes_require(ruling):
            return Advice("If the suite runs only where it passed:", releases.require())
        ((_, command),) = releases.removals([ruling])
        first = STEPS.get(ruling.step, "leave it")
        how = "remove it as it is:" if command else "delete it by hand."
        return Advice(f"{first[0].upper()}{first[1:]}. Or {how}", command)
    if step := STEPS.get(ruling.step):
        return Advice(f"{step[0].upper()}{step[1:]}.")
    match ruling.verdict:
        case "stale":
            return Advice("Remove it, with the other stale entries:", retype("prune"))
        case "dead":
            return Advice(
                "Correct it, or remove it with the other dead entries:",
                retype("prune", dead=True),
            )
        case "partial":
            return Advice(
                "Narrow it to the tests and platforms that need it:",
                retype("prune", narrow=True),
            )
        case "failing" | "flaky":
            return Advice("Fix its tests, then run `skiplist verify`.")
        case "kept" if not ruling.entry.keep:
            return Advice(_JUDGE)
        case "kept":
            return Advice("To have it judged, delete the mark `skiplist: keep`.")
    return Advice("Mend what is named above, then check again.")


class Adviser:
    def __init__(self, review: Review, retype: Retype) -> None:
        self._review, self._retype = review, retype
        self._gave_verify = False
        self.by_step: dict[Step, list[Ruling]] = defaultdict(list)
        for ruling in review.report._rulings:
            self.by_step[ruling.step].append(ruling)

    def steps(self) -> Iterator[list[Advice]]:
        review, report = self._review, self._review.report
        if draft := report._lists[0].project.draft:
            yield [Advice(f"Nothing is stale or dead while {draft}.")]
            return
        if found := self.by_step["coverage"]:
            yield self._coverage(found)
        for step, cause in _CAUSES.items():
            if found := self.by_step[step]:
                text = f"{cause.format(count(len(found), 'entry'))}; {STEPS[step]}."
                command = self._verify(found, step) if step == "twin" else ""
                yield [Advice(text[0].upper() + text[1:], command)]
        for platforms, number in _suggested_requires(report._rulings).items():
            text = f"{count(number, 'entry')} passed on the platform that the reason names."
            text += " If that is enough:"
            yield [Advice(text, self._retype("again", require=platforms))]
        if report.stale and not review.changes:
            stale = count(len(report.stale), "stale entry")
            yield [Advice(f"To remove the {stale}:", self._retype("prune"))]
        if found := self.by_step["verify"]:
            yield [self._lacking(found)]
        yield from self._held()
        rulings = report._rulings
        if rulings and all(j.verdict == "kept" and not j.entry.keep for j in rulings):
            yield [Advice(_JUDGE)]
        left = set(report.counts) - {j.verdict for j in review.removed}
        if "dead" in left:
            command = self._retype("prune", dead=True)
            yield [Advice("To remove the dead entries:", command)]
        if "partial" in left and not review.changes:
            command = self._retype("prune", narrow=True)
            yield [Advice("To narrow the partial entries:", command)]

    def _held(self) -> Iterator[list[Advice]]:
        """Yield the commands that free the entries which passed, and stay for what is said."""
        review = self._review
        releases, held = review.releases, review.held
        if placeable := list(filter(releases.takes_require, held)):
            text = f"{count(len(placeable), 'entry')} passed, but may be for other machines."
            if any(j.step == "unread" for j in placeable):
                text += " --issues gh:OWNER/REPO reads the issues that reasons cite."
            yield [
                Advice(
                    f"{text} If the suite runs only where they passed:",
                    releases.require(),
                )
            ]
        if found := self.by_step["elsewhere"]:
            text = f"{count(len(found), 'entry')} passed here, but may be needed on other machines"
            yield [Advice(f"{text}; {STEPS['elsewhere']}.")]
        removals = list(
            releases.removals(j for j in held if not releases.takes_require(j))
        )
        most = None if review.verbose else _MOST_REMOVALS
        for own, command in removals[:most]:
            entry = own[0].entry
            what = entry.pattern if len(own) == 1 else count(len(own), "entry")
            text = f"To remove {what} at {shown(entry.file)}:{entry.line} all the same"
            text += ":" if command else ", delete it by hand."
            yield [Advice(text, command, is_override=True)]
        if most and removals[most:]:
            yield [Advice("-v gives such a command for the others too.")]

    def _coverage(self, found: list[Ruling]) -> list[Advice]:
        lists = {skips._address: skips for skips in self._review.report._lists}
        places = dict.fromkeys((lists[j.entry.address], j.entry.keys) for j in found)
        keys = ((skips, skips._shape.key(own, "file")) for skips, own in places)
        files = [shown(skips._folder / key) for skips, key in keys if key]
        listing = " ".join(
            ["pytest --collect-only -q", *(files if len(files) < 4 else ["FILE..."])]
        )
        label = "".join(f"{name}=" for name in _platforms(found, "coverage")[:1])
        first = (
            f"{count(len(found), 'entry')} passed, but may also skip tests that the results do "
            f"not show. To finish, run them all{self._where(found, 'coverage')}:"
        )
        others = (
            f"Or add the output of `{listing}` as -r {label}FILE. Or, if the run selected by these "
            "patterns or ran whole files:"
        )
        return [
            Advice(first, self._verify(found, "coverage")),
            Advice(others, self._retype("again", complete=True)),
        ]

    def _lacking(self, found: list[Ruling]) -> Advice:
        silent = sum(map(self._review.is_silent, found))
        causes = []
        if silent:
            causes.append(
                f"{count(silent, 'entry')} {'has' if silent == 1 else 'have'} no results, as an "
                "ordinary run leaves out skipped tests"
            )
        if others := len(found) - silent:
            causes.append(
                f"{count(others, 'entry')} {'needs' if others == 1 else 'need'} more passes"
            )
        where = self._where(found, "verify")
        if command := self._verify(found, "verify"):
            return Advice(
                f"{'; '.join(causes)}. To get them, run this{where}:", command
            )
        return Advice(
            f"{'; '.join(causes)}. The first command gets those too, if run{where or ' again'}."
        )

    def _verify(self, found: list[Ruling], step: Step) -> str:
        if self._gave_verify:
            return ""
        self._gave_verify = True
        return self._retype("verify", platform=next(iter(_platforms(found, step)), ""))

    def _where(self, found: list[Ruling], step: Step) -> str:
        platforms = _platforms(found, step)
        each = ", with each one's own --platform" if platforms[1:] else ""
        return f" on {some(platforms, 4)}{each}" if platforms else ""


def _suggested_requires(rulings: Iterable[Ruling]) -> Counter[tuple[str, ...]]:
    """Count the unverified entries that passed on all the platforms which their reason names."""
    found: Counter[tuple[str, ...]] = Counter()
    for j in rulings:
        site = j.entry._site
        if j.verdict == "unverified" and not (j.doubt or (site and site.condition)):
            passing = {
                p for p, standing in j.standings.items() if p and _passes(standing)
            }
            if passing and not passing.issuperset(j.needs):
                named = tuple(
                    x.name for x in j.motive.platforms if x.name in j.standings
                )
                if named and passing.issuperset(named):
                    found[named] += 1
    return found


def _platforms(found: list[Ruling], step: Step) -> list[str]:
    lacking = (p for j in found for p in j.needs if p and j.standings[p].step == step)
    return list(dict.fromkeys(lacking))


def _passes(standing: Standing) -> bool:
    return standing.state == "passed" or standing.step == "coverage"
