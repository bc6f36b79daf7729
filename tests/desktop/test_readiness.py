import signal
import sys

import pytest

from pytest_rea.desktop.crashes import CrashMonitor
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.readiness import InitialScreen
from pytest_rea.desktop.session import Session

pytestmark = [pytest.mark.desktop, pytest.mark.usefixtures("desktop")]
RED = (255, 0, 0)
# It waits for its first window, covers the screen after a timer, and then keeps a timer that draws nothing.
LATE_DRAWING = """
xmessage -bg white -geometry 2000x2000+0+0 first &
until xprop -root _NET_ACTIVE_WINDOW | grep -q '# 0x[1-9a-f]'; do :; done
sleep 0.2
xmessage -bg red -geometry 2000x2000+0+0 second &
exec "$0" -c 'import time
while True: time.sleep(0.3)'
"""
CRASH_HANDLER = """
import signal, subprocess

def show_recovery_dialog(*_):
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    signal.sigwait([signal.SIGUSR1])
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)

signal.signal(signal.SIGSEGV, show_recovery_dialog)
subprocess.run(["xmessage", "ready"])
"""


def test_a_repeated_start_defers_only_the_timers_that_draw_nothing():
    launch = Launch(["sh", "-c", LATE_DRAWING, sys.executable], initial_screen=InitialScreen())
    outcomes = []
    for _ in range(2):
        with Session(launch) as session:
            pixel = session.driver.screenshot().getpixel((640, 400))
            outcomes.append((pixel, session.readiness.wait_for_deferred_timers()))
    assert outcomes == [(RED, False), (RED, True)]


def test_a_crash_handler_that_keeps_the_application_alive_is_a_crash():
    with Session(Launch([sys.executable, "-c", CRASH_HANDLER])) as session:
        monitor = CrashMonitor(session)
        assert monitor.find_crash() is None
        [process] = [process for process in session.processes() if process.cmdline()[0] == sys.executable]
        process.send_signal(signal.SIGSEGV)
        assert wait_for(monitor.find_crash, 30)
        process.send_signal(signal.SIGUSR1)
        session.wait_until_idle()
        assert (session.is_alive(), "ran its crash handler" in monitor.find_crash()) == (True, True)
