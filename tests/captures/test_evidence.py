"""REA's own capture folder."""

import hashlib

import pytest

from pytest_rea.captures.load import load_capture
from pytest_rea.errors import ReaError
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import open_case
from tests.captures.support import REA_CAPTURE, TODO, copy_rea_capture, load_with_files
from tests.grading.support import database

SETTINGS = ".config/Mousepad/settings.conf"
DATABASE = database("CREATE TABLE t (a)")


def test_the_sample():
    capture = load_capture(REA_CAPTURE)
    assert capture.application[:4] == ("Mousepad", "mousepad", ("mousepad", f"/home/ada/{TODO}"), "mousepad")
    assert capture.host == ("/home/ada", "ada", "studio-7")
    assert capture.roles == {
        SETTINGS: "application_state",
        ".local/share/recently-used.xbel": "shared_desktop",
        "Documents/old-list.txt": "document",
        TODO: "document",
    }
    assert capture.owned_paths == [".config/Mousepad", "Documents"]
    assert capture.shipped_seed.paths() == [SETTINGS, "Documents/old-list.txt", TODO]
    assert b"/home/ada" in capture.seed.read(SETTINGS)
    assert b"/home/ada" not in capture.shipped_seed.read(SETTINGS)


def test_checkpoints_are_deltas():
    saved, whole = load_capture(REA_CAPTURE, end_checkpoint="saved"), load_capture(REA_CAPTURE)
    assert saved.end.read(SETTINGS) == whole.seed.read(SETTINGS) != whole.end.read(SETTINGS)
    assert saved.end.read(TODO) == whole.end.read(TODO) != whole.seed.read(TODO)
    assert whole.end.read("Documents/old-list.txt") is None
    assert whole.recording.recorded_at(TODO, 2) == "saved"


def test_the_samples_unnamed_guard_fails_every_and_passes_any():
    case = open_case(REA_CAPTURE)
    [problem] = case.validate().problems
    assert problem.startswith(f"{REA_CAPTURE}/task.json:25: rest-kept: passes on the seed")
    assert '"guard-rest-kept"' in problem
    assert "rea_seed_rule = any" in problem
    assert case.validate("any").passed
    assert case.validate("any").failing_on_seed == ["milk", "wrap", "old-list-gone"]


def test_bytes_that_are_lost_are_an_error_and_never_absence(tmp_path):
    capture = load_capture(copy_rea_capture(tmp_path))
    assert "did not keep its bytes" in FileViews(capture.seed)[".local/share/recently-used.xbel"]["error"]
    content = tmp_path / "content" / hashlib.sha256(capture.end.read(TODO)).hexdigest()
    content.write_text("buy milk\n")
    assert "is damaged" in FileViews(capture.end)[TODO]["error"]
    content.unlink()
    assert "is missing" in FileViews(capture.end)[TODO]["error"]


@pytest.mark.parametrize(
    ("path", "title", "role"),
    [
        ("Art/a.svg", "*a.svg - Inkscape", "document"),
        ("Art/a.svg", "~/Art/a.svg", "document"),
        ("Art/a.svg", "data.svg", "unrelated"),
        ("Art/a.svg", "a.svg.bak", "unrelated"),
        ("Art/notes", "~/Other/notes", "unrelated"),
        ("Art/notes", "notes/inner", "unrelated"),
        (".cache/a.svg", "a.svg", "shared_desktop"),
        (".local/share/Trash/files/a.svg", "a.svg", "shared_desktop"),
        (".config/MOUSEPAD/a.svg", "a.svg", "application_state"),
        ("Documents/todo.txt-wal", "", "supporting"),
    ],
)
def test_roles(tmp_path, path, title, role):
    capture = load_with_files(
        tmp_path, {f"/home/ada/{path}": b""}, lambda result: result["session"]["windows"][0]["titles"].append(title)
    )
    assert capture.roles[path] == role
    assert (path in capture.shipped_seed.paths()) == (role not in ("unrelated", "shared_desktop"))


def test_locks_are_left_out_unless_they_were_selected(tmp_path):
    locks = [".config/Mousepad/app.lock", "Documents/.~lock.todo.txt#", "Documents/todo.txt.lock"]
    kept = ["Documents/Cargo.lock", "Documents/todo.txt.lck"]
    selected = {"path": f"/home/ada/{kept[1]}", "physical": f"/home/ada/{kept[1]}"}
    files = {f"/home/ada/{path}": b"" for path in locks + kept}
    capture = load_with_files(tmp_path, files, lambda result: result["state"]["selected_paths"].append(selected))
    assert [path for path in locks + kept if path in capture.shipped_seed.paths()] == kept


def test_a_lock_that_is_a_content_root_was_selected(tmp_path):
    lock = "/home/ada/.config/Mousepad/app.lock"
    capture = load_with_files(tmp_path, {lock: b""}, lambda result: result["state"]["content_roots"].append(lock))
    assert ".config/Mousepad/app.lock" in capture.shipped_seed.paths()


def test_a_linked_folder_keeps_its_typed_name_and_other_outsiders_are_dropped(tmp_path):
    def select(result):
        result["state"]["selected_paths"].append({"path": "/home/ada/Work", "physical": "/mnt/work"})

    files = dict.fromkeys(["/mnt/work/a", "/mnt/workshop/b", "/home/adam/c", "/home/ada/../d"], b"")
    capture = load_with_files(tmp_path, files, select)
    assert capture.roles.keys() - load_capture(REA_CAPTURE).roles.keys() == {"Work/a"}


@pytest.mark.parametrize(
    ("change", "has_view"),
    [
        (lambda state: None, True),
        (lambda state: state["omitted_content"].append({"path": "/home/ada/Documents/a.db-wal"}), False),
        (lambda state: state["checkpoints"][0].update(truncated=True), False),
        (lambda state: state.pop("excluded"), False),
    ],
)
def test_a_database_has_no_view_unless_its_log_is_known(tmp_path, change, has_view):
    capture = load_with_files(tmp_path, {"/home/ada/Documents/a.db": DATABASE}, lambda result: change(result["state"]))
    assert ("error" not in FileViews(capture.end)["Documents/a.db"]) == has_view


def test_keys_of_later_revisions_are_ignored(tmp_path):
    assert open_case(copy_rea_capture(tmp_path, lambda result: result["state"].update(new=1))).validate("any")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda result: result.pop("state"), "capture.json: normalized_result.state is required"),
        (lambda result: result["state"].update(checkpoints=[]), "state.checkpoints must have at least 1 item"),
        (lambda result: result["host"].update(home=7), "host.home must be a valid string; found 7"),
        (lambda result: result["state"]["checkpoints"][2].update(name="saved"), "2 checkpoints are named 'saved'"),
    ],
)
def test_a_bad_capture_names_the_cause(tmp_path, change, cause):
    with pytest.raises(ReaError, match=cause):
        load_capture(copy_rea_capture(tmp_path, change), end_checkpoint="saved")
