"""What the adapters share: a step limit, a message in response to each step, and the final reward."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.captures.discovery import get_family_directory
from pytest_rea.desktop.action_formats.builder import parse_json
from pytest_rea.desktop.action_formats.registry import NATIVE_FORMAT
from pytest_rea.desktop.solution import MAX_TEXT
from pytest_rea.environments.desktop_tool import build_tool_definition
from pytest_rea.environments.environment import BadStep, Observation
from pytest_rea.environments.families import get_variant_id
from pytest_rea.environments.rollout_options import RolloutOptions
from pytest_rea.errors import ReaError
from pytest_rea.tasks.grades import Grade

# Each idle rollout holds two desktops: its finished episode, and the prefetched one.
MAX_IDLE_ROLLOUTS = 4


@contextmanager
def require_extra(extra: str, python_version: str | None = None) -> Iterator[None]:
    """Make a failed import name the `extra` that provides it, and the only `python_version` that the extra supports."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"{error.name} is not installed: install pytest-rea with its extra `{extra}`"
        if python_version:
            message += f", which needs Python {python_version}"
        raise ModuleNotFoundError(message, name=error.name) from None


def read_step(step: Any, format_name: str) -> Any:
    """Normalize `step`. A model may send a native step as JSON text, with null in its unused fields."""
    if isinstance(step, str) and format_name == NATIVE_FORMAT:
        try:
            step = parse_json(step)
        except ReaError as error:
            raise BadStep(f"bad step: {error}") from None
    return {name: value for name, value in step.items() if value is not None} if isinstance(step, dict) else step


class StepResult(NamedTuple):
    observation: Observation
    # For the model to read.
    message: str
    was_refused: bool = False


class Rollout:
    """An environment with a step limit. An episode is over once the model is done, or the application has ended."""

    def __init__(self, capture: str | Path, options: RolloutOptions) -> None:
        self.capture = capture
        self.options = options
        self.environment = options.open_environment(capture)
        self.tool = build_tool_definition(options.action_format, self.environment.screen_size)
        self.steps = 0
        self.is_done = False
        self.observation: Observation | None = None

    @property
    def out_of_steps(self) -> bool:
        return self.steps >= self.options.max_steps and not self.is_done

    @property
    def is_over(self) -> bool:
        return self.is_done or self.out_of_steps

    def reset(self, seed: int | None = None, next_seed: int | None = None) -> Observation:
        """Start a new episode. The arguments are those of `Environment.reset`."""
        self.steps, self.is_done, self.observation = 0, False, None
        self.observation = self.environment.reset(seed=seed, next_seed=next_seed)
        return self.observation

    def reset_to_member(self, capture: str) -> Observation:
        """Start a new episode of the task in `capture`, which is this rollout's family or one of its variants."""
        variant_id = get_variant_id(Path(capture))
        return self.reset(self.environment.family.find_seed(variant_id) if variant_id else 0)

    def step(self, step: Any) -> StepResult:
        """Perform `step`. An invalid step counts towards the limit too, so that every rollout terminates."""
        if self.observation is None:
            raise ReaError("no episode has begun; call reset() first")
        if self.is_over:
            return StepResult(self.observation, "The episode is over, and nothing was sent.", was_refused=True)
        self.steps += 1
        turn = self.observation.turn
        try:
            self.observation = self.environment.step(read_step(step, self.options.action_format))
        except BadStep as error:
            return StepResult(self.observation, str(error), was_refused=True)
        if self.observation.crash:
            self.is_done = True
            return StepResult(self.observation, f"The episode crashed: {self.observation.crash}.")
        if self.observation.ending:
            self.is_done = True
            return StepResult(self.observation, f"{self.observation.ending}. What it saved is graded as it stands.")
        if self.observation.turn != turn:
            return StepResult(self.observation, f"The user has a further request:\n\n{self.observation.prompt}")
        if self.observation.pointer_position:
            return StepResult(self.observation, f"The pointer is at {self.observation.pointer_position}.")
        return StepResult(self.observation, f"Step {self.steps} of at most {self.options.max_steps} is taken.")

    def submit_reply(self, text: str) -> str | None:
        """Take a model's reply without a tool call as `done`. Return the next prompt, or None if there is none."""
        if self.observation is None or self.is_over:
            return None
        self.observation = self.environment.step({"action": "done", "answer": text[:MAX_TEXT]})
        self.is_done = self.observation.ending is not None
        return None if self.is_done else self.observation.prompt

    def grade_or_raise(self) -> Grade:
        """Return the grade, or raise `ReaError` if a crash may have caused its failure."""
        grade = self.environment.grade()
        if grade.crash:
            raise ReaError(f"the episode crashed: {grade.crash}")
        return grade

    def reward(self, grade: Grade) -> float:
        """Return the reward for `grade`: NaN if a crash may have caused its failure, so that it is not taken for 0."""
        if grade.crash:
            return math.nan
        return grade.score if self.options.partial_credit else float(grade.passed)


class RolloutPool:
    """Keeps finished rollouts that prefetch, for a harness that opens one per sample. It is thread-safe.

    A later sample of the same family then gets the prefetched episode. Idle desktops end when the process exits.
    """

    def __init__(self) -> None:
        self._idle_rollouts: list[Rollout] = []
        self._lock = threading.Lock()

    def acquire_rollout(self, capture: str, options: RolloutOptions) -> Rollout:
        """Return an idle rollout of the family of `capture` with `options`, or a new one."""
        family = get_family_directory(Path(capture))
        with self._lock:
            for rollout in self._idle_rollouts:
                if (rollout.capture, rollout.options) == (family, options):
                    self._idle_rollouts.remove(rollout)
                    return rollout
        return Rollout(family, options)

    def release_rollout(self, rollout: Rollout) -> None:
        """Close `rollout`, or keep it if it prefetches and close the oldest beyond `MAX_IDLE_ROLLOUTS`."""
        if rollout.options.prefetch:
            with self._lock:
                self._idle_rollouts.append(rollout)
                if len(self._idle_rollouts) <= MAX_IDLE_ROLLOUTS:
                    return
                rollout = self._idle_rollouts.pop(0)
        rollout.environment.close()
