"""Removing sites. In a table's text, ``-`` marks a line that goes, and ``+`` one that comes."""

import ast
import random
from pathlib import Path

import pytest
from project_files import ruff_format, write

import skiplist

EDITS = {
    "comments for tools stay": """
        class TestA:
            # fmt: off
    -       # Why
    -       @gone  # noqa: E501
            @other
            def test_x(self): pass
    """,
    "a decorator between others": """
        @first
    -   # Why
    -   @(
    -       gone()
    -   )
        # About the last
        @last
        async def test_x(): pass
    """,
    "a comment passes to the next row": """
        fails = {
            # For all
    -       gone("a"),
            xfail("b"),
    -       # Its own
    -       gone("c"),
            tolerance("d"),
        }
    """,
    "an emptied set stays a set": """
    -   @skipOps(
    -       {
    -           gone("a"),
    -       }
    -   )
    +   @skipOps(set())
        def test_x(): pass
    """,
    "an emptied keyword goes, if it is known to be optional": """
        OpInfo(
            "sin",
    -       skips=(
    -           # Why
    -           gone("a"),
    -       ),
    -       others=[gone("b")],
    +       others=[],
        )
    """,
    "a tuple of one": """
    -   rows = (
    -       gone("a"),
    -       xfail("b"),
    -   )
    +   rows = (xfail("b"),)
    """,
    "an operation that now fits": """
    -   rows = (
    -       others
    -       | {gone("a_name_that_is_so_long_that_the_whole_of_this_does_not_fit_on_one_line")}
    -   )
    +   rows = others | set()
    """,
    "values become a tuple": """
        @pytest.mark.parametrize(
            "a, b",
            [
    -           # Why
    -           pytest.param(1, 2, marks=gone),  # and why
    -           pytest.param(
    -               3,
    -               4,
    -               marks=[gone],
    -           ),
    -           pytest.param(5, 6, marks=[gone, slow]),
    +           (1, 2),
    +           (3, 4),
    +           pytest.param(5, 6, marks=[slow]),
            ],
        )
        def test_x(a, b): pass
    """,
    "a value of several lines moves out": """
        @pytest.fixture(
            params=[
    -           pytest.param(
    -               Case(
    -                   a=1,
    -               ),
    -               marks=gone,
    -           ),
    +           Case(
    +               a=1,
    +           ),
            ]
        )
        def case(): pass
    """,
    "a bare value would mean something else": """
    -   @pytest.mark.parametrize(("a",), [pytest.param([1], marks=gone)])
    +   @pytest.mark.parametrize(("a",), [pytest.param([1])])
        def test_x(a): pass
    -   CASES = [pytest.param(f(), marks=gone)]
    +   CASES = [pytest.param(f())]
    -   NAMES = ["a", pytest.param("b", marks=gone)]
    +   NAMES = ["a", "b"]
    """,
    "brackets that were broken by hand stay so": """
        @pytest.mark.parametrize(
    -       "a", [pytest.param(1, marks=gone)]
    +       "a", [1]
        )
        def test_x(a): pass
    """,
    "a string is not joined": '''
    -   @pytest.mark.parametrize("a", [pytest.param(1, marks=gone(reason="so long")), """f(
    +   @pytest.mark.parametrize("a", [1, """f(
            a, g(
                b
            )
        )"""])
        def test_x(a): pass
    ''',
    "imports": """
        import os

    -   import sys
        import unused
        from lib import (
            kept,  # why
    -       gone,
        )
    -   from . import CPU, GPU
    +   from . import GPU


    -   @gone(sys.platform, os.name, CPU)
        def test_x():
            return os, kept
    """,
    "imports that may be for others": """
        import sys  # noqa: F401
        from lib import fixture, gone, name as name, text
        __all__ = ["gone"]
    -   @gone(sys, fixture, name, text)
        @pytest.mark.skipif("1 == text")
        def test_x(fixture): pass
    """,
    "the last import after a docstring": '''
        """Rows."""

    -   from lib import gone
    -
    -
    -   rows = [gone("a")]
    +   rows = []
    ''',
}


def side(text, without):
    lines = text.splitlines()[1:-1]
    return "".join(x[8:] + "\n" for x in lines if x[:8].strip() != without)


def removed(path, choose):
    (module,) = skiplist.load_all(code=path)
    return module.remove(filter(choose, module.entries))


