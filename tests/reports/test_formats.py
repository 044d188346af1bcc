import re

import pytest
from markdown_it import MarkdownIt
from project_files import junit, write

import skiplist

HOSTILE = '::error::<img src=x onerror="document.title=1">|`a` **b** [c](d) @team'
ISSUE = "https://github.com/org/repo/issues/7"


@pytest.fixture
def report(here):
    """3,000 entries on two platforms. The first is stale, and full of markup."""
    tests = [f"test_x[{HOSTILE}]", *(f"test_{i:04}" for i in range(1, 3000))]
    reasons = {
        f"test_a.py::{t}": f"Bug {i // 10}" if i else f"{HOSTILE} {ISSUE}"
        for i, t in enumerate(tests)
    }
    skips = skiplist.load(
        write(
            "s.py",
            "S = {\n"
            + "".join(f"    {k!r}: {v!r},\n" for k, v in reasons.items())
            + "}\n",
        )
    )
    runs = []
    for platform, step in (("bmg", 7), ("pvc", 11)):
        outcomes = {
            f"test_a::{t}": HOSTILE if i % step == 3 else "passed"
            for i, t in enumerate(tests[:2900])
        }
        runs.append(skiplist.read_results(junit(f"{platform}.xml", outcomes), platform))
    return skiplist.check(skips, runs)


def test_text(report):
    lines = skiplist.render(report).splitlines()
    assert (
        lines[0]
        == "3,000 entries: 2,260 stale, 602 partial, 38 failing, 100 unverified"
    )
    assert lines[3:5] == ["To remove the 2,260 stale entries:", "  skiplist prune"]
    assert lines[7].split() == ["bmg", "pvc"]
    assert sum("100 entries have no results" in line for line in lines) == 1
    assert not any(line.lstrip().startswith("::") for line in lines)


def test_markdown(report):
    text = skiplist.render(report, "markdown", changes=skiplist.prune(report))
    assert len(text.encode()) <= 65_536
    assert (
        f"<{ISSUE}>" in text.partition("Issues that can close")[2].partition("###")[0]
    )
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    cells = [
        t.children
        for t in tokens
        if t.type == "inline" and t.content.startswith("test_a.py::test_x")
    ]
    assert [(c.type, c.content.replace("\u200b", "")) for c in cells[0]] == [
        ("text", f"test_a.py::test_x[{HOSTILE}]")
    ]
    assert "html_inline" not in {c.type for t in tokens for c in t.children or ()}
    folds = [t.content.strip() for t in tokens if t.type == "html_block"]
    assert folds == [
        line
        for title in ("Removed (2,260)", "Partial (602)", "Failing (38)")
        for line in (f"<details><summary>{title}</summary>", "</details>")
    ]


def pruned_body(files, size, **options):
    """Each file has two issues. The last test of the second one fails."""
    names = [f"test_some_long_name_of_an_operator_{n}_xpu_float16" for n in range(size)]
    rows = [f"        {name!r}," for name in names]
    keys = (
        [
            f"    'test_{f}.py': (",
            "        # #1",
            *rows[:1],
            f"        # #{f + 2}",
            *rows[1:],
            "    ),",
        ]
        for f in range(files)
    )
    skips = skiplist.load(
        write("s.py", "\n".join(["S = {", *(x for key in keys for x in key), "}"]))
    )
    outcomes = {
        f"test_{f}::{x}": "failed" if x == names[-1] else "passed"
        for f in range(files)
        for x in names
    }
    report = skiplist.check(
        skips, skiplist.read_results(junit("r.xml", outcomes), "gpu"), complete=True
    )
    return skiplist.render(
        report, "markdown", changes=skiplist.prune(report), **options
    )


def test_a_body_leads_with_totals(here):
    lead, _, folded = pruned_body(18, 100).partition("<details>")
    lines = lead.splitlines()
    assert lines[0] == "## Skip lists: removed 1,782 entries" and len(lines) < 60
    for row in (
        "`test_0.py` | 99 | 1",
        "3 other files | 297 | 3",
        "#10 | 98 | 1",
        "4 other issues | 312 | 3",
    ):
        assert f"| {row} |" in lines
    # Too many to name, so each reason has its first few, and no file is left out.
    assert folded.count("| and 88 more |") == 18 and "no room" not in folded
    assert "<summary>Failing (18)" in folded


def test_a_small_body_shows_all_and_a_dry_run_says_would(here):
    body = pruned_body(2, 4, applied=False)
    assert body.startswith("## Skip lists: would remove 6 entries")
    assert (
        "| #1 | 2 | 0 |" in body
        and "No entry would cite these any more:\n\n#1\n" in body
    )
    assert body.count("<details open>") == 2 and body.count("_xpu_float16` |") == 8
    assert "emoved" not in body


def test_a_body_that_is_cut_says_so_and_closes_its_folds(here):
    body = pruned_body(600, 3)
    assert 60_000 < len(body.encode()) <= 65_536
    assert (
        body.count("<details>")
        == body.count("</details>")
        == body.count("no room")
        == 2
    )


@pytest.mark.parametrize(
    "text",
    [
        "Fixes #7",
        f"{ISSUE} is closed",
        "resolved: org/repo#7",
        f"until fixed {ISSUE}",
        "Close GH-7",
    ],
)
def test_a_body_closes_no_issue(here, text):
    skips = skiplist.load(
        write("s.py", f"S = { {'a.py::test_x': text, f'a.py::test_y[{text}]': text} }")
    )
    run = junit("r.xml", {"a::test_x": text, f"a::test_y[{text}]": "passed"})
    report = skiplist.check(skips, skiplist.read_results(run))
    body = skiplist.render(report, "markdown", changes=skiplist.prune(report))
    assert "7" in body and "test_y" in body.replace("\\", "")
    for form in (body, MarkdownIt().enable("table").render(body)):
        assert not re.search(r"(?i)\b(fix|clos|resolv).*(#|GH-|/)7\b", form)
