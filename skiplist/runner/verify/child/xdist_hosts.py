"""The pytest plugin that sets up xdist for ``verify`` and links other hosts to it.

Like ``worker``, it is copied to where skiplist may not be installed.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import re
import threading
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

# Runs on the other host. Its workers get `-p skiplist_xdist_hosts` too, and need none of it.
_INSTALL = """
import os, sys, types
sources, settings, folder = channel.receive()
if folder and os.path.isdir(folder):
    os.chdir(folder)
sys.dont_write_bytecode = True
for name, source in sources.items():
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name, "exec"), vars(module))
remote = sys.modules["skiplist_remote"]
events = channel.gateway.newchannel()
remote.link = remote.ChannelLink(events, settings)
channel.send(events)
"""


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, Any, None]:
    """Let only the command line ask for workers, never the suite's ``addopts``."""
    workers = _Workers()
    if hasattr(config.option, "tx") and not hasattr(config, "workerinput"):
        given = [str(argument) for argument in config.invocation_params.args]
        settings = Path(os.environ["SKIPLIST_WORKER_FOLDER"], "settings.json")
        serial = json.loads(settings.read_bytes())["serial"]
        if any(argument.startswith("--tx") for argument in given):
            if serial:
                config.option.tx = [re.sub(r"^\d+\*", "", config.option.tx[0])]
            config.option.numprocesses = None
            if config.option.dist == "no":
                config.option.dist = "load"
            config.pluginmanager.register(Hosts(config), "skiplist_hosts")
        elif serial or not any(x.startswith(("-n", "--numproc")) for x in given):
            config.option.numprocesses = 0
        config.pluginmanager.register(workers, "skiplist_workers")
        # Some of xdist's schedulers would give the fatal test to the next worker.
        # The supervisor starts afresh instead.
        config.option.maxworkerrestart = "0"
    result = yield
    if not result.excinfo and any(process.poll() != 0 for process in workers.processes):
        result.force_result(pytest.ExitCode.TESTS_FAILED)


class _Workers:
    """xdist overlooks a worker that hangs or crashes as it exits."""

    def __init__(self) -> None:
        self.processes: list[Any] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        if gateway.spec.popen and not gateway.spec.via:
            self.processes.append(gateway._io.popen)


class Hosts:
    """Gives each worker on another host a ``FileLink`` on this one."""

    def __init__(self, config: pytest.Config) -> None:
        worker = importlib.import_module("skiplist_worker")
        self._new_link = worker.FileLink
        self._link = worker.FileLink("hosts")
        self._folder = config.invocation_params.dir
        self._destinations: dict[str, str] = {}

    def pytest_xdist_setupnodes(self, config: pytest.Config, specs: list[Any]) -> None:
        session: Any = config.pluginmanager.get_plugin("dsession")
        manager = session.nodemanager
        # xdist would copy its pytest over the host's own, and reject any path that it
        # did not copy. Workers start in their copy of this folder, so paths hold.
        manager.roots = [
            root for root in manager.roots if root.name not in ("pytest", "_pytest")
        ]
        vars(importlib.import_module("xdist.workermanage"))["make_reltoroot"] = (
            lambda roots, args: args
        )
        for spec in specs:
            self._choose_folder(spec, manager.roots)
            if spec.socket:
                self._use_as_proxy(spec, manager.group)

    def _choose_folder(self, spec: Any, copied: list[Path]) -> None:
        for root in copied:
            if root in (self._folder, *self._folder.parents):
                copy = self._folder.relative_to(root.parent)
                self._destinations[spec.id] = copy.as_posix()
                return
        if "chdir=" not in str(spec):
            spec.chdir = None  # xdist's default is an empty folder
            self._destinations[spec.id] = str(self._folder)

    def _use_as_proxy(self, spec: Any, group: Any) -> None:
        """Have a socket server start a worker rather than be one.

        Otherwise a crash would end it, and one file's imports would reach the next.
        """
        proxy = f"skiplist-{spec.socket}"
        if proxy not in group:
            install = f"//installvia={spec.installvia}" if spec.installvia else ""
            try:
                group.makegateway(
                    f"socket={spec.socket}//id={proxy}//execmodel=thread{install}"
                )
            except Exception as error:
                raise _unusable(spec, error) from error
        spec.socket, spec.popen, spec.via = None, True, proxy

    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        if gateway.spec.via:
            gateway.spec.popen = None  # or xdist gives it this host's `sys.path`

    def pytest_configure_node(self, node: Any) -> None:
        """Install the plugin, now that xdist has copied any files."""
        gateway = node.gateway
        if gateway.spec.popen:
            return
        sources = {
            name: (self._link.folder / f"{name}.py").read_text(encoding="utf-8")
            for name in ("skiplist_worker", "skiplist_remote", "skiplist_serving")
        }
        sources["skiplist_xdist_hosts"] = '"PYTEST_DONT_REWRITE"'
        settings = self._link.settings()
        link = self._new_link(f"{os.getpid()}-{id(gateway)}")
        try:
            installer = gateway.remote_exec(_INSTALL)
            installer.send((sources, settings, self._destinations.get(gateway.id)))
            channel = installer.receive()
            installer.waitclose()
        except Exception as error:
            raise _unusable(gateway.spec, error) from error
        channel.setcallback(link.send, endmarker={"event": "down"})
        threading.Thread(
            target=_pass_on_orders, args=(link, channel, gateway), daemon=True
        ).start()


def _unusable(spec: Any, error: Exception) -> pytest.UsageError:
    cause = str(error).strip().rpartition("\n")[2]
    name = str(spec).replace("execmodel=main_thread_only//", "")
    return pytest.UsageError(f"cannot start the worker {name}: {cause}")


def _pass_on_orders(link: Any, channel: Any, gateway: Any) -> None:
    """Send a worker its plan, and end it if the supervisor says so."""
    answered = False
    with contextlib.suppress(OSError, EOFError):  # it has ended already
        while not (link.folder / "stop").exists():
            if not answered and link.has_answer():
                channel.send(link.receive())
                answered = True
            time.sleep(0.02)
        gateway._io.kill()
