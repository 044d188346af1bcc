"""The evidence for sites in test code: from experiments, and the little in ordinary runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from skiplist.judging.evidence import Evidence, Sighting, meaning
from skiplist.judging.outages import Outages
from skiplist.matching.kinds.base import Rule
from skiplist.model.ids import split
from skiplist.model.results import FAILURES, Record, Run
from skiplist.project.importers import Importers
from skiplist.project.list_matcher import ListMatcher

_LEFT_OUT = "it was left out of the run, as by -m or -k"


def spelled(test: str, own_file: str) -> str:
    """As ``Sighting.test`` has it for a result in an ordinary run."""
    if not test.startswith(f"{own_file}::"):
        return test
    scope, name = split(test)
    return ".".join((*scope.split("::")[1:], name))


def sift_ordinary(matcher: ListMatcher, found: dict[Rule, Evidence]) -> None:
    """With a site in force, only an unconditional expected failure shows how its test does."""
    importers = cache(lambda: Importers(matcher.lists[-1].project))
    for rule, evidence in found.items():
        site, path = rule.entry._site, rule.entry.file
        assert site
        if not site.shows_in_results:
            evidence.sightings = []
        for index, seen in enumerate(evidence.sightings):
            outcome, doubt = meaning(seen.record, "xfail"), ""
            if seen.record.outcome == "passed" and outcome == "passed":
                doubt = "it passed, but the results do not show that as unexpected"
            elif outcome == "passed" and (
                importers().holders(path, site.top) != {site.top}
                or importers().user(path, site, lambda _: False)
            ):
                doubt = f"it passed, but other tests may be made from {site.top}"
            record = replace(seen.record, message=doubt) if doubt else seen.record
            evidence.sightings[index] = replace(
                seen, record=record, outcome="collected" if doubt else outcome
            )


def add_experiments(
    matcher: ListMatcher, found: dict[Rule, Evidence], runs: Sequence[Run]
) -> None:
    by_digest = defaultdict(list)
    for rule in found:
        by_digest[matcher.digest(rule)].append(rule)
    outages = Outages(matcher, runs, [run.records for run in runs])
    for run in sorted(runs, key=lambda run: run.time or 0):
        by_test = defaultdict(list)
        for record in run.records:
            by_test[record.test].append(record)
        for digest, cover in (run.sites or {}).items():
            for rule in by_digest.get(digest, ()):
                evidence = found[rule]
                if not any(x.platform == run.platform for x, _ in evidence.covers):
                    evidence.sightings = list(
                        _beside_experiment(evidence, run.platform)
                    )
                evidence.covers.append((run, cover))
                evidence.sightings += (
                    Sighting(
                        spelled(test, cover.file), x, [run], x.outcome, is_exact=True
                    )
                    for test in cover.tests
                    for x in by_test.get(test)
                    or [Record(test, "collected", None, _LEFT_OUT)]
                )
                if device := outages.missed_by(run, rule, cover):
                    evidence.no_device[run, run.platform] = device


def _beside_experiment(evidence: Evidence, platform: str) -> Iterator[Sighting]:
    """An experiment knows which tests a site covers, where names were only a guess."""
    for seen in evidence.sightings:
        is_telling = seen.outcome == "passed" or seen.outcome in FAILURES
        if is_telling or seen.runs[0].platform != platform:
            yield seen
