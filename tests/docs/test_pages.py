"""What the docs link to is there, and the data and code that they show is sound."""

import json
import os
import re

import pytest

from pytest_rea import open_case
from pytest_rea.desktop.solution import parse_solution
from pytest_rea.readings import get_readings
from pytest_rea.readings.inspection import explain_reading
from pytest_rea.tasks.task import parse_task
from tests.docs.api_reference import PAGE, render_page
from tests.docs.pages import PAGES, ROOT, all_blocks, anchors, blocks, inline, links, tokens


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page  # noqa: PTH118, PTH120
        if "://" not in link and (not (ROOT / target).exists() or (anchor and anchor not in anchors(target))):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= set(links("README.md"))


def test_no_block_escapes_these_tests_by_its_language():
    languages = {token.info for page in PAGES for token in tokens(page) if token.type == "fence"}
    assert languages <= {"sh", "console", "json", "python", "toml", "csv", "text"}


def test_json_fits_its_format(tmp_path):
    for name in ("seed", "end"):
        (tmp_path / name).mkdir()
    seen = set()
    for page, block in all_blocks("json"):
        value = json.loads(block)
        if isinstance(value, list):
            value = {"name": "a", "prompt": "Do it.", "checks": value}
        kind = value.get("format") or next((key for key in ("checks", "kind") if key in value), "view")
        seen.add(kind)
        if kind in ("checks", "kind"):
            task = value if kind == "checks" else {"name": "a", "prompt": "Do it.", "checks": [value]}
            assert parse_task(task)[1] == [], page
        elif kind == "pytest-rea.solution/1":
            assert parse_solution(block.encode())
        elif kind == "pytest-rea.capture/1":
            (tmp_path / "capture.json").write_text(block)
            application = open_case(tmp_path).capture.application
            assert "application" not in value or application.package == value["application"]["package"]
    assert seen >= {"checks", "kind", "pytest-rea.solution/1", "pytest-rea.capture/1"}


def test_the_settings_and_the_task_shown_suit_their_example(shell):
    shell.add_examples("")
    folder = shell.folder / "example_tasks/add-milk"
    (folder / "task.json").write_text(blocks("docs/tasks.md", "json")[0])
    shell.run("rea validate example_tasks --attempts")
    (folder / "rea.toml").write_text(blocks("docs/plugin.md", "toml")[0])
    assert open_case(folder).settings.seed_rule == "any"


def test_the_extending_page_quotes_the_tested_plugin():
    plugin = ROOT / "tests/extending/rea_example"
    source = (plugin / "rea_example.py").read_text().split('"""')[-1]
    assert "".join(blocks("docs/extending.md", "python")).split() == source.split()
    assert blocks("docs/extending.md", "toml")[0] in (plugin / "pyproject.toml").read_text()


def test_the_architecture_page_names_real_modules():
    spans = [token.content for token in inline("docs/architecture.md") if token.type == "code_inline"]
    modules = [span.removeprefix("pytest_rea/") for span in spans if re.fullmatch(r"[\w/]+/\w+\.py", span)]
    assert modules
    assert [module for module in modules if not (ROOT / "pytest_rea" / module).is_file()] == []


@pytest.mark.parametrize("name", get_readings())
def test_each_reading_has_a_reference_with_its_options(name, shell):
    reference = shell.run(f"rea inspect --explain {name}")
    assert f"`{name}`" in reference
    if options_model := get_readings()[name].options_model:
        # Several readings share one model, and each option is described with the reading that uses it.
        references = "".join(map(explain_reading, get_readings()))
        assert [option for option in options_model().model_fields if option not in references] == []


def test_the_api_reference_is_current():
    assert PAGE.read_text() == render_page(), "run: python -m tests.docs.api_reference"
