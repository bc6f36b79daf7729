import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.reaper import MARK
from pytest_rea.desktop.x11.display import Display


@pytest.fixture
def desktop(require_programs):
    require_programs(
        "Xvfb", "openbox", "xdotool", "xprop", "xev", "xmessage", "xkbcomp", "dbus-daemon", "dconf", "mousepad"
    )


@pytest.fixture
def display(desktop):
    with Display.private() as display:
        yield display


class Scratch:
    """The folder that a test's desktops keep their scratch files in. Their processes are marked with it."""

    def __init__(self, directory):
        self.folder = directory

    def processes(self):
        return [
            process
            for process in psutil.process_iter(["environ", "name"])
            if (process.info["environ"] or {}).get(MARK, "").startswith(f"{self.folder}/")
        ]

    def process(self, name):
        [found] = [process for process in self.processes() if process.info["name"] == name]
        return found

    def home(self, program="mousepad"):
        """The home of the running `program`, as this process reaches it in a sandbox too."""
        process = self.process(program)
        return Path(f"/proc/{process.pid}/root{process.environ()['HOME']}")

    def assert_no_desktops(self):
        """Another program may keep files of its own here."""
        assert wait_for(lambda: not self.processes() and not any(self.folder.glob("rea-*")), 30)

    def assert_tidy(self):
        wait_for(lambda: not self.processes() and not any(self.folder.iterdir()), 30)
        assert self.processes() == []
        assert list(self.folder.iterdir()) == []


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    directory = tmp_path / "scratch"
    directory.mkdir()
    monkeypatch.setenv("TMPDIR", str(directory))
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    return Scratch(directory)


class Terminal:
    """A running `rea capture`, as its user sees it."""

    def __init__(self, arguments, cwd):
        self.log = Path(cwd, "terminal.log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "pytest_rea", "capture", *map(str, arguments)],
                cwd=cwd,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )

    @property
    def messages(self):
        return self.log.read_text()

    def expect(self, text):
        wait_for(lambda: text in self.messages or self.process.poll() is not None, 120)
        assert text in self.messages

    def type(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def signal(self, number):
        os.killpg(self.process.pid, number)

    def finish(self):
        status = self.process.wait(120)
        self.output = self.process.stdout.read()
        assert "Traceback" not in self.messages
        return status


@pytest.fixture
def capture_command(desktop, scratch, tmp_path):
    terminals = []

    def start(*arguments):
        terminals.append(Terminal(arguments, tmp_path))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.process.kill()
        terminal.process.communicate()
