"""Reading, linting and editing lists and test code."""

import json
import sys
from pathlib import Path

import inputs
import libcst
from timing import COMMAND, CORPUS, compare, largest, peak, process

import skiplist

LIBCST = """
import libcst, pathlib
for path in pathlib.Path("tests").glob("*.py"):
    libcst.parse_module(path.read_bytes())
"""


def transformer(path, doomed):
    """The plain way with libcst: parse, visit, print."""

    class Remove(libcst.CSTTransformer):
        def leave_Element(self, original, updated):
            return self.without(original.value, updated)

        def leave_DictElement(self, original, updated):
            return self.without(original.key, updated)

        def without(self, node, updated):
            is_doomed = (
                isinstance(node, libcst.SimpleString) and node.raw_value in doomed
            )
            return libcst.RemoveFromParent() if is_doomed else updated

    return lambda: Path("peer.py").write_text(
        libcst.parse_module(path.read_text()).visit(Remove()).code
    )


def removal(title, text, number, target):
    source = Path("source.py")
    source.write_text(text)
    entries = skiplist.load(source).entries
    doomed = {e.pattern for e in entries[:: len(entries) // number][:number]}

    def ours():
        Path("ours.py").write_text(text)
        skips = skiplist.load("ours.py")
        skips.remove(e for e in skips.entries if e.pattern in doomed).save()

    compare(
        f"{title} of {len(entries):,} entries",
        ours,
        transformer(source, doomed),
        target,
        turns=9 if len(entries) < 20_000 else 3,
    )


def lint(scale):
    peer = process(sys.executable, "-c", "import libcst")
    if scale == 1 and CORPUS.is_dir():
        compare(
            "lint, the torch-xpu-ops lists",
            process(COMMAND, "lint", cwd=CORPUS / "torch-xpu-ops"),
            peer,
            2,
            25,
        )
    else:
        Path("skips.py").write_text(inputs.keyed_list(600 * scale))
        compare(
            f"lint, {600 * scale:,} entries",
            process(COMMAND, "lint", "skips.py"),
            peer,
            turns=9,
        )


def edit(scale):
    removal("load, remove, save: 7", largest(scale), 7, 2)
    removal(
        f"load, remove, save: {1000 * scale:,}",
        inputs.keyed_list(10_000 * scale),
        1000 * scale,
        1.5,
    )


def shapes(scale):
    removal("id to reason, remove 1", inputs.id_to_reason(5000 * scale), 1, 1)
    peer, size = transformer(Path("source.py"), ()), f"{5000 * scale:,} entries"
    compare(
        f"id to reason, load {size}",
        lambda: skiplist.load("source.py").entries,
        peer,
        1,
        2,
    )
    compare(
        f"id to reason, load and lint {size}",
        lambda: skiplist.lint(skiplist.load("source.py")),
        peer,
        1,
        2,
    )


def formats(scale):
    """The peer of both is json, loading as many entries and dumping them indented."""
    size, number = 32_000 * scale, 1000 * scale
    names = [
        f"test_op_{n}_npu_float32 (__main__.TestOps{n % 40}NPU)" for n in range(size)
    ]
    rows = ",\n".join(f'  "{name}": ["", [""]]' for name in names)
    ids = (
        f"# Fails, #{n}\n" * (n % 10 == 0) + f"ops/test_{n % 64}.py::test_op[{n}]\n"
        for n in range(size)
    )

    def ours(name, text):
        def work():
            Path(name).write_text(text)
            skips = skiplist.load(name)
            skips.remove(skips.entries[:: size // number]).save()

        return work

    def peer():
        data = json.loads(Path("peer.json").read_text())
        Path("out.json").write_text(json.dumps(data, indent=2))

    Path("peer.json").write_text(f"{{\n{rows}\n}}")
    title = f"load, remove {number:,} of {size:,}, save"
    compare(f"JSON: {title}", ours("ours.json", f"{{\n{rows}\n}}"), peer, 0.1)
    compare(f"text: {title}", ours("ours.txt", "".join(ids)), peer)


def code(scale):
    inputs.write_test_code(Path("tests"), 1000 * scale)
    command = COMMAND, "list", "--code", "tests"
    peer = process(sys.executable, "-c", LIBCST)
    title = f"list --code, {1000 * scale:,} files"
    compare(title, process(*command), peer, 5, 3 if scale == 1 else 1, peak(*command))
    script = "import skiplist; [x.entries for x in skiplist.load_all(code='tests')]"
    compare("the same in a script", process(sys.executable, "-c", script), peer, 5, 1)
    removal = COMMAND, "remove", "--code", "tests", "--issue", "5", "--diff"
    compare("remove --code, a site in each file", process(*removal), peer, turns=1)
