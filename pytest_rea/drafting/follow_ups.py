"""Pairs the prompts of a task's later turns with the checkpoints of its capture."""

from collections.abc import Sequence
from itertools import zip_longest

from pytest_rea.captures.capture import Capture
from pytest_rea.captures.discovery import NEAR_MISS_PREFIX
from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.errors import ReaError
from pytest_rea.tasks.turn_validation import list_intermediate_checkpoints, list_turn_checkpoints


def assign_checkpoints(capture: Capture, prompts: Sequence[str], after_steps: Sequence[int] = ()) -> list[FollowUp]:
    """Pair each of the follow-up `prompts` with the checkpoint at which it starts.

    A prompt whose entry in `after_steps` is present and not 0 interrupts instead, and has no checkpoint.

    Raises:
        ReaError: `capture` has another number of turns, or `after_steps` is longer than `prompts`.
    """
    if len(after_steps) > len(prompts):
        raise ReaError(f"each --after-steps needs a --follow-up, but there are {len(after_steps)} and {len(prompts)}")
    checkpoint_count = len(prompts) - sum(map(bool, after_steps))
    names = list_turn_checkpoints(capture)
    if checkpoint_count and not names:
        names = [name for name in list_intermediate_checkpoints(capture) if not name.startswith(NEAR_MISS_PREFIX)]
    if len(names) != checkpoint_count:
        raise ReaError(
            f"{capture.directory}: give one --follow-up for each checkpoint between the seed and the end; the capture "
            f"has {', '.join(names) or 'none'}, and the number of follow-ups is {checkpoint_count}"
            + (", not counting those with --after-steps, which are recorded without done" if any(after_steps) else "")
        )
    return [
        FollowUp(None, prompt, step_count) if step_count else FollowUp(names.pop(0), prompt)
        for prompt, step_count in zip_longest(prompts, after_steps)
    ]
