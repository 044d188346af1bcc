"""Which decorators, marks and rows are sites, and what is read from them."""

import pytest
from project_files import write

import skiplist


def sites(text, config=None):
    write("test_a.py", text)
    if config:
        write("skiplist.yaml", config)
    (module,) = skiplist.load_all(code="test_a.py")
    return module.entries


def on_a_test(decorator, head="import pytest, unittest"):
    (entry,) = sites(f"{head}\n@{decorator}\ndef test_x(): pass\n")
    return entry


@pytest.mark.parametrize(
    ("head", "decorator", "kind"),
    [
        ("import pytest as pt", "pt.mark.skip", "pytest.mark.skip"),
        ("from pytest import mark as m", "m.xfail()", "pytest.mark.xfail"),
        ("import pytest\nnope = pytest.mark.skipif", "nope(X)", "pytest.mark.skipif"),
        ("from unittest import skipIf as off", "off(X, 'a')", "unittest.skipIf"),
        ("from unittest.case import skip", "skip('a')", "unittest.skip"),
        ("from unittest import *", "expectedFailure", "unittest.expectedFailure"),
        ("try:\n import unittest as u\nfinally: pass", "u.skip('a')", "unittest.skip"),
        ("from sympy.testing.pytest import XFAIL", "XFAIL", "XFAIL"),
        ("from x import skipIfXpu as s", "s", "skipIfXpu"),
        ("import common", "common.expectedFailureCPU", "expectedFailureCPU"),
    ],
)
def test_aliases(here, head, decorator, kind):
    entry = on_a_test(decorator, head)
    assert (entry.kind, entry.code, entry.pattern) == (kind, decorator, "test_x")


NO_SITES = {
    "pytestmark": "pytestmark = [pytest.mark.skip(reason='bug'), xfail('a')]",
    "a call in a test": "def test_x():\n    pytest.skip('bug')\n    rows = [skip('a')]",
    "a test that a test makes": "def test_x():\n    @unittest.skip('bug')\n    def test_y(): pass",
    "another library's skip": "from lib import skip\n@skip('bug')\ndef test_x(): pass",
    "an unknown decorator": "broken = pytest.mark.skip\noff = broken()\n@off\ndef test_x(): pass",
    "a name that skips no test": "@skipCUDAMemoryLeakCheckIf(True)\ndef test_x(): pass",
    "a row for a tolerance": "T = [DecorateInfo(toleranceOverride({}), 'A', 'test_skip')]",
    "a row that also does more": "T = [DecorateInfo([unittest.skip('a'), slow])]",
    "a mark that is chosen": "C = [pytest.param(1, marks=pytest.mark.skip if X else ())]",
    "a tuple with no brackets": "T = xfail('a'), xfail('b')",
    "a string": "'''\n@pytest.mark.skip\ndef test_x(): pass\n'''",
}


@pytest.mark.parametrize("text", NO_SITES.values(), ids=NO_SITES)
def test_what_is_no_site(here, text):
    assert sites(f"import pytest, unittest\n{text}\n") == ()


@pytest.mark.parametrize(
    ("decorator", "is_requirement"),
    [
        ("pytest.mark.xfail", False),
        ("unittest.expectedFailure", False),
        ("pytest.mark.xfail(run=False)", True),
        ("pytest.mark.xfail(run=False, reason='segfaults')", False),
        ("pytest.mark.skip", True),
        ("pytest.mark.skip('Hangs')", False),
        ("pytest.mark.skip(reason='see gh-12')", False),
        ("pytest.mark.skip(reason=f'wrong for {N}')", False),
        ("pytest.mark.skip(reason='needs a debug build')", True),
        ("pytest.mark.skip(reason='may change, https://example.com/docs')", True),
        ("pytest.mark.skipif('fails', reason='too slow')", True),
        ("unittest.skipUnless(HAS_GPU, 'needs a GPU')", True),
        ("unittest.skipIf(X, 'flaky')", False),
        ("skipIfXpu", True),
        ("skipIfXpu(msg='crashes')", False),
    ],
)
def test_defect_or_requirement(here, decorator, is_requirement):
    assert on_a_test(decorator).is_requirement == is_requirement


