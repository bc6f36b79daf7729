"""Draft each case from its recording and its prompt alone, then grade its labelled attempts with that draft.

Usage: python -m tests.recordings.score [--bare] [--portable] [--with-right] [--why] [--decisions] [FOLDER...]
The default is every set.
"""

import argparse
import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from pytest_rea import Case, Refused, draft, open_case
from pytest_rea.captures.capture import attempts_in
from pytest_rea.tasks.task import parse_task
from tests.examples import LARGE_EXAMPLES

ROOT = Path(__file__).resolve().parents[2]
RECORDINGS = ROOT / "tests/data/recordings"
SETS = [ROOT / "example_tasks", *sorted(path for path in RECORDINGS.iterdir() if path.is_dir())]


def list_cases(directory):
    if (directory / "capture.json").exists():
        return [directory]
    # The attempts of add-milk were made to suit its task, so it is no measure of drafting.
    cases = [path.parent for path in sorted(directory.glob("*/capture.json")) if path.parent.name != "add-milk"]
    # `recording_alone` keeps neither further turns nor a second run, which a draft of these would need.
    cases = [case for case in cases if not (case / "turn-1").exists() and not (case / "replayed").exists()]
    # A large example counts in the set that links to it.
    return [case for case in cases if case not in LARGE_EXAMPLES]


# All the sets take minutes, so the tests take them all only on request, as CI makes.
TESTED_SETS = SETS if os.environ.get("REA_ALL_RECORDINGS") else [RECORDINGS / "small"]
CASES = [case for folder in TESTED_SETS for case in list_cases(folder)]


def get_case_name(directory):
    return f"{directory.parent.name}/{directory.name}"


def load_prompt(directory):
    file = next(directory / name for name in ("task.json", "case.json") if (directory / name).exists())
    return json.loads(file.read_bytes())["prompt"]


def find_resave(directory):
    """A case without resaved/ lends the attempt that saved the seed with no edit."""
    return next((directory / name for name in ("resaved", "wrong/resave") if (directory / name).is_dir()), None)


@contextmanager
def recording_alone(folder, bare=False, with_right=False):
    """The case without its attempts, which a draft would learn from."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(folder / "capture.json", scratch)
        for checkpoint in ("seed", "end"):
            Path(scratch, checkpoint).symlink_to((folder / checkpoint).resolve())
        if find_resave(folder) and not bare:
            Path(scratch, "resaved").symlink_to(find_resave(folder).resolve())
        if with_right and (folder / "right").is_dir():
            shutil.copytree(folder / "right", Path(scratch, "right"), symlinks=True)
        yield open_case(scratch)


def with_task(case, fields):
    return Case(case.capture, case.settings, parse_task(fields)[0])


def print_decisions(directory, choices):
    print(f"{directory.name}: {load_prompt(directory)}")
    for decision, option, source in choices:
        print(f"    {decision.id} = {option.id} ({source}) of {' | '.join(each.id for each in decision.options)}")
        print(f"        {decision.question}")


def find_misgraded_attempts(directory, bare=False, portable=False, with_right=False, shows_decisions=False):
    """Why each misgraded attempt is. A case with no valid draft gets none right."""
    attempts = {f"{attempt.label}/{attempt.name}": attempt for attempt in attempts_in(directory)}
    with recording_alone(directory, bare, with_right) as case:
        try:
            drafted = draft(case, "edit", load_prompt(directory), portable=portable)
            if shows_decisions:
                print_decisions(directory, drafted.choices)
            case = with_task(case, drafted.task)
            problems = case.validate().explain()
        except Refused as refusal:
            problems = str(refusal)
        reasons = {name: problems or case.misgrading(attempt) for name, attempt in attempts.items()}
    return {name: reason for name, reason in reasons.items() if reason}


def report(directory, options):
    totals, missed, separated = {"right": 0, "wrong": 0}, {"right": 0, "wrong": 0}, 0
    for case in list_cases(directory):
        reasons = find_misgraded_attempts(case, options.bare, options.portable, options.with_right, options.decisions)
        separated += not reasons
        for attempt in attempts_in(case):
            totals[attempt.label] += 1
            missed[attempt.label] += f"{attempt.label}/{attempt.name}" in reasons
        if reasons:
            print(f"  {case.name}: misgraded {', '.join(reasons)}")
        if reasons and options.why:
            print("\n".join(dict.fromkeys(reasons.values())))
    right, wrong = (f"{totals[label] - missed[label]}/{totals[label]}" for label in totals)
    print(f"{directory.name}: right pass {right}, wrong fail {wrong}, cases {separated}/{len(list_cases(directory))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=SETS, help="sets of cases, or single cases")
    parser.add_argument("--bare", action="store_true", help="draft without the re-save")
    parser.add_argument("--portable", action="store_true", help="score the portable draft")
    parser.add_argument("--with-right", action="store_true", help="draft with the right attempts as evidence")
    parser.add_argument("--decisions", action="store_true", help="print each draft's decisions")
    parser.add_argument("--why", action="store_true", help="explain each wrong verdict")
    arguments = parser.parse_args()
    for each in arguments.folders:
        report(each, arguments)
