"""One suite, run by the real pytest in each of its styles of output."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

import pytest

from skiplist.results.artifacts import read

pytestmark = pytest.mark.slow

LONG = "ValueError: the device ran out of memory while it was allocating a tensor of 12 GiB"
SUITE = f"""
import logging, subprocess, sys, time, unittest
import pytest

@pytest.fixture
def leaky():
    yield
    raise OSError("leak")

def test_good(): time.sleep(0.02)
def test_long(): raise ValueError({LONG.partition(": ")[2]!r})
def test_leak(leaky): pass
def test_logs(): logging.error("FAILED to find a GPU")
def test_liar():
    print("PASSED\\ntest_gpu.py::test_ghost PASSED")
    raise KeyError("lie")
def test_alarmist(): print("\\nERROR")
def test_chained():
    try: {{}}["a"]
    except KeyError: raise TypeError("second")
@pytest.mark.xfail(strict=True)
def test_strict(): pass
@pytest.mark.xfail(strict=True)
def test_strict_leak(leaky): pass
@pytest.mark.xfail(reason="known")
def test_known(): assert False
@pytest.mark.parametrize("text", ["a b", "a] - [b", "a] PASSED [c"])
def test_odd(text): assert text == "a b", "odd"

tries = []
@pytest.mark.flaky(reruns=1)
def test_flaky():
    tries.append(1)
    assert len(tries) > 1

class TestSub(unittest.TestCase):
    def test_parts(self):
        for i in range(2):
            with self.subTest("part", i=i):
                self.assertEqual(i, 0)
