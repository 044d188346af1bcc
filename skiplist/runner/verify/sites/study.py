"""Verifying sites: the experiment in each file that imports them, and then confirmation."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

from skiplist.judging.ruling import Ruling
from skiplist.model.results import Cover
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.project import Project
from skiplist.results.readers.saved import Writer
from skiplist.runner.verify.plan import Plan
from skiplist.runner.verify.rounds import Settings
from skiplist.runner.verify.sites.confirmation import SiteTracer
from skiplist.runner.verify.sites.experiment import Experiment
from skiplist.runner.verify.sites.suite import Suite
from skiplist.runner.verify.sites.variants import Variants
from skiplist.runner.verify.supervisor import Job, Supervisor
from skiplist.runner.verify.trial import Trial

_NOT_SERVED = "pytest did not import it from there; add the tests that do to the code"


class Study:
    """``weigh`` gives the rulings that some lists would get from what is saved so far."""

    def __init__(
        self,
        project: Project,
        plan: Plan,
        settings: Settings,
        supervise: Callable[[Job, Writer], Supervisor],
        weigh: Callable[[Writer, list[SkipList]], list[Ruling]],
    ) -> None:
        self._suite, self._plan, self._settings = Suite(project), plan, settings
        self._supervise, self._weigh = supervise, weigh

    def run(self, matcher: ListMatcher, start: Callable[..., Writer]) -> None:
        """Each group of files is saved as a run of its own, which holds if a later one is cut."""
        plan, settings = self._plan, self._settings
        due = [rule for rule in matcher.rules if rule.entry._site]
        modules = {rule.entry.key: matcher.list_of[rule] for rule in due}

        def imported(job: Job) -> list[Path]:
            unsaved = Writer(io.BytesIO(), "", "", "", False)
            sources = {key: skips._document.data for key, skips in modules.items()}
            trial = (
                self._supervise(job, unsaved)
                .serving(sources)
                .run(Trial(lambda test: False))
            )
            return [modules[key].path for key in trial.served]

        self._suite.look_closer([skips.path for skips in modules.values()], imported)
        for rules, jobs in self._suite.groups(due):
            writer, variants = start(lifted=True), Variants(matcher, rules)
            supervisors = [self._supervise(job, writer) for job in jobs]
            experiments = [Experiment(x, plan, settings, variants) for x in supervisors]
            for experiment in experiments:
                experiment.run()
            covers = self._covers(variants, experiments)
            writer.sites(covers)
            if settings.confirm:
                own = (
                    x for x in experiments if x.sites and x.supervisor.catalogue.tests
                )
                tracers = [SiteTracer(x, plan, settings, variants, covers) for x in own]
                self._confirm(writer, variants, tracers)
            writer.finish()

    def _covers(
        self, variants: Variants, experiments: Sequence[Experiment]
    ) -> dict[str, Cover]:
        broken = {x.supervisor.job.path: x.broken for x in experiments if x.broken}
        served = {digest for x in experiments for digest in x.sites}
        covers = {}
        for digest, rule in variants.rules.items():
            tests = (test for x in experiments for test in x.covered.get(digest, ()))
            doubt = (
                variants.refusals.get(digest)
                or next(
                    (x.doubts[digest] for x in experiments if digest in x.doubts), ""
                )
                or self._suite.unseen(rule.entry, broken)
                or _NOT_SERVED * (digest not in served)
            )
            own = (x.supervisor.catalogue.spell(rule.entry.key) for x in experiments)
            covers[digest] = Cover(next(own, ""), tuple(dict.fromkeys(tests)), doubt)
        return covers

    def _confirm(
        self, writer: Writer, variants: Variants, tracers: list[SiteTracer]
    ) -> None:
        """Run the files whole without the sites that passed, then without those that will go."""
        digests = {rule.entry: digest for digest, rule in variants.rules.items()}

        rulings = self._weigh(writer, variants.lists)
        for is_lifted in (self._has_passed, _is_stale):
            while True:
                own = (x for x in rulings if x.entry in digests)
                sites = {digests[x.entry] for x in own if is_lifted(x)}
                if not any(tracer.objects_to(sites) for tracer in tracers):
                    break
                # Once a site has to stay, the other files that import it have other bytes too.
                rulings = self._weigh(writer, variants.lists)

    def _has_passed(self, ruling: Ruling) -> bool:
        return ruling.standings[self._plan.platform].state == "passed"


def _is_stale(ruling: Ruling) -> bool:
    return ruling.verdict == "stale"
