"""Reading results and judging from them."""

import contextlib
import itertools
import os
import random
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import inputs
from timing import COMMAND, best, compare, largest, peak, process

import skiplist

JUNITPARSER = """
import glob, junitparser
for path in glob.glob("junit/*.xml"):
    for suite in junitparser.JUnitXml.fromfile(path):
        for case in suite:
            case.classname, case.name, case.result
"""
CODECOV = """
import glob, test_results_parser
for path in glob.glob("junit/*.xml"):
    with open(path, "rb") as file:
        for case in test_results_parser.parse_junit_xml(file.read()).testruns:
            case.classname, case.name, case.outcome
"""
SCRIPT = """
import skiplist
skips = skiplist.load("skips.py")
skiplist.check(skips, skiplist.read_results("junit", only={}))
"""


def check(scale):
    Path("skips.py").write_text(largest(scale))
    run = inputs.nightly(skiplist.load("skips.py"), 178_560 * scale, 60)
    command = COMMAND, "check", "skips.py", "-r", "junit"
    peer = process(sys.executable, "-c", JUNITPARSER)
    for spelling in inputs.SPELLINGS:
        inputs.write_junit(Path("junit"), run, spelling)
        title = f"check, {178_560 * scale:,} results, {spelling}"
        compare(
            title, process(*command), peer, 3, 7 if scale == 1 else 2, peak(*command)
        )
        if scale == 1 and spelling == "plain":
            fastest = process(sys.executable, "-c", CODECOV)
            compare(
                f"{title} (peer: test-results-parser)",
                process(*command),
                fastest,
                turns=7,
            )
            for only in ("skips", "None"):
                script = process(sys.executable, "-c", SCRIPT.format(only))
                compare(f"check in a script, only={only}", script, peer, 2)
        shutil.rmtree("junit")


def one_file(scale):
    """Memory may grow with the tests of a file, and not with what they print."""
    Path("skips.py").write_text(largest(1))
    run = inputs.nightly(skiplist.load("skips.py"), 178_560 * scale, 60)
    inputs.write_junit(Path("parts"), run, "with output")
    Path("junit").mkdir()
    with open("junit/all.xml", "w") as whole:
        whole.write('<testsuites><testsuite name="pytest">')
        for path in Path("parts").iterdir():
            text = path.read_text()
            whole.write(text[text.index("<testcase") : text.index("</testsuite>")])
        whole.write("</testsuite></testsuites>")
    command = COMMAND, "check", "skips.py", "-r", "junit"
    peer = process(sys.executable, "-c", JUNITPARSER)
    title = f"check, {178_560 * scale:,} results in one file"
    compare(
        title,
        process(*command),
        peer,
        turns=3 if scale == 1 else 1,
        note=peak(*command),
    )
    Path("skiplist.yaml").write_text("lists: {s: skips.py}\nlint: {ignore: [too-long]}")
    command = COMMAND, "add", "skips.py", "-r", "junit", "--diff"
    compare(
        "add -r of that file (target: 200 MiB)",
        process(*command),
        peer,
        turns=1,
        note=peak(*command),
    )


def short_patterns(scale):
    """Each file skips five of the seven types, and so most of its tests."""
    keys = {f"test_{n}_xpu.py": [f"_{x}" for x in inputs.TYPES[:5]] for n in range(60)}
    Path("skips.py").write_text(f"skip_dict = {keys}")
    run = inputs.nightly(skiplist.load("skips.py"), 180_000 * scale, 60)
    inputs.write_junit(Path("junit"), run)
    command = COMMAND, "check", "skips.py", "-r", "junit"
    peer = process(sys.executable, "-c", JUNITPARSER)
    title = f"check, short patterns cover most of {180_000 * scale:,} results"
    compare(title, process(*command), peer, 1, 5 if scale == 1 else 1, peak(*command))


def regex(scale):
    """Python's own engine never ends on this pattern."""
    Path("skips.py").write_text(r"skips = [r'(\w+_?)+xpu$']")
    Path("skiplist.yaml").write_text("lists: {skips: {path: skips.py, match: regex}}")
    run = inputs.nightly(skiplist.load("skips.py"), 18_000 * scale, 60)
    inputs.write_junit(Path("junit"), run)
    peer = process(sys.executable, "-c", JUNITPARSER)
    title = f"refusing a regex that backtracks, {18_000 * scale:,} results"
    compare(title, process(COMMAND, "check", "-r", "junit", status=2), peer, turns=3)


def lines(scale):
    """No line of a log takes quadratic time: ten times its length costs about ten times as much."""

    def work(unit, length):
        logs = inputs.awkward_logs(unit, length)

        def read():
            for log in logs:
                Path("run.log").write_text(log)
                with contextlib.suppress(skiplist.ResultsError):
                    skiplist.read_results("run.log")

        return read

    if scale == 1:
        pairs = [
            best(work(unit, 16_000), work(unit, 1_600), turns=3)
            for unit in inputs.UNITS
        ]
        slowest, growth = max(a for a, _ in pairs), max(a / b for a, b in pairs)
        print(
            f"| awkward log lines, 16,000 against 1,600 long | {slowest:.3f} s | | costs {growth:.0f} times | about 10 |"
        )


