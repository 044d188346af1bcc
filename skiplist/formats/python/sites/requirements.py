"""Telling the sites that are there for a defect from those that no pass can answer."""

import ast
from collections.abc import Sequence

from skiplist.formats.python.sites.arguments import Arguments
from skiplist.formats.python.sites.names import Names
from skiplist.reasons.reader import Reading

_HAVE_NO_TESTS = ("object", "unittest.TestCase", "unittest.IsolatedAsyncioTestCase")


def requirement(reason: Reading, given: Arguments, is_configured: bool) -> str:
    """Return why a site is not taken for the skip of a defect, or nothing if it is."""
    if quote := reason.motive("its reason", is_configured).deliberate:
        return str(quote)
    is_unread = reason.is_only_filler and (reason.links or given.has_computed_reason)
    if is_configured or given.expects_failure or is_unread:
        return ""
    if reason.tells_of_a_defect(given.has_condition):
        return ""
    return "its reason mentions no bug or issue"


def hides_inherited_test(names: Names, around: Sequence[ast.AST]) -> str:
    """Return why a site on an empty override stays: without it, the test would always pass.

    class TestSmallModel(ModelChecks):
        @unittest.skip("Wrong shape")
        def test_shape(self):
            pass
    """
    definitions = [x for x in around if hasattr(x, "decorator_list")]
    match definitions[-2:]:
        case [
            ast.ClassDef() as owner,
            ast.FunctionDef() | ast.AsyncFunctionDef() as method,
        ]:
            has_base = any(names.full(x) not in _HAVE_NO_TESTS for x in owner.bases)
            if has_base and all(map(_does_nothing, method.body)):
                return "it is on an empty method, which hides an inherited test"
    return ""


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Return(value=None):
            return True
        case ast.Expr(value=ast.Constant()) | ast.Return(value=ast.Constant()):
            return True
    return False
