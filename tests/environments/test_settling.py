"""Grading waits for a save that was asked for, however the application goes about it, and not otherwise."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from pytest_rea import Bubblewrap, ReaError, export, open_case, open_environment
from pytest_rea.desktop.processes import idle_detection
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.timers import UNKNOWN_THREAD
from tests.bundles.support import EXAMPLES, running_server, use_tool

pytestmark = pytest.mark.desktop
ENTER = {"action": "key", "keys": ["Enter"]}


@pytest.fixture
def gate(tmp_path):
    os.mkfifo(tmp_path / "gate")
    return tmp_path / "gate"


@pytest.fixture
def slow_saver(desktop, make_capture, gate):
    def make(*ways):
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("slow_saver.py")), str(gate), *ways]
        return make_capture(application={"command": command, "window_class": "Xmessage"})

    return make


def open_soon(gate):
    opener = threading.Timer(1, gate.write_text, [""])
    opener.daemon = True
    opener.start()


def test_every_way_of_saving_slowly_is_waited_for(slow_saver, gate):
    gated = ["half_written", "updated_in_place"]
    ways = [*gated, "after_a_timeout", "from_a_timer_thread", "in_two_goes", "by_a_helper", "after_a_long_sleep"]
    graded = []
    with open_environment(slow_saver(*ways), sandbox=Bubblewrap(read_only_paths=[gate])) as environment:
        environment.reset()
        session = environment._episode.session
        for way in ways:
            assert wait_for(lambda: session.display.ask("getactivewindow"), 60)
            environment.step(ENTER)
            if way in gated:
                open_soon(gate)
            graded.append((environment.grade().passed, (session.home / "Documents/todo.txt").read_text()))
            assert graded[-1] == (True, f"buy milk\n{way}\n")


def test_a_save_that_outlasts_the_wait_is_not_graded(slow_saver, gate, monkeypatch, tmp_path):
    with open_environment(slow_saver("half_written"), sandbox=Bubblewrap(read_only_paths=[gate])) as environment:
        environment.reset()
        environment.step(ENTER)
        with monkeypatch.context() as patch:
            patch.setattr(idle_detection, "LIMIT_SECONDS", 0.2)
            for call in environment.grade, lambda: environment.save_home(tmp_path / "home"):
                with pytest.raises(ReaError, match=r"Documents/todo\.txt is still being written"):
                    call()
        gate.write_text("")
        assert environment.grade().passed


@pytest.mark.parametrize(
    ("path", "is_save"),
    [
        (".config/chromium/Default/Sessions/Tabs_13443878349394454", False),
        (".config/chromium/Default/GCM Store/000003.log", False),
        (".config/chromium/Default/Preferences", True),
        ("Documents/000003.log", True),
    ],
)
def test_an_open_profile_log_is_not_a_save(tmp_path, path, is_save):
    session = SimpleNamespace(processes=lambda: [psutil.Process()], inner_home=str(tmp_path))
    detector = idle_detection.IdleDetector(session, [".config/chromium", "Documents"])
    (tmp_path / path).parent.mkdir(parents=True)
    with (tmp_path / path).open("wb"):
        assert detector.may_save(detector.measure_activity(), {}) is is_save


def test_a_bundles_verifier_waits_too(slow_saver, gate, protocol, tmp_path):
    bundle = export(open_case(slow_saver("half_written")), tmp_path / "bundle").directory
    with running_server(next((bundle / "envs").iterdir()), os.environ | {"REA_SANDBOX_READ_ONLY_PATHS": str(gate)}) as (
        _,
        url,
    ):
        use_tool(url, "key", keys=["Enter"])
        verify = [sys.executable, bundle / "artifacts/add-milk-check/verify.py", url]
        with subprocess.Popen(verify, stdout=subprocess.PIPE) as verifier:
            # Longer than the files would have to stand still, were that all that counted.
            with pytest.raises(subprocess.TimeoutExpired):
                verifier.wait(idle_detection.UNCERTAIN_IDLE_SECONDS + 1)
            gate.write_text("")
            (row,) = json.load(verifier.stdout)
    assert (row["result"], row["settled"]) == (True, True)


def test_an_application_with_nothing_to_do_is_not_waited_for(desktop, monkeypatch):
    monkeypatch.setattr(idle_detection, "time", StoppedClock())
    with open_environment(EXAMPLES / "add-milk") as environment:
        environment.reset()
        environment.step({"action": "type", "text": "not saved"})
        waiting = environment._episode.settling
        if not wait_for(lambda: UNKNOWN_THREAD not in waiting.measure_activity().waking, 10):
            pytest.skip("this machine does not show the application's timers")
        assert waiting.wait().in_time


class StoppedClock:
    """No time passes after an input, so a doubt that is waited out lasts until the limit."""

    from time import monotonic

    def time(self):
        return 0.0
