import json
import shutil

import pytest

from pytest_rea import open_environment
from pytest_rea.captures.session_settings import SessionSettings
from pytest_rea.desktop.applications.entries import list_handlers
from pytest_rea.desktop.applications.launcher import Button, list_buttons, wrap_buttons
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.programs import DesktopError, MissingProgram
from pytest_rea.desktop.recording.session_fields import apply_settings
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.x11.windows import open_windows
from tests.bundles.conftest import make_capture
from tests.bundles.support import write_files

__all__ = ["make_capture"]

CLICK_TERMINAL = {"action": "click", "x": 95, "y": 15}
CLOSE_WINDOW = {"action": "key", "keys": "alt+F4"}
SAVE = {"action": "key", "keys": "ctrl+s"}


@pytest.fixture
def launcher(desktop, require_programs):
    require_programs("tint2", "pcmanfm", "xterm", "gio")


def type_text(text):
    return {"action": "type", "text": text}


def write_solution(file, *steps):
    file.write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": steps}))
    return file


def test_an_added_button_moves_no_other():
    buttons = [Button(f"Application {index}", "true") for index in range(6)]
    assert wrap_buttons(buttons[:5], 640) == [buttons[:4], buttons[4:5]]
    assert wrap_buttons(buttons, 640) == [buttons[:4], buttons[4:]]


@pytest.mark.desktop
def test_only_the_named_packages_are_offered(launcher, require_programs):
    require_programs("abiword", "geany")
    packages = ["pcmanfm", "xterm", "abiword", "mousepad"]
    assert [button.label for button in list_buttons(packages)] == ["Files", "Terminal", "AbiWord", "Mousepad"]
    handlers = list_handlers(packages, includes_installed=False)
    assert [entry.name for entry in handlers if "text/plain" in entry.mime_types] == ["Mousepad", "AbiWord"]


@pytest.mark.desktop
def test_a_new_desktop_offers_a_handler_for_each_visible_file(launcher, require_programs):
    require_programs("mupdf")
    launch = Launch(["tint2"], {"a.pdf": b"", "b.txt": b"", ".hidden/c.xlsx": b""})
    settings = SessionSettings(desktop=True, packages=["mousepad"])
    assert apply_settings(launch, settings).settings.packages == ["mousepad", "mupdf"]


@pytest.mark.desktop
def test_a_missing_package_is_named(desktop):
    launch = Launch(["mousepad"], settings=SessionSettings(packages=["rea-absent"]))
    with pytest.raises(MissingProgram, match="apt-get install rea-absent"):
        Session(launch)


@pytest.mark.desktop
def test_a_command_that_fails_on_a_desktop_is_reported_before_the_timeout(launcher):
    with pytest.raises(DesktopError, match="false exited with status 1 before it opened a window"):
        Session(Launch(["false"], settings=SessionSettings(desktop=True)))


@pytest.mark.desktop
def test_an_episode_on_a_desktop_outlives_its_windows(launcher, make_capture):
    with open_environment(make_capture(manifest={"desktop": True})) as environment:
        environment.reset()
        steps = [CLOSE_WINDOW, CLICK_TERMINAL, type_text("echo buy milk >> Documents/todo.txt; exit\n")]
        for step in steps:
            assert environment.step(step).ending is None
        assert environment.grade().passed


@pytest.mark.desktop
def test_a_recording_finds_every_package_and_replays(launcher, require_programs, capture_command, tmp_path):
    """pdftotext exits at once, and an editor is started by xdg-open on a file that the setup command creates."""
    require_programs("pdftotext")
    steps = [CLICK_TERMINAL, type_text("sh -c 'pdftotext -v'; xdg-open Notes/a.txt\n"), type_text("first "), SAVE]
    options = ["--replay", write_solution(tmp_path / "steps.json", *steps), "--home", "/home/kim"]
    terminal = capture_command("out", *options, "--setup", "mkdir Notes && echo note > Notes/a.txt")
    assert terminal.finish() == 0, terminal.messages
    manifest = json.loads((tmp_path / "out/capture.json").read_text())
    editor, *other_packages = manifest["packages"]
    assert shutil.which(editor)
    assert other_packages == ["poppler-utils"]
    assert (manifest["desktop"], manifest["home"], manifest["setup_outputs"]) == (True, "/home/kim", ["Notes"])
    assert manifest["documents"] == ["Notes/a.txt"]
    texts = [(tmp_path / "out" / name / "Notes/a.txt").read_text() for name in ("seed", "resaved", "end", "replayed")]
    assert texts == ["note\n", "note\n", "first note\n", "first note\n"]


@pytest.mark.desktop
def test_a_recording_lists_a_program_without_a_package(launcher, capture_command, tmp_path, monkeypatch):
    write_files(tmp_path, {"bin/rea-tool": "#!/bin/sh\necho done > result.txt\n"})
    (tmp_path / "bin/rea-tool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:/usr/bin:/bin")
    options = ["--replay", write_solution(tmp_path / "steps.json", type_text("rea-tool\n")), "--no-sandbox"]
    terminal = capture_command("out", *options, "--no-resave", "--no-second-run", "--", "xterm")
    assert terminal.finish() == 0, terminal.messages
    manifest = json.loads((tmp_path / "out/capture.json").read_text())
    assert (manifest["unpackaged_programs"], manifest["home"]) == ([f"{tmp_path}/bin/rea-tool"], "/home/user")


@pytest.mark.desktop
def test_libreoffice_starts_without_its_tip_of_the_day(desktop, require_programs):
    require_programs("localc")
    with Session(Launch(["libreoffice", "--calc"], window_class="libreoffice-calc")) as session:
        assert not wait_for(lambda: any(window.is_dialog for window in open_windows(session)), 3)
        assert session.titles() == ["Untitled 1 - LibreOffice Calc"]
