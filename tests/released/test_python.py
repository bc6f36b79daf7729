import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import pytest_rea

HERE = Path(__file__).parent
NAMES = json.loads((HERE / "data/interface.json").read_text())["names"]


@pytest.mark.parametrize("name", [name for name in NAMES if NAMES[name]["positional"] + NAMES[name]["members"]])
def test_a_name_takes_the_same_arguments_and_keeps_its_members(name):
    public, released = getattr(pytest_rea, name), NAMES[name]
    signature = inspect.signature(public)
    signature.bind(*released["positional"], **dict.fromkeys(released["keyword"]))
    assert list(signature.parameters)[: len(released["positional"])] == released["positional"]
    assert [member for member in released["members"] if not hasattr(public, member)] == []


def test_a_program_with_a_plugin_runs(stored):
    metadata = stored / "site/program-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: program\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[pytest_rea]\nprogram = program\n")
    environment = os.environ | {"PYTHONPATH": str(metadata.parent)}
    done = subprocess.run([sys.executable, HERE / "program.py"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
