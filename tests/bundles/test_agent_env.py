"""Bundles under the released agent-env, with real applications."""

import json
import os
import re
from contextlib import suppress

import psutil
import pytest
from PIL import Image

from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.reaper import is_alive
from tests.bundles.support import TASKS, UNSAVED_MILK, WAIT

pytestmark = pytest.mark.desktop
SCRIPTED = ("--agent", "scripted", "--sandbox", "rea_host")


def get_outcome(run):
    output = run.stdout.read()
    summary = re.search(r"^Tasks:\n  tasks/\S+ v\d+: (.*)", output, re.MULTILINE)
    assert summary, output
    return summary[1]


def read_until(run, text):
    assert any(text in line for line in run.stdout), f"agent-env never said {text!r}"


@pytest.mark.parametrize(("name", "program"), [("add-milk", "mousepad"), ("gnumeric-change-price", "gnumeric")])
def test_the_scripted_edit_passes(desktop, require_programs, agent_env, export_example, name, program):
    require_programs(program)
    summary = get_outcome(agent_env("run", export_example(name), *SCRIPTED))
    assert summary.startswith("passed")
    instance = agent_env("task", "get-instance", "--id", summary.rpartition(" instance ")[2]).stdout.read()
    context, _ = json.JSONDecoder().raw_decode(instance.partition("Context: ")[2].lstrip())
    (verification,) = context["metadata"]["verifications"].values()
    row = verification["results"][0]
    assert (row["result"], row["settled"], row["app_alive"]) == (True, True, True)
    with Image.open(row["recording"]) as recording:
        assert recording.size == (1280, 800)
        assert recording.n_frames > 1


@pytest.mark.parametrize("steps", [[WAIT], UNSAVED_MILK], ids=["idle", "unsaved"])
def test_a_miss_scores_below_1(desktop, agent_env, export_example, steps):
    assert get_outcome(agent_env("run", export_example("add-milk", *steps), *SCRIPTED)).startswith("scored below 1")


def test_a_stopped_server_fails_the_run(desktop, agent_env, export_example):
    run = agent_env("run", export_example("add-milk"), *SCRIPTED)
    read_until(run, "env done")
    (server,) = [child for child in psutil.Process(run.pid).children() if "server.py" in child.cmdline()]
    read_until(run, "ask done")
    server.kill()
    assert get_outcome(run).startswith("failed at step 'check'")


def test_the_smoke_task_runs(desktop, agent_env, export_example):
    run = agent_env("run", export_example("add-milk", with_task=False), "--task", "smoke", "--sandbox", "rea_host")
    assert get_outcome(run).startswith("unscored")
    assert run.wait() == 0


def test_a_killed_runner_leaves_no_process(desktop, agent_env, export_example):
    run = agent_env("run", export_example("add-milk", WAIT | {"ms": 60_000}), *SCRIPTED)
    read_until(run, "agent done")
    started = psutil.Process(run.pid).children(recursive=True)
    names = set()
    for process in started:
        with suppress(psutil.Error):
            names.add(process.name())
    assert {"Xvfb", "mousepad"} <= names
    run.kill()
    assert wait_for(lambda: not any(map(is_alive, started)), 120)


@pytest.mark.parametrize("name", TASKS if os.environ.get("REA_DRY_RUN_ALL") else TASKS[::9])
def test_passes_the_dry_run(agent_env, export_example, name):
    run = agent_env("run", export_example(name), "--agent", "claude-code", "--sandbox", "modal", "--dry-run")
    output = run.stdout.read()
    assert run.wait() == 0, output
