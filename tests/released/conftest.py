"""What release 57a8c5b promised. These tests pass on that release too, so they are never changed to suit the code.

It made `data/`: `rea capture`, `rea draft` and `rea trials` for add-milk, and `pytest --snapshot-update` for the
snapshots. The other two tasks were written out, and proved by it.
"""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(pytester):
    """The current folder, with a copy of `data/`."""
    return shutil.copytree(Path(__file__).with_name("data"), pytester.path, dirs_exist_ok=True)
