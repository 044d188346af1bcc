"""The tests that each site may change, and the rounds in which to put sites back."""

from collections import defaultdict
from collections.abc import Mapping

from skiplist.model.ids import stems
from skiplist.model.sites import Origin, Site, words
from skiplist.runner.verify.events import Traits

Reach = dict[str, set[str]]


def reach_of(sites: Mapping[str, Site], tests: Mapping[str, Traits]) -> Reach:
    index: dict[str, list[str]] = defaultdict(list)
    for test, traits in tests.items():
        for key in _keys(test, traits.origin).union(traits.tags):
            index[key].append(test)
    found = {}
    for digest, site in sites.items():
        if site.form == "mark":
            found[digest] = set(index[digest])
            continue
        own = words(site.operator).split("_") if site.form == "row" else site.scope[-1:]
        likely = min((index[key] for key in own if key), key=len, default=tests)
        found[digest] = {
            x for x in likely if site.may_reach(x.partition("::")[2], tests[x].origin)
        }
    return found


def _keys(test: str, origin: Origin) -> set[str]:
    """Every word or name by which a site might reach a test."""
    keys = set(stems(origin.name))
    for qualified in (*origin.functions, *origin.classes):
        keys.update(qualified.split("."))
    return keys.union(words(test.partition("::")[2]).split("_"))


def rounds(reach: Reach) -> list[list[str]]:
    """Groups of sites that share no test. The widest are placed first, to get few groups."""
    groups: list[tuple[list[str], set[str]]] = []
    for digest in sorted(filter(reach.get, reach), key=lambda x: -len(reach[x])):
        group = next((x for x in groups if x[1].isdisjoint(reach[digest])), None)
        if group is None:
            groups.append(group := ([], set()))
        group[0].append(digest)
        group[1].update(reach[digest])
    return [sites for sites, _ in groups]
