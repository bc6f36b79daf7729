"""A task is authored in Mousepad, through the SDK's client over stdio."""

import json
import shutil

import pytest

from pytest_rea import open_case
from tests.mcp_server.conftest import connect_client, get_text

pytestmark = pytest.mark.desktop

TODO = "Documents/todo.txt"
SAVE = {"action": "key", "keys": "ctrl+s"}


def build_type_step(text):
    return {"action": "type", "text": text}


def test_a_task_with_two_turns_is_recorded_with_an_attempt(desktop, client):
    task = "tasks/two-turns"
    client.call("create_seed", directory="seeds/todo", files={TODO: "buy eggs\n"})
    result = client.call_raw(
        "open_desktop", seed="seeds/todo", command=["mousepad", TODO], steps=[build_type_step("x")]
    )
    assert [block.mimeType for block in result.content if block.type == "image"] == ["image/png"]
    assert "Documents changed on disk: none" in get_text(result)
    assert "The desktop is still open" in client.get_error("save_recording", task=task)
    assert "No step was performed" in client.get_error("act", steps=[SAVE, {"action": "jump"}])

    steps = [build_type_step("buy milk\n"), SAVE, {"action": "screenshot"}, {"action": "done"}]
    assert f"Recorded steps: 3. Documents changed on disk: {TODO}" in client.call("act", restart=True, steps=steps)
    client.call("create_seed", directory="seeds/from-desktop", from_desktop=True)
    assert client.call("read_file", path=f"seeds/from-desktop/{TODO}") == "buy milk\nbuy eggs\n"
    client.call("act", steps=[{"action": "done", "answer": "2"}])
    prompts = {"prompt": 'Add "buy milk" and save.', "follow_ups": ["How many items are there?"]}
    assert "The second run repeated the edit" in client.call("save_recording", task=task, **prompts)
    directory = client.directory / task
    solution = json.loads((directory / "solution.json").read_text())
    assert [step["action"] for step in solution["steps"]] == ["type", "key", "done", "done"]
    assert (directory / "resaved" / TODO).read_text() == "buy eggs\n"

    steps = [build_type_step("buy milk\n"), SAVE, {"action": "done"}, {"action": "done", "answer": "3"}]
    assert "must be right/NAME" in client.get_error("record_attempts", task=task, attempts={"right/../x": steps})
    result = client.call("record_attempts", task=task, attempts={"wrong/count": steps})
    assert "The task fails wrong/count, as labelled" in result
    grade = open_case(directory).grade(directory / "wrong/count")
    assert (grade.passed, grade.score) == (False, 0.5)
    assert "Audit passed" in client.call("answer_decisions", task=task, accept_remaining=True)


def test_a_long_call_blocks_no_other_and_a_disconnect_closes_the_desktop(desktop, scratch, tmp_path):
    with connect_client(tmp_path / "root") as client:
        client.call("open_desktop", command=["mousepad"])
        arguments = {"steps": [{"action": "wait", "ms": 60_000}]}
        pending_call = client.portal.start_task_soon(client.session.call_tool, "act", arguments)
        assert client.call("read_file", path=".") == "(empty)"
        assert not pending_call.done()
        assert scratch.process("mousepad")
        pending_call.cancel()
    scratch.assert_no_desktops()


def test_a_task_that_has_only_a_seed_and_a_prompt_becomes_a_family(desktop, client, task):
    directory = client.directory / task
    shutil.rmtree(directory / "end")
    application = {"title": "Mousepad", "package": "mousepad", "command": ["mousepad", TODO]}
    (directory / "capture.json").write_text(json.dumps({"format": "pytest-rea.capture/1", "application": application}))
    (directory / "task.json").write_text(json.dumps({"name": "tea", "prompt": 'Add "tea".', "checks": []}))
    assert "call open_desktop" in client.get_error("draft_task", task=task)
    client.call("open_desktop", task=task, steps=[build_type_step("tea\n"), SAVE])
    client.call("save_recording", task=task)
    client.call("draft_task", task=task)
    case = open_case(directory)
    assert (case.task.name, case.task.prompt, case.validate().problems) == ("tea", 'Add "tea".', [])

    result = client.call("generate_variants", task=task, files={"parameters.csv": "item\ntea\ncocoa\n"})
    assert "1 accepted, 0 rejected" in result
    assert 'has the prompt: Add "cocoa".' in result
