"""All that a verdict rests on, as plain values. ``gathering`` fills them in."""

from collections.abc import Sequence

from msgspec import Struct

from skiplist.model.entries import Date, Entry
from skiplist.model.motives import PLAIN, Motive
from skiplist.model.results import Cover, Outcome, Record, Run


class Sighting(Struct, frozen=True, gc=False):
    """Results of a test that an entry covers. In a history, most nights say the same."""

    test: str
    """Spelled the same whatever the format of the result."""
    record: Record
    """The slowest of them. The others differ only in time, and not in whether that is too slow."""
    runs: Sequence[Run]
    """One for each result. All have one platform, machine and format, and kind of inventory."""
    outcome: Outcome
    """What the record's outcome means for the entry."""
    is_whole: bool = True
    """The pattern is the test's whole name."""
    is_exact: bool = False
    """The pattern can mean this test and no other."""
    twin: str = ""
    """Another file that it may as well be from."""
    is_longer_name: bool = False
    """Its id only starts with the pattern. It is here because it has failed."""


class Setting(Struct, frozen=True):
    """What is the same for all the entries of a check."""

    has_platforms: bool = False
    """Whether platforms are configured. If not, a run's may be a guess from its machine."""
    labels: frozenset[str] = frozenset()
    """The platforms that the user has named."""
    platforms_of: dict[str, set[str]] = {}
    """For each system that an entry names: the platforms that are known to run it."""
    history_outgrew_window: bool = False
    outdated: frozenset[Run] = frozenset()
    """The recorded runs that are over a window older than the last commit."""


class Evidence(Struct):
    entry: Entry
    platforms: tuple[str, ...]
    """Those that it applies to."""
    doubt: str = ""
    """What stands in the way of removing it, whatever the results."""
    is_draft: bool = False
    setting: Setting = Setting()
    motive: Motive = PLAIN
    borrowers: Sequence[Entry] = ()
    """The entries that take their reason from its comment."""
    siblings: tuple[str, ...] = ()
    """For a common list with no configuration: the platforms that the lists beside it name."""
    own_machine: str = ""
    """With no platforms or labels: the machine that its list is named for, among its siblings."""
    versions: str = ""
    """The range that its list is for."""
    is_anywhere: bool = False
    """Its tests may be in any file."""
    may_be_marker: bool = False
    sightings: list[Sighting] = []
    inventories: list[Run] = []
    """The inventories of its file."""
    troubles: list[tuple[Run, Record]] = []
    """Its file failing to collect, or being skipped whole."""
    rivals: Sequence[str] = ()
    """The files in the results that fit its key, if several do."""
    defined: dict[str, str] = {}
    """The tests that it covers in the source of a plain file, by ``Sighting.test``."""
    files: dict[str, bool] = {}
    """For a folder: those in it that may have tests, and whether they surely do."""
    marker: str = ""
    """A marker in its file that it matches."""
    unlisted: list[str] = []
    """Tests on disk that it may cover, and that the listings of its file lack."""
    no_device: dict[tuple[Run, str], str] = {}
    """By a run and a platform: the device that its generated tests lack."""
    date: Date | None = None
    issue_edited: float = 0
    """When the skip issue that it is in was last edited on GitHub."""
    digest: str = ""
    """What a recorded run knows it by."""
    covers: list[tuple[Run, Cover]] = []
    """For a site: what each experiment found, the latest last."""

    @property
    def is_strict_xfail(self) -> bool:
        """The suite's settings may make an xfail strict, which an unexpected pass then shows."""
        site = self.entry._site
        if site and site.expects_failure and not site.is_loose:
            return True
        return any(sighting.record.unexpected_pass for sighting in self.sightings)

    def is_whole_in(self, run: Run) -> bool:
        """Whether a run still has all that it said of this entry's tests."""
        return run.recorded_for is None or self.digest in run.recorded_for


def meaning(record: Record, action: str) -> Outcome:
    """What a result means for a list of skips, or of expected failures."""
    if record.caveat == "teardown":
        return "error"
    if action != "xfail":
        return record.outcome
    if record.outcome == "xpassed" or record.unexpected_pass:
        return "passed"
    return "failed" if record.outcome == "xfailed" else record.outcome
