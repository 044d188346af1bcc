"""Starting and stopping a pytest that has the ``worker`` plugin loaded."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from skiplist.errors import ResultsError
from skiplist.runner.verify.child.worker import FOLDER_VARIABLE

_HERE = Path(__file__).parent
_PROBE = """
import sys
sys.path[:] = filter(None, sys.path)
import json
from importlib.util import find_spec
print("lacks:", *(name for name in sys.argv[1:] if not find_spec(name)))
from packaging.markers import default_environment  # pytest needs it too
print("is:", json.dumps(default_environment()))
"""
_PACKAGES = {"pytest": "pytest", "xdist": "pytest-xdist"}
_REMOTE_STOP_WAIT = 5
_WINDOWS_ERRORS = 0xC0000000
"""From here on, a status is that of a crash, such as 0xC0000005 for a bad address."""


def find_python(python: str, needs_xdist: bool) -> tuple[str, dict[str, str]]:
    """An interpreter that has what the run needs, and its values for markers."""
    found = shutil.which(python)
    if found is None:
        raise ResultsError(
            f"cannot find the Python interpreter {python!r}; give --python its whole path"
        )
    modules = ["pytest", "xdist"] if needs_xdist else ["pytest"]
    try:
        probe = subprocess.run(
            [found, "-c", _PROBE, *modules],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ResultsError(f"cannot run {python}: {error}") from error
    output = probe.stdout.decode(errors="replace")
    answer = re.search(r"^lacks:(.*)(?:\nis: (.*))?", output, re.M)
    if answer is None:
        raise ResultsError(f"{python} is not a working Python 3 interpreter")
    if missing := [_PACKAGES[module] for module in answer[1].split()]:
        raise ResultsError(
            f"{python} lacks {' and '.join(missing)}; "
            f"run `{python} -m pip install {' '.join(missing)}`"
        )
    # Not resolved: a virtual environment's interpreter is a link out of it.
    return os.path.abspath(found), json.loads(answer[2] or "{}")


class Pytest:
    """One pytest process, and all that it starts. ``scratch`` is an empty folder."""

    def __init__(
        self,
        python: str,
        arguments: Sequence[str],
        folder: Path,
        scratch: Path,
        settings: Mapping[str, object],
    ) -> None:
        self.scratch = scratch
        self.status = 0
        for name in ("launch", "worker", "xdist_hosts", "remote", "serving"):
            shutil.copyfile(_HERE / f"child/{name}.py", scratch / f"skiplist_{name}.py")
        (scratch / "settings.json").write_text(json.dumps(settings))
        paths = filter(None, (os.environ.get("PYTHONPATH"), str(scratch)))
        environment = {
            **os.environ,
            FOLDER_VARIABLE: str(scratch),
            "PYTHONPATH": os.pathsep.join(paths),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        plugins = ["-p", "skiplist_worker", "-p", "skiplist_xdist_hosts"]
        command = [python, str(scratch / "skiplist_launch.py"), *plugins, *arguments]
        with (scratch / "output").open("ab") as output:
            self._reaper = subprocess.Popen(
                [sys.executable, str(_HERE / "reaper.py"), *command],
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                # Out of reach of Ctrl-C, so that it lives to clean up.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    @property
    def running(self) -> bool:
        return self._reaper.poll() is None

    def stop_other_hosts(self) -> None:
        """Have ``xdist_hosts`` end its workers, which only it can reach."""
        (self.scratch / "stop").touch()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._reaper.wait(_REMOTE_STOP_WAIT)

    def stop(self) -> None:
        self.status = int(self._reaper.communicate()[0] or 0)

    @property
    def was_killed(self) -> bool:
        return not 0 <= self.status < _WINDOWS_ERRORS

    @property
    def ending(self) -> str:
        """How it ended, in words."""
        if not self.was_killed:
            return f"pytest exited with status {self.status}"
        if self.status > 0:
            return f"pytest was killed: Windows exception 0x{self.status:X}"
        return f"pytest was killed: {signal.strsignal(-self.status)}"

    def output_size(self, pid: int) -> int:
        """How much one of its processes has printed that pytest has not taken yet."""
        size = 0
        # Only Linux shows the nameless files in which pytest captures it.
        for path in (self.scratch / "output", f"/proc/{pid}/fd/1", f"/proc/{pid}/fd/2"):
            with contextlib.suppress(OSError):
                size = max(size, os.stat(path).st_size)
        return size

    def forget_output(self) -> None:
        with contextlib.suppress(OSError):
            os.truncate(self.scratch / "output", 0)

    def last_output(self) -> str:
        with (self.scratch / "output").open("rb") as output:
            output.seek(max(output.seek(0, os.SEEK_END) - 20_000, 0))
            text = output.read().decode(errors="replace")
        return re.sub(r"\x1b\[[\d;]*m|\r", "", text)
