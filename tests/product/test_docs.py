"""Run the manual. Each page's blocks run in order, in its own copy of the example.

- ``console``: each ``$`` line runs in bash, and must exit 0 or as its ``# exit N`` says. The
  lines under it must occur in its output, in order; ``...`` stands for any text.
- A block that starts with ``# FILE`` is written to that file, without that line.
- Other ``python`` blocks are executed, and other ``yaml`` blocks are parsed.
- ``sh`` blocks are not run here: they need another project or host.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from project_files import cli, copy_tree, python, write

import skiplist
from skiplist.cli import COMMANDS
from skiplist.linting.rules import RULES

jsonschema = pytest.importorskip("jsonschema", exc_type=ImportError)

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


def text(page):
    return (DOCS / page).read_text(encoding="utf-8")


def validate(configuration):
    jsonschema.validate(yaml.safe_load(configuration), skiplist.schema())


def run_console(block, folder):
    if os.name != "posix":
        pytest.skip("the manual uses bash")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *expected = step.splitlines()
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        shown = f"$ {command}\n{done.stdout}"
        status = re.search(r"# exit (\d+)$", command)
        assert done.returncode == (int(status[1]) if status else 0), shown
        assert "Traceback" not in done.stdout, shown
        lines = (" ".join(line.split()) for line in done.stdout.splitlines())
        for line in expected:
            parts = (re.escape(" ".join(part.split())) for part in line.split("..."))
            pattern = re.compile(".*".join(parts))
            assert any(map(pattern.match, lines)), f"no {line!r} in\n{shown}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name != "performance.md"], ids=name
)
@pytest.mark.slow
def test_examples_on_page(page, tmp_path):
    copy_tree(ROOT / "examples/vectors", tmp_path)
    for language, block in BLOCK.findall(text(page)):
        first, _, rest = block.partition("\n")
        if file := re.fullmatch(r"# (\S+\.(py|yaml|txt|json))", first):
            write(tmp_path / file[1], rest)
            if file[1] == "skiplist.yaml":
                validate(rest)
        elif language == "console":
            run_console(block, tmp_path)
        elif language == "python":
            done = python("-c", block, cwd=tmp_path)
            assert done.returncode == 0, done.stderr
        elif language == "json" and block.startswith('{"skiplist_results"'):
            results = skiplist.read_results(write(tmp_path / "saved.jsonl", block))
            assert [result.outcome for result in results] == ["passed"]
        if language == "yaml":
            assert yaml.safe_load(block)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", text(page))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            titles = re.findall(r"^#+ (.*)", BLOCK.sub("", text(target)), re.MULTILINE)
            assert anchor in [title.lower().replace(" ", "-") for title in titles], link


def test_readme_names_every_page():
    for page in DOCS.glob("*.md"):
        assert f"](docs/{page.name})" in text(ROOT / "README.md")


def test_ci_runs_the_readme_test_command():
    (command,) = re.findall(r".*\.venv/bin/pytest.*", text(ROOT / "README.md"))
    assert command in text(ROOT / ".ci/run").splitlines()


@pytest.mark.parametrize("command", COMMANDS)
def test_command_and_its_options_are_documented(command):
    usage = cli(command, "--help").stdout
    assert "Example" in usage
    assert f"[`{command}`]" in text("commands.md")
    manual = "".join(map(text, PAGES))
    for spellings in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", usage, re.MULTILINE):
        assert any(re.search(rf"[` ]{s}\b", manual) for s in spellings if s), spellings


def test_rules_and_api_are_documented():
    assert [rule for rule in RULES if f"`{rule}`" not in text("lint.md")] == []
    api = text("api.md")
    assert [item for item in skiplist.__all__ if f"`{item}" not in api] == []


def test_architecture_names_real_modules():
    for path in re.findall(r"`([\w/]+(?:\.py|/))`", text("architecture.md")):
        assert (ROOT / "skiplist" / path).exists() or (ROOT / path).exists(), path


def test_schema_is_current():
    assert json.loads(text("skiplist.schema.json")) == skiplist.schema(), (
        "python -c 'import json, skiplist; print(json.dumps(skiplist.schema(), indent=2))'"
        " > docs/skiplist.schema.json"
    )


def test_schema_accepts_the_example_and_rejects_a_typo():
    validate(text(ROOT / "examples/vectors/skiplist.yaml"))
    with pytest.raises(jsonschema.ValidationError):
        validate("lists: {common: {path: a.py, add_keys: true}}")


def test_schema_accepts_the_corpus(corpus):
    paths = list(corpus.rglob("skiplist.yaml"))
    assert paths
    for path in paths:
        validate(text(path))
