"""Features with no peer, through the command and through a script, and the page in a browser."""

import json
import shutil
import sys
from pathlib import Path

import inputs
from timing import COMMAND, best, peak, process

import skiplist

SCRIPT = """
import skiplist
lists = skiplist.load_all({!r})
results = lambda: skiplist.read_results("junit", only=lists)
report = lambda: skiplist.check(lists, results(), complete=True, ages=True)
{}
"""
CHECK = "check {} -r junit --complete"


def _write_lists(size):
    """The same entries as a module, text, PyTorch's JSON, skip issues, and a glob of files."""
    Path("skips.py").write_text(inputs.keyed_list(size, 40))
    skips = skiplist.load("skips.py")
    ids = [f"{e.key}::TestXPU::{e.pattern}" for e in skips.entries]
    Path("skips.txt").write_text("\n".join(ids))
    titles = {f"{e.pattern} (__main__.TestXPU)": ["", []] for e in skips.entries}
    Path("disabled.json").write_text(json.dumps(titles, indent=2))
    issues = [
        {
            "number": n + 1,
            "title": "Fails",
            "state": "OPEN",
            "body": "\n".join(["Cases:", *ids[n : n + 8]]),
        }
        for n in range(0, size, 8)
    ]
    Path("issues.json").write_text(json.dumps(issues))
    Path("many").mkdir()
    for n in range(0, size, 50):
        Path(f"many/{n}.txt").write_text("\n".join(ids[n : n + 50]))
    Path("many/skiplist.yaml").write_text("lists: {all: '*.txt'}")
    inputs.write_junit(Path("junit"), inputs.nightly(skips, 6 * size, 40))


def features(scale):
    """The last column is the time of the script."""
    _write_lists(3000 * scale)
    rows = [
        *(
            (CHECK.format(x), x, "report()")
            for x in ("skips.txt", "disabled.json", "issues.json", "many")
        ),
        *(
            (
                CHECK.format("skips.py") + f" --format {x}",
                "skips.py",
                f"skiplist.render(report(), {x!r})",
            )
            for x in ("html", "markdown")
        ),
        (
            "prune issues.json -r junit --complete --diff",
            "issues.json",
            "skiplist.prune(report()).diff()",
        ),
        (
            "prune skips.py --unused --diff",
            "skips.py",
            "skiplist.prune_unused(lists).diff()",
        ),
    ]
    for words, name, call in rows:
        command = COMMAND, *words.split()
        script = process(sys.executable, "-c", SCRIPT.format(name, call))
        ours, api = best(process(*command), script, turns=3)
        print(
            f"| {words} ({3000 * scale:,} entries) | {ours:.2f} s{peak(*command)} | | | {api:.2f} s |"
        )


def page(scale):
    """Ten platforms, each with results of its own."""
    from playwright.sync_api import sync_playwright

    Path("skips.py").write_text(inputs.keyed_list(3000 * scale, 40))
    skips = skiplist.load("skips.py")
    run, results = inputs.nightly(skips, 3000 * scale, 40), []
    for platform in "abcdefghij":
        inputs.write_junit(Path(platform), inputs.another_night(run, skips, platform))
        results.append(skiplist.read_results(platform, platform))
    report, path = (
        skiplist.check(skips, results, complete=True),
        Path("report.html").resolve(),
    )
    (written,) = best(lambda: path.write_text(skiplist.render(report, "html")), turns=2)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=shutil.which("chromium")
        ).new_page()

        def painted(step):
            return lambda: (
                step(),
                tab.evaluate(
                    "new Promise(x => requestAnimationFrame(() => setTimeout(x)))"
                ),
            )

        steps = (
            lambda: tab.goto(path.as_uri()),
            lambda: tab.select_option("[name=sort]", "issue"),
            lambda: tab.fill("[name=q]", "float"),
        )
        opens, sorts, searches = best(*map(painted, steps), turns=3)
    print(
        f"| HTML, {3000 * scale:,} entries on ten platforms | {written:.2f} s, {path.stat().st_size / 2**20:.1f} MiB "
        f"| opens in {opens:.2f} s | sorts in {sorts:.2f} s | searches in {searches:.2f} s |"
    )
