import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import pytest_rea
from tests.bundles.conftest import make_capture
from tests.desktop.conftest import desktop, scratch

__all__ = ["desktop", "make_capture", "scratch"]

# Unlike a virtual environment's link, this needs no directory that only its owner can enter.
PYTHON = os.path.realpath(sys.executable)
ORDINARY_ID = 54321


@pytest.fixture
def public_directory():
    """A directory that every user can read, unlike `tmp_path`."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory).chmod(0o755)
        yield Path(directory)


@pytest.fixture(scope="session")
def public_runner():
    with tempfile.TemporaryDirectory() as directory:
        Path(directory).chmod(0o755)
        shutil.copytree(Path(pytest_rea.__file__).parent, Path(directory, "pytest_rea"))
        yield shutil.copy(Path(__file__).with_name("runner.py"), directory)


@pytest.fixture(params=["this user", "ordinary user"])
def run_sandboxed(request, require_programs, public_runner):
    require_programs("bwrap")
    credentials = {}
    if request.param == "ordinary user":
        if os.geteuid() != 0:
            pytest.skip("this user is an ordinary user")
        credentials = {"user": ORDINARY_ID, "group": ORDINARY_ID, "extra_groups": []}

    def run(*command, host=("/home/ada", "ada", "studio-7"), hidden_paths=(), **settings):
        fields = {"command": command, "host": host, "hidden_paths": hidden_paths, "settings": settings}
        arguments = [PYTHON, public_runner, json.dumps(fields, default=str)]
        output = subprocess.check_output(arguments, cwd="/", env={"PATH": os.defpath}, **credentials)
        return SimpleNamespace(**json.loads(output))

    return run
