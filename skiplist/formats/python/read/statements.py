"""Find the statements that build each variable of a module, in any scope."""

import ast
from collections import defaultdict

from msgspec import Struct

from skiplist.formats.python.read.source import Source
from skiplist.model.entries import Guard

_ACTIONS = {
    "one": "append add",
    "many": "extend update",
    "delete": "remove pop",
    "subtract": "discard difference_update",
    "unread": "insert clear setdefault intersection_update",
}
_METHODS = {name: action for action, own in _ACTIONS.items() for name in own.split()}
_OPERATORS = {ast.Add: "many", ast.BitOr: "many", ast.Sub: "subtract"}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Piece(Struct, eq=False):
    """One statement that sets or changes a variable."""

    statement: ast.stmt
    block: list[ast.stmt]
    action: str
    """``set``, ``many``, ``one``, ``subtract``, ``delete`` or ``unread``."""
    target: ast.expr
    subscripts: list[ast.expr]
    value: ast.expr | None
    guard: Guard
    scope: str

    @property
    def extends(self) -> bool:
        """Whether its value holds its own target, as in ``V = V + [...]``."""
        return self.value is not None and any(map(self.is_target, ast.walk(self.value)))

    def is_target(self, node: ast.AST) -> bool:
        for key in reversed(self.subscripts):
            if not isinstance(node, ast.Subscript):
                return False
            if ast.dump(node.slice) != ast.dump(key):
                return False
            node = node.value
        return _name(node) == _name(self.target)


def _name(node: ast.AST) -> str | None:
    return getattr(node, "id", None) or getattr(node, "attr", None)


def find_pieces(tree: ast.Module, source: Source) -> dict[str, list[Piece]]:
    """Pieces by variable. A name set in several scopes is ``Scope.name`` in each."""
    finder = _Finder(source)
    finder.walk(tree.body, (), "")
    variables: dict[str, list[Piece]] = defaultdict(list)
    for name, pieces in finder.pieces.items():
        owners = {p.scope for p in pieces if p.action == "set" and not p.subscripts}
        for piece in pieces:
            scope = piece.scope if len(owners) > 1 else ""
            while scope and scope not in owners:
                scope = scope.rpartition(".")[0]
            variables[f"{scope}.{name}" if scope else name].append(piece)
    return variables


def code_of(node: ast.expr | ast.stmt | ast.pattern, source: Source) -> str:
    """A node's own text, on one line."""
    start, end = source.span(node)
    return " ".join(source.code[start:end].split())


def subscripts(node: ast.AST) -> list[ast.expr]:
    """The keys of ``V["a"]["b"]``."""
    if not isinstance(node, ast.Subscript):
        return []
    return [*subscripts(node.value), node.slice]


def negated(condition: str) -> str:
    return f"not ({condition})"


class _Finder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.pieces: dict[str, list[Piece]] = defaultdict(list)
        self.globals: set[tuple[str, str]] = set()

    def walk(self, block: list[ast.stmt], guard: Guard, scope: str) -> None:
        for node in block:
            if isinstance(node, _SCOPES):
                self.walk(node.body, guard, f"{scope}.{node.name}".lstrip("."))
            elif isinstance(node, ast.If):
                test = code_of(node.test, self.source)
                self.walk(node.body, (*guard, test), scope)
                self.walk(node.orelse, (*guard, negated(test)), scope)
                if isinstance(node.body[-1], ast.Return | ast.Continue):
                    guard = (*guard, negated(test))
            elif isinstance(node, ast.Match):
                subject = code_of(node.subject, self.source)
                for case in node.cases:
                    test = f"match {subject} case {code_of(case.pattern, self.source)}"
                    self.walk(case.body, (*guard, test), scope)
            elif isinstance(node, ast.Global):
                self.globals.update((scope, name) for name in node.names)
            elif hasattr(node, "body"):
                self._compound(node, guard, scope)
            else:
                self._simple(node, block, guard, scope)

    def _compound(self, node: ast.stmt, guard: Guard, scope: str) -> None:
        """A loop, ``with`` or ``try``."""
        self.walk(getattr(node, "body", []), guard, scope)
        unless = guard
        for handler in getattr(node, "handlers", []):
            caught = code_of(handler.type, self.source) if handler.type else ""
            test = f"except {caught}".strip()
            self.walk(handler.body, (*guard, test), scope)
            unless = (*unless, negated(test))
        self.walk(getattr(node, "orelse", []), unless, scope)
        self.walk(getattr(node, "finalbody", []), guard, scope)

    def _simple(
        self, node: ast.stmt, block: list[ast.stmt], guard: Guard, scope: str
    ) -> None:
        for action, target, value in _changes(node):
            keys = subscripts(target)
            while isinstance(target, ast.Subscript):
                target = target.value
            owner = scope
            if isinstance(target, ast.Name):
                name = target.id
                if (scope, name) in self.globals:
                    owner = ""
            elif isinstance(target, ast.Attribute):
                name = target.attr
                holder = code_of(target.value, self.source)
                is_own = holder in ("self", "cls")
                owner = scope.rpartition(".")[0] if is_own else holder
            else:
                continue
            self.pieces[name].append(
                Piece(node, block, action, target, keys, value, guard, owner)
            )


def _changes(node: ast.stmt) -> list[tuple[str, ast.expr, ast.expr | None]]:
    """What a simple statement does, as (action, target, value)."""
    match node:
        case ast.Assign(targets=targets, value=value):
            return [("set", target, value) for target in targets]
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            return [("set", target, value)]
        case ast.AugAssign(target=target, op=op, value=value):
            return [(_OPERATORS.get(type(op), "unread"), target, value)]
        case ast.Delete(targets=targets):
            items = (x for x in targets if isinstance(x, ast.Subscript))
            return [("delete", item.value, item.slice) for item in items]
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method) as call):
            action = _METHODS.get(method.attr)
            if action is None:
                return []
            inner = method.value
            if isinstance(inner, ast.Call):  # V.setdefault(k, []).add(x)
                if isinstance(inner.func, ast.Attribute):
                    return [("unread", inner.func.value, None)]
                return []
            if method.attr == "pop" and len(call.args) == 2:
                return [("subtract", method.value, call.args[0])]
            if len(call.args) != 1 or call.keywords:
                return [("unread", method.value, None)]
            return [(action, method.value, call.args[0])]
    return []
