"""A step returns when its effect is on the screen, and no later, in real applications."""

import time

import pytest

from pytest_rea import open_environment
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.playback import perform_step
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import Step
from pytest_rea.desktop.x11 import synchronization
from tests.benchmarks import lost_input

pytestmark = pytest.mark.desktop


def measure_step_seconds(session, text="a"):
    start_time = time.monotonic()
    perform_step(session.driver, Step("type", {"text": text}))
    return time.monotonic() - start_time


def test_no_input_is_lost_when_enter_closes_a_dialog(desktop, require_programs):
    require_programs("libreoffice", "localc")
    results = lost_input.Results()
    with open_environment(lost_input.CAPTURE) as environment:
        lost_input.run_episode(environment, 2, results)
    assert (results.repeat_count, results.lost_input_count, results.stale_screenshot_count) == (2, 0, 0)


def test_a_step_waits_for_a_repaint_that_a_timer_delays(desktop, require_programs):
    require_programs("xterm")
    script = r"read line; sleep 0.25; printf '\033[41m\033[2J'; read line"
    with Session(Launch(["xterm", "-e", "sh", "-c", script], maximized=True)) as session:
        assert session.driver.screenshot().getpixel((600, 400)) != (205, 0, 0)
        perform_step(session.driver, Step("key", {"keys": ["Enter"]}))
        assert session.driver.screenshot().getpixel((600, 400)) == (205, 0, 0)


@pytest.mark.parametrize(
    "loop_body", ["sleep 0.1; date +%N", "date +%N", "sleep 0.01"], ids=["blinking", "animated", "forking"]
)
def test_an_endless_loop_does_not_make_a_step_time_out(desktop, require_programs, monkeypatch, loop_body):
    require_programs("xterm")
    monkeypatch.setattr(synchronization, "TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(synchronization, "BACKGROUND_CPU_SECONDS", 60)
    script = f"read line; while true; do {loop_body}; done"
    with Session(Launch(["xterm", "-e", "sh", "-c", script])) as session:
        assert measure_step_seconds(session, "\nabc") < 30


def test_a_background_job_delays_only_the_first_step(desktop, require_programs, monkeypatch):
    require_programs("xterm")
    monkeypatch.setattr(synchronization, "TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(synchronization, "BACKGROUND_CPU_SECONDS", 0.3)
    with Session(Launch(["xterm", "-e", "sh", "-c", "read line; while true; do :; done"])) as session:
        assert 0.3 <= measure_step_seconds(session, "\n") < 30
        monkeypatch.setattr(synchronization, "BACKGROUND_CPU_SECONDS", 60)
        assert measure_step_seconds(session) < 30


def test_an_unresponsive_window_times_out_once(desktop, scratch, monkeypatch):
    monkeypatch.setattr(synchronization, "TIMEOUT_SECONDS", 2)
    with Session(Launch(["mousepad"], sandbox=None)) as session:
        scratch.process("mousepad").suspend()
        assert measure_step_seconds(session) >= 2
        monkeypatch.setattr(synchronization, "TIMEOUT_SECONDS", 60)
        assert measure_step_seconds(session, "abc") < 30
        scratch.process("mousepad").resume()