"""
EXPECTED = {
    "test_good": "passed",
    "test_long": "failed",
    "test_leak": "error",
    "test_logs": "passed",
    "test_liar": "failed",
    "test_alarmist": "passed",
    "test_chained": "failed",
    "test_strict": "failed",
    "test_strict_leak": "failed",
    "test_known": "xfailed",
    "test_odd[a b]": "passed",
    "test_odd[a] - [b]": "failed",
    "test_odd[a] PASSED [c]": "failed",
    "test_flaky": "flaky",
    "test_parts": "failed",
}
STYLES = {
    "v": "-v --junitxml=xunit2.xml --report-log=report.jsonl",
    "vv-colour": "-vv --color=yes -rA --durations=0 -o junit_family=xunit1 --junitxml=xunit1.xml",
    "native": "-v --tb=native -o console_output_style=count",
    "times": "-v -o console_output_style=times",
    "classic": "-v -o console_output_style=classic -rN",
    "uncaptured": "-v -s",
    "live": "-v -o log_cli=true",
    "xdist": "-v -n2",
    "quiet": "-q -rAR",
}
PYTHON = os.environ.get("SKIPLIST_TEST_PYTHON", sys.executable)


def run_pytest(folder, options, name="out.log", python=PYTHON):
    plugins = [
        "pytest_reportlog.plugin",
        *["pytest_rerunfailures"] * (python == PYTHON),
    ]
    plugins += ["xdist.plugin"] * ("-n" in options)
    command = [
        python,
        "-m",
        "pytest",
        "-pno:cacheprovider",
        *(f"-p{p}" for p in plugins),
    ]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    environment.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTHONDONTWRITEBYTECODE="1")
    with (folder / name).open("wb") as log:
        subprocess.run(
            [*command, *options.split()],
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=log,
        )
    return folder / name


def by_name(path):
    return {
        r.test.rpartition("::")[2]: r for run in read(path)._runs for r in run.records
    }


def outcomes(path):
    return {name: record.outcome for name, record in by_name(path).items()}


@pytest.fixture(scope="module", autouse=True)
def plugins():
    pytest.importorskip("pytest_rerunfailures")
    pytest.importorskip("pytest_reportlog")


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "test_gpu.py").write_text(SUITE)
    (folder / "test_broken.py").write_text("def broken(:\n")
    styles = {
        **STYLES,
        "listing": "--collect-only -q",
        "some": "--collect-only -q -k odd",
    }

    def capture(name):
        run_pytest(folder, f"--continue-on-collection-errors {styles[name]}", name)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(capture, styles))
    return folder


@pytest.mark.parametrize("name", [*STYLES, "xunit1.xml", "xunit2.xml", "report.jsonl"])
def test_every_style_tells_the_same(outputs, name):
    (run,) = read(outputs / name)._runs
    assert not run.cut_short
    (broken,) = (r for r in run.records if r.is_file)
    assert (broken.outcome, broken.message) == (
        "collect-error",
        "SyntaxError: invalid syntax",
    )
    records = {name: r for name, r in by_name(outputs / name).items() if not r.is_file}
    expected = EXPECTED
    if name == "uncaptured":  # where the tests' lies are in plain sight
        expected = {n: o.replace("passed", "collected") for n, o in EXPECTED.items()}
        records.pop("test_ghost", None)
    assert {name: r.outcome for name, r in records.items()} == expected
    assert records["test_long"].message == LONG
    assert records["test_leak"].message == "OSError: leak"
    assert records["test_chained"].message == "TypeError: second"
    assert records["test_odd[a] - [b]"].message == "AssertionError: odd"
    assert records["test_parts"].message == "AssertionError: 1 != 0"
    assert [name for name, r in records.items() if r.unexpected_pass] == ["test_strict"]


@pytest.mark.parametrize("name", ["vv-colour", "times", "xunit2.xml", "report.jsonl"])
def test_durations(outputs, name):
    assert 0.019 < by_name(outputs / name)["test_good"].seconds < 10


def test_only_a_full_listing_is_an_inventory(outputs):
    assert read(outputs / "listing")._runs[0].inventory == "names"
    assert by_name(outputs / "listing").keys() == {*EXPECTED, "test_broken.py"}
    assert read(outputs / "some")._runs[0].inventory == ""


def test_several_runs_in_one_log(outputs, tmp_path):
    names = ["v", "quiet", "v", "listing", "xdist", "uncaptured"]
    (tmp_path / "all").write_bytes(
        b"$ next\n".join((outputs / n).read_bytes() for n in names)
    )
    apart = [read(outputs / name)._runs[0].records for name in names]
    assert [run.records for run in read(tmp_path / "all")._runs] == apart


@pytest.mark.parametrize("name", ["v", "live", "xdist", "classic", "times"])
def test_no_cut_log_gives_a_pass(outputs, tmp_path, name):
    lines = (outputs / name).read_bytes().splitlines(keepends=True)
    first = next(n for n, line in enumerate(lines) if b"::" in line)
    for size in range(first + 1, len(lines)):
        (tmp_path / "cut").write_bytes(b"".join(lines[:size]))
        assert "passed" not in outcomes(tmp_path / "cut").values(), size


PREFIXES = {
    "padded": lambda n: f"[{n * 97:5}s] ",
    "clock": lambda n: f"23:{n // 60:02}:{n % 60:02}  ",
    "gitlab": lambda n: f"2027-01-01T00:00:{n % 60:02}.{n:06}Z 01{'OE'[n % 2]} ",
    "container": lambda n: "test_db-1  | ",
    "package": lambda n: "python3.11-torch> ",
    "task": lambda n: "@web/app:test: ",
    "logger": lambda n: f"2027-01-01 00:00:{n % 60:02},{n % 1000:03} - INFO - ",
    "build-log": lambda n: "DEBUG util.py:446:  ",
    "numbered": lambda n: f"{n + 1}:",
    "quoted": lambda n: "> ",
    "tab": lambda n: "\t",
}


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("name", ["v", "xdist", "quiet", "native", "listing"])
def test_a_prefix_makes_no_difference(outputs, tmp_path, name, prefix):
    lines = (outputs / name).read_text().splitlines(keepends=True)
    text = "".join(PREFIXES[prefix](n) + line for n, line in enumerate(lines))
    (tmp_path / "log").write_text(f"Starting\n{text}Done\n")
    (run,), (bare,) = read(tmp_path / "log")._runs, read(outputs / name)._runs
    assert (run.records, run.inventory) == (bare.records, bare.inventory)


def test_containers_that_take_turns_are_read_apart(outputs, tmp_path):
    logs = [(outputs / name).read_text().splitlines() for name in ("v", "xdist")]
    turns = zip_longest(*logs, fillvalue="")
    (tmp_path / "log").write_text("".join(f"t-1 | {a}\nt-2 | {b}\n" for a, b in turns))
    apart = [read(outputs / name)._runs[0].records for name in ("v", "xdist")]
    assert [run.records for run in read(tmp_path / "log")._runs] == apart


def test_a_quoted_session_gives_no_pass(tmp_path):
    (tmp_path / "inner.py").write_text(
        "def test_in(): pass\ndef test_bad(): assert 0\n"
    )
    (tmp_path / "dies.py").write_text("import os\ndef test_dies(): os._exit(1)\n")
    (tmp_path / "test_out.py").write_text(
        "import subprocess, sys, pytest\n"
        "def test_ok(): pass\n"
        "@pytest.mark.parametrize('how', ['-v inner.py', '-q inner.py', '-v dies.py'])\n"
        "def test_out(how):\n"
        "    subprocess.run([sys.executable, '-m', 'pytest', '-rA', *how.split()], check=True)\n"
    )
    log = run_pytest(tmp_path, "-v --tb=short")
    found = {(r.test.rpartition("::")[2], r.outcome) for r in read(log)}
    assert ("test_in", "passed") not in found
    for how in ("-v inner.py", "-q inner.py", "-v dies.py"):
        assert (f"test_out[{how}]", "failed") in found


@pytest.mark.parametrize(
    ("body", "options", "outcome"),
    [
        ("assert False", "-x", "failed"),
        ("raise KeyboardInterrupt", "", "collected"),
        ("os._exit(1)", "", "crashed"),
    ],
)
def test_a_run_that_stops_early_is_cut_short(tmp_path, body, options, outcome):
    (tmp_path / "test_a.py").write_text(
        f"import os\ndef test_a(): pass\ndef test_b(): {body}\ndef test_c(): pass\n"
    )
    log = run_pytest(tmp_path, f"-v --report-log=r.jsonl {options}")
    assert read(log)._runs[0].cut_short
    # A report log keeps no trace of -x.
    assert read(tmp_path / "r.jsonl")._runs[0].cut_short == (options != "-x")
    assert outcomes(tmp_path / "r.jsonl") == {"test_a": "passed", "test_b": outcome}
    first = "passed" if options == "-x" else "collected"
    assert outcomes(log) == {"test_a": first, "test_b": outcome}


@pytest.mark.parametrize(
    ("options", "formats"),
    [
        ("-pflaky.flaky_pytest_plugin --force-flaky", ["out.log", "r.jsonl", "r.xml"]),
        # Its XML keeps no trace of a retry.
        ("-ppytest_retry.retry_plugin --retries=1", ["out.log", "r.jsonl"]),
    ],
)
@pytest.mark.parametrize("style", ["-v", "-q -rA"])
def test_retries_of_other_plugins_are_reruns(
    tmp_path, older_python, options, formats, style
):
    (tmp_path / "test_a.py").write_text(
        "tries = []\ndef test_a(): pass\ndef test_b():\n    tries.append(1)\n    assert tries[1:]\n"
    )
    run_pytest(
        tmp_path,
        f"{style} {options} --report-log=r.jsonl --junitxml=r.xml",
        python=older_python,
    )
    for name in formats:
        assert outcomes(tmp_path / name) == {"test_a": "passed", "test_b": "flaky"}


def test_each_worker_gives_a_pass_of_its_own(tmp_path):
    (tmp_path / "test_a.py").write_text("def test_a(): pass")
    run_pytest(tmp_path, "-v -rA -n2 --dist=each --report-log=r.jsonl --junitxml=r.xml")
    for name in ("out.log", "r.jsonl", "r.xml"):
        assert [result.outcome for result in read(tmp_path / name)] == ["passed"] * 2
