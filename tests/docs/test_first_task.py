"""The tutorial and the recording page, followed from an empty folder, with xdotool as the person at a real Mousepad."""

import re

import pytest

from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.x11.display import Display
from pytest_rea.desktop.x11.driver import Driver
from tests.desktop.conftest import Scratch
from tests.docs.pages import blocks, commands

pytestmark = pytest.mark.desktop
TUTORIAL = "docs/tutorial.md"


@pytest.fixture
def follow(shell, require_programs, tmp_path_factory):
    require_programs("Xvfb", "openbox", "xdotool", "xprop", "dbus-daemon", "dconf", "mousepad")
    scratch = tmp_path_factory.mktemp("scratch")

    def record(command):
        with shell.start(command) as process:
            try:
                assert any(line.startswith("Ready.") for line in process.stdout)
                person = Driver(display)
                person.press(["Control", "End"])
                person.type_text("buy milk\n")
                if "not-saved" not in command:
                    person.press(["Control", "s"])
                    todo = Scratch(scratch).home() / "Documents/todo.txt"
                    assert wait_for(lambda: "buy milk" in todo.read_text(), 60)
            finally:
                output = process.communicate("stop\n", timeout=120)[0]
        assert process.returncode == 0, output

    def follow(command):
        # .ci/run installs the programs and the package.
        if not re.search("apt-get install|pip install", command):
            return record(command) if command.startswith("rea capture") else shell.run(command)
        return None

    with Display.private() as display:
        shell.environment |= {"DISPLAY": display.name, "TMPDIR": str(scratch)}
        yield follow


def test_the_tutorial_leads_to_a_training_loop(follow, shell):
    outputs = {command: follow(command) for command in commands(TUTORIAL)}
    assert "add-item[feed-the-cat-dba8797f] PASSED" in outputs["pytest tasks -v"]
    assert len(list(shell.folder.glob("bundles/**/verify.py"))) == 3
    (shell.folder / "train.py").write_text(blocks(TUTORIAL, "python")[0])
    assert shell.run("python train.py") == blocks(TUTORIAL, "text")[0]


def test_the_recording_page_leads_to_a_replay(follow, shell):
    *recording, replay = commands("docs/recording.md")
    for command in recording:
        follow(command)
    (shell.folder / "tasks/add-milk/solution.json").write_text(blocks("docs/recording.md", "json")[0])
    output = follow(replay)
    assert "wrong attempts: 1 ok" in output
    assert "replays: 1 ok" in output
    # The page's solution has replaced the recorded one.
    assert "second-runs: 1 skipped" in output
    assert "has changed since" in shell.run("pytest --rea-strict -k second tasks", status=1)
