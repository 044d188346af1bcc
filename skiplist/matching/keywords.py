"""The language of ``pytest -k``, as ``_pytest/mark/expression.py`` defines it."""

import ast
import re
from collections.abc import Callable, Sequence

WORD = re.compile(r"[\w:+\-.\[\]\\/]+")
OPERATORS = ("and", "or", "not")
MAX_TERMS = 950
"""pytest runs out of stack at about 960."""
MAX_LENGTH = 32_767
"""The longest command line on Windows."""
MAX_ARGUMENT = 131_071
"""The longest argument on Linux."""
GROUP = 50

Predicate = Callable[[Callable[[str], bool]], bool]


def is_word(pattern: str) -> bool:
    plain = pattern.isascii() and pattern.isidentifier()
    return (plain or bool(WORD.fullmatch(pattern))) and pattern not in OPERATORS


def whole_file(pattern: str) -> str | None:
    """The file that ``x.py::`` stands for."""
    return pattern[:-2] if pattern.endswith(".py::") else None


def deselects(pattern: str) -> Predicate | None:
    """What ``-k "not PATTERN"`` drops, for a pattern of several words, if -k takes it.

    The predicate is given a function that says whether a test has a word.
    """
    if is_word(pattern):
        return None
    words: list[str] = []

    def name(found: re.Match[str]) -> str:
        if found[0] in OPERATORS:
            return found[0]
        words.append(found[0].lower())
        return f"w{len(words) - 1}"

    code = WORD.sub(name, pattern)
    if not re.fullmatch(r"[\w() \t]{1,400}", code):
        return None
    try:
        tree = ast.parse(f"not {code}", mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        return None
    if any(isinstance(node, ast.Call | ast.Tuple) for node in ast.walk(tree)):
        return None

    def holds(node: ast.expr, has: Callable[[str], bool]) -> bool:
        if isinstance(node, ast.BoolOp):
            combine = all if isinstance(node.op, ast.And) else any
            return combine(holds(value, has) for value in node.values)
        if isinstance(node, ast.UnaryOp):
            return not holds(node.operand, has)
        return isinstance(node, ast.Name) and has(words[int(node.id[1:])])

    return lambda has: not holds(tree, has)


def fault(pattern: str) -> str | None:
    """What goes wrong when a runner writes ``not PATTERN and not ...``."""
    word = pattern.strip(" \t")
    if not word:
        return "is empty, so pytest rejects the file's whole -k expression"
    if is_word(word):
        head = word.partition("[")[0]
        if (head.startswith(":") or "::" in head) and not whole_file(word):
            return "can match nothing: -k sees the names of file, class and test one by one"
        return None
    if deselects(word) is None:
        return "is not valid in -k, so pytest runs none of the file's tests"
    if re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)", word):
        return None
    return "is an expression, and changes the meaning of its neighbours in -k"


def excess(patterns: Sequence[str], windows: bool) -> str | None:
    """Why a runner cannot pass these patterns in one expression."""
    if len(patterns) > MAX_TERMS:
        return f"{len(patterns):,} terms, and pytest dies at about 960"
    length = sum(map(len, patterns)) + len(" and not ") * len(patterns) - len(" and ")
    system, most = ("Windows", MAX_LENGTH) if windows else ("Linux", MAX_ARGUMENT)
    if length > most:
        return f"{length:,} characters, and {system} passes at most {most:,}"
    return None


def usable_part(name: str) -> str:
    """The longest part of a test's name that -k takes as one word."""
    parts: list[str] = WORD.findall(name)
    return max((part for part in parts if fault(part) is None), key=len, default="")


def expression(patterns: Sequence[str]) -> str:
    """``not A and not B``, in groups when long, since pytest recurses once per term."""
    terms = [f"not {pattern}" for pattern in patterns]
    while len(terms) > GROUP:
        groups = (terms[i : i + GROUP] for i in range(0, len(terms), GROUP))
        terms = [f"({' and '.join(group)})" for group in groups]
    return " and ".join(terms)
