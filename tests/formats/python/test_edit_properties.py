"""What holds for every edit, on generated modules. SKIPLIST_EXAMPLES tries more."""

import os
import random
import re

import pytest
from formats.python.generated_lists import Writer, executed
from project_files import git, ruff_format

import skiplist

EXAMPLES = int(os.environ.get("SKIPLIST_EXAMPLES", 150))
NEW_KEYS = {
    "files": ("test_new.py",),
    "classes": ("TestNew",),
    "reasons": ("A new reason",),
    "platforms": ("gfx9_new", "new"),
}


def generate(folder, seed):
    path = folder / f"list_{seed}.py"
    path.write_bytes(Writer(seed).module())
    return path


def load(path):
    return skiplist.load(path, "SKIPS")


def facts(entries):
    return sorted((e.identity, e.reason) for e in entries)


def pairs(entries):
    return sorted((e.keys, e.pattern) for e in entries)


def whys(text):
    return set(re.findall(r"why_\d+", text))


def removal(skips, seed):
    chance = random.Random(seed)
    odds = chance.choice([0.2, 0.5, 1])
    return [e for e in skips.entries if chance.random() < odds]


def additions(skips, seed):
    chance, shape = random.Random(seed), Writer(seed).shape
    new = NEW_KEYS.get(shape, ())
    places = [s.keys for s in skips.sections if len(s.keys) == len(new) and not s.guard]
    reasons = ["", "", "New", "Two\nlines", *(e.reason for e in skips.entries[:2])]
    stem = "a.py::test_new" if shape == "ids" else "test_new"
    return [
        skiplist.Addition(
            chance.choice([new, *places]),
            f"{stem}{number}{'y' * chance.choice([0, 0, 30, 60])}",
            chance.choice(reasons),
        )
        for number in range(chance.randint(1, 3))
    ]


def check_encoding(before, after):
    assert before.startswith(b"\xef\xbb\xbf") == after.startswith(b"\xef\xbb\xbf")
    assert before.endswith(b"\n") == after.endswith(b"\n")
    assert after.count(b"\r\n") == (after.count(b"\n") if b"\r" in before else 0)


def check_reading(skips, seed):
    keys, entries = executed(skips._document.data)
    assert pairs(skips.entries) == entries
    assert {s.keys for s in skips.sections} == keys
    always = [e for e in skips.entries if not e.guard]
    assert pairs(always) == executed(skips._document.data, on=False)[1]
    assert not skips.unread


def held_keys(skips):
    """The keys that stay though empty: a statement sets them, or comments are left in them."""
    lines, held = ["", *skips.text.splitlines()], set()
    for section in skips.sections:
        is_statement = re.match(r"\s*SKIPS\[", lines[section.line])
        if is_statement or "#" in "".join(lines[section.line : section.end_line]):
            held.add(section.keys)
    return held


def check_removal(skips, seed):
    doomed = removal(skips, seed)
    kept = [e for e in skips.entries if e not in doomed]
    edited = skips.remove(doomed)
    before, after = skips._document.data, edited._document.data
    keys, left = executed(after)
    assert left == pairs(kept)
    # Only a reason goes with its entries.
    emptied = {e.keys for e in doomed} - {e.keys for e in kept}
    gone = executed(before)[0] - keys
    assert keys <= executed(before)[0]
    due = emptied if Writer(seed).shape == "reasons" else set()
    assert gone == due - held_keys(edited)
    assert executed(after, on=False)[1] == pairs(e for e in kept if not e.guard)
    assert facts(edited.entries) == facts(kept)
    theirs = whys(" ".join(e.reason for e in doomed))
    # Those of a statement go with it, whether or not an entry had them for a reason.
    statements = r"((?:^\s*#.*\n)*^\s*SKIPS(?! =).*|^\s*[])}]+  #.*)"
    theirs |= whys(" ".join(re.findall(statements, skips.text, re.MULTILINE)))
    lines = ["", *skips.text.splitlines()]
    for section in (s for s in skips.sections if s.keys in gone):
        top = section.line
        while lines[top - 1].lstrip().startswith("#"):
            top -= 1
        theirs |= whys(" ".join(lines[top : section.end_line + 1]))
    assert whys(skips.text) - whys(edited.text) <= theirs
    check_encoding(before, after)
    assert edited.remove(doomed).text == edited.text


def check_addition(skips, seed):
    new = additions(skips, seed)
    edited = skips.extend(new)
    before, after = skips._document.data, edited._document.data
    for on in (True, False):
        assert executed(after, on)[1] == sorted(executed(before, on)[1] + pairs(new))
    old = [e for e in edited.entries if "test_new" not in e.pattern]
    assert facts(old) == facts(skips.entries)
    reasons = {e.pattern: e.reason for e in edited.entries}
    for addition in new:
        assert set(re.findall(r"\w+", addition.reason)) <= set(
            re.findall(r"\w+", reasons[addition.pattern])
        )
    assert whys(skips.text) == whys(edited.text)
    check_encoding(before, after)
    assert edited.extend(new).text == edited.text


def check_renaming(skips, seed):
    tops = [s.key for s in skips.sections if len(s.keys) == 1 and not s.guard]
    if not tops or Writer(seed).shape != "files":
        return
    chance = random.Random(seed)
    old, new = chance.choice(tops), chance.choice([*tops, "test_new.py"])
    edited = skips.rename(old, new)
    check_encoding(skips._document.data, edited._document.data)
    keys, entries = executed(skips._document.data)
    moved = {(old,): (new,)}
    assert executed(edited._document.data) == (
        {moved.get(k, k) for k in keys},
        sorted((moved.get(k, k), pattern) for k, pattern in entries),
    )
    assert whys(skips.text) == whys(edited.text)


CHECKS = [check_reading, check_removal, check_addition, check_renaming]


@pytest.mark.parametrize("check", CHECKS)
def test_property(tmp_path, check):
    for seed in range(EXAMPLES):
        path = generate(tmp_path, seed)
        try:
            check(load(path), seed)
        except Exception as error:
            raise AssertionError(f"seed {seed}:\n{path.read_text('utf-8')}") from error
        path.unlink()


def edits(skips, seed):
    return skips.remove(removal(skips, seed)), skips.extend(additions(skips, seed))


def test_a_formatted_file_stays_formatted(tmp_path):
    paths = [generate(tmp_path, seed) for seed in range(EXAMPLES)]
    for _ in range(2):  # one pass does not always settle
        assert ruff_format(tmp_path).returncode == 0
    for seed, path in enumerate(paths):
        for name, edited in zip("ra", edits(load(path), seed), strict=True):
            path.with_stem(f"{name}_{seed}").write_bytes(edited._document.data)
    assert ruff_format("--diff", tmp_path).stdout == ""


def test_git_applies_the_diff(here):
    git("init", "-q")
    patch, wanted = "", {}
    for seed in range(EXAMPLES // 2):
        path = generate(here, seed)
        edited = edits(load(path), seed)[seed // 6 % 2]
        patch += edited.diff()
        wanted[path] = edited._document.data
    git("-c", "core.autocrlf=false", "apply", input=patch.encode())
    assert {path: path.read_bytes() for path in wanted} == wanted
