"""Build small projects on disk, and run the real programs on them."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def write(path, text=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
    return path


def copy_tree(source, target):
    """A copy that can be written to, whatever the modes of the original."""
    for path in source.rglob("*"):
        if path.is_file():
            write(target / path.relative_to(source)).write_bytes(path.read_bytes())
    return target


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=300, **options
    )


def cli(*arguments, status=0, **options):
    done = python("-m", "skiplist", *arguments, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


def pytest_run(*arguments, **options):
    return python(
        "-Xutf8", "-m", "pytest", "-p", "no:cacheprovider", *arguments, **options
    )


def ruff_format(*arguments):
    if python("-m", "ruff", "--version").returncode:
        pytest.skip("needs ruff")
    return python("-m", "ruff", "format", "--isolated", "--no-cache", *arguments)


def git(*arguments, date=None, **options):
    if not shutil.which("git"):
        pytest.skip("needs git")
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
    identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(
        command, check=True, capture_output=True, env=os.environ | dates, **options
    )


_CHILDREN = {
    "passed": "",
    "failed": '<failure message="AssertionError: no"/>',
    "skipped": '<skipped type="pytest.skip" message="not here"/>',
    "xfailed": '<skipped type="pytest.xfail" message=""/>',
}


def junit(path, outcomes, when=None, seconds=0.1):
    """A JUnit file from {"module.Class::test": outcome}. Any other outcome is an error message."""
    cases = []
    for test, outcome in outcomes.items():
        scope, _, name = test.partition("::")
        child = _CHILDREN.get(outcome, f"<failure message={quoteattr(outcome)}/>")
        cases.append(
            f'<testcase classname="{scope}" name={quoteattr(name)} time="{seconds}">{child}</testcase>'
        )
    stamp = f' timestamp="{when}"' if when else ""
    suite = f'<testsuite name="pytest" tests="{len(cases)}" hostname={quoteattr(str(path))}{stamp}>'
    return write(path, f"<testsuites>{suite}{''.join(cases)}</testsuite></testsuites>")


def inventory(path, *tests):
    return write(
        path, "\n".join(tests) + f"\n\n{len(tests)} tests collected in 0.01s\n"
    )
