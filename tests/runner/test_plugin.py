import re

import pytest
from project_files import cli_json, pytest_run, write


@pytest.fixture(autouse=True)
def suite(here):
    write("pytest.ini", "[pytest]\nxfail_strict = true")
    write(
        "test_a.py",
        "def test_fixed(): ...\ndef test_broken(): assert 0\ndef test_win(): ...\ndef test_plain(): ...",
    )
    write("sub/test_b.py", "def test_broken(): ...")
    write(
        "common.py",
        'skip_dict = {\n"test_a.py": (\n# Hangs\n"test_fixed",\n"test_broken",\n"test_gone"),\n"test_far.py": ("test_far",)}',
    )
    write("win.py", 'skip_dict = {"test_a.py": ("test_win",)}')
    write(
        "skiplist.yaml",
        "lists: {common: common.py, win: win.py}\nplatforms: {linux: [common], win: [common, win]}",
    )


@pytest.mark.parametrize(
    ("mode", "summary"),
    [
        ("skip", "3 passed, 2 skipped"),
        ("deselect", "3 passed, 2 deselected"),
        ("xfail", "3 passed, 1 xfailed, 1 xpassed"),
        ("only", "1 failed, 1 passed, 3 deselected"),
    ],
)
def test_modes(mode, summary):
    assert (
        summary in pytest_run("--skiplist=common.py", f"--skiplist-mode={mode}").stdout
    )


@pytest.mark.parametrize("workers", ["0", "2"])
def test_reasons_summary_and_junit(workers):
    out = pytest_run(
        "--skiplist=skiplist.yaml",
        "--skiplist-platform=win@2.1",
        "-rs",
        "-n",
        workers,
        "--junitxml=r.xml",
    ).stdout
    assert "2 passed, 3 skipped" in out
    assert "Hangs (common.py:4)" in out
    assert "1 entry matched nothing:\n  common.py:6: test_gone\n" in out
    assert {
        (r["platform"], r["version"]) for r in cli_json("outcomes", "r.xml")["results"]
    } == {("win", "2.1")}


def test_file_of_the_same_name_elsewhere_is_not_skipped():
    write("other/test_a.py", "def test_broken(): ...")
    assert "1 passed" in pytest_run("--skiplist=common.py", "other").stdout


def test_expected_failures():
    write("x.py", 'X = {"test_a.py::test_broken": "known"}')
    write("skiplist.yaml", "lists: {x: {path: x.py, action: xfail}}")
    assert "4 passed, 1 xfailed" in pytest_run("--skiplist=skiplist.yaml").stdout


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("skiplist.yaml", "Give --skiplist-platform"),
        ("gone.py", "gone.py: cannot read it"),
        ("flat.py", "match: keyword"),
    ],
)
def test_usage_errors(argument, message):
    write("flat.py", 'S = ["test_fixed"]')
    done = pytest_run(f"--skiplist={argument}")
    assert done.returncode == 4
    assert message in done.stderr


def test_switched_off_it_imports_nothing():
    write(
        "test_off.py",
        """
        import sys
        def test_modules():
            ours = {name for name in sys.modules if name.startswith(("skiplist", "libcst", "msgspec"))}
            assert ours == {"skiplist", "skiplist.runner", "skiplist.runner.plugin"}
    """,
    )
    assert pytest_run("test_off.py").returncode == 0


def test_conditions():
    write(
        "g.py",
        'G = []\nif WIN:\n    G += ["test_a.py::test_win"]\nelse:\n    G += ["test_a.py::test_broken"]',
    )
    write("skiplist.yaml", "lists: {g: g.py}")
    out = pytest_run("--skiplist=g.py").stdout
    assert "3 passed, 2 skipped" in out
    assert "applied though it is under `WIN`" in out
    write(
        "skiplist.yaml",
        "lists: {g: g.py}\nplatforms: {linux: [g], win: [g]}\nguards: {WIN: [win]}",
    )
    assert (
        "4 passed, 1 skipped"
        in pytest_run("--skiplist=g.py", "--skiplist-platform=linux").stdout
    )
    assert "Give --skiplist-platform" in pytest_run("--skiplist=g.py").stderr


def test_platform_is_recorded_by_a_subclass_of_the_xml_writer():
    conftest = """
        from _pytest.junitxml import LogXML

        class Own(LogXML):
            pass

        def pytest_configure(config):
            config.pluginmanager.register(Own("own.xml", None))
    """
    write("conftest.py", conftest)
    pytest_run("--skiplist=skiplist.yaml", "--skiplist-platform=win")
    assert {r["platform"] for r in cli_json("outcomes", "own.xml")["results"]} == {
        "win"
    }


