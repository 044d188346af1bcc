"""What the names in a module stand for, and which of them skip tests."""

import ast
import re
from collections.abc import Collection, Iterable

PYTEST = ("pytest.mark.skip", "pytest.mark.skipif", "pytest.mark.xfail")
UNITTEST = tuple(
    f"unittest.{name}" for name in ("skip", "skipIf", "skipUnless", "expectedFailure")
)
ROWS = ("xfail", "skip")
TABLE_ROW = "DecorateInfo"
_DEVICE = "(?:CPU|CUDA|GPU|XPU|MPS|HPU|XLA|Lazy|Meta|PRIVATEUSE1|Rocm|Device)"
# SymPy's, and then PyTorch's. skipCUDAMemoryLeakCheckIf skips no test.
_PROJECTS = re.compile(
    rf"XFAIL|SKIP|(?:skip|xfail){_DEVICE}?(?:If|Unless)\w*|skip{_DEVICE}(?:VersionIn)?"
    r"|expectedFailure\w*|skip_if_(?:rocm\w*|win32)|skip_but_pass_in_sandcastle(?:_if)?"
)
_WORDS = "skip", "SKIP", "xfail", "XFAIL", "expectedFailure", TABLE_ROW


def may_have_sites(data: bytes, configured: Iterable[str]) -> bool:
    """False only for a file that cannot have one, and so need not be parsed."""
    return any(word.encode() in data for word in _telltales(configured))


def _telltales(configured: Iterable[str]) -> list[str]:
    return [*_WORDS, *(name.rpartition(".")[2] for name in configured)]


class Names:
    """``configured`` are the names under ``decorators``."""

    def __init__(self, tree: ast.Module, configured: Collection[str]) -> None:
        self._configured = configured
        self._aliases: dict[str, str] = {}
        self._strings: dict[str, ast.expr | None] = {}
        """The module's constants that may be reasons. None for one that is set again."""
        self._learn(tree.body)
        known = _telltales(configured)
        known += [
            x for x, full in self._aliases.items() if any(w in full for w in known)
        ]
        self.hint = re.compile("|".join(map(re.escape, known)))
        """Found in the code of every site."""

    def _learn(self, body: Iterable[ast.AST]) -> None:
        for node in body:
            match node:
                case ast.Import():
                    self._aliases |= {x.asname: x.name for x in node.names if x.asname}
                case ast.ImportFrom(module="unittest", names=[ast.alias(name="*")]):
                    self._aliases |= {x.partition(".")[2]: x for x in UNITTEST}
                case ast.ImportFrom():
                    start = "." * node.level + f"{node.module}." * bool(node.module)
                    self._aliases |= {
                        x.asname or x.name: start + x.name for x in node.names
                    }
                case ast.Assign(targets=[ast.Name(id=name)]):
                    if isinstance(node.value, ast.Constant | ast.JoinedStr):
                        self._strings[name] = (
                            None if name in self._strings else node.value
                        )
                    elif full := self.full(node.value):
                        self._aliases[name] = full
                case ast.If() | ast.Try() | ast.With() | ast.ExceptHandler():
                    self._learn(ast.iter_child_nodes(node))

    def full(self, node: ast.expr) -> str:
        """A dotted name, from the module that it was imported from."""
        name = self._aliases.get(node.id, node.id) if isinstance(node, ast.Name) else ""
        if isinstance(node, ast.Attribute) and (owner := self.full(node.value)):
            name = f"{owner}.{node.attr}"
        return name.replace("unittest.case.", "unittest.")

    def text(self, node: ast.expr | None) -> str:
        """A string, be it written out or one of the module's constants."""
        return text_of(self._strings.get(getattr(node, "id", ""), node))

    def is_computed(self, node: ast.expr) -> bool:
        """Whether some of a text is known only by running the module."""
        value = self._strings.get(getattr(node, "id", ""), node)
        plain = ast.Constant | ast.BinOp | ast.operator | ast.JoinedStr
        return not (value and all(isinstance(x, plain) for x in ast.walk(value)))

    def called(self, node: ast.expr) -> str:
        return self.full(_callee(node))

    def configured(self, node: ast.expr) -> str:
        """The name under ``decorators`` that a node is, or calls."""
        callee = _callee(node)
        spellings = f".{self.full(callee)}", f".{getattr(callee, 'id', '')}"
        fitting = (
            x for x in self._configured for s in spellings if s.endswith(f".{x}")
        )
        return next(fitting, "")

    def decorator(self, node: ast.expr) -> str:
        """The kind of a decorator or a mark, if it skips tests or expects them to fail."""
        full = self.called(node)
        if full in PYTEST or full in UNITTEST:
            return full
        last = full.rpartition(".")[2]
        return self.configured(node) or (last if _PROJECTS.fullmatch(last) else "")

    def row(self, node: ast.expr) -> str:
        """The same for an element of a collection."""
        if not isinstance(node, ast.Call):
            return ""
        full = self.called(node)
        last = full.rpartition(".")[2]
        if last == TABLE_ROW:
            applied = decorators_of(node)
            return last if applied and all(map(self.decorator, applied)) else ""
        if full.startswith(("pytest.", "unittest.")) or not text_of(argument(node, 0)):
            return ""
        return last if last in ROWS else self.configured(node)


def _callee(node: ast.expr) -> ast.expr:
    return node.func if isinstance(node, ast.Call) else node


def argument(node: ast.AST, position: int | None, name: str = "") -> ast.expr | None:
    """What a call is given, by position or by name."""
    if not isinstance(node, ast.Call):
        return None
    if position is not None and position < len(node.args):
        return node.args[position]
    return next((x.value for x in node.keywords if x.arg == name), None)


def text_of(node: ast.AST | None) -> str:
    """A string literal, or the fixed parts of an f-string."""
    match node:
        case ast.Constant(value=str() as text):
            return text
        case ast.JoinedStr():
            return "".join(text_of(part) or "..." for part in node.values)
        case ast.BinOp(op=ast.Add() | ast.Mod()):
            return text_of(node.left) + text_of(node.right)
        case ast.Call(func=ast.Attribute(value=template, attr="format")):
            return text_of(template)
    return ""


def elements_of(node: ast.expr | None) -> list[ast.expr]:
    """Those of a collection; anything else is its own only element."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return node.elts
    return [node] if node else []


def decorators_of(row: ast.expr) -> list[ast.expr]:
    """What a ``DecorateInfo`` applies."""
    return elements_of(argument(row, 0, "decorators"))
