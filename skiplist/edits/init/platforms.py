"""Which platforms the names of some lists suggest, and the lists of each."""

from pathlib import Path

from skiplist.edits.init.search import Found
from skiplist.model.machines import machines_in
from skiplist.project.lists import SkipList
from skiplist.project.siblings import EVERY, Siblings

DEFAULT = "default"
Suites = list[list[str]]


class Layering:
    """A name is a platform's if it is a machine's, or if files or folders differ just by it."""

    def __init__(self, lists: dict[str, Found]) -> None:
        self._lists = lists
        self._siblings = {
            name: found
            for name, found in lists.items()
            if not found.skips._document.shape
            if any(
                other is not found
                and (other.folder, other.skips.variable)
                == (found.folder, found.skips.variable)
                for other in lists.values()
            )
            or (EVERY in found.skips.path.stem and found.own == EVERY)
        }
        """Modules of one folder that assign one variable."""
        self.general: list[str] = []
        """The lists that nothing ties to some machines."""

    def platforms(self) -> dict[str, Suites]:
        labelled: dict[str, list[str]] = {}
        stacked: dict[str, dict[Path, list[str]]] = {}
        apart: Suites = []
        for name, found in self._lists.items():
            if keys := _platform_keys(found.skips):
                labelled |= {key: labelled.get(key, []) for key in keys}
                self.general.append(name)
            elif name in self._siblings and self._is_another_suite(found):
                apart.append([name])
            elif name in self._siblings:
                is_common = name == self._common(found.folder)
                label = DEFAULT if is_common else found.own.replace("_", "-")
                stack = self._stack(found.folder, found.own, name)
                stacked.setdefault(label, {})[found.folder] = stack
            elif found.is_folder and found.own != EVERY:
                labelled.setdefault(found.own, []).append(name)
            elif label := _machines(found.own):
                labelled.setdefault(label, []).append(name)
            elif differences := Siblings(found.skips).differences:
                labelled.setdefault(differences[0][0], []).append(name)
                for _, other in differences:
                    labelled.setdefault(other, [])
            else:
                self.general.append(name)
        # With no second platform, the results of any machine would pass for the first's.
        labels = [*stacked, *labelled]
        if labels and (self.general or len(set(labels)) == 1):
            labels.insert(0, DEFAULT)
        folders = dict.fromkeys(found.folder for found in self._siblings.values())
        platforms = {}
        for label in labels:
            own, stem = stacked.get(label, {}), label.replace("-", "_")
            suites = [own.get(x) or self._stack(x, stem) for x in folders]
            rest = self._suites([*self.general, *labelled.get(label, ())])
            platforms[label] = [*filter(None, suites), *apart, *rest]
        return platforms

    def _suites(self, names: list[str]) -> Suites:
        """A second list for all machines is no overlay of the first, whose keys it may lack."""
        alone = [x for x in self.general[1:] if self._lists[x].skips._files]
        return list(
            filter(None, [[x for x in names if x not in alone], *([x] for x in alone)])
        )

    def _beside(self, folder: Path) -> list[str]:
        return [
            name for name, found in self._siblings.items() if found.folder == folder
        ]

    def _common(self, folder: Path) -> str | None:
        stems = {
            name: self._lists[name].skips.path.stem for name in self._beside(folder)
        }
        plain = (n for n, stem in stems.items() if self._lists[n].own == stem)
        return next(
            (n for n, stem in stems.items() if EVERY in stem), next(plain, None)
        )

    def _is_another_suite(self, found: Found) -> bool:
        """Whether it is a base that shares no file with the common one, as ``dist`` may be."""
        common = self._common(found.folder)
        if not (common and _is_base(found.skips)) or _machines(found.own):
            return False
        return not found.skips._files.keys() & self._lists[common].skips._files.keys()

    def _stack(self, folder: Path, platform: str, name: str | None = None) -> list[str]:
        """A platform's layers in a folder, by names: ``common``, ``win``, ``arc``, ``win_arc``."""
        common, last = self._common(folder), [name] if name else []
        if not common or (name and _is_base(self._lists[name].skips)):
            return last
        words = set(platform.split("_"))
        parts = [
            n
            for n in self._beside(folder)
            if set(self._lists[n].own.split("_")) < words
        ]
        return list(dict.fromkeys([common, *parts, *last]))


def _machines(name: str) -> str:
    """``windows`` for ``windows_flaky``. Nothing for ``not_windows``, which may be any other."""
    return "-".join(machines_in(name))


def _platform_keys(skips: SkipList) -> list[str]:
    if "platform" not in skips._shape.roles:
        return []
    keys = skips._level_keys[skips._shape.roles.index("platform")]
    return [DEFAULT if key == EVERY else key for key in keys]


def _is_base(skips: SkipList) -> bool:
    """Only a base list has keys that are None, which just tell the runner to run a file."""
    return any(section.kind == "none" for section in skips.sections)
