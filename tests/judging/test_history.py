"""Recording runs, and judging from them."""

import gzip
import os
import random
import shutil
import signal
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from project_files import (
    cli,
    cli_json,
    git,
    inventory,
    junit,
    pytest_run,
    python,
    write,
)

import skiplist

CONFIG = "lists: {skips: skips.py}\nhistory: history\n"
START = datetime(2024, 3, 1, 2, tzinfo=timezone.utc)
A = "test_a.TestA::"


def project(*patterns, config="", reason="Fails"):
    write("skiplist.yaml", CONFIG + config)
    rows = "".join(f'        "{pattern}",\n' for pattern in patterns)
    write(
        "skips.py",
        f'skip_dict = {{\n    "test_a.py": (\n        # {reason}\n{rows}    ),\n}}\n',
    )
    return skiplist.Project.load()


def night(day, path="run.xml", seconds=0.1, **outcomes):
    when = (START + timedelta(day)).isoformat()
    return junit(path, {A + name: x for name, x in outcomes.items()}, when, seconds)


def record(*sources, **options):
    results = skiplist.read_results(sources, **options)
    return skiplist.record(skiplist.Project.load(), results)


def judged(*sources, **options):
    options.setdefault("complete", True)
    report = skiplist.check(
        skiplist.Project.load(), skiplist.read_results(sources), **options
    )
    return {j.entry.pattern: j for j in report.judgements}


def files():
    return sorted(Path("history").glob("*.gz"))


@pytest.mark.parametrize("seed", range(25))
def test_a_history_gives_the_verdicts_that_its_files_would(here, seed):
    rng = random.Random(seed)
    names = ["test_x", "test_x2", "test_y", "test_z[1]", "test_z[2]", "test_unlisted"]
    config = (
        "platforms: {a: [skips], b: [skips]}\ncomplete: ['whole*']\nmin_passes: 2\n"
    )
    project("test_x", "test_y", "test_z", "test_gone", config=config)
    rates = {name: rng.choice([0, 0, 0.1, 0.5]) for name in names}
    sources = []
    for day in range(rng.randint(1, 14)):
        for platform in "ab":
            outcomes = {
                name: "failed"
                if rng.random() < rates[name]
                else rng.choice(["passed"] * 9 + ["skipped"])
                for name in names
            }
            path = f"{platform}/{day}/{rng.choice(['whole', 'some'])}.xml"
            night(day, path, rng.choice([0.1, 0.2, 400]), **outcomes)
            sources.append(f"{platform}{rng.choice(['', f'@2.{day // 5}'])}={path}")
    if rng.random() < 0.5:
        listing = inventory(
            "tests.txt", *(f"test_a.py::TestA::{name}" for name in names)
        )
        os.utime(listing, (START.timestamp(),) * 2)
        sources += ["a=tests.txt", "b=tests.txt"]

    def facts(*given):
        found = judged(*given, complete=False).values()
        return [(j.verdict, j.step, j.platforms, j.streaks) for j in found]

    expected = facts(*sources)
    rng.shuffle(sources)
    record(*sources[::2])
    assert facts(*sources[1::2]) == expected
    record(*sources)
    assert facts() == facts(*sources) == expected
    os.rename("history", "moved")
    assert facts("moved") == expected


def test_a_report_shows_the_past_in_every_format(here):
    project("test_x")
    for day, outcome in enumerate(["passed", "failed", "passed", "passed"]):
        record(night(day, test_x=outcome))
    past = "3 passes, 1 failure, streak 2 (10 needed)"
    for form in ("text", "markdown", "html"):
        assert past in cli("check", "--complete", "--format", form).stdout
    assert "Read 4 recorded runs from 2024-03-01 to 2024-03-04" in cli("check").stdout
    (entry,) = cli_json("check")["entries"]
    assert entry["streaks"] == {"": {"passes": 2, "needed": 10}}


def test_what_is_kept(here):
    project("test_x")
    record(night(0, test_x="passed", test_old="failed", test_fine="passed"))
    record(night(1, test_x="skipped", test_old="passed", test_fine="passed"))
    # A failure counts for the runs that are recorded with it, in any order.
    record(night(3, "3.xml", test_new="passed"), night(2, "2.xml", test_new="failed"))
    kept = [
        (r.test.removeprefix(A), r.outcome) for r in skiplist.read_results("history")
    ]
    assert kept == [
        ("test_x", "passed"), ("test_old", "failed"), ("test_x", "skipped"), ("test_old", "passed"),
        ("test_new", "failed"), ("test_new", "passed"),
    ]  # fmt: skip


