import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.cli import main
from tests.docs.pages import ROOT


class Shell:
    """A reader's terminal in an empty folder, with this interpreter's `rea` and `pytest` first on its path."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            # Start-up is most of the cost, so `-n auto` starts no workers and other plugins stay out.
            "PYTEST_ADDOPTS": "-p no:hypothesispytest -p no:anyio",
            "PYTEST_XDIST_AUTO_NUM_WORKERS": "0",
        }

    def add_examples(self, text, folder="example_tasks"):
        """Only those that the text names, which keeps a command on the whole folder quick."""
        for example in ROOT.glob("example_tasks/*/"):
            if example.name == "add-milk" or example.name in text:
                shutil.copytree(example, self.folder / folder / example.name)

    def start(self, command, **options):
        defaults = {
            "cwd": self.folder,
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        command = ["bash", "-e", "-o", "pipefail", "-c", command]
        return subprocess.Popen(command, env=self.environment, text=True, **defaults | options)

    def run(self, command, status=0):
        if command.startswith("rea "):
            # In this process, since a new one for each of the docs' many commands is slow.
            result = CliRunner().invoke(main, shlex.split(command, comments=True)[1:], catch_exceptions=False)
            output, found = result.output, result.exit_code
        else:
            process = self.start(command)
            output, found = process.communicate(timeout=300)[0], process.returncode
        assert status is None or found == status, f"$ {command}\n{output}"
        return output


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path)
