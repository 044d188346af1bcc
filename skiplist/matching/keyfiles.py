"""Which of the files that lists name a result comes from."""

import os
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from skiplist.matching.holders import NO_MODULE, Holder
from skiplist.model.ids import Scope, path_parts
from skiplist.system import git


class KeyFile(Struct, eq=False):
    """A test file as a list names it."""

    key: str
    folder: Path
    parts: tuple[str, ...]
    """The key's own parts."""
    path: Path | None
    """Where it is, if it is on disk."""
    known: tuple[str, ...]
    """All the parts known: up to the repository's root if it is on disk."""
    in_git: bool
    is_dotted: bool
    """It was read off a dotted name, whose root is unknown."""

    @property
    def root_free(self) -> bool:
        """Whether a result may name it by fewer parts than the key has."""
        return bool(self.path) or self.is_dotted or self.key.startswith("..")


class Fit(Struct, frozen=True):
    file: KeyFile
    module: tuple[str, ...]
    """The parts of the scope that lead to the module."""
    doubtful: bool
    """It may as well be another file. Its failures count, and its passes do not."""
    holds: str = ""
    """The result does not name the file, whose text shows that it may run this class."""
    is_path: bool = False
    """With ``holds``: the result names a file, and not a module."""


class KeyFiles:
    """The files of some lists, to be told apart by whole path parts from the end."""

    def __init__(self) -> None:
        self._files: dict[tuple[Path, str], KeyFile] = {}
        self._exactly: dict[tuple[str, ...], list[KeyFile]] = defaultdict(list)
        self._ending: dict[tuple[str, ...], list[KeyFile]] = defaultdict(list)
        self._roots: dict[Path, Path | None] = {}
        self._holder = cache(Holder)
        self._found: dict[tuple[str, ...], list[Path]] = {}

    def add(self, key: str, folder: Path, dotted: bool = False) -> KeyFile:
        """The file for a key, which is relative to ``folder``."""
        key = key.replace("\\", "/")
        key = os.path.normpath(key.removesuffix(".py") + ".py").replace(os.sep, "/")
        if (folder, key) not in self._files:
            parts = path_parts(key)
            file = KeyFile(key, folder, parts, None, parts, False, dotted)
            if os.path.isfile(path := Path(os.path.normpath(folder / key))):
                if path.parent not in self._roots:
                    self._roots[path.parent] = git.root(path.parent)
                root = self._roots[path.parent]
                file.path, file.in_git = path, root is not None
                file.known = path_parts(str(path.relative_to(root or path.anchor)))
            self._files[folder, key] = file
            self._exactly[parts].append(file)
            for start in range(len(parts)):
                self._ending[parts[start:]].append(file)
        return self._files[folder, key]

    def fits(self, scope: Scope, path: str | None = None) -> list[Fit]:
        """The files that a test may come from. ``path`` is its file on this machine."""
        sizes = [scope.module_size] if scope.path else range(len(scope.parts), 0, -1)
        for size in sizes:
            # In a dotted name, what follows the module must be classes, not folders.
            if not scope.path and any(p[:5] == "test_" for p in scope.parts[size:]):
                break
            module = scope.parts[:size]
            if module[-1:] in self._ending:
                # Keys that end with the module's parts, and shorter ones that it ends with.
                files = list(self._ending.get(module, ()))
                for start in range(1, size):
                    files += self._exactly.get(module[start:], ())
                return _choose(files, module, path)
        return []

    def loose_fits(self, scope: Scope, fits: list[Fit]) -> list[Fit]:
        """The files that it may be from as well, though ``fits`` has likelier ones.

        Those are files of the same name, wrappers, or all of them where it names no file.
        """
        module = fits[0].module if fits else scope.parts[: scope.module_size]
        if module in NO_MODULE:
            files = set(self._files.values())
        else:
            files = {file for file in self._ending.get(module, ()) if file.path}
        holders, owner = set(), "".join(scope.parts[len(module) :][:1])
        if owner:
            likely = (
                files if module in NO_MODULE else self._importers.get(module[-1], ())
            )
            holders = {
                x
                for x in likely
                if x.path and self._holder(x.path).may_run(module, owner)
            }
        return [
            Fit(file, module, True, owner * (file in holders), bool(scope.path))
            for file in (files | holders) - {fit.file for fit in fits}
        ]

    def source_of(self, scope: Scope, fits: list[Fit]) -> Holder | None:
        """The text of a scope's file. One that is no key is looked for around the lists."""
        paths = [fit.file.path for fit in fits if fit.file.path]
        module = scope.parts[: scope.module_size]
        if module and module not in self._found:
            endings = (os.path.join(*module[n:]) + ".py" for n in range(len(module)))
            near = (folder / ending for ending in endings for folder in self._folders)
            self._found[module] = [] if paths else list(filter(os.path.isfile, near))
        paths = paths or self._found.get(module, [])
        return self._holder(paths[0]) if paths else None

    @cached_property
    def _folders(self) -> list[Path]:
        return list(dict.fromkeys([*(folder for folder, _ in self._files), Path.cwd()]))

    @cached_property
    def _importers(self) -> dict[str, list[KeyFile]]:
        found = defaultdict(list)
        for file in self._files.values():
            for module in self._holder(file.path).imports if file.path else ():
                found[module].append(file)
        return found


