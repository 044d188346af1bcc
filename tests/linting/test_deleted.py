"""`lint --deleted`, in a real repository."""

import pytest
from project_files import cli, git, write

import skiplist


@pytest.fixture
def repository(here):
    write(
        "t/skip_list.py",
        'skip_dict = {"nn/test_a.py": ("test_x",), "test_old.py": None}\n',
    )
    write("ci/known.py", 'FAILING = {"t/nn/test_a.py::test_y": "Hangs"}\n')
    write("ci/skiplist.yaml", "lists: {known: known.py}\n")
    write("fixtures/skiplist.yaml", "broken: [")
    write("t/nn/test_a.py", "def test_x(): ...\n")
    write("other/nn/test_a.py")
    git("init")
    git("add", ".")
    git("commit", "-m", "Add tests")


def messages():
    return [
        (f.file.name, f.message.rpartition("; ")[2]) for f in skiplist.lint_deleted()
    ]


def test_the_last_file_of_a_folder(repository):
    assert messages() == []
    git("rm", "t/nn/test_a.py")
    assert messages() == [("known.py", "delete it"), ("skip_list.py", "delete it")]
    assert "2 findings in 2 lists" in cli("lint", "--deleted", status=1).stdout
    assert skiplist.lint_deleted(ignore="missing-file") == []


def test_a_rename_is_followed(repository):
    git("mv", "t/nn/test_a.py", "t/test_b.py")
    command = "`skiplist rename nn/test_a.py test_b.py` follows it"
    assert messages() == [
        ("known.py", "it is now t/test_b.py"),
        ("skip_list.py", command),
    ]
    cli("rename", "nn/test_a.py", "test_b.py", "t/skip_list.py")
    assert len(messages()) == 1


def test_a_namesake_is_not_the_listed_file(repository):
    git("rm", "other/nn/test_a.py")
    assert messages() == []


def test_a_range_of_commits(repository, monkeypatch):
    git("rm", "t/nn/test_a.py")
    git("commit", "-m", "Delete a test")
    assert messages() == []
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert len(messages()) == 2


def test_a_configured_list_that_is_deleted_is_an_error(repository):
    git("rm", "ci/known.py")
    assert "ci/known.py: cannot read it" in cli("lint", "--deleted", status=2).stderr
