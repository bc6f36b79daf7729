import json
import re
import shutil
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from pytest_rea.captures.load import load_capture
from pytest_rea.cli import main
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.solution import load_solution
from pytest_rea.desktop.x11.display import Display
from pytest_rea.tasks.case import open_case

ADD_MILK = Path(__file__).parents[2] / "example_tasks/add-milk"
TODO = "Documents/todo.txt"


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine/Documents").mkdir(parents=True)
    (tmp_path / "mine" / TODO).write_text("eggs\n")
    return tmp_path / "mine"


def add_line(display, scratch, line):
    display.xdotool("key", "ctrl+End", "type", line)
    display.xdotool("key", "Return", "ctrl+s")
    assert wait_for(lambda: line in (scratch.home() / TODO).read_text(), 60)


def connect_to_display(terminal):
    terminal.expect("Ready.")
    return Display(re.search(r"display (:\d+)", terminal.messages)[1])


def read_todo_lists(directory):
    return {name: files.read(TODO).decode() for name, files in load_capture(directory).recording.checkpoints}


@pytest.mark.desktop
def test_a_script_records_checkpoints_and_a_solution(capture_command, scratch, mine, tmp_path):
    terminal = capture_command("out", "--headless", "--from", mine, "--", "mousepad", mine / TODO)
    display = connect_to_display(terminal)
    add_line(display, scratch, "milk")
    for line in ("save", "checkpoint ../up", "checkpoint right", "checkpoint half", "checkpoint half"):
        terminal.type(line)
    for answer in ("done or stop.\n", "name is up to 63", "right is reserved", "named half already"):
        terminal.expect(answer)
    add_line(display, scratch, "tea")
    display.xdotool("key", "ctrl+q")

    assert terminal.finish() == 0
    assert read_todo_lists(tmp_path / "out") == {"seed": "eggs\n", "half": "eggs\nmilk\n", "end": "eggs\nmilk\ntea\n"}
    manifest = json.loads((tmp_path / "out/capture.json").read_text())
    application = manifest["application"]
    assert application["command"] == ["mousepad", f"/home/user/{TODO}"]
    assert [application[key] for key in ("title", "package", "window_class")] == ["Mousepad", "mousepad", "Mousepad"]
    assert (manifest["host"]["home"], manifest["host"]["hostname"]) == ("/home/user", "localhost")
    assert (manifest["documents"], manifest["state_paths"]) == ([TODO], [".config/Mousepad"])
    assert (tmp_path / "out/resaved" / TODO).read_text() == "eggs\n"
    assert (tmp_path / "out/replayed" / TODO).read_text() == "eggs\nmilk\ntea\n"
    assert "second run   repeated the edit" in terminal.output
    assert not (tmp_path / "out/end/.cache").exists()
    assert [path.read_text() for path in mine.rglob("*") if path.is_file()] == ["eggs\n"]
    scratch.assert_tidy()


@pytest.mark.desktop
def test_a_replayed_capture_and_attempt_fit_the_task(capture_command, scratch, tmp_path):
    replay = ("--replay", ADD_MILK / "solution.json")
    options = ("--from", ADD_MILK / "seed", "--host", "bo@shed", "--state-path", ".config/absent", "--format", "json")
    terminal = capture_command("out", "--no-resave", "--no-second-run", *replay, *options, "--", "mousepad", TODO)
    assert terminal.finish() == 0
    assert json.loads(terminal.output)["state_paths"] == [".config/absent"]
    assert not (tmp_path / "out/resaved").exists()
    assert not (tmp_path / "out/replayed").exists()
    assert load_solution(tmp_path / "out/solution.json") == load_solution(ADD_MILK / "solution.json")
    assert "No checkpoint holds .config/absent" in terminal.messages
    assert capture_command("out", "--as", "right/again", *replay).finish() == 0

    case = open_case(tmp_path / "out", ADD_MILK / "task.json")
    [attempt] = case.capture.attempts
    assert (case.grade(tmp_path / "out/seed").passed, case.grade(tmp_path / "out/end").passed) == (False, True)
    assert case.grade(attempt.home).passed
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert set(re.findall(rb"file://(/[\w/-]+)/Documents", written)) == {b"/home/bo"}
    scratch.assert_tidy()


