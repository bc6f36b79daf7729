"""An exported server, with real Mousepad."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError

import psutil
import pytest

from pytest_rea.bundles.export import export
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.tasks.case import open_case
from tests.bundles.support import EXAMPLES, call, fetch, running_server, use_tool

pytestmark = pytest.mark.desktop
TODO = "Documents/todo.txt"


@pytest.fixture(scope="module")
def served(desktop, tmp_path_factory):
    bundle = export(open_case(EXAMPLES / "add-milk"), tmp_path_factory.mktemp("bundle")).directory
    with running_server(bundle / "envs/mousepad", os.environ | {"MCP_HOST": "0.0.0.0"}) as (process, url):
        yield psutil.Process(process.pid), url


@pytest.fixture
def url(served):
    return served[1]


def fetch_state(url):
    return call(url, "data/get")["result"]["parts"][-1]["data"]


def test_listens_on_loopback_whatever_the_runner_asks(served):
    assert [found.laddr.ip for found in served[0].net_connections() if found.status == "LISTEN"] == ["127.0.0.1"]


def test_passes_the_conformance_probe_with_strict_keys(desktop, export_example, offline):
    with running_server(export_example("add-milk") / "envs/mousepad", offline | {"REA_STRICT_KEYS": "1"}) as (_, url):
        command = [sys.executable, "-m", "agentenv_protocol.computer.conformance", url, "--level", "basic"]
        probe = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert probe.returncode == 0, probe.stdout + probe.stderr
    assert " 0 failed, 0 unverified" in probe.stdout


def test_offers_no_way_to_run_commands_or_write_files(url):
    card = json.loads(fetch(f"{url}/.well-known/agent-env.json"))
    tools = {tool["name"].removeprefix("computer_") for tool in card["capabilities"]["tools"]}
    standard_tools = {"screenshot", "click", "drag", "scroll", "type", "key", "wait", "keyboard_down", "keyboard_up"}
    pointer_tools = {f"pointer_{name}" for name in ("move", "down", "up", "position", "list")}
    assert tools == standard_tools | pointer_tools | {"hover", "zoom", "done", "fail"}
    assert not [found for found in card["capabilities"]["extensions"] if "exec" in found["uri"]]
    assert "method not found" in call(url, "data/add", parts=[])["error"]["message"]
    with pytest.raises(HTTPError, match="404"):
        fetch(f"{url}/agentenv/ext/computer-exec/run", {"argv": ["true"]})


def test_serves_owned_paths_only(served, url):
    answer = fetch_state(url)
    assert list(answer["state"]) == [TODO]
    assert answer["host"] == ["/home/user", "user", "localhost"]
    mousepad = next(child for child in served[0].children(recursive=True) if child.name() == "mousepad")
    root = Path(f"/proc/{mousepad.pid}/root")
    assert "file:///home/user/Documents" in (root / "home/user/.local/share/recently-used.xbel").read_text()
    assert not (root / served[0].cwd().lstrip("/")).exists()
    assert "outside the paths" in call(url, "data/get", files={".config/dconf/user": []})["error"]["message"]


def test_the_tools_take_what_models_send(url):
    use_tool(url, "screenshot")
    crop = use_tool(url, "screenshot", region=[100, 200, 300, 400])
    assert "pixels of this crop" in crop.content[-1].text
    whole = crop.structuredContent["parent_frame_id"]
    answers = [
        use_tool(url, "hover", x=10, y=20),
        use_tool(url, "click", x=10, y=300, frame_id=whole, modifiers=["ctrl"]),
        use_tool(url, "key", keys="ctrl+End"),
        use_tool(url, "key", keys='["Control", "End"]'),
        use_tool(url, "type", text="spelt freely"),
        use_tool(url, "key", keys=["Return"]),
        use_tool(url, "key", keys=["Ctrl+S"]),
    ]
    assert [answer.content[0].text for answer in answers if answer.isError] == []
    actions = json.loads(fetch(f"{url}/agentenv/actions"))["actions"]
    assert [action["point"] for action in actions if action["point"]] == [[110, 220], [10, 300]]
    saved = call(url, "data/get", settle=True)["result"]["parts"][-1]["data"]
    assert (saved["settled"], saved["state"][TODO]["view"]["lines"][-1]) == (True, "spelt freely")
    call(url, "data/reset")


def test_reset_brings_back_the_seed_and_a_dead_application(served, url):
    from pytest_rea.bundles.player import play_through_tools

    def lines():
        return fetch_state(url)["state"][TODO]["view"]["lines"]

    seed = lines()
    asyncio.run(play_through_tools(f"{url}/mcp", EXAMPLES / "add-milk/solution.json"))
    assert wait_for(lambda: "buy milk" in lines(), 60)
    next(child for child in served[0].children(recursive=True) if child.name() == "mousepad").kill()
    assert wait_for(lambda: not fetch_state(url)["app_alive"], 60)
    assert fetch_state(url)["app_crashed"] is True
    pressed, seen = use_tool(url, "key", keys=["Enter"]), use_tool(url, "screenshot")
    assert pressed.isError
    assert "mousepad was killed by signal 9, so nothing was sent" in pressed.content[0].text
    assert "mousepad was killed by signal 9" in seen.content[-1].text
    assert "error" not in call(url, "data/reset")
    assert (lines(), fetch_state(url)["app_alive"]) == (seed, True)


def test_a_dead_window_manager_is_a_crash_although_the_application_runs(served, url):
    assert fetch_state(url)["app_crashed"] is False
    next(child for child in served[0].children(recursive=True) if child.name() == "openbox").kill()
    assert wait_for(lambda: fetch_state(url)["app_crashed"], 60)
    assert fetch_state(url)["app_alive"] is True
    assert "error" not in call(url, "data/reset")
    assert fetch_state(url)["app_crashed"] is False


def test_an_application_that_is_missing_says_what_to_install(desktop, make_capture, tmp_path):
    capture = make_capture(application={"command": ["no-such-editor"], "package": "some-editor"})
    directory = export(open_case(capture), tmp_path / "out").directory / "envs/no-such-editor"
    server = subprocess.run([sys.executable, "server.py"], cwd=directory, capture_output=True, text=True, timeout=180)
    assert server.returncode == 1
    assert server.stderr.endswith("apt-get install some-editor\n")
    assert "Traceback" not in server.stderr


def test_its_own_image_may_listen_where_the_runner_asks(protocol, monkeypatch):
    from pytest_rea.desktop.server.main import choose_listening_host

    monkeypatch.setenv("MCP_HOST", "0.0.0.0")
    monkeypatch.setenv("REA_IN_CONTAINER", "1")
    assert choose_listening_host() == "0.0.0.0"