def nights(scale):
    """Thirty times the nights may cost about thirty times as much, start-up aside."""
    if scale > 1:
        return
    Path("skips.py").write_text(inputs.keyed_list(300))
    skips = skiplist.load("skips.py")

    def work(number):
        inputs.write_nights(Path(str(number)), skips, number)
        return lambda: skiplist.check(
            skips, skiplist.read_results(str(number), only=skips), complete=True
        )

    many, few = best(work(1095), work(36), turns=3)
    print(
        f"| check of 1,095 nights (peer: 36 nights), 300 entries | {many:.3f} s | {few:.3f} s "
        f"| costs {many / few:.0f} times | about 30 |"
    )


def history(scale):
    """Ninety nights on three platforms, each of 178,560 results with a nightly version."""
    if scale > 1:
        return
    Path("skips.py").write_text(largest(1))
    skips, rng = skiplist.load("skips.py"), random.Random(3)
    run = inputs.nightly(skips, 178_560, 60)
    config = (
        "lists: {skips: skips.py}\nplatforms: {a: [skips], b: [skips], c: [skips]}\n"
    )
    Path("bare.yaml").write_text(config)
    Path("skiplist.yaml").write_text(config + "history: history\n")

    def night(number, platform):
        day = date(2024, 1, 1) + timedelta(number)
        shutil.rmtree("junit", ignore_errors=True)
        results = inputs.another_night(run, skips, f"{platform}{number}")
        inputs.write_junit(
            Path("junit"), results, "plain", day, lambda: rng.lognormvariate(-3, 1.5)
        )
        return "-r", f"{platform}@2.16.0.dev{day:%Y%m%d}=junit"

    def recording(title, given):
        before = set(Path().glob("history/*"))

        def record():
            for path in set(Path().glob("history/*")) - before:
                path.unlink()
            process(COMMAND, "record", *given)()

        check = process(COMMAND, "check", "--config", "bare.yaml", *given)
        title = f"record a night, {title} (peer: check of that night alone)"
        compare(
            title,
            record,
            check,
            round(1 / 1.5, 2),
            7,
            peak(COMMAND, "record", *given, "-o", "x"),
        )

    recording("the first", night(0, "a"))
    for number, platform in list(itertools.product(range(90), "abc"))[1:-1]:
        process(COMMAND, "record", *night(number, platform))()
    recording("the ninetieth", night(89, "c"))
    files = list(Path("history").iterdir())
    size = sum(path.stat().st_blocks for path in files) / 2048
    print(f"| 90 nights on three platforms, on disk | {size:.1f} MiB | | | 20 MiB |")
    check = COMMAND, "check", "--complete"
    (seconds,) = best(process(*check), turns=3)
    print(f"| check of them | {seconds:.2f} s{peak(*check)} | | | 3 s, 300 MiB |")
    for turn, path in itertools.product(range(1, 10), files):
        day = date.fromisoformat(path.name[:10]) - timedelta(91 * turn)
        os.link(path, path.with_name(f"{day}{path.name[10:]}"))
    (seconds,) = best(process(*check), turns=3)
    print(
        f"| with ten times the nights, the rest outside the window | {seconds:.2f} s | | | |"
    )


def others(scale):
    """Commands with no peer, against junitparser reading the same results."""
    Path("skips.py").write_text(largest(scale))
    skips = skiplist.load("skips.py")
    run = inputs.nightly(skips, 17_856 * scale, 60)
    inputs.write_junit(Path("junit"), run)
    inputs.write_log("run.log", run)
    inputs.write_report_log("run.jsonl", run)
    Path("skiplist.yaml").write_text(
        "lists: {skips: skips.py}\nlint: {ignore: [too-long]}\n"
    )
    peer = process(sys.executable, "-c", JUNITPARSER)
    size = f"{len(skips.entries):,} entries, {17_856 * scale:,} results"
    commands = [
        "check -r run.log", "check -r run.jsonl", "prune -r junit --complete --diff",
        "add -r junit --diff", "outcomes junit", "why test_nn_xpu.py::TestNN::test_x", "lint", "list",
    ]  # fmt: skip
    for command in commands:
        compare(
            f"{command} ({size})", process(COMMAND, *command.split()), peer, turns=1
        )
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.com"
    for step in (
        ["init"],
        ["commit", "--allow-empty", "-m", "a"],
        ["add", "skips.py"],
        ["commit", "-m", "b"],
    ):
        process(*git, *step)()
    compare(
        f"check -r junit, with git blame ({size})",
        process(COMMAND, "check", "-r", "junit"),
        peer,
        turns=1,
    )
