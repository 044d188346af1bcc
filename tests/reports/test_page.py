"""The HTML report, in Chromium."""

import json
import random
import re
import shutil
from datetime import date, timedelta

import pytest
from project_files import cli, git, junit, write

import skiplist

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium"),
    pytest.mark.usefixtures("here"),
]

HOSTILE = 'é</script><!--<img src=x onerror="document.title=1">`a`'
ISSUES = "https://github.com/org/repo/issues"
CRASH = "worker 'gw0' crashed while running 'test_a.py::test_fft[3]'"
LIST = f"""
skip_dict = {{
    "test_a.py": (
        # Wrong sign, #312
        "test_fft",
        # {ISSUES}/3126
        "test_moody",
        "test_fixed",
    ),
    "sub/test_a.py": (
        "test_unseen_{"and_long_" * 30}",  # other/repo#312
    ),
}}
"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a page, which must load nothing else and raise no error."""
    pages, faults = [], []

    def visit(html, view="", width=1024, **options):
        assert html.isascii()
        url = write(f"report{len(pages)}.html", html).resolve().as_uri()
        page = browser.new_page(viewport={"width": width, "height": 700}, **options)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda x: x.url.startswith(url) or faults.append(x.url))
        page.goto(f"{url}#{view}")
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def nights(*command):
    """Four nights on two of three platforms, and the page that a command makes of them."""
    write("s.py", LIST)
    write("skiplist.yaml", "lists: {s: s.py}\nplatforms: {a: [s], b: [s], idle: [s]}")
    for day, moody in enumerate(["failed", "passed", "skipped", "failed"]):
        errors = ["ValueError: one", "KeyError: two", CRASH]
        outcomes = {f"test_a::test_fft[{n + 1}]": x for n, x in enumerate(errors)}
        outcomes |= {"test_a::test_moody": moody, "test_a::test_fixed": "passed"}
        for platform in "ab":
            when = f"{date(2024, 1, 9) - timedelta(3 - day)}T03:00:00+00:00"
            junit(f"{platform}/{3 - day}.xml", outcomes, when)
    given = "-r", "a=a", "-r", "b=b", "--require", "a", "--complete", "--format", "html"
    return cli(*(command or ["check"]), *given, status=0 if command else 1).stdout


def names(page):
    return page.locator(".name").all_inner_texts()


def test_it_leads_with_what_can_go(visit):
    page = visit(nights())
    assert page.inner_text("h1") == "1 entry can go now"
    assert names(page)[:3] == ["test_fixed", "test_moody", "test_fft"]
    assert page.inner_text(".platforms") == "✓ a, b"
    assert "idle" not in page.inner_text("main") and "idle" in page.inner_text("header")
    assert set(page.locator(".age").all_inner_texts()) == {
        "no age: its file is not in git"
    }


def test_why_an_entry_stays(visit):
    page = visit(nights())
    entry = page.locator(".entry", has_text="test_fft")
    assert "3 tests; one crashed" in entry.inner_text()
    entry.locator(".name").click()
    assert entry.locator("section").first.locator("li").all_inner_texts() == [
        "test_a::test_fft[1]\nfailed 4 times: ValueError: one",
        "test_a::test_fft[2]\nfailed 4 times: KeyError: two",
        f"test_a::test_fft[3]\ncrashed 4 times: {CRASH}",
    ]
    assert "Next: Fix its tests" in entry.inner_text()
    page.get_by_text("test_fixed").click()
    assert (
        page.inner_text("main pre")
        == "skiplist prune -r a=a -r b=b --require a --complete"
    )
    page.get_by_text("test_moody").click()
    strip = page.locator(".entry", has_text="test_moody").locator(".strip").first
    assert [cell.get_attribute("title") for cell in strip.locator("i").all()] == [
        "2024-01-06: failed",
        "2024-01-07: passed",
        "2024-01-08: skipped or not finished",
        "2024-01-09: failed",
    ]


def test_a_dry_run_says_would(visit):
    page = visit(nights("prune", "--diff"), "show=removed")
    assert page.inner_text("h1") == "Would remove 1 entry"
    assert names(page) == ["test_fixed"]
    assert "would be removed" in page.inner_text(".entry")
    page = visit(nights("prune"))
    assert page.inner_text("h1") == "Removed 1 entry"
    assert "would" not in page.inner_text("body").lower()


