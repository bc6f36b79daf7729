import gc
import io
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from PIL import Image

from pytest_rea import BadStep, ReaError, open_environment
from pytest_rea.cli import main
from pytest_rea.desktop.home_copies import copy_home
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.grading.host_names import Host
from pytest_rea.views.files import FolderFiles, NotAFile
from tests.bundles.support import EXAMPLES, MILK, UNSAVED_MILK, write_files
from tests.desktop.homes import open_live_home

ADD_MILK = EXAMPLES / "add-milk"
SAVE = {"action": "key", "keys": "ctrl+s"}
TODO = "Documents/todo.txt"
UNCHANGED = {"id": "guard-rest", "kind": "unchanged", "file": TODO, "except_lines": ["buy milk"]}


@pytest.fixture
def unstarted(make_capture):
    return open_environment(make_capture(application={"command": ["sh"]}))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("click", "an object with an action"),
        ({"action": "click", "x": 5}, "click needs y"),
        ({"action": "click", "x": 1.5, "y": 1}, "x must be a whole number"),
        ({"action": "type", "text": b"bytes"}, "text must be a valid string"),
        ({"action": "wait", "ms": 1, 2: 3}, "wait takes ms, not '2'"),
        ({"action": "key", "keys": "ctrl+nothing"}, "'nothing' is not a key"),
    ],
)
def test_a_bad_step_is_refused_in_one_line(unstarted, step, message):
    with pytest.raises(BadStep, match=f"^bad step: .*{message}.*$"):
        unstarted.step(step)


def test_calls_out_of_order_say_what_to_do(unstarted):
    with pytest.raises(ReaError, match=r"call reset\(\) first"):
        unstarted.grade()
    unstarted.close()
    with pytest.raises(ReaError, match="is closed"):
        unstarted.reset()


def test_a_missing_application_is_reported_at_opening(make_capture):
    with pytest.raises(ReaError, match="apt-get install its-package"):
        open_environment(make_capture(application={"command": ["no-such-editor"], "package": "its-package"}))


def test_rea_grade_finds_or_is_told_the_host(make_capture, tmp_path):
    def todo(home, login, more=""):
        return {TODO: f"see {home}/notes, says {login}\n{more}"}

    def grade(home, *options):
        return CliRunner().invoke(main, ["grade", str(home), "--capture", str(capture), *options])

    recorded = ("/home/ada", "ada@studio-7")
    capture = make_capture(seed=todo(*recorded), end=todo(*recorded, "buy milk\n"), checks=[MILK, UNCHANGED])
    home = write_files(tmp_path / "home", todo("/srv/bo", "bo@rack-2", "buy milk\n"))
    assert grade(home).exit_code == 1
    assert grade(home, "--host", "bo@rack-2").exit_code == 1
    assert grade(home, "--host", "bo@rack-2:/srv/bo").exit_code == 0
    assert "USER@HOST" in grade(home, "--host", "rack-2").output
    scratch_host = Host("/tmp/rea-x1y2z3_4/home", "bo", "rack-2")
    write_files(home, todo(scratch_host.home, "bo@rack-2", "buy milk\n"))
    assert grade(home).exit_code == 1
    with open_live_home(home) as files:
        copy_home(files, scratch_host, tmp_path / "saved")
    assert grade(tmp_path / "saved").exit_code == 0


def test_a_saved_home_reads_as_the_home_did(tmp_path):
    home = write_files(tmp_path / "home", {"a": "text", ".cache/b": "", ".rea-host.json": "the agent's"})
    (home / "link").symlink_to(home / "a")
    (home / "out").symlink_to(write_files(tmp_path, {"elsewhere": ""}) / "elsewhere")
    (home / "empty").mkdir()
    os.mkfifo(home / "pipe")
    with open_live_home(home) as files:
        copy_home(files, Host(str(home), "bo", "rack-2"), tmp_path / "saved")
    shutil.rmtree(home)
    saved = FolderFiles(tmp_path / "saved")
    assert saved.paths() == [".rea-host.json", "a", "link", "out", "pipe"]
    assert (saved.read("link"), json.loads(saved.read(".rea-host.json"))["user"]) == (b"text", "bo")
    assert "empty" in saved.layout.folders
    for path in "out", "pipe":
        with pytest.raises(NotAFile):
            saved.read(path)


@pytest.mark.desktop
def test_a_reset_leaves_nothing_of_the_episode_before(desktop, scratch):
    environment = open_environment(ADD_MILK)
    first = environment.reset()
    screen = Image.open(io.BytesIO(first.screenshot))
    assert (screen.format, screen.size, "buy milk" in first.prompt, first.ending) == (
        "PNG",
        (1280, 800),
        True,
        None,
    )
    # A title bar at the top, and no bare screen at the bottom.
    assert (0, 0, 0) not in (screen.getpixel((300, 8)), screen.getpixel((1270, 790)), screen.getpixel((10, 790)))
    environment.step({"action": "key", "keys": "CapsLock"})
    scratch.process("mousepad").kill()
    assert wait_for(environment._episode.get_end_reason, 30)
    assert environment.step(SAVE).ending == "mousepad was killed by signal 9"
    assert not environment.grade().passed

    environment.reset()
    assert scratch.process("Xvfb")
    for step in UNSAVED_MILK:
        environment.step(step)
    assert not environment.grade().passed
    environment.step(SAVE)
    assert environment.grade().passed
    del environment
    gc.collect()
    assert (scratch.processes(), list(scratch.folder.iterdir())) == ([], [])


@pytest.mark.desktop
def test_environments_in_threads_keep_apart(desktop, scratch, tmp_path):
    def episode(word):
        with open_environment(ADD_MILK) as environment:
            environment.reset()
            for step in UNSAVED_MILK[0], {"action": "type", "text": f"buy {word}\n"}, SAVE:
                environment.step(step)
            environment.save_home(tmp_path / word)
            with pytest.raises(ReaError, match="never overwritten"):
                environment.save_home(tmp_path / word)
            return environment.grade().passed, (tmp_path / word / TODO).read_text().splitlines()[-1]

    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(episode, ["milk", "silk", "tea"]))
    assert results == [(True, "buy milk"), (False, "buy silk"), (False, "buy tea")]
    assert (scratch.processes(), list(scratch.folder.iterdir())) == ([], [])


FORKING_PARENT = """
import os, sys, pytest_rea

environment = pytest_rea.open_environment(sys.argv[1])
environment.reset()
if os.fork() == 0:
    # It has a desktop of its own, and closes its parent's as it exits.
    with pytest_rea.open_environment(sys.argv[1]) as own:
        own.reset()
    sys.exit()
assert os.wait()[1] == 0
if os.fork():
    print(environment.step({"action": "wait", "ms": 0}).ending, flush=True)
sys.stdin.read()
"""


@pytest.mark.desktop
def test_nothing_outlives_a_parent_that_is_killed_though_its_forks_live_on(desktop, scratch):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", FORKING_PARENT, ADD_MILK], **pipes) as parent:
        assert parent.stdout.readline() == "None\n"
        assert scratch.process("mousepad")
        parent.kill()
        scratch.assert_tidy()
