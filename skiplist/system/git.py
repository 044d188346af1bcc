"""What git knows: a repository's root, and the dates of lines."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist.errors import ReadError
from skiplist.model.entries import Date

if TYPE_CHECKING:
    from subprocess import CompletedProcess


def root(folder: Path) -> Path | None:
    """The root of the repository that holds a folder."""
    for candidate in (folder, *folder.parents):
        if os.path.exists(candidate / ".git"):
            return candidate
    return None


def line_dates(path: Path, data: bytes) -> dict[int, Date]:
    """The committer date of each line of ``data``, the text of ``path``, if it is tracked.

    A line that is not committed dates from when the file was last written.
    """
    path = path.resolve()
    if root(path.parent) is None:
        return {}
    # -w: a re-indented entry is not a new one. A first commit shows as a boundary.
    blame = (
        "-c",
        "blame.showRoot=false",
        "blame",
        "--incremental",
        "-w",
        "--contents",
        "-",
    )
    done = _git(path, *blame, "--", path.name, data=data)
    if done.returncode:
        tracked = "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path.name
        has_commit = "rev-parse", "--quiet", "--verify", "HEAD"
        if any(
            _git(path, *question).returncode == 1 for question in (tracked, has_commit)
        ):
            return {}
        raise _undatable(path, done.stderr.decode(errors="replace"))
    is_shallow = b"\nboundary\n" in done.stdout and (
        _git(path, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true"
    )
    commits: dict[bytes, Date] = {}
    dates: dict[int, Date] = {}
    commit, lines = b"", range(0)
    for line in done.stdout.split(b"\n"):
        word, _, rest = line.partition(b" ")
        if not commit and rest:
            _, first, size = map(int, rest.split())
            commit, lines = word, range(first, first + size)
        elif word == b"committer-time":
            commits[commit] = Date(
                float(rest) if commit.strip(b"0") else path.stat().st_mtime
            )
        elif word == b"boundary":
            commits[commit] = Date(commits[commit].time, is_shallow)
        elif word == b"filename":
            dates.update(dict.fromkeys(lines, commits[commit]))
            commit = b""
    return dates


def _git(path: Path, *arguments: str, data: bytes = b"") -> CompletedProcess[bytes]:
    import subprocess

    try:
        return subprocess.run(
            ["git", *arguments], cwd=path.parent, input=data, capture_output=True
        )
    except OSError as error:
        raise _undatable(path, f"cannot run git: {error.strerror}") from None


def _undatable(path: Path, message: str) -> ReadError:
    cause = (
        "`git blame` failed, and without dates a pass from before an entry would count"
    )
    return ReadError(f"{cause}: {' '.join(message.split())}", path)
