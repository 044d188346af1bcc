"""A first ``skiplist.yaml``, guessed from the names and shapes of lists."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from skiplist.errors import ReadError
from skiplist.project import config
from skiplist.project.lists import SkipList
from skiplist.project.placement import EVERY, platform_in
from skiplist.project.project import Project, split_reference
from skiplist.system import storage
from skiplist.wording import some

_LISTING = r"(?i)skip|xfail|fail|block_?list|black_?list|deny|exclu|ignore|disable|broken|crash"
_MACHINES = r"(^|_)(win|linux|mac|darwin|arm|aarch|riscv|s390|ppc|rocm|cuda|xpu|mps)"
_FILLER = r"skip(s|ped)?|tests?|(block|black|deny|skip)?lists?|sets?|dict|to"


class Proposal(Struct, frozen=True):
    path: Path
    text: str
    guesses: tuple[str, ...]

    def save(self) -> None:
        """Write it, unless there is a configuration already."""
        storage.save([(self.path, None, self.text.encode())])


def propose(*places: str | os.PathLike[str]) -> Proposal:
    """A configuration for the lists in a folder, or for the modules named."""
    given = [os.fspath(place) for place in places] or ["."]
    folders = [storage.absolute(place) for place in given if os.path.isdir(place)]
    modules = [place for place in given if not os.path.isdir(place)]
    project = Project()
    lists = [skips for place in modules for skips in _likely(project._open_all(place))]
    for folder in folders:
        lists += _search(project, folder)
    lists = list({skips._address: skips for skips in lists}.values())
    if not lists:
        cause = (
            "found no *skip*.py module with a list; name the module: skiplist init FILE"
        )
        raise ReadError(cause, given[0])
    homes = folders or [storage.absolute(split_reference(m)[0]).parent for m in modules]
    return _Writer(Path(os.path.commonpath(homes)), lists).proposal()


def _likely(lists: list[SkipList]) -> list[SkipList]:
    return [s for s in lists if s._files or re.search(_LISTING, s.variable)] or lists


def _is_only_named_so(skips: SkipList) -> bool:
    """Whether nothing but its name sets it apart from the other variables of its module."""
    return not skips._is_vouched_for and len(skips._document.variables()) > 1


def _search(project: Project, folder: Path) -> list[SkipList]:
    """The lists of a folder, and of the folders under it that have no configuration."""
    found: list[SkipList] = []
    for root, below, files in os.walk(folder):
        below[:] = sorted(
            name
            for name in below
            if not re.match(r"\.|node_modules$|site-packages$|third_party$", name)
            and not os.path.exists(os.path.join(root, name, config.NAME))
        )
        for name in sorted(files):
            if re.fullmatch(r"(?!test_|run_).*skip.*\.py", name):
                path = Path(root, name)
                if project._document(path).variables():
                    with suppress(ReadError):
                        found += _likely(project._open_all(str(path)))
    return found


class _Writer:
    def __init__(self, folder: Path, lists: list[SkipList]) -> None:
        self.folder = folder
        self.guesses: list[str] = []
        self.lists: dict[str, SkipList] = {}
        self._own: dict[str, str] = {}
        """Each name without that of its folder."""
        for skips in sorted(lists, key=lambda s: (s._folder, EVERY not in s.path.stem)):
            own = self._name(skips, sum(s.path == skips.path for s in lists) > 1)
            while any(
                self._own[n] == own and s._folder == skips._folder
                for n, s in self.lists.items()
            ):
                own += "_"
            several = any(s._folder != skips._folder for s in self.lists.values())
            folders = (
                skips._folder.relative_to(self.folder).parts[-1:] if several else ()
            )
            name = "_".join((*folders, own))
            while name in self.lists:
                name += "_"
            self.lists[name], self._own[name] = skips, own

    def _name(self, skips: SkipList, shares_file: bool) -> str:
        name = platform_in(skips.path.stem)
        if shares_file or not re.search("skip", skips.path.stem):
            words = re.split(r"[_.]", skips.variable.lower())
            name = "_".join(
                w for w in words if not re.fullmatch(_FILLER, w)
            ) or "_".join(words)
        return name

    def proposal(self) -> Proposal:
        lines = [
            "# Written by `skiplist init`. Check each guess against your runner.",
            "lists:",
        ]
        for name, skips in list(self.lists.items()):
            own = self._list(name, skips)
            if _is_only_named_so(skips):
                own = [
                    "  # Only its name suggests this one:",
                    *(f"  # {x[2:]}" for x in own),
                ]
                del self.lists[name]
            lines += own
        if platforms := self._platforms():
            self.guesses.append(f"the platforms, from names: {some(platforms, 20)}")
            lines += [
                "# guess, from names: each suite's base list, then its overlays",
                "platforms:",
            ]
            for name, suites in platforms.items():
                first, *more = own = [f"[{', '.join(map(_scalar, x))}]" for x in suites]
                value = f"{{suites: [{', '.join(own)}]}}" if more else first
                lines.append(f"  {_scalar(name)}: {value}")
            lines.append(
                "# A stale entry must pass on every platform that uses it, unless:"
            )
            lines.append(f"# require: [{_scalar(next(iter(platforms)))}]")
        if self.guesses:
            lines.insert(
                1,
                "draft: true  # nothing is pruned or applied until you delete this line",
            )
        path = self.folder / config.NAME
        return Proposal(path, "\n".join(lines) + "\n", tuple(self.guesses))

    def _list(self, name: str, skips: SkipList) -> list[str]:
        path = _scalar(storage.relative(skips.path, self.folder))
        has_others = len(skips._document.variables()) > 1
        fields = [f"variable: {skips.variable}"] if has_others else []
        guessed = skips._shape.guesses
        if re.search(r"(?i)xfail|expected_?fail|that_?fail", skips.variable):
            guessed.append("action: xfail")
        is_doubtful = not skips._is_vouched_for or (fields and not skips._files)
        if fields and is_doubtful:
            fields[0] += "  # guess: that this lists tests to skip"
        if guessed or is_doubtful:
            self.guesses.append(", ".join([f"{name} is {skips.variable}", *guessed]))
        fields += [f"{field}  # guess" for field in guessed]
        if conditions := {c: None for entry in skips.entries for c in entry.guard}:
            fields.append("# guards:  # on which platforms each condition holds")
            fields += [f"#   {json.dumps(condition)}: []" for condition in conditions]
        if not fields:
            return [f"  {_scalar(name)}: {path}"]
        lines = f"path: {path}", *fields
        return [f"  {_scalar(name)}:", *(f"    {line}" for line in lines)]

    def _platforms(self) -> dict[str, list[list[str]]]:
        """Each platform's suites. Lists in two folders with the same name are one platform's."""
        by_key: dict[str, list[str]] = {}
        named: dict[str, dict[Path, list[str]]] = {}
        everywhere: list[list[str]] = []
        for name, skips in self.lists.items():
            if "platform" in skips._shape.roles:
                level = skips._shape.roles.index("platform")
                keys = (s.keys[level] for s in skips.sections if len(s.keys) > level)
                for key in ("default", *keys):
                    if key != EVERY and name not in by_key.setdefault(key, []):
                        by_key[key].append(name)
            elif self._is_another_suite(name, skips):
                everywhere.append([name])
            elif len(self.lists) > 1 or re.search(_MACHINES, name):
                own = self._own[name]
                label = "default" if own == EVERY else own.replace("_", "-")
                stacks = named.setdefault(label, {})
                stacks[skips._folder] = self._stack(skips._folder, own, name)
        platforms = {key: [names] for key, names in by_key.items()}
        for label, stacks in named.items():
            folders = dict.fromkeys(skips._folder for skips in self.lists.values())
            suites = (
                stacks.get(x) or self._stack(x, label.replace("-", "_"))
                for x in folders
            )
            platforms[label] = [
                *platforms.get(label, ()),
                *filter(None, suites),
                *everywhere,
            ]
        return platforms

    def _common(self, folder: Path) -> str | None:
        beside = (n for n, s in self.lists.items() if s._folder == folder)
        return next((n for n in beside if EVERY in self.lists[n].path.stem), None)

    def _is_another_suite(self, name: str, skips: SkipList) -> bool:
        """Whether it is a base that shares no file with the common one, as ``dist`` may be."""
        common = self._common(skips._folder)
        if not (common and _is_base(skips)) or re.search(_MACHINES, self._own[name]):
            return False
        return not skips._files.keys() & self.lists[common]._files.keys()

    def _stack(self, folder: Path, platform: str, name: str | None = None) -> list[str]:
        """A platform's layers in a folder, by names: ``common``, ``win``, ``arc``, ``win_arc``."""
        common, last = self._common(folder), [name] if name else []
        if not common or (name and _is_base(self.lists[name])):
            return last
        words = set(platform.split("_"))
        beside = (n for n, s in self.lists.items() if s._folder == folder)
        parts = [n for n in beside if set(self._own[n].split("_")) < words]
        return list(dict.fromkeys([common, *parts, *last]))


def _is_base(skips: SkipList) -> bool:
    """Only a base list has keys that are None, which just tell the runner to run a file."""
    return any(section.kind == "none" for section in skips.sections)


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_][\w./-]*", text)
    return text if plain else json.dumps(text, ensure_ascii=False)
