"""The pytest plugin at work, once ``--skiplist`` has switched it on."""

import os
from collections.abc import Sequence
from os.path import exists
from typing import Any

import pytest

from skiplist.errors import ConfigError, SkipListError
from skiplist.formats import GITHUB
from skiplist.matching.kinds.base import Rule
from skiplist.model.ids import split, ungrouped
from skiplist.model.versions import split_label
from skiplist.project.layers import mistyped
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.loading import load, names_project
from skiplist.project.placement import Placer, depends_on_platform, on_platform
from skiplist.project.project import Project
from skiplist.project.selection import project_of
from skiplist.runner.verify.child.worker import keywords
from skiplist.wording import count, shown

SHOWN = 20
"""How many entries the summary names without -v."""


def activate(config: pytest.Config) -> None:
    try:
        config.pluginmanager.register(Session(config), "skiplist-session")
    except SkipListError as error:
        raise pytest.UsageError(f"skiplist: {error}") from None


class Session:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.mode: str = config.getoption("skiplist_mode")
        label: str = config.getoption("skiplist_platform") or ""
        given, self.version = split_label(label)
        lists, whole_project = self._open(config.getoption("skiplist"))
        platforms = project_of(lists)._platforms
        needs_platform = whole_project or depends_on_platform(lists)
        self.platform: str | None = given
        if given or needs_platform:
            self.platform = platforms.here("--skiplist-platform", given)
        layers = {}
        if self.platform is not None:
            layers = on_platform(lists, self.platform, self.version)
        for skips in layers:
            if skips._shape.guessed and skips.entries:
                cause = "say in skiplist.yaml what this list means; a guess is: "
                raise ConfigError(cause + skips._needed_configuration(), skips.path)
        typos = {entry for skips in layers for entry in mistyped(skips)}
        every = (entry for found in layers.values() for entry in found)
        entries = [e for e in every if not (e.lost or e in typos)]
        self.notes = [
            f"{shown(skips.path)}:{part.line}: not applied, as it takes running the module"
            for skips in layers
            for part in skips.unread
        ]
        self.notes += sorted(
            {
                f"{shown(e.file)}: {e.key!r} is not applied, as it is no test file"
                for e in typos
            }
        )
        for skips, found in layers.items():
            place = Placer(skips, [self.platform or ""], assume=True)
            doubts = {place(entry).doubt: None for entry in found if entry.guard}
            start = f"{shown(skips.path)}: an entry is applied though"
            self.notes += [f"{start} {doubt}" for doubt in doubts if doubt]
        self.matcher = ListMatcher(layers, entries, config.rootpath)
        self.numbers = {rule: number for number, rule in enumerate(self.matcher.rules)}
        self.deselected: list[pytest.Item] = []
        # By number, so that xdist workers can send them.
        self.matched: set[int] = set()
        self.in_play: set[int] = set()
        self.tests = 0

    def _open(self, references: Sequence[str]) -> tuple[list[SkipList], bool]:
        lists: list[SkipList] = []
        whole_project = False
        for reference in references:
            # From where pytest was started, or for `addopts`, from its root.
            folders = (self.config.invocation_params.dir, self.config.rootpath)
            paths = [os.path.join(folder, reference) for folder in folders]
            found = (p for p in paths if exists(p) or exists(p.rpartition(":")[0]))
            path = reference if reference.startswith(GITHUB) else next(found, paths[0])
            if names_project(path):
                project, whole_project = Project.load(path), True
                lists += project.lists.values()
            else:
                lists.append(load(path))
                project = lists[-1].project
            project._refuse_draft()
        return lists, whole_project

    def pytest_sessionstart(self) -> None:
        # record_testsuite_property is a fixture, and does nothing under xdist.
        # PyTorch's conftest writes its XML with a subclass.
        for plugin in self.config.pluginmanager.get_plugins():
            if any(cls.__name__ == "LogXML" for cls in type(plugin).__mro__):
                for name in ("platform", "version"):
                    if value := getattr(self, name):
                        plugin.add_global_property(f"skiplist_{name}", value)

    def pytest_report_header(self) -> str:
        if self.platform is None:
            return "skiplist: this machine is none of the configured platforms"
        on = f" on {self.platform}" if self.platform else ""
        return f"skiplist: {count(len(self.numbers), 'entry')}{on}, mode {self.mode}"

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self.deselected += items

    # Last, so as to see the markers that other plugins add, as -k does.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in self.deselected:
            self._rule(item)
        kept, dropped = [], []
        markers: dict[Rule, pytest.MarkDecorator] = {}
        for item in items:
            rule = self._rule(item)
            self.tests += rule is not None
            if self.mode == ("deselect" if rule else "only"):
                dropped.append(item)
                continue
            kept.append(item)
            if rule and self.mode != "only":
                if rule not in markers:
                    markers[rule] = self._marker(rule)
                item.add_marker(markers[rule], append=False)
        if dropped:
            self.config.hook.pytest_deselected(items=dropped)
            items[:] = kept
        # Tests picked by node id say nothing about the other entries of their file.
        if not any("::" in argument for argument in self.config.args):
            files = self.matcher.files_seen()
            self.in_play = {
                n for r, n in self.numbers.items() if not r.file or r.file in files
            }
        if (output := getattr(self.config, "workeroutput", None)) is not None:
            output["skiplist"] = sorted(self.matched), sorted(self.in_play), self.tests

    def _rule(self, item: pytest.Item) -> Rule | None:
        """The entry that decides for a test: a skip rather than an expected failure."""
        path = str(item.path)
        test = item.nodeid
        test = test if test.endswith(item.name) else ungrouped(test)
        head, _, rest = test.partition("::")
        if not head.endswith(".py"):  # it is outside pytest's root
            test = f"{item.path.name}::{rest}"
        if not self.matcher.views(split(test)[0], path):
            return None
        rules = [hit.rule for hit in self.matcher.match(test, keywords(item), path)]
        self.matched.update(self.numbers[rule] for rule in rules)
        return min(rules, key=self.matcher.action, default=None)

    def _marker(self, rule: Rule) -> pytest.MarkDecorator:
        entry = rule.entry
        reason = " ".join(entry.reason.split()) or "in the skip list"
        reason += f" ({shown(entry.file)}:{entry.line})"
        if "xfail" in (self.mode, self.matcher.action(rule)):
            return pytest.mark.xfail(reason=reason, strict=False)
        return pytest.mark.skip(reason=reason)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if found := getattr(node, "workeroutput", {}).get("skiplist"):
            self.matched.update(found[0])
            self.in_play.update(found[1])
            self.tests = max(self.tests, found[2])

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        rules = self.matcher.rules
        idle = [rules[number].entry for number in sorted(self.in_play - self.matched)]
        if not (idle or self.notes):
            return
        write = terminalreporter.write_line
        terminalreporter.section("skiplist")
        for note in self.notes:
            write(note)
        if idle:
            write(
                f"{count(self.tests, 'test')} listed; {count(len(idle), 'entry')} matched nothing:"
            )
        most = len(idle) if self.config.getoption("verbose") > 0 else SHOWN
        for entry in idle[:most]:
            write(f"  {shown(entry.file)}:{entry.line}: {entry.pattern}")
        if len(idle) > most:
            write(f"  and {len(idle) - most:,} more; -v names them all")
