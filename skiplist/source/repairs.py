"""Edits that rewrite a key or mend punctuation, and keep every skip."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from skiplist.model import Addition, Entry, Keys
from skiplist.source.comments import is_for_tools
from skiplist.source.document import Roles
from skiplist.source.strings import quoted
from skiplist.source.text import Splices

if TYPE_CHECKING:
    from skiplist.source.module import Module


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


def merge_key(module: Module, variable: str, roles: Roles, keys: Keys) -> Module:
    """Move what the first section of a repeated key holds into the last."""
    editor = module.editor(variable, roles)
    layout, source = editor.layout, module.source
    pairs = zip(layout.contents.sections, layout.section_items, strict=True)
    first = next((i for s, i in pairs if s.keys == keys and s.repeated_at), None)
    if first is None:
        return module
    kept: list[Entry] = []
    moved: dict[object, Entry] = {}
    for entry, item in zip(layout.contents.entries, layout.entry_items, strict=True):
        if first.start <= item.start < first.end:
            moved.setdefault(entry.identity, entry)
        else:
            kept.append(entry)
    editor.change(first.literal).remove.add(first.index)
    inner = [s.keys for s in layout.contents.sections if s.keys[: len(keys)] == keys]
    dropped = [k for k in inner if k != keys]
    merged = module.read_back(editor.finish(), variable, roles, kept, dropped=dropped)
    present = {entry.identity for entry in kept if not entry.lost}
    additions = [
        Addition(e.keys, e.pattern, e.reason, e.guard, e.keep)
        for identity, e in moved.items()
        if identity not in present
    ]
    if additions:
        merged = merged.add(variable, roles, additions)
    lost = Counter(map(_wording, source.comments.values()))
    lost -= Counter(map(_wording, merged.source.comments.values()))
    spare = [c for c in source.comments.values() if lost.pop(_wording(c), 0)]
    return _restore(
        merged, variable, roles, keys, [c for c in spare if not is_for_tools(c)]
    )


def _wording(comment: str) -> str:
    return comment.strip("# \t")


def _restore(
    module: Module, variable: str, roles: Roles, keys: Keys, comments: list[str]
) -> Module:
    """Put above a key the comments that no moved entry took along."""
    if not comments:
        return module
    editor = module.editor(variable, roles)
    layout = editor.layout
    pairs = zip(layout.contents.sections, layout.section_items, strict=True)
    editor.hoist(
        comments, [item for section, item in pairs if section.keys == keys][-1]
    )
    # They become the reason of the entries that had none.
    entries = layout.contents.entries
    under = [e for e in entries if e.keys[: len(keys)] == keys]
    others = [e for e in entries if e.keys[: len(keys)] != keys]
    again = [Addition(e.keys, e.pattern, guard=e.guard) for e in under]
    return module.read_back(editor.finish(), variable, roles, others, again)


def rename_key(
    module: Module, variable: str, roles: Roles, old: Keys, new: str
) -> Module:
    """Rename a key in every piece. If the new key is there already, they merge."""
    editor, text = module.editor(variable, roles), module.source.text
    layout, depth, keys = editor.layout, len(old), (*old[:-1], new)
    spans = {
        item.key_span
        for section, item in zip(
            layout.contents.sections, layout.section_items, strict=True
        )
        if section.keys == old
    }
    for piece in module.pieces[variable]:
        written = tuple(module.strings.value(node) for node in piece.subscripts[:depth])
        if written == old:
            spans.add(module.source.span(piece.subscripts[depth - 1]))
    for start, end in spans:
        code = _respell(module, text[start:end], new, editor.style.quote)
        editor.splices.replace(start, end, code)
    kept, added = [], []
    whole_file = {
        f"{old[-1]}::": new,
        f"{old[-1].rpartition('/')[2]}::": new.split("/")[-1],
    }
    for entry, item in zip(layout.contents.entries, layout.entry_items, strict=True):
        if entry.keys[:depth] != old:
            kept.append(entry)
            continue
        if entry.pattern in whole_file:
            entry = replace(entry, pattern=whole_file[entry.pattern] + "::")
            code = quoted(entry.pattern, editor.style.quote)
            editor.splices.replace(item.start, item.end, code)
        added.append(
            Addition(keys + entry.keys[depth:], entry.pattern, guard=entry.guard)
        )
    dropped = [s.keys for s in layout.contents.sections if s.keys[:depth] == old]
    renamed = module.read_back(editor.finish(), variable, roles, kept, added, dropped)
    return merge_key(renamed, variable, roles, keys)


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
