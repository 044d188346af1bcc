"""Removing the imports that only some removed sites used."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import libcst as cst

from skiplist.formats.python.edit import blocks
from skiplist.formats.python.edit.blocks import StatementChange
from skiplist.formats.python.edit.draft import Draft
from skiplist.formats.python.read.source import Source, parse
from skiplist.formats.python.sites.names import argument, text_of

_Import = ast.Import | ast.ImportFrom
_FOR_OTHERS = "__init__.py", "conftest.py"


def without_unused(text: str, names: set[str], path: Path) -> str:
    """``names`` are those that the removed code used."""
    if path.name in _FOR_OTHERS:
        return text
    tree = parse(text)
    imports = [node for node in tree.body if isinstance(node, _Import)]
    unused = names & {_bound(alias) for node in imports for alias in node.names}
    for name in _used(tree):
        unused.discard(name)
        if not unused:
            return text
    source = Source(text)
    draft, emptied = Draft(source, False), dict[ast.stmt, StatementChange]()
    for node in imports:
        comments = (
            source.comments.get(n, "") for n in range(node.lineno, _last(node) + 1)
        )
        own = [
            alias
            for alias in node.names
            if _bound(alias) in unused and alias.asname != alias.name
        ]
        if own and not any(re.search(r"(?i)\bnoqa\b", x) for x in comments):
            if shorter := _shortened(draft.statement(source.span(node)), node, own):
                draft.put(source.span(node), shorter)
            else:
                emptied[node] = StatementChange(remove=True)
    if emptied:
        blocks.apply(draft, source, tree, emptied)
    edited = draft.text((0, len(text)))
    first, *rest = tree.body
    following = next((node for node in rest if node not in emptied), None)
    if (
        rest[:1] != [following]
        and isinstance(first, ast.Expr)
        and not hasattr(following, "name")
    ):
        # After the docstring, formatters want two blank lines only before a definition.
        cut = source.starts[_last(first) + 1]
        return edited[:cut] + re.sub(r"^(\r?\n)\1", r"\1", edited[cut:])
    return edited


def _last(node: ast.stmt) -> int:
    return node.end_lineno or 0


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _used(tree: ast.Module) -> Iterator[str]:
    """A fixture is used as an argument, and a name in ``__all__`` or a condition as a string."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from re.findall(r"^(\w+)[\w.\[\]]*$", node.value)
        elif condition := text_of(argument(node, 0, "condition")):
            if ast.unparse(getattr(node, "func", node)).endswith(("skipif", "xfail")):
                yield from re.findall(r"\w+", condition)


def _shortened(
    statement: cst.BaseSmallStatement, node: _Import, doomed: list[ast.alias]
) -> cst.CSTNode | None:
    """The statement without some names. It is alone in a module, where nothing uses them."""
    from libcst.codemod import CodemodContext
    from libcst.codemod.visitors import RemoveImportsVisitor

    context, is_from = CodemodContext(), isinstance(statement, cst.ImportFrom)
    for alias in doomed:
        module, name = ("m", alias.name) if is_from else (alias.name, None)
        RemoveImportsVisitor.remove_unused_import(context, module, name, alias.asname)
    # libcst passes over `from . import a`, so every module goes by the same plain name.
    plain = (
        statement.with_changes(module=cst.Name("m"), relative=[])
        if is_from
        else statement
    )
    alone = cst.Module([cst.SimpleStatementLine([plain])])
    left = RemoveImportsVisitor(context).transform_module(alone).body
    if not left:
        return None
    shorter = cst.ensure_type(left[0], cst.SimpleStatementLine).body[0]
    if not isinstance(statement, cst.ImportFrom):
        return shorter
    named = cst.ensure_type(shorter, cst.ImportFrom).with_changes(
        module=statement.module, relative=statement.relative
    )
    return _with_last_comma(statement, named) if node.names[-1] in doomed else named


def _with_last_comma(old: cst.ImportFrom, new: cst.ImportFrom) -> cst.ImportFrom:
    """libcst drops the comma after the new last name, and with it a comment and the line's end."""
    assert not isinstance(old.names, cst.ImportStar) and not isinstance(
        new.names, cst.ImportStar
    )
    *others, last = new.names
    own = next(x.comma for x in old.names if x.name.deep_equals(last.name))
    comma = old.names[-1].comma
    if isinstance(comma, cst.Comma) and isinstance(own, cst.Comma):
        space, end = own.whitespace_after, comma.whitespace_after
        if isinstance(space, cst.ParenthesizedWhitespace) and isinstance(
            end, type(space)
        ):
            comma = comma.with_deep_changes(end, first_line=space.first_line)
    return new.with_changes(names=[*others, last.with_changes(comma=comma)])
