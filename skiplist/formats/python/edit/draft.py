"""A module in which libcst prints the parts that are edited, and nothing else is touched.

Parsing takes far longer than editing, so each edit asks for the smallest part that holds
it: one collection, or a few statements.
"""

from bisect import bisect_left
from collections.abc import Callable

import libcst as cst

from skiplist.errors import EditError
from skiplist.formats.python.read.source import Source, Span


class Draft:
    """Spans are those of the original text. Edit the inner of two nested parts first.

    libcst has misprinted some unusual code, so code is printed once before it is edited,
    as a check. ``only_literals`` says that the expressions hold nothing that needs this.
    """

    def __init__(self, source: Source, only_literals: bool) -> None:
        self._source, self._only_literals = source, only_literals
        self._printer = cst.Module([], default_newline=source.newline)
        self._printed: list[tuple[int, int, str]] = []

    def expression(self, span: Span) -> cst.BaseExpression:
        return cst.ensure_type(
            self.statement(span, self._only_literals), cst.Expr
        ).value

    def statement(self, span: Span, is_safe: bool = False) -> cst.BaseSmallStatement:
        # libcst takes the first line end that it sees for the usual one.
        module = self._parse(self._source.newline + self.text(span), span, is_safe)
        return cst.ensure_type(module.body[0], cst.SimpleStatementLine).body[0]

    def put(self, span: Span, node: cst.CSTNode) -> None:
        self._replace(span, self.code(node))

    def transform(self, first: int, last: int, transformer: cst.CSTTransformer) -> None:
        """Transform some whole lines at the top level of the module.

        The transformer finds them between two ``pass`` statements, which stand for the rest.
        """
        source = self._source
        span = source.line_end(first - 1), source.starts[last + 1]
        is_unended = span[1] == source.line_end(last)
        head = "pass" + source.newline * (first == 1)
        tail = source.newline * is_unended + "pass"
        module = self._parse(head + self.text(span) + tail, span)
        code = module.visit(transformer).code[len(head) : -len("pass")]
        self._replace(
            span, code.removesuffix("\n").removesuffix("\r") if is_unended else code
        )

    def decorators(
        self,
        first: int,
        last: int,
        indent: str,
        edit: Callable[[cst.FunctionDef], cst.FunctionDef],
    ) -> None:
        """Edit some whole lines of decorators and comments, as if on an empty function."""
        source = self._source
        span = source.starts[first], source.starts[last + 1]
        head = ("if _:" if indent else "pass") + source.newline
        tail = f"{indent}def _(): pass"
        module = self._parse(head + self.text(span) + tail, span)
        node = module.body[-1]
        function = node.body.body[0] if isinstance(node, cst.If) else node
        edited = edit(cst.ensure_type(function, cst.FunctionDef))
        code = cst.ensure_type(module.deep_replace(function, edited), cst.Module).code
        self._replace(span, code[len(head) : -len(tail)])

    def respace(self, span: Span, code: str) -> None:
        """Write some lines anew, with other white space in their brackets."""
        self._replace(span, code)

    def delete_line(self, line: int) -> None:
        self._replace((self._source.starts[line], self._source.starts[line + 1]), "")

    def delete_comment(self, line: int) -> None:
        """Delete the comment that ends a line, which may belong to no part that is parsed."""
        self._replace(self._source.comment_span(line), "")

    def code(self, node: cst.CSTNode) -> str:
        return self._printer.code_for_node(node)

    def text(self, span: Span) -> str:
        (start, end), pieces = span, []
        for first, last, code in self._printed[self._within(span)]:
            pieces += [self._source.text[start:first], code]
            start = last
        return "".join(pieces) + self._source.text[start:end]

    def _replace(self, span: Span, code: str) -> None:
        self._printed[self._within(span)] = [(*span, code)]

    def _within(self, span: Span) -> slice:
        return slice(*(bisect_left(self._printed, (offset,)) for offset in span))

    def _parse(self, code: str, span: Span, is_safe: bool = False) -> cst.Module:
        try:
            module = cst.parse_module(code)
            if is_safe or module.code == code:
                return module
        except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
            pass
        cause = "libcst cannot write the code here back as it is; edit by hand"
        raise EditError(cause, None, self._source.line_of(span[0]))
