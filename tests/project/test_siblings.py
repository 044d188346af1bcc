"""Lists side by side with no configuration, which may be for different platforms."""

import pytest
from project_files import cli, junit, write

import skiplist

pytestmark = pytest.mark.usefixtures("here")
ID = "test_a.py::test_x\n"
MODULE = 'skip_dict = {{"test_a.py": (\n    # {}\n    "test_x",\n)}}\n'


def verdict(name, *labels, **options):
    runs = [
        skiplist.read_results(junit(f"{x}.xml", {"test_a::test_x": "passed"}), x)
        for x in labels
    ]
    report = skiplist.check(skiplist.load(name), runs, complete=True, **options)
    return report.judgements[0].verdict


@pytest.mark.parametrize(
    ("own", "other", "own_label", "other_label"),
    [
        ("numpy-xfails.txt", "dask-xfails.txt", "numpy", "dask"),
        ("skiplist/a770/ops.txt", "skiplist/xe2/ops.txt", "a770", "xe2"),
        ("skips_torch_cpu.txt", "skips_jax.txt", "torch-cpu", "jax"),
    ],
)
def test_a_siblings_label_proves_nothing(own, other, own_label, other_label):
    write(own, ID)
    assert verdict(own, other_label) == "stale"
    write(other, ID)
    assert verdict(own, other_label) == "unverified"
    assert verdict(own, own_label) == verdict(own, "nightly") == "stale"


def test_variables_are_siblings_too():
    write("skips.py", f"g1_skips = [{ID.strip()!r}]\ng2_skips = [{ID.strip()!r}]\n")
    assert verdict("skips.py:g1_skips", "g2") == "unverified"
    assert verdict("skips.py:g1_skips", "g1") == "stale"


def test_init_of_one_file_names_the_siblings_platform():
    write("numpy-xfails.txt", ID), write("dask-xfails.txt", ID)
    cli("init", "numpy-xfails.txt")
    assert {"numpy", "dask"} <= set(skiplist.Project.load().platforms)


@pytest.mark.parametrize(
    ("reason", "labels", "require", "expected"),
    [
        ("Wrong sign", ["bmg"], [], "unverified"),
        ("Wrong sign", ["bmg", "arc"], [], "stale"),
        ("Wrong sign", ["bmg"], ["bmg"], "stale"),
        ("BMG hang", ["bmg"], [], "stale"),
    ],
)
def test_a_common_module_needs_each_siblings_platform(
    reason, labels, require, expected
):
    for name in "common", "bmg", "arc":
        write(f"skip_list_{name}.py", MODULE.format(reason))
    assert verdict("skip_list_common.py", *labels, require=require) == expected


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        ("skiplist/a770/ops.txt", "skiplist/xe2/ops.txt", "unverified"),
        ("skips_cuda.txt", "skips_cpu.txt", "unverified"),
        ("skips-py313.txt", "skips-py311.txt", "unverified"),
        ("skips_unit.txt", "skips_integration.txt", "stale"),
    ],
)
def test_a_list_for_one_of_several_machines_needs_a_label(own, other, expected):
    write(own, ID), write(other, ID)
    assert verdict(own, "") == expected


def test_a_module_with_a_plain_name_is_the_common_one():
    for name in "skip_list.py", "skip_list_windows.py":
        write(name, MODULE.format("Wrong sign"))
    assert verdict("skip_list.py", "linux") == "unverified"
    assert verdict("skip_list.py", "linux", "windows") == "stale"
