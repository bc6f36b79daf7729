import asyncio
import json
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from pytest_rea.desktop.processes.process_group import wait_for
from tests.examples import SMALL_EXAMPLES

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
TASKS = [folder.name for folder in SMALL_EXAMPLES]

HOST = {"home": "/home/ada", "user": "ada", "hostname": "studio-7"}
APPLICATION = {
    "title": "Mousepad",
    "package": "mousepad",
    "version": "0.5.10-2",
    "command": ["mousepad", "Documents/todo.txt"],
    "window_class": "Mousepad",
}
MILK = {"id": "milk", "kind": "lines_present", "file": "Documents/todo.txt", "lines": ["buy milk"]}
WAIT = {"action": "wait", "ms": 0}
UNSAVED_MILK = [{"action": "key", "keys": ["Control", "End"]}, {"action": "type", "text": "buy milk\n"}]


def write_files(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def read_files(root):
    return {str(file.relative_to(root)): file.read_bytes() for file in root.rglob("*") if file.is_file()}


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def fetch(url, body=None):
    request = urllib.request.Request(url, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=180) as response:
        return response.read()


def call(url, method, **params):
    return json.loads(fetch(f"{url}/agentenv", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))


def use_tool(url, tool, **arguments):
    """One call of a `computer_*` tool, through the MCP client that agents use."""
    import httpx
    from mcp import ClientSession
    from mcp.client.streamable_http import streamable_http_client

    async def use():
        async with (
            httpx.AsyncClient(timeout=180, trust_env=False) as client,
            streamable_http_client(f"{url}/mcp", http_client=client) as (reader, writer, _),
            ClientSession(reader, writer) as session,
        ):
            await session.initialize()
            return await session.call_tool(f"computer_{tool}", arguments)

    return asyncio.run(use())


@contextmanager
def running_server(folder, environment, python=sys.executable):
    port = find_free_port()
    with subprocess.Popen([python, "-B", "server.py"], cwd=folder, env=environment | {"MCP_PORT": str(port)}) as server:
        try:
            wait_for(lambda: is_listening(port) or server.poll() is not None, 180)
            assert is_listening(port)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


FETCH_STATUS = """
import http.client, sys
connection = http.client.HTTPConnection(sys.argv[1])
connection.request("GET", sys.argv[2])
print(connection.getresponse().status)
"""
INTERRUPTION_PROMPT = 'Make sure that it says "sun hat".'


def write_interrupting_task(file, after_steps):
    """Write the task of mousepad-two-turns to `file`, with an interruption of its first turn."""
    fields = json.loads((EXAMPLES / "mousepad-two-turns/task.json").read_text())
    fields["follow_ups"].insert(0, {"prompt": INTERRUPTION_PROMPT, "after_steps": after_steps})
    file.write_text(json.dumps(fields))
    return file
