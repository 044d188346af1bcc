"""Which classes a file may run, for the runners that name a test by its class's module.

unittest says ``__main__.TestA`` for a file that is run as a script. For a wrapper, which
imports its tests, it names the module that defines them.
"""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from skiplist.model.devices import template_of

NO_MODULE = ((), ("__main__",))


class Holder:
    """A file's text. It errs towards having a class, and need not parse."""

    def __init__(self, path: Path) -> None:
        self.path, self._text = path, ""
        with suppress(OSError):
            self._text = path.read_bytes().decode(errors="replace")

    @cached_property
    def imports(self) -> set[str]:
        """The last names of the modules that it may import."""
        modules = re.findall(r"from ([\w.]+) import", self._text)
        modules += re.findall(r"import (\([^)]*|.*)", self._text)
        return set(re.findall(r"\w+", " ".join(modules)))

    @cached_property
    def _classes(self) -> set[str]:
        return set(re.findall(r"class (\w+)", self._text))

    def may_run(self, module: tuple[str, ...], name: str) -> bool:
        """Whether a class of that module may be among its own."""
        template = template_of(name)
        if module in NO_MODULE:  # a class for a device is made where it is run
            return name in self._classes or (
                template != name and self.mentions(template)
            )
        words = name, template, f"{module[-1]} import *"
        return module[-1] in self.imports and any(map(self.mentions, words))

    def mentions(self, words: str) -> bool:
        return bool(re.search(rf"{re.escape(words)}(?!\w)", self._text))
