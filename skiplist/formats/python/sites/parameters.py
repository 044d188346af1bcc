"""What can be known of a ``pytest.param`` from the code around it."""

import ast
from collections.abc import Sequence

from skiplist.formats.python.read.source import Source
from skiplist.formats.python.sites.names import Names, argument, text_of
from skiplist.wording import clipped


def is_param(names: Names, node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Call) and names.called(node).rpartition(".")[2] == "param"
    )


def _user(around: Sequence[ast.AST]) -> ast.AST | None:
    """The call that takes the list which the last node is an element of."""
    if len(around) < 4 or not isinstance(around[-2], ast.List | ast.Tuple):
        return None
    return around[-4] if isinstance(around[-3], ast.keyword) else around[-3]


def name(source: Source, names: Names, around: Sequence[ast.AST]) -> tuple[str, bool]:
    """A name for the ``param`` that ends ``around``, and whether pytest gives it that id."""
    param, user = around[-1], _user(around)
    assert isinstance(param, ast.Call)
    is_direct = (
        isinstance(user, ast.Call) and names.called(user) == "pytest.mark.parametrize"
    )
    if own := argument(param, None, "id"):
        values, is_renamed = [own], False
    else:
        values, is_renamed = param.args, bool(user and argument(user, 3, "ids"))
    parts = [
        str(x.value)
        if isinstance(x, ast.Constant)
        else source.code[slice(*source.span(x))]
        for x in values
    ]
    text = "-".join(parts)
    if all(isinstance(x, ast.Constant) for x in values) and text.isprintable():
        return text, is_direct and not is_renamed
    return clipped("".join(text.split()), 60), False


def can_unwrap(names: Names, around: Sequence[ast.AST]) -> bool:
    """Whether its bare value, or a tuple of several, would mean the same to pytest."""
    param, siblings, user = around[-1], getattr(around[-2], "elts", []), _user(around)
    assert isinstance(param, ast.Call)
    size = len(param.args)
    if not (size and siblings) or any(isinstance(x, ast.Starred) for x in param.args):
        return False
    called = names.called(user) if isinstance(user, ast.Call) else ""
    if user and called == "pytest.mark.parametrize":
        # With ("x",) or "x," for its names, a lone value has to be in a tuple.
        given = text_of(argument(user, 0, "argnames"))
        if size > 1 or given.strip().isidentifier():
            return True
    if called == "pytest.fixture":
        return size == 1
    if size == 1:
        return any(isinstance(x, ast.Constant) for x in siblings)
    return any(isinstance(x, ast.Tuple) and len(x.elts) == size for x in siblings)
