"""Reading lists of every shape, and refusing what is no list."""

import pytest
from formats.python.edit_tables import table
from project_files import write

import skiplist


def load(text, variable=None):
    return skiplist.load(write("skips.py", text), variable)


def applied(skips):
    return " ".join(":".join((*e.keys, e.pattern)) for e in skips.entries if not e.lost)


@table(
    "text, entries",
    annotated=('S: list[str] = ["a"]', "a"),
    operators=('S = ["a"] + ["b"]\nS += ("c",)\nS = S + ["d"]', "a b c d"),
    sets=('S = frozenset({"a"}) | set(["b"])\nS |= {"c"}\nS.add("d")', "a b c d"),
    methods=('S = []\nS.append("a")\nS.extend(["b"])', "a b"),
    keys=('S = {"k": ["a"]}\nS["m"] = ["b"]\nS["k"].append("c")', "k:a m:b k:c"),
    key_extended=('S = {"k": ["a"]}\nS["k"] = S["k"] + ["b"]', "k:a k:b"),
    key_overwritten=('S = {"k": ["a"]}\nS.update({"k": ["b"]})', "k:b"),
    key_twice=('S = {"k": {"m": ["a"]}, "k": {"n": ["b"]}}', "k:n:b"),
    key_deleted=('S = {"k": ["a"], "m": ["b"]}\ndel S["k"]', "m:b"),
    overwritten=('S = ["a"]\nS = ["b"]', "b"),
    overwritten_sometimes=('S = ["a"]\nif A:\n    S = ["b"]', "a b"),
    subtracted=('S = {"a", "b", "c"} - {"b"}\nS -= {"c", "d"}', "a"),
    subtracted_from_a_part=('S = {"a"} | ({"b"} - {"a"})', "a b"),
    subtracted_sometimes=('S = {"a"}\nif A:\n    S -= {"a"}', "a"),
    constants=('D = "../t"\nS = {f"{D}/a.py": ("a",), D + "/b.py": ("b",)}', "../t/a.py:a ../t/b.py:b"),
    global_name=('S = ["a"]\ndef more():\n    global S\n    S += ["b"]', "a b"),
    attribute=('class C:\n    S = ["a"]\n    def f(self):\n        self.S += ["b"]', "a b"),
    hash_in_a_string=('S = ["a#1", \'b"#\']', 'a#1 b"#'),
)  # fmt: skip
def test_pieces(here, text, entries):
    skips = load(text, "S")
    assert (applied(skips), skips.unread) == (entries, ())


@table(
    "text, reasons",
    run=('S = [\n# one\n# two\n"a",\n"b",\n\n"c",\n]', ["one\ntwo", "one\ntwo", ""]),
    beside=('S = [\n# one\n"a",  # two\n"b",\n]', ["one\ntwo", "one"]),
    above_a_key=('S = {\n# file\n"t.py": (\n"a",\n# own\n"b",\n),\n}', ["file", "own"]),
    above_the_variable=('# Licence\nS = ["a"]', [""]),
    statement=('S = []\n# one\nS.append("a")  # two\nS.append("b")', ["one\ntwo", "one"]),
    for_tools=('S = [\n"a",  # noqa: E501\n"b",  # why  # type: ignore\n]', ["", "why"]),
    reference=('S = ["a"]  #4947', ["#4947"]),
    last_key_on_the_line=('S = {"t.py": ["a"], "u.py": ["b"]}  # why', ["", "why"]),
    value=('S = {"t.py::a": "hangs"}', ["hangs"]),
    key=('S = {"No windows": {"a"}, "Slow": {"b"}}', ["No windows", "Slow"]),
)  # fmt: skip
def test_reasons(here, text, reasons):
    assert [entry.reason for entry in load(text).entries] == reasons


def test_a_keep_mark_holds_for_its_whole_line(here):
    skips = load('S = {"t.py": ["a"], "u.py": ["b"]}  # skiplist: keep')
    assert [(entry.keep, entry.reason) for entry in skips.entries] == [(True, "")] * 2


