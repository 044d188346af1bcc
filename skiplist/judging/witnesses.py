"""Which tests show that a device was up: those that ran on it, or were generated for it.

A skipped ``test_copy_xpu`` that is written in the source is there on any machine.
"""

from collections.abc import Iterable
from functools import cache

from skiplist.judging.definitions import Definitions
from skiplist.matching.matcher import Matcher
from skiplist.model import devices
from skiplist.model.ids import Scope, parameters, split
from skiplist.model.results import Record

_DID_NOT_RUN = ("collected", "skipped", "error", "collect-error")


class Witnesses:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._known = matcher, frozenset(matcher.devices)
        self._definitions = cache(Definitions)
        self._in_class = cache(self._named_in_class)
        self._made_for = cache(matcher.devices_made_for)
        self.of_classes = cache(self._of_classes)

    def _named_in_class(self, scope: str) -> set[str]:
        return devices.named_in_classes(Scope.parse(scope).classes, self._known)

    def _of_classes(self, scopes: frozenset[str]) -> set[str]:
        """Return the devices that some of these classes were generated for."""
        cpu = {devices.CPU for x in scopes if devices.CPU in self._in_class(x)}
        return cpu.union(*map(self._made_for, scopes))

    def of_tests(self, records: Iterable[Record]) -> set[str]:
        """Return the devices that some of these tests show. Any test for the CPU shows that."""
        ran, idle, shown = list[str](), list[Record](), set[str]()
        for record in (record for record in records if not record.is_file):
            if record.outcome in _DID_NOT_RUN:
                idle.append(record)
            else:
                scope, name = split(record.test)
                ran.append(name)
                shown |= self._in_class(scope)
        shown |= devices.named_in(ran, self._known)
        unsure = devices.named_in((split(x.test)[1] for x in idle), self._known) - shown
        shown |= unsure & {devices.CPU}
        for device in unsure - shown:
            named = (x for x in idle if devices.named_in([split(x.test)[1]], [device]))
            if any(self._is_made_for(record, device) for record in named):
                shown.add(device)
        return shown

    def _is_made_for(self, record: Record, device: str) -> bool:
        """Return whether a test that did not run, and names a device, was generated for it."""
        scope, name = split(record.test)
        if devices.named_in([parameters(name)], [device]):
            # A parameter that is skipped for want of its device is there on any machine.
            is_marked = not {"skip", "skipif"}.isdisjoint(record.keywords)
            return record.outcome == "collected" and not is_marked
        function, source = name.partition("[")[0], self._matcher.source_of(scope)
        if source and source.mentions(function):
            return False
        if devices.has_device_and_type(function):
            return True
        # The tests of an imported class are written in another file.
        classes = Scope.parse(scope).classes
        is_own = source and all(source.mentions(f"class {x}") for x in classes)
        return bool(
            source and is_own and self._definitions(source.path).kind == "generates"
        )
