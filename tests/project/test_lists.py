"""``SkipList`` as a value, for modules and for skip issues."""

import pytest
from project_files import junit, python, write

import skiplist

ISSUE = (
    "Cases:\r\n~~op_ut,m.A,test_old~~\r\nop_ut,m.A,test_a[1,2]\r\n\r\nop_ut,m.A,test_b"
)


@pytest.fixture
def skips(here):
    return skiplist.load(
        write("skips.py", 'S = {"t.py": ("a", "b"), "u.py": ("a",)}\n')
    )


def test_an_edit_changes_neither_the_list_nor_the_file(skips):
    edited = skips.remove(skiplist.select(skips, patterns="a")).add("t.py", "c")
    assert [entry.pattern for entry in edited.entries] == ["b", "c"]
    assert len(skips.entries) == 3
    assert skips.path.read_text() == skips.text


@pytest.mark.parametrize(
    ("pattern", "cause"), [("a", "under several keys"), ("ab", "unknown entry")]
)
def test_a_pattern_must_name_one_entry(skips, pattern, cause):
    with pytest.raises(skiplist.EditError, match=cause):
        skips.remove(pattern)


def test_a_bare_string_is_one_item(here):
    skips = skiplist.load(
        write("s.py", 'S = {"t.py": ("ab", "c*"), "u.py": ("d",)}  # #12')
    )
    assert [e.pattern for e in skiplist.select(skips, patterns="a*")] == ["ab"]
    assert [e.pattern for e in skiplist.select(skips, keys="u.py", issues="12")] == [
        "d"
    ]
    assert skiplist.lint(skips, ignore="bad-pattern") == []
    assert skiplist.export(skips, "k", keys="u.py", entries=skips.entries[2]) == "not d"
    with pytest.raises(skiplist.ReadError, match="'s.py' is not a list"):
        skiplist.select("s.py")
    with pytest.raises(skiplist.EditError, match="'ab' is not an entry"):
        skips.project.remove("ab")


def test_an_entry_stands_for_its_own_key_only(skips):
    assert [e.key for e in skips.remove(skips.entries[0]).entries] == ["t.py", "u.py"]


def test_entries_of_other_lists_are_passed_over(skips):
    other = skiplist.load(write("other.py", skips.text))
    assert skips.remove(other.entries) is skips


def test_what_is_there_is_not_added_again(skips):
    assert skips.add("t.py", ["a", "b"]).add("u.py") is skips
    assert len(skips.add("t.py", ["c", "c"]).entries) == 4


def test_saving_gives_the_list_to_go_on_with(skips):
    saved = skips.remove(skips.entries[0]).save()
    assert saved.diff() == ""
    assert saved.remove("b").save().text == skips.path.read_text()


def test_an_issue_joins_the_reason(skips):
    entry = skips.add("u.py", "c", reason="Hangs", issue="4947").entries[-1]
    assert (entry.reason, entry.issues) == ("Hangs\n#4947", ("#4947",))


def test_reading_imports_no_editor(skips):
    code = (
        "import skiplist, sys; skiplist.load('skips.py').entries; print(*sys.modules)"
    )
    assert not {"libcst", "pytest"} & set(python("-c", code).stdout.split())


def test_a_skip_issue_ends_at_a_blank_line(here):
    (entry,) = skiplist.load(
        write("issue.md", "Cases:\nop_ut,m.A,test_a\n\nx,y,z")
    ).entries
    assert (entry.line, entry.key, entry.pattern) == (2, "op_ut", "m.A::test_a")


@pytest.mark.parametrize(
    ("rest", "lines", "unread", "added_at"),
    [
        (
            "\n\nop_ut,m.A,test_a\nop_ut,m.A,test_b\n\n### Versions\na,b,c\n",
            [4, 5],
            [],
            6,
        ),
        ("op_ut,m.A,test_a\n\nop_ut,m.A,test_b\n~~op_ut,m.A,test_c~~\n", [2], [4], 3),
        ("\n### Versions\na,b,c\n", [], [], 2),
    ],
)
def test_blank_lines_in_a_skip_issue(here, rest, lines, unread, added_at):
    skips = skiplist.load(write("issue.md", f"Cases:\n{rest}"))
    assert [entry.line for entry in skips.entries] == lines
    assert [part.line for part in skips.unread] == unread
    assert skips.add("", "m.A::test_new").entries[-1].line == added_at


