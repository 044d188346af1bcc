"""Gathering all that is said about each entry: its reason, the names around it, and its issues."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from skiplist.model.entries import Entry, Heading
from skiplist.model.motives import PLAIN, Motive, Quote
from skiplist.project.lists import SkipList
from skiplist.project.selection import project_of
from skiplist.reasons.reader import Reader
from skiplist.system.issue_states import IssueStates
from skiplist.wording import clipped, some

_KEPT = Motive(Quote("a comment above it", "skiplist: keep"))
_LONGEST_HEADING = 3
"""In lines."""
_COMMENTED_OUT = re.compile(
    r"""(?m)["']\S+["'],?\s*(#|$)|(?=\S*(::|test_))\S+(\[.*)?\s*(#|$)"""
)


class Motives:
    """Tells why each entry of some lists is there. ``labels`` are those of the results."""

    def __init__(
        self,
        lists: Sequence[SkipList],
        labels: Iterable[str] = (),
        issues: IssueStates | None = None,
    ) -> None:
        project = project_of(lists)
        platforms = dict.fromkeys([*project.platforms, *labels])
        self._reader = Reader(project._config.reasons.by_meaning, platforms)
        self._issues = issues
        self._known: dict[object, Motive] = {}
        self.of_names = cache(self._read_names)
        self._borrowers: dict[Entry, list[Entry]] = defaultdict(list)
        self._from_above = cache(self._read_above)

    def fetch_issues(self, entries: Iterable[Entry]) -> None:
        """Get the issues that some entries cite in few requests, and not one by one."""
        if self._issues:
            reasons = {entry.reason for entry in entries}
            links = (link for text in reasons for link in self._reader.read(text).links)
            self._issues._fetch(map(_as_reference, links))

    def of(self, skips: SkipList, entry: Entry) -> Motive:
        return self._own(skips, entry) + self._from_above(skips).get(entry.line, PLAIN)

    def borrowers(self, skips: SkipList, entry: Entry) -> Sequence[Entry]:
        """Return the entries that its reason holds too, as with "same as above"."""
        self._from_above(skips)
        return self._borrowers.get(entry, ()) if self._borrowers else ()

    def _own(self, skips: SkipList, entry: Entry) -> Motive:
        site = entry._site
        comments, is_defect = (
            (site.comments, site.is_configured) if site else ("", False)
        )
        said = (
            entry.reason,
            entry._has_computed_reason,
            entry.issue,
            comments,
            is_defect,
        )
        if (motive := self._known.get((skips, said))) is None:
            title = skips._contents.titles.get(entry.issue)
            text, source = (
                (entry.reason, "its reason") if title is None else (title, "its issue")
            )
            motive = self._reader.read(text).motive(source, is_defect)
            motive += self._reader.read(comments).circumstances("a comment on its test")
            motive += self._of_own_issue(skips, entry.issue) + self.of_names(skips)
            motive += self._of_cited_issues(entry, is_defect)
            self._known[skips, said] = motive
        return motive

    def _read_above(self, skips: SkipList) -> dict[int, Motive]:
        """Return what the comments above its own reason say of the entry at each line."""
        found: dict[int, Motive] = defaultdict(lambda: PLAIN)
        for heading in skips._contents.headings:
            if (motive := self._of_heading(heading)) != PLAIN:
                for line in range(heading.first, heading.last + 1):
                    found[line] += motive
        passed_on = PLAIN
        for before, entry in pairwise(() if skips._contents.titles else skips.entries):
            if (entry.reason, entry.keys) != (before.reason, before.keys):
                lender = before
                if self._goes_on_from(before, entry):
                    passed_on += self._own(skips, before)
                    passed_on += _KEPT if before.keep else PLAIN
                else:
                    passed_on = PLAIN
            if passed_on != PLAIN:
                found[entry.line] += passed_on
                self._borrowers[lender].append(entry)
        return found

    def _of_heading(self, heading: Heading) -> Motive:
        """Like a name, it can only say a system or flaky. A long one describes the list."""
        if heading.keep or heading.text.count("\n") >= _LONGEST_HEADING:
            return _KEPT if heading.keep else PLAIN
        said = self._reader.read(heading.text).circumstances("a comment above it")
        return Motive(flaky=said.flaky, systems=said.systems)

    def _goes_on_from(self, before: Entry, entry: Entry) -> bool:
        """Whether its reason is "same as above", or only an entry that was commented out."""
        is_next = entry.line - before.line <= entry.reason.count("\n") + 2
        return self._reader.read(entry.reason).says_ditto or (
            is_next and bool(_COMMENTED_OUT.match(entry.reason))
        )

    def _read_names(self, skips: SkipList) -> Motive:
        name = self._reader.name
        motive = PLAIN
        for folder in skips._folders_in_project:
            motive += name(folder.name, "the name of its folder")
        if skips.path.is_absolute():
            motive += name(skips.path.stem, "the name of its file")
        return motive + name(skips.variable, "the name of its variable")

    def _of_own_issue(self, skips: SkipList, link: str) -> Motive:
        """The text above the rows often lists one machine's versions, so it can only say flaky."""
        if (preface := skips._contents.prefaces.get(link)) is None:
            return PLAIN
        labels = self._of_labels(
            skips._contents.labels.get(link, ()), "its issue", False
        )
        return labels + Motive(flaky=self._reader.read(preface).flaky("its issue"))

    def _of_labels(self, labels: Iterable[str], issue: str, is_defect: bool) -> Motive:
        """A label such as ``skipped_windows`` has to read as words."""
        motive = PLAIN
        for label in labels:
            reading = self._reader.read(label.replace("_", " "))
            motive += reading.motive(f"a label of {issue}", is_defect, is_label=True)
        return motive

    def _of_cited_issues(self, entry: Entry, is_defect: bool) -> Motive:
        reason, motive, unread = self._reader.read(entry.reason), PLAIN, []
        for link in reason.links:
            given = self._issues._find(_as_reference(link)) if self._issues else []
            if not any(issue.title for issue in given) and link != entry.issue:
                unread.append(clipped(link, 200))
            for issue in given:
                name, labels = (
                    f"#{issue.number}",
                    (label.name for label in issue.labels),
                )
                title = self._reader.read(issue.title or "")
                motive += title.motive(f"the title of {name}", is_defect)
                motive += self._of_labels(labels, name, is_defect)
        if entry._has_computed_reason:
            return motive + Motive(unread="its reason is computed")
        if unread and reason.is_only_filler:
            return motive + Motive(unread=f"its reason only cites {some(unread)}")
        return motive


def _as_reference(link: str) -> str:
    """Return ``#12`` for ``gh-12`` or ``issue 12``, and any other link as it is."""
    return re.sub(r"(?i)^(?:gh|issue|pr)[- #]?(?=\d)", "#", link)
