"""Apply row changes to the literals of a list, innermost first."""

from __future__ import annotations

from collections import defaultdict

from msgspec import Struct

from skiplist.formats.comments import is_for_tools, read_note
from skiplist.formats.python.edit.rows import NewRow, Row, Rows
from skiplist.formats.python.edit.style import BRACKETS, Style, empty
from skiplist.formats.python.edit.widths import (
    Frame,
    frame_of,
    is_multiline,
    is_one_line,
)
from skiplist.formats.python.read.items import closing_comment
from skiplist.formats.python.read.layout import MAX_DEPTH, Item, Layout, Literal
from skiplist.formats.python.read.source import Source, Splices


class Change(Struct):
    remove: set[int] = set()
    insert: dict[int, list[NewRow]] = {}
    """New rows, by the index of the item that they follow; -1 for the top."""
    to_none: bool = False
    """Write ``None`` if nothing is left."""
    explode: bool = False
    """Put each row on a line of its own."""
    join: bool = False
    """Put its one row on the line of its brackets."""


class Editor:
    def __init__(self, source: Source, layout: Layout) -> None:
        self.source = source
        self.layout = layout
        self.style = Style.of(source, layout)
        self.splices = Splices(source.text)
        self.changes: dict[int, dict[Literal, Change]] = defaultdict(dict)
        self._resized: dict[int, dict[Literal, None]] = defaultdict(dict)
        self._moved: set[int] = set()
        """The lines whose comment has moved into a literal."""
        self._rekeyed: dict[Item | None, tuple[str, str]] = {}

    def change(self, literal: Literal) -> Change:
        return self.changes[literal.depth].setdefault(literal, Change())

    def rekey(self, key: Item, code: str) -> None:
        """Write a key anew. Its value may then need more lines, or fewer."""
        start, end = key.key_span
        self.splices.replace(start, end, code)
        self._rekeyed[key] = self.source.text[start:end], code
        self._resize(key.value or key.literal)

    def finish(self) -> str:
        for depth in range(MAX_DEPTH, -1, -1):
            for literal in self._resized[depth]:
                self._reflow(literal)
            for literal, change in self.changes[depth].items():
                self._apply(literal, change)
        return self.splices.text()

    def leftovers(self, literal: Literal) -> list[str]:
        """The comments in a literal that would outlive all of its entries."""
        rows, doomed, _ = self._rows(literal, Change(set(range(len(literal.items)))))
        rows.remove(doomed)
        return rows.comments()

    def fresh(self, kind: str, new: list[NewRow], before: str, indent: str) -> str:
        """A new collection, to be written after ``before`` and followed by a comma."""
        if not new:
            return empty(kind)
        rows = Rows([], [""], self.style.newline)
        return self._grow(rows, kind, {rows.rows[0]: new}, Frame(before, ","), indent)[
            0
        ]

    def row_indent(self, literal: Literal) -> str:
        """The indentation that a new row of a literal would get."""
        source, line = self.source, self.source.line_of(literal.start)
        if literal.items and literal.items[-1].line > line:
            return source.indent(literal.items[-1].line)
        return source.indent(line) + self.style.unit

    def _resize(self, literal: Literal) -> None:
        self._resized[literal.depth][literal] = None

    def _frame(self, literal: Literal) -> Frame:
        frame = frame_of(self.source, literal, self.style.unit)
        if respelled := self._rekeyed.get(literal.holder):
            return Frame(frame.head.replace(*respelled), frame.tail)
        return frame

    def _reflow(self, literal: Literal) -> None:
        """Break or join a literal as a formatter would, now that its parts have changed."""
        if literal.holder:
            self._resize(literal.holder.literal)
        source, items = self.source, literal.items
        is_collection = literal.kind in BRACKETS and literal.bracketed
        if literal in self.changes[literal.depth] or not (is_collection and items):
            return
        comma = "," * (len(items) == 1 and literal.kind == "tuple")
        start, end = items[0].start, items[-1].end
        old, new = source.text[start:end], self.splices.text(start, end)
        did_fit = frame_of(source, literal, self.style.unit).fits(f"({old}{comma})")
        does_fit = self._frame(literal).fits(f"({new}{comma})")
        if is_one_line(source, literal):
            if is_multiline(new) or (did_fit and not does_fit):
                self.change(literal).explode = True
        elif len(items) == 1 and does_fit:
            had_comment = "#" in source.text[literal.start : literal.end]
            is_magic = not comma and "," in source.code[end : literal.end]
            if (had_comment or not did_fit) and not is_magic:
                self.change(literal).join = True

    def _apply(self, literal: Literal, change: Change) -> None:
        source = self.source
        rows, doomed, anchors = self._rows(literal, change)
        rows.remove(doomed)
        kind = self.style.section_kind if literal.kind == "none" else literal.kind
        last_line, frame = source.line_of(literal.end), self._frame(literal)
        if change.insert or change.explode:
            comment = closing_comment(source, literal)
            if last_line in self._moved or not self._owns(literal, comment):
                comment = ""
            indent = source.indent(source.line_of(literal.start))
            new = {anchors[index]: added for index, added in change.insert.items()}
            force = change.explode or not (literal.keys or literal.items)
            text, moved = self._grow(rows, kind, new, frame, indent, comment, force)
            if moved:
                self._moved.add(last_line)
                self.splices.replace(*source.comment_span(last_line), "")
        elif len(rows.rows) > 1:
            text = self._shrink(rows, literal, change, frame)
        else:
            text = self._empty(rows, literal, change)
        self.place(literal, text)

    def _owns(self, literal: Literal, comment: str) -> bool:
        """Whether a comment after the closing bracket is an element's."""
        if is_for_tools(comment) or not literal.items:
            return False
        return literal.items[-1].end_line == self.source.line_of(literal.end)

    def _rows(
        self, literal: Literal, change: Change
    ) -> tuple[Rows, dict[Row, bool], dict[int, Row]]:
        """A literal's rows, those to remove, and the row that ends with each item."""
        text, items = self.splices.text, literal.items
        one_line = is_one_line(self.source, literal)
        inset = int(literal.bracketed)
        cells: list[tuple[int, int, Item]] = []
        joinable = False
        for item in items:
            doomed = item.index in change.remove
            if doomed:
                cells += [
                    (*span, item) for span in item.parts or [(item.start, item.end)]
                ]
            else:
                cells.append(
                    (cells.pop()[0] if joinable else item.start, item.end, item)
                )
            joinable = not (doomed or one_line or item.index in change.insert)
        gaps, position, previous = [], literal.start + inset, None
        for start, end, item in cells:
            gaps.append(("," if item is previous else "") + text(position, start))
            position, previous = end, item
        gaps.append(text(position, literal.end - inset) if items or inset else "")
        codes = [text(start, end) for start, end, _ in cells]
        rows = Rows(codes, gaps, self.style.newline)
        pairs = [(row, cell[2]) for row, cell in zip(rows.rows[1:], cells, strict=True)]
        # A key's comment is its own, while an entry shares one with those below it.
        removed = {
            row: item.is_entry or item.text is None
            for row, item in pairs
            if item.index in change.remove
        }
        return rows, removed, {-1: rows.rows[0]} | {x.index: row for row, x in pairs}

    def _grow(
        self,
        rows: Rows,
        kind: str,
        new: dict[Row, list[NewRow]],
        frame: Frame,
        indent: str,
        comment: str = "",
        force: bool = False,
    ) -> tuple[str, bool]:
        """The text with new rows, and whether ``comment`` has moved inside it."""
        unit = self.style.unit
        if rows.is_multiline:
            last, alone = rows.rows[-1], len(rows.rows) == 2
            moved = bool(comment and any(row in new for row in rows.last_line()))
            if moved and last not in new:  # the comment stays with all rows of its line
                moved = any(
                    r.above or r.beside for added in new.values() for r in added
                )
            rows.insert(new, indent + unit, comment)
            unended = rows.last_line() or (rows.rows[-1] is last and not alone)
            comma = rows.trailing_comma or not unended
            return rows.text(BRACKETS[kind], comma or self._is_lone(rows, kind)), moved
        added = [row for group in new.values() for row in group]
        codes = [row.code for row in rows.rows[1:]] + [row.code for row in added]
        line = f"({', '.join(codes)}{',' * (len(codes) == 1 and kind == 'tuple')})"
        plain = not any(row.above or row.beside for row in added)
        # A comma after the last of several asks formatters for one row a line.
        magic = rows.trailing_comma and not self._is_lone(rows, kind)
        if plain and not (force or comment or magic) and frame.fits(line):
            rows.insert(new, "")
            return rows.text(BRACKETS[kind], self._is_lone(rows, kind)), False
        for row in rows.rows:
            row.code = self.style.indented(row.code)
        # Every entry of the line had the comment for its reason, but only the last key.
        of_keys = kind == "dict" and self.layout.contents.entry_depth is None
        rows.explode(indent, unit, comment, rows.rows[-1:] if of_keys else rows.rows)
        rows.insert(new, indent + unit)
        return rows.text(BRACKETS[kind], True), bool(comment)

    @staticmethod
    def _is_lone(rows: Rows, kind: str) -> bool:
        return kind == "tuple" and len(rows.rows) == 2

    def _shrink(
        self, rows: Rows, literal: Literal, change: Change, frame: Frame
    ) -> str:
        left = len(literal.items) - len(change.remove)
        lone = literal.kind == "tuple" and left == 1
        if (lone or change.join) and not rows.comments():
            line = f"({rows.rows[1].code}{',' * lone})"
            if frame.fits(line) and not self._would_trade(literal, change):
                rows.collapse()
        lost_last = len(literal.items) - 1 in change.remove
        comma = rows.trailing_comma or lone or (lost_last and not rows.last_line())
        return rows.text(BRACKETS[literal.kind], comma)

    def _would_trade(self, literal: Literal, change: Change) -> bool:
        """Whether entries joined to the closing line would take its comment for theirs."""
        comment = closing_comment(self.source, literal)
        if is_for_tools(comment):
            return False
        (item,) = (x for x in literal.items if x.index not in change.remove)
        note = read_note([comment])
        while item.value:  # a key, whose one line may hold entries
            gone = self.changes[item.value.depth].get(item.value, Change()).remove
            staying = [x for x in item.value.items if x.index not in gone]
            if not staying:
                return False
            item = staying[0]
        on_line = item.end_line == self.source.line_of(literal.end)
        return not on_line and item.note != note

    def _empty(self, rows: Rows, literal: Literal, change: Change) -> str:
        comments = rows.comments()
        key = literal.holder
        # Above a statement, they would become the reason of the statements after it.
        if change.to_none and key and not (comments and key.literal.kind != "dict"):
            self.hoist(comments, key)
            return "None"
        if not comments:
            return empty(literal.kind)
        if rows.rows[0].end is None or not rows.closing.above:
            rows.closing.lead = self.source.indent(self.source.line_of(literal.start))
        if literal.kind == "set":
            return "set" + rows.text("()", False)
        return rows.text(BRACKETS[literal.kind], False)

    def hoist(self, comments: list[str], key: Item) -> None:
        """Write comments that have lost their place above a key."""
        if comments:
            gap = self.style.newline + self.source.indent(key.line)
            first = gap if self.source.before(key.start).strip() else ""
            self.splices.insert(key.start, first + "".join(c + gap for c in comments))

    def place(self, literal: Literal, text: str) -> None:
        """Put a literal's new text in, and break or join the lines around it."""
        source, style = self.source, self.style
        start, end = literal.start, literal.end
        if literal.call and "#" not in (
            source.text[literal.call[0] : start] + source.text[end : literal.call[1]]
        ):
            opening, closing = literal.call
            magic = "," in source.code[end:closing]
            if not magic and Frame.around(source, literal.call).fits(text):
                start, end = literal.call
            elif is_multiline(text) and not is_multiline(source.text[opening:closing]):
                outer = style.newline + source.indent(source.line_of(opening))
                text = style.indented(text)
                text = outer + style.unit + text + outer
                start, end = literal.call
        self.splices.replace(start, end, text)
        if literal.holder:
            self._resize(literal.holder.literal)
