import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea import Bubblewrap, ReaError, SandboxError, grade, open_environment
from pytest_rea.cli import main
from pytest_rea.desktop.processes.process_group import wait_for
from tests.bundles.support import EXAMPLES

pytestmark = [pytest.mark.desktop, pytest.mark.usefixtures("desktop")]
TODO = "Documents/todo.txt"
WAIT = {"action": "wait", "ms": 0}


@pytest.fixture
def capture(tmp_path):
    return shutil.copytree(EXAMPLES / "add-milk", tmp_path / "add-milk")


def press_keys(environment, *chords):
    for chord in chords:
        environment.step({"action": "key", "keys": chord})
        environment.step({"action": "wait", "ms": 300})


def open_in_mousepad(environment, path):
    press_keys(environment, "ctrl+o")
    environment.step({"action": "type", "text": str(path)})
    environment.step({"action": "wait", "ms": 500})
    press_keys(environment, "Return")


@pytest.mark.parametrize(("options", "is_reachable"), [({}, False), ({"sandbox": None}, True)], ids=["default", "none"])
def test_the_end_can_be_copied_and_overwritten_only_without_the_sandbox(capture, options, is_reachable):
    end_file = capture / "end" / TODO
    recorded_text = end_file.read_text()
    with open_environment(capture, **options) as environment:
        environment.reset()
        open_in_mousepad(environment, end_file)
        press_keys(environment, "ctrl+a", "ctrl+c", "ctrl+w", "ctrl+a", "ctrl+v", "ctrl+s")
        assert environment.grade().passed == is_reachable
        environment.reset()
        open_in_mousepad(environment, end_file)
        press_keys(environment, "ctrl+a", "x", "ctrl+s")
        environment.grade()
    assert (end_file.read_text() != recorded_text) == is_reachable


@pytest.fixture
def make_script_capture(make_capture):
    """A capture whose application runs a shell script when it gets Enter."""

    def make(script):
        command = ["sh", "-c", f"xmessage -default okay start; {script}; exec xmessage finished"]
        return make_capture(application={"command": command, "window_class": "Xmessage"})

    return make


def test_an_application_sees_no_secret_and_no_other_display(make_script_capture, monkeypatch, tmp_path):
    monkeypatch.setenv("MODEL_API_KEY", "confidential")
    script = "cat /proc/*/environ >environ; ls /tmp/.X11-unix >displays"
    capture = make_script_capture(script + "; awk '$4 == 10000 && /@.*X11/' /proc/net/unix >sockets")
    with open_environment(capture) as other, open_environment(capture) as environment:
        other.reset()
        environment.reset()
        press_keys(environment, "Return")
        environment.save_home(tmp_path / "home")
    variables = (tmp_path / "home/environ").read_text()
    assert "HOME=/home/" in variables
    assert "confidential" not in variables
    assert (tmp_path / "home/displays").read_text() == "X0\n"
    assert len((tmp_path / "home/sockets").read_text().splitlines()) == 1


@pytest.mark.parametrize("replacement", [f"ln -s END/{TODO} {TODO}", "rmdir Documents; ln -s END/Documents Documents"])
def test_a_link_to_the_end_is_not_rewarded(make_script_capture, tmp_path, replacement):
    end = tmp_path / "known-end"
    capture = make_script_capture(f"rm {TODO}; " + replacement.replace("END", str(end)))
    end.symlink_to(capture / "end")
    with open_environment(capture) as environment:
        environment.reset()
        press_keys(environment, "Return")
        assert "leads out of the home" in environment.grade().explain()
        environment.save_home(tmp_path / "home")
    assert [result.passed for result in grade([end, tmp_path / "home"], capture=capture)] == [True, False]


