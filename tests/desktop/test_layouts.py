"""Edits to folders and modes, from the capture to the bundle's verify.py."""

import json
import os
import subprocess

import pytest
from click.testing import CliRunner

import pytest_rea
from pytest_rea.bundles.verifier import load_verifier, prove_verifier, verifier_rows
from pytest_rea.cli import main
from pytest_rea.desktop.home_copies import copy_home
from pytest_rea.desktop.home_snapshots import write_home
from pytest_rea.desktop.live_home import LiveHome
from pytest_rea.desktop.seeding import seed_home
from pytest_rea.desktop.server.app import read_app, read_seed
from pytest_rea.grading.host_names import Host
from pytest_rea.views.files import FolderFiles
from pytest_rea.views.filesystem_layout import DeclaredLayout

FILES = {"Work/backup.sh": b"#!/bin/sh\n", "Work/notes.txt": b"tea\n", "Work/Inbox/letter.txt": b"Dear Bo\n"}
EMPTY = ["Work/Drafts", "Work/Old/2019"]
MANIFEST = {
    "format": "pytest-rea.capture/1",
    "application": {"command": ["xmessage", "hello"], "package": "x11-utils", "window_class": "Xmessage"},
    "documents": ["Work/backup.sh"],
}
# The prompt, the end as a capture states it, commands that do the work, and commands that do not.
EDITS = {
    "make a folder": (
        "Make the folder Archive/2026 in Work.",
        {"empty_folders": [*EMPTY, "Work/Archive/2026"]},
        ["mkdir -p Archive/2026", "umask 077; mkdir -p Archive/2026 .cache"],
        [
            "mkdir Archive",
            "mkdir Archive; touch Archive/2026",
            "mkdir Archive; ln -s ../Drafts Archive/2026",
            "mkdir -p Archive/2026 Archive/2025",
            "mkdir -p Archive/2026; rmdir Drafts",
            "mkdir -p Archive/2026; mv notes.txt Archive/2026",
        ],
    ),
    "remove folders": (
        "Remove the empty folders.",
        {},
        ["find . -type d -empty -delete"],
        ["rmdir Drafts", "rmdir Drafts Old/2019", "rm -r Drafts Old Inbox", "rm -r Old; mv Drafts Other"],
    ),
    "make executable": (
        "Make backup.sh executable.",
        {"empty_folders": EMPTY, "modes": {"Work/backup.sh": "755"}},
        ["chmod +x backup.sh", "umask 077; chmod +x backup.sh", "chmod 664 *.txt; chmod 775 backup.sh"],
        ["chmod +x notes.txt", "chmod +x *.*", "chmod o+x backup.sh", "chmod +x backup.sh; echo ls >> backup.sh"],
    ),
    "set a mode": (
        "Give notes.txt the mode 640.",
        {"empty_folders": EMPTY, "modes": {"Work/notes.txt": "640"}},
        ["chmod 640 notes.txt"],
        ["chmod 600 notes.txt", "chmod 660 notes.txt"],
    ),
}


def write_capture(directory, **layouts):
    """As git would leave it: no empty folder, and no mode."""
    for name in ("seed", "end"):
        write_home(directory / name, FILES)
    (directory / "capture.json").write_text(json.dumps(MANIFEST | {"layouts": layouts}))
    return directory


def draft_case(directory, prompt):
    draft = pytest_rea.draft(pytest_rea.open_case(directory), "tidy", prompt)
    (directory / "task.json").write_text(draft.as_json())
    return pytest_rea.open_case(directory)


@pytest.mark.parametrize(("prompt", "end", "right", "wrong"), EDITS.values(), ids=EDITS)
def test_an_edit_is_drafted_graded_and_exported(tmp_path, prompt, end, right, wrong):
    case = draft_case(write_capture(tmp_path / "capture", seed={"empty_folders": EMPTY}, end=end), prompt)
    assert case.validate().passed
    assert case.grade(tmp_path / "capture/end").passed
    assert CliRunner().invoke(main, ["audit", str(case.capture.directory)], catch_exceptions=False).exit_code == 0
    pytest_rea.export(case, tmp_path / "bundle")
    prove_verifier(case, tmp_path / "bundle")
    [environment] = (tmp_path / "bundle/envs").iterdir()
    verifier = load_verifier(tmp_path / "bundle/artifacts/tidy-check/verify.py")

    for number, command in enumerate([*right, *wrong, "true"]):
        home = tmp_path / str(number)
        seed_home(home, read_seed(environment), stated=DeclaredLayout.from_json(read_app(environment).layout))
        subprocess.run(command, shell=True, cwd=home / "Work", check=True)
        rows = verifier_rows(verifier, case, FolderFiles(home), Host(str(home)))
        assert [case.grade(home).passed, all(row["result"] for row in rows)] == [command in right] * 2, command


