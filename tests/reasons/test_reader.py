"""What is understood of a reason."""

import random

import pytest

from skiplist.model.motives import PLAIN
from skiplist.reasons.reader import Reader


def meaning(text, **options):
    motive = Reader(**options).read(text).motive("its reason")
    found = [x for x in ("deliberate", "flaky") if getattr(motive, x)]
    found += [quote.name for quote in (*motive.systems, *motive.platforms)]
    return " ".join(found + ["place"] * bool(motive.places)) or "defect"


MEANINGS = {
    "defect": [
        "",
        "Wrong sign",
        "bug #12",
        "Not supported yet",
        "RuntimeError: requires grad",
        "AssertionError: 0.5 != 1.5",
        "FileNotFoundError: /home/ci/linux/x.so",
        "The window is off by one",
        "Wrong result for rolling windows",
        "Fails on NaN",
        "Broken since 2024.03.01",
        "Returns 0.5 instead of 1",
        "Numerically unstable",
        "Wrong for random inputs",
        "Hangs, and is too slow to debug",
        "Needs a fix in the parser",
        "Wrong shipping cost",
        "Checks that deprecated names work",
        "Raises: Traceback (most recent call last):",
        "Needs a higher tolerance",
        "Describe the bug with skip template",
        "https://example.com/linux/issues/1",
    ],
    "deliberate": [
        "Manual only: sends real e-mail, see #12",
        "Costs money",
        "Too slow",
        "Takes 20 minutes",
        "Needs a running server; errors without",
        "Not applicable",
        "Placeholder",
        "Deprecated",
        "Do not remove",
        "Tests that require a server",
        "Tests that are too slow",
        "Tests that are deprecated",
        "Tests that download large files",
        "Test that sends real e-mail",
        "Regression test that takes 20 minutes",
        "Checks that need network",
        "This is tested in test_b.py",
    ],
    "flaky": [
        "Fails sometimes",
        "A race in the teardown",
        "Non-deterministic",
        "Fails 1 in 20 runs",
        "FLAKY",
        "Fails intermitently",
        "\x1b[31mflaky\x1b[0m",
        "https://example.com/wiki/flaky-tests",
    ],
    "Windows": [
        "Fails on Windows",
        "win32: wrong path",
        "OSError: not supported on Windows",
    ],
    "macOS": ["Broken on OS X", "Hangs on darwin"],
    "Windows macOS": ["Fails on Windows and macOS"],
    "flaky Windows": ["Sometimes hangs on Windows"],
    "place": [
        "Fails on CI",
        "Broken on Python 3.13",
        "Wrong with numpy < 2",
        "Overflows on aarch64",
        "Fails on 32 bit",
        "Hangs on an A100",
        "Fails in Docker",
        "Fails on 3.13",
        "Fails after another test has run",
        "Deadlock with PostgreSQL",
        "Fails under xdist",
        "Fails on Zorblax",
        "Broken with frobnicate 4.2",
        "Fails everywhere but on Linux",
        "Fails with LC_ALL set",
    ],
}
EXAMPLES = [(text, name) for name, texts in MEANINGS.items() for text in texts]


@pytest.mark.parametrize(("text", "expected"), EXAMPLES)
def test_meanings(text, expected):
    assert meaning(text) == expected


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Hangs on BMG", ["bmg"]),
        ("Hangs on win_bmg", ["win-bmg"]),
        ("Hangs on the BMG and on PVC", ["bmg", "pvc"]),
        ("Wrong in bmgemm", []),
    ],
)
def test_a_platform_counts_if_it_is_named_whole(text, named):
    motive = Reader(platforms=["bmg", "pvc", "win-bmg"]).read(text).motive("")
    assert [quote.name for quote in motive.platforms] == named


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("todo: rustpython; too slow", "defect"),
        ("Is MOODY", "flaky"),
        ("Wrong sign, by Decree (a|b)", "deliberate"),
        ("by decree a", "defect"),
        ("Fails in the sandbox", "defect"),
        ("TODO: RUSTPYTHON; fails on Windows", "Windows"),
    ],
)
def test_a_teams_phrases_win_in_any_case_and_are_plain_text(text, expected):
    team = (
        ("defect", ("TODO: RUSTPYTHON", "sandbox")),
        ("flaky", ("moody",)),
        ("deliberate", ("by decree (a|b)",)),
    )
    assert meaning(text, team=team) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("windows", {"windows"}),
        ("DARWIN_SKIPS", {"macos"}),
        ("flaky_tests", {"a flaky"}),
        ("flakyWindowsSkips", {"a flaky", "windows"}),
        ("macOS", {"macos"}),
        ("not_windows", set()),
        ("slow_ci_manual", set()),
        ("random", set()),
    ],
)
def test_a_name_says_only_a_system_or_flaky(name, expected):
    assert Reader().name(name, "its name").demands == expected


def test_the_quote_is_the_part_that_holds_the_entry():
    text = (
        "Added in the big rewrite of the importer. It is too slow to run, so leave it."
    )
    quote = Reader().read(text).motive("its reason").deliberate
    assert str(quote) == 'its reason says "It is too slow to run"'


def test_no_other_sentence_takes_away_flaky_or_a_system():
    chance = random.Random(23)
    for _ in range(500):
        own = chance.choice(
            MEANINGS["flaky Windows"] + MEANINGS["flaky"] + MEANINGS["macOS"]
        )
        other = chance.choice(EXAMPLES)[0]
        joined = ".\n".join(chance.sample([own, other], 2))
        assert set(meaning(own).split()) <= set(meaning(joined).split()), joined


def test_any_text_is_read_and_each_quote_is_from_it():
    chance = random.Random(5)
    pieces = [
        x for text, _ in EXAMPLES for x in text.split() if x.isprintable()
    ] + list("\n\t.:#<>([\0\u0130\u00df")
    reader, quoted = Reader(platforms=["bmg", "win-bmg", "a.b", "x86_64", "+"]), 0
    for _ in range(2000):
        text = chance.choice([" ", "", "-"]).join(
            chance.choices(pieces, k=chance.randrange(9))
        )
        motive = reader.read(text).motive("")
        quotes = motive.deliberate, motive.flaky, *motive.systems, *motive.places
        for quote in filter(None, quotes):
            assert quote.words.removesuffix("...")[:100] in " ".join(text.split())
        quoted += motive != PLAIN
    assert quoted > 500
