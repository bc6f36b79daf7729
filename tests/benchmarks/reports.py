"""`rea report` with an empty and a full cache, and a large report in Chromium."""

import io
import os
import shutil
import sys
import time
from pathlib import Path

from many_tasks import small_task
from measuring import REA, Job, WrongAnswer
from PIL import Image

ROOT = Path(__file__).parents[2]
EXAMPLE_NAMES = ("add-milk", "calc-sort-league", "impress-rearrange", "writer-docx-fee-and-delete")
TASK_COUNT = int(os.environ.get("REA_REPORT_TASKS", "1000"))
STEP_COUNT = 12
# With one screenshot of its own for each of 10,000 trials, the page reaches its limit for screens.
SCREENSHOT_BYTES = 12_000
# The text that each of a task's ten trials leaves, given the requested line.
TRIAL_TEXTS = (*["call Ada\n{}\n"] * 5, "call Ada\n", "call Ada\n", "{}\n", "call Ada\n{}!\n", "call Bob\n{}\n")


def compare_reports(bench, directory):
    """Run `rea report` twice in `directory`, starting with an empty cache."""
    bench.environment["REA_CACHE_DIR"] = str(directory / "cache")
    bench.run(Job("compile", [REA, "report", "--help"]))
    jobs = [
        Job(label, [REA, "report"], lambda output: "Wrote" in output, folder=directory) for label in ("first", "second")
    ]
    first, second = bench.compare(*jobs, repeats=1)
    del bench.environment["REA_CACHE_DIR"]
    bench.at_most("the second report against the first", second, first, cpu=0.2)
    print(f"  the page has {(directory / 'rea-report.html').stat().st_size / 2**20:.1f} MiB")


def measure_examples(bench):
    """Four example tasks, with their attempts as trials."""
    sys.path.insert(0, str(ROOT))
    from tests.trials.leaving import leave

    directory = bench.folder / "report"
    for name in EXAMPLE_NAMES:
        example = ROOT / "example_tasks" / name
        capture = shutil.copytree(example, directory / name, ignore=shutil.ignore_patterns("right", "wrong"))
        leave(capture, *example.glob("right/*"), *example.glob("wrong/*"), results=directory / "rea-trials")
    compare_reports(bench, directory)


def write_trials(directory):
    sys.path.insert(0, str(ROOT))
    from tests.trials.leaving import home_with, leave
    from tests.trials.support import serialize_action_log

    Image.new("RGB", (1280, 800), "teal").save(screenshot := io.BytesIO(), "WEBP", lossless=True)
    fields = {"seconds": 1, "tool": "computer_click", "answer": "", "failed": False, "point": [5, 5], "screen": 0}
    for number in range(TASK_COUNT):
        small_task(capture := directory / f"tasks/task-{number}", number)
        for trial, text in enumerate(TRIAL_TEXTS):
            files = {"Documents/todo.txt": text.format(f"buy {number} eggs"), "Documents/todo.txt~": str(trial)}
            actions = [fields | {"step": step, "arguments": {"x": step, "y": number}} for step in range(STEP_COUNT)]
            log = serialize_action_log(actions, [screenshot.getvalue() + os.urandom(SCREENSHOT_BYTES)])
            leave(capture, home_with(directory / "home", files), results=directory / "rea-trials", action_log=log)


def measure_page(file):
    """Print the wall time of each thing that a reader does with the page `file`, until the next frame."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.set_default_timeout(300_000)
        # The start of the renderer and the loading of fonts are not the page's cost.
        page.set_content("<p style='font-family: system-ui'>a <code>b</code>")
        page.screenshot()
        actions = {
            "show the overview": lambda: (
                page.goto(file.as_uri(), wait_until="commit"),
                page.wait_for_selector(".scripted"),
            ),
            "load the screens": page.wait_for_load_state,
            "sort": lambda: page.locator("#tasks th button").first.dispatch_event("click"),
            "filter": lambda: page.fill("#filter", f"task-{TASK_COUNT - 1}"),
            "open a task": lambda: (
                page.click("#tasks tr:not([hidden]) td > a"),
                page.wait_for_selector(".current .group"),
            ),
        }
        for label, action in actions.items():
            start = time.perf_counter()
            action()
            page.evaluate("new Promise(requestAnimationFrame)")
            print(f"  {label:<42}{time.perf_counter() - start:8.3f} s")
        if page.locator(".current .run").count() != len(TRIAL_TEXTS):
            raise WrongAnswer(f"the last task of {file} does not show {len(TRIAL_TEXTS)} trials")


def measure_large(bench):
    """1,000 text tasks with 10,000 trials, each with 12 steps and a screenshot. REA_REPORT_TASKS sets another count."""
    directory = bench.folder / "report-large"
    write_trials(directory)
    compare_reports(bench, directory)
    measure_page(directory / "rea-report.html")
