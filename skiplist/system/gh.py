"""Issues, through the ``gh`` command. It does the logging in, so no token passes through here."""

import os
import re
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from skiplist.errors import ReadError, SkipListError
from skiplist.model.entries import Entry
from skiplist.model.issues import Reference
from skiplist.system import storage
from skiplist.wording import clipped

TIMEOUT = 600
_FIELDS = "{number, title, body, labels: [.labels[] | {name}], html_url, created_at}"
# These would have gh colour or page what it prints.
_FOR_PEOPLE = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")


def open_issues(repository: str, labels: Iterable[str]) -> bytes:
    """The open issues that have any of these labels, as a JSON array."""
    found: dict[int, bytes] = {}
    for label in labels:  # several in one request would mean all of them
        # With the oldest first, an issue that is opened meanwhile does not shift the pages.
        query = f"labels={label}", "state=open", "direction=asc", "per_page=100"
        fields = (part for field in query for part in ("--raw-field", field))
        issues = f".[] | select(.pull_request == null) | {_FIELDS} | tojson"
        arguments = "--paginate", *fields, "--jq", issues
        for line in _api("GET", f"repos/{repository}/issues", *arguments).splitlines():
            found[_decoded(line).number] = line
    return b"[" + b",".join(found.values()) + b"]"


def body_of(repository: str, number: str) -> str:
    """An issue's text, if it can be written back as it is.

    gh respells control characters, such as an escape as ``^[``. Only the length shows that.
    """
    plain = "--include", "--header", "Accept-Encoding: identity"
    answer = _api("GET", f"repos/{repository}/issues/{number}", *plain)
    head, _, data = answer.partition(b"\r\n\r\n")
    if (size := re.search(rb"(?im)^content-length: *(\d+)", head)) and int(
        size[1]
    ) != len(data):
        raise SkipListError(
            "it holds control characters, such as a log's colour codes, which gh would "
            "respell; delete them there"
        )
    return _decoded(data).body or ""


def set_body(repository: str, number: str, body: str) -> None:
    """gh takes what it reads for ``@-`` as text, with no placeholder filled in."""
    _api(
        "PATCH",
        f"repos/{repository}/issues/{number}",
        "--field",
        "body=@-",
        data=body.encode(),
    )


class _Answer(Struct):
    number: int
    body: str | None


def _decoded(data: bytes) -> _Answer:
    try:
        return msgspec.json.decode(data, type=_Answer)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise SkipListError(f"gh did not give an issue: {error}") from None


def _api(method: str, endpoint: str, *arguments: str, data: bytes = b"") -> bytes:
    import subprocess

    command = ["gh", "api", "--method", method, endpoint, *arguments]
    env = {name: value for name, value in os.environ.items() if name not in _FOR_PEOPLE}
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, env=env, timeout=TIMEOUT
        )
    except OSError as error:
        cause = f"cannot run gh ({error.strerror}); install GitHub's command line"
        raise SkipListError(cause) from None
    except subprocess.TimeoutExpired:
        raise SkipListError(f"gh did not answer in {TIMEOUT} s") from None
    if done.returncode:
        message = " ".join(done.stderr.decode(errors="replace").split())
        raise SkipListError(f"gh failed: {clipped(message.removeprefix('gh: '), 500)}")
    return done.stdout


class _Issue(Struct):
    number: int
    state: str
    url: str = ""


class IssueStates:
    """The output of ``gh issue list --state all --json number,state,url``."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fspath(path)
        data = storage.read(storage.absolute(path), 256 * storage.MIB)
        try:
            issues = msgspec.json.decode(data.decode("utf-8-sig"), type=list[_Issue])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            command = "gh issue list --state all --json number,state,url"
            raise ReadError(f"not the output of `{command}`: {error}", path) from None
        homes = {issue.url.rpartition("/issues/")[0] for issue in issues} - {""}
        self._repository = homes.pop() if len(homes) == 1 else ""
        """The URL of the repository that they are all from."""
        self._closed = {
            issue.number: Reference.parse(issue.url) or Reference("", issue.number)
            for issue in issues
            if issue.state.lower() == "closed"
        }

    def __str__(self) -> str:
        """Its file as it was given, for the commands that reports suggest."""
        return self._path

    def closed(self, entry: Entry) -> tuple[str, ...]:
        """The entry's issues that are closed."""
        return tuple(link for link in entry.issues if self.is_closed(link))

    def is_closed(self, link: str) -> bool:
        ref = Reference.parse(link)
        closed = ref and self._closed.get(ref.number)
        return bool(ref and closed and closed.fits(ref))
