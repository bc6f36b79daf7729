import json
import os
import subprocess
import sys

import pytest

from pytest_rea import export, open_case
from tests.bundles.support import call, fetch, running_server

TODO = "Documents/todo.txt"
TOOLS = {f"computer_{name}" for name in ("screenshot", "click", "drag", "scroll", "type", "key", "wait")}
ROW_KEYS = {"id", "result", "description", "outcome", "settled", "app_alive", "app_crashed", "recording"}


async def play(url, solution):
    from mcp import ClientSession
    from mcp.client.streamable_http import streamable_http_client

    async with streamable_http_client(url) as (read, write, _), ClientSession(read, write) as session:
        await session.initialize()
        assert {tool.name for tool in (await session.list_tools()).tools} >= TOOLS
        for step in [{"action": "screenshot"}, *json.loads(solution.read_text())["steps"]]:
            assert not (await session.call_tool(f"computer_{step.pop('action')}", step)).isError


@pytest.mark.desktop
def test_a_bundle_serves_each_route(stored, require_programs):
    require_programs("agent-env", "Xvfb", "openbox", "xdotool", "dbus-daemon", "dconf", "mousepad")
    import anyio

    bundle = export(open_case("tasks/add-milk"), "bundle").directory
    with running_server(bundle / "envs/mousepad", dict(os.environ)) as (_, url):
        assert json.loads(fetch(f"{url}/.well-known/agent-env.json"))["name"] == "mousepad"
        anyio.run(play, f"{url}/mcp", stored / "tasks/add-milk/solution.json")
        verify = [sys.executable, bundle / "artifacts/add-milk-check/verify.py", url, "reward.txt"]
        rows = json.loads(subprocess.run(verify, capture_output=True, check=True).stdout)
        assert [row.keys() >= ROW_KEYS and row["result"] for row in rows] == [True] * 3
        assert (stored / "reward.txt").read_text() == "1\n"
        assert fetch(f"{url}/agentenv/recording")[8:12] == b"WEBP"

        assert "error" not in call(url, "data/reset")
        assert [part["kind"] for part in call(url, "data/get")["result"]["parts"]] == ["file", "data"]
        [part] = call(url, "data/get", files={TODO: []})["result"]["parts"]
    assert part["data"].keys() >= {"state", "digests", "host", "app_alive", "app_crashed"}
    assert part["data"]["state"][TODO]["view"]["lines"] == ["buy eggs", "call mum"]