@pytest.mark.parametrize("text", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_edit(here, text, start, end):
    write("skiplist.yaml", "decorators: {gone: []}")
    before, after = ((start + side(text, x)).replace("\n", end).encode() for x in "+-")
    Path("test_a.py").write_bytes(before)
    removed("test_a.py", lambda e: e.kind.startswith("gone")).save()
    assert Path("test_a.py").read_bytes().decode() == after.decode()


@pytest.mark.parametrize("name", ["conftest.py", "__init__.py"])
def test_a_package_keeps_its_imports(here, name):
    write(name, "from lib import xfail\nT = [xfail('a')]\n")
    assert removed(name, bool).text == "from lib import xfail\nT = []\n"


def test_the_project_s_line_length_counts(here):
    write("pyproject.toml", "[tool.ruff]\nline-length = 30\n")
    write("test_a.py", "T = (\n    xfail('a'),\n    xfail('a_name_that_is_long'),\n)\n")
    edited = removed("test_a.py", lambda e: e.pattern == "T a")
    assert edited.text == "T = (\n    xfail('a_name_that_is_long'),\n)\n"


def test_a_module_may_hold_a_list_and_sites(here):
    write(
        "test_a.py",
        "S = ['test_a.py::test_y']\n@unittest.skip('#1')\ndef test_x(): pass\n",
    )
    write("skiplist.yaml", "lists: {own: test_a.py}\ncode: [test_a.py]\n")
    project = skiplist.Project.load()
    with pytest.raises(skiplist.EditError, match="unsaved edit of its sites"):
        edited = project.remove(project.code[0].entries)
        edited.replace(project["own"].remove("test_a.py::test_y"))
    project.remove(project.entries).save()
    assert Path("test_a.py").read_text() == "S = []\ndef test_x(): pass\n"


def generated(seed):
    """A module, and its twin for any choice of the sites that stay."""
    pick = random.Random(seed)
    shapes = [
        (pick.randrange(4), ["w" * pick.choice([1, 9, 30, 60]) for _ in range(pick.randint(1, 3))])
        for _ in range(12)
    ]  # fmt: skip
    notes = pick.choices(["", "", "", "# Why\n"], k=12)

    def text(stays):
        parts = ["import pytest\nfrom lib import xfail, keep\nkeep(pytest, xfail)"]
        for n, (shape, words) in enumerate(shapes):
            own = [
                (f"{word}_{n}_{i}_", f"{word}_{n}_{i}_" in stays)
                for i, word in enumerate(words)
            ]
            note = notes[n]
            rows = "".join(
                f"{note}xfail('{x}'),{chr(10) * bool(note)}" for x, on in own if on
            )
            mark = "pytest.mark.xfail(reason='{}')".format
            params = (
                f"pytest.param(({n}, 1), marks={mark(x)})" if on else f"({n}, 1)"
                for x, on in own
            )
            test = f"def test_{n}(a): pass"
            parts.append(
                [
                    "".join(f"{note}@{mark(x)}\n" for x, on in own if on) + test,
                    f"@pytest.mark.parametrize('a', [{', '.join(params)}])\n{test}",
                    f"@skipOps(base.union({f'{{{chr(10)}{rows[:-1]}}}' if rows else 'set()'}))\n{test}",
                    f"OpInfo('op'{f', skips=({chr(10)}{rows})' * bool(rows)})",
                ][shape]
            )  # fmt: skip
        return "\n".join(parts) + "\n"

    every = {
        f"{x}_{n}_{i}_" for n, (_, own) in enumerate(shapes) for i, x in enumerate(own)
    }
    return text, every


def test_any_removal_gives_the_module_without_those_sites_as_ruff_lays_it_out(here):
    twins = {}
    for seed in range(40):
        text, every = generated(seed)
        stays = set(
            random.Random(seed).sample(sorted(every), len(every) * (seed % 3) // 3)
        )
        twins[write(f"tests/test_{seed}.py", text(every)).name] = text(stays), stays
    assert ruff_format("tests").returncode == 0
    for module in skiplist.load_all(code="tests"):
        expected, stays = twins[module.path.name]
        going = [
            e for e in module.entries if not any(f'"{x}"' in e.code for x in stays)
        ]
        edited = module.remove(going).save()
        assert ast.dump(ast.parse(edited.text)) == ast.dump(ast.parse(expected))
    assert ruff_format("tests", "--diff").stdout == ""


def test_sites_are_not_added(here):
    (module,) = skiplist.load_all(code=write("test_a.py", "pass\n"))
    with pytest.raises(skiplist.EditError, match="by hand"):
        module.add("test_a.py", "test_x")
