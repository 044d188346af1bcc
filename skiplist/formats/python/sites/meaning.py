"""What a site's own text says: why it is there, and whether that depends on the machine."""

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
from skiplist.model import devices
from skiplist.model.entries import FLAKY
from skiplist.model.sites import Form, words

_DEFECT = re.compile(
    rf"{FLAKY}|(?i:\b(?:x?fail(?:s|ed|ing|ures?)?|hang(?:s|ing)?|crash(?:es|ed|ing)?"
    r"|bug(?:s|gy)?|broken?|breaks?|seg(?:fault\w*|mentation)|core.?dump\w*|abort(?:s|ed)?"
    r"|deadlock\w*|time[sd]? out|wrong|incorrect(?:ly)?|inaccurate|mismatch\w*|unstable"
    r"|regress(?:ion|ed)|leaks?|fixme|\w*errors?|not (?:yet )?work(?:s|ing)?)\b)"
    r"|n't work"
)
_ISSUE = re.compile(
    r"(?i)(?<![&])#\d+\b|\b(?:gh|issue)[- #]?\d+\b|https?://\S*(?:issue|/pull/|bug|ticket|/browse/)"
)
_DEVICES = (*devices.KNOWN, "rocm", "gpu", "meta", "lazy", "privateuse1")
_MACHINES = (
    r"win(?:dows|32|64)?|linux|mac|mac_?os\w*?|os_?x|darwin|\w*?bsd|aix|solaris|cygwin|alpine"
    r"|musl|android|ios|wasm\d*|emscripten|pyodide|pypy|(?:32|64)_?bits?|x86|x64|i[36]86|amd64"
    r"|arm(?:64|v\d\w*?)?|aarch64|p(?:ower)?pc\w*?|s390x?|riscv\d*|sparc|mips\w*?|endian"
    r"|platforms?|architectures?|cpus?|gpus?|cuda\d*|rocm|xpu|mps|hpu|npu|xla|tpu"
    r"|(?:open)?blas|lapacks?|atlas|mkl|accelerate|gcc|clang|msvc|mingw|glibc"
)
_MACHINE = re.compile(rf"_({_MACHINES})_")
_HAS_CONDITION = re.compile(r"_(?:skipif|if|unless|in)_")


class Meaning(Struct):
    reason: str = ""
    """That which is among its arguments."""
    has_condition: bool = False
    expects_failure: bool = False
    is_loose: bool = False
    device: str = ""


def meaning(names: Names, node: ast.expr, kind: str, form: Form) -> Meaning:
    if form != "row":
        return _of_decorator(names, node, kind)
    found = Meaning(_reason(names, node, []), expects_failure=_is_xfail(kind))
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


def _of_decorator(names: Names, node: ast.expr, kind: str) -> Meaning:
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
    else:
        others = (x for x in given if not names.text(x))
        has_condition = kind not in (*PYTEST, *UNITTEST, "SKIP") and bool(
            _HAS_CONDITION.search(own) or _MACHINE.search(own) or any(others)
        )
    is_run = not _is(argument(node, None, "run"), False)
    return Meaning(
        _reason(names, node, given),
        has_condition,
        _is_xfail(kind) and is_run,
        is_mark and is_run and not _is(argument(node, None, "strict"), True),
        next((device for device in _DEVICES if f"_{device}_" in own), ""),
    )


def _is_xfail(kind: str) -> bool:
    return bool(re.search(r"(?i)xfail|expected_?fail", kind))


def _is(node: ast.expr | None, value: bool) -> bool:
    return isinstance(node, ast.Constant) and node.value is value


def _reason(names: Names, node: ast.expr, positional: list[ast.expr]) -> str:
    named = (argument(node, None, name) for name in ("reason", "msg"))
    return next(filter(None, map(names.text, (*named, *positional))), "").strip()


def tells_of_a_defect(reason: str) -> bool:
    return bool(_DEFECT.search(reason) or _ISSUE.search(reason))


def elsewhere(found: Meaning, reason: str, is_under_if: bool) -> str:
    """Why a site may be active on other machines."""
    if found.device:
        return f"it is for {found.device}"
    if found.has_condition or is_under_if:
        return "it has a condition"
    machine = _MACHINE.search(words(re.sub(r"https?://\S+", "", reason)))
    return f"its reason names {machine[1].replace('_', '-')}" if machine else ""
