"""A bundle's server with a task of two turns, in real Mousepad."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from pytest_rea import export, open_case
from pytest_rea.desktop.solution import load_solution
from tests.bundles.support import (
    EXAMPLES,
    FETCH_STATUS,
    INTERRUPTION_PROMPT,
    fetch,
    running_server,
    use_tool,
    write_interrupting_task,
)

NAME = "mousepad-two-turns"
FOLLOW_UP_WORD = "forecast"


def test_only_a_private_file_of_the_image_has_the_follow_up(export_example):
    bundle = export_example(NAME, target="harbor")
    files = [bundle / "instruction.md", *filter(os.path.isfile, (bundle / "environment").rglob("*"))]
    assert [file.name for file in files if FOLLOW_UP_WORD.encode() in file.read_bytes()] == ["follow-ups.json"]
    dockerfile = (bundle / "environment/Dockerfile").read_text()
    assert "COPY follow-ups.json ./\nRUN chmod 600 follow-ups.json" in dockerfile
    assert [line for line in dockerfile.splitlines() if line.startswith("USER ")] == ["USER 0"]


@pytest.mark.desktop
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can switch accounts")
def test_the_applications_account_cannot_read_the_follow_up(desktop, short_folder):
    # The interpreter may be installed behind a link in root's private home.
    variables = os.environ | {
        "REA_ACCOUNT": "nobody",
        "TMPDIR": "/tmp",
        "PYTHONHOME": os.path.realpath(sys.base_prefix),
    }
    python = os.path.realpath(sys.executable)
    if subprocess.run(["test", "-x", python, "-a", "-r", pytest.__file__], user="nobody").returncode:
        pytest.skip("the account nobody cannot read this Python environment")
    directory = export(open_case(EXAMPLES / NAME), Path(short_folder, "bundle")).directory / "envs/mousepad"
    subprocess.run(["chmod", "-R", "a+rX", short_folder], check=True)
    (directory / "follow-ups.json").chmod(0o600)
    with running_server(directory, variables) as (server, url):
        (child,) = psutil.Process(server.pid).children()
        paths = [directory / "app.json", directory / "follow-ups.json", f"/proc/{server.pid}/mem"]
        paths.append(f"/proc/{child.pid}/mem")
        results = [subprocess.run(["head", "-c0", path], user="nobody", capture_output=True) for path in paths]
        assert [result.returncode for result in results] == [0, 1, 1, 1]
        request = [python, "-I", "-c", FETCH_STATUS, url.removeprefix("http://"), "/agentenv/actions"]
        user_id = pytest.importorskip("pytest_rea.desktop.services.peer_filter").AGENT_USER_IDS[0]
        assert subprocess.run(request, user=user_id, capture_output=True).stdout == b"403\n"
        assert FOLLOW_UP_WORD in use_tool(url, "done").content[0].text


@pytest.mark.desktop
def test_done_returns_the_follow_up_and_the_verifier_grades_both_turns(desktop, export_example):
    bundle = export_example(NAME)
    with running_server(bundle / "envs/mousepad", os.environ) as (_, url):
        assert FOLLOW_UP_WORD.encode() not in fetch(f"{url}/.well-known/agent-env.json")
        results = []
        for step in load_solution(EXAMPLES / NAME / "solution.json"):
            result = use_tool(url, step.action, **step.arguments)
            assert not result.isError
            if step.action == "done":
                verify = [sys.executable, bundle / "artifacts/pack-for-sun-check/verify.py", url]
                rows = json.loads(subprocess.run(verify, capture_output=True).stdout)
                results.append((FOLLOW_UP_WORD in result.content[0].text, rows[0]["score"]))
        assert results == [(True, 0.5), (False, 1.0)]
        assert use_tool(url, "type", text="x").isError


@pytest.mark.desktop
def test_the_result_of_the_nth_step_has_the_interruption(desktop, tmp_path):
    case = open_case(EXAMPLES / NAME, write_interrupting_task(tmp_path / "task.json", after_steps=2))
    bundle = export(case, tmp_path / "bundle").directory
    with running_server(bundle / "envs/mousepad", os.environ) as (_, url):
        use_tool(url, "screenshot")
        results = [
            use_tool(url, step.action, **step.arguments) for step in load_solution(EXAMPLES / NAME / "solution.json")
        ]
        has_prompt = [INTERRUPTION_PROMPT in result.content[-1].text for result in results]
        assert [index for index, is_present in enumerate(has_prompt) if is_present] == [1]
        assert INTERRUPTION_PROMPT in results[1].structuredContent["follow_up"]
        verify = [sys.executable, bundle / "artifacts/pack-for-sun-check/verify.py", url]
        assert json.loads(subprocess.run(verify, capture_output=True).stdout)[0]["score"] == 1.0
