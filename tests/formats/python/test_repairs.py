"""Renaming keys, and the fixes of lint."""

import pytest
from formats.python.edit_tables import check_edit, table
from project_files import write

import skiplist


@table(
    "old, new, diff",
    keeps_quotes_and_comments=(
        "t.py",
        "u.py",
        """
         S = {
             # why
        -    't.py': ("a",),
        +    'u.py': ("a",),
         }
        """,
    ),
    keeps_a_constant=(
        "../test/t.py",
        "../test/u.py",
        """
         DIR = "../test"
        -S = {f"{DIR}/t.py": None}
        +S = {f"{DIR}/u.py": None}
        """,
    ),
    in_every_piece=(
        "t.py",
        "u.py",
        """
        -S = {"t.py": ["a"]}
        -S["t.py"] += ["b"]
        -S["t.py"] = S["t.py"] + ["c"]
        +S = {"u.py": ["a"]}
        +S["u.py"] += ["b"]
        +S["u.py"] = S["u.py"] + ["c"]
         if OLD:
        -    del S["t.py"]
        +    del S["u.py"]
        """,
    ),
    whole_file_pattern=(
        "nn/t.py",
        "nn/u.py",
        """
        -S = {"nn/t.py": ("t.py::",)}
        +S = {"nn/u.py": ("u.py::",)}
        """,
    ),
    nested_key=(
        "common:nn",
        "common:cuda",
        """
        -S = {"common": {"nn": ["a"]}, "win": {"nn": ["b"]}}
        +S = {"common": {"cuda": ["a"]}, "win": {"nn": ["b"]}}
        """,
    ),
    line_that_grows_too_long=(
        "t.py",
        "a_file_with_a_rather_long_name_indeed.py",
        """
         S = {
        -    "t.py": ("a_test_with_a_name_that_is_quite_as_long",),
        +    "a_file_with_a_rather_long_name_indeed.py": (
        +        "a_test_with_a_name_that_is_quite_as_long",
        +    ),
         }
        """,
    ),
    line_that_now_fits=(
        "a_file_with_a_rather_long_name_indeed.py",
        "t.py",
        """
         S = {
        -    "a_file_with_a_rather_long_name_indeed.py": (
        -        "a_test_with_a_name_that_is_quite_as_long",
        -    ),
        +    "t.py": ("a_test_with_a_name_that_is_quite_as_long",),
         }
        """,
    ),
    merges=(
        "t.py",
        "u.py",
        """
         S = {
        -    "t.py": ("a",),
        -    "u.py": ("b",),
        +    "u.py": ("b", "a"),
         }
        """,
    ),
    merges_with_another_statement=(
        "t.py",
        "u.py",
        """
         S = {}
        -S["u.py"] = ("a",)
        -S.update({"t.py": None})
        +S.update({"u.py": ("a",)})
        """,
    ),
)
def test_rename(tmp_path, old, new, diff):
    def rename(path):
        skips = skiplist.load(path, "S")
        is_there = any(section.key == old for section in skips.sections)
        return skips.rename(old if is_there else new, new)

    check_edit(tmp_path, diff, rename)


@table(
    "module, message",
    unknown=('S = {"tt.py": None}', "unknown key 't.py'; did you mean 'tt.py'"),
    guarded=('S = {"u.py": ["a"]}\nif A:\n    S["t.py"] = []', "other conditions"),
    computed=('S = {"t.py": [f()], "u.py": []}', "part of it is computed by code"),
)
def test_a_rename_that_would_lose_skips_is_refused(here, module, message):
    with pytest.raises(skiplist.EditError, match=message):
        skiplist.load(write("skips.py", module)).rename("t.py", "u.py")


@table(
    "diff",
    missing_comma="""
     S = {
         "t.py": (
    -        "test_a"  # why
    +        "test_a",  # why
             # other
             "test_b",
         ),
     }
    """,
    missing_comma_in_what_is_no_tuple="""
     S = {
         "t.py": (
    -        "test_a"
    -        "test_b"
    +        "test_a",
    +        "test_b",
         ),
     }
    """,
    missing_comma_that_hid_a_copy="""
     S = [
         "test_a",
    -    "test_b"
    -    "test_a",
    +    "test_b",
     ]
    """,
    name_that_is_only_wrapped="""
     S = ["test_a" "_b", ("test_c" "test_d")]
    """,
    not_a_tuple="""
    -S = {"t.py": ("test_a"), "u.py": "test_b"}
    +S = {"t.py": ("test_a",), "u.py": ("test_b",)}
    """,
    not_a_tuple_on_several_lines="""
     S = {
    -    "t.py": (
    -        "test_a"
    -    ),
    +    "t.py": (
    +        "test_a",
    +    ),
     }
    """,
    duplicate_entry="""
     S = [
         # why
         "test_a",
         "test_b",
    -    "test_a",
     ]
    """,
    duplicate_key="""
     S = {
    -    "t.py": (
    -        # why
    -        "test_a",
    -        "test_b",
    -    ),
         "u.py": None,
         "t.py": (
             "test_b",
             "test_c",
    +        # why
    +        "test_a",
         ),
     }
    """,
    duplicate_key_keeps_every_comment="""
     S = {
         # slow
    -    "t.py": None,
    -    "t.py": ("test_a",),
    +    "t.py": ("test_a",),
     }
    """,
    key_three_times="""
    -S = {"t.py": ("test_a",), "t.py": ("test_b",), "t.py": None}
    +S = {"t.py": ("test_a", "test_b")}
    """,
    duplicate_nested_key="""
     S = {
    -    "common": {"nn": ["test_a"]},
    -    "common": {"nn": ["test_b"]},
    +    "common": {"nn": ["test_b", "test_a"]},
     }
    """,
)
def test_fix(tmp_path, diff):
    check_edit(tmp_path, diff, lambda path: skiplist.fix(skiplist.load(path, "S")))
