"""The real runner when things go wrong around the agent."""

import json
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.reaper import is_alive
from pytest_rea.trials.storage.blob_store import BlobStore
from pytest_rea.trials.storage.homes import StoredHome
from tests.trials.support import finish, list_child_processes

pytestmark = pytest.mark.desktop

STICKY = """
from pytest_rea.bundles.host_sandbox import HostProvider, HostSandbox

HostSandbox.type = "sticky"


class StickyProvider(HostProvider):
    async def get_sandbox(self, sandbox_id):
        raise RuntimeError("the provider is away")
"""


def test_after_a_failed_clean_up_the_rest_are_not_run(start_trials, tmp_path):
    (tmp_path / "sticky.py").write_text(STICKY)
    (tmp_path / "config.toml").write_text('[sandbox.providers]\nsticky = "sticky:StickyProvider"\n')
    variables = {"AGENT_ENV_CONFIG": str(tmp_path / "config.toml"), "PYTHONPATH": str(tmp_path)}
    ran = finish(start_trials("--agent=scripted", "--sandbox=sticky", **variables))
    assert (ran.status, ran.outcomes, ran.series["not_run"]) == (1, [("passed", None)], 2)
    assert "clean-up failed after add-milk, trial 1: Still up, 2 sandboxes" in ran.series["not_run_reason"]


def test_a_runner_that_will_not_start_leaves_the_trials_not_run(start_trials):
    ran = finish(start_trials("--agent=scripted", "--sandbox=no-such-provider"))
    assert (ran.status, ran.outcomes, ran.series["not_run"]) == (1, [], 3)
    assert "no-such-provider" in ran.series["not_run_reason"]


def test_an_agent_that_runs_out_of_time_is_graded_and_timed_by_the_clock(start_trials, milk):
    waiting = {"format": "pytest-rea.solution/1", "steps": [{"action": "wait", "ms": 500}] * 200}
    (milk / "solution.json").write_text(json.dumps(waiting))
    process = start_trials("--agent=scripted", "--trials=1", "--timeout=5")
    assert wait_for(lambda: list_child_processes(process, "agent-env"), 240)
    began, runner = time.monotonic(), list_child_processes(process, "agent-env")[0]
    assert wait_for(lambda: not is_alive(runner), 240)
    runners_life = time.monotonic() - began
    ran = finish(process)
    assert (ran.outcomes, ran.series["counted"], ran.series["out_of_time"]) == ([("missed", "agent")], 1, 1)
    assert "Documents/todo.txt" in StoredHome(BlobStore(Path("rea-trials")), ran.series["runs"][0]["home"]).paths()
    (run,) = ran.series["runs"]
    assert [(check["id"], check["result"]) for check in run["checks"]] == [("milk", False)]
    assert 5 <= run["agent_seconds"] < runners_life < run["seconds"] + 1


def test_ctrl_c_tears_the_run_down_and_saves_it_as_incomplete(start_trials, milk):
    waiting = {"format": "pytest-rea.solution/1", "steps": [{"action": "wait", "ms": 30000}] * 10}
    (milk / "solution.json").write_text(json.dumps(waiting))
    process = start_trials("--agent=scripted")
    assert wait_for(lambda: list_child_processes(process, "mousepad"), 240)
    family = psutil.Process(process.pid).children(recursive=True)
    scratch = Path(list_child_processes(process, "agent-env")[0].environ()["TMPDIR"])
    process.send_signal(signal.SIGINT)
    ran = finish(process)
    assert ran.status == 130
    assert "Run the same command to go on" in ran.stderr
    (file,) = Path("rea-trials").glob("*/*/run-*.json")
    assert json.loads(file.read_text())["category"] == "incomplete"
    assert wait_for(lambda: not any(map(is_alive, family)), 30)
    assert not scratch.exists()


def test_without_a_sandbox_no_trial_runs_until_the_user_opts_out(start_trials, tmp_path):
    stand_in = tmp_path / "bin/bwrap"
    stand_in.parent.mkdir()
    stand_in.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
    stand_in.chmod(0o755)
    path = f"{stand_in.parent}:{os.environ['PATH']}"
    refused = finish(start_trials("--agent=scripted", "--trials=1", PATH=path))
    assert (refused.status, refused.outcomes) == (1, [])
    assert "forbids user namespaces" in refused.series["not_run_reason"]
    assert "--no-sandbox" in refused.series["not_run_reason"]
    assert finish(start_trials("--agent=scripted", "--trials=1", "--no-sandbox", PATH=path)).status == 0


def test_an_application_that_exceeds_a_limit_is_a_miss(start_trials, milk):
    manifest = json.loads((milk / "capture.json").read_text())
    # The first save starts the growth.
    script = "(until grep -q milk $1; do sleep 0.1; done; head -c 20M /dev/zero >$1) & exec mousepad $1"
    manifest["application"]["command"] = ["sh", "-c", script, "sh", "Documents/todo.txt"]
    (milk / "capture.json").write_text(json.dumps(manifest))
    ran = finish(start_trials("--agent=scripted", "--trials=1", REA_SANDBOX_DISK_MIB="8"))
    assert ran.outcomes == [("missed", "agent")]
    assert "limit of 8 MiB of files" in ran.series["runs"][0]["reason"]