def test_another_folder_also_keeps_what_failed_in_the_history(here):
    project("test_x")
    record(night(0, test_old="failed"))
    cli(
        "record", "-r", night(1, test_old="passed", test_fine="passed"), "-o", "tonight"
    )
    assert [r.test for r in skiplist.read_results("tonight")] == [A + "test_old"]


def test_a_rerun_of_a_test_with_no_entry_is_a_failure_to_keep(here):
    project("test_x")
    write(
        "test_a.py",
        "import os\ndef test_y():\n    assert os.path.exists('ran') or os.mkdir('ran')\n",
    )
    pytest_run("--reruns=1", "--junitxml=run.xml")
    record("run.xml")
    assert [r.outcome for r in skiplist.read_results("history")] == ["flaky"]


def test_a_run_counts_once_however_it_comes(here):
    project("test_x", config="platforms: {a: [skips]}\n")
    run = night(0, test_x="passed", test_y="passed")
    assert len(record(run, version="2.1")) == 1
    assert record(shutil.copy(run, "copy.xml"), version="2.1") == []
    project("test_x", "test_y", config="platforms: {a: [skips]}\n")
    record(run, version="2.1")  # again, for the new entry
    for given in ((), (run,), ("history",)):
        found = judged(*given).values()
        assert [(j.verdict, j.platforms) for j in found] == [
            ("stale", {"a": {"passed": 1}})
        ] * 2


def test_one_run_in_two_formats_counts_once_each_night(here):
    project("test_x")
    write("test_a.py", "def test_x(): ...")
    for _ in range(2):
        pytest_run("--junitxml=out/run.xml", "--report-log=out/run.jsonl")
        record("out")
    assert (
        judged()["test_x"].streaks
        == judged("out/run.xml")["test_x"].streaks
        == {"": (2, 1)}
    )


def test_what_verify_or_a_script_gives_counts_once(here):
    skips = project("test_x")
    write("test_a.py", "def test_x(): ...")
    made = skiplist.Results([skiplist.Result("test_a.py::test_x", "passed")])
    results = skiplist.verify(skips, confirm=False) + made
    skiplist.record(skips, results)
    assert skiplist.check(skips, results).judgements[0].streaks == {"": (2, 1)}
    assert skiplist.check(skips).judgements[0].verdict == "stale"


@pytest.mark.parametrize("pattern", ["test_", "test_other"])
def test_no_coverage_and_no_death_for_an_entry_that_came_later(here, pattern):
    project("test_x")
    listing = inventory(
        "tests.txt", "test_a.py::TestA::test_x", "test_a.py::TestA::test_other"
    )
    os.utime(listing, (START.timestamp(),) * 2)
    record(night(0, test_x="passed", test_other="skipped"), listing)
    project(pattern)
    assert judged()[pattern].verdict == "unverified"


def test_an_entry_of_another_folder_is_not_the_one_recorded_for(here):
    for folder in "ab":
        write(f"{folder}/skips.py", 'skip_dict = {"test_a.py": ("test_x",)}\n')
        write(f"{folder}/test_a.py")
    write("skiplist.yaml", "lists: {a: a/skips.py, b: b/skips.py}\nhistory: history\n")
    cli(
        "record",
        "a",
        "-r",
        inventory("t.txt", "a/test_a.py::test_x", "b/test_a.py::test_x"),
    )
    assert [e["verdict"] for e in cli_json("check")["entries"]] == ["unverified"] * 2


def test_a_run_with_no_time_keeps_the_date_of_its_file(here):
    project("test_x")
    git("init")
    git("add", ".")
    git("commit", "-m", "Skip", date="2024-06-01T00:00:00Z")
    os.utime(junit("run.xml", {A + "test_x": "passed"}), (START.timestamp(),) * 2)
    record("run.xml")
    assert "(2024-03-01 02:00) is older than the entry" in judged()["test_x"].why


