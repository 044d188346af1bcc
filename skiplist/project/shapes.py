"""What a list's keys and patterns mean: configured, plain to see, or only guessed."""

import re
from collections.abc import Iterable

from skiplist.model.entries import Contents, Match, Role
from skiplist.model.shapes import Shape
from skiplist.project.config import ListConfig

_TEST_FILE = r"(^|[/\\])(tests?(_[^/\\]*)?|[^/\\]*_tests?)\.py"
_PLATFORMS = (
    r"(?i)common|all|linux|win(dows|32)?|darwin|macos|cpu|cuda.*|rocm|xpu|gfx\d.*"
)


def shape_of(contents: Contents, spec: ListConfig) -> Shape:
    roles = spec.keys
    guessed = []
    if roles is None:
        paths = [x.keys for x in contents.sections] + [x.keys for x in contents.entries]
        depth = max(map(len, paths), default=0)
        roles = tuple(
            _role({keys[level] for keys in paths if len(keys) > level})
            for level in range(depth)
        )
        # Each role is taken once. In {"common": {"cuda": ...}}, "cuda" is only a label.
        roles = tuple("label" if r in roles[:i] else r for i, r in enumerate(roles))
        if contents.entry_depth is not None:
            roles += ("entry",)
        elif contents.is_dict and not roles:
            roles = ("file",) if spec.match in (None, "keyword") else ("entry",)
        if set(roles) - {"file", "entry"}:
            guessed.append("keys")
    match = spec.match or _plain_match(contents, roles)
    if match is None:
        match = _guess_match([entry.pattern for entry in contents.entries])
        guessed.append("match")
    return Shape(roles, match, tuple(guessed))


def names_tests(contents: Contents) -> bool:
    """Whether its keys are test files, or its entries node ids."""
    keys = [section.keys[0] for section in contents.sections]
    patterns = [entry.pattern for entry in contents.entries]
    if _most(key.endswith(".py") for key in keys) and _most(
        p[:4] == "test" for p in patterns
    ):
        return True
    is_keyed = _most(re.search(_TEST_FILE, key) for key in keys)
    return is_keyed or _most(".py::" in pattern for pattern in patterns)


def _most(tests: Iterable[object]) -> bool:
    results = [bool(test) for test in tests]
    return 2 * sum(results) >= len(results) > 0


def _role(keys: set[str]) -> Role:
    # A mistyped key must not hide that the others are files.
    if _most(re.search(r"\.py\w?\s*$|(^|/)test_\w+$", key) for key in keys) and any(
        ".py" in key for key in keys
    ):
        return "file"
    if _most(" " in key for key in keys):
        return "reason"
    if _most(re.match(r"Test|[A-Z]\w*Test", key) for key in keys):
        return "class"
    if "common" in keys or _most(re.fullmatch(_PLATFORMS, key) for key in keys):
        return "platform"
    return "label"


def _plain_match(contents: Contents, roles: tuple[Role, ...]) -> Match | None:
    if "entry" in roles or "class" in roles:
        return "id"
    if "file" in roles:
        return "keyword"
    patterns = [entry.pattern for entry in contents.entries]
    if patterns and all(
        ".py::" in p and "*" not in p.partition("[")[0] for p in patterns
    ):
        return "id"
    return None


def _guess_match(patterns: list[str]) -> Match:
    if any(re.search(r"^\^|\$$|\.\*|\\[dw.]", p) for p in patterns):
        return "regex"
    if any("*" in p.partition("[")[0] for p in patterns):
        return "glob"
    if not patterns or _most(re.search(r"::|\.(?!py$)|^[A-Z]", p) for p in patterns):
        return "id"
    if any("/" in p or p.endswith(".py") for p in patterns):
        return "file"
    return "keyword"
