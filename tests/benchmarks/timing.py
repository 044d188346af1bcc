"""Running the two sides by turns, and printing a row of the table."""

import subprocess
import sys
import time
from pathlib import Path

import inputs

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"
COMMAND = str(Path(sys.executable).with_name("skiplist"))
# Linux carries a parent's peak memory over to its child, so a small parent measures it.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*command, cwd=None, status=1):
    def run():
        done = subprocess.run(
            command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        assert done.returncode in (0, status) and b"Traceback" not in done.stderr, (
            done.stderr
        )

    return run


def peak(*command):
    kib = int(subprocess.check_output([sys.executable, "-c", PEAK, *command]))
    return f", {kib / 1024:.0f} MiB"


def best(*works, turns, pick=min):
    times = [[] for _ in works]
    for _ in range(turns):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [pick(taken) for taken in times]


def compare(title, ours, peer, target=None, turns=5, note=""):
    mine, theirs = best(ours, peer, turns=turns)
    goal = (
        f"{target} ({'met' if theirs / mine >= target else 'MISSED'})" if target else ""
    )
    print(
        f"| {title} | {mine:.3f} s{note} | {theirs:.3f} s | {theirs / mine:.2f} | {goal} |",
        flush=True,
    )


def largest(scale):
    """The corpus's largest list, or a generated one of that size times ``scale``."""
    real = CORPUS / "history" / "largest.py"
    return (
        real.read_text()
        if scale == 1 and real.exists()
        else inputs.keyed_list(3136 * scale, 40)
    )