@table(
    "text, roles, match, is_guess",
    files=('S = {"t.py": ("a",)}', ("file",), "keyword", False),
    ids=('S = {"t.py::a": "hangs"}', ("entry",), "id", False),
    flat_ids=('S = ["t.py::a"]', (), "id", False),
    flat_files=('S = ["nn/test_a"]', (), "file", True),
    classes=('S = {"TestA": {"a"}}', ("class",), "id", True),
    reasons=('S = {"No windows": {"m.A"}}', ("reason",), "id", True),
    platforms=('S = {"common": {"nn": ["a"]}}', ("platform", "label"), "keyword", True),
)
def test_shapes(here, text, roles, match, is_guess):
    shape = load(text)._shape
    assert (shape.roles, shape.match, bool(shape.guessed)) == (roles, match, is_guess)


def test_code_is_reported_and_never_run(here):
    text = 'S = ["a", open("ran", "w")] + [x for x in T]\nS.insert(0, "b")'
    skips = load(text)
    assert applied(skips) == "a"
    assert [(part.line, part.code) for part in skips.unread] == [
        (1, 'open("ran", "w")'),
        (1, "[x for x in T]"),
        (2, 'S.insert(0, "b")'),
    ]
    assert not (here / "ran").exists()


def test_blocklists_in_a_runner_script(here):
    path = write(
        "run_test.py",
        """
        import os, sys

        sys.path.append("tools")
        os.environ["TESTING"] = "1"
        __all__ = ["main"]
        WINDOWS_BLOCKLIST = [
            "distributed/rpc/test_share_memory",
        ] + [test for test in TESTS if test.startswith("fsdp")]
        ROCM_BLOCKLIST = ["test_jit_legacy"]
        if TEST_WITH_ROCM and isRocmArchAnyOf(("gfx1100",)):
            # Does not build
            ROCM_BLOCKLIST.append("inductor/test_max_autotune")

        def main(options):
            found = []
            found.extend(options.tests)
        """,
    )
    windows, rocm = skiplist.Project()._open_all(str(path))
    assert (windows.variable, len(windows.unread)) == ("WINDOWS_BLOCKLIST", 1)
    assert rocm.entries[1].guard == (
        'TEST_WITH_ROCM and isRocmArchAnyOf(("gfx1100",))',
    )
    assert rocm.entries[1].reason == "Does not build"


def test_a_features_class(here):
    path = write(
        "features.py",
        """
        class DatabaseFeatures(BaseDatabaseFeatures):
            test_collations = {"ci": "nocase", "cs": "binary"}
            django_test_expected_failures = {"schema.tests.SchemaTests.test_alter"}

            @cached_property
            def django_test_skips(self):
                skips = {"No window functions.": {"expressions.tests.WindowTests"}}
                if self.connection.is_in_memory_db():
                    skips.update({"Needs a file.": {"servers.tests.Close.test_a"}})
                else:
                    skips.update({"Needs memory.": {"backends.tests.Memory.test_b"}})
                return skips
        """,
    )
    skips = skiplist.load(path, "skips")
    assert [(e.reason, e.guard) for e in skips.entries] == [
        ("No window functions.", ()),
        ("Needs a file.", ("self.connection.is_in_memory_db()",)),
        ("Needs memory.", ("not (self.connection.is_in_memory_db())",)),
    ]
    assert len(skiplist.load(path, "django_test_expected_failures").entries) == 1


def test_ids_with_reasons_of_several_kinds(here):
    skips = load(
        """
        from collections.abc import Mapping

        EXPECTED_FAILURES: Mapping[str, str | tuple[str, bool]] = {
            "tests/io/test_csv.py::test_read[a b]": "Needs a " "newer reader",
            "tests/io/test_csv.py::test_scan": ("Only on old versions", OLD),
            "tests/io/test_csv.py::test_sink": f"Fails on {version()}",
        }
        """
    )
    reasons = [entry.reason for entry in skips.entries]
    assert reasons == ["Needs a newer reader", "Only on old versions", ""]


def test_sets_that_are_built_from_each_other(here):
    skips = load(
        """
        BASE_XFAIL_SET = {"Add_basic"}
        XFAIL_SET = (BASE_XFAIL_SET | {"Mul_basic", "Div_basic"}) - {"Add_basic"}
        if torch_version() < version.parse("2.3"):
            XFAIL_SET = XFAIL_SET | {"Old_basic"}
        """,
        "XFAIL_SET",
    )
    assert applied(skips) == "Mul_basic Div_basic Old_basic"
    assert [part.code for part in skips.unread] == ["BASE_XFAIL_SET"]