@pytest.mark.parametrize(
    ("decorator", "cause"),
    [
        ("pytest.mark.xfail(reason='on macOS')", ""),
        ("pytest.mark.skipif(True, reason='bug')", ""),
        ("pytest.mark.xfail(X)", "it has a condition"),
        ("pytest.mark.xfail(condition='X')", "it has a condition"),
        ("unittest.skipUnless(True, 'bug')", "it has a condition"),
        ("skipIfTorchDynamo('bug')", "it has a condition"),
        ("expectedFailureCPU", "it is for cpu"),
        ("skipIfXpu", "it is for xpu"),
    ],
)
def test_conditions(here, decorator, cause):
    assert on_a_test(decorator)._site.condition == cause


def test_a_site_under_an_if_has_a_condition(here):
    (entry,) = sites("if WINDOWS:\n    fails |= {xfail('sin')}\n")
    assert entry._site.condition == "it has a condition"


def test_patterns_and_reasons(here):
    found = sites(
        """
        import pytest
        WHY = "loses digits"

        # About the section

        class TestA:
            # Above
            @pytest.mark.xfail(
                reason=WHY,  # inside
            )  # after
            @skipOps({
                # For both
                xfail("linalg.det", "singular"),
                skip("sin"),  # own

                skip("cos"),
            })
            @pytest.mark.parametrize("a, b", [
                pytest.param(1, "x", marks=[slow, pytest.mark.skip]),  # skiplist: keep
                pytest.param(f(), 2, marks=pytest.mark.skip, id="made"),
            ])
            def test_x(self): pass

        db = [OpInfo("tan", skips=(DecorateInfo(unittest.skip("no"), "TestB", "test_y"),))]
        """
    )
    assert [(e.pattern, e.reason, e.keep) for e in found] == [
        ("TestA::test_x", "loses digits\nAbove\ninside\nafter", False),
        ("TestA::test_x linalg.det.singular", "For both", False),
        ("TestA::test_x sin", "For both\nown", False),
        ("TestA::test_x cos", "", False),
        ("TestA::test_x[1-x]", "", True),
        ("TestA::test_x[made]", "", False),
        ("TestB::test_y tan", "no", False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# skiplist: keep\n@skipOps(\n{\n# Why\nxfail('a')})\ndef test_x(): pass",
        "T = [  # skiplist: keep\nxfail('a')]",
        "T = [\nxfail('a'),\n]  # skiplist: keep",
        "# skiplist: keep\nT = [\n1,\npytest.param(2, marks=pytest.mark.xfail)]",
    ],
)
def test_keep_holds_all_that_is_under_it(here, text):
    assert [entry.keep for entry in sites(text)] == [True]


def test_configured_names(here):
    found = sites(
        "from gear import off as o\n@o\ndef test_x(): pass\nT = [known('sin')]\n",
        "decorators: {off: [arc], known: []}\nplatforms: {arc: []}\n",
    )
    facts = [(e.kind, e.platforms, e.is_requirement) for e in found]
    assert facts == [("off", ("arc",), False), ("known row", (), False)]


def test_a_file_that_does_not_parse_is_unread(here):
    write("tests/test_a.py", "@pytest.mark.skip\ndef test_x(:\n")
    write("tests/test_b.py", "@pytest.mark.skip\ndef test_x(): pass\n")
    broken, sound = skiplist.load_all(code="tests")
    assert [(x.line, x.code[:12]) for x in broken.unread] == [(2, "syntax error")]
    assert len(sound.entries) == 1


def test_much_code_is_read_as_a_little_is(here):
    text = (
        "import pytest\n@pytest.mark.skip('bug')\ndef test_x(): pass\n" + "#" * 300_000
    )
    for number in range(4):
        write(f"tests/test_{number}.py", text)
    one = [skiplist.load_all(code=f"tests/test_{n}.py")[0].entries for n in range(4)]
    assert [x.entries for x in skiplist.load_all(code="tests")] == one
