"""The responses of a recording: where they belong in its solution, and which checkpoints they end."""

from collections.abc import Sequence

from pytest_rea.desktop.conversation import serialize_response
from pytest_rea.desktop.recording.input.events import Event
from pytest_rea.desktop.recording.input.steps import convert_to_steps
from pytest_rea.desktop.solution import RESPONSE_ACTIONS, Solution, Step, parse_step
from pytest_rea.errors import ReaError
from pytest_rea.grading.evidence_paths import RESPONSE_FILE


def build_response_step(answer: str | None, is_infeasible: bool = False) -> Step:
    """Return the `fail` step if `is_infeasible`, and otherwise `done`. Raises `ReaError` if `answer` is too long."""
    return parse_step({"action": "fail" if is_infeasible else "done"} | ({"answer": answer} if answer else {}))


def build_response_files(step: Step | None) -> dict[str, bytes]:
    """Return what the response `step` adds to a checkpoint. A `done` without an answer adds nothing."""
    if step is None or step == Step("done", {}):
        return {}
    return {RESPONSE_FILE: serialize_response(step)}


def split_final_response(solution: Solution, response: Step | None) -> tuple[Solution, Step | None]:
    """Return `solution` with exactly one final response if it or `response` provides one, and that response.

    Raises:
        ReaError: `solution` has steps after a `fail`.
    """
    steps = list(solution)
    if steps and steps[-1].action in RESPONSE_ACTIONS:
        last_step = steps.pop()
        response = response or last_step
    if any(step.action == "fail" for step in steps):
        raise ReaError("the solution has steps after fail, which ends an episode; make it the last step")
    return Solution([*steps, *filter(None, [response])], solution.maximized, solution.screen_size), response


def convert_turns_to_steps(
    events: Sequence[Event], responses: Sequence[tuple[int, Step]], keeps_pauses: bool = False
) -> list[Step]:
    """Return `convert_to_steps` of `events`, with each of `responses` before the event that has its index."""
    steps = []
    start_index = 0
    for end_index, response in responses:
        steps += [*convert_to_steps(events[start_index:end_index], keeps_pauses), response]
        start_index = end_index
    return steps + convert_to_steps(events[start_index:], keeps_pauses)
