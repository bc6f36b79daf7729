"""What the application's account, which a terminal gives to the agent, can do to the server of an image."""

import json
import subprocess
from pathlib import Path

import psutil
import pytest

from pytest_rea.desktop.processes.process_group import wait_for
from tests.bundles.support import FETCH_STATUS, call, find_free_port
from tests.images.buildah import buildah, run_command
from tests.images.test_images import PROJECT, build_environment, get_container, start_server

__all__ = ["get_container"]

EXAMPLE_NAMES = ["terminal-archive-logs", "mousepad-two-turns"]
ROOT_USER, APPLICATION_USER, AGENT_USER = "0", "10001", "10002"
PYTHON = "/opt/rea/bin/python"
REQUEST_RESET = """
import http.client, sys
connection = http.client.HTTPConnection(sys.argv[1])
connection.request("POST", "/agentenv", '{"jsonrpc": "2.0", "id": 1, "method": "data/reset", "params": {}}')
print(connection.getresponse().status)
"""
BIND_PORT = """
import socket, sys
socket.create_server(("127.0.0.1", int(sys.argv[1])), reuse_port=True)
"""


def run_as(container: str, user: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(run_command(container, arguments, {}, user), capture_output=True, text=True, timeout=180)


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
@pytest.mark.parametrize(("agent_name", "expected_reward"), [("oracle", 1), ("nop", 0)])
def test_harbor_grades_the_task(export_example, offline, tmp_path, name, agent_name, expected_reward):
    task, jobs_directory = export_example(name, target="harbor"), tmp_path / "jobs"
    build_environment(task)
    command = ["harbor", "run", "--path", task, "--agent", agent_name, "--jobs-dir", jobs_directory]
    command += ["--n-attempts", "1", "-e", "tests.images.harbor_environment:BuildahEnvironment"]
    variables = {"PYTHONPATH": PROJECT, "MCP_PORT": str(find_free_port()), "HOME": str(tmp_path)}
    subprocess.run(command, env=offline | variables, cwd=tmp_path, check=True)
    (result_file,) = jobs_directory.glob("*/*/result.json")
    result = json.loads(result_file.read_text())
    assert result["exception_info"] is None
    assert result["verifier_result"]["rewards"] == {"reward": expected_reward}


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_only_the_runner_uses_the_runners_routes(export_example, get_container, name):
    container = get_container(export_example(name, target="harbor"))
    with start_server(container) as (_, url):
        address = url.removeprefix("http://")
        for user, expected_status in [(APPLICATION_USER, "403\n"), (AGENT_USER, "403\n"), (ROOT_USER, "200\n")]:
            assert run_as(container, user, PYTHON, "-c", REQUEST_RESET, address).stdout == expected_status
            response = run_as(container, user, PYTHON, "-c", FETCH_STATUS, address, "/agentenv/home")
            assert response.stdout == expected_status
        assert "result" in call(url, "data/reset")


@pytest.mark.parametrize(("name", "signal_name"), [*zip(EXAMPLE_NAMES, ["KILL", "TERM"], strict=True)])
def test_a_killed_server_keeps_its_port_and_leaves_no_reward(export_example, get_container, name, signal_name):
    bundle = export_example(name, target="harbor")
    container = get_container(bundle)
    buildah("copy", "--chmod=644", container, bundle / "tests/verify.py", "/tests/verify.py")
    with start_server(container) as (process, url):
        descendants = psutil.Process(process.pid).children(recursive=True)
        supervisor, server = [child for child in descendants if child.cmdline() == [PYTHON, "server.py"]]
        assert (set(supervisor.uids()), set(server.uids())) == ({0}, {int(APPLICATION_USER)})
        kill_command = ["sh", "-c", f'kill -s {signal_name} "$0"']
        assert "not permitted" in run_as(container, APPLICATION_USER, *kill_command, supervisor.pid).stderr
        assert run_as(container, APPLICATION_USER, *kill_command, server.pid).returncode == 0
        assert wait_for(lambda: not server.is_running(), 60)
        binding = run_as(container, APPLICATION_USER, PYTHON, "-c", BIND_PORT, url.rpartition(":")[2])
        assert "Address already in use" in binding.stderr
        verifier = run_as(container, ROOT_USER, PYTHON, "-I", "/tests/verify.py", url, "/tests/reward")
        assert verifier.returncode == 1
        assert "503: the server exited unexpectedly" in verifier.stderr
        assert not Path(buildah("mount", container), "tests/reward").exists()
        supervisor.terminate()
        assert process.wait(60) == 1


def test_the_image_exits_if_it_cannot_start(export_example, get_container):
    container = get_container(export_example(EXAMPLE_NAMES[0], target="harbor"))
    command = ["env", f"MCP_PORT={find_free_port()}", PYTHON, "server.py"]
    unprivileged = run_as(container, APPLICATION_USER, *command)
    assert unprivileged.returncode == 1
    assert "must start as root" in unprivileged.stderr
    Path(buildah("mount", container), "srv/rea/app.json").unlink()
    incomplete = run_as(container, ROOT_USER, *command)
    assert incomplete.returncode == 1
    assert "export the bundle again" in incomplete.stderr
