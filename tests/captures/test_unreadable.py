"""A file or directory that cannot be read is an error or undecided, and never absent."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import find_captures, open_case
from tests.captures.support import MILK, TODO, manifest, write_case, write_files

NOBODY = 65534


@pytest.fixture
def root():
    """A directory that an unprivileged user can reach, unlike tmp_path."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory).chmod(0o755)
        yield Path(directory)


@contextmanager
def deny_access(path, mode=0):
    """Set `mode` on `path`, and drop the privileges with which root would ignore it."""
    user, old_mode = os.geteuid(), path.stat().st_mode
    path.chmod(mode)
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)
        path.chmod(old_mode)


def read_capture(directory):
    case = open_case(directory)
    return case.validate(), case.capture.attempts, list(case.resaved)


@pytest.mark.parametrize(
    ("path", "mode"),
    [("", 0), ("", 0o444), ("capture.json", 0), ("seed", 0), ("end/Documents/Old", 0), ("wrong", 0), ("wrong", 0o444)],
)
def test_an_unreadable_part_of_a_capture_is_an_error(root, path, mode):
    files = {"capture.json": manifest(), "end/Documents/Old/a": "", f"wrong/empty/{TODO}": ""}
    capture = write_case(root / "task", files=files)
    assert read_capture(capture)[0].passed
    with deny_access(capture / path, mode), pytest.raises(ReaError, match="Permission denied"):
        read_capture(capture)


@pytest.mark.parametrize("path", ["", "end"])
def test_an_unreadable_home_is_an_error(root, path):
    case, other = open_case(write_case(root / "task")), write_case(root / "other")
    with deny_access(other / path), pytest.raises(ReaError, match="the home cannot be read: Permission denied"):
        case.grade(other / "end")


def test_an_unreadable_capture_is_still_found(root):
    captures = [write_case(root / "a"), write_case(root / "b")]
    with deny_access(captures[1]):
        assert find_captures([root]) == captures


@pytest.mark.parametrize(
    "check",
    [
        {"kind": "file_absent", "file": "Documents/Old/a"},
        {"kind": "folder_absent", "folder": "Documents/Old/Inner"},
        {"kind": "unchanged", "folder": "Documents/Old"},
        {"kind": "unchanged", "folder": "Documents", "ignore": ["/todo.txt"]},
        {"kind": "layout_unchanged", "folder": "Documents"},
    ],
)
def test_a_check_on_an_unreadable_directory_of_a_home_is_undecided(root, check):
    case = open_case(write_case(root / "task", MILK, {"id": "guard-old", **check}))
    home = shutil.copytree(root / "task/end", root / "home")
    assert case.grade(home).passed
    write_files(home, {"Documents/Old/a": "", "Documents/Old/Inner/b": ""})
    with deny_access(home / "Documents/Old"):
        verdicts = case.grade(home).verdicts
    assert (verdicts["milk"].outcome, verdicts["guard-old"].outcome) == ("passed", "undecided")
