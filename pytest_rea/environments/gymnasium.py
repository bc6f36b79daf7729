"""A task as a Gymnasium environment. Importing this module registers `pytest_rea/Desktop-v0`."""

# CI checks this module against the real package; elsewhere it may be missing.
# mypy: allow-subclassing-any

import copy
import dataclasses
import io
from pathlib import Path
from typing import Any

from PIL import Image

from pytest_rea.desktop.action_formats.registry import ACTION_FORMATS, NATIVE_FORMAT, translate_action
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE, ScreenSize
from pytest_rea.environments.environment import Observation
from pytest_rea.environments.rollout_options import parse_options
from pytest_rea.environments.rollouts import Rollout, read_step, require_extra
from pytest_rea.environments.seeds import validate_seed
from pytest_rea.errors import ReaError

with require_extra("gymnasium"):
    import gymnasium
    import numpy
    from numpy.typing import NDArray

ID = "pytest_rea/Desktop-v0"
Pixels = NDArray[numpy.uint8]


class StepSpace(gymnasium.Space[Any]):
    """The valid actions of one action format on one screen size."""

    def __init__(self, format_name: str = NATIVE_FORMAT, screen_size: ScreenSize = DEFAULT_SCREEN_SIZE) -> None:
        super().__init__()
        self.format_name = format_name
        self.screen_size = screen_size

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: Any) -> bool:
        try:
            action = read_step(x, self.format_name)
            return bool(translate_action(action, self.format_name, self.screen_size, lambda: (0, 0)))
        except ReaError:
            return False

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        """Return a click at a random position on the screen."""
        if self.format_name == NATIVE_FORMAT:
            x, y = self.np_random.integers(self.screen_size)
            return {"action": "click", "x": int(x), "y": int(y)}
        action_format = ACTION_FORMATS[self.format_name]
        return action_format.click_template % tuple(self.np_random.integers(action_format.get_extent(self.screen_size)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, StepSpace):
            return False
        return (self.format_name, self.screen_size) == (other.format_name, other.screen_size)


def build_info(observation: Observation) -> dict[str, Any]:
    info = {"prompt": observation.prompt, "variant": observation.variant}
    if observation.accessibility_tree is not None:
        info["accessibility_tree"] = observation.accessibility_tree
    return info


def decode_screenshot(observation: Observation) -> Pixels:
    return numpy.array(Image.open(io.BytesIO(observation.screenshot)).convert("RGB"))


class DesktopEnv(gymnasium.Env[Pixels, Any]):
    """A task and its variants. The observation is the screen as RGB pixels, and only the last step has a reward.

    Args:
        capture: The task's directory.
        options: The fields of `RolloutOptions`.

    Raises:
        ReaError: An option is invalid, the task cannot be read, or its variants are stale.
    """

    def __init__(self, capture: str | Path, **options: Any) -> None:
        self.rollout = Rollout(capture, parse_options(**options))
        try:
            self._member_count = self.rollout.environment.count_members()
        except ReaError:
            self.close()
            raise
        self._was_reset_with_seed = False
        screen_size = self.rollout.environment.screen_size
        self.observation_space = gymnasium.spaces.Box(0, 255, (screen_size.height, screen_size.width, 3), numpy.uint8)
        self.action_space = StepSpace(self.rollout.options.action_format, screen_size)
        self.spec = dataclasses.replace(gymnasium.spec(ID), kwargs={"capture": capture, **options})

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Pixels, dict[str, Any]]:
        """Start a new episode.

        Args:
            seed: Seeds `np_random`, and selects the variant as in `Environment.reset`. With None, the recorded task or
                one of its variants is drawn from `np_random`.
            options: Not used.

        Returns:
            The screen, and an `info` with the `prompt` and the `variant` id, which is None for the recorded task.
        """
        seed = validate_seed(seed)
        super().reset(seed=seed)
        member_seed = int(self.np_random.integers(self._member_count)) if seed is None else seed
        # Gymnasium's convention is to seed only the first reset, so the next one draws from a generator in this state.
        next_seed: int | None = int(copy.deepcopy(self.np_random).integers(self._member_count))
        if seed is not None and self._was_reset_with_seed:
            next_seed = None
        self._was_reset_with_seed = seed is not None
        observation = self.rollout.reset(member_seed, next_seed)
        return decode_screenshot(observation), build_info(observation)

    def step(self, action: Any) -> tuple[Pixels, float, bool, bool, dict[str, Any]]:
        """Perform one action.

        Args:
            action: An action in the environment's action format. An invalid one is refused, and counts as a step.

        Returns:
            The screen, the reward, `terminated`, `truncated` and `info`. `info` adds `message` and `refused` to that of
            `reset`, and in the last step `passed`, `score` and `explanation`. A crashed episode is truncated with the
            reward NaN, and has the cause in `info["crash"]`.
        """
        rollout = self.rollout
        was_over = rollout.is_over
        answer = rollout.step(action)
        info = build_info(answer.observation) | {"message": answer.message, "refused": answer.was_refused}
        reward = 0.0
        if rollout.is_over and not was_over:
            grade = rollout.environment.grade()
            reward = rollout.reward(grade)
            info |= {"passed": grade.passed, "score": grade.score, "explanation": grade.explain()}
            if grade.crash:
                return decode_screenshot(answer.observation), reward, False, True, info | {"crash": grade.crash}
        return decode_screenshot(answer.observation), reward, rollout.is_done, rollout.out_of_steps, info

    def close(self) -> None:
        """End the episode, and any that was prefetched."""
        self.rollout.environment.close()


# No seed fixes a real application's screen: it may show the time.
gymnasium.register(
    ID,
    entry_point=f"{__name__}:DesktopEnv",
    vector_entry_point="pytest_rea.environments.gymnasium_vector:DesktopVectorEnv",
    nondeterministic=True,
)
