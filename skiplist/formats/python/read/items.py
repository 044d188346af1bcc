"""Find where the elements of a literal are, and which comments are theirs."""

import ast
from collections.abc import Iterator
from itertools import takewhile

from skiplist.formats.comments import NO_NOTE, Note, is_for_tools, marks_keep, read_note
from skiplist.formats.python.read.layout import Item, Literal
from skiplist.formats.python.read.source import Source, Span


def elements(
    source: Source, literal: Literal, nodes: list[ast.expr]
) -> Iterator[tuple[Item, ast.expr]]:
    """Give a sequence its items, one at a time."""
    floor = literal.start + literal.bracketed
    for node in nodes:
        span = source.span(node)
        if literal.kind != "string" and "(" in source.code[floor : span[0]]:
            span = source.widen(span, floor)
        floor = span[1]
        yield _append(source, literal, span), node


def pairs(
    source: Source, literal: Literal, node: ast.Dict
) -> Iterator[tuple[Item, ast.expr | None, ast.expr]]:
    """Give a dict its items, one at a time. ``**other`` has no key."""
    floor = literal.start + 1
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            start = source.code.index("**", floor)
            key_span = start, start + 2
        else:
            key_span = source.widen(source.span(key), floor)
        floor = source.widen(source.span(value), key_span[1])[1]
        item = _append(source, literal, (key_span[0], floor))
        item.key_span = key_span
        yield item, key, value


def _append(source: Source, literal: Literal, span: Span) -> Item:
    items, line = literal.items, source.line_of(span[0])
    if items:
        previous, group = items[-1].end_line + items[-1].under, items[-1].group
    else:
        previous, group = source.line_of(literal.start), NO_NOTE
    if line > previous + 1:
        group = above(source, line, previous, group)
    end_line = line if span[1] < source.starts[line + 1] else source.line_of(span[1])
    item = Item(literal, len(items), span[0], span[1], line, end_line, group)
    if end_line + 1 in source.comments and (line > previous or not items):
        item.under = _under(source, item)
    items.append(item)
    return item


def _under(source: Source, item: Item) -> int:
    """How many of the next lines are comments that start further in than the rows do.

    "test_a",  # fails on the
               # second run
    """
    if source.after(item.end).strip() not in ("", ",") or not item.literal.bracketed:
        return 0
    first = last = item.end_line + 1
    while source.is_comment(last) or (source.lines[last] and source.is_blank(last)):
        last += 1
    column = max(len(source.before(item.start).expandtabs()), _column(source, last))
    is_own = (
        source.is_comment(n) and _column(source, n) > column for n in range(first, last)
    )
    return sum(takewhile(bool, is_own))


def _column(source: Source, line: int) -> int:
    return len(source.indent(line).expandtabs())


def above(source: Source, line: int, floor: int = 0, group: Note = NO_NOTE) -> Note:
    """The comments directly above a line. With none, ``group``, unless a blank line ends it."""
    run = []
    for number in range(line - 1, floor, -1):
        if source.is_comment(number):
            if not is_for_tools(comment := source.comments[number]):
                run.append(comment)
        elif source.is_blank(number):
            group = NO_NOTE
            break
        elif not floor:
            break
    return read_note(reversed(run)) if run else group


def apart(source: Source, literal: Literal) -> list[tuple[int, Note]]:
    """Return the comments among some elements that a blank line follows, with that line."""
    found, previous = [], source.line_of(literal.start)
    for item in literal.items:
        for line in range(previous + 2, item.line):
            if source.is_comment(line - 1) and source.is_blank(line):
                found.append((line, above(source, line, previous)))
        previous = item.end_line + item.under
    return found


def comment_lines(source: Source, line: int) -> list[int]:
    """The lines of the comment run directly over a line, without those for tools."""
    top = line
    while source.is_comment(top - 1):
        top -= 1
    return [n for n in range(top, line) if not is_for_tools(source.comments[n])]


def beside(source: Source, item: Item) -> Note:
    """The comments on an entry's own lines, and under it."""
    comments, literal = source.comments, item.literal
    if item.line == item.end_line and item.line not in comments and not item.under:
        return NO_NOTE
    lines = [
        n for n in range(item.line, item.end_line + item.under + 1) if n in comments
    ]
    if item.end_line in lines and item.end_line == source.line_of(literal.end):
        if not closing_comment(source, literal):
            # The comment is a later key's reason, but `skiplist: keep` holds for all of a line.
            keep = marks_keep(comments[lines.pop()])
            return read_note(map(comments.__getitem__, lines)) + Note(keep=keep)
    return read_note(map(comments.__getitem__, lines))


def around(source: Source, key: Item, inner: list[ast.expr], opening: int) -> Note:
    """The comments on a key's first and last lines, unless they are beside an element."""
    lines = source.comments.keys() & {key.line, opening, key.end_line}
    if key.end_line in lines and source.has_string_after(key.end):
        lines.remove(key.end_line)
    if lines:
        lines -= {n for node in inner for n in (node.lineno, node.end_lineno)}
    lines.update(range(key.end_line + 1, key.end_line + key.under + 1))
    return read_note(source.comments[n] for n in sorted(lines)) if lines else NO_NOTE


def closing_comment(source: Source, literal: Literal) -> str:
    """The comment after a literal, unless a later key on that line has it."""
    comment = source.comments.get(source.line_of(literal.end), "")
    if comment and literal.holder and source.has_string_after(literal.end):
        return ""
    return comment
