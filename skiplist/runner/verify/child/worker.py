"""The pytest plugin that runs the planned tests for ``verify`` and reports on them.

It is copied into environments that lack skiplist, and sent to other hosts, so it
needs only Python 3.8 and pytest 7. There it is imported early: PYTEST_DONT_REWRITE.
"""

from __future__ import annotations

import importlib
import io
import json
import os
import re
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any, Protocol

import pytest
from _pytest.mark import KeywordMatcher

FOLDER_VARIABLE = "SKIPLIST_WORKER_FOLDER"
MAX_OUTPUT = 100 << 20
TOO_LOUD = f"it printed over {MAX_OUTPUT >> 20} MiB"
_PLAN_WAIT = 600
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND
NOT_RUN = "its body never ran"
# What Python, unittest, pytest 8 and pytest 7 warn of when a test only hands its body back.
# The call of a mock is no body.
_HANDED_BACK = re.compile(
    r"coroutine '(?!AsyncMock).*' was never awaited"
    r"|It is deprecated to return a value .*from a test case"
    r"|(Test functions should return|Expected) None, but .* returned "
    r"(<class ')?(<?function|<?(bound )?method|functools\.partial|<?coroutine|<?generator)",
    re.IGNORECASE,
)

# Options of the suite that would end the run early, hide tests, wait for a person, or
# print all output once more.
_OVERRIDES = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "lf": False,
    "stepwise": False,
    "stepwise_skip": False,
    "looponfail": False,
    "usepdb": False,
    "trace": False,
    "showcapture": "no",
}


def keywords(item: pytest.Item) -> tuple[str, ...]:
    """The names that ``-k`` matches for a test, besides the parts of its node id."""
    return beyond_id(_matched_names(item), item.nodeid)


def beyond_id(names: Iterable[str], test: str) -> tuple[str, ...]:
    """The names that are not parts of a test's id."""
    path, _, rest = test.partition("::")
    scopes, bracket, parameters = rest.partition("[")
    *classes, name = scopes.split("::")
    parts = {*path.split("/"), *classes, name + bracket + parameters}
    return tuple(sorted(set(names) - parts))


def _matched_names(item: pytest.Item) -> Iterable[str]:
    return KeywordMatcher.from_item(item)._names


class Link(Protocol):
    """The way to the supervisor."""

    def send(self, event: dict[str, Any]) -> None: ...

    def receive(self) -> Any: ...


class FileLink:
    """A link through files, which no stray child can hold open as it can a pipe."""

    def __init__(self, name: str) -> None:
        self.folder = Path(os.environ[FOLDER_VARIABLE])
        self._plan = self.folder / f"{name}.plan"
        self._events = os.open(self.folder / f"{name}.events", _APPEND)
        # Held here because tests patch modules.
        self._encode = json.JSONEncoder().encode
        self._write = os.write

    def settings(self) -> Any:
        return json.loads((self.folder / "settings.json").read_bytes())

    def send(self, event: dict[str, Any]) -> None:
        self._write(self._events, self._encode(event).encode() + b"\n")

    def has_answer(self) -> bool:
        return self._plan.exists()

    def receive(self) -> Any:
        deadline = time.monotonic() + _PLAN_WAIT
        while not self.has_answer() and time.monotonic() < deadline:
            time.sleep(0.005)
        return json.loads(self._plan.read_bytes())


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """Start at the earliest hook, so as to see a ``conftest.py`` fail."""
    if remote := sys.modules.get("skiplist_remote"):
        pluginmanager.register(remote.link, "skiplist_link")
        reporter = Reporter(remote.link, remote.link.settings, local=False)
    else:
        link = FileLink(str(os.getpid()))
        reporter = Reporter(link, link.settings(), local=True)
    pluginmanager.register(reporter, "skiplist_reporter")


