"""What a variant costs beside one replay of its family, and how the rate follows --jobs.

Run `python tests/benchmarks/variants.py`. It needs Mousepad and LibreOffice.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import pytest_rea
from pytest_rea.desktop.replay import replay
from pytest_rea.desktop.solution import FORMAT, load_solution

EXAMPLES = Path(__file__).resolve().parents[2] / "example_tasks"
MAX_RATIO = 1.5
CALC_STEPS = [
    {"action": "key", "keys": ["Control", "Shift", "F5"]},
    {"action": "type", "text": "B4\n"},
    {"action": "type", "text": "Repair bench\n"},
    {"action": "key", "keys": ["Control", "s"]},
    {"action": "wait", "ms": 700},
    {"action": "key", "keys": ["Enter"]},
]
# The recorded values, and a solution if the example needs one.
FAMILIES = {"add-milk": (["buy milk"], None), "calc-xlsx-change-text": (["Jigsaw", "Repair bench"], CALC_STEPS)}


def copy_family(name, directory):
    family = shutil.copytree(EXAMPLES / name, directory / name, ignore=shutil.ignore_patterns("variants", "template"))
    if steps := FAMILIES[name][1]:
        (family / "solution.json").write_text(json.dumps({"format": FORMAT, "steps": steps}))
    return family


def time_generation(family, row_count, job_count):
    """Return the seconds to generate `row_count` variants from nothing, with the family's own analysis."""
    values = FAMILIES[family.name][0]
    rows = [{f"value {index}": value for index, value in enumerate(values)}]
    rows += [{name: f"Other {name[-1]}x{number}" for name in rows[0]} for number in range(row_count)]
    shutil.rmtree(family / "variants", ignore_errors=True)
    start = time.perf_counter()
    results = pytest_rea.generate(family, rows=rows, jobs=job_count)
    seconds = time.perf_counter() - start
    assert all(result.status == "accepted" for result in results), results
    return seconds


def time_replay(family):
    start = time.perf_counter()
    result = replay(pytest_rea.open_case(family), load_solution(family / "solution.json"))
    assert result.passed, result.explain()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int, nargs="*", default=[], help="Also measure the rate with each of these.")
    parser.add_argument("--rows", type=int, default=16, help="The number of rows for --jobs.")
    arguments = parser.parse_args()
    ratios = []
    with tempfile.TemporaryDirectory() as directory:
        for name in FAMILIES:
            family = copy_family(name, Path(directory))
            # The two alternate, so that load slows them alike.
            pairs = [(time_replay(family), time_generation(family, 1, 1)) for _ in range(arguments.repeats)]
            if pairs:
                replay_seconds, variant_seconds = map(statistics.median, zip(*pairs, strict=True))
                ratios.append(variant_seconds / replay_seconds)
                print(f"{name}: replay {replay_seconds:.2f} s, variant {variant_seconds:.2f} s, {ratios[-1]:.2f}x")
            for job_count in arguments.jobs:
                seconds = time_generation(family, arguments.rows, job_count)
                print(f"{name}: --jobs {job_count}: {arguments.rows / seconds * 60:.1f} variants a minute", flush=True)
    raise SystemExit(max(ratios, default=0) > MAX_RATIO)


if __name__ == "__main__":
    main()
