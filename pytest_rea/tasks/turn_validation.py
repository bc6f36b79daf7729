"""The rules that a task's turns must meet, given its capture."""

import re
from collections.abc import Iterator, Sequence

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.responses import read_expected_response
from pytest_rea.tasks.grades import Grade
from pytest_rea.tasks.task import Problem, Task

# The recorder gives this name to the checkpoint at the end of a turn.
TURN_CHECKPOINT_PATTERN = re.compile(r"turn-\d+")


def list_intermediate_checkpoints(capture: Capture) -> list[str]:
    """Return the names of the checkpoints between the seed and the end of `capture`, in order."""
    return [name for name, _ in capture.recording.checkpoints[capture.seed_index + 1 : capture.end_index]]


def list_turn_checkpoints(capture: Capture) -> list[str]:
    """Return the checkpoints of `capture` that are named as the end of a turn."""
    return list(filter(TURN_CHECKPOINT_PATTERN.fullmatch, list_intermediate_checkpoints(capture)))


def find_checkpoint_problems(task: Task, capture: Capture) -> Iterator[Problem]:
    """Yield a problem unless the follow-ups of `task` name checkpoints between the seed and the end, in order."""
    available_names = list_intermediate_checkpoints(capture)
    names = task.turn_checkpoints
    if names != [name for name in available_names if name in names]:
        yield Problem(
            "follow_ups",
            f"follow_ups name the checkpoints {', '.join(names)}; each must lie between the seed and the end, once and "
            f"in order, and the capture has {', '.join(available_names) or 'none'} there",
        )


def find_turn_problems(start_grade: Grade, turn_captures: Sequence[Capture]) -> Iterator[Problem]:
    """Yield the problems of a task's turns. `start_grade` has each check's verdict at the start of its turn."""
    task = start_grade.task
    for index, check in enumerate(task.checks):
        if check.get("turn", 1) > task.turn_count:
            cause = f"turn is {check['turn']}, but the last turn is {task.turn_count}"
            yield Problem(index, f"{cause}; only the follow_ups that have a checkpoint count")
    has_infeasible_check = any(check.get("status") == "infeasible" for check in task.checks)
    if has_infeasible_check and len(task.list_prompts_by_turn()[-1]) > 1:
        cause = "the last turn is infeasible and has after_steps, so a fail before the interruption would pass it"
        yield Problem("follow_ups", f"{cause}; replace after_steps with a checkpoint")
    for turn, capture in enumerate(turn_captures, 1):
        if all(start_grade.verdicts[check["id"]].passed for check in task.select_turn(turn).checks):
            cause = f"no check of turn {turn} fails at the checkpoint {capture.seed_checkpoint}, where it starts"
            yield Problem("follow_ups", f'{cause}, so an idle agent would pass it; add one with "turn": {turn}')
        response = read_expected_response(capture)
        if response and response.status == "infeasible" and turn < task.turn_count:
            yield Problem("follow_ups", f"turn {turn} is infeasible, but fail ends the episode; make it the last turn")
