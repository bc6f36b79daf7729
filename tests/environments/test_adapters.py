"""The snippets of docs/environments.md, against the real harnesses that .ci/install-adapters installs."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.solution import ACTIONS
from pytest_rea.environments.desktop_tool import STEP_FIELDS
from pytest_rea.environments.task_listing import list_tasks
from tests.bundles.support import EXAMPLES, MILK, UNSAVED_MILK, find_free_port, is_listening
from tests.docs.pages import ROOT, blocks
from tests.environments.scripted_chat import scripted_chat

PAGE = "docs/environments.md"
PLAIN, GYMNASIUM, TASKSET, SERVER, CLIENT = blocks(PAGE, "python")
INSPECT_EVAL, VF_RUN, UVICORN = blocks(PAGE, "sh")
SAVE = {"action": "key", "keys": ["ctrl+s"]}
BAD = {"action": "click", "x": 5000, "y": 1}
# One model solves its task after a slip. The other does half of its own, and runs out of steps.
SCRIPTS = {"buy milk": [BAD, *UNSAVED_MILK, SAVE], "Add two": [*UNSAVED_MILK, SAVE, *[BAD] * 10]}
SCRIPTS["Press Enter"] = [{"action": "key", "keys": ["Enter"]}]
CRASH = "sh was killed by signal 11"
FEW_STEPS = ("50", "5")


class Harness:
    """A terminal in a folder of tasks, with one virtual environment first on its path and no way off this machine."""

    def __init__(self, programs, directory, refusing_url):
        self.folder = directory
        self.environment = {
            **{name: os.environ[name] for name in ("TMPDIR", "LANG") if name in os.environ},
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), refusing_url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
            **dict.fromkeys(("DO_NOT_TRACK", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_OFFLINE"), "1"),
            **dict.fromkeys(("PRIME_DISABLE_VERSION_CHECK", "UV_OFFLINE"), "1"),
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "GRADIO_ANALYTICS_ENABLED": "False",
            "HOME": str(directory),
            # The harnesses may be installed against another checkout.
            "PYTHONPATH": str(ROOT),
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        }

    def start(self, command, **options):
        return subprocess.Popen(["bash", "-ec", command], cwd=self.folder, env=self.environment, text=True, **options)

    def run(self, command, expected_status=0):
        with self.start(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            output, errors = process.communicate()
        assert process.returncode == expected_status, output + errors
        return output

    def python(self, source):
        (self.folder / "snippet.py").write_text(source)
        return self.run("python snippet.py")


@pytest.fixture
def harness(desktop, scratch, missing, make_capture, refusing_url, tmp_path):
    for directory in "tasks", "example_tasks":
        shutil.copytree(EXAMPLES / "add-milk", tmp_path / directory / "add-milk")
    tea = MILK | {"id": "tea", "lines": ["buy tea"]}
    end = {"Documents/todo.txt": "eggs\nbuy milk\nbuy tea\n"}
    make_capture("tasks/add-two", end=end, name="add-two", prompt="Add two things.", checks=[MILK, tea])
    application = {"command": ["sh", "-c", "xmessage -default okay start; kill -SEGV $$"], "window_class": "Xmessage"}
    make_capture("tasks/crash", application=application, name="crash", prompt="Press Enter.")

    def find(name=None):
        programs = ROOT / ".ci/tools" / name / "bin" if name else Path(sys.executable).parent
        if not programs.is_dir():
            missing("not installed: run .ci/install-adapters")
        return Harness(programs, tmp_path, refusing_url)

    yield find
    scratch.assert_no_desktops()


def assert_model_saw_screens_and_error(requests):
    assert {tool["function"]["name"] for request in requests for tool in request["tools"]} == {"desktop"}
    solving = [json.dumps(request) for request in requests if "buy milk" in json.dumps(request["messages"][:2])]
    assert solving[0].count("data:image/png;base64,") == 1
    assert solving[-1].count("data:image/png;base64,") >= 4
    assert "x must be a whole number from 0 to 1279" in solving[1]


@pytest.mark.parametrize(
    ("module", "extra"),
    [("gymnasium", "gymnasium"), ("inspect_ai", "inspect"), ("verifiers", "verifiers"), ("openenv", "openenv")],
)
def test_a_missing_extra_is_named_in_one_line(module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    requirement = ", which needs Python 3.14" if extra == "verifiers" else ""
    message = f"^{module}.* is not installed: install pytest-rea with its extra `{extra}`{requirement}$"
    with pytest.raises(ImportError, match=message):
        importlib.import_module(f"pytest_rea.environments.{module}")
    assert f"\n{extra} = [" in (ROOT / "pyproject.toml").read_text()


def test_a_model_is_told_of_every_field_of_a_step():
    assert set(STEP_FIELDS) == {"action"}.union(*(model.model_fields for model in ACTIONS.values()))


def test_tasks_that_share_a_name_are_told_apart(make_capture, tmp_path):
    first, second, _ = make_capture("a"), make_capture("b"), make_capture("c", name="other")
    assert [task.id for task in list_tasks(tmp_path)] == [str(first), str(second), "other"]


@pytest.mark.desktop
def test_the_plain_loop(harness):
    terminal = harness()
    assert terminal.python(PLAIN) == "True 1.0\n"
    assert "buy milk" in (terminal.folder / "home/Documents/todo.txt").read_text()


CHECK_ENV = """
import warnings
from gymnasium.utils.env_checker import check_env
from pytest_rea.environments.gymnasium import DesktopEnv

