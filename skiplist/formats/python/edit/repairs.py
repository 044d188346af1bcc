"""Edits that rewrite a key or mend punctuation, and keep every skip.

Each tells an editor what to change, and returns how the list should then read.
"""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Collection

import libcst as cst

from skiplist.errors import EditError
from skiplist.formats.comments import is_for_tools
from skiplist.formats.document import Intent
from skiplist.formats.python.edit.editor import Editor
from skiplist.formats.python.edit.removal import drop_statements
from skiplist.formats.python.edit.rows import empty
from skiplist.formats.python.edit.style import quoted
from skiplist.formats.python.read.items import comment_lines
from skiplist.formats.python.read.layout import KINDS, Item, Layout
from skiplist.formats.python.read.source import Source
from skiplist.formats.python.read.statements import Piece, subscripts
from skiplist.formats.python.read.strings import Strings
from skiplist.model.entries import Addition, Entry, Keys


def make_tuples(editor: Editor, keys: Collection[Keys]) -> Intent:
    """Turn ``("x")`` into ``("x",)`` under these keys."""
    for literal in editor.layout.literals:
        if literal.kind == "string" and literal.keys in keys:
            node = editor.draft.expression(literal.span)
            element = cst.Element(node.with_changes(lpar=(), rpar=()), cst.Comma())
            parentheses = (node.lpar, node.rpar) if node.lpar else ()
            editor.draft.put(literal.span, cst.Tuple([element], *parentheses))
    return Intent()


def replace_none(editor: Editor, kinds: dict[Keys, str]) -> Intent:
    """Turn ``None`` into an empty collection of the kind given for its key."""
    for literal in editor.layout.literals:
        if literal.kind == "none" and kinds.get(literal.keys) in KINDS.values():
            editor.place(literal, empty(kinds[literal.keys]))
    return Intent()


def add_commas(editor: Editor, entries: Collection[Entry]) -> Intent:
    """Split entries that are several strings."""
    layout, intent = editor.layout, Intent()
    parts = {j.entry: j.parts for j in layout.contents.joined if j.entry in entries}
    for index, (entry, item) in enumerate(_entries(layout)):
        if item.is_joined and entry in parts:
            editor.change(item.literal).split.add(item.index)
            intent.removed.add(index)
            intent.added += (
                Addition(entry.keys, p, guard=entry.guard) for p in parts[entry]
            )
    return intent


def drop_keys(editor: Editor, keys: list[Item]) -> Intent:
    """Delete some keys with all that is under them."""
    layout, doomed = editor.layout, set(keys)
    keys = [key for key in keys if not _is_under(key, doomed)]
    unread = {part.line for part in layout.contents.unread}
    for key in keys:
        if not unread.isdisjoint(range(key.line, key.end_line + 1)):
            cause = f"cannot merge {key.text!r}: part of it is computed by code"
            raise EditError(cause, None, key.line)
        if key.literal.kind == "dict":
            editor.change(key.literal).remove.add(key.index)
    drop_statements(editor, [x.literal.piece for x in keys if x.literal.kind != "dict"])
    return Intent(
        {n for n, item in enumerate(layout.entry_items) if _is_under(item, doomed)},
        dropped={item.keys for item in layout.section_items if _is_under(item, doomed)},
    )


def spare_entries(layout: Layout, keys: list[Item]) -> list[Addition]:
    """The entries under some keys that the list does not apply anywhere else."""
    doomed, spare = set(keys), {}
    present = {
        e.identity for e, x in _entries(layout) if not (e.lost or _is_under(x, doomed))
    }
    for e, item in _entries(layout):
        is_new = e.identity not in present and e.identity not in spare
        if is_new and _is_under(item, doomed):
            spare[e.identity] = Addition(e.keys, e.pattern, e.reason, e.guard, e.keep)
    return list(spare.values())


def spare_comments(old: Source, new: Source, keys: list[Item]) -> dict[Keys, list[str]]:
    """The comments of dropped keys that no moved entry took along."""
    found = defaultdict(list)
    lost = Counter(map(_wording, old.comments.values()))
    lost -= Counter(map(_wording, new.comments.values()))
    doomed = set(keys)
    for key in (key for key in keys if not _is_under(key, doomed)):
        lines = [*comment_lines(old, key.line), *range(key.line, key.end_line + 1)]
        for comment in filter(None, map(old.comments.get, lines)):
            if lost.pop(_wording(comment), 0) and not is_for_tools(comment):
                found[key.keys].append(comment)
    return found