def test_an_xdist_group_is_no_part_of_an_id():
    write(
        "test_g.py",
        "import pytest\n@pytest.mark.xdist_group('gpu')\ndef test_x(): assert 0",
    )
    write("ids.py", 'S = ["test_g.py::test_x"]')
    assert (
        "1 skipped"
        in pytest_run(
            "test_g.py", "--skiplist=ids.py", "-n1", "--dist=loadgroup"
        ).stdout
    )


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize(
    ("line", "arguments", "status"),
    [
        ("test_a.py::test_gone", [], 1),
        ("test_a.py::test_gone", ["test_a.py", "sub/test_b.py::test_broken"], 1),
        ("test_none.py::test_gone", [], 1),
        ("test_a.py::test_gone", ["test_a.py::test_plain"], 0),
        ("test_a.py::test_gone", ["sub"], 0),
        ("test_a.py::test_win", ["-k", "plain"], 0),
        ("test_absent.py::test_x", [], 0),
        ("test_in_no_file", [], 0),
    ],
)
def test_strict(line, arguments, status, workers):
    write("test_none.py")
    write("test_absent.py", "import pytest\npytest.importorskip('absent')")
    write("s.txt", f"test_a.py::test_broken\n{line}\n")
    done = pytest_run(
        "--skiplist=s.txt", "--skiplist-strict", "-n", workers, *arguments
    )
    assert done.returncode == status, done.stdout
    assert ("--skiplist-strict fails the run for 1 entry" in done.stdout) == status


def test_a_text_list_deselects_what_pytest_skip_does():
    pytest.importorskip("pytest_skip")
    values = [
        "4-int8",
        "8-int8",
        "8-half",
        "1 + 2",
        "a::b",
        "x[0]",
        "a #1",
        "a.py",
        "a/",
    ]
    tests = f"@pytest.mark.parametrize('v', {values})\ndef test_%s(%sv): ...\n"
    plain = "".join(
        tests % (name, "") for name in ("dot", "dot3d", "add", "mul", "div")
    )
    method = "".join(f"    {line}\n" for line in (tests % ("dot", "_, ")).splitlines())
    source = f"import pytest\n{plain}def test_one(): ...\nclass TestA:\n{method}"
    for name in ("unit/test_core.py", "unit/more/test_core.py", "test_other.py"):
        write(name, source)
    write("docs/guide.rst", ">>> 1\n1")
    write(
        "ci/s.txt",
        r"""
        # A comment
        unit/test_core.py::test_dot[r".*-int8$"]@regexp
        unit/test_core.py::test_dot[r"half"]@regexp
        unit/test_core.py::test_dot[1 + 2]
          unit/test_core.py::test_add[a::b]
        unit/test_core.py::test_add[x[0]]
        unit/test_core.py::test_add[a #1]
        unit/test_core.py::test_add[a.py]
        unit/test_core.py::test_one[r"1"]@regexp

        unit/more/test_core.py::TestA::test_dot[r"\d-[hx]|x\[0"]@regexp
        unit/more/test_core.py::test_one[r".*"]@regexp
        unit/more/test_core.py::test_dot3d
        test_other.py::test_dot@regexp
        docs/guide.rst::guide.rst
        test_mul
        test_div[8-half]
        test_dot3d[r"4"]@regexp
        """,
    )

    def left(*options):
        common = (
            "--collect-only",
            "-q",
            "--import-mode=importlib",
            "--doctest-glob=*.rst",
        )
        out = pytest_run(*common, "-Wignore", *options).stdout
        return out[: out.index("\n\n")].splitlines()

    theirs = left("--deselect-from-file=ci/s.txt")
    assert left("--skiplist=ci/s.txt", "--skiplist-mode=deselect") == theirs
    assert len(left()) - len(theirs) == 61


@pytest.mark.parametrize(
    "word", ["gpu", "test_1", "odd_one", "extra", "added", "TestB", "wide", "[2]"]
)
def test_it_sees_the_keywords_that_k_does(word):
    write(
        "conftest.py",
        """
        def pytest_itemcollected(item):
            if item.name == "test_4":
                item.extra_keyword_matches.add("extra")
            if item.name == "test_5":
                item.add_marker("added")
        """,
    )
    write(
        "test_k.py",
        """
        import pytest
        @pytest.mark.test_1
        def test_1(): ...
        @pytest.mark.test_1
        def test_2(): ...
        def test_3(): ...
        test_3.odd_one = True
        def test_4(): ...
        def test_5(): ...
        @pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.gpu), 3])
        def test_6(n): ...
        @pytest.mark.wide
        class TestB:
            def test_4(self): ...
            @pytest.mark.gpu
            def test_7(self): ...
        """,
    )

    def collected(*options):
        output = pytest_run("--collect-only", "-q", "test_k.py", *options).stdout
        return re.findall(r"(?m)^test_k.py::\S+$", output)

    write("k.py", f"S = {{'test_k.py': [{word!r}]}}")
    expected = collected("-k", word)
    assert expected and collected("--skiplist=k.py", "--skiplist-mode=only") == expected
