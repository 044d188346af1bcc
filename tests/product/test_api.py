"""The ``skiplist`` namespace shows what the manual documents, and does what commands do."""

import inspect
import re
from pathlib import Path

import pytest
from project_files import cli, write

import skiplist

MANUAL = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
PUBLIC = {name: getattr(skiplist, name) for name in skiplist.__all__}
CLASSES = [name for name, value in PUBLIC.items() if inspect.isclass(value)]
PLAIN = {
    "None",
    "Any",
    "Path",
    "Iterator",
    "Keys",
    "Guard",
    "Literal",
    "Annotated",
    "Meta",
}


def members(cls):
    assigned = re.findall(r"self\.(\w+)(?=[\w., ]* = |: .* = )", inspect.getsource(cls))
    names = {*vars(cls), *assigned}
    return {name for name in names if name[0] != "_"}


@pytest.mark.parametrize("name", CLASSES)
def test_every_member_is_documented(name):
    rows = "".join(re.findall(rf"(?m)^\| `{name}\b.*", MANUAL))
    assert (
        rows
        and {
            x for x in members(PUBLIC[name]) if not re.search(rf"`(\w*\.)?{x}\b", rows)
        }
        == set()
    )


@pytest.mark.parametrize("name", PUBLIC)
def test_every_type_that_is_given_out_is_exported(name):
    value = PUBLIC[name]
    hints = [value.__annotations__["return"]] if inspect.isfunction(value) else []
    for member in members(value) if name in CLASSES else ():
        found = vars(value).get(member)
        function = (
            getattr(found, "fget", None)
            or getattr(found, "func", None)
            or getattr(found, "__func__", found)
        )
        own = (
            inspect.get_annotations(function).get("return")
            if inspect.isroutine(function)
            else None
        )
        hints.append(own or inspect.get_annotations(value).get(member, ""))
    types = set(
        re.findall(
            r"\b[A-Z]\w+",
            re.sub(
                r"'[^']*'",
                "",
                " ".join(
                    getattr(x, "__name__", "") if type(x) is type else str(x)
                    for x in hints
                ),
            ),
        )
    )
    assert types - PLAIN - PUBLIC.keys() == set()


LIST = """
S = {
    "test_a.py": (
        # Hangs, #1
        "test_x",
        "test_x_more",
    ),
    "test_b.py": ("test_x",),
}
"""


@pytest.fixture
def skips(here):
    return skiplist.load(write("skips.py", LIST))


@pytest.mark.parametrize(
    ("command", "script"),
    [
        (
            "add skips.py test_b.py test_x test_y",
            lambda s: skiplist.add(s, "test_b.py", "test_x", "test_y"),
        ),
        ("add skips.py test_c.py", lambda s: skiplist.add(s, "test_c.py")),
        ("remove skips.py --issue 1", lambda s: skiplist.remove(s, issues="1")),
        (
            "remove skips.py test_x --key test_b.py",
            lambda s: skiplist.remove(s, "test_x", keys="test_b.py"),
        ),
        (
            "rename test_a.py test_c.py skips.py",
            lambda s: skiplist.rename(s, "test_a.py", "test_c.py"),
        ),
    ],
)
def test_an_edit_is_its_command(skips, command, script):
    done, changes = cli(*command.split(), "--diff"), script(skips)
    assert changes.diff() == done.stdout != ""
    assert done.stderr.startswith(skiplist.render(changes, applied=False))


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("remove skips.py", skiplist.remove),
        ("remove skips.py --issue 2", lambda s: skiplist.remove(s, issues="2")),
        ("remove skips.py test_x", lambda s: skiplist.remove(s, "test_x")),
        ("list", lambda s: skiplist.load_all()),
    ],
)
def test_a_refusal_is_its_commands(skips, command, script):
    with pytest.raises(skiplist.SkipListError) as caught:
        script(skips)
    assert cli(*command.split(), status=2).stderr == f"skiplist: {caught.value}\n"


def test_a_script_accepts_findings_and_acts_on_them(skips):
    (finding,) = skiplist.unaccepted(skiplist.lint(skips))
    assert skiplist.render([finding]) in cli("lint", "skips.py", status=1).stdout
    assert [path.name for path in skiplist.accept(skips, [finding])] == [
        "skiplist-baseline.json"
    ]
    assert skiplist.unaccepted(skiplist.lint(skips)) == []
    cli("lint", "skips.py")
    assert [entry.pattern for entry in finding.entries] == ["test_x_more"]
    assert skiplist.lint(skips.remove(finding.entries)) == []
