"""Edits that rewrite a key or mend punctuation, and keep every skip."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from skiplist.errors import EditError
from skiplist.formats.comments import is_for_tools
from skiplist.formats.document import Roles
from skiplist.formats.python.edit.style import BRACKETS, empty
from skiplist.formats.python.read.items import comment_lines
from skiplist.formats.python.read.layout import Item
from skiplist.formats.python.read.source import Span, Splices
from skiplist.formats.python.read.statements import subscripts
from skiplist.formats.python.read.strings import quoted
from skiplist.model.entries import Addition, Entry, Keys

if TYPE_CHECKING:
    from skiplist.formats.python.module import Module


def make_tuples(
    module: Module, variable: str, roles: Roles, keys: Collection[Keys]
) -> Module:
    """Turn ``("x")`` into ``("x",)`` under these keys."""
    layout, splices = module.layout(variable, roles), Splices(module.source.text)
    strings = [x for x in layout.literals if x.kind == "string" and x.keys in keys]
    if not strings:
        return module
    for literal in strings:
        splices.insert(literal.items[0].end, "," if literal.bracketed else ",)")
        if not literal.bracketed:
            splices.insert(literal.start, "(")
    return module.read_back(splices.text(), variable, roles, layout.contents.entries)


def replace_none(
    module: Module, variable: str, roles: Roles, kinds: dict[Keys, str]
) -> Module:
    """Turn ``None`` into an empty collection of the kind given for its key."""
    layout = module.layout(variable, roles)
    nones = [
        x for x in layout.literals if x.kind == "none" and kinds.get(x.keys) in BRACKETS
    ]
    if not nones:
        return module
    editor = module.editor(variable, roles)
    for literal in nones:
        editor.place(literal, empty(kinds[literal.keys]))
    return module.read_back(editor.finish(), variable, roles, layout.contents.entries)


def add_commas(
    module: Module, variable: str, roles: Roles, places: Collection[tuple[int, str]]
) -> Module:
    """Split the joined entries, given by line and pattern."""
    joined = module.contents(variable, roles).joined
    parts = {
        j.entry: j.parts for j in joined if (j.entry.line, j.entry.pattern) in places
    }
    keys = {entry.keys for entry in parts}
    module = make_tuples(module, variable, roles, keys)
    layout, splices = module.layout(variable, roles), Splices(module.source.text)
    kept, added = [], []
    for entry, item in zip(layout.contents.entries, layout.entry_items, strict=True):
        if entry in parts:
            for _, end in item.parts[:-1]:
                splices.insert(end, ",")
            added += [Addition(entry.keys, p, guard=entry.guard) for p in parts[entry]]
        else:
            kept.append(entry)
    return module.read_back(splices.text(), variable, roles, kept, added)


def merge_key(module: Module, variable: str, roles: Roles, *keys: Keys) -> Module:
    """Move what the earlier sections of repeated keys hold into the last."""
    chosen, items = set(keys), module.layout(variable, roles).section_items
    earlier = [item for item in items if item.repeated_at and item.keys in chosen]
    return _merge(module, variable, roles, earlier)


def _merge(module: Module, variable: str, roles: Roles, keys: list[Item]) -> Module:
    """Drop some overwritten keys, and add their entries and comments to what stays."""
    from skiplist.formats.python.edit.removal import drop_statements

    editor, doomed = module.editor(variable, roles), set(keys)
    layout = editor.layout
    keys = [key for key in keys if not _is_under(key, doomed)]
    if not keys:
        return module
    unread = {part.line for part in layout.contents.unread}
    for key in keys:
        if not unread.isdisjoint(range(key.line, key.end_line + 1)):
            cause = f"cannot merge {key.text!r}: part of it is computed by code"
            raise EditError(cause, module.path, key.line)
        if key.literal.kind == "dict":
            editor.change(key.literal).remove.add(key.index)
    drop_statements(editor, [x.literal.piece for x in keys if x.literal.kind != "dict"])
    kept, moved = list[Entry](), list[Entry]()
    for entry, item in zip(layout.contents.entries, layout.entry_items, strict=True):
        (moved if _is_under(item, doomed) else kept).append(entry)
    inner = [item.keys for item in layout.section_items if _is_under(item, doomed)]
    merged = module.read_back(editor.finish(), variable, roles, kept, dropped=inner)
    present = {entry.identity for entry in kept if not entry.lost}
    additions = []
    for e in moved:
        if e.identity not in present:
            present.add(e.identity)
            additions.append(Addition(e.keys, e.pattern, e.reason, e.guard, e.keep))
    if additions:
        merged = merged.add(variable, roles, additions)
    return _restore(merged, variable, roles, _spare_comments(module, merged, keys))


def _is_under(item: Item, keys: set[Item]) -> bool:
    holder = item.literal.holder
    return holder is not None and (holder in keys or _is_under(holder, keys))


def _spare_comments(
    old: Module, new: Module, keys: list[Item]
) -> dict[Keys, list[str]]:
    """The comments of dropped keys that no moved entry took along."""
    source, found = old.source, defaultdict(list)
    lost = Counter(map(_wording, source.comments.values()))
    lost -= Counter(map(_wording, new.source.comments.values()))
    for key in keys:
        lines = [*comment_lines(source, key.line), *range(key.line, key.end_line + 1)]
        for comment in filter(None, map(source.comments.get, lines)):
            if lost.pop(_wording(comment), 0) and not is_for_tools(comment):
                found[key.keys].append(comment)
    return found


def _wording(comment: str) -> str:
    return comment.strip("# \t")


def _restore(
    module: Module, variable: str, roles: Roles, comments: dict[Keys, list[str]]
) -> Module:
    """Put comments above their keys, as the reason of the entries that have none."""
    if not comments:
        return module
    editor = module.editor(variable, roles)
    layout = editor.layout
    last = {item.keys: item for item in layout.section_items}
    for keys, lines in comments.items():
        editor.hoist(lines, last[keys])
    again = [
        Addition(e.keys, e.pattern, guard=e.guard) for e in layout.contents.entries
    ]
    return module.read_back(editor.finish(), variable, roles, [], again)


def rename_key(
    module: Module, variable: str, roles: Roles, old: Keys, new: str
) -> Module:
    """Rename a key in every piece. If the new key is there already, they merge."""
    editor, source = module.editor(variable, roles), module.source
    layout, depth, keys = editor.layout, len(old), (*old[:-1], new)
    quote = editor.style.quote
    taken = [item for item in layout.section_items if item.keys == keys]
    olds = [item for item in layout.section_items if item.keys == old]
    if taken and len({item.literal.guard for item in taken + olds}) > 1:
        cause = f"{new!r} is set under other conditions than {old[-1]!r}; merge them by hand"
        raise EditError(cause, module.path, taken[0].line)
    for start, end in _mentions(module, variable, old) - {x.key_span for x in olds}:
        code = _respell(module, source.text[start:end], new, quote)
        editor.splices.replace(start, end, code)
    for item in olds:
        start, end = item.key_span
        editor.rekey(item, _respell(module, source.text[start:end], new, quote))
    kept, added = [], []
    whole_file = {
        f"{old[-1]}::": f"{new}::",
        f"{old[-1].rpartition('/')[2]}::": f"{new.rpartition('/')[2]}::",
    }
    for entry, item in zip(layout.contents.entries, layout.entry_items, strict=True):
        if entry.keys[:depth] != old:
            kept.append(entry)
            continue
        pattern = entry.pattern
        if pattern in whole_file and item.literal.kind not in ("dict", "statement"):
            pattern = whole_file[pattern]
            editor.splices.replace(item.start, item.end, quoted(pattern, quote))
        added.append(Addition(keys + entry.keys[depth:], pattern, guard=entry.guard))
    dropped = [s.keys for s in layout.contents.sections if s.keys[:depth] == old]
    renamed = module.read_back(editor.finish(), variable, roles, kept, added, dropped)
    if not taken:
        return renamed
    items = renamed.layout(variable, roles).section_items
    same = [item for item in items if item.keys == keys]
    return _merge(renamed, variable, roles, [item for item in same[:-1] if item.lost])


def _mentions(module: Module, variable: str, keys: Keys) -> set[Span]:
    """Where statements name the last of some keys, as ``del V["key"]`` does."""
    spans = set()
    for piece in module.pieces[variable]:
        paths = [piece.subscripts]
        if piece.value and piece.action in ("delete", "subtract"):
            paths = [[*piece.subscripts, piece.value]]
        elif piece.value and piece.subscripts:
            paths += map(subscripts, filter(piece.is_target, ast.walk(piece.value)))
        for nodes in paths:
            if tuple(map(module.strings.value, nodes[: len(keys)])) == keys:
                spans.add(module.source.span(nodes[len(keys) - 1]))
    return spans


def _respell(module: Module, code: str, new: str, quote: str) -> str:
    """A key's new code, built from the same constant as the old where it can be."""
    for name, value in module.strings.constants.items():
        if (
            code[:1] in "fF"
            and code[2:].startswith(f"{{{name}}}")
            and new.startswith(value)
        ):
            rest = new[len(value) :].replace("{", "{{").replace("}", "}}")
            return "f" + quoted(f"{{{name}}}{rest}", code[1])
    return quoted(new, code[0] if code[0] in "'\"" else quote)
