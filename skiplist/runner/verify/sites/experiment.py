"""The experiment in one test file: which of its tests each site covers, and how they do."""

from collections import defaultdict
from functools import cache

from skiplist.judging.sites import spelled
from skiplist.model import devices
from skiplist.model.results import Record
from skiplist.runner.verify.catalogue import Test
from skiplist.runner.verify.plan import Plan
from skiplist.runner.verify.rounds import Rounds, Settings
from skiplist.runner.verify.sites.reach import Reach, reach_of, rounds
from skiplist.runner.verify.sites.variants import Variants
from skiplist.runner.verify.supervisor import Supervisor
from skiplist.runner.verify.trial import Trial
from skiplist.wording import count


class Experiment(Rounds):
    def __init__(
        self, supervisor: Supervisor, plan: Plan, settings: Settings, variants: Variants
    ) -> None:
        super().__init__(supervisor, plan, settings)
        self.supervisor, self._variants = supervisor, variants
        self.sites: list[str] = []
        """Those of the modules that its file imports."""
        self.covered: dict[str, list[str]] = defaultdict(list)
        self.doubts: dict[str, str] = {}
        self.broken = ""
        """Why its file does not collect, as it is on disk."""

    def run(self) -> None:
        variants, file = self._variants, self.supervisor.job.file
        survey = self.supervisor.serving(variants.tagged).run(Trial(lambda test: False))
        if survey.broken:
            self.broken = f"{file} {survey.broken}"
            return
        self.sites = variants.among(survey.served)
        sites = {digest: variants.site(digest) for digest in self.sites}
        reach = reach_of(sites, survey.traits)
        if not any(reach.values()):
            return

        @cache
        def reached() -> set[str]:
            """Lifting a site may also bring new tests."""
            new = {
                test: x
                for test, x in lifted.traits.items()
                if test not in survey.traits
            }
            for digest, tests in reach_of(sites, new).items():
                reach[digest] |= tests
            return set().union(*reach.values())

        def choose(test: Test) -> bool:
            if is_due := test.id in reached() and not self._plan.is_kept(test):
                self._owe(test.id, 1)
            return is_due

        self._settings.on_note(f"lifting {count(len(sites), 'site')} for {file}")
        self._supervisor = self.supervisor.serving(variants.lifting(sites))
        self._supervisor.run(lifted := Trial(choose, self._take))
        if lifted.broken:
            self.doubts = dict.fromkeys(
                sites, f"with its sites lifted, {file} {lifted.broken}"
            )
            return
        groups = rounds(reach)
        for number, group in enumerate(groups, 1):
            note = f"putting back {count(len(group), 'site')}, round {number} of {len(groups)}"
            self._settings.on_note(note)
            self._put_back({digest: reach[digest] for digest in group}, lifted)
        self._plan_repeats()
        self._repeat(lifted)

    def _is_pass(self, record: Record) -> bool:
        return record.outcome == "passed"

    def _put_back(self, reach: Reach, lifted: Trial) -> None:
        site_of = {test: digest for digest, tests in reach.items() for test in tests}

        def has_other_marks(test: str) -> bool:
            before, after = lifted.traits.get(test), back.traits.get(test)
            return not (before and after) or before.marks != after.marks

        def is_telling(test: str) -> bool:
            """A test that is covered, and did not pass, has no more to say."""
            is_settled = has_other_marks(test) and test not in self._passed
            return test in site_of and test in lifted.results and not is_settled

        sources = self._variants.lifting(x for x in self.sites if x not in reach)
        back = Trial(lambda test: is_telling(test.id))
        self.supervisor.serving(sources).run(back)
        if back.broken:
            file = self.supervisor.job.file
            self.doubts |= dict.fromkeys(
                reach, f"with only others lifted, {file} {back.broken}"
            )
            return
        for test, digest in sorted(site_of.items()):
            before, after = lifted.results.get(test), back.results.get(test)
            is_changed = has_other_marks(test) or _said(before) != _said(after)
            if is_changed or self._may_hide(digest, test, lifted):
                self.covered[digest].append(test)
            expects_failure = self._variants.site(digest).expects_failure
            if (
                after
                and after.outcome == "xfailed"
                and expects_failure
                and test in self._passed
            ):
                message = "it passed, and then failed with its site put back"
                self._take(Record(test, "failed", after.seconds, message))

    def _may_hide(self, digest: str, test: str, lifted: Trial) -> bool:
        """A decorator that acts as a test runs shows nothing of one that does not run here."""
        site, record = self._variants.site(digest), lifted.results.get(test)
        if not site.is_opaque or (record and record.outcome != "skipped"):
            return False
        own = devices.named_in([test.partition("::")[2]], devices.KNOWN)
        is_for_another = site.device in devices.KNOWN and own - {site.device}
        return site.is_on(lifted.traits[test].origin) and not is_for_another

    def _plan_repeats(self) -> None:
        """More passes are of use only to a site whose tests have all passed."""
        needs = dict.fromkeys(self._owed, 0)
        for digest, tests in self.covered.items():
            rule, is_hopeful = self._variants.rules[digest], self._sound(tests) == tests
            file = self._catalogue.spell(rule.entry.key)
            for test in filter(self._runs.__contains__, tests):
                name, version = spelled(test, file), self._catalogue.writer.version
                needed = (
                    self._plan.passes_for(rule.entry, name, version)
                    if is_hopeful
                    else 0
                )
                is_over = test in self._unsound and test not in self._owed
                own = 0 if is_over else max(needed, self._settings.repeat)
                needs[test] = max(needs.get(test, 0), own)
        for test, needed in needs.items():
            self._owe(test, needed - self._runs[test])


def _said(record: Record | None) -> tuple[str, str] | None:
    if record is None:
        return None
    return record.outcome, record.message * (record.outcome == "skipped")
