"""What an episode costs in time and memory, and whether many episodes keep their verdicts and leak nothing.

Each row is a ratio with its target. The exit status is 1 if a target is missed.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from episode_costs import count_resources, measure_desktop_mib, measure_memory, measure_own_start, wait_for_prefetch

from pytest_rea import open_case, open_environment, open_vector_environment
from pytest_rea.environments.vector import run_in_threads

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
PEER_RESET_SECONDS = 0.6
PEER_DESKTOP_MIB = 175
MAX_MEMORY_RATIO = 1.05


class Task(NamedTuple):
    example: str
    right_steps: list
    wrong_steps: list


def press(keys):
    return {"action": "key", "keys": keys}


def type_text(text):
    return {"action": "type", "text": text}


TASKS = {
    "Mousepad": Task(
        "add-milk",
        [type_text("buy milk\n"), press("ctrl+s")],
        [type_text("tea\n"), press("ctrl+s")],
    ),
    "Calc": Task(
        "calc-xlsx-change-text",
        [press("ctrl+shift+F5"), type_text("$Inventory.B4\nRepair bench\n"), press("ctrl+s")],
        [press("ctrl+shift+F5"), type_text("$Inventory.B4\nRepair desk\n"), press("ctrl+s")],
    ),
    "Chromium": Task("chromium-bookmarks-bar", [press("ctrl+shift+b")], [press("ctrl+shift+b")] * 2),
}


class Report:
    def __init__(self):
        self.miss_count = 0

    def print_row(self, is_met, text):
        self.miss_count += not is_met
        print(f"  {'ok    ' if is_met else 'MISSED'} {text}", flush=True)

    def print_ratio(self, label, value, reference, unit, target):
        ratio = value / reference
        figures = f"{value:.3g} {unit} / {reference:.3g} {unit}"
        self.print_row(ratio <= target, f"{label:<46}{ratio:6.2f}x (target {target}x)  {figures}")


def time_call(function):
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def benchmark_resets(report, case, round_count, options):
    """Time the three kinds of start in turn, so that a change in the machine's load affects them alike."""
    own_starts, cold_resets, prefetched_resets = [], [], []
    with open_environment(case, **options) as cold, open_environment(case, prefetch=True, **options) as prefetching:
        # Each timed reset then has an episode to end, as in a training loop.
        cold.reset()
        prefetching.reset()
        for _ in range(round_count):
            wait_for_prefetch()
            own_starts.append(measure_own_start(case))
            cold_resets.append(time_call(cold.reset))
            prefetched_resets.append(time_call(prefetching.reset))
    idle_seconds, drawn_seconds = map(statistics.median, zip(*own_starts, strict=True))
    cold_reset, prefetched_reset = map(statistics.median, (cold_resets, prefetched_resets))
    report.print_ratio("reset with prefetch / reset without it", prefetched_reset, cold_reset, "s", 0.1)
    report.print_ratio("reset with prefetch / the fastest peer", prefetched_reset, PEER_RESET_SECONDS, "s", 0.5)
    report.print_ratio("reset without it / own start, to first idle", cold_reset, idle_seconds, "s", 1.25)
    report.print_ratio("reset without it / own start, to final screen", cold_reset, drawn_seconds, "s", 1.25)


def benchmark_memory(report, case, options):
    with open_environment(case, **options) as environment:
        environment.reset()
        desktop_mib = measure_desktop_mib([environment])
    report.print_ratio("memory of the only desktop / the nearest peer", desktop_mib, PEER_DESKTOP_MIB, "MiB", 0.5)


def get_steps(task, is_right):
    return task.right_steps if is_right else task.wrong_steps


def check_verdict(grade, is_right):
    """Return whether `grade` is the expected verdict, and print it if it is not."""
    if grade.crash is None and grade.passed == is_right:
        return True
    print(f"  expected {'a pass' if is_right else 'a failure'}, got {grade!r}\n{grade.explain()}")
    return False


