"""The rules of proof, as tables of plain values. Nothing here reads a file."""

from pathlib import Path

import pytest

from skiplist.judging.evidence import Evidence, Sighting, meaning
from skiplist.judging.policy import Policy
from skiplist.judging.verdicts import judge
from skiplist.model.entries import Date, Entry
from skiplist.model.motives import Motive, Quote
from skiplist.model.results import Record, Run

DAY = 86_400
OUTCOMES = {
    "P": "passed",
    "F": "failed",
    "R": "flaky",
    "S": "skipped",
    "C": "collected",
    "X": "xfailed",
}


def entry(**fields):
    return Entry(Path("skips.py"), 1, (), "test_x", **fields)


def run(platform="a", night=1, **fields):
    return Run(
        f"{platform}{night}.xml",
        "junit",
        platform=platform,
        time=night and night * DAY,
        **fields,
    )


def seen(letter="P", on=None, test="test_x", exact=True, whole=True, twin="", **record):
    outcome = OUTCOMES[letter]
    return Sighting(
        test,
        Record(test, outcome, **record),
        [on or run()],
        outcome,
        whole,
        exact,
        twin,
    )


def nights(history, platform="a", **options):
    return [seen(x, run(platform, n), **options) for n, x in enumerate(history, 1)]


def table(**cases):
    """Each case is (the verdict and its next step, the sightings, other evidence and policy)."""
    return pytest.mark.parametrize(
        ("expected", "sightings", "fields"), cases.values(), ids=list(cases)
    )


def ruled(sightings, fields):
    policy = {
        name: value
        for name, value in fields.items()
        if name in Policy.__struct_fields__
    }
    others = {name: value for name, value in fields.items() if name not in policy}
    evidence = Evidence(
        **{"entry": entry(), "platforms": ("a",), **others}, sightings=sightings
    )
    ruling = judge(evidence, Policy(**policy))
    return f"{ruling.verdict} {ruling.step}".strip()


DOWN = run()


@table(
    one_pass=("stale", nights("P"), {}),
    no_result=("unverified verify", [], {}),
    skipped=("unverified", nights("S"), {}),
    expected_failure=("unverified", nights("X"), {}),
    unfinished=("unverified verify", nights("C"), {}),
    kept=("kept", nights("P"), {"entry": entry(keep=True)}),
    doubt=("unverified", nights("P"), {"doubt": "its list is a guess"}),
    draft=("unverified draft", nights("P"), {"doubt": "a draft", "is_draft": True}),
    called_flaky=(
        "unverified verify",
        nights("P" * 9),
        {"motive": Motive(flaky=Quote("its reason", "Flaky"))},
    ),
    called_flaky_ten_times=(
        "stale",
        nights("P" * 10),
        {"motive": Motive(flaky=Quote("its reason", "Flaky"))},
    ),
    min_passes=("unverified verify", nights("PP"), {"min_passes": 3}),
    half_the_limit=("stale", nights("P", seconds=300), {}),
    too_slow=("unverified timeout", nights("P", seconds=301), {}),
    perhaps_another_file=("unverified twin", nights("P", twin="other/test_a.py"), {}),
    several_files=("unverified twin", nights("P"), {"rivals": ["a/t.py", "b/t.py"]}),
    unsettled=("unverified verify", nights("P", caveat="unsettled"), {}),
    older_than_the_entry=("unverified verify", nights("P"), {"date": Date(DAY + 1)}),
    newer_than_the_entry=("stale", nights("P"), {"date": Date(DAY - 1)}),
    time_with_no_zone=(
        "unverified verify",
        [seen(on=run(is_local=True))],
        {"date": Date(DAY - 1)},
    ),
    shallow_clone=("unverified fetch", nights("P"), {"date": Date(DAY + 1, True)}),
    device_down=(
        "unverified device",
        [seen(on=DOWN)],
        {"no_device": {(DOWN, "a"): "xpu"}},
    ),
    no_version=("unverified version", nights("P"), {"versions": "<3"}),
    version_in_range=("stale", [seen(on=run(version="2.1"))], {"versions": "<3"}),
)
def test_which_passes_count(expected, sightings, fields):
    assert ruled(sightings, fields) == expected


FINDING = seen("C", run(confirmed=True), caveat="finding", message="it took too long")


@table(
    latest_fails=("failing", nights("PPF"), {}),
    recovering=("unverified verify", nights("F" + "P" * 9), {}),
    recovered=("stale", nights("F" + "P" * 10), {}),
    fewer_asked_for=("stale", nights("FPP"), {"min_passes": 2}),
    failed_again=("flaky verify", nights("FPFP"), {}),
    rare_failures_need_more=("flaky verify", nights("FPPPF" + "P" * 24), {}),
    and_then_have_enough=("stale", nights("FPPPF" + "P" * 25), {}),
    rerun=("flaky", nights("R"), {}),
    no_known_order=("flaky order", [seen("F", run(night=None)), *nights("P" * 10)], {}),
    mended_in_a_release=(
        "stale",
        [seen("F", run(version="2.1")), seen("P", run(night=2, version="2.2"))],
        {},
    ),
    finding_outlasts_passes=(
        "unverified confirm-timeout",
        [FINDING, seen(on=run(night=2))],
        {},
    ),
    finding_is_answered_by_verify=(
        "stale",
        [FINDING, seen(on=run(night=2, confirmed=True))],
        {},
    ),
)
def test_failures(expected, sightings, fields):
    assert ruled(sightings, fields) == expected


