"""`prune --unused`: what goes, and that no platform's skipped tests change."""

import random
from pathlib import Path

import pytest
from project_files import cli, cli_json, copy_tree, git, junit, write

import skiplist

LAYERS = "lists: {common: common.py, win: win.py}\nplatforms: {a: [common], b: [common, win]}\n"


def pruned(common, win="{}", files=("test_a.py",), config=LAYERS):
    write("skiplist.yaml", config)
    for name, text in (("common", common), ("win", win)):
        Path(f"{name}.py").write_text(f"skip_dict = {text}\n")
    for name in files:
        write(name)
    return skiplist.prune_unused(skiplist.Project.load())


BASE = '{"test_a.py": ("test_x",)}'


@pytest.mark.parametrize(
    ("common", "win", "removed"),
    [
        ('{"test_a.py": ("_x", "test_x", "test_x", "test_y")}', "{}", "test_x test_x"),
        ('{"test_a.py": ("test_x", "test_y", "test_x")}', "{}", "test_x"),
        ('{"test_a.py": ("test_x", "TEST_X")}', "{}", "test_x"),
        (
            '{"test_a.py": ("test_x", "test_y"),\n"test_a.py": ("test_x",)}',
            "{}",
            "test_x test_y",
        ),
        ('{"test_a.py": None, "test_gone.py": ("test_x",)}', "{}", "test_x"),
        (BASE, '{"test_a.py": ("test_x2", "test_y")}', "test_x2"),
        (BASE, '{"test_a.pyy": ("test_y",), "test_a": ("test_z",)}', "test_y test_z"),
        (BASE, '{"hw/test_b.py": ("test_y",)}', "test_y"),
        ('{"a.py::test_x": "Hangs"}', '{"a.py::test_x": "Hangs"}', "a.py::test_x"),
    ],
)
def test_goes(here, common, win, removed):
    changes = pruned(common, win)
    assert sorted(entry.pattern for entry in changes.removed) == removed.split()
    assert all(changes._cause(entry) for entry in changes.removed)
    assert skiplist.prune_unused(changes.save()).files == []


ELSEWHERE = (
    "lists: {common: common.py, win: win.py}\nplatforms: {a: [win], b: [common, win]}\n"
)


@pytest.mark.parametrize(
    ("common", "win", "options", "note"),
    [
        (BASE, '{"test_a.py": (\n"test_x2",  # Flaky\n)}', {}, ""),
        (BASE, '{"test_a.py": (\n"test_x2",  # skiplist: ignore[redundant-entry]\n)}', {}, ""),
        (BASE, '{"test_a.py": ("test_x2",)}', {"config": ELSEWHERE}, ""),
        (BASE, '{"hw/test_b.py": ("test_y",)}', {"config": ELSEWHERE}, "other platforms do run it"),
        (BASE, '{"test_b.py": ("test_y",)}', {"files": ["test_a.py", "test_b.py"]}, "plugin may apply"),
        ('{"test_a.py": None, "test_b.py": ("test_y",)}', "{}", {"files": ["test_a.py", "nn/test_b.py"]}, "to nn/test_b.py"),
        ('{"test_a.py": None, "test_c.py": None, "nn": ("test_y",)}', "{}", {"files": ["test_a.py", "test_c.py", "nn/test_b.py"]}, "to nn"),
        ('{"test_a.py": None, "test_b*.py": ("test_y",)}', "{}", {}, "a shell"),
        (BASE + "\nskip_dict.update(more())", '{"hw/test_b.py": ("test_y",)}', {}, "is not read"),
        ('{"test_a.py": ("test_x", "a or b", "test_x2")}', "{}", {}, "misread"),
        (BASE, '{"test_a.py": ("test_x2")}', {}, "misread"),
        ('{"test_a.py::test_x": "Hangs"}', '{"test_a.py::test_x[1]": "Hangs"}', {}, "compare ids exactly"),
    ],
)  # fmt: skip
def test_stays(here, common, win, options, note):
    changes = pruned(common, win, **options)
    assert changes.files == []
    assert note in "".join(changes.notes) and bool(note) == bool(changes.notes)


def test_a_list_that_is_only_guessed_at_or_a_draft_is_left_alone(here):
    write("words.py", 'WORDS = ["a", "a"]\n')
    assert "left alone" in cli("prune", "words.py", "--unused").stdout
    with pytest.raises(skiplist.ConfigError, match="draft"):
        pruned(BASE, config="draft: true\n" + LAYERS)


def test_the_command(here):
    pruned(
        BASE,
        '{"test_aa.py": ("test_y",), "test_a.py": ("test_x2",)}',
        config=LAYERS + "history: h",
    )
    cli("record", "-r", f"a={junit('run.xml', {'test_a::test_x': 'passed'})}")
    assert "did you mean 'test_a.py'?" in cli("prune", "--unused", "--diff").stderr
    body = cli("prune", "--unused", "--diff", "--format", "markdown").stdout
    assert "2 entries to be removed" in body and "changes nothing" in body
    assert [
        e["pattern"]
        for e in cli_json("prune", "--unused", "--key", "test_a.py")["removed"]
    ] == ["test_x2"]


