"""A write that a timer defers is recorded, and is waited for by the tasks that read its file."""

import json
import sys
import time
from pathlib import Path

import pytest

from pytest_rea import export, open_case, open_environment
from pytest_rea.desktop.recording.write_monitor import InputPeriod, WriteMonitor
from pytest_rea.desktop.write_delays import select_task_delays
from tests.bundles.support import MILK, write_files

COMMAND = [sys.executable, "-I", "-S", "-c", Path(__file__).with_name("late_saver.py").read_text()]
ENTER = {"action": "key", "keys": ["Enter"]}
TODO_FILE = "Documents/todo.txt"


@pytest.mark.parametrize(
    ("inputs", "write_times", "expected_delay"),
    [
        pytest.param([(100, 101)], [106], 6, id="timer"),
        pytest.param([(100, 100), (106, 106)], [110], 10, id="timer-from-an-earlier-input"),
        pytest.param([(100, 100), (160, 160)], [164], 15, id="capped"),
        pytest.param([(100, 100), (130, 130)], [130.2], 0, id="prompt-save"),
        pytest.param([(100, 109)], [108], 0, id="slow-save"),
        pytest.param([(100, 100)], [90], 0, id="write-at-start"),
        pytest.param([(100, 100)], [100.1, 140], 0, id="periodic-rewrite"),
    ],
)
def test_the_measured_delay(inputs, write_times, expected_delay):
    monitor = WriteMonitor(listens_to_display=False)
    monitor.inputs = [InputPeriod(*period) for period in inputs]
    monitor.write_times = {TODO_FILE: write_times}
    assert monitor.measure_delay(TODO_FILE) == expected_delay


def test_a_task_and_its_bundle_get_only_the_delays_of_the_files_that_it_reads(make_capture, tmp_path):
    case = open_case(make_capture(manifest={"write_delays": {TODO_FILE: 5, ".config/app/settings": 9}}))
    assert select_task_delays(case) == {TODO_FILE: 5}
    bundle = export(case, tmp_path / "bundle", target="harbor").directory
    assert json.loads((bundle / "environment/app.json").read_text())["write_delays"] == {TODO_FILE: 5}


@pytest.mark.desktop
def test_a_recording_keeps_a_delayed_write_and_grading_waits_for_it(capture_command, tmp_path):
    write_files(tmp_path / "home", {TODO_FILE: "eggs\n"})
    (tmp_path / "steps.json").write_text(json.dumps({"format": "pytest-rea.solution/1", "steps": [ENTER]}))
    terminal = capture_command(
        "capture", "--from=home", "--replay=steps.json", "--no-resave", "--no-second-run", "--", *COMMAND
    )
    assert terminal.finish() == 0, terminal.messages
    capture = tmp_path / "capture"
    assert (capture / "end" / TODO_FILE).read_text() == "eggs\nbuy milk\n"
    manifest = json.loads((capture / "capture.json").read_text())
    assert list(manifest["write_delays"]) == [TODO_FILE]
    assert 5 <= manifest["write_delays"][TODO_FILE] <= 15

    # With a much longer stored delay, the wait must end at the write.
    (capture / "capture.json").write_text(json.dumps(manifest | {"write_delays": {TODO_FILE: 60}}))
    (capture / "task.json").write_text(json.dumps({"name": "add-milk", "prompt": "Add milk.", "checks": [MILK]}))
    with open_environment(capture) as environment:
        environment.reset()
        environment.step(ENTER)
        start_time = time.monotonic()
        assert environment.grade().passed
        assert time.monotonic() - start_time < 40
