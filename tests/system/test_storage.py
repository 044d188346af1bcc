"""Saving loses nothing, whatever goes wrong."""

import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading

import pytest
from project_files import posix, python, write

import skiplist

TEXT = 'S = ["a", "b"]\n'


@pytest.fixture
def path(here):
    return write(here / "skips.py", TEXT)


def save_in_child(preparation):
    """Save an edit in another process, after some code that makes it go wrong."""
    return python(
        "-c",
        "import os, resource, signal, sys, fcntl, skiplist\n"
        "edited = skiplist.load('skips.py').remove('a')\n"
        f"{textwrap.dedent(preparation)}\n"
        "try:\n    edited.save()\n"
        "except skiplist.SaveError as error:\n    print(error.cause)\n",
    )


@posix
def test_mode_and_symlink_stay(path, here):
    path.chmod(0o751)
    (here / "link.py").symlink_to("skips.py")
    skiplist.load("link.py").remove("a").save()
    assert (here / "link.py").is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == ('S = ["b"]\n', 0o751)
    assert sorted(os.listdir()) == ["link.py", "skips.py"]


def test_no_edit_writes_nothing(path):
    before = path.stat()
    skiplist.load(path).remove([]).save()
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (
        before.st_ino,
        before.st_mtime_ns,
    )


def test_a_file_that_changed_on_disk_is_refused(path):
    edited = skiplist.load(path).remove("a")
    write(path, TEXT + "# theirs\n")
    with pytest.raises(skiplist.SaveError) as caught:
        edited.save()
    message = "skips.py: it changed on disk since it was read; nothing was saved"
    assert str(caught.value) == message
    assert path.read_text() == TEXT + "# theirs\n"


def test_a_deleted_file_is_not_brought_back(path):
    edited = skiplist.load(path).remove("a")
    path.unlink()
    with pytest.raises(skiplist.SaveError, match="skips.py: cannot save it"):
        edited.save()
    assert os.listdir() == []


def test_all_files_are_checked_before_any_is_written(path):
    write("z.py", TEXT)
    write("skiplist.yaml", "lists: {first: skips.py, last: z.py}")
    project = skiplist.Project.load()
    edited = project.remove(project.entries)
    write("z.py", "# theirs\n")
    with pytest.raises(skiplist.SaveError, match="z.py: it changed on disk"):
        edited.save()
    assert path.read_text() == TEXT
    assert sorted(os.listdir()) == ["skiplist.yaml", "skips.py", "z.py"]


@posix
def test_one_file_edited_under_two_names_is_refused(path, here):
    (here / "link.py").symlink_to("skips.py")
    write("skiplist.yaml", "lists: {real: skips.py, link: link.py}")
    project = skiplist.Project.load()
    edited = project.remove([project["real"].entries[0], project["link"].entries[1]])
    with pytest.raises(skiplist.SaveError, match="edited under two names"):
        edited.save()
    assert path.read_text() == TEXT


@posix
def test_a_kill_halfway_through_the_write(path):
    # The kernel sends this signal once the first five bytes are written.
    done = save_in_child(
        """
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (5, 5))
        """
    )
    assert (done.returncode, path.read_text()) == (-signal.SIGXFSZ, TEXT)
    skiplist.load(path).remove("a").save()


@posix
def test_a_kill_just_before_the_replacement(path):
    done = save_in_child(
        """
        def die(event, arguments):
            if event == "os.rename":
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(die)
        """
    )
    assert (done.returncode, path.read_text()) == (-signal.SIGKILL, TEXT)


@posix
def test_a_full_disk(path):
    done = save_in_child("resource.setrlimit(resource.RLIMIT_FSIZE, (5, 5))")
    assert done.stdout == "cannot save it: File too large\n"
    assert (os.listdir(), path.read_text()) == (["skips.py"], TEXT)


@posix
def test_a_read_only_file(monkeypatch):
    # Root may write anything, and nobody else may enter root's tmp_path.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        path = write("skips.py", TEXT)
        path.chmod(0o444)
        done = save_in_child("os.getuid() or os.setuid(65534)")
        assert done.stdout == "it is read-only; nothing was saved\n", done.stderr
        assert (os.listdir(), path.read_text()) == (["skips.py"], TEXT)


def test_of_edits_at_once_one_wins_and_the_others_are_told(path):
    edits = [skiplist.load(path).add("", f"new{number}") for number in range(8)]
    start, saved, refused = threading.Barrier(len(edits)), [], []

    def save(edited):
        start.wait()
        try:
            saved.append(edited.save().text)
        except skiplist.SaveError as error:
            refused.append(error)

    threads = [threading.Thread(target=save, args=[edited]) for edited in edits]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (saved, len(refused)) == ([path.read_text()], 7)
    assert os.listdir() == ["skips.py"]


MOVE = """
import sys, skiplist
project = skiplist.Project.load()
base = project["base"]
edited = project.replace(base.remove("x").add("a.py", "narrower"))
edited = edited.replace(edited["win"].remove("stale").add("a.py", "x"))
replaced = []
def fault(event, arguments):
    if event == "os.rename":
        replaced.append(arguments[1])
        if len(replaced) == 2:
            {}
sys.addaudithook(fault)
try:
    edited.save()
except (skiplist.SaveError, KeyboardInterrupt):
    print("refused")
"""


@pytest.fixture
def layers(here):
    write(
        "skiplist.yaml",
        "lists: {base: base.py, win: win.py}\nplatforms: {win: [base, win]}",
    )
    return write("base.py", 'S = {"a.py": ("x",)}\n'), write(
        "win.py", 'S = {"a.py": ("stale",)}\n'
    )


@pytest.mark.parametrize("fault", ["PermissionError(1, 'No')", "KeyboardInterrupt"])
def test_a_save_that_fails_half_way_is_undone(layers, fault):
    before = [path.read_text() for path in layers]
    assert python("-c", MOVE.format(f"raise {fault}")).stdout == "refused\n"
    assert [path.read_text() for path in layers] == before
    assert sorted(os.listdir()) == ["base.py", "skiplist.yaml", "win.py"]


def test_a_kill_between_two_files_loses_no_skip(layers):
    assert python("-c", MOVE.format("import os; os._exit(9)")).returncode == 9
    assert all('"x"' in path.read_text() for path in layers)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "command", ["remove skips.py a", "lint skips.py:S --fix", "init skips.py"]
)
def test_exit_2_means_that_nothing_changed(here, command):
    path = write("skips.py", 'S = ["a", "b", "b"]\n')
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "skiplist", *command.split()],
            stdout=full,
            stderr=subprocess.PIPE,
        )
    assert (done.returncode, done.stderr.splitlines()) == (
        2,
        [b"skiplist: output: No space left on device"],
    )
    assert (os.listdir(), path.read_text()) == (["skips.py"], 'S = ["a", "b", "b"]\n')
