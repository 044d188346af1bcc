"""Issues, through the ``gh`` command. It does the logging in, so no token passes through here."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

import msgspec
from msgspec import Struct

from skiplist.errors import ReadError, SkipListError
from skiplist.wording import clipped

TIMEOUT = 600
_FIELDS = "{number, title, body, labels: [.labels[] | {name}], html_url, created_at, updated_at}"
# These would have gh colour or page what it prints.
_FOR_PEOPLE = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")
_BATCH = 100
# The two kinds of `state` are of different types, so they cannot share a name in the answer.
_DESCRIPTION = """
fragment described on IssueOrPullRequest {
  ... on Issue { number title url state lastEditedAt labels(first: 100) { nodes { name } } }
  ... on PullRequest {
    number title url pullState: state lastEditedAt labels(first: 100) { nodes { name } }
  }
}
"""


class Label(Struct):
    name: str


class Description(Struct):
    """An issue or a pull request without its text, with the names that gh gives its fields."""

    number: int
    state: str
    url: str = ""
    title: str | None = None
    labels: list[Label] = []
    lastEditedAt: datetime | None = None


def repository_in(source: str) -> str:
    """Return ``OWNER/REPO`` for ``gh:OWNER/REPO``."""
    repository = source.partition(":")[2]
    if not re.fullmatch(r"\w[\w.-]*/(?!\.+$)[\w.-]+", repository, re.ASCII):
        raise ReadError("name a repository as gh:OWNER/REPO", source)
    return repository


def describe(repository: str, numbers: Iterable[int]) -> list[Description]:
    """Fetch some issues, a hundred in each request. A number that none has is left out."""
    owner, _, name = repository.partition("/")
    wanted = sorted({number for number in numbers if 0 < number < 2**31})
    found = []
    for start in range(0, len(wanted), _BATCH):
        fields = " ".join(
            f"n{number}: issueOrPullRequest(number: {number}) {{ ...described }}"
            for number in wanted[start : start + _BATCH]
        )
        query = (
            f'query {{ repository(owner: "{owner}", name: "{name}") {{ {fields} }} }}'
        )
        found += _descriptions(_graphql(query + _DESCRIPTION))
    return found


def _graphql(query: str) -> bytes:
    """gh fails if any part of an answer is an error, and prints the answer all the same."""
    try:
        return _api("POST", "graphql", "--field", "query=@-", data=query.encode())
    except _Failed as failure:
        with suppress(ValueError, TypeError, KeyError, msgspec.DecodeError):
            answer = msgspec.json.decode(failure.output)
            kinds = {error["type"] for error in answer["errors"]}
            if answer["data"]["repository"] and kinds == {"NOT_FOUND"}:
                return failure.output
        raise


def _descriptions(answer: bytes) -> list[Description]:
    try:
        items = filter(None, msgspec.json.decode(answer)["data"]["repository"].values())
        flat = (
            {"state": x.get("pullState"), **x, "labels": x["labels"]["nodes"]}
            for x in items
        )
        return msgspec.convert(list(flat), list[Description])
    except (msgspec.DecodeError, TypeError, KeyError, AttributeError) as error:
        raise SkipListError(f"gh did not give the issues: {error}") from None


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


def body_of(repository: str, number: int) -> str:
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


def set_body(repository: str, number: int, body: str) -> None:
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


class _Failed(SkipListError):
    """gh has exited with an error."""

    output = b""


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
        failure = _Failed(f"gh failed: {clipped(message.removeprefix('gh: '), 500)}")
        failure.output = done.stdout
        raise failure
    return done.stdout