def comment_keys(editor: Editor, comments: dict[Keys, list[str]]) -> Intent:
    """Put comments above their keys, as the reason of the entries that have none."""
    last = {item.keys: item for item in editor.layout.section_items}
    for keys, lines in comments.items():
        editor.hoist(lines, last[keys])
    entries = editor.layout.contents.entries if comments else ()
    again = [Addition(e.keys, e.pattern, guard=e.guard) for e in entries]
    return Intent(set(range(len(entries))), again)


def rename_key(
    editor: Editor, pieces: list[Piece], strings: Strings, old: Keys, new: str
) -> Intent:
    """Rename a key in every statement that names it."""
    layout, draft, quote = editor.layout, editor.draft, editor.style.quote
    depth, keys = len(old), (*old[:-1], new)
    taken = [item for item in layout.section_items if item.keys == keys]
    olds = [item for item in layout.section_items if item.keys == old]
    if taken and len({item.literal.guard for item in taken + olds}) > 1:
        cause = f"{new!r} is set under other conditions than {old[-1]!r}; merge them by hand"
        raise EditError(cause, None, taken[0].line)

    mentions = set(map(editor.source.span, _mentions(pieces, strings, old)))
    for span in mentions - {item.key_span for item in olds}:
        draft.put(span, _respelled(strings, draft.text(span), new, quote))
    for item in olds:
        editor.rekey(item, _respelled(strings, draft.text(item.key_span), new, quote))

    intent = Intent(
        dropped={s.keys for s in layout.contents.sections if s.keys[:depth] == old}
    )
    whole_file = {
        f"{old[-1]}::": f"{new}::",
        f"{old[-1].rpartition('/')[2]}::": f"{new.rpartition('/')[2]}::",
    }
    for index, (entry, item) in enumerate(_entries(layout)):
        if entry.keys[:depth] == old:
            pattern = entry.pattern
            if pattern in whole_file and item.literal.kind not in ("dict", "statement"):
                pattern = whole_file[pattern]
                draft.put(
                    (item.start, item.end), cst.SimpleString(quoted(pattern, quote))
                )
            intent.removed.add(index)
            intent.added.append(
                Addition(keys + entry.keys[depth:], pattern, guard=entry.guard)
            )
    return intent


def _entries(layout: Layout) -> zip[tuple[Entry, Item]]:
    return zip(layout.contents.entries, layout.entry_items, strict=True)


def _is_under(item: Item, keys: set[Item]) -> bool:
    holder = item.literal.holder
    return holder is not None and (holder in keys or _is_under(holder, keys))


def _wording(comment: str) -> str:
    return comment.strip("# \t")


def _mentions(pieces: list[Piece], strings: Strings, keys: Keys) -> list[ast.expr]:
    """Where statements name the last of some keys, as ``del V["key"]`` does."""
    found = []
    for piece in pieces:
        paths = [piece.subscripts]
        if piece.value and piece.action in ("delete", "subtract"):
            paths = [[*piece.subscripts, piece.value]]
        elif piece.value and piece.subscripts:
            paths += map(subscripts, filter(piece.is_target, ast.walk(piece.value)))
        for nodes in paths:
            if tuple(map(strings.value, nodes[: len(keys)])) == keys:
                found.append(nodes[len(keys) - 1])
    return found


def _respelled(strings: Strings, code: str, new: str, quote: str) -> cst.BaseExpression:
    """A new key in the old one's quotes, and built from the same constant if it can be."""
    for name, value in strings.constants.items():
        is_built = code[:1] in "fF" and code[2:].startswith(f"{{{name}}}")
        if is_built and new.startswith(value):
            rest = new[len(value) :].replace("{", "{{").replace("}", "}}")
            return cst.parse_expression("f" + quoted(f"{{{name}}}{rest}", code[1]))
    return cst.SimpleString(quoted(new, code[0] if code[0] in "'\"" else quote))
