"""Ask pytest for the tests of a file, with the ids that ``--deselect`` takes.

This module is also the plugin that the child pytest loads to write them down.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from skiplist.errors import ResultsError
from skiplist.system import storage

if TYPE_CHECKING:
    import pytest

_OUTPUT = "SKIPLIST_LISTING"


def list_tests(folder: Path, file: Path) -> list[tuple[str, tuple[str, ...]]]:
    """The (node id, further keywords) of each test, as pytest run in ``folder`` has them."""
    launch = Path(__file__).parent / "verify" / "child" / "launch.py"
    command = [sys.executable, str(launch), "--collect-only", "-qqq", "-p", __name__]
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "tests.jsonl")
        done = subprocess.run(
            [*command, "-o", f"cache_dir={scratch}", storage.relative(file, folder)],
            cwd=folder,
            env={**os.environ, _OUTPUT: str(output)},
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode not in (0, 5):  # 5: no tests
            lines = (done.stdout + done.stderr).strip().splitlines() or [""]
            errors = (line[1:].strip() for line in lines[::-1] if line[:2] == "E ")
            cause = next(errors, lines[-1])
            raise ResultsError(f"pytest cannot collect it: {cause}", file)
        rows = output.read_text("utf-8").splitlines() if output.exists() else []
    return [(test, tuple(extra)) for test, extra in map(json.loads, rows)]


def pytest_itemcollected(item: pytest.Item) -> None:
    from skiplist.runner.verify.child.worker import keywords

    with open(os.environ[_OUTPUT], "a", encoding="utf-8") as stream:
        print(json.dumps([item.nodeid, keywords(item)]), file=stream)