with DesktopEnv("tasks/add-two", partial_credit=True, max_steps=4) as env:
    with warnings.catch_warnings(action="error"):
        check_env(env)
    assert {"action": "fly"} not in env.action_space
    env.reset()
    for step in "not JSON", '{"action": "key", "keys": "ctrl+End"}', {"action": "type", "text": "buy milk"}:
        print(env.step(step)[1:4])
    print(env.step({"action": "key", "keys": "ctrl+s"})[1:4])
    print(env.step({"action": "done"})[1])
"""


@pytest.mark.desktop
def test_gymnasium(harness):
    printed = harness("adapters").python(GYMNASIUM + CHECK_ENV).splitlines()
    assert printed == ["1.0 True", *["(0.0, False, False)"] * 3, "(0.5, False, True)", "0.0"]


@pytest.mark.desktop
def test_inspect(harness):
    terminal = harness("adapters")
    with scripted_chat(SCRIPTS) as (url, requests):
        terminal.environment |= {"MODEL": "openai-api/chat/scripted", "CHAT_BASE_URL": url, "CHAT_API_KEY": "unused"}
        terminal.environment |= {"INSPECT_LOG_FORMAT": "json", "INSPECT_DISPLAY": "plain"}
        terminal.run(INSPECT_EVAL.replace(*FEW_STEPS))
    log = json.loads(next(terminal.folder.glob("logs/*.json")).read_bytes())
    assert log["status"] == "success", log["error"]["traceback"]
    samples = {sample["id"]: sample for sample in log["samples"]}
    crashed_sample = samples.pop("crash")
    assert CRASH in crashed_sample["error"]["message"]
    assert not crashed_sample.get("scores")
    scores = {name: sample["scores"]["saved_files"] for name, sample in samples.items()}
    assert log["results"]["scores"][0]["metrics"]["mean"]["value"] == 0.5
    assert {name: (score["value"], score["metadata"]["steps"]) for name, score in scores.items()} == {
        "add-milk": (1, 4),
        "add-two": (0, 5),
    }
    assert scores["add-two"]["metadata"]["score"] == 0.5
    assert_model_saw_screens_and_error(requests)


@pytest.mark.desktop
def test_verifiers(harness):
    terminal = harness("verifiers")
    (terminal.folder / "desktop_tasks.py").write_text(TASKSET)
    with scripted_chat(SCRIPTS) as (url, requests):
        terminal.environment |= {"MODEL": "scripted", "MODEL_URL": url, "MODEL_KEY": "unused"}
        # verifiers' own limit stops the second model, which is graded on what it left.
        # The exit status is 1 because one episode crashes.
        terminal.run(VF_RUN.strip() + " --env.taskset.partial-credit --env.agent.max-turns 6", expected_status=1)
    lines = next(terminal.folder.rglob("traces.jsonl")).read_text().splitlines()
    traces = [trace for line in lines for trace in json.loads(line)["traces"]]
    [crash_trace] = [trace for trace in traces if trace["task"]["data"]["name"] == "crash"]
    traces.remove(crash_trace)
    assert (crash_trace["ok"], crash_trace["rewards"], CRASH in json.dumps(crash_trace)) == (False, {}, True)
    outcomes = {trace["task"]["data"]["name"]: (trace["ok"], trace["rewards"]["saved_files"]) for trace in traces}
    assert {name: (ok, reward["score"]) for name, (ok, reward) in outcomes.items()} == {
        "add-milk": (True, 1),
        "add-two": (True, 0.5),
    }
    assert_model_saw_screens_and_error(requests)


TWO_SESSIONS = """
url = "http://127.0.0.1:8000"
with GenericEnvClient(base_url=url).sync() as busy, GenericEnvClient(base_url=url).sync() as idle:
    print(busy.reset(task="add-two").observation["prompt"], idle.reset(seed=1).observation["screenshot"][:5])
    print(busy.step({"action": "click", "x": 1}).observation["message"])
    for step in {"keys": "ctrl+End"}, {"action": "type", "text": "buy milk"}, {"keys": "ctrl+s"}:
        busy.step({"action": "key"} | step)
    print(busy.step({"action": "done"}).reward, idle.step({"action": "done"}).reward, busy.state()["step_count"])
    idle.reset(task="crash")
    result = idle.step({"action": "key", "keys": "Enter"})
    print(result.reward, result.done, result.observation["message"])
"""


@pytest.mark.desktop
def test_openenv(harness, scratch):
    terminal, port = harness("adapters"), find_free_port()
    (terminal.folder / "server.py").write_text(SERVER)
    with terminal.start("exec " + UVICORN.replace("8000", str(port))) as server:
        try:
            assert wait_for(lambda: is_listening(port) or server.poll() is not None, 300)
            printed = terminal.python((CLIENT + TWO_SESSIONS).replace("8000", str(port)))
            # The desktops go with their sessions, and not only with the server.
            scratch.assert_no_desktops()
        finally:
            server.terminate()
    *lines, crash_line = printed.splitlines()
    assert lines == ["1.0 True", "Add two things. iVBOR", "bad step: click needs y", "0.5 0.0 5"]
    assert crash_line == f"None True The episode crashed: {CRASH}."