class Reporter:
    """Tells the supervisor what this process collects and runs."""

    def __init__(self, link: Link, settings: dict[str, Any], local: bool) -> None:
        self._link = link
        self._settings = settings
        self._getpid = os.getpid
        self._clock = time.perf_counter
        self._pid = os.getpid()
        self._folder = os.getcwd()
        self._paths: dict[Path, str] = {}
        self._local = local
        # By `id`: an item hashes by its node id, which conftests and xdist rewrite.
        self._collected: dict[int, tuple[pytest.Item, str]] = {}
        self._indexes: dict[int, int] = {}
        self._reports: list[pytest.TestReport] = []
        self._attempts = 0
        self._not_run = ""
        self._server: Any = None
        if sources := settings["sources"]:
            self._server = importlib.import_module("skiplist_serving").Server(sources)
        self._send("hello", pid=self._pid if local else None)

    def _send(self, event: str, **fields: object) -> None:
        # A fork of a test may fall back into pytest and run on.
        if self._getpid() == self._pid:
            self._link.send({"event": event, **fields})

    def _relative(self, path: Path) -> str:
        """A path in a form that means the same on the supervisor's host."""
        if path not in self._paths:
            try:
                self._paths[path] = Path(os.path.relpath(path, self._folder)).as_posix()
            except ValueError:  # on another drive
                self._paths[path] = path.as_posix()
        return self._paths[path]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        error = _raised((yield))
        if error and not isinstance(error, pytest.UsageError):
            self._send("broken", message=_describe(error.__cause__ or error))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        vars(config.option).update(_OVERRIDES)
        # Running a few tests would always miss the suite's --cov-fail-under.
        for options in (config.option, config.known_args_namespace):
            options.cov_fail_under = 0
        result = yield
        self._send(
            "end", status=1 if _raised(result) else int(result.get_result() or 0)
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        # Not `-o cache_dir`, which a suite that turns the cache off may reject.
        if cache := getattr(session.config, "cache", None):
            folder = tempfile.mkdtemp(dir=os.environ.get(FOLDER_VARIABLE))
            cache._cachedir = Path(folder)
            session.config.add_cleanup(lambda: shutil.rmtree(folder, True))

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_pass_over_file(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        is_helper = (
            self._settings["is_found"]
            and isinstance(collector, pytest.Module)
            and collector.path.name != "__init__.py"
            and not self._server.is_test_file(collector)
        )
        if is_helper or self._relative(collector.path) in self._settings["fatal_files"]:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, Any, None]:
        path = self._relative(collector.path)
        if isinstance(collector, pytest.File):
            self._send("collecting", path=path)
        result = yield
        if error := _raised(result):
            self._send("broken", path=path, message=_describe(error))
        elif not (report := result.get_result()).passed:
            outcome = "skipped" if report.skipped else "collect-error"
            self._send("broken", path=path, outcome=outcome, message=_message(report))

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected[id(item)] = item, _name(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        self._send("collecting", path=None)
        # Keywords are read afterwards, since `-k` sees markers that a conftest adds.
        error = _raised((yield)) or self._wrong_host()
        if error:
            if isinstance(error, pytest.UsageError):
                self._send("rejected", message=str(error))
            else:
                self._send("broken", message=_describe(error))
            items.clear()
            return
        running = {id(x): self._collected.get(id(x), (x, _name(x))) for x in items}
        every = {**running, **self._collected}
        self._indexes = {key: index for index, key in enumerate(every)}
        self._send(
            "inventory",
            tests=[
                (
                    self._relative(item.path),
                    name,
                    list(_matched_names(item)),
                    key in running,
                    "" if _name(item) == name else _name(item),
                    self._server and self._server.traits(item),
                )
                for key, (item, name) in every.items()
            ],
            whole=not any("::" in str(argument) for argument in config.args),
            all_files=not config.option.file_or_dir,
            version=_torch_version(),
            served=sorted(self._server.served) if self._server else [],
        )
        planned = set(self._link.receive())
        items[:] = [item for item in items if self._indexes[id(item)] in planned]

    def _wrong_host(self) -> pytest.UsageError | None:
        if (when := self._settings["when"]) and not self._local:
            from packaging.markers import Marker

            if not Marker(when).evaluate():
                return pytest.UsageError(f"`when: {when}` is false on the other host")
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, Any, None]:
        self._reports, self._attempts, self._not_run = [], 0, ""
        self._send("start", index=self._indexes[id(item)])
        start = self._clock()
        error = _raised((yield))
        self._send(
            "result",
            reports=[
                (str(r.when), str(r.outcome), _message(r), _xfail(r))
                for r in self._reports
                if r.when == "call" or not r.passed
            ],
            attempts=self._attempts,
            not_run=self._not_run,
            is_last=nextitem is None or nextitem.parent is not item.parent,
            error=_describe(error) if error else "",
            seconds=round(self._clock() - start, 4),
            version=_torch_version(),
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self._attempts += 1
        _cap(sys.stdout)
        _cap(sys.stderr)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        """Listen for the warnings of a body that never ran, even if the suite silences them."""
        show = warnings.showwarning

        def listen(message: Warning | str, *more: Any) -> None:
            if _HANDED_BACK.match(str(message)):
                self._not_run = self._not_run or _first_line(f"{NOT_RUN}: {message}")
            show(message, *more)

        warnings.filterwarnings("always", _HANDED_BACK.pattern)
        own, warnings.showwarning = warnings.filters[0], listen  # type: ignore[assignment]
        yield
        if warnings.showwarning is listen:
            warnings.showwarning = show
        if own in warnings.filters:
            warnings.filters.remove(own)  # type: ignore[attr-defined]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_logreport(
        self, report: pytest.TestReport
    ) -> Generator[None, Any, None]:
        self._reports.append(report)
        yield from self._uncounted()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collectreport(self) -> Generator[None, Any, None]:
        yield from self._uncounted()

    def _uncounted(self) -> Generator[None, Any, None]:
        """Keep a failure out of the exit status, where it would hide any other cause."""
        failed = self._session.testsfailed
        yield
        self._session.testsfailed = failed


def _cap(stream: Any) -> None:
    """Limit what ``--capture=sys`` holds in memory, where the supervisor cannot see it."""
    buffer = getattr(stream, "buffer", None)
    if isinstance(buffer, io.BytesIO):

        def write(text: str) -> Any:
            if buffer.tell() > MAX_OUTPUT:
                buffer.seek(0)
                buffer.truncate()
                pytest.fail(TOO_LOUD)
            return type(stream).write(stream, text)

        stream.write = write


def _name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2] or item.name


