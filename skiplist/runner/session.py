"""The pytest plugin at work, once ``--skiplist`` has switched it on."""

import os
from collections.abc import Sequence
from functools import cache
from os.path import exists
from typing import Any

import pytest

from skiplist.errors import ConfigError, SkipListError
from skiplist.formats import GITHUB
from skiplist.matching.kinds.base import Rule
from skiplist.model.entries import Entry
from skiplist.model.ids import file_of
from skiplist.model.versions import split_label
from skiplist.project.layers import mistyped
from skiplist.project.list_matcher import ListMatcher
from skiplist.project.lists import SkipList
from skiplist.project.loading import load, names_project
from skiplist.project.placement import Placer, depends_on_platform, on_platform
from skiplist.project.project import Project
from skiplist.project.selection import project_of
from skiplist.runner.items import covered, from_root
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
            f"{shown(skips.path)}:{part.line}: not applied, as it {part.cause}"
            for skips in layers
            for part in skips.unread
        ]
        self.notes += sorted(
            {
                f"{shown(e.file)}: {e.key!r} is not applied, as it is no test file"
                for e in typos
            }
        )
        self.unsure: set[Entry] = set()
        """Those that may be for other platforms."""
        for skips, found in layers.items():
            place = Placer(skips, [self.platform or ""], assume=True)
            doubts = {e: place(e).doubt for e in found if e.guard or e.platforms}
            self.unsure.update(filter(doubts.get, doubts))
            others = sum(bool(e.platforms) for e in skips.entries) - sum(
                bool(e.platforms) for e in found
            )
            if others and not self.platform:
                self.notes.append(
                    f"{shown(skips.path)}: not applied without --skiplist-platform: "
                    f"{count(others, 'entry')} for some platforms only"
                )
            start = f"{shown(skips.path)}: an entry is applied though"
            self.notes += [
                f"{start} {doubt}" for doubt in dict.fromkeys(doubts.values()) if doubt
            ]
        self.matcher = ListMatcher(layers, entries, config.rootpath)
        self.numbers = {rule: number for number, rule in enumerate(self.matcher.rules)}
        self.collected: list[pytest.Item] = []
        self.modules: list[pytest.Collector] = []
        self.broken: set[str] = set()
        """The files that failed to collect, or were skipped whole."""
        # By number, so that xdist workers can send them.
        self.matched: set[int] = set()
        self.in_play: set[int] = set()
        self.tests = 0
        self._shown = cache(shown)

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

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.modules.append(collector)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.broken.add(file_of(report.nodeid))

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.collected.append(item)

    # Last, so as to see the markers that other plugins add, as -k does.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        rules = covered(self.matcher, dict.fromkeys([*self.collected, *items]))
        self.matched.update(self.numbers[x] for own in rules.values() for x in own)
        kept, dropped = [], []
        markers: dict[Rule, pytest.MarkDecorator] = {}
        for item in items:
            # A skip decides, rather than an expected failure.
            rule = min(rules[item], key=self.matcher.action) if item in rules else None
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
        self.in_play = self._in_play()
        if (output := getattr(self.config, "workeroutput", None)) is not None:
            output["skiplist"] = sorted(self.matched), sorted(self.in_play), self.tests

    def _in_play(self) -> set[int]:
        """The entries of the files that were collected whole, and those that name no file."""
        if self.config.getoption("lf", False):
            return set()
        start = self.config.invocation_params.dir
        picked = {
            os.path.realpath(start / file_of(x)) for x in self.config.args if "::" in x
        }
        files = {
            fit.file
            for module in self.modules
            if module.nodeid not in self.broken
            and os.path.realpath(module.path) not in picked
            for fit in self.matcher.fits(
                from_root(module.nodeid, module), str(module.path)
            )
        }
        return {
            n
            for r, n in self.numbers.items()
            if r.file in files or not (r.file or picked)
        }

    def _idle(self) -> list[Rule]:
        return [self.matcher.rules[n] for n in sorted(self.in_play - self.matched)]

    def _offending(self) -> list[Rule]:
        idle = self._idle() if self.config.getoption("skiplist_strict") else []
        return [rule for rule in idle if rule.file and rule.entry not in self.unsure]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        is_well = session.exitstatus in (
            pytest.ExitCode.OK,
            pytest.ExitCode.NO_TESTS_COLLECTED,
        )
        if is_well and not hasattr(self.config, "workeroutput") and self._offending():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _marker(self, rule: Rule) -> pytest.MarkDecorator:
        entry = rule.entry
        reason = " ".join(entry.reason.split()) or "in the skip list"
        reason += f" ({self._shown(entry.file)}:{entry.line})"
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
        offending = self._offending()
        idle = [rule.entry for rule in dict.fromkeys([*offending, *self._idle()])]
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
        if offending:
            cause = (
                f"{count(len(offending), 'entry')} of files that were collected whole"
            )
            write(
                f"--skiplist-strict fails the run for {cause}; correct or remove them",
                red=True,
            )
