"""Seeded inputs shaped like those of a PyTorch back end."""

import random
from datetime import date, timedelta

OPS = ["add", "mul", "matmul", "conv2d", "softmax", "index_put", "linalg_svd", "fft_rfft", "cumsum", "nn_functional_pad"]  # fmt: skip
KINDS = ["compare_cpu", "out", "noncontiguous_samples", "fn_grad", "dispatch_meta_outplace", "python_ref"]  # fmt: skip
TYPES = ["float16", "float32", "float64", "bfloat16", "complex64", "int64", "bool"]
PREFIX = "third_party.torch-xpu-ops.test.xpu."


def names(number, seed=0):
    pick = random.Random(seed).choice
    return [
        f"test_{pick(KINDS)}_{pick(OPS)}_{i}_xpu_{pick(TYPES)}" for i in range(number)
    ]


def keyed_list(entries, files=20):
    lines = ["skip_dict = {"]
    for file in range(files):
        lines.append(f'    "test_{file}_xpu.py": (')
        for index, name in enumerate(names(entries // files, file)):
            if index % 8 == 0:
                lines.append(
                    f"        # Wrong: https://github.com/org/repo/issues/{file * 1000 + index}"
                )
            lines.append(f'        "{name}",')
        lines.append("    ),")
    return "\n".join([*lines, "}", ""])


def id_to_reason(entries):
    rows = (
        f'    "unit/test_{i % 50}.py::TestX::{name}": "Hangs, SW-{i}",'
        for i, name in enumerate(names(entries))
    )
    return "\n".join(["skip_tests = {", *rows, "}", ""])


def nightly(skips, total, files):
    """{module: [(name, outcome)]}: the list's own tests, most passing, among many others."""
    chance = random.Random(1).random
    keys = [*skips._files, *(f"test_more_{i}_xpu.py" for i in range(files))][:files]
    run = {}
    for seed, key in enumerate(keys):
        section = skips._files.get(key)
        listed = (
            [e.pattern for e in section.entries if e.pattern.startswith("test")]
            if section
            else []
        )
        tests = list(dict.fromkeys(listed + names(total // files, seed + 1000)))[
            : total // files
        ]
        outcomes = (
            "failed" if (x := chance()) < 0.01 else "skipped" if x < 0.15 else "passed"
            for _ in tests
        )
        run[key.removesuffix(".py")] = list(zip(tests, outcomes, strict=True))
    return run


SPELLINGS = {
    "plain": ("", ""),
    "with `file`": (' file="{module}.py"', ""),
    "with output": ("", "<system-out>seed 1234, on xpu:0\n</system-out><system-err />"),
}
"""How pytest writes a testcase: by default, under PyTorch's conftest, and with junit_logging."""


def write_junit(folder, run, spelling="plain", day="2027-01-01", seconds=lambda: 0.012):
    children = {
        "passed": "",
        "skipped": '<skipped type="pytest.skip" message="Skipped!">common_utils.py:1: Skipped!</skipped>',
        "failed": '<failure message="AssertionError: Tensor-likes are not close!">'
        + "  File x.py, line 1, in test\n" * 20
        + "</failure>",
    }
    file, output = SPELLINGS[spelling]
    endings = {
        outcome: f">{child}{output}</testcase>" if child or output else " />"
        for outcome, child in children.items()
    }
    folder.mkdir()
    for module, tests in run.items():
        dotted = module.replace("/", ".")
        more = file.format(module=module)
        cases = "".join(
            f'<testcase classname="{PREFIX}{dotted}.TestXPU" name="{name}" time="{seconds():.3f}"{more}{endings[outcome]}'
            for name, outcome in tests
        )
        suite = f'<testsuite name="pytest" tests="{len(tests)}" timestamp="{day}T00:00:00+00:00">'
        (folder / f"{dotted}.xml").write_text(
            f'<?xml version="1.0" encoding="utf-8"?><testsuites>{suite}{cases}</testsuite></testsuites>'
        )


def write_nights(folder, skips, nights):
    """A run of the listed tests for each night. A third fail now and then."""
    chance = random.Random(2).random
    folder.mkdir()
    for night in range(nights):
        cases = "".join(
            f'<testcase classname="{e.key[:-3]}.TestXPU" name="{e.pattern}" time="0.012"'
            + (
                '><failure message="no">no</failure></testcase>'
                if n % 3 == 0 and chance() < 0.3
                else " />"
            )
            for n, e in enumerate(skips.entries)
        )
        day = date(2024, 1, 1) + timedelta(night)
        properties = f'<properties><property name="skiplist_version" value="2.16.0.dev{day:%Y%m%d}"/></properties>'
        (folder / f"{day}.xml").write_text(
            f'<testsuite name="pytest" timestamp="{day}T03:00:00+00:00">{properties}{cases}</testsuite>'
        )


def another_night(run, skips, seed):
    """The same tests. A third of those listed fail now and then, and 20 others just tonight."""
    rng = random.Random(seed)
    unsteady = {entry.pattern for entry in skips.entries[::3]}
    night = {
        module: [
            (name, "failed" if name in unsteady and rng.random() < 0.2 else outcome)
            for name, outcome in tests
        ]
        for module, tests in run.items()
    }
    for tests in rng.choices(list(night.values()), k=20):
        at = rng.randrange(len(tests))
        tests[at] = tests[at][0], "failed"
    return night


def write_log(path, run):
    with open(path, "w") as log:
        for module, tests in run.items():
            log.write(
                f"{'=' * 20} test session starts {'=' * 20}\ncollected {len(tests)} items\n\n"
            )
            log.writelines(
                f"{module}.py::TestXPU::{name} {outcome.upper()} [0.0120s] [ 50%]\n"
                for name, outcome in tests
            )
            counts = ", ".join(
                f"{sum(o == kind for _, o in tests)} {kind}"
                for kind in ("failed", "passed", "skipped")
            )
            log.write(f"\n{'=' * 20} {counts} in 9.00s {'=' * 20}\n")


def write_report_log(path, run):
    with open(path, "w") as log:
        log.write('{"pytest_version": "9.0.0", "$report_type": "SessionStart"}\n')
        for module, tests in run.items():
            for name, outcome in tests:
                for when, result in (
                    ("setup", "passed"),
                    ("call", outcome),
                    ("teardown", "passed"),
                ):
                    log.write(
                        f'{{"nodeid": "{module}.py::TestXPU::{name}", "outcome": "{result}", "longrepr": null, '
                        f'"when": "{when}", "duration": 0.004, "$report_type": "TestReport"}}\n'
                    )
        log.write('{"exitstatus": 1, "$report_type": "SessionFinish"}\n')


UNITS = [" ", "_", "_ ", "=", "= ", "!", "! ", "-", ".", "a.", "(", " (", " (A", "] ", "[ ", "1", " ...", "\t", "a (b) ... ", "SKIPPED (", ") ", ":1"]  # fmt: skip
STARTS = ["", "test_a ", "a.py::t ", "> ", "a.py::t[", "a.py::t SKIPPED (", "SUBFAILED(", "[gw0] FAILED ", "t (m.T) ", "1 - ", "Test #1: ", "Start 1: ", "_ ", "= ", "!!! ", "[ OK ] "]  # fmt: skip


def awkward_logs(unit, length):
    """Logs whose lines start like a runner's, and then repeat one piece of its grammar."""
    body = "".join(f"{start}{unit * (length // len(unit))}x\n" for start in STARTS)
    return [
        context + body
        for context in ("", "[ RUN ] A.b\nt (m.T)\n", "=== FAILURES ===\n")
    ]


def write_suite(folder, tests):
    """One file of generated unittest methods, as PyTorch makes them. Returns their names."""
    every = names(tests)
    (folder / "names.txt").write_text("\n".join(every))
    (folder / "test_ops.py").write_text(
        "import unittest\n\n\nclass TestOps(unittest.TestCase):\n    pass\n\n\n"
        "for name in open('names.txt').read().split():\n"
        "    setattr(TestOps, name, lambda self: None)\n"
    )
    return every


SITES = [
    '@pytest.mark.xfail(reason="wrong sign, see gh-{0}")',
    '# Hangs since the rewrite\n    @pytest.mark.skip(reason="#{0}")',
    '@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")',
    '@pytest.mark.parametrize("n", [1, pytest.param({0}, marks=pytest.mark.xfail)])',
]
METHOD = '''    def test_{name}(self, n=1):
        """Compare with the reference, as in issue {n}."""
        values = np.arange({n}, dtype=np.float64).reshape(-1, 1)
        # The reference works on lists
        expected = [reference(x, axis=0, keepdims=True) for x in values.tolist()]
        for scale in (1, 2.5, -1e3):
            result = compute(values * scale, method="{name}", options={{"tol": 1e-9}})
            assert_allclose(result.values[:, 0], np.array(expected) * scale, rtol=1e-7)
'''


def write_test_code(folder, files):
    """Modules of 20 tests each. Every one has sites, so none is spared the parsing."""
    folder.mkdir()
    for file in range(files):
        parts = ["import sys\n\nimport numpy as np\nimport pytest\n\n\nclass TestOps:"]
        for n, name in enumerate(names(20, file)):
            site = f"    {SITES[n // 5].format(n)}\n" * (n % 5 == 0)
            parts.append(site + METHOD.format(name=name[5:], n=n))
        (folder / f"test_{file}.py").write_text("\n".join(parts))


def slow_module(sites, lifted=None):
    """It takes 2 s to import. Half of its sites are stale, and a quarter are on parameters."""
    lines = ["import time", "import pytest", "time.sleep(2)"]
    marks = 'pytest.mark.skip(reason="hangs")', "pytest.mark.xfail", "pytest.mark.xfail(strict=True)"  # fmt: skip
    rows = sites // 4
    for n in range(rows, sites):
        lines += [f"@{marks[n % 3]}"] * (n != lifted)
        lines.append(f"def test_{n}(): assert {n} % 2")
    given = (
        f"pytest.param({n}, marks={'()' if n == lifted else marks[n % 3]})"
        for n in range(rows)
    )
    lines.append(f'@pytest.mark.parametrize("n", [{", ".join(given)}])')
    return "\n".join([*lines, "def test_rows(n): assert n % 2", ""])
