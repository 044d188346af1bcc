"""What the HTML report's script is given.

Most entries share their reason, and many their evidence. So each such value is written
once, in ``shared``, and an entry holds its place there.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from pathlib import Path

from skiplist.judging.evidence import Sighting
from skiplist.judging.per_platform import Standing
from skiplist.judging.ruling import Ruling
from skiplist.model import versions
from skiplist.model.entries import LINK, Entry, links
from skiplist.model.issues import NUMBERED, topic
from skiplist.model.results import FAILURES, Run
from skiplist.project.selection import keys_of, selecting
from skiplist.reports.advice import next_step
from skiplist.reports.review import Review, home
from skiplist.system import git
from skiplist.wording import clipped, first_line, printable, shown, some

_DAY = 86_400
_PASSED, _FAILED, _NEITHER = 1, 2, 4
_MARKS = " pfmspfm"
"""For each sum of those. A night with passes and failures is mixed."""
Night = tuple[str, str]
"""The day of a run, and its version. Either may be unknown."""


class PageData:
    def __init__(self, review: Review) -> None:
        self._review, self._now = review, time.time()
        self._shared: dict[Hashable, int] = {}
        self._keys = keys_of(review.report._lists)
        self._removed = {j.entry: j.cause for j in review.removed}
        self._shown, self._retype = cache(shown), cache(review.retype)
        self._repository = cache(self._find_repository)
        self._abouts: dict[object, int] = {}
        self._runs = [r for r in review.report._results._runs if not r.lists_only]
        self._axes = cache(self._axis)
        rulings = review.report._rulings
        told = {p for j in rulings for p, s in j.standings.items() if _tells(s)}
        self.platforms = [p for p in review.platforms if p in told]
        self.silent = [p for p in review.platforms if p and p not in told]
        """The platforms with no results for any entry."""

    def values(self) -> dict[str, object]:
        report = self._review.report
        entries = list(map(self._entry, report._rulings))
        return {
            "entries": entries,
            "shared": list(self._shared),
            "nights": {p: self._axes(p)[0] for p in self.platforms},
            "verdicts": list(report.counts),
            "applied": self._review.applied,
            "numbered": NUMBERED,
        }

    def _share(self, *value: Hashable) -> int:
        return self._shared.setdefault(value, len(self._shared))

    def _entry(self, j: Ruling) -> list[object]:
        entry, advice = j.entry, next_step(j, self._retype, self._review.releases)
        is_removed = entry in self._removed
        tags = (
            j.verdict,
            *["removed"] * is_removed,
            *["closed"] * bool(self._review.closed(j)),
        )
        step = ("", "") if is_removed else (advice.text, advice.command)
        cause = self._removed.get(entry, j.cause)
        standings = [self._standing(p, s) for p, s in j.standings.items() if _tells(s)]
        needs = () if j.verdict == "kept" else j.needs
        lacking = (p for p in needs if p and not _tells(j.standings[p]))
        # Most causes only join what is said of each platform.
        is_apart = bool(j.doubt or j.verdict == "kept" or j.is_held or j.on_trust)
        is_apart = is_apart or cause != j.cause or not standings
        verdict = self._share(tags, cause, is_apart, *step, some(lacking, 12))
        about = self._about(entry)
        return [
            printable(entry.pattern),
            entry.line,
            about,
            verdict,
            self._age(j),
            standings,
        ]

    def _about(self, entry: Entry) -> int:
        """Where an entry is written, and why."""
        own = (
            entry.file,
            home(entry),
            entry.reason,
            entry.issue,
            entry.guard,
            entry.code,
        )
        if own not in self._abouts:
            keys = (key for key in selecting(entry.key) if key and key in self._keys)
            urls = {link: self.url(link, entry.file) for link in links(entry.reason)}
            parts = re.split(f"({LINK})", entry.reason)
            self._abouts[own] = self._share(
                self._shown(entry.file),
                tuple(map(printable, tuple(keys) or [home(entry)])),
                tuple((part, urls.get(part, "")) for part in parts if part),
                tuple(self._issue(link, entry.file) for link in entry.issues),
                " and ".join(entry.guard),
                entry.code,
            )
        return self._abouts[own]

    def _issue(self, link: str, file: Path) -> tuple[str, str, str, bool]:
        states = self._review.issues
        return (
            link,
            topic(link),
            self.url(link, file),
            bool(states and states.is_closed(link)),
        )

    def url(self, link: str, file: Path) -> str:
        """Where a reference in this file leads, if that is known."""
        if found := re.fullmatch(r"([\w.-]+/[\w.-]+)?#(\d+)", link):
            home = (
                f"https://github.com/{found[1]}"
                if found[1]
                else self._repository(file.parent)
            )
            link = f"{home}/issues/{found[2]}"
        return link if link.startswith(("https://", "http://")) else ""

    def _find_repository(self, folder: Path) -> str:
        states = self._review.issues
        return (states._repository if states else "") or git.github_url(folder)

    def _age(self, j: Ruling) -> int:
        """Its days, and what to know of them."""
        if j.date:
            days = int(max(self._now - j.date.time, 0) // _DAY)
            return self._share(days, "this clone is shallow" * j.date.is_shallow)
        if not self._review.report._has_ages:
            return self._share(None, "`check` was not given ages=True")
        return self._share(
            None, "its issue has no date" if j.entry.issue else "its file is not in git"
        )

    def _standing(self, platform: str, standing: Standing) -> int:
        seen = standing.sightings
        by_test: dict[str, list[Sighting]] = {
            s.test: [] for s in seen if s.outcome in FAILURES
        }
        for sighting in seen if by_test else ():
            by_test.get(sighting.test, []).append(sighting)
        tests = tuple(
            (
                own[0].record.test,
                test in standing.passed,
                _errors(own),
                self._strip(platform, own),
            )
            for test, own in by_test.items()
        )
        sources = some(
            dict.fromkeys(s.runs[-1].origin or s.runs[-1].source for s in seen)
        )
        facts = standing.state, standing.detail, standing.past, sources
        return self._share(platform, *facts, self._strip(platform, seen), tests)

    def _axis(self, platform: str) -> tuple[list[str], dict[Run, int]]:
        """A platform's nights, from the oldest, and the place of each run among them."""
        nights = {run: _night(run) for run in self._runs if run.platform == platform}
        order = sorted(set(nights.values()), key=_by_time)
        places = {night: index for index, night in enumerate(order)}
        names = [
            f"{day} ({x})" if day and x else day or x or "undated" for day, x in order
        ]
        return names, {run: places[night] for run, night in nights.items()}

    def _strip(self, platform: str, sightings: Iterable[Sighting]) -> str:
        """A mark for each night, if there are several."""
        names, places = self._axes(platform)
        if len(names) < 2:
            return ""
        sums: dict[int | None, int] = defaultdict(int)
        for s in sightings:
            mark = (
                _FAILED
                if s.outcome in FAILURES
                else _PASSED
                if s.outcome == "passed"
                else _NEITHER
            )
            for run in s.runs:
                sums[places.get(run)] |= mark
        return "".join([_MARKS[sums.get(n, 0)] for n in range(len(names))])


def _tells(standing: Standing) -> bool:
    return standing.state != "no results"


def _errors(sightings: Sequence[Sighting]) -> tuple[tuple[str, str, int], ...]:
    """Each way in which a test failed, the latest first, and how often."""
    found: Counter[tuple[str, str]] = Counter()
    for s in sorted(sightings, key=lambda s: -max(run.time or 0 for run in s.runs)):
        if s.outcome in FAILURES:
            what = "passed only on a rerun" if s.outcome == "flaky" else s.outcome
            found[what, clipped(first_line(s.record.message), 1000)] += len(s.runs)
    return tuple((*error, times) for error, times in found.items())


def _night(run: Run) -> Night:
    day = time.strftime("%Y-%m-%d", time.gmtime(max(run.time, 0))) if run.time else ""
    return day, run.version


def _by_time(night: Night) -> tuple[object, ...]:
    version = versions.parse(night[1])
    return night[0], bool(version), version or "", night[1]
