"""Screen sizes and zoom, in environments, replays and bundles."""

import asyncio
import base64
import hashlib
import io
import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from pytest_rea import open_case, open_environment
from pytest_rea.bundles.export import export
from pytest_rea.cli import main
from pytest_rea.desktop.replay import replay
from pytest_rea.desktop.server.app import read_app
from pytest_rea.desktop.solution import FORMAT, load_solution
from pytest_rea.desktop.x11.screen import enlarge_region, parse_screen_size
from pytest_rea.environments.environment import BadStep
from pytest_rea.errors import ReaError
from tests.bundles.support import call, running_server, use_tool

ADD_MILK = Path(__file__).parents[2] / "example_tasks/add-milk"
# They solve the task only if every kind of step works, on a screen wider than the default.
STEPS = [
    {"action": "pointer_down", "x": 1390, "y": 500},
    {"action": "pointer_up"},
    {"action": "type", "text": "buy milk\n???"},
    {"action": "keyboard_down", "keys": ["Backspace"], "hold_ms": 570},
    {"action": "screenshot"},
    {"action": "pointer_position"},
    {"action": "zoom", "region": [0, 0, 700, 300]},
    {"action": "keyboard_down", "keys": ["Control"]},
    {"action": "key", "keys": ["s"]},
    {"action": "keyboard_up"},
]


@pytest.fixture
def capture(tmp_path):
    """A copy of add-milk whose solution assumes a screen of 1400 by 600 pixels."""
    directory = shutil.copytree(ADD_MILK, tmp_path / "add-milk")
    solution = {"format": FORMAT, "maximized": True, "screen_size": [1400, 600], "steps": STEPS}
    (directory / "solution.json").write_text(json.dumps(solution))
    return directory


def decode_png(data):
    return Image.open(io.BytesIO(data))


@pytest.mark.parametrize("value", ["1920x1080", (1920, 1080), [1920, 1080]])
def test_a_screen_size_is_a_pair_or_a_string(value):
    assert parse_screen_size(value) == (1920, 1080)


@pytest.mark.parametrize("value", ["1920", "9000x800", (199, 800), (1920.0, 1080), (1920, 1080, 24), 1920])
def test_an_invalid_screen_size_is_refused(value):
    with pytest.raises(ReaError, match="the screen size must be a width and a height from 200 to 8192 pixels"):
        parse_screen_size(value)


def test_an_enlarged_region_keeps_its_aspect_ratio():
    screenshot = Image.new("RGB", (400, 200), "white")
    screenshot.paste("red", (10, 10, 30, 30))
    enlarged = enlarge_region(screenshot, [10, 10, 30, 30])
    assert enlarged.size == (400, 200)
    assert enlarged.getbbox() == (100, 0, 300, 200)
    assert {color for _, color in enlarged.getcolors()} == {(0, 0, 0), (255, 0, 0)}


def test_an_export_at_another_size_omits_a_solution_that_depends_on_the_size(capture, tmp_path):
    arguments = ["export", capture, tmp_path / "bundle", "--task", capture / "task.json", "--screen-size", "800x600"]
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert "the solution assumes a 1400x600 screen, so the bundle has no solution" in result.stderr
    assert read_app(tmp_path / "bundle/envs/mousepad").screen_size == (800, 600)
    assert not list((tmp_path / "bundle").rglob("solution.json"))
    export(open_case(ADD_MILK), tmp_path / "keys-only", screen_size=(800, 600))
    assert list((tmp_path / "keys-only").rglob("solution.json"))


def test_a_recording_refuses_a_size_that_its_solution_does_not_assume(capture, tmp_path):
    arguments = ["capture", tmp_path / "out", "--replay", capture / "solution.json", "--screen-size", "800x600"]
    result = CliRunner().invoke(main, [*map(str, arguments), "--", "mousepad"])
    assert result.exit_code == 2
    assert "assume a 1400x600 screen: drop --screen-size" in result.stderr


@pytest.mark.desktop
def test_an_environment_has_the_requested_screen_size(desktop, capture):
    with open_environment(capture, screen_size=(1600, 900)) as environment:
        screenshot = decode_png(environment.reset().screenshot)
        assert screenshot.size == (1600, 900)
        zoomed = environment.step({"action": "zoom", "region": [0, 0, 160, 90]})
        assert decode_png(zoomed.screenshot).tobytes() == enlarge_region(screenshot, [0, 0, 160, 90]).tobytes()
        environment.step({"action": "hover", "x": 1599, "y": 899})
        assert environment.step({"action": "pointer_position"}).pointer_position == (1599, 899)
        with pytest.raises(BadStep, match="from 0 to 1599; found 1600"):
            environment.step({"action": "click", "x": 1600, "y": 0})


@pytest.mark.desktop
def test_a_solution_replays_at_its_screen_size(desktop, capture):
    result = replay(open_case(capture), load_solution(capture / "solution.json"))
    assert result.passed, result.explain()
    assert decode_png(result.screenshot).size == (1400, 600)


@pytest.mark.desktop
def test_a_bundle_plays_the_same_steps_through_its_tools(desktop, missing, capture, tmp_path):
    try:
        import agentenv_protocol  # noqa: F401

        from pytest_rea.bundles.player import play_through_tools
    except ImportError:
        missing("not installed: the extra `runner`")
    bundle = export(open_case(capture), tmp_path / "bundle").directory
    with running_server(bundle / "envs/mousepad", dict(os.environ)) as (_, url):
        asyncio.run(play_through_tools(f"{url}/mcp", capture / "solution.json"))
        state = call(url, "data/get", settle=True)["result"]["parts"][-1]["data"]
        expected_digest = hashlib.sha256((capture / "end/Documents/todo.txt").read_bytes()).hexdigest()
        assert expected_digest in state["digests"]["Documents/todo.txt"]
        zoomed = use_tool(url, "zoom", region=[0, 0, 700, 300])
        assert decode_png(base64.b64decode(zoomed.content[1].data)).size == (1400, 600)
        assert "x1 <= 1400" in use_tool(url, "zoom", region=[0, 0, 1401, 300]).content[0].text
