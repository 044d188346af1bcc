"""The streak that outweighs failures, on plain values."""

import random

import pytest

from skiplist.judging.streaks import Past
from skiplist.model import versions
from skiplist.model.results import Run

DAY = 86_400


def run(time=None, version="", is_local=False):
    return Run("", "junit", time=time, version=version, is_local=is_local)


def streak(history, version=lambda night: "", usual=1, least=10):
    runs = [(letter, run(n * DAY, version(n))) for n, letter in enumerate(history, 1)]
    failures, passes = ([r for x, r in runs if x == letter] for letter in "FP")
    past = Past(failures, passes)
    return *past.streak(past.answers(passes), usual, least), past.is_flaky


@pytest.mark.parametrize(
    ("history", "options", "expected"),
    [
        ("PPF", {}, (0, 10, False)),
        ("FFFPP", {}, (2, 10, False)),
        ("FFPFFP", {}, (1, 10, True)),
        ("FPFP", {}, (1, 10, True)),
        ("FPPPFP", {}, (1, 25, True)),
        ("PPPPPPFPPPF", {}, (0, 25, True)),
        ("F" + "P" * 99 + "F", {}, (0, 100, True)),
        ("FP", {"usual": 3, "least": 3}, (1, 3, False)),
        ("FPFP", {"usual": 3, "least": 3}, (1, 10, True)),
        ("FPFP", {"usual": 200, "least": 200}, (1, 200, True)),
    ],
)
def test_passes_needed(history, options, expected):
    assert streak(history, **options) == expected
    assert streak(history, lambda night: f"2.16.0.dev{night}", **options) == expected


@pytest.mark.parametrize(
    ("history", "releases", "expected"),
    [
        ("PFFP", "14 14 14 16.0.dev1", (1, 1)),
        ("FPFP", "13 14 15 16", (1, 1)),  # broken twice, and mended each time
        ("FPP", "14 14 16", (2, 10)),  # it passed again where it had failed
        ("FP", "16.0.dev1 16.0", (1, 10)),
        ("FP", "16 14", (0, 10)),  # a later run of an older version
        ("FFP", "14 16 15", (0, 10)),
    ],
)
def test_releases(history, releases, expected):
    assert (
        streak(history, lambda night: f"2.{releases.split()[night - 1]}")[:2]
        == expected
    )


@pytest.mark.parametrize(
    ("failure", "later", "expected"),
    [
        (run(), run(DAY), False),
        (run(DAY), run(), False),
        (run(DAY), run(DAY), False),
        (run(DAY, "2.1"), run(DAY, "2.2"), True),
        (run(None, "2.1.dev1"), run(DAY, "2.1.dev2"), True),
        (run(DAY, is_local=True), run(DAY + 60, is_local=True), True),
        (run(DAY, is_local=True), run(DAY + 11 * 3600), False),
        (run(DAY), run(DAY + 13 * 3600, is_local=True), False),
        (run(DAY), run(DAY + 15 * 3600, is_local=True), True),
    ],
)
def test_order(failure, later, expected):
    assert bool(Past([failure], [later]).after([later])) == expected


def test_the_outermost_failures_stand_for_them_all():
    def before(a, b):
        if a.time and b.time and a.time != b.time:
            return a.time < b.time
        return bool(a.version and b.version) and versions.parse(
            a.version
        ) < versions.parse(b.version)

    rng, after = random.Random(0), 0
    for _ in range(3000):
        failures, passes = (
            [
                run(rng.choice([None, 1, 2, 3, 4]), rng.choice(["", "1", "2", "3"]))
                for _ in range(n)
            ]
            for n in (rng.randint(1, 4), 4)
        )
        past = Past(failures, passes)
        later = [all(before(f, p) for f in failures) for p in passes]
        earlier = [all(before(p, f) for f in failures) for p in passes]
        assert [p in past.after(passes) for p in passes] == later
        assert past.between == sum(
            not (a or b) for a, b in zip(later, earlier, strict=True)
        )
        after += any(later)
    assert after > 300


@pytest.mark.parametrize(("rate", "most"), [(0.5, 0.002), (0.2, 0.035)])
def test_few_tests_that_still_fail_are_freed_after_thirty_nights(rate, most):
    rng, freed = random.Random(1), 0
    for _ in range(3000):
        history = "".join("F" if rng.random() < rate else "P" for _ in range(30))
        have, needed, _ = streak(history) if "F" in history else (30, 1, False)
        freed += have >= needed
    assert freed / 3000 <= most