@pytest.mark.desktop
@pytest.mark.parametrize(
    ("victim", "number", "status", "message"),
    [
        ("rea", signal.SIGINT, 130, "Interrupted."),
        ("rea", signal.SIGHUP, 130, "Interrupted."),
        ("rea", signal.SIGKILL, -signal.SIGKILL, ""),
        ("mousepad", signal.SIGKILL, 2, "mousepad was killed by signal 9"),
    ],
)
def test_a_recording_cut_short_loses_nothing(capture_command, scratch, mine, tmp_path, victim, number, status, message):
    terminal = capture_command("out", "--headless", "--from", mine, "--", "mousepad", TODO)
    add_line(connect_to_display(terminal), scratch, "milk")
    terminal.signal(number) if victim == "rea" else scratch.process(victim).send_signal(number)

    assert terminal.finish() == status
    assert message in terminal.messages
    assert read_todo_lists(tmp_path / "out") == {"seed": "eggs\n"} | (
        {"interrupted": "eggs\nmilk\n"} if message else {}
    )
    scratch.assert_tidy()


@pytest.mark.desktop
def test_an_interrupted_or_differing_second_run_loses_nothing(capture_command, scratch, mine, tmp_path):
    out = tmp_path / "out"
    terminal = capture_command("out", "--headless", "--no-resave", "--from", mine, "--", "mousepad", TODO)
    add_line(connect_to_display(terminal), scratch, "milk")
    terminal.type("stop")
    terminal.expect("Playing")
    terminal.signal(signal.SIGINT)
    assert terminal.finish() == 130
    assert "is whole. To add what it still lacks, run: rea calibrate out" in terminal.messages
    assert sorted(path.name for path in out.iterdir()) == ["capture.json", "end", "seed", "solution.json"]
    scratch.assert_tidy()

    (out / "solution.json").write_text((out / "solution.json").read_text().replace("milk", "mlk"))
    shutil.copytree(out / "seed", out / "resaved")
    result = CliRunner().invoke(main, ["calibrate", str(out)])
    assert result.exit_code == 1
    assert "the second run differs from the recording in the edit" in result.output
    assert 'the closest is line 2, "mlk"' in result.output
    assert (out / "replayed/.rea-screenshot.png").read_bytes().startswith(b"\x89PNG")
    assert read_todo_lists(out) == {"seed": "eggs\n", "end": "eggs\nmilk\n"}


@pytest.mark.desktop
def test_checkpoints_without_files_are_declared(capture_command, tmp_path):
    terminal = capture_command("out", "--headless", "--", "xmessage", "hello")
    terminal.type("stop")
    assert terminal.finish() == 0
    assert "Was the edit saved?" in terminal.messages
    for name in ("seed", "end"):
        (tmp_path / "out" / name).rmdir()
    assert load_capture(tmp_path / "out").end.paths() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out -- no-such-editor", "sudo apt-get install no-such-editor"),
        ("out -- editor", "DISPLAY is not set.*--headless"),
        ("out --headless --no-sandbox -- editor", "sudo apt-get install xvfb openbox xdotool x11-xkb-utils"),
        ("out --from absent -- editor", "does not exist"),
        ("out --replay absent.json -- editor", "absent.json: no such file"),
        ("out --state-path ../up -- editor", "not a path under the home"),
        ("out --screen-size big -- editor", "the screen size"),
        ("out --host ada -- editor", "USER@HOST"),
        ("out -- editor {tmp}/mine/Documents/todo.txt", "outside the scratch home"),
        ("out -- editor --open=file://{tmp}/mine", "outside the scratch home"),
        ("out -- editor mine/Documents/todo.txt", "mine/Documents/todo.txt is not in the scratch home"),
        ("milk -- editor", "never overwritten"),
        ("milk --as wrong/not-saved", "never overwritten"),
        ("milk --as right/../../up", "right/NAME or wrong/NAME"),
        ("milk --as right/a --from mine", "drop --from"),
        ("milk --as right/a", "sudo apt-get install mousepad"),
        ("mine --as right/a", "no capture here"),
    ],
)
def test_what_cannot_be_recorded_is_explained_and_writes_nothing(tmp_path, mine, monkeypatch, arguments, message):
    shutil.copytree(ADD_MILK, tmp_path / "milk")
    (tmp_path / "bin").mkdir()
    for program in ("editor", "xprop", "dconf", "dbus-daemon"):
        (tmp_path / "bin" / program).touch(0o755)
    monkeypatch.chdir(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    environment = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path / "home"), "DISPLAY": None}

    result = CliRunner().invoke(main, ["capture", *arguments.format(tmp=tmp_path).split()], env=environment)

    assert result.exit_code == 2
    assert re.search(message, result.stderr)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("launch", [["mousepad"], ["env", "A=b", "mousepad"]])
def test_the_program_is_never_taken_for_the_folder(launch):
    result = CliRunner().invoke(main, ["capture", "--", *launch])
    assert result.exit_code == 2
    assert "give the directory to record into" in result.output
