import gc
import io
import signal
import subprocess
import sys
import threading
import time

import pytest
from PIL import Image

from pytest_rea import ReaError, open_environment
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.reaper import is_alive
from tests.bundles.support import EXAMPLES, UNSAVED_MILK

ADD_MILK = EXAMPLES / "add-milk"
SAVE = {"action": "key", "keys": "ctrl+s"}
XMESSAGE = {"command": ["xmessage", "ready"], "window_class": "Xmessage"}


def wait_for_prefetch():
    for thread in threading.enumerate():
        if thread.name == "rea-prefetch":
            thread.join(60)


def list_pids(scratch, name):
    return [process.pid for process in scratch.processes() if process.info["name"] == name]


@pytest.mark.parametrize("seed", [-1, 1.5, "7", True])
def test_an_invalid_seed_is_refused(make_capture, seed):
    with pytest.raises(ReaError, match=f"seed must be None or an integer of at least 0, not {seed!r}"):
        open_environment(make_capture(application={"command": ["sh"]})).reset(seed=seed)


def test_an_invalid_prefetch_is_refused(make_capture):
    with pytest.raises(ReaError, match="prefetch must be True or False, not 3"):
        open_environment(make_capture(application={"command": ["sh"]}), prefetch=3)


@pytest.mark.desktop
def test_reset_returns_the_prefetched_episode_on_a_fresh_seed(desktop, scratch):
    environment = open_environment(ADD_MILK, prefetch=True)
    environment.reset(seed=1)
    [first_pid] = list_pids(scratch, "mousepad")[:1]
    for step in (*UNSAVED_MILK, SAVE):
        environment.step(step)
    assert environment.grade().passed
    wait_for_prefetch()
    [prefetched_pid] = set(list_pids(scratch, "mousepad")) - {first_pid}

    environment.reset(seed=2)
    assert not environment.grade().passed
    wait_for_prefetch()
    pids = list_pids(scratch, "mousepad")
    assert (len(pids), prefetched_pid in pids, first_pid in pids) == (2, True, False)
    del environment
    gc.collect()
    assert (scratch.processes(), list(scratch.folder.iterdir())) == ([], [])


@pytest.mark.desktop
def test_the_screenshot_of_a_prefetched_episode_is_taken_at_reset(desktop, scratch, make_capture):
    script = "xmessage -bg white first & trap 'xmessage -bg red -geometry 2000x2000+0+0 second' USR1; wait"
    capture = make_capture(application=XMESSAGE | {"command": ["bash", "-c", script]})
    with open_environment(capture, prefetch=True) as environment:
        wait_for_prefetch()
        scratch.process("bash").send_signal(signal.SIGUSR1)
        assert wait_for(lambda: len(list_pids(scratch, "xmessage")) == 2, 30)
        time.sleep(1)
        screen = Image.open(io.BytesIO(environment.reset().screenshot))
    assert screen.getpixel((640, 400)) == (255, 0, 0)


@pytest.mark.desktop
@pytest.mark.parametrize("program", ["xmessage", "Xvfb", "openbox"])
def test_a_prefetched_episode_that_died_is_replaced(desktop, scratch, make_capture, program):
    with open_environment(make_capture(application=XMESSAGE), prefetch=True) as environment:
        wait_for_prefetch()
        application = scratch.process("xmessage")
        process = scratch.process(program)
        wrapper = process.parent()
        process.kill()
        assert wait_for(lambda: not is_alive(wrapper), 30)
        observation = environment.reset()
        assert (observation.ending, observation.crash, is_alive(application)) == (None, None, False)
    assert scratch.processes() == []


@pytest.mark.desktop
def test_reset_raises_the_error_of_a_start_that_fails(desktop, scratch, make_capture):
    capture = make_capture(application={"command": ["sh", "-c", "echo no licence; exit 3"]})
    with open_environment(capture, prefetch=True) as environment, pytest.raises(ReaError, match="no licence"):
        environment.reset()
    scratch.assert_tidy()


@pytest.mark.desktop
def test_close_aborts_a_start_in_progress(desktop, scratch, make_capture):
    environment = open_environment(make_capture(application={"command": ["tail", "-f", "/dev/null"]}), prefetch=True)
    assert wait_for(lambda: list_pids(scratch, "tail"), 60)
    start_time = time.monotonic()
    environment.close()
    assert time.monotonic() - start_time < 20
    assert (scratch.processes(), list(scratch.folder.iterdir())) == ([], [])


PREFETCHING_PROGRAM = """
import sys, pytest_rea

environment = pytest_rea.open_environment(sys.argv[1], prefetch=True)
environment.reset()
print("started", flush=True)
sys.stdin.read()
"""


@pytest.mark.desktop
@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "exits without close"])
def test_no_episode_outlives_its_program(desktop, scratch, make_capture, is_killed):
    command = [sys.executable, "-c", PREFETCHING_PROGRAM, make_capture(application=XMESSAGE)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as program:
        assert program.stdout.readline() == "started\n"
        assert wait_for(lambda: len(list_pids(scratch, "Xvfb")) == 2, 60, 0.01)
        if is_killed:
            program.kill()
        assert program.communicate(timeout=60) == ("", "")
    scratch.assert_tidy()
