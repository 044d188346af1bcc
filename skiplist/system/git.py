"""What git knows: a repository's root, its files, and the dates of lines."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist.errors import ReadError
from skiplist.model.entries import Date

if TYPE_CHECKING:
    from subprocess import CompletedProcess


# A stretch of lines. The first one of each commit comes with that commit's facts.
_BLAMED = re.compile(rb"(?ms)^(\w+) \d+ (\d+) (\d+)$(.*?)^filename ")
_GITHUB = re.compile(
    r"(?:^|[@/])github\.com(?::\d+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$"
)
_MOST_MOVES = 10


def root(folder: Path) -> Path | None:
    """The root of the repository that holds a folder."""
    places = folder, *folder.parents
    return next((place for place in places if os.path.exists(place / ".git")), None)


def github_url(folder: Path) -> str:
    """The repository on GitHub that a folder is from. A fork's issues are upstream."""
    if top := root(folder):
        with suppress(ReadError):  # git is not installed
            for remote in ("upstream", "origin"):
                url = _git(top / ".git", f"config --get remote.{remote}.url").stdout
                if found := _GITHUB.search(os.fsdecode(url).strip()):
                    return f"https://github.com/{found[1]}"
    return ""


def line_dates(path: Path, data: bytes) -> dict[int, Date]:
    """The committer date of each line of ``data``, the text of ``path``, if it is tracked.

    A line that is not committed dates from when the file was last written.
    """
    path = path.resolve()
    if root(path.parent) is None:
        return {}
    # With -w, indenting an entry anew does not make it new.
    blame = "-c blame.showRoot=false blame --incremental -w --contents - --"
    done = _git(path, blame, path.name, data=data)
    if done.returncode:
        # People set blame.ignoreRevsFile for all their repositories, and few have that file.
        blame = blame.replace("--incremental", "--no-ignore-revs-file --incremental")
        done = _git(path, blame, path.name, data=data)
    if done.returncode:
        tracked = _git(
            path, "--literal-pathspecs ls-files --error-unmatch --", path.name
        )
        has_commit = _git(path, "rev-parse --quiet --verify HEAD")
        if 1 in (tracked.returncode, has_commit.returncode):
            return {}
        raise _undatable(path, done.stderr.decode(errors="replace"))

    # A boundary is the first commit, either of the history or of a shallow clone.
    is_shallow = b"\nboundary\n" in done.stdout and (
        _git(path, "rev-parse --is-shallow-repository").stdout.strip() == b"true"
    )
    commits: dict[bytes, Date] = {}
    dates: dict[int, Date] = {}
    for commit, first, size, facts in _BLAMED.findall(done.stdout):
        if stamp := re.search(rb"(?m)^committer-time (.*)", facts):
            time = float(stamp[1]) if commit.strip(b"0") else path.stat().st_mtime
            commits[commit] = Date(time, is_shallow and b"\nboundary\n" in facts)
        lines = range(int(first), int(first) + int(size))
        dates.update(dict.fromkeys(lines, commits[commit]))
    return dates


def deleted(top: Path, span: str) -> dict[Path, Path | None]:
    """The files that the index, or a range of commits, deletes; each with any new name."""
    which = ["--end-of-options", span] if span else ["--cached"]
    return _deletions(top, "diff", *which)


def _deletions(top: Path, command: str, *more: str) -> dict[Path, Path | None]:
    options = "--name-status -z --find-renames --diff-filter=DR"
    fields = iter(_names(top, f"{command} {options}", *more))
    return {
        top / next(fields): top / next(fields) if status[0] == "R" else None
        for status in fields
    }


def moves(paths: Collection[Path]) -> dict[Path, Path]:
    """Return where each of some absent files is now, if git shows that it was moved."""
    found: dict[Path, Path] = {}
    for top in filter(None, {root(path.parent) for path in paths}):
        names = {path: path for path in paths if root(path.parent) == top}
        with suppress(ReadError):  # git is not installed, or there is no commit yet
            for _ in range(_MOST_MOVES):
                moved = _last_moves(top, set(names.values()))
                names = {old: new for old, x in names.items() if (new := moved.get(x))}
                found |= {old: new for old, new in names.items() if new.exists()}
                names = {old: new for old, new in names.items() if old not in found}
    return found


def _last_moves(top: Path, paths: set[Path]) -> dict[Path, Path | None]:
    """Return what became of some files in the index, or in the last commit that had them."""
    if not paths:
        return {}
    found = deleted(top, "")
    # Limited to the old paths, git would see no renames. So it is asked for the commits first.
    log = (
        "--literal-pathspecs log -z --diff-filter=D --no-show-signature --format=%H --"
    )
    rest = sorted(str(path) for path in paths - found.keys())
    for commit in _names(top, log, *rest) if rest else ():
        found = _deletions(top, "diff-tree -r --no-commit-id", commit) | found
    return found


def absent_submodules(paths: Iterable[Path]) -> dict[Path, Path]:
    """Return the submodule of each of some paths that is in one which is not checked out."""
    submodules = cache(_submodules)
    return {
        path: folder
        for path in paths
        if (top := root(path.parent))
        for folder in submodules(top)
        if path.is_relative_to(folder)
    }


def _submodules(top: Path) -> list[Path]:
    if not os.path.exists(top / ".gitmodules"):
        return []
    listing = _git(
        top / ".git", "config -z --file .gitmodules --get-regexp", r"\.path$"
    )
    settings = os.fsdecode(listing.stdout).split("\0")[:-1]
    return [top / setting.partition("\n")[2] for setting in settings]


def is_ignored(path: Path) -> bool:
    """Return whether git ignores a file, which may then be one that a build makes."""
    top = root(path.parent)
    return bool(
        top and not _git(top / ".git", "check-ignore -q --", str(path)).returncode
    )


def last_commit_time(folder: Path) -> float | None:
    """Return when the commit that is checked out was made, if there is one."""
    if not (top := root(folder)):
        return None
    done = _git(top / ".git", "log -1 --no-show-signature --format=%ct")
    return float(done.stdout) if done.stdout.strip().isdigit() else None


def files(top: Path, *globs: str, containing: Collection[str] = ()) -> list[Path]:
    """The tracked files on disk that fit one of some globs, and perhaps hold one of some words."""
    specs = (f":(glob){glob}" for glob in globs)
    paths = [top / name for name in _names(top, "ls-files -z --", *specs)]
    words = list(map(os.fsencode, containing))
    texts = ((path, path.read_bytes()) for path in paths if path.is_file())
    return [path for path, text in texts if not words or any(x in text for x in words)]


def _names(top: Path, words: str, *more: str) -> list[str]:
    done = _git(top / ".git", words, *more)
    if done.returncode:
        raise ReadError(
            f"git failed: {' '.join(os.fsdecode(done.stderr).split())}", top
        )
    return os.fsdecode(done.stdout).split("\0")[:-1]


def _git(
    path: Path, words: str, *more: str, data: bytes = b""
) -> CompletedProcess[bytes]:
    import subprocess

    command = ["git", *words.split(), *more]
    try:
        return subprocess.run(command, cwd=path.parent, input=data, capture_output=True)
    except OSError as error:
        raise _undatable(path, f"cannot run git: {error.strerror}") from None


def _undatable(path: Path, message: str) -> ReadError:
    cause = (
        "`git blame` failed, and without dates a pass from before an entry would count"
    )
    return ReadError(f"{cause}: {' '.join(message.split())}", path)
