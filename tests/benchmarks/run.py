"""Time skiplist against its peers: python tests/benchmarks/run.py [SCALE...] [NAME...]

Each figure is the best of several turns, with the two sides taking turns in one run.
"""

import compileall
import os
import sys
import tempfile
from pathlib import Path

from of_features import features, page
from of_lists import code, edit, formats, lint, shapes
from of_pytest import experiment, overhead, plugin, verify
from of_reasons import long_reason, reasons
from of_results import (
    check,
    history,
    lines,
    nights,
    one_file,
    others,
    regex,
    short_patterns,
)

import skiplist

BENCHMARKS = [
    check, one_file, short_patterns, regex, lines, nights, history, lint, edit, shapes, formats,
    plugin, overhead, verify, code, experiment, others, features, page, reasons, long_reason,
]  # fmt: skip


def main(names):
    # An install compiles the package, as it did the peers; a checkout may not have.
    compileall.compile_dir(Path(skiplist.__file__).parent, quiet=1)
    print("| Work | skiplist | Peer | Times faster | Target |\n|---|---|---|---|---|")
    scales = [int(name) for name in names if name.isdigit()] or [1, 10]
    for benchmark in BENCHMARKS:
        if benchmark.__name__ in names or all(name.isdigit() for name in names):
            for scale in scales:
                with tempfile.TemporaryDirectory() as folder:
                    os.chdir(folder)
                    benchmark(scale)
                    os.chdir(Path(folder).parent)


if __name__ == "__main__":
    main(sys.argv[1:])
