"""Joining brackets that an edit has made short enough for one line, as a formatter would."""

import ast
import io
import re
from contextlib import suppress
from pathlib import Path

from skiplist.formats.python.edit.style import WIDTH, Frame

_SETTINGS = ".ruff.toml", "ruff.toml", "pyproject.toml"
_Ends = tuple[str, str]
_IN_STRING = re.compile(r"\"{3}|'{3}|\\$")


def line_length(path: Path) -> int:
    """That which is set for ruff or black, in the nearest file that sets one."""
    for folder in path.parents:
        for name in _SETTINGS:
            with suppress(OSError):
                data = (folder / name).read_bytes()
                if found := re.search(rb"(?m)^line-length\s*=\s*(\d+)", data):
                    return int(found[1])
    return WIDTH


def joined(old: str, new: str, width: int) -> str:
    """``new`` with each three lines such as ``f(``, ``a, b`` and ``)`` as one.

    Brackets that could have been joined in ``old`` stay: they are in a string, or meant so.
    """
    return _join(new, width, _join(old, width, set())[1])[0]


def operation(code: str) -> str:
    """An expression on one line, if it is broken only outside its brackets."""
    lines = [line.strip() for line in io.StringIO(code, newline="")]
    is_inside = any(x.endswith((*"([{,", "\\")) or _IN_STRING.search(x) for x in lines)
    return "" if is_inside or any(map(_has_comment, lines)) else " ".join(lines)


def _join(code: str, width: int, spared: set[_Ends]) -> tuple[str, set[_Ends]]:
    lines: list[str] = []
    done: set[_Ends] = set()
    for line in io.StringIO(code, newline=""):
        lines.append(line)
        if len(lines) > 2 and line.lstrip().startswith((")", "]", "}")):
            ends = lines[-3], line
            if ends not in spared and (one := _one_line(*ends, lines[-2], width)):
                lines[-3:] = [one]
                done.add(ends)
    return "".join(lines), done


def _one_line(first: str, last: str, middle: str, width: int) -> str:
    head, inside, tail = first.rstrip(), middle.strip(), last.strip()
    if not head.endswith(("(", "[", "{")) or len(head + inside) > width + 1:
        return ""
    if any(map(_IN_STRING.search, (head, inside, tail))):
        return ""
    is_group = head.endswith("(") and not re.search(r"[\w)\]]\($", head)
    is_tuple = _size(inside) > 0
    # A comma after the last element asks for one on each line, unless a tuple needs it.
    if inside.endswith(",") and not (is_group and _size(inside) == 1):
        return ""
    if head.endswith(" = (") and tail == ")" and not is_tuple:
        head, tail = head[:-1], ""
    if not Frame(head, tail).fits(inside, width) or any(
        map(_has_comment, (head, inside))
    ):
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
    return "#" in re.sub(r"""(["'])(?:\\.|(?!\1)[^\\])*\1""", "", line)
