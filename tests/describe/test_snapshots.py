import json
import os
import re
import shutil
import signal
import tomllib
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.describe.drafting import HOST, write_capture

SNAPSHOT = "__snapshots__/draft.ambr"


@pytest.fixture
def tasks(pytester):
    """Three tasks whose names syrupy's own selection would confuse."""
    for name in ("milk", "milk-oat", "hole"):
        folder = write_capture(pytester.path / "tasks" / name, {"D/a.txt": "eggs\n"}, {"D/a.txt": f"eggs\n{name}\n"})
        check = {"kind": "lines_present", "file": "D/a.txt", "lines": [name]}
        (folder / "task.json").write_text(json.dumps({"name": name, "prompt": "Add it.", "checks": [check]}))
    return pytester.path / "tasks"


@pytest.fixture
def stored(pytester, tasks):
    pytester.runpytest("--snapshot-update").assert_outcomes(passed=6)
    assert len(snapshots(tasks)) == 3
    return snapshots(tasks)


def snapshots(tasks):
    return {str(file.relative_to(tasks)): file.read_text() for file in tasks.glob("*/__snapshots__/*")}


def test_without_a_snapshot_the_item_skips_undrafted_and_fails_when_strict(pytester, tasks, monkeypatch):
    monkeypatch.delattr(import_module("pytest_rea.describe.snapshot"), "snapshot_text")
    result = pytester.runpytest("-rs")
    result.assert_outcomes(passed=3, skipped=3)
    result.stdout.fnmatch_lines(["*--snapshot-update*"])
    monkeypatch.undo()
    pytester.runpytest("--rea-strict", tasks).assert_outcomes(passed=3, failed=3)
    assert not snapshots(tasks)


def test_a_changed_draft_fails_with_its_difference_until_it_is_updated(pytester, tasks, stored):
    assert '"lines": ["milk"]' in stored[f"milk/{SNAPSHOT}"]
    (tasks / "milk/end/D/a.txt~").write_text("a backup, which one checkout has and another lacks")
    pytester.runpytest("--rea-strict").assert_outcomes(passed=6)
    (tasks / "milk/end/D/a.txt").write_text("eggs\nmilk\ntea\u2028\x0c\r'''\n")
    result = pytester.runpytest()
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(["*differs from its snapshot*", '+  + "tea*'])
    pytester.runpytest("--snapshot-update-new-only").assert_outcomes(passed=5, failed=1)
    pytester.runpytest("--snapshot-update").assert_outcomes(passed=6)
    pytester.runpytest().assert_outcomes(passed=6)


def test_a_capture_without_a_task_has_a_snapshot_that_names_no_host_or_folder(pytester):
    page = '<r><e href="/home/ada/a" by="{}"/><e href="b"/></r>'
    folder = write_capture(
        pytester.path / "one",
        {"D/a.xml": page.format("")},
        {"D/a.xml": page.format("ada@studio-7 studio-7x")},
        host=HOST,
    )
    pytester.runpytest("--snapshot-update").assert_outcomes(passed=1)
    text = (folder / SNAPSHOT).read_text()
    assert "user@localhost" in text
    assert not [word for word in ("studio-7", str(pytester.path)) if word in text]
    assert "ada" not in re.findall("[a-z]+", text)
    moved = shutil.move(folder, pytester.mkdir("elsewhere") / "two")
    (moved / SNAPSHOT).write_bytes(text.replace("\n", "\r\n").encode())
    pytester.runpytest("--rea-strict").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    "selection",
    [["-k", "not hole"], ["--deselect", "tasks/milk/task.json::milk-draft"], ["tasks/milk"], ["-k", "not draft"]],
)
def test_updating_a_selection_deletes_no_other_snapshot(pytester, tasks, stored, selection):
    assert pytester.runpytest("--snapshot-update", *selection).ret == 0
    assert snapshots(tasks) == stored


def test_an_item_that_fails_before_comparing_keeps_its_snapshot(pytester, tasks, stored):
    (tasks / "milk/capture.json").write_text("{")
    pytester.runpytest("--snapshot-update").assert_outcomes(passed=4, failed=2)
    assert snapshots(tasks) == stored


def add_unused(tasks):
    with (tasks / "milk" / SNAPSHOT).open("a") as file:
        file.write("# name: old\n  1\n# ---\n")
    shutil.copy(tasks / "hole" / SNAPSHOT, tasks / "hole/__snapshots__/task.ambr")


def test_unused_snapshots_are_found_and_deleted_under_xdist(pytester, tasks, stored):
    add_unused(tasks)
    result = pytester.runpytest("-n2")
    result.assert_outcomes(passed=4, failed=2)
    result.stdout.fnmatch_lines_random(["*unused snapshots: old in draft.ambr*", "*unused snapshots: task.ambr*"])
    shutil.rmtree(tasks / "milk-oat/__snapshots__")
    pytester.runpytest("-n2", "--snapshot-update").assert_outcomes(passed=6)
    assert snapshots(tasks) == stored