BOTH = {"platforms": ("a", "b")}


@table(
    all_pass=("stale", nights("P") + nights("P", "b"), BOTH),
    one_is_silent=("unverified verify", nights("P"), BOTH),
    the_silent_one_is_not_required=("stale", nights("P"), BOTH | {"require": ("a",)}),
    one_fails=("partial", nights("P") + nights("F", "b"), BOTH),
    one_fails_though_not_required=(
        "partial",
        nights("P") + nights("F", "b"),
        BOTH | {"require": ("a",)},
    ),
    one_recovers_though_not_required=(
        "unverified verify",
        nights("P") + nights("FP", "b"),
        BOTH | {"require": ("a",)},
    ),
    failure_with_no_platform=("failing", [*nights("P"), seen("F", run("", 2))], {}),
    failure_where_it_does_not_apply=("stale", nights("P") + nights("F", "b"), {}),
)
def test_platforms(expected, sightings, fields):
    assert ruled(sightings, fields) == expected


LISTING, VERIFY, FILTERED = (
    run(inventory=kind) for kind in ("names", "markers", "filtered")
)
LOOSE = seen(exact=False)
LISTED = [LOOSE, seen("C", LISTING, exact=False)]
COMPLETE = {"complete": ("*",)}


@table(
    unknown=("unverified coverage", [LOOSE], {}),
    users_word=("stale", [LOOSE], COMPLETE),
    users_word_for_other_files=("unverified coverage", [LOOSE], {"complete": ("b*",)}),
    cut_short=(
        "unverified verify",
        [seen(on=run(cut_short=True), exact=False)],
        COMPLETE,
    ),
    listing=("stale", LISTED, {"inventories": [LISTING]}),
    listing_has_more=(
        "unverified verify",
        [*LISTED, seen("C", LISTING, "test_x2")],
        {"inventories": [LISTING]},
    ),
    listing_lacks_a_class=(
        "unverified verify",
        LISTED,
        {"inventories": [LISTING], "unlisted": ["T::test_x"]},
    ),
    plain_file=("stale", [LOOSE], {"defined": {"test_x": "test_x"}}),
    plain_file_has_more=(
        "unverified verify",
        [LOOSE],
        COMPLETE | {"defined": {"test_x": "test_x", "test_x2": "test_x2"}},
    ),
    part_of_a_name=(
        "unverified coverage",
        [seen(exact=False, whole=False)],
        {"defined": {"test_x": "test_x"}},
    ),
    also_a_marker=("unverified verify", [LOOSE], COMPLETE | {"marker": "test_x"}),
    one_test_of_two_fails=("partial", [LOOSE, seen("F", test="test_x2")], COMPLETE),
    dead=("dead", [], {"inventories": [LISTING]}),
    listing_shows_no_markers=(
        "unverified verify",
        [],
        {"inventories": [LISTING], "may_be_marker": True},
    ),
    verify_shows_them=("dead", [], {"inventories": [VERIFY], "may_be_marker": True}),
    filtered_listing=("unverified listing", [], {"inventories": [FILTERED]}),
    listing_older_than_the_entry=(
        "unverified verify",
        [],
        {"inventories": [LISTING], "date": Date(2 * DAY)},
    ),
)
def test_coverage(expected, sightings, fields):
    assert ruled(sightings, fields) == expected


@pytest.mark.parametrize(
    ("record", "for_a_skip", "for_an_xfail"),
    [
        (Record("t", "passed"), "passed", "passed"),
        (Record("t", "xpassed"), "xpassed", "passed"),
        (Record("t", "xfailed"), "xfailed", "failed"),
        (Record("t", "failed", unexpected_pass=True), "failed", "passed"),
        (Record("t", "passed", caveat="teardown"), "error", "error"),
    ],
)
def test_meaning(record, for_a_skip, for_an_xfail):
    assert (meaning(record, "skip"), meaning(record, "xfail")) == (
        for_a_skip,
        for_an_xfail,
    )


def test_of_several_objections_to_a_run_the_device_is_first_and_then_the_date():
    old, date = run(), {"date": Date(9 * DAY, is_shallow=True), "versions": "<3"}
    assert ruled([seen(on=old)], date) == "unverified fetch"
    down = {"no_device": {(old, "a"): "xpu"}}
    assert ruled([seen(on=old)], date | down) == "unverified device"
