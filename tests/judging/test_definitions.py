"""Which test files are plain. Where one is, pytest has to collect just what was read."""

import pytest
from project_files import pytest_run, write

from skiplist.judging.definitions import Definitions

TEST = "\ndef test_x(): ...\n"
PLAIN = {
    "data": "import os, sys\nSIDES = 4\ntest_cases = [1]\nos.environ['A'] = 'b'\nsys.path.insert(0, '.')",
    "calls": "import logging, pytest\nfrom other import build\nlog = logging.getLogger(__name__)\napp = build()\nnp = pytest.importorskip('os')\npytestmark = pytest.mark.filterwarnings('error')",
    "fixture": "import pytest\n@pytest.fixture(scope='module')\ndef test_data(): ...",
    "helpers": "import enum\nfrom dataclasses import dataclass\nclass Oops(Exception): ...\nclass Color(enum.Enum): ...\n@dataclass\nclass Row: ...",
    "mixin": "class Shared:\n    def test_a(self): ...\nclass TestA(Shared):\n    class TestInner:\n        async def test_b(self): ...",
    "unittest": "import unittest\nfrom unittest import TestCase, mock\nclass A(TestCase):\n    def test_a(self): ...\n@mock.patch('os.sep', '/')\nclass B(A): ...\nif __name__ == '__main__':\n    run()",
    "optional": "try:\n    import absent\nexcept ImportError:\n    absent = None",
    "inside-a-test": "def test_a(monkeypatch):\n    def test_inner(): ...\n    setattr(monkeypatch, 'a', 1)",
}
OTHERS = {
    "star": ("from other import *", "borrows"),
    "imported": ("from other import test_y", "borrows"),
    "imported-as": ("from other import check as test_y", "borrows"),
    "imported-case": ("from other import Shared", "borrows"),
    "inherited": ("from other import Base\nclass TestA(Base): ...", "borrows"),
    "other-prefix": ("class DescribeA:\n    def test_a(self): ...", "borrows"),
    "unreadable": ("def (", "borrows"),
    "loop": ("for name in 'ab':\n    pass", "generates"),
    "with": ("with patched():\n    import other", "generates"),
    "call": ("import other\nother.install()", "generates"),
    "local-call": ("def make():\n    vars()['test_y'] = 1\nmade = make()", "generates"),
    "assigned-call": (
        "import other\nclass TestA: ...\n_ = other.fill(TestA)",
        "generates",
    ),
    "told-its-module": ("import other\n_ = other.fill(__name__)", "generates"),
    "factory": ("import other\nCuda = other.make('cuda')", "generates"),
    "alias": ("import other\ntest_y = other.check", "generates"),
    "attribute": ("class TestA: ...\nTestA.test_y = print", "generates"),
    "in-a-class": ("class TestA:\n    test_y = make()", "generates"),
    "decorator": ("import ddt\n@ddt.ddt\nclass TestA: ...", "generates"),
    "metaclass": (
        "class Meta(type): ...\nclass TestA(metaclass=Meta): ...",
        "generates",
    ),
    "subclass-hook": ("class Base:\n    def __init_subclass__(cls): ...", "generates"),
    "torch": ("instantiate_device_type_tests(TestOps, scope)", "generates"),
}


@pytest.mark.parametrize("name", OTHERS)
def test_not_plain(here, name):
    source, kind = OTHERS[name]
    assert Definitions(write("test_a.py", source + TEST)).kind == kind


def test_plain_files_hold_what_pytest_collects(here):
    write("other.py", "def build(): ...")
    expected = set()
    for name, source in PLAIN.items():
        path = write(f"test_{name.replace('-', '_')}.py", source + TEST)
        assert (name, Definitions(path).kind) == (name, "plain")
        expected |= {f"{path}::{test}" for test in Definitions(path).tests}
    lines = pytest_run("--collect-only", "-q").stdout.splitlines()
    assert {line for line in lines if "::" in line} == expected