def benchmark_vector(report, tasks, episode_count, options):
    """Run `episode_count` episodes at once. Each task's episodes are right and wrong in turn."""
    labels = [index // len(tasks) % 2 == 0 for index in range(episode_count)]
    scripts = [get_steps(tasks[index % len(tasks)], is_right) for index, is_right in enumerate(labels)]
    with open_vector_environment([EXAMPLES / task.example for task in tasks], episode_count, **options) as vector:
        start_time = time.perf_counter()
        vector.reset()
        reset_seconds = time.perf_counter() - start_time
        for position in range(max(map(len, scripts))):
            vector.step([steps[position] if position < len(steps) else None for steps in scripts])
        right_count = 0
        for result, is_right in zip(vector.grade(), labels, strict=True):
            if result.crash:
                print(f"  episode {result.index} crashed: {result.crash}")
            else:
                right_count += check_verdict(result.grade, is_right)
        timing = f"reset {reset_seconds:.1f} s, {time.perf_counter() - start_time:.1f} s in all"
        report.print_row(right_count == episode_count, f"right verdicts: {right_count} / {episode_count} ({timing})")
        if all(environment._episode for environment in vector.environments):
            desktop_mib = measure_desktop_mib(vector.environments)
            report.print_ratio("memory of each desktop / the nearest peer", desktop_mib, PEER_DESKTOP_MIB, "MiB", 0.5)


def run_sequences(environments, task, episode_count):
    """Share `episode_count` episodes, right and wrong in turn, among `environments`. Return the right verdicts."""

    def run_sequence(index):
        environment, right_count = environments[index], 0
        for position in range(len(range(index, episode_count, len(environments)))):
            is_right = position % 2 == 0
            environment.reset()
            for step in get_steps(task, is_right):
                environment.step(step)
            right_count += check_verdict(environment.grade(), is_right)
        # Resources are counted in the same state each time: just after a reset.
        environment.reset()
        return right_count

    right_count = sum(run_in_threads(run_sequence, range(len(environments))))
    wait_for_prefetch()
    return right_count


def benchmark_sequence(report, task, episode_count, environment_count, options):
    scratch_directory = tempfile.gettempdir()
    initial_counts = count_resources(scratch_directory)
    with open_vector_environment(EXAMPLES / task.example, environment_count, prefetch=True, **options) as vector:
        # Imports and caches reach their final size in the first tenth of the episodes.
        warm_up_count = episode_count // 10
        start_time = time.perf_counter()
        right_count = run_sequences(vector.environments, task, warm_up_count)
        early_counts, early_memory = count_resources(scratch_directory), measure_memory()
        right_count += run_sequences(vector.environments, task, episode_count - warm_up_count)
        late_counts, late_memory = count_resources(scratch_directory), measure_memory()
        seconds = time.perf_counter() - start_time
    closed_counts = count_resources(scratch_directory)
    report.print_row(right_count == episode_count, f"right verdicts: {right_count} / {episode_count} ({seconds:.0f} s)")
    for early, late, target in (early_memory, late_memory, MAX_MEMORY_RATIO), (early_counts, late_counts, 1):
        for name in early:
            report.print_ratio(f"{name}, at the end / after {warm_up_count}", late[name], early[name], "", target)
    leaked = {name: count - initial_counts[name] for name, count in closed_counts.items()}
    report.print_row(max(leaked.values()) <= 0, f"left after close: {leaked}")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--applications", nargs="+", choices=TASKS, default=list(TASKS), help="to measure")
    parser.add_argument("--rounds", type=int, default=3, help="of timing for each application; 0 for none")
    parser.add_argument("--at-once", type=int, default=16, help="episodes of all applications; 0 for none")
    parser.add_argument("--episodes", type=int, default=500, help="in sequence, of the first application; 0 for none")
    parser.add_argument("--environments", type=int, default=4, help="that share those episodes")
    parser.add_argument("--no-sandbox", action="store_true", help="run the episodes without the sandbox")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    options = {"sandbox": None} if arguments.no_sandbox else {}
    tasks = [TASKS[name] for name in arguments.applications]
    report = Report()
    with tempfile.TemporaryDirectory(prefix="rea-") as scratch_directory:
        tempfile.tempdir = scratch_directory
        for name in arguments.applications if arguments.rounds else ():
            print(f"{name}, at a load of {os.getloadavg()[0]:.1f}")
            case = open_case(EXAMPLES / TASKS[name].example)
            benchmark_resets(report, case, arguments.rounds, options)
            benchmark_memory(report, case, options)
        if arguments.at_once:
            print(f"{arguments.at_once} episodes at once of {', '.join(arguments.applications)}")
            benchmark_vector(report, tasks, arguments.at_once, options)
        if arguments.episodes:
            subject = f"{arguments.episodes} episodes of {arguments.applications[0]}"
            print(f"{subject} in sequence, with prefetch, in {arguments.environments} environment(s)")
            benchmark_sequence(report, tasks[0], arguments.episodes, arguments.environments, options)
    sys.exit(1 if report.miss_count else 0)


if __name__ == "__main__":
    main()
