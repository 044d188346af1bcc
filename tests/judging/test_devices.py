"""A run of generated tests proves nothing unless some are for the platform's device."""

import pytest
from project_files import inventory, junit, write

import skiplist
from skiplist.model import devices

CPU = {"test_ops.TestOpsCPU::test_histogram_cpu_float32": "passed"}
CONFIG = "lists: {s: s.py}\nplatforms: {gpu: {lists: [s], device: %s}}"


@pytest.fixture(autouse=True)
def skips(here):
    write(
        "s.py",
        'S = {"test_ops.py": ("histogram", "test_mean_xpu_float32", "test_input_clamps")}',
    )


def judged(path, name="s.py"):
    skips = skiplist.load(name)
    whole, sifted = (
        skiplist.check(
            skips, skiplist.read_results(path, only=only), complete=True
        ).judgements
        for only in (None, skips)
    )
    assert whole == sifted
    return whole


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ("test_ops.TestOpsCPU::test_add_cpu", "unverified"),
        ("test_ops_xpu.TestMisc::test_input", "unverified"),
        ("test_ops.TestOpsCUDA::test_add_cuda", "unverified"),
        ("test_ops.TestOpsXPU::test_add", "stale"),
        ("test_nn.TestNN::test_add_xpu_float32", "stale"),
        ("test_nn::test_add[xpu-float32]", "unverified"),
        ("test_nn::test_copy_xpu", "unverified"),
    ],
)
def test_a_skipped_test_shows_the_device_only_if_it_was_made_for_it(other, verdict):
    assert judged(junit("r.xml", CPU | {other: "skipped"}))[0].verdict == verdict


@pytest.mark.parametrize(
    "other", ["test_nn::test_copy_xpu", "test_nn::test_add[xpu-float32]"]
)
@pytest.mark.parametrize("outcome", ["passed", "failed"])
def test_a_test_that_ran_shows_its_device(other, outcome):
    assert judged(junit("r.xml", CPU | {other: outcome}))[0].verdict == "stale"


def test_the_device_may_be_set():
    run = junit("r.xml", CPU | {"test_nn.TestNN::test_add_tpu": "passed"})
    for device, step in ("cpu", ""), ("tpu", ""), ("cuda", "device"):
        write("skiplist.yaml", CONFIG % device)
        assert judged(run)[0].step == step


def test_the_name_of_a_file_gives_the_device_where_no_entry_does():
    write("s.py", 'S = {"test_ops_xpu.py": ("histogram", "test_histogram_cpu")}')
    run = junit("r.xml", {"test_ops_xpu.TestOpsCPU::test_histogram_cpu": "passed"})
    assert [judgement.step for judgement in judged(run)] == ["device", ""]


def test_tests_that_are_not_generated_need_no_device():
    assert (
        judged(junit("r.xml", {"test_ops.T::test_histogram": "passed"}))[0].verdict
        == "stale"
    )
    write("test_ops.py", "def test_histogram_cpu(): ...")
    assert (
        judged(junit("r.xml", {"test_ops::test_histogram_cpu": "passed"}))[0].verdict
        == "stale"
    )


def test_a_listing_with_no_variants_at_all_shows_nothing_dead():
    write(
        "test_ops.py",
        "def test_plain(): ...\ninstantiate_device_type_tests(T, globals())",
    )
    listing = inventory("i.txt", "test_ops.py::test_plain")
    assert {j.verdict for j in judged(listing)} == {"unverified"}


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["test_a_xpu", "test_b_xpu_int8", "test_cuda_graph"], {"xpu"}),
        (["TestOpsCUDA", "test_x.py::TestMps::test_a"], {"cuda", "mps"}),
        (["test_input", "test_clamps", "test_relax_lad"], set()),
    ],
)
def test_most_named(patterns, expected):
    assert devices.most_named(patterns) == expected
