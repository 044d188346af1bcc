"""Issues as JSON, as ``gh issue list`` or GitHub's REST API gives them. Edited in place."""

import json
import re
from datetime import datetime
from itertools import islice

import msgspec
from msgspec import Raw, Struct

from skiplist.errors import ReadError
from skiplist.formats.document import Insertions, OtherKind, inserted
from skiplist.formats.issues.document import Issue, Issues
from skiplist.system.gh import Label

COMMAND = "gh issue list --json number,title,body,labels,state,url,createdAt"
# One character of a JSON string. Two escapes make one that is past U+FFFF.
_CHARACTER = re.compile(r"(?is)\\ud[89ab]..\\u....|\\u....|\\.|.")


class _Item(Struct):
    number: int
    title: str
    body: Raw
    labels: list[Label] | None = None
    state: str = "open"
    url: str = ""
    createdAt: datetime | None = None
    # The REST API's spelling. It lists pull requests among the issues.
    html_url: str = ""
    created_at: datetime | None = None
    updated_at: datetime | None = None
    pull_request: object = None


class IssueListing(Issues):
    @staticmethod
    def claims(suffix: str, data: bytes) -> bool:
        return suffix == ".json"

    def _issues(self) -> list[Issue]:
        try:
            self._text = self.data.decode()
            return self._decode()
        except msgspec.ValidationError as error:
            raise OtherKind(
                f"JSON, but not the output of `{COMMAND}` ({error})", self.path
            ) from None
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise ReadError(
                f"invalid JSON ({error}): not disabled tests, and not the output of `{COMMAND}`",
                self.path,
            ) from None

    def _decode(self) -> list[Issue]:
        issues, text, end, line = [], self._text, 0, 1
        self._bodies: dict[Issue, str] = {}
        """Each as it is written in the file."""
        for raw in msgspec.json.decode(text.removeprefix("\ufeff"), type=list[Raw]):
            item, source = msgspec.json.decode(raw, type=_Item), bytes(raw).decode()
            written = bytes(item.body).decode()
            body = msgspec.json.decode(written, type=str | None)
            keys = (key.end() for key in re.finditer(r'"body"\s*:\s*', source))
            start = text.index(source, end)
            at = start + next((x for x in keys if source.startswith(written, x)), 0)
            own_line = line + text.count("\n", end, at)
            line, end = (
                own_line + text.count("\n", at, start + len(source)),
                start + len(source),
            )
            if item.state.lower() == "open" and item.pull_request is None:
                link, created = (
                    item.html_url or item.url,
                    item.createdAt or item.created_at,
                )
                issue = Issue(
                    link or f"#{item.number}", item.title, body or "", at, own_line
                )
                issue.created = created.timestamp() if created else None
                issue.updated = item.updated_at.timestamp() if item.updated_at else None
                if item.labels is not None:
                    issue.labels = tuple(label.name for label in item.labels)
                issues.append(issue)
                self._bodies[issue] = written
        return issues

    def _line(self, issue: Issue, index: int) -> int:
        return issue.line

    def _insert(self, insertions: dict[Issue, Insertions]) -> bytes:
        every = []
        for issue in filter(insertions.__contains__, self.issues):
            # The first is the opening quote.
            characters = _CHARACTER.finditer(self._bodies[issue])
            ends = [x.end() for x in islice(characters, insertions[issue][-1][0] + 1)]
            every += [
                (issue.start + ends[at], json.dumps(new)[1:-1])
                for at, new in insertions[issue]
            ]
        return inserted(self._text, every).encode()
