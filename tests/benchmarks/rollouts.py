"""What one rollout costs through `rea trials`, under `rea_host`: wall time, and every process's CPU time and memory."""

import argparse
import ctypes
import json
import os
import resource
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from measuring import REA, WrongAnswer

from pytest_rea.trials.scripted_model import Call, Say, ScriptedModel

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
TASKS = {"mousepad": "add-milk", "calc": "calc-xlsx-change-text"}
IDLE = {"format": "pytest-rea.solution/1", "steps": [{"action": "wait", "ms": 0}]}
STEPS, THINKING_SECONDS = 20, 3
PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float


@contextmanager
def idle_agent():
    """Three trials of an agent that does nothing."""
    yield ["--agent=scripted"], {}, 3


@contextmanager
def working_agent():
    """One trial of Pi, whose model thinks for 3 s before each of 20 key presses, and looks after each."""

    def think(_request):
        time.sleep(THINKING_SECONDS)

    keys = ["ArrowDown", "ArrowUp"] * (STEPS // 2)
    calls = [Call("computer_key", {"keys": [key], "screenshot": True}, expect=think) for key in keys]
    model = ScriptedModel([*calls, Say("Done.")])
    yield ["--agent=pi", "--model=scripted"], model.environment, 1
    if problems := model.close():
        raise WrongAnswer(problems[0])


AGENTS = {"idle": idle_agent, "working": working_agent}


def memory_in_use():
    """In MiB, with shared pages counted once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def children_cpu():
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(rea, task, agent, offline):
    with tempfile.TemporaryDirectory() as scratch, agent() as (options, variables, trials):
        capture = shutil.copytree(EXAMPLES / task, Path(scratch, task))
        (capture / "solution.json").write_text(json.dumps(IDLE))
        command = [rea, "trials", task, *options, f"--trials={trials}", "--sandbox=rea_host", "--retries=0"]
        cpu_before, began, peak = children_cpu(), time.perf_counter(), 0
        with Path(scratch, "output").open("w") as output:
            process = subprocess.Popen(command, cwd=scratch, env=offline | variables, stdout=output, stderr=output)
            while process.poll() is None:
                peak = max(peak, memory_in_use())
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
        wall = time.perf_counter() - began
        if f"0 of {trials} passed" not in (printed := Path(scratch, "output").read_text()):
            raise WrongAnswer(printed)
        return Cost(wall / trials, (children_cpu() - cpu_before) / trials, peak)


def main():
    rows = [f"{agent}-{application}" for agent in AGENTS for application in TASKS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", metavar="ROW", nargs="*", help=f"default: all of {', '.join(rows)}")
    parser.add_argument("--against", metavar="REA", help="another version's `rea`, which takes turns with this one")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.rows) - set(rows):
        parser.error(f"no row is called {unknown.pop()}")
    programs = {"this version": REA} | ({"the other": options.against} if options.against else {})
    # A process whose parent ends first becomes ours, so that its CPU time is counted too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        offline = os.environ | dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), proxy)
        offline |= dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        for row in options.rows or rows:
            agent, application = row.split("-")
            rounds = [
                [measure(rea, TASKS[application], AGENTS[agent], offline) for rea in programs.values()]
                for _ in range(options.repeats)
            ]
            print(f"{row}: {AGENTS[agent].__doc__} (load {os.getloadavg()[0]:.1f})")
            for name, costs in zip(programs, zip(*rounds, strict=True), strict=True):
                cost = Cost(*map(statistics.median, zip(*costs, strict=True)))
                print(f"  {name:<14}{cost.wall:7.1f} s {cost.cpu:7.1f} s CPU {cost.memory:6.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
