"""What a site's name and arguments say: what it does, under which condition, and its reason."""

import ast
import re

from msgspec import Struct

from skiplist.formats.python.sites.names import (
    PYTEST,
    TABLE_ROW,
    UNITTEST,
    Names,
    argument,
    decorators_of,
    text_of,
)
from skiplist.model import devices, machines
from skiplist.model.sites import Form, words

_DEVICES = (*devices.KNOWN, "rocm", "gpu", "meta", "lazy", "privateuse1")
_HAS_CONDITION = re.compile(r"_(?:skipif|if|unless|in)_")


class Arguments(Struct):
    reason: str = ""
    has_computed_reason: bool = False
    has_condition: bool = False
    expects_failure: bool = False
    is_loose: bool = False
    device: str = ""


def arguments_of(names: Names, node: ast.expr, kind: str, form: Form) -> Arguments:
    if form != "row":
        return _of_decorator(names, node, kind)
    found = Arguments(*_reason(names, node, []), expects_failure=_is_xfail(kind))
    if kind == TABLE_ROW:
        applied = [
            _of_decorator(names, x, names.decorator(x)) for x in decorators_of(node)
        ]
        found = applied[0]
        found.has_condition = any(x.has_condition for x in applied)
    device = argument(node, None, "device_type")
    is_everywhere = device is None or getattr(device, "value", "") is None
    found.device = text_of(device).lower() or found.device
    found.has_condition |= bool(argument(node, None, "active_if")) or not (
        is_everywhere or found.device
    )
    return found


def _of_decorator(names: Names, node: ast.expr, kind: str) -> Arguments:
    given: list[ast.expr] = getattr(node, "args", [])
    own = words(devices.snake_case(kind.rpartition(".")[2]))
    is_mark = kind in ("pytest.mark.xfail", "XFAIL")
    if is_mark or kind in (
        "pytest.mark.skipif",
        "unittest.skipIf",
        "unittest.skipUnless",
    ):
        condition, given = argument(node, 0, "condition"), given[1:]
        is_always = _is(condition, kind != "unittest.skipUnless")
        has_condition = bool(condition) and not is_always
    elif kind in (*PYTEST, *UNITTEST, "SKIP"):
        has_condition = False
    else:
        # Of a project's decorator, an argument that is no text is taken for a condition.
        texts = [x for x in given if names.text(x)]
        is_for_a_machine = machines.machines_in(own) or "_cpu_" in own
        has_condition = bool(
            _HAS_CONDITION.search(own) or is_for_a_machine or texts != given
        )
        given = texts
    is_run = not _is(argument(node, None, "run"), False)
    return Arguments(
        *_reason(names, node, given),
        has_condition,
        _is_xfail(kind) and is_run,
        is_mark and is_run and not _is(argument(node, None, "strict"), True),
        next((device for device in _DEVICES if f"_{device}_" in own), ""),
    )


def _is_xfail(kind: str) -> bool:
    return bool(re.search(r"(?i)xfail|expected_?fail", kind))


def _is(node: ast.expr | None, value: bool) -> bool:
    return isinstance(node, ast.Constant) and node.value is value


def _reason(
    names: Names, node: ast.expr, positional: list[ast.expr]
) -> tuple[str, bool]:
    """Return as much of the reason as is written out, and whether there is more to it."""
    named = (argument(node, None, name) for name in ("reason", "msg"))
    given = next(filter(None, (*named, *positional)), None)
    return names.text(given).strip(), bool(given and names.is_computed(given))
