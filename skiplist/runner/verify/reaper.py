"""A script that runs a command and leaves none of its processes behind.

It ends the command when its own input closes, which also happens if the supervisor
is killed outright. The command writes to stderr; stdout gets its exit status.
"""

import contextlib
import ctypes
import os
import subprocess
import sys
import threading
import time
import uuid

import psutil

_MARK = "SKIPLIST_REAPER"
_PR_SET_CHILD_SUBREAPER = 36
# A process stuck in a driver survives SIGKILL, and must not hold up the run.
_KILL_WAIT = 5


def main(command: list[str]) -> None:
    adopting = _adopt_orphans()
    mark = uuid.uuid4().hex
    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        env={**os.environ, _MARK: mark},
        start_new_session=True,
    )
    dismissed = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    dismissed.start()
    while child.poll() is None and dismissed.is_alive():
        dismissed.join(0.01)
        if adopting:
            _reap_orphans(child.pid)

    deadline = time.monotonic() + _KILL_WAIT
    while time.monotonic() < deadline:
        left = psutil.Process().children(recursive=True)
        left += [] if adopting else _marked(mark)
        if not left:
            break
        kill(left)
        time.sleep(0.01)
        child.poll()
        if adopting:
            _reap_orphans(child.pid)
    with contextlib.suppress(OSError):
        os.write(1, str(child.poll() or 0).encode())


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _adopt_orphans() -> bool:
    """Become the parent of every daemon that the command starts, where possible."""
    if sys.platform != "linux":
        return False
    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def _reap_orphans(child: int) -> None:
    """Do as init would: a test may be waiting for its daemon to disappear."""
    if sys.platform == "linux":
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        with contextlib.suppress(ChildProcessError):
            while (dead := os.waitid(os.P_ALL, 0, flags)) and dead.si_pid != child:
                os.waitpid(dead.si_pid, 0)


def _marked(mark: str) -> list[psutil.Process]:
    """Processes that inherited the command's environment."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(_MARK) == mark:
                found.append(process)
    return found


if __name__ == "__main__":
    main(sys.argv[1:])
