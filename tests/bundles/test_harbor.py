import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_rea.errors import ReaError
from tests.bundles.support import find_free_port, read_files

LOAD = """
import json, sys
from harbor.models.task.task import Task
assert Task.is_valid_dir(sys.argv[1])
task = Task(sys.argv[1])
print(json.dumps([task.name, task.instruction, task.config.environment.mcp_servers[0].name]))
"""


def test_carries_the_same_verifier_and_needs_a_task(export_example, tmp_path):
    for_agent_env = export_example("add-milk").rename(tmp_path / "for-agent-env")
    with pytest.raises(ReaError, match="--task"):
        export_example("add-milk", target="harbor", with_task=False)
    files = read_files(export_example("add-milk", target="harbor"))
    assert files["tests/verify.py"] == (for_agent_env / "artifacts/add-milk-check/verify.py").read_bytes()


@pytest.mark.desktop
def test_harbors_loader_takes_it(export_example, require_programs, offline):
    require_programs("harbor")
    python = Path(shutil.which("harbor")).resolve().with_name("python")
    task = export_example("add-milk", target="harbor")
    loaded = subprocess.run([python, "-c", LOAD, task], env=offline, check=True, stdout=subprocess.PIPE)
    name, instruction, server = json.loads(loaded.stdout)
    assert (name, server) == ("rea/add-milk", "mousepad")
    assert "buy milk" in instruction


@pytest.mark.desktop
@pytest.mark.parametrize(("agent", "reward"), [("oracle", 1), ("nop", 0)])
def test_harbor_scores_a_trial(export_example, require_programs, desktop, offline, tmp_path, agent, reward):
    require_programs("harbor", "bwrap")
    task, jobs = export_example("add-milk", target="harbor"), tmp_path / "jobs"
    shutil.copy(Path(__file__).with_name("harbor_host.py"), tmp_path)
    variables = {"PYTHONPATH": str(tmp_path), "IMAGE_PYTHON": sys.executable, "MCP_PORT": str(find_free_port())}
    command = ["harbor", "run", "--path", task, "--agent", agent, "-e", "harbor_host:HostEnvironment"]
    command += ["--n-attempts", "1", "--jobs-dir", jobs]
    subprocess.run(command, env=offline | variables | {"HOME": str(tmp_path)}, cwd=tmp_path, check=True, timeout=600)
    (trial,) = jobs.glob("*/*/result.json")
    result = json.loads(trial.read_text())
    assert result["exception_info"] is None
    assert result["verifier_result"]["rewards"] == {"reward": reward}
    assert list(trial.parent.glob("verifier/*.webp"))


def test_no_app_leaves_no_reward(export_example, refusing_url, tmp_path):
    verifier = export_example("add-milk", target="harbor") / "tests/verify.py"
    done = subprocess.run([sys.executable, verifier, refusing_url, tmp_path / "reward.txt"], capture_output=True)
    assert b"URLError" in done.stderr
    assert not (tmp_path / "reward.txt").exists()
