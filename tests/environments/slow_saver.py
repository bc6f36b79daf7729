"""An application that takes its time over a save. Each Enter asks for one, in the next of the ways that it was given.

A save writes the way's name. The ways that wait at the gate, a pipe, show nothing but their open file.
"""

import select
import subprocess
import sys
import threading
import time
from pathlib import Path

FILE = Path("Documents/todo.txt")
gate, *ways = sys.argv[1:]


def save(text):
    FILE.write_text(text)


def half_written(text, mode="w"):
    with FILE.open(mode) as stream:
        stream.truncate()
        print(text[:3], end="", file=stream, flush=True)
        Path(gate).read_text()
        stream.write(text[3:])


def updated_in_place(text):
    half_written(text, "r+")


def after_a_timeout(text):
    select.select([], [], [], 1)
    save(text)


def from_a_timer_thread(text):
    threading.Timer(1, save, [text]).start()


def in_two_goes(text):
    save(text[:3])
    select.poll().poll(1000)
    save(text)


def after_a_long_sleep(text):
    time.sleep(4)
    save(text)


def by_a_helper(text):
    subprocess.Popen(["sh", "-c", 'sleep 0.5; sleep 0.5; printf %s "$1" >"$2"', "sh", text, FILE])


for way in ways:
    subprocess.run(["xmessage", "-default", "okay", way], check=True)
    globals()[way](f"buy milk\n{way}\n")
subprocess.run(["xmessage", "no more saves"])
