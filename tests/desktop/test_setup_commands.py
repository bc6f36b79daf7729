import json
import re

import pytest

from pytest_rea import open_case, open_environment
from pytest_rea.bundles.export import export
from pytest_rea.desktop.fixed_home import use_fixed_home
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.server.app import read_app
from pytest_rea.desktop.server.state import OwnedState
from pytest_rea.desktop.setup_commands import SetupResult, compare_homes
from pytest_rea.errors import ReaError, Refused
from pytest_rea.views.files import MemoryFiles, layout_in
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.views.setup_changes import hide_setup_changes
from tests.bundles.conftest import make_capture
from tests.bundles.support import MILK

__all__ = ["make_capture"]

SEED = MemoryFiles({"changed": b"1", "removed": b"2", "script": b"3"}, DeclaredLayout(["Old"]))
AFTER_SETUP = {"changed": b"10", "New/created": b"4", "script": b"3"}
HOME_GUARD = {"id": "guard-home", "kind": "unchanged", "folder": "~", "ignore": ["/Documents/todo.txt"]}


def build_home(files, script_mode=0o755):
    """Return a home with `files`, and with the evidence of a setup that turned `SEED` into `AFTER_SETUP`."""
    after_setup = MemoryFiles(AFTER_SETUP, DeclaredLayout(["Empty"], {"script": 0o755}))
    evidence = SetupResult(SEED, compare_homes(SEED, after_setup, set())).collect_evidence()
    evidence = {f".rea/{path}": data for path, data in evidence.items()}
    return MemoryFiles(files | evidence, DeclaredLayout(["Empty"], {"script": script_mode}))


def read_files(home):
    return {path: home.read(path) for path in home.paths()}


def test_an_untouched_home_is_graded_as_the_seed():
    graded_home = hide_setup_changes(build_home(AFTER_SETUP))
    assert read_files(graded_home) == SEED.contents
    assert layout_in(graded_home) == SEED.layout


def test_the_agents_changes_to_the_same_files_are_not_hidden():
    files = {"New/created": b"edited", "removed": b"again", "script": b"3"}
    graded_home = hide_setup_changes(build_home(files, script_mode=0o700))
    assert read_files(graded_home) == files
    assert layout_in(graded_home).modes["script"] == 0o700


def test_a_bundles_server_hides_the_changes():
    (part,) = OwnedState(["~"], "whole").parts(build_home(AFTER_SETUP), {})
    assert sorted(part["data"]["digests"]) == SEED.paths()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"packages": ["jq; reboot"]}, r"packages\[0\] must be the name of a Debian package"),
        ({"home": "/usr/home"}, "home must be an absolute path"),
        ({"home": "/home/a b"}, "home must be an absolute path"),
        ({"setup": [[]]}, r"setup\[0\] must be a shell command"),
        ({"setup_timeout_seconds": 0}, "setup_timeout_seconds"),
        ({"setup_outputs": ["../outside"]}, r"setup_outputs\[0\]"),
    ],
)
def test_an_invalid_key_is_named(make_capture, fields, message):
    with pytest.raises(ReaError, match=f"capture.json: {message}"):
        open_case(make_capture(manifest=fields))


def test_a_bundle_has_every_package_and_the_home(make_capture, tmp_path):
    fields = {"desktop": True, "packages": ["libreoffice-calc", "jq"], "home": "/home/kim", "setup": ["true"]}
    bundle = export(open_case(make_capture(manifest=fields)), tmp_path / "bundle", target="harbor").directory
    words = re.split(r"[\s;]+", (bundle / "environment/Dockerfile").read_text())
    expected_packages = {"mousepad", "libreoffice-calc", "libreoffice-gtk3", "jq", "tint2", "pcmanfm", "xterm"}
    assert {*expected_packages, "REA_FIXED_HOME=/home/kim"} <= set(words)
    assert read_app(bundle / "environment").settings.model_dump(exclude_defaults=True) == fields


def test_export_refuses_a_program_without_a_package(make_capture, tmp_path):
    capture = make_capture(manifest={"unpackaged_programs": ["/usr/local/bin/tool"]})
    with pytest.raises(Refused, match="used /usr/local/bin/tool, which no Debian package provides"):
        export(open_case(capture), tmp_path / "bundle")


def test_a_fixed_home_is_cleared_without_following_links(tmp_path):
    home, outside = tmp_path / "home", tmp_path / "outside"
    home.mkdir()
    (outside / "kept").mkdir(parents=True)
    with use_fixed_home(home):
        (home / "link").symlink_to(outside)
        (home / "locked/inner").mkdir(parents=True)
        (home / "locked").chmod(0)
    assert list(home.iterdir()) == []
    with pytest.raises(DesktopError, match="is not empty"), use_fixed_home(outside):
        pass
    assert (outside / "kept").is_dir()


@pytest.mark.desktop
def test_setup_is_neither_an_edit_nor_damage(desktop, make_capture, tmp_path):
    setup = ["echo $HOME > home.txt; date +%N >> notes.txt", ["rm", "old.txt"], "echo 'buy milk' >> Documents/todo.txt"]
    seed = {"Documents/todo.txt": "eggs\n", "notes.txt": "", "old.txt": "old"}
    end = seed | {"Documents/todo.txt": "eggs\nbuy milk\n"}
    manifest = {"setup": setup, "home": "/home/kim"}
    case = open_case(make_capture(seed=seed, end=end, manifest=manifest, checks=[MILK, HOME_GUARD]))
    with open_environment(case) as environment:
        environment.reset()
        assert not environment.grade().passed
        for step in ({"action": "type", "text": "\n"}, {"action": "key", "keys": "ctrl+s"}):
            environment.step(step)
        assert environment.grade().passed
        environment.save_home(tmp_path / "home")
    assert (tmp_path / "home/home.txt").read_text() == "/home/kim\n"
    assert case.grade(tmp_path / "home").passed
    (tmp_path / "home/notes.txt").write_text("damaged")
    assert not case.grade(tmp_path / "home").passed


@pytest.mark.desktop
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo no data >&2; exit 3", "exited with status 3. It printed:\nno data"),
        ("sleep 60", "did not finish in 1 s"),
        ("cat {capture}/task.json", "No such file"),
    ],
)
def test_a_failed_command_is_named(desktop, make_capture, scratch, command, message):
    capture = make_capture()
    manifest = json.loads((capture / "capture.json").read_text())
    manifest |= {"setup": ["true", command.format(capture=capture)], "setup_timeout_seconds": 1}
    (capture / "capture.json").write_text(json.dumps(manifest))
    with open_environment(capture) as environment, pytest.raises(ReaError, match=rf"(?s)setup\[1\].*{message}"):
        environment.reset()
    scratch.assert_no_desktops()
