"""Giving each entry the results of its tests, with those that are alike as one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from skiplist.judging.evidence import Evidence, Sighting, meaning
from skiplist.matching.keyfiles import Fit
from skiplist.matching.kinds.base import Rule
from skiplist.matching.matcher import View
from skiplist.model.ids import split
from skiplist.model.results import FAILURES, Record, Run
from skiplist.model.versions import may_be_within
from skiplist.project.list_matcher import ListMatcher


def alike(
    runs: Sequence[Run], records: Sequence[Sequence[Record]], slow: float
) -> Iterator[tuple[Record, list[Run]]]:
    """Each different thing that was said of a test, with the runs that said it."""
    by_kind: dict[object, dict[object, list[Any]]] = defaultdict(dict)
    for run, own in zip(runs, records, strict=True):
        # The scopes and the root tell which of two files a result is from.
        machine, scopes = run.environment.get("platform_machine"), frozenset(run.scopes)
        where = run.platform, machine, run.system
        said = by_kind[where, run.format, run.inventory, run.root, scopes]
        for r in own:
            seconds = r.seconds or 0
            key = (
                r.test,
                r.outcome,
                r.message,
                r.keywords,
                r.unexpected_pass,
                r.caveat,
                seconds > slow,
            )
            if (known := said.get(key)) is None:
                said[key] = [r, [run], seconds]
                continue
            known[1].append(run)
            if seconds > known[2]:
                known[0], known[2] = r, seconds
    return ((r, own) for said in by_kind.values() for r, own, _ in said.values())


def add(
    matcher: ListMatcher,
    found: dict[Rule, Evidence],
    said: Sequence[tuple[Record, list[Run]]],
    twin_of: Callable[[Run, Fit], str | None],
    is_skipped: Callable[[Record, Run], bool],
) -> None:
    """``is_skipped`` tells whether any entry covers a test on the platform of a run."""

    @cache
    def setting(
        scope: str, is_test: bool, is_failure: bool, run: Run
    ) -> list[tuple[View, str]]:
        """The rules to try, each with another file that the result may be from."""
        views = matcher.views(scope)
        views = views + matcher.loose_views(scope, not is_failure) if is_test else views
        # A wrapper's tests go by the module that defines them, as that module's own do.
        wrappers = matcher.holders(scope) if run.by_module else ()
        pairs = []
        for view in views:
            fit = view.place.fit
            twin = twin_of(run, fit) if fit else ""
            if twin == "" and wrappers and fit and not fit.holds:
                twin = next(iter(wrappers)).key
            if twin is not None:
                pairs.append((view, twin))
        return pairs

    broken = []
    specs = {rule: skips._spec for rule, skips in matcher.list_of.items()}
    for record, own in said:
        if record.is_file:
            broken += [(record, own)] * (record.outcome != "skipped")
            continue
        scope, name = split(record.test)
        for view, twin in setting(
            scope, name[:4] == "test", record.outcome in FAILURES, own[0]
        ):
            for hit in view.match(name, record.keywords):
                spec = specs[hit.rule]
                if counted := _in_range(own, spec.versions):
                    outcome = meaning(record, spec.action)
                    seen = Sighting(
                        hit.test,
                        record,
                        counted,
                        outcome,
                        hit.is_whole,
                        hit.is_exact,
                        twin,
                    )
                    found[hit.rule].sightings.append(seen)
    if any(rule.may_be_prefix for rule in matcher.rules):
        _add_longer_names(matcher, found, said, is_skipped)
    _add_broken_files(matcher, found, broken)


def _add_longer_names(
    matcher: ListMatcher,
    found: dict[Rule, Evidence],
    said: Sequence[tuple[Record, list[Run]]],
    is_skipped: Callable[[Record, Run], bool],
) -> None:
    """Have ``test_log`` answer for ``test_log1p`` once that fails, as its runner may skip both."""
    failures = [
        (r, runs[0]) for r, runs in said if r.outcome in FAILURES and not r.is_file
    ]
    due = {
        (hit.rule, hit.test): split(record.test)[1]
        for record, run in failures
        for hit in matcher.prefixes_of(record.test)
        if not is_skipped(record, run)
    }
    names = set(due.values())
    for record, runs in said if due else ():
        for hit in (
            matcher.prefixes_of(record.test) if split(record.test)[1] in names else ()
        ):
            own = _in_range(runs, found[hit.rule].versions)
            if own and (hit.rule, hit.test) in due:
                outcome = meaning(record, matcher.action(hit.rule))
                seen = Sighting(
                    hit.test, record, own, outcome, False, is_longer_name=True
                )
                found[hit.rule].sightings.append(seen)


def _in_range(runs: list[Run], span: str) -> list[Run]:
    return [run for run in runs if may_be_within(run.version, span)] if span else runs


def _add_broken_files(
    matcher: ListMatcher,
    found: dict[Rule, Evidence],
    broken: list[tuple[Record, list[Run]]],
) -> None:
    """An entry may skip a whole file because it does not collect. That fails all its tests."""
    for record, runs in broken:
        for rule in matcher.covering(f"{record.test}::"):
            evidence = found[rule]
            if not rule.kind.is_substring and (
                own := _in_range(runs, evidence.versions)
            ):
                for s in {s.test: s for s in evidence.sightings}.values():
                    error = Record(
                        s.record.test,
                        "error",
                        None,
                        f"its file failed to collect: {record.message}",
                    )
                    evidence.sightings.append(
                        replace(s, record=error, runs=own, outcome="error")
                    )
