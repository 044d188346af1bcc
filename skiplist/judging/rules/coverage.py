"""Rules about whether the results show every test that an entry covers on a platform."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from skiplist.judging.evidence import Evidence, Sighting
from skiplist.model.ids import file_of
from skiplist.wording import some


class Sight(Struct):
    """What is in sight of one entry on one platform."""

    evidence: Evidence
    sightings: Sequence[Sighting]
    tests: set[str]
    is_listed: bool
    """Those tests are just the ones that it covers in the inventories."""
    is_listed_with_markers: bool
    is_complete: Callable[[Sighting], bool] | None
    """Tells whether ``--complete`` holds for a result. None if it holds for no file."""

    @property
    def has_whole_name(self) -> bool:
        return any(sighting.is_whole for sighting in self.sightings)


Rule = Callable[[Sight], str]


def a_file_did_not_collect(sight: Sight) -> str:
    if not sight.evidence.is_anywhere:
        return ""
    troubles = sight.evidence.troubles
    broken = {run.source: x.test for run, x in troubles if x.outcome != "skipped"}
    if not all(run.source in broken for x in sight.sightings for run in x.runs):
        return ""
    return f"{broken[sight.sightings[0].runs[0].source]} failed to collect, and may hold more"


def a_file_of_the_folder_has_no_result(sight: Sight) -> str:
    files = sight.evidence.files
    due = {x for x in files if files[x] or not sight.is_listed_with_markers}
    lacking = due and due - set(map(file_of, sight.tests))
    return f"it also skips {some(sorted(lacking))}, with no result" if lacking else ""


def a_test_on_disk_has_no_result(sight: Sight) -> str:
    defined = sight.evidence.defined
    if not defined or sight.is_listed_with_markers:
        return ""
    names = {test.partition("[")[0] for test in sight.tests}
    lacking = [test for name, test in defined.items() if name not in names]
    return f"it also skips {some(lacking)}, with no result" if lacking else ""


def a_marker_is_not_shown(sight: Sight) -> str:
    marker = sight.evidence.marker
    if not marker or sight.is_listed_with_markers:
        return ""
    if any(sighting.record.keywords for sighting in sight.sightings):
        return ""
    return f"it also matches the marker {marker}, which the results do not show"


def by_inventory(sight: Sight) -> bool:
    return sight.is_listed


def by_complete(sight: Sight) -> bool:
    if not sight.is_complete:
        return False
    return sight.tests == {x.test for x in filter(sight.is_complete, sight.sightings)}


def by_plain_file(sight: Sight) -> bool:
    return sight.has_whole_name and sight.tests == sight.evidence.defined.keys()


def recorded_for_other_entries(sight: Sight) -> str:
    if any(sight.evidence.is_whole_in(run) for x in sight.sightings for run in x.runs):
        return ""
    return "it is newer or wider than the entries that its runs were recorded for"


def run_was_cut_short(sight: Sight) -> str:
    if not all(run.cut_short for x in sight.sightings for run in x.runs):
        return ""
    return "the run was cut short, perhaps before other tests that it skips"


def may_skip_other_parameters(sight: Sight) -> str:
    return "it may also skip other parameters" if "[" in "".join(sight.tests) else ""


def may_skip_other_tests(sight: Sight) -> str:
    how = "" if sight.has_whole_name else ", as part of a name"
    return f"it may also skip other tests{how}"
