"""Checks on folders and modes."""

import pytest

from pytest_rea.grading.diff.comparisons import Baseline
from pytest_rea.grading.evaluate import evaluate
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.task import find_check_errors
from pytest_rea.views.files import MemoryFiles
from pytest_rea.views.filesystem_layout import DeclaredLayout


def home(*empty_folders, a=0o640, b=0o755):
    return FileViews(MemoryFiles({"d/a": b"", "d/b": b""}, DeclaredLayout(empty_folders, {"d/a": a, "d/b": b})))


@pytest.mark.parametrize(
    ("check", "found"),
    [
        ({"kind": "file_mode", "file": "d/a", "mode": "640"}, "that"),
        ({"kind": "file_mode", "file": "d/a", "mode": "600"}, "that d/a has the mode 640"),
        ({"kind": "file_mode", "file": "d/b", "mode": "u+x,go-w"}, "that"),
        ({"kind": "file_mode", "file": "d/b", "mode": "o-rw"}, "that d/b has the mode 755"),
        ({"kind": "file_mode", "file": "d/b", "mode": "a+x", "also": ["d/a"]}, "that d/a has the mode 640"),
        ({"kind": "file_mode", "file": "d/e", "mode": "755"}, "that there is no regular file d/e"),
        ({"kind": "file_mode", "folder": "d", "mode": "755", "also": ["d/e"]}, "that"),
        ({"kind": "file_mode", "folder": "d/e", "mode": "go-rx"}, "that d/e has the mode 755"),
        ({"kind": "file_mode", "folder": "d/b", "mode": "755"}, "that there is no folder d/b"),
        ({"kind": "folder_present", "folder": "d", "also": ["d/e"]}, "that"),
        ({"kind": "folder_present", "folder": "d", "also": ["d/a"]}, "that there is no folder d/a"),
        ({"kind": "folder_absent", "folder": "d/a"}, "that"),
        ({"kind": "folder_absent", "folder": "x", "also": ["d/e"]}, "that the folder d/e is there"),
    ],
)
def test_folders_and_modes(check, found):
    assert list(find_check_errors(check)) == []
    verdict = evaluate(check, home("d/e"))
    assert (verdict.passed, verdict.found) == (found == "that", found)


@pytest.mark.parametrize(
    ("attempt", "found"),
    [
        (home("d/kept", "d/made", "d/.cache", a=0o666, b=0o644), "that"),
        (home(), "that the folder d/kept was lost"),
        (home("d/kept", "d/stray"), "that the empty folder d/stray was added"),
        (home("d/kept", a=0o740), "that the mode of d/a went from 640 to 740"),
    ],
)
def test_the_layout_keeps_what_the_seed_and_the_end_agree_on(attempt, found):
    baseline = Baseline(home("d/kept"), end=home("d/kept", "d/made", b=0o644))
    verdict = evaluate({"kind": "layout_unchanged", "folder": "d"}, attempt, baseline)
    assert (verdict.passed, verdict.found) == (found == "that", found)
