"""The tools that need no desktop, through the SDK's client over stdio."""

import json
import re

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from pytest_rea.cli import main
from tests.examples import ROOT

PROMPT = 'Add "buy milk" to my to-do list and save it.'


def write_attempt(client, path, text):
    (client.directory / path / "Documents").mkdir(parents=True)
    (client.directory / path / "Documents/todo.txt").write_text(text)


def read_trashed_file(client, result):
    return (client.directory / re.search(r"kept as (\S+)\.", result)[1]).read_text()


def test_a_capture_is_drafted_answered_and_audited(client, task):
    assert 'added "buy milk"' in client.call("show_diff", task=task)
    assert "call draft_task" in client.get_error("check_task", task=task)
    assert "todo/buy-milk/position = anywhere" in client.call("draft_task", task=task, prompt=PROMPT)
    assert "Next: answer_decisions for" in client.call("check_task", task=task)
    result = client.call("answer_decisions", task=task, answers={"*/position": "exact"}, accept_remaining=True)
    assert "Audit passed" in result
    assert "Next: record_attempts" in result
    assert "position = exact (answered by an agent)" in client.call("draft_task", task=task)

    write_attempt(client, f"{task}/right/top", "buy milk\nbuy eggs\ncall Ann\n")
    write_attempt(client, f"{task}/wrong/typo", "buy eggs\ncall Ann\nbuy silk\n")
    assert "right/top is labelled right, and the task fails it" in client.call("check_task", task=task)
    assert "The task is complete" in client.call("answer_decisions", task=task, answers={"*/position": "anywhere"})


def test_a_contradiction_with_the_prompt_is_reported(client, task):
    result = client.call("draft_task", task=task, prompt='Add "buy silk" to my list.')
    assert "The recording may contradict the prompt" in result


def test_an_edited_task_is_audited_and_survives_a_new_draft_in_the_trash(client, task):
    client.call("draft_task", task=task, prompt=PROMPT)
    original_text = client.call("read_file", path=f"{task}/task.json")
    fields = json.loads(original_text)
    edited_text = json.dumps(fields | {"checks": fields["checks"][:1]})
    result = client.call("write_files", task=task, files={"task.json": edited_text})
    assert "Audit FAILED" in result
    assert read_trashed_file(client, result) == original_text
    assert read_trashed_file(client, client.call("draft_task", task=task, prompt=PROMPT)) == edited_text


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [("task.json", "{", "task.json"), ("rea.toml", "colour = 1", "colour"), ("solution.json", "[]", "steps")],
)
def test_invalid_content_is_not_written(client, task, name, text, expected):
    error = client.get_error("write_files", task=task, files={"parameters.csv": "item", name: text})
    assert f"{task}/{name}" in error
    assert expected in error
    assert sorted(path.name for path in (client.directory / task).iterdir()) == ["end", "seed"]


def test_a_seed_is_created_from_texts_and_copies_and_replaced_only_on_request(client, task):
    arguments = {"directory": "seeds/mixed", "files": {"Notes/é.txt": "null"}, "copies": {".": f"{task}/seed"}}
    client.call("create_seed", **arguments)
    assert client.call("read_file", path="seeds/mixed") == "Documents/\nNotes/"
    assert client.call("read_file", path="seeds/mixed/Notes/é.txt") == "null"
    assert "replace=true" in client.get_error("create_seed", **arguments)
    assert ".rea-trash/" in client.call("create_seed", **arguments, replace=True)
    assert ".rea-trash/" in client.call("delete_path", path="seeds/mixed")
    assert len(list(client.directory.glob(".rea-trash/*/mixed/Notes/é.txt"))) == 2


def test_a_document_is_read_as_json_and_a_long_text_in_parts(client):
    workbook = ROOT / "example_tasks/calc-formula-column/end/Documents/wholesale-orders.xlsx"
    (client.directory / "orders.xlsx").write_bytes(workbook.read_bytes())
    assert client.call("read_file", path="orders.xlsx", pointer="/sheets/0/name") == '"Orders"'
    (client.directory / "long.txt").write_text("a" * 20_000 + "tail")
    assert "offset=20000" in client.call("read_file", path="long.txt")
    assert client.call("read_file", path="long.txt", offset=20_000) == "tail"


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("act", {}, "call open_desktop"),
        ("act", {"step": []}, "step"),
        ("check_task", {}, "task"),
        ("check_task", {"task": "tasks/missing"}, "list_tasks"),
        ("open_desktop", {"steps": [{"action": "click", "x": 1}]}, "step 1: click needs y"),
        ("solve", {}, "use one of create_seed"),
    ],
)
def test_a_bad_call_is_an_error_that_names_the_cause(client, tool, arguments, expected):
    assert expected in client.get_error(tool, **arguments)


def test_the_skill_is_installed_and_names_only_existing_tools_and_arguments(client, tmp_path):
    arguments = ["mcp", "--install-skill", str(tmp_path)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    [file] = tmp_path.glob("*/SKILL.md")
    _, front_matter, body = file.read_text().split("---\n", 2)
    fields = YAML(typ="safe").load(front_matter)
    assert fields["name"] == file.parent.name
    assert 0 < len(fields["description"]) <= 1024
    tools = client.portal.call(client.session.list_tools).tools
    names = {name for tool in tools for name in (tool.name, *tool.inputSchema["properties"])}
    assert set(re.findall(r"`([a-z]+(?:_[a-z]+)+)[`:]", body)) <= names

    file.write_text("edited")
    assert CliRunner().invoke(main, arguments).exit_code == 2
    assert file.read_text() == "edited"


def test_without_the_sdk_the_command_names_the_extra(monkeypatch):
    monkeypatch.setattr("pytest_rea.cli.mcp.find_spec", lambda _name: None)
    result = CliRunner().invoke(main, ["mcp"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert "pytest-rea[mcp]" in result.stderr


def test_tasks_are_listed_by_the_metadata_that_was_written(client, task):
    client.call("draft_task", task=task, prompt=PROMPT)
    client.call("write_files", task=task, files={"rea.toml": 'tags = ["listed"]'})
    result = client.call("list_tasks", directory=task, select='"listed" in tags')
    assert f"{task} valid=True tags=listed unanswered=" in result
    assert "Task count: 0" in client.call("list_tasks", directory=task, select="not valid")
