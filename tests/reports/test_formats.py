import re
import shutil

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
    assert 60_000 < len(text.encode()) <= 65_536
    assert "more entries" in text.splitlines()[-1]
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


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.slow
def test_html_in_a_browser(report, here):
    from playwright.sync_api import sync_playwright

    path = write("report.html", skiplist.render(report, "html")).resolve()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium")
        ).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        page.screenshot(path=here / "report.png")
        assert page.inner_text("#count") == "3000 shown"
        assert page.inner_text("tr[data-verdict] td") == f"test_a.py::test_x[{HOSTILE}]"
        assert page.get_attribute("tbody a", "href") == ISSUE
        page.click("#bar .failing")
        assert page.inner_text("#count") == "38 shown"
        page.fill("#filter", "test_0003")
        assert page.locator("tr[data-verdict]:visible").count() == 1
        page.locator("tr[data-verdict]:visible button").last.click()
        assert f"pvc: failed ({HOSTILE})" in page.inner_text("#evidence")
        assert (requests, errors, page.locator("img").count()) == (
            [path.as_uri()],
            [],
            0,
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
