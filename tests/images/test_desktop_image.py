"""The image of a task with several applications, under both runners."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pytest_rea.bundles.export import export
from pytest_rea.tasks.case import open_case
from tests.bundles.support import EXAMPLES, WAIT, call, find_free_port
from tests.images.buildah import buildah
from tests.images.test_images import (
    PROJECT,
    build_ahead,
    build_environment,
    buildah_sandbox,
    get_container,
    start_server,
)

__all__ = ["buildah_sandbox", "get_container"]

EXAMPLE = "invoice-to-sheet"


@pytest.mark.parametrize(("steps", "expected"), [([], "passed"), ([WAIT], "scored below 1")])
def test_agent_env_grades_a_desktop(export_example, agent_env, buildah_sandbox, steps, expected):
    bundle = export_example(EXAMPLE, *steps)
    build_ahead(bundle)
    output = agent_env("run", bundle, "--agent", "scripted", "--sandbox", "buildah").stdout.read()
    assert re.search(rf"^Tasks:\n  \S+ v1: {expected} ", output, re.MULTILINE), output


@pytest.mark.parametrize(("agent", "expected_reward"), [("oracle", 1), ("nop", 0)])
def test_harbor_grades_a_desktop(export_example, offline, tmp_path, agent, expected_reward):
    task, jobs_directory = export_example(EXAMPLE, target="harbor"), tmp_path / "jobs"
    build_environment(task)
    command = ["harbor", "run", "--path", task, "--agent", agent, "--n-attempts", "1", "--jobs-dir", jobs_directory]
    command += ["-e", "tests.images.harbor_environment:BuildahEnvironment"]
    variables = {"PYTHONPATH": PROJECT, "MCP_PORT": str(find_free_port()), "HOME": str(tmp_path)}
    subprocess.run(command, env=offline | variables, cwd=tmp_path, check=True)
    (result_file,) = jobs_directory.glob("*/*/result.json")
    assert json.loads(result_file.read_text())["verifier_result"]["rewards"] == {"reward": expected_reward}


def test_setup_runs_in_the_declared_home_after_each_reset(get_container, tmp_path):
    capture = shutil.copytree(EXAMPLES / EXAMPLE, tmp_path / "capture")
    manifest = json.loads((capture / "capture.json").read_text())
    manifest |= {"home": "/home/kim", "setup": ["pwd -P >> /home/kim/setup.txt"]}
    (capture / "capture.json").write_text(json.dumps(manifest))
    container = get_container(export(open_case(capture), tmp_path / "bundle").directory)
    with start_server(container) as (_, url):
        assert "result" in call(url, "data/reset")
        (part,) = call(url, "data/get", files={})["result"]["parts"]
        assert Path(buildah("mount", container), "home/kim/setup.txt").read_text() == "/home/kim\n"
    assert sorted(part["data"]["digests"]) == ["Documents/costs.xlsx", "Documents/invoice.pdf"]
