"""Joining brackets that an edit has made short enough for one line, as a formatter would."""

import ast
import io
import re
from contextlib import suppress
from pathlib import Path

from skiplist.formats.python.edit.style import WIDTH, Frame
from skiplist.formats.python.read.source import Source

_SETTINGS = ".ruff.toml", "ruff.toml", "pyproject.toml"


def line_length(path: Path) -> int:
    """That which is set for ruff or black, in the nearest file that sets one."""
    for folder in path.parents:
        for name in _SETTINGS:
            with suppress(OSError):
                data = (folder / name).read_bytes()
                if found := re.search(rb"(?m)^line-length\s*=\s*(\d+)", data):
                    return int(found[1])
    return WIDTH


def joined(code: str, width: int) -> str:
    """Each three lines such as ``f(``, ``a, b`` and ``)`` as one, from the inside out."""
    lines: list[str] = []
    for line in io.StringIO(code, newline=""):
        lines.append(line)
        if len(lines) > 2 and line.lstrip().startswith((")", "]", "}")):
            if one := _one_line(lines[-3], lines[-2], line, width):
                lines[-3:] = [one]
    return "".join(lines)


def _one_line(first: str, middle: str, last: str, width: int) -> str:
    head, inside, tail = first.rstrip(), middle.strip(), last.strip()
    if not head.endswith(("(", "[", "{")) or len(head + inside) > width + 1:
        return ""
    is_group = head.endswith("(") and not re.search(r"[\w)\]]\($", head)
    is_tuple = _size(inside) > 0
    # A comma after the last element asks for one on each line, unless a tuple needs it.
    if inside.endswith(",") and not (is_group and _size(inside) == 1):
        return ""
    if head.endswith(" = (") and tail == ")" and not is_tuple:
        head, tail = head[:-1], ""
    if not Frame(head, tail).fits(inside, width) or _has_comment(head + inside):
        return ""
    return head + inside + tail + last[len(last.rstrip()) :]


def _size(code: str) -> int:
    """The number of elements, if in parentheses it would be a tuple."""
    with suppress(SyntaxError, ValueError):
        node = ast.parse(f"({code})", mode="eval").body
        if isinstance(node, ast.Tuple) and node.col_offset == 0:
            return len(node.elts)
    return 0


def _has_comment(line: str) -> bool:
    return "#" in line and (
        '"""' in line or "'''" in line or bool(Source(line).comments)
    )
