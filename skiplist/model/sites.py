"""A skip in test code, and which tests it may act on."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

CODE = "(code)"
"""Stands for a module's sites where a list has the name of its variable."""
Form = Literal["decorator", "mark", "row"]


class Origin(Struct, frozen=True, array_like=True, gc=False):
    """What a collected test is made from. Names are qualified, as ``TestA.test_x``."""

    name: str
    """Its own, with no class or parameters."""
    functions: Sequence[str] = ()
    """Its function, and each that this wraps."""
    classes: Sequence[str] = ()
    """Its class, and those that this inherits from or is in."""


class Site(Struct, frozen=True, gc=False):
    code: str
    text: str
    """The code without white space or comments, which is the same in any checkout."""
    form: Form
    kind: str
    requirement: str
    """Why it is not taken for the skip of a defect. Empty if it is."""
    expects_failure: bool = False
    is_loose: bool = False
    """An expected failure that lets its test pass."""
    is_opaque: bool = False
    """A project's decorator, which may act only while its test runs."""
    is_configured: bool = False
    """It is named under ``decorators``, which says that it is for a defect."""
    condition: str = ""
    """Why it may be active only on some machines, as its code shows."""
    comments: str = ""
    """Those around its test that are not a part of its reason."""
    device: str = ""
    top: str = ""
    """The module's class, function or variable that holds it."""
    scope: tuple[str, ...] = ()
    """The classes and function that it is on."""
    on_class: bool = False
    parameter: str = ""
    """For a mark: the id of its parameter, if the source settles that."""
    operator: str = ""
    test: str = ""
    """For a row: the function that it says it is for."""

    @property
    def shows_in_results(self) -> bool:
        """Whether an ordinary run, with the site in force, can tell how its tests do."""
        return self.expects_failure and not self.condition and self.form != "row"

    def is_on(self, origin: Origin) -> bool:
        """Whether a test is surely from the class or function of a decorator."""
        own = ".".join(self.scope)
        if self.on_class:
            methods = (name.startswith(f"{own}.") for name in origin.functions)
            return own in origin.classes or any(methods)
        owner, _, name = own.rpartition(".")
        is_inside = owner in origin.classes if owner else not origin.classes
        return own in origin.functions or (name == origin.name and is_inside)

    def may_reach(self, test: str, origin: Origin) -> bool:
        """For a decorator or a row. ``test`` is an id without its file."""
        if self.form == "row":
            return self.test in test and words(self.operator) in words(test)
        if self.is_on(origin):
            return True
        # A generator may give test_x_0 a new function that hides test_x.
        is_made = not any(x.rpartition(".")[2] == origin.name for x in origin.functions)
        return is_made and origin.name.startswith(f"{self.scope[-1]}_")


def words(name: str) -> str:
    """``_linalg_det_`` for ``linalg.det``, so that only whole words are found in it."""
    return re.sub(r"[\W_]+", "_", f"_{name}_").lower()
