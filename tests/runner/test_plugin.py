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