def test_guards(here):
    skips = load(
        """
        S = ["a"] + (["b"] if PYPY else [])
        if WIN:
            if PY3:
                S += ["c"]
        elif OSX:
            S += ["d"]
        try:
            import ssl
        except ImportError:
            S.append("e")
        """
    )
    assert [entry.guard for entry in skips.entries] == [
        (),
        ("PYPY",),
        ("WIN", "PY3"),
        ("not (WIN)", "OSX"),
        ("except ImportError",),
    ]


def test_one_name_in_two_scopes(here):
    text = 'class A:\n    S = ["a"]\nclass B:\n    S = ["b"]'
    assert applied(load(text, "B.S")) == "b"


@table(
    "data, message",
    syntax=(b'S = [\n"a",\n"b" 1]', "skips.py:2: syntax error|skips.py:3: syntax error"),
    conflict=(b"S = [\n<<<<<<< HEAD\n]", "skips.py:2: unresolved merge conflict"),
    no_list=(b"A = 1\n", "skips.py: no skip list here"),
    empty=(b"", "skips.py: no skip list here"),
    several=(b'A = ["a"]\nB = ["b"]', "skips.py: it has several lists; name one"),
    not_utf8=(b'\n\nS = ["\xff"]', "skips.py:3: Python cannot decode this file"),
    utf16=('S = ["a"]'.encode("utf-16"), "skips.py:1: Python cannot decode"),
    unknown_coding=(b"# coding: nonsense\n", "skips.py:1: Python cannot decode"),
    null=(b'S = ["a"]\0', "skips.py:1: Python cannot decode null bytes"),
    later_null=(b'\n\nS = ["a"]\0', "skips.py:3: Python cannot decode null bytes"),
    utf16_unmarked=('S = ["a"]'.encode("utf-16-le"), "skips.py:1: .* save it as UTF-8"),
    too_large=(b"#" * (17 << 20), "skips.py: larger than the limit of 16 MiB"),
    too_many=(b"S = [" + b"1," * 1_100_000 + b"]", "skips.py: over the limit of 500,000 strings, names and brackets; split it"),
    statements=(b"a=1;" * 3_000_000, "skips.py: over the limit of 500,000 strings"),
    after_quotes=(b"# it's\n'\\'';" + b"-a;" * 300_000, "skips.py: over the limit of 500,000 strings"),
    old_line_ends=(b"# a\r" + b"-a;" * 300_000, "skips.py: over the limit of 500,000 strings"),
    in_f_string=(b"f'{" + b"a<" * 600_000 + b"a}'", "skips.py: over the limit of 500,000 strings"),
    lines=(b"\r" * 1_100_000, "skips.py: over the limit of 1,000,000 lines"),
    deep_keys=(b"S = " + b'{"k": ' * 30 + b"[]" + b"}" * 30, "skips.py:1: keys are nested over 20 deep"),
    deep_brackets=(b"S = " + b"[" * 999 + b"]" * 999, "skips.py.*nested"),
    long_sum=(b"S = []" + b' + ["a"]' * 5000, "skips.py: the code is nested too deeply"),
)  # fmt: skip
def test_bad_input(here, data, message):
    (here / "skips.py").write_bytes(data)
    with pytest.raises(skiplist.ReadError, match=f"^({message})"):
        skiplist.load("skips.py")


def test_the_words_of_strings_and_comments_count_toward_no_limit(here):
    words = "a b " * 300_000
    write("skips.py", f"'{words}'\n# {words}\nS = ['a']")
    assert len(skiplist.load("skips.py").entries) == 1


@table(
    "reference, message",
    missing=("absent.py", "absent.py: cannot read it: No such file or directory"),
    folder=("folder", "folder: cannot read it: "),
    variable=(
        "skips.py:SKIP",
        "skips.py: unknown variable 'SKIP'; did you mean 'SKIPS'",
    ),
    issue=("notes.md", "notes.md: not a skip issue"),
)
def test_bad_reference(here, reference, message):
    write("skips.py", 'SKIPS = ["a"]')
    write("notes.md", "Nothing here")
    (here / "folder").mkdir()
    with pytest.raises(skiplist.ReadError, match=f"^{message}"):
        skiplist.load(reference)