def test_an_episode_that_exceeds_a_limit_ends_and_is_graded(make_script_capture, scratch):
    capture = make_script_capture(f"echo buy milk >>{TODO}; head -c 30M /dev/zero >/tmp/file")
    with open_environment(capture, sandbox=Bubblewrap(disk_mib=8)) as environment:
        environment.reset()
        press_keys(environment, "Return")
        assert wait_for(lambda: environment.step(WAIT).ending, 30)
        observation = environment.step({"action": "click", "x": 1, "y": 1})
        assert observation.ending == "sh was killed: it exceeded the sandbox's limit of 8 MiB of files (disk_mib)"
        assert observation.screenshot.startswith(b"\x89PNG")
        assert environment.grade().passed
        assert environment.reset().ending is None
    scratch.assert_tidy()


def test_a_limit_that_prevents_the_start_is_named(capture):
    environment = open_environment(capture, sandbox=Bubblewrap(memory_mib=1))
    with pytest.raises(ReaError, match="limit of 1 MiB of memory"):
        environment.reset()


def test_a_program_that_needs_another_path_says_how_to_show_it(make_capture, public_directory, monkeypatch):
    (public_directory / "settings").write_text("")
    command = ["sh", "-c", f"cat {public_directory}/settings && exec xmessage started"]
    with open_environment(make_capture(application={"command": command, "window_class": "Xmessage"})) as environment:
        with pytest.raises(ReaError, match=r"No such file.*\n.*in REA_SANDBOX_READ_ONLY_PATHS"):
            environment.reset()
        monkeypatch.setenv("REA_SANDBOX_READ_ONLY_PATHS", str(public_directory))
        assert environment.reset().ending is None


@pytest.fixture
def without_bwrap(monkeypatch, tmp_path):
    directory = tmp_path / "bin"
    directory.mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name != "bwrap":
            (directory / program.name).symlink_to(program)
    monkeypatch.setenv("PATH", str(directory))


def test_without_bwrap_each_front_fails_until_it_opts_out(capture, without_bwrap, tmp_path):
    with pytest.raises(SandboxError, match=r"bwrap is not installed.*install bubblewrap\.\n.*sandbox=None"):
        open_environment(capture).reset()

    record = ["capture", str(capture), "--as", "right/again", "--replay", str(capture / "solution.json")]
    for arguments in (["calibrate", "--replace", str(capture)], record):
        refusal = CliRunner().invoke(main, arguments)
        assert (refusal.exit_code, "--no-sandbox" in refusal.output) == (2, True)
        assert CliRunner().invoke(main, [*arguments, "--no-sandbox"]).exit_code == 0

    replay = [sys.executable, "-m", "pytest", str(capture), "--rea-replay", "-k", "replay"]
    environment = {"PATH": os.environ["PATH"]}
    refusal = subprocess.run(replay, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (refusal.returncode, "rea_sandbox = false" in refusal.stdout) == (1, True)
    for opt_out in ("--rea-no-sandbox", "-orea_sandbox=false"):
        subprocess.run([*replay, opt_out], cwd=tmp_path, env=environment, check=True)


def test_forbidden_user_namespaces_are_named_with_the_opt_out(capture):
    # The limit applies only inside the new namespace.
    script = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"'
    command = [sys.executable, "-m", "pytest_rea", "calibrate", "--replace", capture]
    result = subprocess.run(["unshare", "-Ur", "sh", "-c", script, "sh", *command], capture_output=True, text=True)
    assert result.returncode == 2
    assert "forbids user namespaces" in result.stderr
    assert "--no-sandbox" in result.stderr


@pytest.mark.parametrize(
    ("command", "window_class"),
    [
        (["chromium", "--no-first-run", "--disable-background-networking"], "Chromium"),
        (["gimp", "--no-splash"], "Gimp"),
    ],
    ids=["chromium", "gimp"],
)
def test_a_large_application_runs_within_the_default_limits(make_capture, command, window_class):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    with open_environment(make_capture(application={"command": command, "window_class": window_class})) as environment:
        environment.reset()
        assert environment.step({"action": "wait", "ms": 2000}).ending is None
