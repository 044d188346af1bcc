"""A site in test code, as far as names show its tests. Only ``verify`` finds them all."""

from collections import defaultdict

from skiplist.matching.kinds.base import Kind, Place, Rule
from skiplist.model import devices
from skiplist.model.sites import Origin


class Sites(Kind):
    def __init__(self, rules: list[Rule]) -> None:
        self._by_name: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            assert rule.entry._site
            self._by_name["".join(rule.entry._site.scope[-1:])].append(rule)

    def match(
        self, place: Place, always: list[Rule], name: str, extra: tuple[str, ...]
    ) -> dict[Rule, bool]:
        bare, _, parameter = name.removesuffix("]").partition("[")
        classes = [devices.template_of(x) for x in place.classes]
        owners = [".".join(classes[: n + 1]) for n in range(len(classes))]
        # PyTorch makes TestOpsCPU::test_add_sin_cpu of TestOps::test_add.
        is_made = classes != list(place.classes)
        stems = [bare[:n] for n, x in enumerate(bare) if x == "_" and is_made]
        found = {}
        for key in (bare, *stems, *classes, ""):
            origin = Origin(key if key in stems else bare, (), owners)
            for rule in self._by_name.get(key, ()):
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
