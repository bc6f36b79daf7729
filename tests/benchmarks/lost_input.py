"""Counts lost keystrokes and stale screenshots when Calc's Append Sheet dialog closes, with every core busy."""

import argparse
import contextlib
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import openpyxl
import psutil
from PIL import Image, ImageChops

from pytest_rea import open_environment

CAPTURE = Path(__file__).parents[2] / "example_tasks/calc-xlsx-change-text"
WORKBOOK = "Documents/tool-library.xlsx"
# Sheet > Insert Sheet at End, and then select the suggested name.
OPEN_DIALOG_STEPS = [
    {"action": "key", "keys": "alt+s"},
    {"action": "key", "keys": "Down", "repeat": 9},
    {"action": "key", "keys": "Enter"},
    {"action": "key", "keys": "ctrl+a"},
]
HEADER_TEXT = "Status\tCount\n"
# The dialog opens over these cells, which are empty in a new sheet.
DIALOG_REGION = (560, 380, 720, 460)
REPEATS_PER_EPISODE = 20


@dataclass
class Results:
    repeat_count: int = 0
    lost_input_count: int = 0
    # Screenshots that still show the dialog, or that differ from one taken half a second later.
    stale_screenshot_count: int = 0
    step_seconds: list[float] = field(default_factory=list)
    load_averages: list[float] = field(default_factory=list)


def run_step(environment, step, results):
    """Return the screenshot after `step`, and record the step's duration in `results`."""
    start_time = time.perf_counter()
    observation = environment.step(step)
    results.step_seconds.append(time.perf_counter() - start_time)
    return Image.open(io.BytesIO(observation.screenshot))


def append_sheet(environment, sheet_name, uses_one_step, results):
    """Append a sheet and type its header, in the step that closes the dialog if `uses_one_step`, or else the next."""
    for step in OPEN_DIALOG_STEPS:
        run_step(environment, step, results)
    screenshots = []
    if uses_one_step:
        screenshots.append(run_step(environment, {"action": "type", "text": f"{sheet_name}\n{HEADER_TEXT}"}, results))
    else:
        screenshots.append(run_step(environment, {"action": "type", "text": f"{sheet_name}\n"}, results))
        screenshots.append(run_step(environment, {"action": "type", "text": HEADER_TEXT}, results))
    later_screenshot = Image.open(io.BytesIO(environment.step({"action": "wait", "ms": 500}).screenshot))
    shows_dialog = screenshots[0].crop(DIALOG_REGION) != later_screenshot.crop(DIALOG_REGION)
    if shows_dialog or ImageChops.difference(screenshots[-1], later_screenshot).getbbox():
        results.stale_screenshot_count += 1


def run_episode(environment, repeat_count, results):
    """Append `repeat_count` sheets in a new episode, and count those that the saved workbook does not have intact."""
    environment.reset()
    sheet_names = [f"S{index}" for index in range(1, repeat_count + 1)]
    for index, sheet_name in enumerate(sheet_names):
        append_sheet(environment, sheet_name, index % 2 == 1, results)
        results.load_averages.append(os.getloadavg()[0])
    environment.step({"action": "key", "keys": "ctrl+s"})
    # This confirms the file format, if Calc asks.
    environment.step({"action": "key", "keys": "Enter"})
    with tempfile.TemporaryDirectory() as home:
        environment.save_home(home)
        workbook = openpyxl.load_workbook(Path(home, WORKBOOK))
    results.repeat_count += repeat_count
    for sheet_name in sheet_names:
        if sheet_name not in workbook or list(workbook[sheet_name].values) != [("Status", "Count")]:
            results.lost_input_count += 1


@contextlib.contextmanager
def occupy_cores(process_count):
    """Run `process_count` busy loops until the block ends, or until this process is killed."""
    busy_loop = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
    with contextlib.ExitStack() as stack:
        for _ in range(process_count):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", busy_loop]))
            stack.callback(process.kill)
        yield


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200, help="the number of sheets to append")
    parser.add_argument("--busy-processes", type=int, default=os.process_cpu_count(), help="default: one per core")
    options = parser.parse_args()
    results = Results()
    # Each later call measures from the previous one.
    psutil.cpu_percent()
    with occupy_cores(options.busy_processes), open_environment(CAPTURE) as environment:
        while results.repeat_count < options.repeats:
            run_episode(environment, min(REPEATS_PER_EPISODE, options.repeats - results.repeat_count), results)
            print(
                f"{results.repeat_count} repeats: {results.lost_input_count} lost input, "
                f"{results.stale_screenshot_count} had a stale screenshot; "
                f"median step {statistics.median(results.step_seconds):.2f} s; "
                f"load average {min(results.load_averages):.1f} to {max(results.load_averages):.1f}; "
                f"processors {psutil.cpu_percent():.0f}% busy in this episode",
                flush=True,
            )
    sys.exit(1 if results.lost_input_count or results.stale_screenshot_count else 0)


if __name__ == "__main__":
    main()
