"""Check that each option of each case gives a valid task, and that a prompt in another language is never lax.

Usage: python -m tests.recordings.options DIRECTORY...
"""

import re
import sys
from pathlib import Path

from pytest_rea import Refused, draft
from pytest_rea.captures.capture import attempts_in
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.task import draft_with_account
from tests.recordings.score import list_cases, load_prompt, recording_alone, with_task

FOREIGN_PROMPT = "Tee pyydetty muutos ja tallenna tiedosto."


def list_invalid_options(directory):
    """Yield a message for each offered option whose draft is refused, invalid, or made with another option."""
    prompt = load_prompt(directory)
    with recording_alone(directory) as case:
        drafted, summary = draft_with_account(case, "edit", prompt, portable=False)
        prover = summary.classification.chooser.prover
        for decision, chosen, _ in drafted.choices:
            for option in filter(prover.is_valid, decision.options):
                if option.id == chosen.id:
                    continue
                answers = {decision.id: Answer(option.id, "author")}
                try:
                    answered, _ = draft_with_account(case, "edit", prompt, False, answers=answers)
                    problems = with_task(case, answered.task).validate().explain()
                    used = {choice.decision.id: choice.option.id for choice in answered.choices}
                    if used.get(decision.id) != option.id:
                        problems = f"the draft uses {used.get(decision.id)}"
                except Refused as refusal:
                    problems = str(refusal)
                if problems:
                    yield f"{decision.id}={option.id}: {problems}"


def list_foreign_prompt_faults(directory):
    """Yield a message for each question that a foreign prompt changes, and each wrong attempt that then passes."""
    with recording_alone(directory) as case:
        english_ids = {choice.decision.id for choice in draft(case, "edit", load_prompt(directory)).choices}
        drafted = draft(case, "edit", FOREIGN_PROMPT)
        for decision_id in sorted(english_ids ^ {choice.decision.id for choice in drafted.choices}):
            yield f"{decision_id} is asked for one prompt only"
        case = with_task(case, drafted.task)
        for attempt in attempts_in(directory):
            if not attempt.is_right and case.misgrading(attempt):
                yield f"{attempt.display_name} passes"


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        for case_directory in list_cases(Path(argument)):
            for list_faults in (list_invalid_options, list_foreign_prompt_faults):
                try:
                    faults = list(list_faults(case_directory))
                except Refused as error:
                    faults = [str(error)]
                for fault in faults:
                    print(f"{case_directory.name}: {re.sub(r'\s+', ' ', fault)[:240]}", flush=True)