def test_a_run_without_the_device_proves_nothing_later_either(here):
    project("test_x", config="platforms: {a: {lists: [skips], device: xpu}}\n")
    record(night(0, test_x_cpu="passed", test_y_cpu="passed"))
    assert judged()["test_x"].step == "device"
    record(night(1, test_x_cpu="passed", test_y_xpu="passed"))
    assert judged()["test_x"].verdict == "stale"


def test_the_window(here):
    project("test_x", config="window: 10\n")
    record(night(0, test_x="failed"))
    record(night(10, test_x="passed"))
    assert judged()["test_x"].verdict == "unverified"
    record(night(11, test_x="passed"))
    files()[0].write_bytes(b"not opened")
    assert (
        "2 passes of the 10 needed as failures may have dropped out"
        in judged()["test_x"].why
    )
    for day in range(12, 20):
        record(night(day, test_x="passed"))
    assert judged()["test_x"].verdict == "stale"


def test_a_recorded_pass_is_too_old_once_work_has_gone_on_for_a_window(here):
    project("test_x", config="window: 10\n")
    git("init")
    git("add", ".")
    git("commit", "-m", "Skip", date=(START - timedelta(1)).isoformat())
    record(night(0, test_x="passed"))
    for day, verdict in (9, "stale"), (11, "unverified"):
        git(
            "commit",
            "--allow-empty",
            "-m",
            "Work",
            date=(START + timedelta(day)).isoformat(),
        )
        assert judged()["test_x"].verdict == verdict
    assert "over a window older than the last commit" in judged()["test_x"].why


def test_a_clock_that_is_ahead_pushes_no_failure_out(here):
    project("test_x")
    today = (datetime.now(timezone.utc) - START).days
    record(
        night(today - 5, test_x="failed"),
        night(today + 999, "later.xml", test_x="passed"),
    )
    assert judged()["test_x"].streaks == {"": (1, 10)}


def test_other_files_in_the_folder_are_read_or_named(here):
    project("test_x")
    record(night(1, test_x="passed"))
    night(0, "history/by-hand/old.xml", test_x="failed")
    write("history/README.md", "Our nights.")
    write("history/.git/HEAD", "x")
    answer = cli_json("check", "--complete")
    assert (answer["entries"][0]["verdict"], answer["ignored"]) == (
        "unverified",
        ["history/README.md"],
    )


@pytest.mark.parametrize(
    ("config", "reason", "failures", "needed"),
    [("min_passes: 3", "Fails", 0, 3), ("min_passes: 3", "Flaky", 0, 10), ("min_passes: 3", "Fails", 1, 10), ("min_passes: 12", "Flaky", 1, 12)],
)  # fmt: skip
def test_configured_passes_only_raise_what_is_needed(
    here, config, reason, failures, needed
):
    project("test_x", config=config, reason=reason)
    runs = [night(0, "0.xml", test_x="failed")] * failures + [night(1, test_x="passed")]
    assert judged(*runs)["test_x"].streaks == {"": (1, needed)}
    assert judged(*runs, min_passes=1)["test_x"].verdict == "stale"


def test_one_slow_night_spoils_only_itself(here):
    project("test_x", config="timeout: 60\n")
    for day, seconds in enumerate((1, 40, 2)):
        record(night(day, seconds=seconds, test_x="passed"))
    assert judged()["test_x"].why == "2 passes, at most 2.00 s."
    assert judged(timeout=600)["test_x"].why == "3 passes, at most 40.00 s."


def test_a_file_that_stops_collecting_keeps_the_entry_that_skips_it_whole(here):
    write(
        "skiplist.yaml", "lists: {s: {path: skips.py, match: file}}\nhistory: history\n"
    )
    write("skips.py", 'BLOCKED = ["test_a.py"]\n')
    for source, verdict in (("def test_x(): ...", "stale"), ("import gone", "failing")):
        write("test_a.py", source)
        pytest_run("--junitxml=run.xml")
        record("run.xml")
        assert judged()["test_a.py"].verdict == verdict


def test_add_needs_no_results_with_a_history(here):
    project("test_x")
    record(night(0, test_y="failed", test_z="failed"))
    record(night(1, test_y="passed", test_z="failed"))
    assert [e["pattern"] for e in cli_json("add")["added"]] == ["test_z"]


