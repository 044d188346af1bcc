"""Running a test file whole on the very bytes that ``prune`` would write."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from skiplist.model.results import Cover, Record
from skiplist.runner.verify.plan import Plan
from skiplist.runner.verify.rounds import Settings, too_late
from skiplist.runner.verify.sites.experiment import Experiment
from skiplist.runner.verify.sites.variants import Variants
from skiplist.runner.verify.supervisor import Supervisor
from skiplist.runner.verify.tracing import Tracer
from skiplist.runner.verify.trial import OutOfTime


class SiteTracer(Tracer):
    """Its suspects are sites. ``covers`` has their tests in every file."""

    noun = "site"

    def __init__(
        self,
        experiment: Experiment,
        plan: Plan,
        settings: Settings,
        variants: Variants,
        covers: Mapping[str, Cover],
    ) -> None:
        supervisor = experiment.supervisor
        company = plan.company(supervisor.catalogue.tests.values())
        super().__init__(
            supervisor, experiment._is_pass, math.inf, settings.on_note, *company
        )
        self._variants, self._covers, self._sites = variants, covers, experiment.sites
        self._limit = settings.confirm_timeout
        self._sites_of: dict[str, set[str]] = defaultdict(set)
        for digest, tests in experiment.covered.items():
            for test in tests:
                self._sites_of[test].add(digest)

    def objects_to(self, lifted: Collection[str]) -> bool:
        """Whether the file goes wrong without some sites. What that is traced to is saved."""
        suspects = [digest for digest in self._sites if digest in lifted]
        file = self._supervisor.job.file
        if not suspects:
            return False
        if not self.has_run(suspects):
            self._on_note(f"confirming: running {file} whole")
        self._deadline = time.monotonic() + self._limit
        try:
            findings = self.culprits(suspects)
        except OutOfTime:
            late = too_late("", f"running {file} whole", self._limit)
            findings = [x for digest in suspects for x in self._pinned(digest, late)]
        for finding in findings:
            if finding.test in self._covers:
                cover = replace(self._covers[finding.test], doubt=finding.message)
                self._supervisor.catalogue.writer.sites({finding.test: cover})
            else:
                self._supervisor.catalogue.add(finding)
        return bool(findings)

    def _pinned(self, digest: str, finding: Record) -> list[Record]:
        """A finding for each test of a site; or for the site, if it passed only elsewhere."""
        return [
            replace(finding, test=x) for x in self._covers[digest].tests or [digest]
        ]

    def _own(self, suspects: Sequence[str]) -> list[str]:
        """A test that a list skips, or that another site still covers, need not pass."""
        lifted = set(suspects)
        return [
            x
            for x, own in self._sites_of.items()
            if own <= lifted and x in self._company
        ]

    def _supervisor_for(self, suspects: Sequence[str]) -> Supervisor:
        return self._supervisor.serving(self._variants.lifting(suspects))

    def _blame(self, suspect: str, problem: Record) -> list[Record]:
        if problem.test in self._covers[suspect].tests:
            return [self._finding(problem.test, problem)]
        return self._pinned(suspect, self._finding(suspect, problem))
