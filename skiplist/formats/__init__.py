"""The table of list formats. Each is a ``Document``: text to entries, and edits back to text."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from skiplist.formats.document import Document, Variable
from skiplist.formats.python.module import Module
from skiplist.model.entries import Contents
from skiplist.system import storage

FORMATS = {"issues.listing": "IssueListing", "issues.text": "IssueText"}
"""Each module with its class. A file that none of them ``claims`` is taken for Python."""
GITHUB = "gh:"
MAX_SIZE = 256 * storage.MIB


def locate(name: str, folder: Path | str = "") -> Path:
    """The path that a list goes by. That of a repository's issues is ``gh:OWNER/REPO``."""
    return (
        Path(name.lower())
        if name.startswith(GITHUB)
        else storage.absolute(Path(folder, name))
    )


def is_remote(path: Path) -> bool:
    return not path.is_absolute()


def load(path: Path, labels: Iterable[str] = ()) -> Document:
    """``labels`` say which issues to fetch."""
    if is_remote(path):
        from skiplist.formats.issues.github import GitHubIssues

        return GitHubIssues.fetch(path, labels)
    data, suffix = storage.read(path, MAX_SIZE), path.suffix.lower()
    for module, name in FORMATS.items() if suffix != ".py" else ():
        kind: type[Document] = getattr(import_module(f"{__name__}.{module}"), name)
        if kind.claims(suffix, data):
            return kind(path, data)
    return Module(path, data)


def load_code(files: Mapping[Path, Variable]) -> list[Document]:
    """Those modules that may have sites. If they are large, all cores read them."""
    from skiplist.formats.python.sites.names import may_have_sites

    modules = []
    for path, variable in files.items():
        data = storage.read(path, MAX_SIZE)
        if may_have_sites(data, dict(variable.decorators)):
            modules.append(Module(path, data, waits=True))
    if sum(len(x.data) for x in modules) > storage.MIB:
        from skiplist.system import cores

        def read(index: int) -> Contents:
            return modules[index].contents(files[modules[index].path])

        if (workers := cores.available()) > 1:
            every = cores.spread(read, range(len(modules)), workers)
            for module, contents in zip(modules, every, strict=True):
                module.sites[files[module.path]] = contents
    return list(modules)


def save(documents: Sequence[Document]) -> None:
    """Files go first, in the order given, as only they can be taken back."""
    remote: list[Any] = [x for x in documents if is_remote(x.path)]
    with storage.undone_on_error():
        storage.save((x.path, x.loaded, x.data) for x in documents if x not in remote)
        if remote:
            from skiplist.formats.issues.github import send

            send(remote)