def test_narrowing_does_not_take_a_history_for_all_the_tests(here):
    project("TestA")
    outcomes = {
        A + "test_x": "failed",
        A + "test_y": "passed",
        "test_a.TestB::test_x2": "passed",
    }
    record(junit("run.xml", outcomes))
    assert cli_json("prune", "--complete", "--narrow")["added"] == []


def repacked(change):
    return lambda data: gzip.compress(change(gzip.decompress(data)))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-5],
        lambda data: b"garbage",
        lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:],
        lambda data: data + b"more",
        repacked(lambda text: text[:-30]),
        repacked(lambda text: b""),
        repacked(lambda text: text.replace(b'"failed"', b"")),
        repacked(lambda text: text.replace(b'"messages":[1]', b'"messages":[7]')),
    ],
)
def test_a_damaged_file_is_an_error_that_names_it(here, damage):
    project("test_x")
    (path,) = record(night(0, test_x="failed"))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(skiplist.ResultsError, match=f"history/{path.name}: .*damaged"):
        judged(night(1, test_x="passed"))


def test_errors(here):
    skips = project("test_x", config="platforms: {a: [skips]}\n")
    with pytest.raises(skiplist.ResultsError, match="read them whole"):
        record(night(0, test_x="failed"), only=skips)
    assert "nothing is recorded in history yet" in cli("check").stdout
    (path,) = record("run.xml")
    project("test_x", config="platforms: {b: [skips]}\n")
    assert (
        f"{path.name}: it was recorded for the platform 'a'"
        in cli("check", status=2).stderr
    )
    write("skiplist.yaml", "lists: {skips: skips.py}\n")
    assert "or give -o" in cli("record", "-r", "run.xml", status=2).stderr
    assert "give results with -r" in cli("check", status=2).stderr
    assert (
        "skips.py" in cli("record", "-r", "run.xml", "-o", "skips.py", status=2).stderr
    )


def recording(path, **options):
    command = [sys.executable, "-m", "skiplist", "record", "-r", path]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)


def test_many_at_once(here):
    project("test_x")
    paths = [night(day, f"{day}.xml", test_x="passed") for day in (0, 1)]
    assert [p.wait() for p in [recording(path) for path in paths * 3]] == [0] * 6
    assert len(os.listdir("history")) == 2
    assert judged()["test_x"].streaks == {"": (2, 1)}


@pytest.mark.skipif(os.name != "posix", reason="uses signals and limits")
@pytest.mark.parametrize("moment", ["os.chmod", "os.fsync", "os.replace"])
def test_a_kill_while_writing(here, moment):
    project("test_x")
    record(night(0, test_x="passed"))
    night(1, test_x="passed")
    script = f"""
import os, skiplist
os.fsync = os.fsync if "{moment}" == "os.replace" else lambda *_: os.kill(os.getpid(), 9)
{moment} = lambda *_: os.kill(os.getpid(), 9)
skiplist.record(skiplist.Project.load(), skiplist.read_results("run.xml"))
"""
    assert python("-c", script).returncode == -signal.SIGKILL
    assert len(os.listdir("history")) == 2
    assert judged("history")["test_x"].streaks == {"": (1, 1)}
    record("run.xml")
    assert judged()["test_x"].streaks == {"": (2, 1)}


@pytest.mark.skipif(os.name != "posix", reason="uses signals and limits")
def test_a_full_disk(here):
    import resource

    project("test_x")
    before = record(night(0, test_x="passed"))
    process = recording(
        night(1, test_x="passed"),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert b"cannot save it" in process.communicate()[1] and process.returncode == 2
    assert os.listdir("history") == [before[0].name]
    assert judged()["test_x"].verdict == "stale"


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_file_that_unpacks_past_the_memory_is_an_error_that_names_it(here):
    import resource

    project("test_x")
    (path,) = record(night(0, test_x="passed"))
    start = gzip.decompress(path.read_bytes())
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.writelines([start, *[b" " * (1 << 20)] * 600])
    write("plain.yaml", "lists: {skips: skips.py}\n")
    for command in (
        ("check",),
        ("record", "-r", night(1, test_x="passed")),
        ("check", "plain.yaml", "-r", path),
    ):
        done = cli(
            *command,
            status=2,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (500 << 20,) * 2),
        )
        assert path.name in done.stderr and "fits in memory" in done.stderr
