"""What git knows: a repository's root, and the dates of lines."""

from __future__ import annotations

import os
from pathlib import Path


def root(folder: Path) -> Path | None:
    """The root of the repository that holds a folder."""
    for candidate in (folder, *folder.parents):
        if os.path.exists(candidate / ".git"):
            return candidate
    return None


def line_dates(path: Path, data: bytes) -> dict[int, float]:
    """The committer date of each line of ``data``, the text of ``path``, where known.

    A line that is not committed dates from when the file was last written.
    """
    path = path.resolve()
    if root(path.parent) is None:
        return {}
    import subprocess

    # -w: a re-indented entry is not a new one. Root and shallow commits are boundaries.
    command = ["git", "-c", "blame.showRoot=false", "blame", "--incremental", "-w"]
    try:
        done = subprocess.run(
            [*command, "--contents", "-", "--", path.name],
            cwd=path.parent,
            input=data,
            capture_output=True,
            check=True,
        )
        written = path.stat().st_mtime
    except (OSError, subprocess.CalledProcessError):  # no git, or an untracked file
        return {}
    times: dict[bytes, float] = {}
    dates: dict[int, float] = {}
    commit, lines = b"", range(0)
    for line in done.stdout.split(b"\n"):
        word, _, rest = line.partition(b" ")
        if not commit and rest:
            _, first, size = map(int, rest.split())
            commit, lines = word, range(first, first + size)
        elif word == b"committer-time":
            times[commit] = float(rest) if commit.strip(b"0") else written
        elif word == b"boundary":
            del times[commit]
        elif word == b"filename":
            if commit in times:
                dates.update(dict.fromkeys(lines, times[commit]))
            commit = b""
    return dates
