"""Some issues as one list. A row's category is its key, and ``dotted.Class::test`` its pattern."""

import re
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skiplist.errors import EditError, ReadError
from skiplist.formats.comments import marks_keep
from skiplist.formats.document import Document, Fates, Insertions, Variable
from skiplist.formats.issues import body
from skiplist.formats.issues.body import VARIABLE, Cases, Row, parse_row, row
from skiplist.model.entries import (
    Addition,
    Contents,
    Date,
    Entry,
    Keys,
    Unread,
)
from skiplist.model.ids import split
from skiplist.model.issues import Reference
from skiplist.model.shapes import Shape
from skiplist.wording import clipped

_NO_ROW = "is not a row, or a blank line above it has ended the cases"


class Issue(Struct, eq=False, dict=True):
    link: str
    """Its URL, or ``#123``. Empty for a text that does not say which issue it is."""
    title: str
    body: str
    start: int
    """Where its body starts in the file."""
    line: int
    labels: tuple[str, ...] | None = None
    created: float | None = None
    updated: float | None = None
    """When anything about it last changed, even by a comment."""

    @cached_property
    def cases(self) -> Cases:
        return body.read(self.body)

    @cached_property
    def subject(self) -> str:
        """Its title, or the first line where there is only its text."""
        if self.link:
            return self.title
        first = next(filter(None, self.cases.above), "")
        return clipped(first.lstrip("#\ufeff "), 200)

    @cached_property
    def reason(self) -> str:
        """Its title and labels."""
        labels = f"labels: {', '.join(self.labels)}" if self.labels else ""
        return _clean("\n".join(filter(None, (self.subject, labels, self.link))))

    @property
    def is_kept(self) -> bool:
        return any(map(marks_keep, (self.reason, *self.cases.above)))

    @property
    def platforms(self) -> tuple[str, ...]:
        """Those of its ``Platforms:`` lines, which PyTorch reads in any letter case."""
        names = ",".join(re.findall(r"(?m)^platforms:(.*)", self.body.lower())).split(
            ","
        )
        return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


