"""pytest over many tasks, over heavy ones, and over none."""

import json
import shutil
from functools import cache

from large_files import drafting, xml_capture
from measuring import PYTHON, Job

PYTEST = (PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider")
HEAVY_TASKS = 20
UPDATE_DRAFTS = ("--snapshot-update", "-m", "rea(kind='draft')")
# The items of a task, the second skipped for want of a snapshot, with nothing to do.
EMPTY_ITEMS = """
import pytest


class Empty(pytest.File):
    def collect(self):
        for name in ("task", "draft"):
            yield pytest.Function.from_parent(self, name=name, callobj=lambda: None)


def pytest_collect_file(file_path, parent):
    if file_path.name == "task.json":
        return Empty.from_parent(parent, path=file_path)
"""
WITHOUT_LXML = "import sys\n\ndef test_nothing():\n    assert 'lxml' not in sys.modules\n"


def running(label, folder, summary, *arguments):
    """With no other plugins than ours needs, whatever is installed: they would pad both sides of a ratio."""
    plugins = ["--disable-plugin-autoload", "-p", "xdist.plugin", "-p", "syrupy"]
    plugins += [] if "no:rea" in arguments else ["-p", "rea"]
    command = [*PYTEST, *plugins, *arguments]
    return Job(label, command, lambda output: f"\n{summary} in " in output, folder=folder)


def project(bench, name):
    (folder := bench.folder / name).mkdir()
    (folder / "pytest.ini").write_text("[pytest]\n")
    return folder


def small_task(folder, number):
    line = f"buy {number} eggs"
    for checkpoint, text in (("seed", "call Ada\n"), ("end", f"call Ada\n{line}\n")):
        (folder / checkpoint / "Documents").mkdir(parents=True)
        (folder / checkpoint / "Documents/todo.txt").write_text(text)
    check = {"kind": "lines_present", "file": "Documents/todo.txt", "lines": [line]}
    (folder / "task.json").write_text(json.dumps({"name": folder.name, "prompt": f"Add {line}.", "checks": [check]}))


def small_tasks(bench, name, count):
    folder = project(bench, name)
    for number in range(count):
        small_task(folder / "tasks" / f"task-{number}", number)
    return folder


@cache
def warm_up(bench):
    bench.run(running("warming up", small_tasks(bench, "warm", 1), "2 passed", "--snapshot-update"))


def tasks(bench):
    """1,000 small tasks with no snapshots against as many empty items"""
    warm_up(bench)
    real, empty = small_tasks(bench, "real", 1000), project(bench, "empty")
    (empty / "conftest.py").write_text(EMPTY_ITEMS)
    for number in range(1000):
        (empty / "tasks" / f"task-{number}").mkdir(parents=True)
        (empty / "tasks" / f"task-{number}" / "task.json").write_text("{}")
    floor, cost = bench.compare(
        running("2,000 empty items in 1,000 folders", empty, "2000 passed", "-p", "no:rea"),
        running("1,000 tasks (2,000 items)", real, "1000 passed, 1000 skipped"),
    )
    bench.at_most("tasks", cost, floor, wall=2)


def snapshots(bench):
    """10,000 tasks with snapshots, a path given, against 1,000"""
    warm_up(bench)
    jobs = []
    for count in (1000, 10_000):
        folder = small_tasks(bench, f"snapshots-{count}", count)
        bench.run(running("writing snapshots", folder, f"{count} passed, {count} deselected", *UPDATE_DRAFTS))
        jobs.append(running(f"{count:,} tasks with snapshots", folder, f"{2 * count} passed", "tasks"))
    floor, cost = bench.compare(*jobs, repeats=1)
    bench.at_most("snapshots", cost, floor, wall=12)


def parallel(bench):
    """-n 2 against a serial run, over heavy tasks"""
    warm_up(bench)
    capture, folder = xml_capture(bench), project(bench, "heavy")
    bench.run(drafting(capture))
    for number in range(HEAVY_TASKS):
        shutil.copytree(capture, folder / f"task-{number}")
    summary = f"{HEAVY_TASKS} passed, {HEAVY_TASKS} skipped"
    serial, shared = bench.compare(
        running(f"{HEAVY_TASKS} tasks on the large XML file", folder, summary),
        running("the same with -n 2", folder, summary, "-n", "2"),
        repeats=1,
    )
    gain = serial.wall / shared.wall
    bench.judge("parallel", f"{gain:.2f}x faster (target 1.6x)", gain >= 1.6)


def startup(bench):
    """a run with no tasks, with the plugin against without it"""
    folder = project(bench, "no-tasks")
    (folder / "test_nothing.py").write_text(WITHOUT_LXML)
    # Plugins load as they do for a user: naming one with -p costs a search of its own.
    jobs = [
        Job(label, [*PYTEST, *arguments], lambda output: "\n1 passed in " in output, folder=folder)
        for label, arguments in (("plugin disabled", ["-p", "no:rea"]), ("plugin installed", []))
    ]
    bench.run(jobs[1])
    floor, cost = bench.compare(*jobs, repeats=5 * bench.repeats)
    extra = 1000 * (cost.wall - floor.wall)
    bench.judge("startup", f"{extra:.0f} ms more (target 20 ms), and lxml is not imported", extra <= 20)