def test_a_skip_issue_is_edited_row_by_row(here):
    (here / "issue.md").write_bytes(ISSUE.encode())
    skips = skiplist.load("issue.md")
    edited = skips.remove(skips.entries).add("", "m.py::A::test_c")
    new = "~~op_ut,m.A,test_a[1,2]~~\r\nop_ut,m.A,test_c"
    assert edited.text == ISSUE.replace("op_ut,m.A,test_a[1,2]", new)


@pytest.mark.parametrize("pattern", ["test_a", "m.A::test_a\n\n# heading"])
def test_a_skip_issue_takes_only_rows(here, pattern):
    with pytest.raises(skiplist.EditError, match="is not a row of category,Class,test"):
        skiplist.load(write("issue.md", "Cases:\n")).add("", pattern)


@pytest.fixture
def two_in_one(here):
    write(
        "skips.py",
        'A = {"test_a.py": ("test_x", "test_y")}\nB = {"test_b.py": ("test_z",)}\n',
    )
    return skiplist.load("skips.py:A"), skiplist.load("skips.py:B")


@pytest.mark.parametrize("step", [1, -1])
def test_an_unsaved_edit_outlives_an_unedited_list_of_its_file(two_in_one, step):
    a, b = two_in_one
    results = skiplist.read_results(junit("r.xml", {"test_b::test_z": "passed"}))
    skiplist.prune(
        skiplist.check([a.remove("test_x"), b][::step], results, complete=True)
    ).save()
    assert (
        a.path.read_text() == 'A = {"test_a.py": ("test_y",)}\nB = {"test_b.py": ()}\n'
    )


def test_two_separate_edits_of_one_file_are_refused(two_in_one):
    a, b = two_in_one
    project = a.remove("test_x").project
    with pytest.raises(skiplist.EditError, match="unsaved edit of A"):
        project.replace(b.remove("test_z"))
    both = project.replace(project._current(b).remove("test_z"))
    both.save()
    assert "test_x" not in skiplist.load("skips.py:A").text


def test_an_issue_does_not_choose_between_keys(here):
    rows = (f'    "test_{x}.py": (\n        "test_x",  # #12\n    ),\n' for x in "ab")
    skips = skiplist.load(write("skips.py", f"skip_dict = {{\n{''.join(rows)}}}\n"))
    with pytest.raises(skiplist.EditError, match="under several keys"):
        skiplist.remove(skips, "test_x", issues="12")


def test_a_key_does_not_choose_between_issues(here):
    dump = "".join(f"Issue #{n}: Fails\nCases:\nut,m.T,test_a\n\n" for n in (1, 2))
    skips = skiplist.load(write("issues.log", dump))
    with pytest.raises(skiplist.EditError, match="in several issues"):
        skiplist.remove(skips, "m.T::test_a", keys="ut")
    assert len(skiplist.remove(skips, "m.T::test_a", issues=["1", "2"]).removed) == 2


def test_a_broken_list_is_not_taken_for_github_being_out_of_reach(here, monkeypatch):
    write("a.py", 'skip_dict = {"test_a.py": ("test_x",)}  # #12\n')
    write("b.py", "skip_dict = {\n")
    monkeypatch.setenv("PATH", "")

    def uncited(other):
        write("skiplist.yaml", f"lists: {{a: a.py, b: '{other}'}}\n")
        return skiplist.remove(skiplist.load("a.py"), "test_x").uncited_issues

    assert uncited("gh:acme/shop") == []
    with pytest.raises(skiplist.ReadError, match="b.py"):
        uncited("b.py")