def test_the_view_is_in_the_url_and_counts_follow_it(visit):
    html = nights()
    page = visit(html)
    page.select_option("[name=key]", "test_a.py")
    page.locator("[name=q]").press_sequentially("#312")
    page.click(".name")
    assert (names(page), page.inner_text("#count")) == (["test_fft"], "1 of 4 entries")
    counts = ["0 stale", "0 flaky", "1 failing", "0 unverified"]
    assert page.locator("#tags button").all_inner_texts() == counts
    files = ["All files", "sub/test_a.py (1)", "test_a.py (1)"]
    assert page.locator("[name=key] option").all_inner_texts() == files
    shared = visit(html, page.url.partition("#")[2])
    assert shared.inner_text("main") == page.inner_text("main")
    assert shared.locator(".detail").count() == 1
    page.go_back()
    assert (len(names(page)), page.input_value("[name=q]")) == (3, "")
    page.go_back()
    assert len(names(page)) == 4


@pytest.mark.parametrize(
    "view", ["page=-4&sort=constructor&open=99", "page=9&x=%", "key="]
)
def test_a_mangled_url_shows_everything(visit, view):
    assert len(names(visit(nights(), view))) == 4


def test_filters_select_what_the_options_do(visit):
    rng = random.Random(0)
    cited = [
        "#312",
        "#3126",
        f"{ISSUES}/312",
        f"{ISSUES}/31#issuecomment-312",
        "Org/Repo#31",
    ]
    cited += ["other/repo#312", "https://bugs.example.com/SW-312", "in 312 steps"]
    keys = [
        (top, inner) for top in ("gfx9", "gfx94") for inner in ("nn", "nn:ops", "gfx9")
    ]
    lines = ["S = {"]
    for top in ("gfx9", "gfx94"):
        lines.append(f"  {top!r}: {{")
        for inner in [inner for outer, inner in keys if outer == top]:
            lines.append(f"    {inner!r}: [")
            for _ in range(12):
                reason = " and ".join(rng.sample(cited, rng.randint(1, 2)))
                lines.append(f"      'test_{len(lines) + 300}',  # {reason}")
            lines.append("    ],")
        lines.append("  },")
    skips = skiplist.load(write("s.py", "\n".join([*lines, "}"])))
    page = visit(skiplist.render(skiplist.check(skips), "html"))

    def expect(**selector):
        wanted = {e.pattern for e in skiplist.select(skips, **selector)}
        assert wanted and set(names(page)) == wanted
        return len(wanted)

    for issue in [*cited[:-2], "312", "31", "3126"]:
        page.fill("[name=q]", issue)
        expect(issues=issue)
    page.click("#clear")
    for name, selector, size in (("key", "keys", 8), ("issue", "issues", 4)):
        options = page.locator(f"[name={name}] option").all_inner_texts()[1:]
        assert len(options) == size
        for value, _, number in (x.rpartition(" ") for x in options):
            page.select_option(f"[name={name}]", value)
            assert number == f"({expect(**{selector: value})})"
        page.click("#clear")


def test_ages_and_links_come_from_git(visit):
    git("init")
    git("remote", "add", "origin", "https://me:secret@github.com/fork/repo.git")
    for day, text in ((1, LIST.replace("test_moody", "x")), (21, LIST)):
        git("add", write("s.py", text))
        git("commit", "-m", "x", date=f"2023-01-{day:02}T00:00:00Z")
    html = nights()
    assert "secret" not in html
    page = visit(html, "sort=oldest")
    days = [int(re.sub(r"\D", "", x)) for x in page.locator(".age").all_inner_texts()]
    assert (names(page)[-1], days[0] - days[-1]) == ("test_moody", 20)
    assert {a.get_attribute("href") for a in page.locator(".about a").all()} == {
        "https://github.com/fork/repo/issues/312",
        "https://github.com/other/repo/issues/312",
        f"{ISSUES}/3126",
    }
    git("remote", "add", "upstream", "git@github.com:org/repo")
    assert visit(nights(), "q=fft").get_attribute(".about a", "href") == f"{ISSUES}/312"


def test_a_number_is_a_link_only_where_the_repository_is_known(visit):
    assert visit(nights(), "q=fft").locator("main a").count() == 0
    write(
        "i.json",
        json.dumps([{"number": 312, "state": "CLOSED", "url": f"{ISSUES}/312"}]),
    )
    page = visit(nights("prune", "--diff", "--issues", "i.json"), "show=closed")
    assert names(page) == ["test_fft"] and "#312 (closed)" in page.inner_text(".about")
    assert page.get_attribute(".about a", "href") == f"{ISSUES}/312"


