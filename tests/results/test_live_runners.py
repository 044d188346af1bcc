"""Suites run by the real unittest, xmlrunner, GoogleTest and CTest."""

import os
import shutil
import subprocess
import sys

import pytest

from skiplist.results.artifacts import read

UNITTEST = '''
import sys, unittest

class T(unittest.TestCase):
    def test_a_parts(self):
        """Has parts ... ok"""
        for i in range(2):
            with self.subTest(i=i):
                self.assertEqual(i, 0)
    def test_b_good(self): pass
    def test_c_noisy(self): print("50%", end="", file=sys.stderr)
    def test_d_liar(self):
        print("ok", file=sys.stderr)
        raise KeyError("lie")
    @unittest.skip("no GPU")
    def test_e_skip(self): pass
    @unittest.expectedFailure
    def test_f_fixed(self): pass
'''
GTEST = """
#include <gtest/gtest.h>
TEST(Gpu, Good) {}
TEST(Gpu, Bad) { puts("[       OK ] Gpu.Good (0 ms)"); FAIL() << "no memory"; }
TEST(Gpu, Skip) { GTEST_SKIP() << "no GPU"; }
TEST(Gpu, DISABLED_Off) {}
TEST(Zoo, Dies) { abort(); }
"""
CTEST = """
add_test(good true)
add_test(bad sh -c "echo '1/1 Test #9: ghost .....   Passed    0.00 sec'; echo 'a.py::t PASSED'; exit 1")
add_test(dies sh -c "kill -SEGV $$")
add_test(absent ./no-such-program)
add_test(skip sh -c "exit 77")
set_tests_properties(skip PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(bad PROPERTIES LABELS gpu)
"""
PYTHON = os.environ.get("SKIPLIST_TEST_PYTHON", sys.executable)


def capture(folder, *command):
    with (folder / "out.log").open("wb") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log)
    return folder / "out.log"


def outcomes(path):
    return {result.test: result.outcome for result in read(path)}


@pytest.mark.parametrize("form", ["unittest", "xmlrunner-log", "xmlrunner-xml"])
def test_unittest(tmp_path, form):
    (tmp_path / "test_u.py").write_text(UNITTEST)
    if form == "unittest":
        path = capture(tmp_path, PYTHON, "-m", "unittest", "-v", "test_u")
    else:
        pytest.importorskip("xmlrunner")
        command = ["-m", "xmlrunner", "-v", "--output-file", "u.xml", "test_u"]
        path = capture(tmp_path, sys.executable, *command)
        path = tmp_path / "u.xml" if form.endswith("xml") else path
    results = {
        r.test.replace("::", ".").removeprefix("test_u.T."): r for r in read(path)
    }
    assert {name: result.outcome for name, result in results.items()} == {
        "test_a_parts": "failed",
        "test_b_good": "passed",
        "test_c_noisy": "passed",
        "test_d_liar": "error",
        "test_e_skip": "skipped",
        "test_f_fixed": "xpassed",
    }
    assert results["test_d_liar"].message == "KeyError: 'lie'"


@pytest.mark.slow
def test_googletest(tmp_path):
    if not shutil.which("g++"):
        pytest.skip("g++ is absent")
    (tmp_path / "t.cc").write_text(GTEST)
    capture(tmp_path, "g++", "t.cc", "-o", "t", "-lgtest", "-lgtest_main", "-pthread")
    if not (tmp_path / "t").exists():
        pytest.skip("GoogleTest is absent")
    expected = {"Gpu.Good": "passed", "Gpu.Bad": "failed", "Gpu.Skip": "skipped"}
    for name in ("xml", "json"):
        output = f"--gtest_output={name}:r.{name}"
        log = capture(
            tmp_path, "./t", "--gtest_filter=Gpu.*", "--gtest_color=yes", output
        )
        assert outcomes(log).items() >= expected.items()
        assert outcomes(tmp_path / f"r.{name}") == {
            **expected,
            "Gpu.DISABLED_Off": "skipped",
        }
        capture(tmp_path, "./t", "--gtest_list_tests", output)
        (listing,) = read(tmp_path / f"r.{name}")._runs
        assert (listing.inventory, listing.total) == ("filtered", 5)
        assert {record.outcome for record in listing.records} == {"collected"}
    twice = capture(tmp_path, "./t", "--gtest_filter=Gpu.Good", "--gtest_repeat=2")
    assert [result.outcome for result in read(twice)] == ["passed", "passed"]
    log = capture(tmp_path, "./t")
    assert read(log)._runs[0].cut_short
    assert outcomes(log)["Zoo.Dies"] == "crashed"


@pytest.mark.parametrize("options", ["", "-V", "-j2 --output-on-failure"])
def test_ctest(tmp_path, options):
    if not shutil.which("ctest") or os.name != "posix":
        pytest.skip("ctest is absent")
    (tmp_path / "CTestTestfile.cmake").write_text(CTEST)
    log = capture(tmp_path, "ctest", "--output-junit", "r.xml", *options.split())
    expected = {
        "good": "passed",
        "bad": "failed",
        "dies": "crashed",
        "absent": "error",
        "skip": "skipped",
    }
    assert outcomes(log) == expected
    assert not read(log)._runs[0].cut_short
    # Older versions leave the cause of a failure out of the XML.
    assert outcomes(tmp_path / "r.xml") in (expected, {**expected, "dies": "failed"})
