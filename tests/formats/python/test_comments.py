"""Comments are found just where ``tokenize`` finds them in the whole file."""

import argparse
import inspect
import io
import sys
import tokenize

import pytest

from skiplist.formats.python.read.source import Source

NESTED = """
a = f"{d["#"]}"  # one
b = f"{
    x
}"  # two
"""
TEXTS = {
    "argparse": inspect.getsource(argparse),
    "tokenize": inspect.getsource(tokenize),
    "continued": 'a = "x\\\n# no"  # yes\nb = (\n1)  # yes\n',
    **({"nested-quotes": NESTED} if sys.version_info >= (3, 12) else {}),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", TEXTS)
def test_comments(name, newline):
    tokens = tokenize.generate_tokens(io.StringIO(TEXTS[name]).readline)
    expected = {x.start[0]: x.string for x in tokens if x.type == tokenize.COMMENT}
    assert expected and Source(TEXTS[name].replace("\n", newline)).comments == expected
