"""Damaged modules load and are edited, or give a SkipListError. SKIPLIST_EXAMPLES tries more."""

import os
import random
import re
from contextlib import suppress

from source.generated_lists import Writer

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


def edits(skips, seed):
    chance = random.Random(seed)
    keys = [section.key for section in skips.sections] or [""]
    return [
        lambda: skips.remove(e for e in skips.entries if chance.random() < 0.5),
        lambda: skips.remove(skips.entries),
        lambda: skips.add(chance.choice(keys), "test_new", reason="why" * (seed % 2)),
        lambda: skips.add("test_new.py"),
        lambda: skips.rename(chance.choice(keys), chance.choice(keys)),
        lambda: skiplist.fix(skips),
    ]


def test_only_our_errors_come_out(tmp_path):
    path = tmp_path / "list.py"
    for seed in range(3 * EXAMPLES):
        path.write_bytes(damaged(seed))
        with suppress(skiplist.SkipListError):
            for edit in edits(skiplist.load(path), seed):
                with suppress(skiplist.SkipListError):
                    edit().diff()
