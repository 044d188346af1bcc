"""Damaged modules load and are edited, or give a SkipListError. SKIPLIST_EXAMPLES tries more."""

import ast
import os
import random
import re
from contextlib import suppress

import pytest
from formats.python.generated_lists import Writer

import skiplist

EXAMPLES = int(os.environ.get("SKIPLIST_EXAMPLES", 150))
FRAGMENTS = [
    *"\"'#,:;\\\n\r\t\f()[]{}*\0é\u2028\ufeff",
    *["\\\n", "\n\n", "# why\n", "# fmt: off\n", "# skiplist: keep\n", "None", "f", "b"],
    *["f(x)", "*x,", "**x,", "set()", "frozenset()", "()", "{}", " + ", " | ", " - "],
    *['"test_1"', '"test_1",', '"test_0.py"', '"test_0.py": ("test_1"),', '"""a\nb"""'],
    *[' if A else ["b"]', ' + ("c",)', ' - {"test_1"}', '"\\ud800"', '""', "SKIPS"],
    *['\nSKIPS["test_0.py"] += ("d",)\n', '\ndel SKIPS["test_0.py"]\n', "\nSKIPS = []\n"],
]  # fmt: skip


def damaged(seed):
    chance = random.Random(seed)
    tokens = re.findall(r'"[^"\n]*"|\w+|\W', Writer(seed).module().decode())
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(tokens))
        new = chance.choice([chance.choice(FRAGMENTS), chance.choice(tokens), ""])
        tokens[at : at + chance.randint(0, 1)] = [new]
    return "".join(tokens).encode()


def facts(entries):
    return sorted((e.identity, e.reason, e.keep) for e in entries)


def patterns(skips):
    return {e.pattern for e in skips.entries}


def remove_some(skips, chance):
    doomed = {e.identity for e in skips.entries if chance.random() < 0.5}
    edited = skips.remove(e for e in skips.entries if e.identity in doomed)
    assert facts(edited.entries) == facts(
        e for e in skips.entries if e.identity not in doomed
    )
    return edited


def remove_all(skips, chance):
    edited = skips.remove(skips.entries)
    assert edited.entries == ()
    return edited


def add(skips, chance):
    key = chance.choice([s.key for s in skips.sections if s.kind != "dict"] or [""])
    edited = skips.add(key, "test_new", reason=chance.choice(["", "why"]))
    assert facts(e for e in edited.entries if "test_new" not in e.pattern) == facts(
        skips.entries
    )
    assert {"test_new", "test_new.py"} & patterns(edited)
    return edited


def add_key(skips, chance):
    edited = skips.add("test_new.py")
    assert facts(edited.entries) == facts(skips.entries)
    assert "test_new.py" in {section.key for section in edited.sections}
    return edited


def rename(skips, chance):
    keys = [section.key for section in skips.sections] or [""]
    edited = skips.rename(chance.choice(keys), chance.choice(keys))
    assert patterns(edited) == patterns(skips)
    return edited


def fix(skips, chance):
    edited = skiplist.fix(skips).after._current(skips)
    joined = {
        e.pattern
        for f in skiplist.lint(skips)
        if f.rule == "missing-comma"
        for e in f.entries
    }
    assert patterns(edited) >= patterns(skips) - joined
    return edited


# Flat lists have no keys to add or rename, and nested ones take no lone key.
@pytest.mark.parametrize(
    ("edit", "share"),
    [
        (remove_some, 0.95),
        (remove_all, 0.95),
        (add, 0.85),
        (add_key, 0.4),
        (rename, 0.5),
        (fix, 0.95),
    ],
)
def test_an_edit_is_right_or_refused_and_seldom_refused(tmp_path, edit, share):
    path, loaded, edited = tmp_path / "list.py", 0, 0
    for seed in range(3 * EXAMPLES):
        path.write_bytes(damaged(seed))
        with suppress(skiplist.SkipListError):
            skips = skiplist.load(path)
            loaded += 1
            result = edit(skips, random.Random(seed))
            ast.parse(result.text)
            assert bool(result.diff()) == (result.text != skips.text)
            edited += 1
    assert loaded > EXAMPLES and edited >= share * loaded