def _choose(
    files: list[KeyFile], module: tuple[str, ...], path: str | None
) -> list[Fit]:
    ranks: dict[KeyFile, tuple[int, bool, int]] = {}
    for file in files:
        if path and file.path:
            if os.path.realpath(path) == os.path.realpath(file.path):
                ranks[file] = (len(module) + 1, True, 0)
        elif _may_be(file, module):
            shared = _shared(file.parts, module)
            is_whole = shared == len(file.parts)
            ranks[file] = shared, is_whole, _shared(file.known, module)
    # Lists in different folders have different runners, so their keys do not compete.
    best: dict[Path, list[KeyFile]] = {}
    for file in sorted(ranks, key=ranks.__getitem__, reverse=True):
        rivals = best.setdefault(file.folder, [])
        if not rivals or ranks[file] == ranks[rivals[0]] or _same(file, rivals[0]):
            rivals.append(file)
    return [
        Fit(
            file,
            module,
            doubtful=not all(_same(file, other) for other in rivals)
            or (len(module) < len(file.parts) and not (file.root_free or path)),
        )
        for rivals in best.values()
        for file in rivals
    ]


def _same(first: KeyFile, second: KeyFile) -> bool:
    if first.path or second.path:
        return first.path == second.path
    return first.parts == second.parts


def _may_be(file: KeyFile, module: tuple[str, ...]) -> bool:
    shared = _shared(file.known, module)
    agrees = shared == min(len(file.known), len(module))
    if file.path and not agrees:
        # Outside git, the folders above a key may be those of any copy, and so may differ.
        if file.in_git or file.known[-shared - 1] in module[:-shared]:
            return False
    return not _another_on_disk(file, module, shared, agrees)


def _another_on_disk(
    file: KeyFile, module: tuple[str, ...], shared: int, agrees: bool
) -> bool:
    """Whether a file near the list explains the result better than the key does."""
    for size in range(1, len(module) + 1):
        name = os.path.join(*module[-size:]) + ".py"
        # The runner starts in the list's folder, so a file there wins even on a tie.
        folders = [file.folder] if size > shared or size == len(module) else []
        if file.path and (size > shared or (size == shared and not agrees)):
            folders = [file.folder, *file.folder.parents]
        for folder in folders:
            if os.path.isfile(other := folder / name) and other != file.path:
                return True
    return False


def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    """How many parts two paths share from the end."""
    pairs = enumerate(zip(first[::-1], second[::-1], strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))


def distinct_files(file: KeyFile, modules: set[tuple[str, ...]]) -> list[str]:
    """The files that results name, once those that end one another are counted as one."""
    if file.in_git and len(file.known) > 1:
        modules = {module[-len(file.known) :] for module in modules}
    endings = {module[n:] for module in modules for n in range(1, len(module))}
    longest = modules - endings
    return sorted("/".join(module) + ".py" for module in longest)
