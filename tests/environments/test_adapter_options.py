"""The options that all adapters share. The tests in real harnesses need REA_ADAPTER_OPTIONS=1, except Gymnasium's."""

import json
import os

import jsonschema_rs
import pytest

from pytest_rea import ReaError
from pytest_rea.desktop.action_formats.registry import ACTION_FORMATS
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.x11.screen import ScreenSize
from pytest_rea.environments.desktop_tool import build_tool_definition
from pytest_rea.environments.rollout_options import parse_options
from pytest_rea.environments.rollouts import RolloutPool
from tests.bundles.support import EXAMPLES, find_free_port, is_listening
from tests.environments.scripted_chat import scripted_chat
from tests.environments.test_adapters import INSPECT_EVAL, TASKSET, UVICORN, VF_RUN, harness  # noqa: F401

slow = pytest.mark.skipif(not os.environ.get("REA_ADAPTER_OPTIONS"), reason="set REA_ADAPTER_OPTIONS=1")
CODE = "pyautogui.hotkey('ctrl', 'end'); pyautogui.write('buy milk\\n'); pyautogui.hotkey('ctrl', 's')"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"max_step": 5}, "there is no option 'max_step'; the options are partial_credit, max_steps, "),
        ({"prefetch": "no"}, "prefetch must be True or False, not 'no'"),
        ({"action_format": "claude"}, "action_format must be one of"),
        ({"screen_size": "big"}, "the screen size must be"),
    ],
)
def test_an_invalid_option_is_refused(values, expected):
    with pytest.raises(ReaError, match=expected):
        parse_options(**values)


@pytest.mark.parametrize("format_name", ACTION_FORMATS)
def test_the_tool_schema_accepts_a_click_and_an_answer(format_name):
    action_format = ACTION_FORMATS[format_name]
    click = action_format.click_template % (1, 2)
    schema = build_tool_definition(format_name, ScreenSize(800, 600)).parameters | {"additionalProperties": False}
    jsonschema_rs.validate(schema, {"action": click} if action_format.is_text else json.loads(click))
    jsonschema_rs.validate(schema, {"action": "done", "answer": "7"})
    assert not jsonschema_rs.is_valid(schema, {"action": 1})


@pytest.mark.desktop
def test_a_pool_reuses_only_rollouts_that_prefetch(desktop, scratch, monkeypatch):
    pool, capture = RolloutPool(), str(EXAMPLES / "add-milk")
    for prefetch in False, True:
        first = pool.acquire_rollout(capture, parse_options(prefetch=prefetch))
        pool.release_rollout(first)
        second = pool.acquire_rollout(capture, parse_options(prefetch=prefetch))
        assert (second is first) == prefetch
    monkeypatch.setattr("pytest_rea.environments.rollouts.MAX_IDLE_ROLLOUTS", 0)
    pool.release_rollout(second)
    scratch.assert_no_desktops()


GYMNASIUM = f"""
from pytest_rea.environments.gymnasium import ACTION_FORMATS, DesktopEnv, StepSpace

for space in map(StepSpace, ACTION_FORMATS):
    assert all(space.sample() in space for _ in range(50)) and "nonsense" not in space
with DesktopEnv("tasks/add-milk", action_format="pyautogui", screen_size=(900, 600), accessibility_tree=True) as env:
    screen, info = env.reset()
    print(screen.shape, screen in env.observation_space, "buy milk" in info["accessibility_tree"])
    print("buy milk" in env.step({CODE!r})[4]["accessibility_tree"])
    print(env.step("DONE")[1:4])
"""


@pytest.mark.desktop
def test_gymnasium(harness):  # noqa: F811
    assert harness("adapters").python(GYMNASIUM).splitlines() == [
        "(600, 900, 3) True False",
        "True",
        "(1.0, True, False)",
    ]


def assert_options_reached_the_model(requests):
    assert "to (900, 600)" in requests[0]["tools"][0]["function"]["description"]
    assert all("position (top-left x&y)" in json.dumps(request) for request in requests)


@slow
@pytest.mark.desktop
def test_inspect(harness):  # noqa: F811
    terminal = harness("adapters")
    keys = [{"action": "key", "text": text} for text in ("ctrl+End", "ctrl+s")]
    actions = [{"action": "cursor_position"}, keys[0], {"action": "type", "text": "buy milk\n"}, keys[1]]
    with scripted_chat({"buy milk": actions}) as (url, requests):
        terminal.environment |= {"MODEL": "openai-api/chat/scripted", "CHAT_BASE_URL": url, "CHAT_API_KEY": "unused"}
        terminal.environment |= {"INSPECT_LOG_FORMAT": "json", "INSPECT_DISPLAY": "plain"}
        options = " -T action_format=anthropic -T screen_size=900x600 -T accessibility_tree=true -T prefetch=true"
        terminal.run(INSPECT_EVAL.strip().replace("=tasks", "=example_tasks") + options + " --epochs 2 --max-samples 1")
    log = json.loads(next(terminal.folder.glob("logs/*.json")).read_bytes())
    assert [sample["scores"]["saved_files"]["value"] for sample in log["samples"]] == [1, 1]
    assert "The pointer is at (" in json.dumps(requests)
    assert_options_reached_the_model(requests)


@slow
@pytest.mark.desktop
def test_verifiers(harness):  # noqa: F811
    terminal = harness("verifiers")
    (terminal.folder / "desktop_tasks.py").write_text(TASKSET)
    with scripted_chat({"buy milk": [{"action": CODE}]}) as (url, requests):
        terminal.environment |= {"MODEL": "scripted", "MODEL_URL": url, "MODEL_KEY": "unused"}
        options = ["action-format pyautogui", "screen-size 900x600", "accessibility-tree", "prefetch"]
        terminal.run(
            VF_RUN.strip().replace("folder tasks", "folder example_tasks")
            + "".join(f" --env.taskset.{option}" for option in options)
        )
    lines = next(terminal.folder.rglob("traces.jsonl")).read_text().splitlines()
    traces = [trace for line in lines for trace in json.loads(line)["traces"]]
    rewards = {trace["task"]["data"]["name"]: trace["rewards"]["saved_files"]["score"] for trace in traces}
    assert rewards == {"add-milk": 1}
    assert_options_reached_the_model(requests)


OPENENV_SERVER = """
from pytest_rea.environments.openenv import create_app

app = create_app("tasks", action_format="openai", screen_size=(900, 600), accessibility_tree=True, prefetch=True)
"""
OPENENV_CLIENT = """
from openenv import GenericEnvClient

with GenericEnvClient(base_url="http://127.0.0.1:8000").sync() as client:
    for _ in range(2):
        tree = client.reset(task="add-milk").observation["accessibility_tree"]
        client.step({"type": "keypress", "keys": ["CTRL", "END"]})
        client.step({"actions": [{"type": "type", "text": "buy milk\\n"}, {"type": "keypress", "keys": ["CTRL", "S"]}]})
        print("(900, 600)" in tree, "buy milk" in tree, client.step({"action": "done"}).reward)
"""


@slow
@pytest.mark.desktop
def test_openenv(harness):  # noqa: F811
    terminal, port = harness("adapters"), find_free_port()
    (terminal.folder / "server.py").write_text(OPENENV_SERVER)
    with terminal.start("exec " + UVICORN.replace("8000", str(port))) as server:
        try:
            assert wait_for(lambda: is_listening(port) or server.poll() is not None, 300)
            printed = terminal.python(OPENENV_CLIENT.replace("8000", str(port)))
        finally:
            server.terminate()
    assert printed.splitlines() == ["True False 1.0"] * 2
