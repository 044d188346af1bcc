"""Rules about whether an entry's passes answer why it is there."""

from collections.abc import Callable, Collection
from functools import lru_cache

from msgspec import Struct

from skiplist.judging.evidence import Evidence
from skiplist.judging.policy import Policy
from skiplist.model import devices
from skiplist.model.machines import words_of
from skiplist.model.motives import Quote
from skiplist.wording import some

_DEVICE_WORDS = frozenset(
    {*devices.KNOWN, "gpu", "on", "for", "with", "only", "the", "a", "an"}
)


@lru_cache(maxsize=1024)
def _is_kind_of_device(place: str) -> bool:
    return _DEVICE_WORDS.issuperset(words_of(place))


class Support(Struct):
    """Where the tests of an entry are proven."""

    evidence: Evidence
    policy: Policy
    platforms: Collection[str]
    systems: Collection[str]
    tests: Collection[str]

    @property
    def is_placed(self) -> bool:
        """Whether the user has said where the suite runs."""
        return self.evidence.setting.has_platforms or bool(self.policy.require)

    @property
    def named_platforms(self) -> list[str]:
        """Those of its platforms that its reason names."""
        named = (quote.name for quote in self.evidence.motive.platforms)
        return [platform for platform in named if platform in self.platforms]

    @property
    def places(self) -> tuple[Quote, ...]:
        """The places that it names, but for a kind of device where its tests' ids settle that.

        ``test_add_xpu_float32`` runs on an XPU wherever it runs. Its reason may compare
        that with "the CPU" or "CUDA", and does not wait for either.
        """
        places = self.evidence.motive.places
        others = tuple(x for x in places if not _is_kind_of_device(x.name))
        if others != places and all(map(devices.is_made_for_accelerator, self.tests)):
            return others
        return places


Rule = Callable[[Support], str]


def names_a_system(support: Support) -> str:
    for quote in support.evidence.motive.systems:
        if quote.name not in support.systems:
            return f"{quote}, and no result is known to be from {quote.name}"
    return ""


def names_a_platform(support: Support) -> str:
    evidence = support.evidence
    for quote in evidence.motive.platforms:
        if quote.name in evidence.platforms and quote.name not in support.platforms:
            return f"{quote}, and it has no pass there"
    return ""


def has_a_condition(support: Support) -> str:
    site = support.evidence.entry._site
    if not (site and site.condition) or support.is_placed:
        return ""
    return f"{site.condition}, and may be needed elsewhere"


def is_common_to_other_platforms(support: Support) -> str:
    if not support.evidence.siblings or support.is_placed or support.named_platforms:
        return ""
    proven = list(map(words_of, support.platforms))
    lacking = [x for x in support.evidence.siblings if words_of(x) not in proven]
    if not lacking:
        return ""
    return f"the lists beside it show that it is also for {some(lacking, 12)}, with no results"


def is_for_one_of_several_machines(support: Support) -> str:
    machine = support.evidence.own_machine
    if not machine or support.is_placed:
        return ""
    return f"the lists beside it show that it is for {machine}, and the results have no label"


def names_a_place(support: Support) -> str:
    if support.is_placed or support.named_platforms or not (places := support.places):
        return ""
    return f"{places[0]}, and no pass is known to be from there"


def is_unread(support: Support) -> str:
    """A strict xfail failed wherever the suite was green, so it is for no one place."""
    evidence = support.evidence
    if not evidence.motive.unread or support.is_placed or evidence.is_strict_xfail:
        return ""
    if not evidence.setting.labels.isdisjoint(support.platforms):
        return ""
    return f"{evidence.motive.unread}, and may be about another machine"


def taken_on_trust(support: Support) -> Quote | None:
    """Return the place that an entry names, if no pass is known to be from any such place."""
    if not (support.is_placed or support.named_platforms):
        return None  # one with a place would have been held
    site, places = support.evidence.entry._site, support.places
    labels = [set(words_of(platform)) for platform in support.named_platforms]
    if any(label <= set(words_of(place.name)) for place in places for label in labels):
        return None
    if site and site.condition and not places:
        return Quote("its code", " ".join(site.code.split())[:120])
    return places[0] if places else None
