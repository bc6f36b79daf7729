"""A graded home is an agent's work."""

import os

import pytest

from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings.state import FileViews
from pytest_rea.views.files import FolderFiles
from pytest_rea.views.limits import FILE_BYTES
from tests.grading.support import served

CHECKS = [
    {"kind": "file_present"},
    {"kind": "file_absent"},
    {"kind": "lines_present", "lines": ["milk"]},
    {"kind": "lines_absent", "lines": ["eggs"]},
]


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home-next-door").mkdir()
    (tmp_path / "home-next-door/todo").write_text("milk\n")
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def verdicts(home, file="todo"):
    return [evaluate(check | {"file": file}, FileViews(FolderFiles(home))) for check in CHECKS]


def outcomes(home, file="todo"):
    return [verdict.outcome for verdict in verdicts(home, file)]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("../home-next-door/todo"), "leads out of the home"),
        (lambda path: path.symlink_to("todo"), "looping link"),
        (os.mkfifo, "a pipe"),
        (os.mkdir, "a folder"),
    ],
)
def test_what_is_not_a_file_of_the_home_passes_nothing(home, make, cause):
    make(home / "todo")
    for verdict in verdicts(home):
        assert verdict.outcome == "undecided"
        assert cause in verdict.found


def test_a_served_pipe_passes_nothing_either(home):
    os.mkfifo(home / "todo")
    state = served(FileViews(FolderFiles(home)))
    assert [evaluate(check | {"file": "todo"}, state) for check in CHECKS] == verdicts(home)


def test_a_linked_folder_is_not_followed_out(home):
    (home / "Documents").symlink_to("../home-next-door")
    assert outcomes(home, "Documents/todo") == ["undecided"] * 4
    assert FolderFiles(home).paths() == []


def test_links_inside_the_home_and_to_it_are_followed(home):
    (home / "real").write_text("milk\n")
    (home / "todo").symlink_to("real")
    (home.parent / "alias").symlink_to("home")
    assert outcomes(home.parent / "alias") == ["passed", "failed", "passed", "passed"]


def test_a_path_through_a_file_is_absent(home):
    (home / "Documents").write_text("")
    assert outcomes(home, "Documents/todo") == ["failed", "passed", "failed", "passed"]


def test_a_file_over_the_limit_is_present_and_has_no_view(home):
    with (home / "todo").open("wb") as stream:
        stream.truncate(FILE_BYTES + 1)
    assert outcomes(home) == ["passed", "failed", "undecided", "undecided"]
    assert "over the limit of 64 MiB" in verdicts(home)[2].found


def test_a_file_without_permission_is_present_and_has_no_view(home, monkeypatch):
    def deny(*arguments):
        raise PermissionError

    (home / "todo").write_text("milk\n")
    with monkeypatch.context() as patch:
        # Taking the permission away would not stop root.
        patch.setattr(os, "open", deny)
        assert outcomes(home) == ["passed", "failed", "undecided", "undecided"]
