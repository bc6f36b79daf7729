"""A benchmark-style task in real Calc, by the commands that its author would type."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from pytest_rea.desktop.home_snapshots import read_home
from tests.bundles.support import call, running_server

ORDERS = "Documents/orders.xlsx"
PROMPT = "In orders.xlsx, add a Total column in D that multiplies Qty by Price for every order, and save it."


def run(*command):
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_key_step(*keys):
    return {"action": "key", "keys": keys}


def write_solution(file, cells):
    """Closes the tip of the day, fills the cells, and saves in the same format."""
    pause, name_box = {"action": "wait", "ms": 500}, build_key_step("Control", "Shift", "F5")
    steps = [
        build_key_step("Escape"),
        pause,
        name_box,
        {"action": "type", "text": "D1\n"},
        {"action": "type", "text": "Total\n"},
    ]
    steps += [name_box, {"action": "type", "text": f"{cells}\n"}, {"action": "type", "text": "=B2*C2"}]
    steps += [build_key_step("Alt", "Enter"), build_key_step("Control", "s"), pause, build_key_step("Enter"), pause]
    Path(file).write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))
    return Path(file)


@pytest.mark.desktop
def test_a_formula_column_goes_from_recording_to_verdicts(desktop, require_programs, tmp_path, monkeypatch):
    from pytest_rea.bundles.player import play_through_tools

    require_programs("libreoffice", "localc", "xprop")
    monkeypatch.chdir(tmp_path)
    workbook = openpyxl.Workbook()
    workbook.active.title = "Orders"
    for row in [["Item", "Qty", "Price"], *([f"Item {n}", n % 7 + 1, n + 1.5] for n in range(120))]:
        workbook.active.append(row)
    Path("mine/Documents").mkdir(parents=True)
    workbook.save(f"mine/{ORDERS}")
    right, one_short = write_solution("right.json", "D2:D121"), write_solution("short.json", "D2:D120")

    rea = ("-m", "pytest_rea")
    run(
        *rea,
        "capture",
        "total",
        "--from",
        "mine",
        "--headless",
        "--replay",
        right,
        "--",
        "libreoffice",
        "--calc",
        ORDERS,
    )
    application = json.loads(Path("total/capture.json").read_text())["application"]
    assert (application["package"], application["window_class"]) == ("libreoffice-calc", "libreoffice-calc")
    seed, resaved, end = (read_home(Path("total", name)) for name in ("seed", "resaved", "end"))
    assert list(seed) == list(resaved) == [ORDERS]
    assert seed != resaved
    assert not [path for path in end if "lock" in path or "biblio" in path]

    assert "rea calibrate" not in run(*rea, "draft", "total", "--name", "total", "--prompt", PROMPT)
    assert "tasks: 1 ok" in run("-m", "pytest", "total", "--snapshot-update")
    run(*rea, "export", "total", "bundle", "--task", "total/task.json")

    [environment] = Path("bundle/envs").iterdir()
    with running_server(environment, dict(os.environ)) as (_, url):

        def failures(steps):
            asyncio.run(play_through_tools(f"{url}/mcp", steps))
            rows = json.loads(run("-I", "-S", "bundle/artifacts/total-check/verify.py", url, "reward.txt"))
            return [row["description"] for row in rows if not row["result"]]

        assert failures(right) == []
        call(url, "data/reset")
        [failure] = failures(one_short)
    assert "Orders!D121" in failure