def test_an_entry_is_not_redundant_once_the_wider_one_is_narrowed_to_it(here):
    pruned('{"test_a.py": ("test_x", "test_x1"), "test_gone.py": ("test_y",)}')
    junit("run.xml", {"test_a::test_x1": "failed", "test_a::test_x2": "passed"})
    output = cli(
        "prune",
        "--unused",
        "--narrow",
        "--complete",
        "-r",
        "a=run.xml",
        "-r",
        "b=run.xml",
    ).stdout
    assert [entry.pattern for entry in skiplist.Project.load().entries] == ["test_x1"]
    assert "is not on disk" in output


def skipped(folder, tests):
    """On each platform, as a -k runner works it out and as the product's matcher does."""
    project, found = skiplist.Project.load(folder), {}
    for platform in project.platforms:
        layers = project.layers(platform)
        base, *overlays = (
            {s.key: [e.pattern for e in s.entries] for s in x.sections} for x in layers
        )
        joined = {key: [*(own or ())] for key, own in base.items()}
        for skips, overlay in zip(layers[1:], overlays, strict=True):
            for key, own in overlay.items():
                if key in joined or skips._spec.adds_keys:
                    joined.setdefault(key, []).extend(own or ())
        by_runner = {
            (key, name)
            for key, words in joined.items()
            if (folder / key).exists()
            for name in tests
            if any(word.lower() in f"{key}::{name}".lower() for word in words)
        }
        files = [
            path.relative_to(folder).as_posix() for path in folder.glob("test_?.py")
        ]
        by_plugin = {
            (f, t) for f in files for t in tests if skiplist.why(layers, f"{f}::{t}")
        }
        found[platform] = by_runner, by_plugin
    return found


@pytest.mark.parametrize("seed", range(40))
def test_no_platform_changes(here, seed):
    rng = random.Random(seed)
    words = ["x", "test_x", "test_xy", "y", "test_y", "TEST_Y", "test_z"]
    keys = ["test_a.py", "test_b.py", "test_gone.py", "test_a", "test_b.pyy"]
    for name in "lmno":
        rows = (
            f"    {key!r}: {rng.choices(words, k=rng.randint(1, 3))},\n"
            for key in ["test_a.py", *rng.choices(keys, k=3)]
        )
        write(f"{name}.py", f"skip_dict = {{\n{''.join(rows)}}}\n")
    lists = ", ".join(
        f"{x}: {{path: {x}.py, adds_keys: {rng.random() < 0.3}}}" for x in "lmno"
    )
    platforms = ", ".join(
        f"p{n}: [{', '.join(rng.sample('lmno', rng.randint(1, 3)))}]" for n in range(3)
    )
    write("skiplist.yaml", f"lists: {{{lists}}}\nplatforms: {{{platforms}}}\n")
    write("test_a.py"), write("test_b.py")
    tests = ["test_x", "test_xy", "test_y", "test_z", "test_ax"]
    before = skipped(here, tests)
    changes = skiplist.prune_unused(skiplist.Project.load())
    changes.save()
    assert changes.removed and skipped(here, tests) == before


@pytest.mark.filterwarnings("ignore:invalid escape")
def test_the_corpus(corpus, here):
    copy_tree(corpus / "torch-xpu-ops", here)
    for name in (here / "test-files.txt").read_text().split():
        write(name)
    sizes = []
    for folder in (here, here / "extended"):
        project = skiplist.Project.load(folder)
        tests = {
            name
            for e in project.entries
            for name in (e.pattern, f"test_{e.pattern}_more")
        }
        before = skipped(folder, tests)
        sizes.append(len(cli_json("prune", folder, "--unused")["removed"]))
        assert skipped(folder, tests) == before and any(
            own for own, _ in before.values()
        )
    assert sizes == [230, 9]


def test_an_entry_stays_if_its_reason_asks_for_more_than_the_wider_ones(here):
    changes = pruned('{"test_a.py": (\n"test_x",\n\n# Fails on macOS\n"test_x2",\n)}')
    assert not changes.removed and "its reason asks for more" in changes.notes[0]


def test_a_key_stays_if_its_file_moved_or_is_in_an_absent_submodule(here):
    write("test_a.py"), write("test_old.py", "def test_x(): pass\n")
    write(".gitmodules", '[submodule "v"]\n\tpath = vendor\n\turl = ../v\n')
    git("init"), git("add", "."), git("commit", "-m", "Start")
    for old, new in ("test_old.py", "test_mid.py"), ("test_mid.py", "test_new.py"):
        git("mv", old, new), git("commit", "-m", "Move")
    keys = "test_a.py", "test_old.py", "vendor/test_v.py", "test_gone.py"
    changes = pruned(repr(dict.fromkeys(keys, ("test_x",))))
    assert [entry.key for entry in changes.removed] == ["test_gone.py"]
    rename = "skiplist rename test_old.py test_new.py"
    assert rename in changes.notes[0]
    assert rename in cli("lint", status=1).stdout


def test_a_key_stays_if_git_ignores_its_file(here):
    git("init"), write(".gitignore", "test_made_*.py\n")
    changes = pruned(
        repr(dict.fromkeys(["test_a.py", "test_made_ops.py"], ("test_x",)))
    )
    assert not changes.removed and "a build may make it" in changes.notes[0]
