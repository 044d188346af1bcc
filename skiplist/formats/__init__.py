"""The table of list formats. Each is a ``Document``: text to entries, and edits back to text."""

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from skiplist.errors import ReadError
from skiplist.formats.document import Document, OtherKind, Variable
from skiplist.formats.python.module import Module
from skiplist.model.entries import Contents, Format
from skiplist.system import storage

FORMATS = {
    "disabled": "DisabledTests",
    "issues.listing": "IssueListing",
    "issues.text": "IssueText",
    "text": "TextList",
}
"""Each module with its class. The first that ``claims`` a file has it; else it is Python."""
_LOOKALIKES = {".yaml": "YAML", ".yml": "YAML", ".toml": "TOML"}
"""These may parse as Python, and an edit as Python would damage them."""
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


def load(
    path: Path, labels: Iterable[str] = (), form: Format | None = None
) -> Document:
    """``labels`` say which issues to fetch. ``form`` is the configured format."""
    if is_remote(path):
        from skiplist.formats.issues.github import GitHubIssues

        return GitHubIssues.fetch(path, labels)
    if os.path.isdir(path):
        step = "name a list in it, or give it to --code or to `skiplist init`"
        raise ReadError(f"cannot read it: it is a folder; {step}", path)
    data, suffix = storage.read(path, MAX_SIZE), path.suffix.lower()
    if form:
        return _kind("issues.text" if form == "issues" else form)(path, data)
    for kind in map(_kind, FORMATS) if suffix != ".py" else ():
        if kind.claims(suffix, data):
            return kind(path, data)
    if suffix in _LOOKALIKES:
        raise OtherKind(_LOOKALIKES[suffix], path)
    try:
        module = Module(path, data)
    except ReadError:
        if suffix.startswith(".py") or data.startswith(b"#!"):
            raise
        module = None
    # Lines such as `test_x` or `pkg.TestA.test_x` are Python too, and set nothing.
    if not (module and (suffix.startswith(".py") or module.names())):
        raise OtherKind(f"a {suffix} file" if suffix else "a file with no suffix", path)
    return module


def _kind(module: str) -> type[Document]:
    kind: type[Document] = getattr(
        import_module(f"{__name__}.{module}"), FORMATS[module]
    )
    return kind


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
