"""Action formats in a real application, through an environment and through a bundle's server."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pytest_rea import BadStep, ReaError, open_environment
from pytest_rea.cli.export import command as export_command
from tests.bundles.support import EXAMPLES, running_server, use_tool
from tests.docs.pages import ROOT, blocks

ADD_MILK = EXAMPLES / "add-milk"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"action_format": "claude"}, "action_format must be one of native, anthropic, openai, "),
        ({"accessibility_tree": "yes"}, "accessibility_tree must be True or False"),
    ],
)
def test_invalid_options_are_refused(options, expected):
    with pytest.raises(ReaError, match=expected):
        open_environment(ADD_MILK, **options)


@pytest.mark.parametrize("target", ["agent-env", "harbor"])
def test_an_export_describes_and_installs_what_it_was_asked_for(target, tmp_path):
    arguments = [str(ADD_MILK), str(tmp_path / "bundle"), "--task", str(ADD_MILK / "task.json"), "--target", target]
    result = CliRunner().invoke(export_command, [*arguments, "--action-format", "qwen", "--accessibility-tree"])
    assert result.exit_code == 0, result.output
    (app_file,) = tmp_path.rglob("app.json")
    app = json.loads(app_file.read_text())
    assert (app["action_format"], app["accessibility_tree"]) == ("qwen", True)
    assert "at-spi2-core" in (app_file.parent / "Dockerfile").read_text()
    assert "jeepney==" in (app_file.parent / "requirements.txt").read_text()
    instructions = tmp_path / "bundle/instruction.md" if target == "harbor" else app_file.parent / "SKILL.md"
    assert "computer_action" in instructions.read_text()
    assert "computer_accessibility_tree" in instructions.read_text()


@pytest.mark.desktop
def test_the_documented_example(desktop, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("docs/action-formats.md", "python")[0], {})
    assert capsys.readouterr().out == "True\n"


@pytest.mark.desktop
def test_an_invalid_batch_sends_nothing(desktop):
    to_end, save = ({"type": "keypress", "keys": ["CTRL", key]} for key in ("END", "S"))
    type_line = {"type": "type", "text": "buy milk\n"}
    with open_environment(ADD_MILK, action_format="openai") as environment:
        assert environment.reset().accessibility_tree is None
        with pytest.raises(BadStep, match=r"actions\[3\]: x must be from 0 to 1279"):
            environment.step({"actions": [to_end, type_line, save, {"type": "move", "x": 2000, "y": 1}]})
        assert not environment.grade().passed
        environment.step({"type": "computer_call", "actions": [to_end, type_line, save]})
        assert environment.grade().passed


@pytest.mark.desktop
def test_a_bundle_serves_the_format_and_the_tree(desktop, require_programs, export_example):
    require_programs("/usr/libexec/at-spi-bus-launcher")
    bundle = export_example("add-milk", action_format="qwen", accessibility_tree=True, screen_size=(1000, 600))
    with running_server(bundle / "envs/mousepad", os.environ | {"REA_MAX_STEPS": "5"}) as (_, url):
        refusal = use_tool(url, "action", action={"action": "left_click", "coordinate": [5000, 1]})
        assert (refusal.isError, refusal.content[0].text) == (True, "bad step: x must be from 0 to 999; found 5000")
        click = {"action": "left_click", "coordinate": [666, 666]}
        result = use_tool(url, "action", action=f"<tool_call>{json.dumps({'arguments': click})}</tool_call>")
        assert [block.type for block in result.content] == ["text", "image"]
        assert use_tool(url, "pointer_position").structuredContent["screen"] == {"x": 667, "y": 400}
        actions = [{"action": "type", "text": "buy milk\n"}, {"action": "key", "keys": ["ctrl", "s"]}]
        use_tool(url, "action", action=actions)
        assert "buy milk\\n" in use_tool(url, "accessibility_tree").content[0].text
        assert not use_tool(url, "action", action={"action": "terminate", "status": "success"}).isError
        verify = [sys.executable, bundle / "artifacts/add-milk-check/verify.py", url]
        rows = json.loads(subprocess.run(verify, capture_output=True).stdout)
        assert all(row["result"] for row in rows)
        assert (rows[0]["steps"], rows[0]["out_of_steps"]) == (5, False)
