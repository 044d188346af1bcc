"""The devices in tests' names, as in ``TestOpsXPU::test_add_xpu_float32``."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from skiplist.model.ids import Scope, split

CPU = "cpu"
USUAL = ("xpu", "cuda", "mps", "hpu", "npu", "xla")
KNOWN = (CPU, *USUAL)
ADDED = "|".join((*KNOWN, "meta", "lazy", "privateuse1"))
"""A regex for those that PyTorch adds to a name. ``TYPE`` is for what may follow."""
TYPE = r"u?int\d+|b?float\d+(?:_e\d+m\d+[a-z]*)?|complex\d+|bool"
_CLASS_ENDING = re.compile(rf"(?<=.)({ADDED.upper()})$")
_NAME_ENDING = re.compile(rf"_({ADDED})(_({TYPE}))*$")


@cache
def _word(device: str) -> re.Pattern[str]:
    """For lower-case text. Starting with the word itself makes the search quick."""
    word = re.escape(device)
    return re.compile(rf"{word}(?![a-z])(?<![a-z]{word})")


def snake_case(text: str) -> str:
    """``TestOpsXPU`` as ``test_ops_xpu``."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", text).lower()


def _own_words(pattern: str) -> str:
    """The words of a pattern's classes and name, without those of its path."""
    scope, name = split(pattern)
    return snake_case("\0".join((*Scope.parse(scope).classes, name)))


def named_in(names: Iterable[str], devices: Collection[str]) -> set[str]:
    """The devices in the names of some tests."""
    text = "\0".join(names).lower()
    return {device for device in devices if _word(device).search(text)}


def named_in_classes(classes: Collection[str], devices: Collection[str]) -> set[str]:
    """The devices in class names, also where capitals run together as in ``TestCSRXPU``."""
    found = {d for d in devices if any(name.endswith(d.upper()) for name in classes)}
    return found | named_in(map(snake_case, classes), devices)


def template_of(name: str) -> str:
    """``TestOps`` for the class ``TestOpsXPU``."""
    return _CLASS_ENDING.sub("", name)


def plain_name(name: str) -> str:
    """``test_add`` for ``test_add_xpu_float32``."""
    return _NAME_ENDING.sub("", name)


def most_named(patterns: Iterable[str]) -> set[str]:
    """The device that some entries name most; several if they tie."""
    text = "\0".join(
        p if p.isidentifier() and p.islower() else _own_words(p) for p in patterns
    )
    counts = +Counter({device: len(_word(device).findall(text)) for device in USUAL})
    return {device for device, n in counts.items() if n == max(counts.values())}


def witnesses(names: Sequence[str], devices: Collection[str]) -> list[int]:
    """Return, for each device in the names of some tests, the indexes of a few that have it."""
    text, found = "\0".join(names).lower(), list[int]()
    for device in (x for x in devices if x in text):
        having = [n for n, name in enumerate(names) if device in name]
        likely = having or range(len(names))  # in another letter case
        found += sample([n for n in likely if _word(device).search(names[n].lower())])
    return found


def sample(indexes: Sequence[int]) -> Sequence[int]:
    """Return up to about ten, spread evenly. One would not do, as that test may be skipped."""
    return indexes[:: len(indexes) // 10 + 1]


def has_device_and_type(name: str) -> bool:
    """Return whether a name ends as PyTorch's generated ones do: ``test_add_xpu_float32``."""
    ending = _NAME_ENDING.search(name)
    return bool(ending and ending[2])


def is_made_for_accelerator(test: str) -> bool:
    """Return whether a test's id shows it to be generated for one, as PyTorch names them."""
    scope, name = split(test)
    ending = _NAME_ENDING.search(name)
    if not ending or ending[1] not in USUAL:
        return False
    return bool(
        ending[2] or named_in_classes(Scope.parse(scope).classes[-1:], [ending[1]])
    )


@cache
def named_in_file(key: str) -> set[str]:
    """``xpu`` for ``test_ops_xpu.py``."""
    return named_in([key.rpartition("/")[2]], USUAL)