class Issues(Document):
    """A subclass finds the issues in its kind of file, and writes text into their bodies."""

    shape = Shape(("label",), "id")
    has_reasons = is_layer = False
    is_plainly_a_list = True

    def __init__(self, path: Path, data: bytes, loaded: bytes | None = None) -> None:
        super().__init__(path, data, loaded)
        self.issues = self._issues()
        self._read: dict[Variable, tuple[Contents, list[tuple[Issue, Row | None]]]] = {}

    @abstractmethod
    def _issues(self) -> list[Issue]:
        """Those that are open."""

    @abstractmethod
    def _insert(self, insertions: dict[Issue, Insertions]) -> bytes: ...

    def _line(self, issue: Issue, index: int) -> int:
        return issue.line + index

    def variables(self) -> list[str]:
        return [VARIABLE]

    def contents(self, variable: Variable) -> Contents:
        if variable not in self._read:
            self._read[variable] = self._gather(list(self._having(variable.labels)))
        return self._read[variable][0]

    def _having(self, labels: tuple[str, ...]) -> Iterator[Issue]:
        wanted = set(map(str.lower, labels))
        for issue in self.issues:
            if wanted and issue.labels is None:
                cause = "`labels` is configured, but this file has none; use `gh issue list --json`"
                raise ReadError(f"{cause} with `labels` among the fields", self.path)
            if not wanted or wanted.intersection(map(str.lower, issue.labels or ())):
                yield issue

    def _gather(
        self, issues: list[Issue]
    ) -> tuple[Contents, list[tuple[Issue, Row | None]]]:
        entries, unread, titles = [], [], set()
        places: list[tuple[Issue, Row | None]] = []
        for issue in issues:
            reason, keep = issue.reason, issue.is_kept
            if title := re.fullmatch(
                r"DISABLED\s*(test\S*)\s*\((\S+)\)\s*", issue.title
            ):
                where = self.path, issue.line, (), _clean(f"{title[1]} ({title[2]})")
                entry = Entry(*where, reason, VARIABLE, keep=keep, issue=issue.link)
                entries.append(replace(entry, platforms=issue.platforms))
                titles.add(entries[-1])
                places.append((issue, None))
            for own in issue.cases.rows:
                line = self._line(issue, own.index)
                if own.case and not own.is_struck:
                    category, test = map(_clean, own.case)
                    at = self.path, line, (category,) if category else (), test
                    kept = keep or marks_keep(own.text)
                    entries.append(
                        Entry(*at, reason, VARIABLE, keep=kept, issue=issue.link)
                    )
                    places.append((issue, own))
                elif not own.is_struck:
                    unread.append(Unread(line, _clean(own.text), _NO_ROW))
        labels = {issue.link: issue.labels or () for issue in issues}
        contents = Contents(
            tuple(entries),
            unread=tuple(unread),
            rowless=frozenset(titles),
            labels=labels,
            titles={x.link: _clean(x.subject) for x in issues},
            prefaces={x.link: _clean("\n".join(x.cases.above)) for x in issues},
        )
        return contents, places

    def dates(self) -> Callable[[Entry], Date | None]:
        """A file is a copy of pages, so its history says nothing of its rows."""
        dates = {x.link: Date(x.created) for x in self.issues if x.created}
        return lambda entry: dates.get(entry.issue)

    def spell(self, addition: Addition) -> Addition:
        """Takes a whole row, its last two fields, or an id in any spelling."""
        keys, pattern = addition.keys, addition.pattern or ""
        issue = self._home_of(addition)
        category = keys[0] if keys else self._categories[issue]
        text = ",".join((*keys, pattern))
        case = parse_row(text) if "," in text or not category else None
        case = case or parse_row(f"{category},{text}" if not keys else "")
        if split(pattern)[0]:
            case = case or parse_row(row(category or body.DEFAULT_CATEGORY, pattern))
        if case is None:
            raise self._no_row(text)
        return Addition(
            case[:1] if case[0] else (), case[1], issue=issue.link if issue else ""
        )

    @cached_property
    def _categories(self) -> dict[Issue | None, str]:
        """The usual category of each issue, and under None of them all."""
        counts = {
            x: Counter(r.case[0] for r in x.cases.rows if r.case) for x in self.issues
        }
        every = Counter(
            category for own in counts.values() for category in own.elements()
        )
        usual = max(every, key=every.__getitem__, default=body.DEFAULT_CATEGORY)
        return {None: usual} | {
            x: max(n, key=n.__getitem__, default=usual) for x, n in counts.items()
        }

    def _home_of(self, addition: Addition) -> Issue | None:
        """The issue that a new row goes in: the only one, or that which ends its reason."""
        if len(self.issues) == 1 and not self.issues[0].link:
            return self.issues[0]
        wanted = Reference.parse(addition.issue or addition.reason.rpartition("\n")[2])
        own = self._by_number.get(wanted.number, ()) if wanted else ()
        fitting = {x.link: x for ref, x in own if wanted and ref.fits(wanted)}
        return fitting.popitem()[1] if len(fitting) == 1 else None

    @cached_property
    def _by_number(self) -> dict[int, list[tuple[Reference, Issue]]]:
        found = defaultdict(list)
        for issue in self.issues:
            if reference := Reference.parse(issue.link):
                found[reference.number].append((reference, issue))
        return found

    def starts_with_key(self, words: Sequence[str]) -> bool:
        is_test = "." in words[0] and words[0].count(",") != 1
        return len(words) > 1 and not is_test

    def _without(
        self, variable: Variable, indexes: set[int], fate: Fates
    ) -> tuple[bytes, set[Keys]]:
        entries = self.contents(variable).entries
        insertions: dict[Issue, Insertions] = defaultdict(list)
        for index in sorted(indexes):
            issue, own = self._read[variable][1][index]
            if own is None:
                cause = f"{entries[index].pattern!r} is the title of {issue.link}"
                raise EditError(
                    f"{cause}, and has no row to strike; close the issue", self.path
                )
            insertions[issue] += (own.end - len(own.text), "~~"), (own.end, "~~")
        return self._insert(insertions), set()

    def _with(self, variable: Variable, additions: list[Addition]) -> bytes:
        insertions: dict[Issue, Insertions] = defaultdict(list)
        counted = set(self._having(variable.labels))
        for addition in additions:
            text = body.written("".join(addition.keys), addition.pattern or "")
            if not text.isprintable() or text.startswith("~") or not parse_row(text):
                raise self._no_row(text)
            issue = self._home_of(addition)
            if not issue or issue not in counted:
                raise EditError("name one of its open issues with --issue", self.path)
            if (end := issue.cases.end) is None:
                raise EditError(
                    f"{issue.link} has no line that says 'Cases:'", self.path
                )
            newline = re.search(r"\r\n?|\n", issue.body)
            insertions[issue].append((end, (newline[0] if newline else "\n") + text))
        return self._insert(insertions)

    def _no_row(self, text: str) -> EditError:
        return EditError(f"{text!r} is not a row of category,Class,test", self.path)


def _clean(text: str) -> str:
    """Without the bytes that are not UTF-8, which a body keeps so as to write them back."""
    return (
        text
        if text.isascii()
        else text.encode(errors="surrogateescape").decode(errors="replace")
    )