def _xfail(report: pytest.TestReport) -> str | None:
    return _first_line(str(report.wasxfail)) if hasattr(report, "wasxfail") else None


def _raised(result: Any) -> BaseException | None:
    """What the hooks inside a wrapper raised."""
    return result.excinfo[1] if result.excinfo else None


def _torch_version() -> str:
    return str(getattr(sys.modules.get("torch"), "__version__", ""))


def _message(report: pytest.TestReport | pytest.CollectReport) -> str:
    """The exception line of a failure, or the reason for a skip."""
    detail = report.longrepr
    if isinstance(detail, tuple):
        text = re.sub("^Skipped: ", "", detail[2])
    elif crash := getattr(detail, "reprcrash", None):
        text = crash.message
    else:
        text = str(detail or "")
        marked = re.findall(r"^E {3}(\S.*)|^E +(fixture .*)", text, re.MULTILINE)
        text = "".join(marked[-1]) if marked else text
    return _first_line(text)


def _describe(error: BaseException) -> str:
    return _first_line(f"{type(error).__name__}: {error}").rstrip(": ")


def _first_line(text: str) -> str:
    line = re.sub(r"\x1b\[[\d;]*m", "", text).strip().partition("\n")[0][:500]
    return line.encode(errors="backslashreplace").decode()  # lone surrogates
