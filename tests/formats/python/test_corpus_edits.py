"""Real lists, and the edits that their maintainers made."""

import csv

import pytest
from project_files import copy_tree

import skiplist
from skiplist.formats.issues.document import Issues

EDITS = ["8cc7f949", "9aac5a1d", "ccdcf963", "d2b49a74", "dd5741ed"]


def lists_in(folder):
    paths = sorted(folder.rglob("*.py"))
    return [s for p in paths for s in skiplist.Project()._open_all(str(p))]


def facts(entries):
    return [(e.identity, e.reason, e.keep) for e in entries]


def alone(source, folder):
    """A file's list, away from its siblings."""
    (folder / source.name).write_bytes(source.read_bytes())
    return skiplist.load(folder / source.name)


@pytest.mark.parametrize("commit", EDITS)
def test_a_maintainers_removal_is_reproduced(corpus, tmp_path, commit):
    folder = corpus / "edits" / commit
    with open(folder / "removed.tsv") as stream:
        removed = {tuple(row) for row in csv.reader(stream, delimiter="\t")}
    skips = alone(folder / "before.py", tmp_path)
    skips.remove(e for e in skips.entries if (e.key, e.pattern) in removed).save()
    assert skips.path.read_bytes() == (folder / "after.py").read_bytes()


def test_counts(corpus):
    lists = lists_in(corpus / "torch-xpu-ops")
    assert (len(lists), sum(len(s.entries) for s in lists)) == (17, 823)
    sizes = {}
    for skips in lists_in(corpus / "other") + lists_in(corpus / "history"):
        assert not skips.unread
        sizes.setdefault(skips.path.stem, []).append(len(skips.entries))
    assert sizes["largest"] == [3136]
    assert sizes["therock_generic"] == [112]
    assert sizes["therock_pytorch_2_13"] == [8]
    deepspeed = sizes["deepspeed_skip_marker"]
    assert (len(deepspeed), sum(deepspeed)) == (9, 254)


@pytest.mark.parametrize("name", ["torch-xpu-ops", "other"])
def test_each_entry_can_go_alone(corpus, tmp_path, name):
    for skips in lists_in(copy_tree(corpus / name, tmp_path)):
        for entry in skips.entries:
            others = [e for e in skips.entries if e.identity != entry.identity]
            edited = skips.remove(entry)
            assert facts(edited.entries) == facts(others)
            assert [s.keys for s in edited.sections] == [s.keys for s in skips.sections]


@pytest.mark.parametrize("name", ["largest", "crlf", "no_final_newline"])
def test_other_bytes_stay(corpus, tmp_path, name):
    skips = alone(corpus / "history" / f"{name}.py", tmp_path)
    lines = skips.path.read_bytes().splitlines(keepends=True)
    section = max(skips._files.values(), key=lambda s: len(s.entries))
    entry = section.entries[len(section.entries) // 2]
    added = skips.add(section.key, "test_brand_new", reason="Brand new").save()
    grown = skips.path.read_bytes().splitlines(keepends=True)
    assert [line for line in grown if b"rand" not in line or line in lines] == lines
    added.remove(["test_brand_new"]).save()
    assert skips.path.read_bytes() == b"".join(lines)
    skips.remove(entry).save()
    shrunk = skips.path.read_bytes()
    assert shrunk.startswith(b"".join(lines[: section.line - 1]))
    assert shrunk.endswith(b"".join(lines[section.end_line :]))
    if len(section.entries) > 2:
        assert shrunk == b"".join(lines[: entry.line - 1] + lines[entry.line :])


def test_an_edit_to_a_skip_issue_is_read_back(here, monkeypatch):
    (here / "issue.md").write_text("Cases:\nop_ut,m.T,test_a\nop_ut,m.T,test_b\n")
    monkeypatch.setattr(Issues, "_without", lambda *_: (b"Cases:\n", set()))
    with pytest.raises(skiplist.EditError, match="test_b' or its reason would change"):
        skiplist.load("issue.md").remove("m.T::test_a")


def test_skip_issue(corpus, tmp_path):
    skips = alone(corpus / "reports" / "skip-issue.md", tmp_path)
    before = skips.path.read_bytes()
    (entry,) = skips.entries
    row = before.splitlines()[entry.line - 1]
    struck = skips.remove(entry).save()
    assert struck.entries == ()
    assert skips.path.read_bytes() == before.replace(row, b"~~" + row + b"~~")
    added = struck.add("op_ut", "pkg.test_a.TestA::test_b")
    assert [e.pattern for e in added.entries] == ["pkg.test_a.TestA::test_b"]
    assert "\n+op_ut,pkg.test_a.TestA,test_b" in added.diff()