def test_syrupys_flag_makes_unused_snapshots_a_warning(pytester, tasks, stored):
    add_unused(tasks)
    pytester.runpytest("--snapshot-warn-unused").assert_outcomes(passed=6, warnings=2)


def test_a_damaged_snapshot_fails_and_is_rewritten(pytester, tasks, stored):
    (tasks / "milk" / SNAPSHOT).write_bytes(b"\xff\xfe")
    pytester.runpytest().assert_outcomes(passed=5, failed=1)
    pytester.runpytest("--snapshot-update")
    assert snapshots(tasks) == stored


def test_a_test_module_in_the_capture_shares_the_folder(pytester, tasks):
    (tasks / "milk/test_own.py").write_text("def test_own(snapshot):\n    assert snapshot == 1\n")
    for arguments in (["--snapshot-update"], ["--snapshot-update", "-k", "own"], ["--rea-strict"]):
        assert pytester.runpytest(*arguments).ret == 0
    assert {"milk/__snapshots__/draft.rea", "milk/__snapshots__/test_own.ambr"} <= snapshots(tasks).keys()


@pytest.mark.parametrize("selection", [[], ["-m", "not rea", "-n2"]])
def test_a_test_module_that_joins_a_capture_later_leaves_its_draft_alone(pytester, tasks, stored, selection):
    (tasks / "milk/test_own.py").write_text("def test_own():\n    assert True\n")
    assert pytester.runpytest("--rea-strict").ret == 0
    (tasks / "test_broken.py").write_text("import a_module_that_is_missing\n")
    pytester.runpytest("--snapshot-update", *selection).assert_outcomes(errors=1, passed=int("-n2" in selection))
    assert snapshots(tasks) == stored


def test_updating_only_a_test_module_in_a_capture_leaves_its_draft_alone(pytester, tasks, stored):
    (tasks / "milk/test_own.py").write_text("def test_own():\n    assert True\n")
    pytester.runpytest("--snapshot-update", tasks / "milk/test_own.py").assert_outcomes(passed=1)
    assert snapshots(tasks) == stored


def test_an_update_that_is_killed_while_it_writes_loses_nothing(pytester, tasks, stored):
    (tasks / "hole/end/D/a.txt").write_text("hole\n")
    pytester.makeconftest(
        """
        import os, signal

        os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
        """
    )
    assert pytester.runpytest_subprocess("--snapshot-update").ret == -signal.SIGKILL
    assert {name: text for name, text in snapshots(tasks).items() if "/." not in name} == stored
    (pytester.path / "conftest.py").unlink()
    pytester.runpytest("--snapshot-update").assert_outcomes(passed=6)
    assert os.listdir(tasks / "hole/__snapshots__") == ["draft.ambr"]  # noqa: PTH208


def test_syrupys_folder_name_is_followed_and_a_draft_in_the_usual_folder_still_counts(pytester, tasks, stored):
    named = ["--snapshot-dirname=kept/snaps", "--rea-strict", "tasks/milk"]
    pytester.runpytest(*named).assert_outcomes(passed=2)
    pytester.runpytest(*named, "--snapshot-update").assert_outcomes(passed=2)
    shutil.rmtree(tasks / "milk/__snapshots__")
    (tasks / "milk/test_own.py").write_text("def test_own(snapshot):\n    assert snapshot == 1\n")
    pytester.runpytest(named[0], "--snapshot-update", "tasks/milk/test_own.py").assert_outcomes(passed=1)
    assert (tasks / "milk/kept/snaps/draft.ambr").read_text() == stored[f"milk/{SNAPSHOT}"]
    assert pytester.runpytest(*named).ret == 0


@pytest.mark.parametrize("name", ["../elsewhere", "seed"])
def test_a_folder_name_that_is_not_a_drafts_own_is_not_followed(pytester, tasks, name):
    pytester.runpytest(f"--snapshot-dirname={name}", "--snapshot-update", "tasks/milk").assert_outcomes(passed=2)
    assert list(tasks.rglob("*.ambr")) == [tasks / "milk" / SNAPSHOT]


def test_no_later_major_release_of_syrupy_than_the_tested_one_is_allowed():
    """CI runs this file on the newest release that is allowed, and on the floor."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    [(floor, bound)] = re.findall(r"syrupy>=([\d.]+),<(\d+)", " ".join(project["dependencies"]))
    installed = version("syrupy")
    assert installed.startswith((f"{floor}.", f"{int(bound) - 1}."))
