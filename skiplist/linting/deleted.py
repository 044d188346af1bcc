"""What a commit leaves behind in the lists when it deletes or renames a test file."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from skiplist.errors import SkipListError
from skiplist.linting.finding import Finding, found, never_applied
from skiplist.linting.lint import active_rules, unsilenced
from skiplist.linting.rules.keys import following
from skiplist.model.entries import each
from skiplist.project import config, layers
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.loading import load_all
from skiplist.system import git, storage

_RULE = "missing-file"
_LISTS = "**/*skip*.py", "**/*skip*.txt", "**/*xfail*.txt", "**/skip*/**/*.txt"


def lint_deleted(
    *, select: Iterable[str] = (), ignore: Iterable[str] = ()
) -> list[Finding]:
    """The keys and entries that name a file whose deletion or renaming is staged in git.

    Under ``pre-commit run --from-ref --to-ref``, it is the change between those.
    """
    root = git.root(Path.cwd())
    refs = [os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("FROM", "TO")]
    moves = git.deleted(root, "...".join(refs) if all(refs) else "") if root else {}
    moves = {
        old: new
        for old, new in moves.items()
        if old.suffix == ".py" and not old.exists()
    }
    findings = []
    for skips in _lists(root, moves) if root and moves else ():
        if _RULE in active_rules(skips, each(select), each(ignore)):
            findings += unsilenced(skips, list(_left_behind(skips, moves)))
    return findings


def _lists(root: Path, deleted: Collection[Path]) -> list[SkipList]:
    """Those that may name the files: all that are configured, and files named like lists."""
    configs = git.files(root, f"**/{config.NAME}")
    modules = git.files(root, *_LISTS, containing={path.stem for path in deleted})
    likely = (path for path in modules if not re.match("test_|run_", path.name))
    lists: dict[object, SkipList] = {}
    for path in (*configs, *likely):
        try:
            lists |= {
                x._address: x
                for x in load_all(path, every=True, lenient=True, code=None)
            }
        except SkipListError as error:
            # What is broken for other causes is no reason to hold up this commit.
            if error.file in deleted:
                raise
    return [skips for skips in lists.values() if skips._is_vouched_for]


def _left_behind(skips: SkipList, moves: dict[Path, Path | None]) -> Iterator[Finding]:
    def advice(key: str, folders: Iterable[Path], is_key: bool) -> str | None:
        for folder in folders:
            if (path := Path(layers.path_of(folder, key))) in moves:
                if not (new := moves[path]):
                    return "delete it"
                return following(key, storage.relative(new, folder), is_key)
        return None

    folders = dict.fromkeys(x._folder for x in (skips, *layers.bases(skips)))
    for key, section in skips._files.items():
        if not layers.is_on_disk(skips, key) and (step := advice(key, folders, True)):
            message = (
                f"{key} is gone with this change, so {never_applied(section)}; {step}"
            )
            yield found(skips, section, _RULE, message)
    # An id may start from any folder above its list, as pytest's root can be any of them.
    above = skips._folder, *skips._folder.parents
    for rule in () if skips._files else ListMatcher([skips]).rules:
        if (
            rule.file
            and not rule.file.path
            and (step := advice(rule.file.key, above, False))
        ):
            message = (
                f"{rule.file.key} is gone with this change, so it skips nothing; {step}"
            )
            yield found(skips, rule.entry, _RULE, message)
