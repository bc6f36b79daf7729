"""The image of the example with a fixture site, in which the site has an account of its own."""

import json
import re
import subprocess

import pytest

from tests.bundles.support import FETCH_STATUS, WAIT, call, find_free_port, use_tool
from tests.images.buildah import buildah, run_command
from tests.images.test_images import (  # noqa: F401
    PROJECT,
    build_ahead,
    build_environment,
    buildah_sandbox,
    get_container,
    start_server,
)

EXAMPLE = "chromium-order-form"
APPLICATION_USER, AGENT_USER, SERVICE_USER = "10001", "10002", "10003"
FIND_FILES = "find /srv /tmp /home /proc/[0-9]*/cwd/ -readable '(' -name orders.jsonl -o -name services.zip ')'"
FIND_SOURCE = "grep -rls 'class ShopHandler' /srv /home /tmp/rea-*/service-*"


def run_as(container, user, *arguments):
    return subprocess.run(run_command(container, arguments, {}, user), capture_output=True, text=True).stdout


def test_only_the_services_account_and_the_verifier_reach_the_records(export_example, get_container):  # noqa: F811
    bundle = export_example(EXAMPLE, target="harbor")
    container = get_container(bundle)
    buildah("copy", "--chmod=644", container, bundle / "tests/verify.py", "/tests/verify.py")
    with start_server(container) as (_, url):
        verify = ["/opt/rea/bin/python", "-I", "/tests/verify.py", url, "/tests/reward"]

        def get_order_result():
            rows = json.loads(run_as(container, "0", *verify))
            return next(row["result"] for row in rows if row["id"] == "orders-jsonl")

        use_tool(url, "type", text="Ada Lind\tNote\t3\n")
        assert get_order_result() is True
        assert "orders.jsonl" in run_as(container, SERVICE_USER, "sh", "-c", FIND_FILES)
        assert "server.py" in run_as(container, SERVICE_USER, "sh", "-c", FIND_SOURCE)
        fetch_home = ["/opt/rea/bin/python", "-c", FETCH_STATUS, url.removeprefix("http://"), "/agentenv/home"]
        assert run_as(container, "0", *fetch_home) == "200\n"
        for user in (APPLICATION_USER, AGENT_USER):
            assert run_as(container, user, "sh", "-c", f"{FIND_FILES}; {FIND_SOURCE}; echo done") == "done\n"
            assert run_as(container, user, *fetch_home) == "403\n"
        assert "result" in call(url, "data/reset")
        assert get_order_result() is False


@pytest.mark.parametrize(("steps", "expected_outcome"), [([], "passed"), ([WAIT], "scored below 1")])
def test_agent_env_grades_the_order(export_example, agent_env, buildah_sandbox, steps, expected_outcome):  # noqa: F811
    bundle = export_example(EXAMPLE, *steps)
    build_ahead(bundle)
    output = agent_env("run", bundle, "--agent", "scripted", "--sandbox", "buildah").stdout.read()
    assert re.search(rf"^Tasks:\n  \S+ v1: {expected_outcome} ", output, re.MULTILINE), output


@pytest.mark.parametrize(("agent_name", "expected_reward"), [("oracle", 1), ("nop", 0)])
def test_harbor_grades_the_order(export_example, offline, tmp_path, agent_name, expected_reward):
    task, jobs = export_example(EXAMPLE, target="harbor"), tmp_path / "jobs"
    build_environment(task)
    command = ["harbor", "run", "--path", task, "--agent", agent_name, "--n-attempts", "1", "--jobs-dir", jobs]
    command += ["-e", "tests.images.harbor_environment:BuildahEnvironment"]
    variables = {"PYTHONPATH": PROJECT, "MCP_PORT": str(find_free_port()), "HOME": str(tmp_path)}
    subprocess.run(command, env=offline | variables, cwd=tmp_path, check=True)
    (trial,) = jobs.glob("*/*/result.json")
    result = json.loads(trial.read_text())
    assert result["exception_info"] is None
    assert result["verifier_result"]["rewards"] == {"reward": expected_reward}
