"""Write the captures again, with the real runners: python tests/results/captures/make.py

Each folder gets one file of output, and the outcomes that its suite is written to have.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SUITES = {
    "test_fft.py": """
import os, pytest

@pytest.fixture
def plan():
    yield
    raise OSError("the plan leaks")

class TestForward:
    @pytest.mark.parametrize("size", ["2x2", "a b"])
    def test_sizes(self, size): assert size == "2x2"
    def test_cached(self, plan): pass

@pytest.mark.skip(reason="needs a GPU")
def test_half(): pass
@pytest.mark.xfail(reason="rounds")
def test_rounding(): assert False
def test_inverse():
    if "DIE" in os.environ: os._exit(9)
""",
    "test_signs.py": """
import unittest

class Signs(unittest.TestCase):
    def test_plus(self): pass
    def test_minus(self): self.assertEqual(-1, 1)
    def test_nan(self): raise ValueError("nan")
    @unittest.skip("no zero")
    def test_zero(self): pass
""",
    "fft.cc": """
#include <gtest/gtest.h>
TEST(Fft, Even) {}
TEST(Fft, Odd) { FAIL() << "off by one"; }
TEST(Fft, Half) { GTEST_SKIP() << "needs a GPU"; }
""",
    "CTestTestfile.cmake": """
add_test(even true)
add_test(odd false)
add_test(half sh -c "exit 77")
set_tests_properties(half PROPERTIES SKIP_RETURN_CODE 77)
""",
}
PYTEST = {
    "TestForward::test_sizes[2x2]": "passed",
    "TestForward::test_sizes[a b]": "failed",
    "TestForward::test_cached": "error",
    "test_half": "skipped",
    "test_rounding": "xfailed",
    "test_inverse": "passed",
}
BY_PATH = {f"test_fft.py::{test}": outcome for test, outcome in PYTEST.items()}
DOTTED = {
    test.replace(".py::T", ".T").replace(".py", ""): x for test, x in BY_PATH.items()
}
UNITTEST = {"plus": "passed", "minus": "failed", "nan": "error", "zero": "skipped"}
GTEST = {"Fft.Even": "passed", "Fft.Odd": "failed", "Fft.Half": "skipped"}
CTEST = {"even": "passed", "odd": "failed", "half": "skipped"}

pytest = f"{sys.executable} -m pytest -p no:cacheprovider test_fft.py"
CAPTURES = {
    "pytest-v/output.log": (f"{pytest} -v >", BY_PATH),
    "pytest-v-xdist/output.log": (f"{pytest} -v -n2 >", BY_PATH),
    "pytest-v-cut/output.log": (f"DIE=1 {pytest} -v >", BY_PATH | {"test_fft.py::test_inverse": "crashed"}),
    "pytest-xunit2/junit.xml": (f"{pytest} -o junit_logging=all --junitxml", DOTTED),
    "pytest-xunit1/junit.xml": (f"{pytest} -o junit_family=xunit1 --junitxml", BY_PATH),
    "pytest-reportlog/report.jsonl": (f"{pytest} --report-log", BY_PATH),
    "pytest-collect-only/output.log": (f"{pytest} -q --collect-only >", dict.fromkeys(BY_PATH, "collected")),
    "unittest-v/output.log": (f"{sys.executable} -m unittest -v test_signs 2>", {f"test_signs.Signs.test_{k}": x for k, x in UNITTEST.items()}),
    "xmlrunner/junit.xml": (f"{sys.executable} -m xmlrunner test_signs --output-file", {f"test_signs.Signs::test_{k}": x for k, x in UNITTEST.items()}),
    "gtest-console/output.log": ("./fft >", GTEST),
    "gtest-xml/gtest.xml": ("./fft --gtest_output=xml; mv test_detail.xml", GTEST),
    "gtest-json/gtest.json": ("./fft --gtest_output=json; mv test_detail.json", GTEST),
    "gtest-list-only/gtest.xml": ("./fft --gtest_list_tests --gtest_output=xml; mv test_detail.xml", dict.fromkeys(GTEST, "collected")),
    "ctest-console/output.log": ("ctest >", CTEST),
    "ctest-junit/junit.xml": ("ctest --output-junit", CTEST),
}  # fmt: skip


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name, text in SUITES.items():
            Path(folder, name).write_text(text)
        subprocess.run(
            "g++ fft.cc -o fft -lgtest -lgtest_main -pthread",
            shell=True,
            cwd=folder,
            check=True,
        )
        for name, (command, expected) in CAPTURES.items():
            subprocess.run(
                f"{command} out", shell=True, cwd=folder, capture_output=True
            )
            text = Path(folder, "out").read_text()
            for path, plain in (
                (folder, "/ci"),
                (sys.prefix, "/env"),
                (sys.base_prefix, "/usr"),
            ):
                text = text.replace(path, plain)
            target = Path(__file__).parent / name
            target.parent.mkdir(exist_ok=True)
            target.write_text(re.sub(r'hostname="[^"]*"', 'hostname="ci"', text))
            rows = "".join(f"{test}\t{outcome}\n" for test, outcome in expected.items())
            target.with_name("expected.tsv").write_text("test\toutcome\n" + rows)


if __name__ == "__main__":
    main()