def test_users_text_stays_text(visit):
    test = f"test_x[{HOSTILE}]"
    reason = f"{HOSTILE} javascript:alert(1)"
    skips = skiplist.load(write("s.py", f"S = { {f'a.py::{test}': reason} }"))
    results = skiplist.read_results(junit("r.xml", {f"a::{test}": HOSTILE}))
    page = visit(skiplist.render(skiplist.check(skips, results), "html"), "open=0")
    assert names(page) == [f"a.py::{test}"]
    assert page.inner_text(".reason") == reason
    assert page.inner_text(".detail li") == f"a::{test}\nfailed: {HOSTILE}"
    assert HOSTILE in page.inner_text("section p")
    assert page.locator("img, main a").count() == 0


CONTRASTS = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    const pixel = colour => {
        canvas.clearRect(0, 0, 1, 1);
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        return [...canvas.getImageData(0, 0, 1, 1).data].map(x => x / 255);
    };
    const light = rgb => [.2126, .7152, .0722].reduce((sum, share, n) =>
        sum + share * (rgb[n] <= .04045 ? rgb[n] / 12.92 : ((rgb[n] + .055) / 1.055) ** 2.4), .05);
    const behind = node => {
        const own = pixel(getComputedStyle(node).backgroundColor);
        return own[3] ? own : behind(node.parentNode);
    };
    return [...document.querySelectorAll("header *, main *")].filter(x => x.innerText).map(node => {
        const ratio = light(pixel(getComputedStyle(node).color)) / light(behind(node));
        return Math.max(ratio, 1 / ratio);
    });
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [390, 1024])
def test_it_is_readable(visit, width, scheme):
    view = "show=stale&show=failing&show=unverified&open=0&open=2&open=3"
    page = visit(nights(), view, width, color_scheme=scheme)
    for summary in page.locator("summary").all():
        summary.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".name").last.bounding_box()["width"] > width / 3
    assert min(page.evaluate(CONTRASTS)) >= 4.5
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (scheme == "light")


FOCUS = """() => {
    const node = document.activeElement, [box] = node.getClientRects();
    const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
    const isSeen = node.contains(top) && getComputedStyle(node).outlineStyle !== "none";
    return isSeen ? node.id || node.className || node.name || node.localName : "hidden";
}"""


def many(size):
    rows = (f"    'test_{n % 64}.py::test_{n}',  # #{n // 10}\n" for n in range(size))
    skips = skiplist.load(write("s.py", f"S = [\n{''.join(rows)}]\n"))
    outcomes = {
        f"test_{n % 64}::test_{n}": "passed" if n % 3 else "failed" for n in range(size)
    }
    results = skiplist.read_results(junit("r.xml", outcomes))
    return skiplist.render(skiplist.check(skips, results, complete=True), "html")


@pytest.mark.parametrize("width", [390, 1024])
def test_by_keyboard_the_focus_stays_in_sight(visit, width):
    page, met = visit(many(130), width=width), []
    for key, goal in (
        ("Tab", "next"),
        ("Enter", "count"),
        ("Tab", "name"),
        ("Space", "name"),
        ("Shift+Tab", "tag failing"),
        ("Enter", "tag failing"),
        ("Tab", "clear"),
        ("Enter", "count"),
    ):
        for _ in range(120):
            page.keyboard.press(key)
            met.append(page.evaluate(FOCUS))
            if met[-1] == goal:
                break
        assert met[-1] == goal
        assert page.locator(".detail").count() or key != "Space"
    assert "hidden" not in met and {"summary", "q", "key", "issue", "sort"} <= set(met)


def test_the_page_draws_few_of_many_entries(visit):
    html = many(30_000)
    page = visit(html, "page=300")
    assert len(html) < 300 * 30_000 and page.inner_text("#page") == "Page 300 of 300"
    assert page.evaluate("document.querySelectorAll('#entries *').length") < 2000
    page.fill("[name=q]", "2999")
    assert sorted(names(page)) == sorted(
        f"test_{n % 64}.py::test_{n}" for n in range(29_990, 30_000)
    )
    page.fill("[name=q]", "")
    page.select_option("[name=key]", "test_63.py")
    assert page.inner_text("#count") == "468 of 30,000 entries"
