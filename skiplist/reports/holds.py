"""The commands that free an entry which its reason holds, with no test run again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from skiplist.judging.report import Report
from skiplist.judging.ruling import Ruling
from skiplist.model.entries import Entry
from skiplist.project.lists import SkipList
from skiplist.wording import shown

Retype = Callable[..., str]
"""(a command's name, or ``again``; options by name) -> the command line."""

HERE = "here"
"""The label to suggest for results that have none."""
_FREED_BY_REQUIRE = ("siblings", "label", "place", "unread")


class Releases:
    def __init__(self, report: Report, retype: Retype) -> None:
        self._retype = retype
        self._lists = {skips._address: skips for skips in report._lists}
        self._namesakes: dict[SkipList, Counter[object]] = {}
        # --require would free a site with a condition too, and one pass says little of that.
        self._may_require = not any(x.step == "elsewhere" for x in report._rulings)
        runs = [
            run for run in report._results._runs if run.platform or not run.lists_only
        ]
        self._labels = tuple(dict.fromkeys(run.platform for run in runs))
        if "" in self._labels:
            can_label = not any(run.origin or run.artifact == "-" for run in runs)
            self._may_require &= can_label and len(self._labels) == 1

    def takes_require(self, ruling: Ruling) -> bool:
        return self._may_require and ruling.step in _FREED_BY_REQUIRE

    def require(self) -> str:
        """Return the ``prune`` that says that the suite runs where these results are from."""
        if self._labels == ("",):
            return self._retype("prune", require=(HERE,), label=HERE)
        return self._retype("prune", require=self._labels)

    def removals(self, rulings: Iterable[Ruling]) -> Iterator[tuple[list[Ruling], str]]:
        """Yield the entries of each key and reason, with the ``remove`` for just those.

        The command is empty where it would take another entry too, or cannot name these.
        """
        groups: dict[object, list[Ruling]] = defaultdict(list)
        for ruling in rulings:
            entry = ruling.entry
            place = entry.address, entry.key, entry.issue, entry.reason
            groups[place, self._can_name(entry)].append(ruling)
        for own in groups.values():
            entries = [ruling.entry for ruling in own]
            yield own, self._remove(entries) if self._can_name(entries[0]) else ""

    def _can_name(self, entry: Entry) -> bool:
        skips = self._lists[entry.address]
        if skips not in self._namesakes:
            identities = {x.identity: x for x in skips.entries}
            self._namesakes[skips] = Counter(map(_name, identities.values()))
        is_alone = self._namesakes[skips][_name(entry)] == 1
        is_fixed = entry in skips._contents.rowless or entry.pattern.startswith("-")
        return is_alone and not is_fixed

    def _remove(self, entries: Sequence[Entry]) -> str:
        first, skips = entries[0], self._lists[entries[0].address]
        words = list(dict.fromkeys(entry.pattern for entry in entries))
        if not skips.is_code:
            has_others = len(skips._document.variables()) > 1
            path = (
                shown(skips.path) if skips.path.is_absolute() else skips.path.as_posix()
            )
            words.insert(
                0, skips.name or (f"{path}:{skips.variable}" if has_others else path)
            )
        return self._retype(
            "remove",
            words=tuple(words),
            code=(shown(skips.path),) if skips.is_code else (),
            keys=(first.key,) if first.key and not skips.is_code else (),
            issues=(first.issue,) if first.issue else (),
            patterns=(),
        )


def _name(entry: Entry) -> tuple[str, str, str]:
    """Return what ``remove`` can tell an entry by."""
    return entry.key, entry.pattern, entry.issue
