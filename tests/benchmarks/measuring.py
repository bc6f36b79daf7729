"""Running commands side by side, and reporting what each cost."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

PYTHON = sys.executable
REA = str(Path(PYTHON).with_name("rea"))
ROW_COUNT = 50_000
UNITS = {"wall": "wall time", "cpu": "CPU time", "memory": "peak memory"}


class WrongAnswer(Exception):
    pass


class Job(NamedTuple):
    label: str
    command: list
    # Given what the command printed. A quick wrong answer is no figure.
    is_right: Callable[[str], bool] = lambda output: True
    status: int = 0
    folder: Path | None = None
    # Otherwise each run starts with an empty result cache, so that a repeat measures the work again.
    keeps_cache: bool = False


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float
    kernel: float
    output: str


class Bench:
    def __init__(self, folder, repeats, row_count=ROW_COUNT):
        self.folder = folder
        self.repeats = repeats
        self.row_count = row_count
        self.missed = []
        # An installed package has its bytecode, so each command gets a cache that it can write to.
        self.environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
        self.environment["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
        self.environment["REA_CACHE_DIR"] = str(folder / "result-cache")

    def run(self, job):
        if not job.keeps_cache:
            shutil.rmtree(self.folder / "result-cache", ignore_errors=True)
        with tempfile.TemporaryFile("w+") as stream:
            start = time.perf_counter()
            process = subprocess.Popen(
                job.command, cwd=job.folder or self.folder, env=self.environment, stdout=stream, stderr=stream
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            stream.seek(0)
            output = stream.read()
        if process.returncode != job.status or not job.is_right(output):
            raise WrongAnswer(f"{job.label} ended with status {process.returncode} and:\n{output[-3000:]}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, usage.ru_stime, output)

    def compare(self, *jobs, repeats=None):
        """Each job's medians. The jobs take turns, so that a busy moment slows them alike."""
        rounds = [[self.run(job) for job in jobs] for _ in range(repeats or self.repeats)]
        costs = []
        for job, runs in zip(jobs, zip(*rounds, strict=True), strict=True):
            *measures, outputs = zip(*runs, strict=True)
            cost = Cost(*map(statistics.median, measures), outputs[-1])
            times = f"{cost.wall:8.3f} s {cost.cpu:8.3f} s CPU ({cost.kernel:5.2f} in the kernel)"
            print(f"  {job.label:<42}{times} {cost.memory:6.0f} MiB")
            costs.append(cost)
        return costs

    def judge(self, what, figure, holds):
        print(f"  {'ok    ' if holds else 'MISSED'} {what}: {figure}")
        self.missed += [] if holds else [f"{what}: {figure}"]

    def at_most(self, what, cost, floor, **limits):
        """`wall=3` asks for at most three times the floor's wall time."""
        ratios = {unit: getattr(cost, unit) / getattr(floor, unit) for unit in UNITS}
        figure = ", ".join(
            f"{ratio:.2f}x {UNITS[unit]}" + (f" (target {limits[unit]}x)" if unit in limits else "")
            for unit, ratio in ratios.items()
        )
        self.judge(what, figure, all(ratios[unit] <= limit for unit, limit in limits.items()))
