"""Audit recorded cases without their attempts, and compare the result with what the attempts say of each task.

Usage: python -m tests.audit.score KIND... [--why] [--set FOLDER]...     The default sets are work and small.

Sound tasks grade every attempt as labelled, and the audit should pass them:
    drafts      today's draft, with no answer
    answered    the draft with the options that its right attempts select, and every decision answered
Weak tasks pass a wrong attempt, and the audit should fail them:
    released    the first release's draft
    portable    the portable draft
    weakened    today's draft without one of its checks, for each check in turn
"""

import argparse
import json
from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pytest_rea import Refused, draft
from pytest_rea.audit.grader import MutationGrader
from pytest_rea.audit.permissions import Decisions
from pytest_rea.audit.run import examine
from pytest_rea.captures.capture import attempts_in
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from pytest_rea.fixes.answers import draft_decisions
from pytest_rea.grading.host_names import Host
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.task import is_guard
from tests.recordings.score import RECORDINGS, get_case_name, list_cases, load_prompt, recording_alone, with_task

SETS = [RECORDINGS / "work", RECORDINGS / "small"]
SOUND_KINDS, WEAK_KINDS = ("drafts", "answered"), ("released", "portable", "weakened")


def list_faults(case, decisions=None):
    findings = examine(MutationGrader(case, 0, draft_decisions(case) if decisions is None else decisions))
    return [f"{finding.family}: {finding.sentence}" for finding in findings.wrong]


class TaskSource:
    """Builds the tasks of each kind for one recorded case. Each method yields a task's fields with its decisions."""

    def __init__(self, directory, case):
        self.folder, self.case, self.prompt = directory, case, load_prompt(directory)
        self.homes = {each: FileViews(case.capture.open_attempt(each), case.limits) for each in attempts_in(directory)}

    @cached_property
    def drafted(self):
        with suppress(Refused):
            return draft(self.case, "edit", self.prompt)
        return None

    @property
    def decisions(self):
        return Decisions(self.drafted.choices, self.drafted.task["checks"]) if self.drafted else Decisions()

    def build_case(self, fields):
        case = with_task(self.case, fields)
        case.take_over_views(self.case)
        return case

    def list_misgraded(self, case):
        grades = {each: case.grade_state(home, Host(str(each.home.resolve()))) for each, home in self.homes.items()}
        return [attempt for attempt, grade in grades.items() if grade.passed != attempt.is_right]

    def iterate_drafts(self):
        if self.drafted:
            yield self.drafted.task, self.decisions

    def iterate_answered(self):
        if not self.drafted:
            return
        choices = self.drafted.choices
        if self.list_misgraded(self.build_case(self.drafted.task)):
            with recording_alone(self.folder, with_right=True) as case:
                choices = draft(case, "edit", self.prompt).choices
        answers = {choice.decision.id: Answer(choice.option.id, "agent") for choice in choices}
        drafted, _ = draft_with_account(self.case, "edit", self.prompt, portable=False, answers=answers)
        yield drafted.task, Decisions(drafted.choices, drafted.task["checks"])

    def iterate_released(self):
        # A case that is also an example keeps that task outside the example's folder.
        directory = self.folder
        file = (
            directory.with_suffix(".released-task.json") if directory.is_symlink() else directory / "released-task.json"
        )
        if file.exists():
            yield json.loads(file.read_bytes()), self.decisions._replace(is_handwritten=True)

    def iterate_portable(self):
        with suppress(Refused):
            yield (
                draft(self.case, "edit", self.prompt, portable=True).task,
                self.decisions._replace(is_handwritten=True),
            )

    def iterate_weakened(self):
        checks = self.drafted.task["checks"] if self.drafted else []
        if checks and all(attempt.is_right for attempt in self.list_misgraded(self.build_case(self.drafted.task))):
            for removed in checks:
                remaining = [check for check in checks if check is not removed]
                if not all(map(is_guard, remaining)):
                    yield self.drafted.task | {"checks": remaining}, self.decisions

    def audit_tasks(self, kind):
        """Yield the faults of each task of `kind` that the attempts show to be sound, or weak, as that kind is."""
        for fields, decisions in getattr(self, f"iterate_{kind}")():
            case = self.build_case(fields)
            misgraded = self.list_misgraded(case)
            is_weak = any(not attempt.is_right for attempt in misgraded)
            if is_weak if kind in WEAK_KINDS else not misgraded:
                yield list_faults(case, decisions)


def audit_case(directory, kind):
    """Return the faults of each task of `kind` for the case in `folder`."""
    with recording_alone(directory) as case:
        return list(TaskSource(directory, case).audit_tasks(kind))


def report_set(directory, kinds, shows_faults):
    totals, failed = Counter(), Counter()
    for folder in list_cases(directory):
        with recording_alone(folder) as case:
            source = TaskSource(folder, case)
            results = [(kind, faults) for kind in kinds for faults in source.audit_tasks(kind)]
        for kind, faults in results:
            totals[kind] += 1
            failed[kind] += bool(faults)
            if bool(faults) == (kind in SOUND_KINDS):
                print(f"{get_case_name(folder)}, {kind}: {len(faults)} survivors", flush=True)
                print("".join(f"    {fault}\n" for fault in faults if shows_faults), end="")
    for kind in kinds:
        print(f"{directory.name}, {kind}: the audit fails {failed[kind]} of {totals[kind]}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="+", choices=[*SOUND_KINDS, *WEAK_KINDS])
    parser.add_argument("--set", action="append", type=Path, dest="sets", help="a set of cases, or a single case")
    parser.add_argument("--why", action="store_true", help="show the survivors of the sound tasks")
    arguments = parser.parse_args()
    for each in arguments.sets or SETS:
        report_set(each, arguments.kinds, arguments.why)
