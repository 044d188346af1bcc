"""Work that is spread over processes."""

import os
import subprocess
import sys

import pytest
from project_files import python

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
START = "import os, threading, time; from skiplist.system.cores import spread; "


def test_answers_keep_their_order_and_no_thread_is_left():
    job = "lambda n: (n * n, os.getpid() != me)"
    code = f"me = os.getpid(); x = [*spread({job}, range(3), 2)]; print(*x, threading.active_count())"
    done = python("-c", START + code)
    assert done.stdout == "(0, True) (1, True) (4, True) 1\n"


def test_a_killed_worker_is_an_error():
    done = python(
        "-c", START + "list(spread(lambda n: os.kill(os.getpid(), 9), [1, 2], 2))"
    )
    assert "ResultsError: a process that was reading files was killed" in done.stderr


def test_workers_end_with_their_parent():
    code = "list(spread(lambda n: (os.write(1, b'.'), time.sleep(60)), [1, 2], 2))"
    with subprocess.Popen(
        [sys.executable, "-c", START + code], stdout=subprocess.PIPE
    ) as parent:
        assert parent.stdout.read(2) == b".."
        parent.kill()
        # The pipe closes only once no worker holds it.
        assert parent.communicate(timeout=30)[0] == b""
