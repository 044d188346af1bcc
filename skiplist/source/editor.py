"""Apply row changes to the literals of a list, innermost first."""

from __future__ import annotations

from collections import defaultdict

from msgspec import Struct

from skiplist.source.comments import is_for_tools
from skiplist.source.layout import Item, Layout, Literal
from skiplist.source.reader import MAX_DEPTH
from skiplist.source.rows import NewRow, Row, Rows
from skiplist.source.style import BRACKETS, Style, fits, is_multiline
from skiplist.source.text import Source, Splices


class Change(Struct):
    remove: set[int] = set()
    insert: dict[int, list[NewRow]] = {}
    """New rows, by the index of the item that they follow; -1 for the top."""
    to_none: bool = False
    """Write ``None`` if nothing is left."""
    explode: bool = False


class Editor:
    def __init__(self, source: Source, layout: Layout) -> None:
        self.source = source
        self.layout = layout
        self.style = Style.of(source, layout)
        self.splices = Splices(source.text)
        self.changes: dict[int, dict[Literal, Change]] = defaultdict(dict)

    def change(self, literal: Literal) -> Change:
        return self.changes[literal.depth].setdefault(literal, Change())

    def finish(self) -> str:
        for depth in range(MAX_DEPTH, -1, -1):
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
        rows = Rows([], [""], self.style.newline)
        return self._grow(rows, kind, {rows.rows[0]: new}, (before, ","), indent)[0]

    def row_indent(self, literal: Literal) -> str:
        """The indentation that a new row of a literal would get."""
        source, line = self.source, self.source.line_of(literal.start)
        if literal.items and literal.items[-1].line > line:
            return source.indent(literal.items[-1].line)
        return source.indent(line) + self.style.unit

    def _apply(self, literal: Literal, change: Change) -> None:
        source = self.source
        rows, doomed, anchors = self._rows(literal, change)
        rows.remove(doomed)
        kind = self.style.section_kind if literal.kind == "none" else literal.kind
        last_line = source.line_of(literal.end)
        comment = source.comments.get(last_line, "")
        after = source.after(literal.end)
        if not comment or is_for_tools(comment) or not rows.last_line():
            after = (
                after.removesuffix(comment).rstrip() if is_for_tools(comment) else after
            )
            comment = ""
        frame = source.before(literal.start), after
        if change.insert or change.explode:
            indent = source.indent(source.line_of(literal.start))
            new = {anchors[index]: added for index, added in change.insert.items()}
            force = change.explode or not (literal.keys or literal.items)
            text, moved = self._grow(rows, kind, new, frame, indent, comment, force)
            if moved:
                self.splices.replace(*source.comment_span(last_line), "")
        elif len(rows.rows) > 1:
            text = self._shrink(rows, literal, change, frame)
        else:
            text = self._empty(rows, literal, change)
        self._place(literal, text)

    def _rows(
        self, literal: Literal, change: Change
    ) -> tuple[Rows, dict[Row, bool], dict[int, Row]]:
        """A literal's rows, those to remove, and the row that ends with each item."""
        text, items = self.source.text, literal.items
        one_line = not is_multiline(text[literal.start : literal.end])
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
            gaps.append(("," if item is previous else "") + text[position:start])
            position, previous = end, item
        gaps.append(text[position : literal.end - inset] if items or inset else "")
        codes = [self.splices.text(start, end) for start, end, _ in cells]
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
        frame: tuple[str, str],
        indent: str,
        comment: str = "",
        force: bool = False,
    ) -> tuple[str, bool]:
        """The text with new rows, and whether ``comment`` has moved inside it."""
        newline, unit = self.style.newline, self.style.unit
        if rows.is_multiline:
            last = rows.rows[-1]
            moved = bool(comment and any(row in new for row in rows.last_line()))
            if moved and last not in new:  # the comment stays with all rows of its line
                moved = any(
                    r.above or r.beside for added in new.values() for r in added
                )
            rows.insert(new, indent + unit, comment)
            comma = rows.trailing_comma or not (
                rows.rows[-1] is last or rows.last_line()
            )
            return rows.text(BRACKETS[kind], comma or self._is_lone(rows, kind)), moved
        added = [row for group in new.values() for row in group]
        codes = [row.code for row in rows.rows[1:]] + [row.code for row in added]
        line = f"{frame[0]}({', '.join(codes)}{',' * (len(codes) == 1)}){frame[1]}"
        plain = not any(row.above or row.beside for row in added)
        # A comma after the last of several asks formatters for one row a line.
        magic = rows.trailing_comma and not self._is_lone(rows, kind)
        if (
            plain
            and not (force or comment or magic or is_multiline(line))
            and fits(line)
        ):
            rows.insert(new, "")
            return rows.text(BRACKETS[kind], self._is_lone(rows, kind)), False
        for row in rows.rows:
            row.code = row.code.replace(newline, newline + unit)
        rows.explode(indent, unit, comment)
        rows.insert(new, indent + unit)
        return rows.text(BRACKETS[kind], True), bool(comment)

    @staticmethod
    def _is_lone(rows: Rows, kind: str) -> bool:
        return kind == "tuple" and len(rows.rows) == 2

    def _shrink(
        self, rows: Rows, literal: Literal, change: Change, frame: tuple[str, str]
    ) -> str:
        lone = literal.kind == "tuple" and len(literal.items) - len(change.remove) == 1
        if lone and not rows.comments():
            line = f"{frame[0]}({rows.rows[1].code},){frame[1]}"
            # On the key's line, it would trade the key's comment for the bracket's.
            holder = literal.holder
            trades = (
                "#" in frame[1] and holder and self.source.is_comment(holder.line - 1)
            )
            if fits(line) and not (is_multiline(line) or trades):
                rows.collapse()
        lost_last = len(literal.items) - 1 in change.remove
        comma = rows.trailing_comma or lone or (lost_last and not rows.last_line())
        return rows.text(BRACKETS[literal.kind], comma)

    def _empty(self, rows: Rows, literal: Literal, change: Change) -> str:
        comments = rows.comments()
        if change.to_none and literal.holder:
            self.hoist(comments, literal.holder)
            return "None"
        if not comments:
            return "set()" if literal.kind == "set" else BRACKETS[literal.kind]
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

    def _place(self, literal: Literal, text: str) -> None:
        """Put a literal's new text in, and break or join the lines around it."""
        source, style = self.source, self.style
        start, end = literal.start, literal.end
        if literal.call and "#" not in (
            source.text[literal.call[0] : start] + source.text[end : literal.call[1]]
        ):
            opening, closing = literal.call
            line = source.before(opening) + text + source.after(closing)
            magic = "," in source.code[end:closing]
            if not (is_multiline(text) or magic) and fits(line):
                start, end = literal.call
            elif is_multiline(text) and not is_multiline(source.text[opening:closing]):
                outer = style.newline + source.indent(source.line_of(opening))
                text = text.replace(style.newline, style.newline + style.unit)
                text = outer + style.unit + text + outer
                start, end = literal.call
        self.splices.replace(start, end, text)
        parent = literal.holder.literal if literal.holder else None
        if parent and parent.kind == "dict" and is_multiline(text):
            if not is_multiline(source.text[parent.start : parent.end]):
                self.change(parent).explode = True
