"""The pinned draft, verdicts and scores of each recording, stored as text under tests/data/pinned/.

Usage: python -m tests.recordings.pins [DIRECTORY...]     Rewrites the pins. The default is every set.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pytest_rea import draft, open_case
from pytest_rea.captures.capture import attempts_in
from tests.recordings.score import ROOT, SETS, get_case_name, list_cases, load_prompt, recording_alone, with_task

PINNED = ROOT / "tests/data/pinned"


def get_pin_file(directory):
    return PINNED / f"{get_case_name(directory)}.txt"


def format_verdicts(case, directory):
    """Return one line for each attempt under `directory`: its verdict, its score and the checks that it fails."""
    lines = []
    for attempt in attempts_in(directory):
        grade = case.grade(attempt.home)
        failed_ids = [check_id for check_id, verdict in grade.verdicts.items() if not verdict.passed]
        outcome = "passed" if grade.passed else "failed"
        lines.append(" ".join([f"{attempt.label}/{attempt.name}", outcome, f"{grade.score:.3f}", *failed_ids]))
    return lines


def format_pin(directory):
    """Return the checks drafted for the recording in `directory`, and the verdicts of the draft and of task.json."""
    with recording_alone(directory) as case:
        task = draft(case, "edit", load_prompt(directory)).task
        drafted_case = with_task(case, task)
        assert drafted_case.validate().problems == []
        lines = ["# Drafted checks"]
        lines += [json.dumps(check, ensure_ascii=False) for check in task["checks"]]
        lines += ["# Verdicts of the draft", *format_verdicts(drafted_case, directory)]
    if (directory / "task.json").exists():
        lines += ["# Verdicts of task.json", *format_verdicts(open_case(directory), directory)]
    return "\n".join(lines) + "\n"


def list_pinned_misgradings(directory):
    """Return the attempts whose pinned verdict by the draft contradicts their label."""
    text = get_pin_file(directory).read_text(encoding="utf-8")
    rows = [line.split() for line in text.partition("# Verdicts of the draft\n")[2].partition("# ")[0].splitlines()]
    return [name for name, outcome, *_ in rows if name.startswith("right/") != (outcome == "passed")]


def write_pin(directory):
    file = get_pin_file(directory)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(format_pin(directory), encoding="utf-8")


if __name__ == "__main__":
    directories = [Path(argument).absolute() for argument in sys.argv[1:]] or SETS
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_pin, [case for directory in directories for case in list_cases(directory)]))
