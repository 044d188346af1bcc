"""A site in test code, as far as names show its tests. Only ``verify`` finds them all."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from skiplist.matching.kinds.base import Kind, Place, Rule
from skiplist.model import devices
from skiplist.model.ids import stems
from skiplist.model.sites import Origin


class Sites(Kind):
    def __init__(self, rules: list[Rule]) -> None:
        super().__init__(rules)
        self._by_name: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            assert rule.entry._site
            self._by_name["".join(rule.entry._site.scope[-1:])].append(rule)

    @cached_property
    def _telling(self) -> Kind:
        return Sites(
            [x for x in self.rules if x.entry._site and x.entry._site.shows_in_results]
        )

    def having(self, place: Place, words: Sequence[str]) -> Iterable[int]:
        """Results are of no use to the other sites."""
        return Kind.having(self._telling, place, words) if self._telling.rules else ()

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        bare, _, parameter = name.removesuffix("]").partition("[")
        classes = [devices.template_of(x) for x in place.classes]
        owners = [".".join(classes[: n + 1]) for n in range(len(classes))]
        # PyTorch makes TestOpsCPU::test_add_sin_cpu of TestOps::test_add.
        is_made = classes != list(place.classes)
        templates = stems(bare)[:-1] if is_made else []
        found = {}
        for key in filter(self._by_name.get, (bare, *templates, *classes, "")):
            origin = Origin(key if key in templates else bare, (), owners)
            for rule in self._by_name[key]:
                site = rule.entry._site
                assert site
                if site.scope and not site.is_on(origin):
                    continue
                if site.form == "row":
                    is_hit = bool(site.operator) and site.may_reach(name, origin)
                else:
                    is_hit = site.form != "mark" or "" != parameter == site.parameter
                if is_hit and (site.scope or site.form == "row"):
                    found[rule] = key == name or site.form == "mark"
        return found
