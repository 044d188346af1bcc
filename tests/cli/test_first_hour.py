"""What a newcomer gets wrong, and the next step that each message gives."""

import pytest
from project_files import cli, junit, write


@pytest.fixture(autouse=True)
def project(here):
    write("tests/test_a.py", "import pytest\n@pytest.mark.skip\ndef test_x(): ...")
    write("tests/test_b.py", "import absent")
    write("tests/skips.py", "S = {'test_b.py': ['test_y']}")
    junit("run.xml", {"test_a::test_z": "passed"})
    write("flat.yaml", "lists: [tests/skips.py]")
    write("one.yaml", "code: tests")


@pytest.mark.parametrize(
    "command, status, step",
    [
        ("verify", 2, "name a list, give --code FOLDER, or run `skiplist init`"),
        ("list tests", 2, "give it to --code or to `skiplist init`"),
        ("list tests/test_a.py", 2, "name it with --code"),
        ("list tests/skip.py", 2, "did you mean 'skips.py'?"),
        ("list elsewhere/skips.py", 2, "correct the path"),
        ("list flat.yaml", 2, "write it as `NAME: VALUE`"),
        ("list one.yaml", 2, "write it as `[A, B]`"),
        ("check tests/skips.py run.xml", 2, "test results go after -r"),
        ("remove tests/skips.py --issue 4", 2, "`skiplist list` shows the entries"),
        ("verify tests/skips.py -k x", 2, "Options for pytest go after `--`"),
        ("verify tests/skips.py", 0, "name that with verify's --python"),
        ("verify --code tests", 0, "say in its reason what was wrong"),
        ("verify --code tests/test_b.py", 0, "no skip was found there"),
    ],
)
def test_a_message_says_what_to_do(command, status, step):
    done = cli(*command.split(), status=status)
    assert step in done.stdout + done.stderr
