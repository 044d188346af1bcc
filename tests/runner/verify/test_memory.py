"""`verify` weighs the earlier files in the folder where it saves."""

import sys
from pathlib import Path

import pytest
from project_files import cli, cli_json, git, write

from skiplist.model.machines import system_of

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def project(here):
    write("test_a.py", "import os\ndef test_x(): assert not os.path.exists('broken')\n")
    write("skips.txt", "test_a.py::test_x\n")


def verified(*options, status=0):
    (entry,) = cli_json("verify", "skips.txt", *options, status=status)["entries"]
    return entry


@pytest.mark.parametrize("platform", [(), ("--platform", "gpu")])
def test_one_pass_does_not_undo_an_earlier_failure(platform):
    write("broken")
    assert verified()["verdict"] == "failing"
    Path("broken").unlink()
    assert "10 passes" in verified(*platform, status=1)["why"]
    assert "1 pass" in verified("--save", "apart.jsonl", status=1)["why"]


def test_an_earlier_pass_is_not_enough():
    assert verified(status=1)["verdict"] == "stale"
    write("test_a.py", "import pytest\ndef test_x(): pytest.skip('no device')\n")
    assert verified()["verdict"] == "unverified"


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:30] + b"\0" + data[40:]]
)
def test_a_damaged_file_is_an_error_that_names_it(damage):
    verified(status=1)
    (saved,) = Path("skiplist-results").glob("*.jsonl")
    saved.write_bytes(damage(saved.read_bytes()))
    assert saved.name in cli("verify", "skips.txt", "--prune", status=2).stderr
    assert "test_x" in Path("skips.txt").read_text()


def test_the_folder_stays_out_of_git():
    git("init")
    verified(status=1)
    assert b"skiplist-results" not in git("status", "--porcelain").stdout


def test_saved_results_know_their_system():
    own = system_of(sys.platform)
    write("skips.txt", f"# Fails on {own}\ntest_a.py::test_x\n")
    assert verified(status=1)["verdict"] == "stale"
    cli("check", "skips.txt", "-r", "skiplist-results", status=1)
    write("skips.txt", "# Fails on Solaris\ntest_a.py::test_x\n")
    assert "no result is known to be from Solaris" in verified()["why"]


@pytest.mark.parametrize("is_edited", [True, False])
def test_the_failure_of_a_test_that_is_not_collected_today_still_counts(is_edited):
    source = """
        import os, pytest
        @pytest.mark.parametrize("n", [1, 0] if os.path.exists("broken") else [1, 2])
        def test_x(n): assert n
    """
    write("test_a.py", source), write("broken")
    assert verified()["verdict"] == "partial"
    Path("broken").unlink()
    if is_edited:
        write("test_a.py", source + "    # Something else\n")
    assert verified()["verdict"] == "partial"