def test_a_directory_mode_is_seeded_graded_and_saved(tmp_path):
    layouts = {"seed": {"modes": {"Work/Inbox": "777"}}, "end": {"modes": {"Work/Inbox": "700"}}}
    capture = write_capture(tmp_path / "capture", **layouts)
    checks = [{"kind": "file_mode", "folder": "Work/Inbox", "mode": "700"}]
    (capture / "task.json").write_text(json.dumps({"name": "tidy", "prompt": "Make Inbox private.", "checks": checks}))
    case = pytest_rea.open_case(capture)
    assert case.validate().passed
    assert CliRunner().invoke(main, ["audit", str(capture)], catch_exceptions=False).output
    pytest_rea.export(case, tmp_path / "bundle")
    [environment] = (tmp_path / "bundle/envs").iterdir()
    verifier = load_verifier(tmp_path / "bundle/artifacts/tidy-check/verify.py")
    home = tmp_path / "home"
    seed_home(home, read_seed(environment), stated=DeclaredLayout.from_json(read_app(environment).layout))
    assert (home / "Work/Inbox").stat().st_mode & 0o777 == 0o777
    descriptor = os.open(home, os.O_RDONLY)
    for mode in (0o777, 0o755, 0o700):
        (home / "Work/Inbox").chmod(mode)
        live_home, saved_home = LiveHome(descriptor, str(home)), tmp_path / f"saved-{mode:o}"
        rows = verifier_rows(verifier, case, live_home, Host(str(home)))
        copy_home(live_home, Host(str(home)), saved_home)
        assert [case.grade(saved_home).passed, all(row["result"] for row in rows)] == [mode == 0o700] * 2
    os.close(descriptor)


def test_an_attempt_has_the_layout_that_the_capture_states(tmp_path):
    made = {"empty_folders": ["Work/Archive"]}
    directory = write_capture(tmp_path, end=made, **{"right/again": made})
    for attempt in ("right/again", "wrong/nothing"):
        write_home(directory / attempt, FILES)
    case = draft_case(directory, "Make a folder called Archive.")
    assert [case.grade(attempt.home).passed for attempt in case.capture.attempts] == [True, False]
    assert "there is no folder Work/Archive" in case.grade(directory / "wrong/nothing").explain()


def test_a_bare_capture_shows_its_folders_on_the_disk(tmp_path):
    write_home(tmp_path / "seed", FILES)
    write_home(tmp_path / "end", FILES, DeclaredLayout(["Archive/2026"]))
    case = draft_case(tmp_path, "Make the folder Archive/2026.")
    assert case.task.checks[0] == {"id": "folder-2026", "kind": "folder_present", "folder": "Archive/2026"}


def test_accidents_of_copying_are_not_required(tmp_path):
    write_home(tmp_path / "seed", FILES, DeclaredLayout(EMPTY))
    write_home(tmp_path / "end", FILES | {"Work/notes.txt": b"milk\n"}, DeclaredLayout((), dict.fromkeys(FILES, 0o700)))
    write_home(tmp_path / "home", FILES | {"Work/notes.txt": b"milk\n"}, DeclaredLayout(EMPTY))
    assert draft_case(tmp_path, "Change tea to milk.").grade(tmp_path / "home").passed


def test_many_folders_make_one_check(tmp_path):
    seed = {"empty_folders": [f"Work/{number}" for number in range(2000)]}
    case = draft_case(write_capture(tmp_path, seed=seed, end={}), "Remove the empty folders.")
    assert [check["kind"] for check in case.task.checks] == ["folder_absent", "layout_unchanged", "unchanged"]


@pytest.mark.parametrize(
    ("layouts", "message"),
    [
        ({"sead": {}}, "no checkpoint or attempt"),
        ({"seed": {"empty_folders": ["../up"]}}, "under the home"),
        ({"seed": {"empty_folders": ["Work/notes.txt/a"]}}, "it is or is under a file"),
        ({"seed": {"modes": {"Work/notes.txt": "4755"}}}, "three octal digits"),
    ],
)
def test_a_bad_statement_is_explained(tmp_path, layouts, message):
    result = CliRunner().invoke(main, ["validate", str(write_capture(tmp_path, **layouts))], catch_exceptions=False)
    assert (result.exit_code, message in result.output) == (2, True)


@pytest.mark.desktop
def test_a_recording_states_its_folders_and_modes(capture_command, scratch, tmp_path):
    write_home(tmp_path / "mine", FILES, DeclaredLayout(["Work/Drafts"]))

    def record(*arguments):
        terminal = capture_command("out", "--headless", *arguments)
        terminal.expect("Ready.")
        home = scratch.home("xmessage")
        (home / "Work/Drafts").rename(home / "Work/Archive")
        (home / "Work/backup.sh").chmod(0o744)
        terminal.type("stop")
        assert terminal.finish() == 0

    record("--no-resave", "--from", "mine", "--", "xmessage", "hello")
    record("--as", "right/again")

    manifest = json.loads((tmp_path / "out/capture.json").read_text())
    end = {"empty_folders": ["Work/Archive"], "modes": {"Work/backup.sh": "744"}}
    assert manifest["layouts"] == {"seed": {"empty_folders": ["Work/Drafts"]}, "end": end, "right/again": end}
    assert manifest["documents"] == ["Work/Archive", "Work/Drafts", "Work/backup.sh"]
    case = draft_case(tmp_path / "out", "Rename Drafts to Archive, and make backup.sh executable.")
    assert [case.grade(tmp_path / "out" / home).passed for home in ("seed", "right/again")] == [False, True]


def test_a_bundles_home_starts_with_the_seeds_hidden_empty_folders_too(tmp_path):
    empty = ["Mail/.Archive/cur", "Work/Drafts"]
    for state in ("seed", "end"):
        write_home(tmp_path / state, FILES, DeclaredLayout(empty))
    (tmp_path / "capture.json").write_text(json.dumps(MANIFEST))
    bundle = pytest_rea.export(pytest_rea.open_case(tmp_path), tmp_path / "bundle", with_task=False).directory
    [environment] = (bundle / "envs").iterdir()
    assert DeclaredLayout.from_json(read_app(environment).layout).empty_folders == empty
