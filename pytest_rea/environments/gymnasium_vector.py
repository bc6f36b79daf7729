"""The `VectorEnv` that `gymnasium.make_vec` returns for `pytest_rea/Desktop-v0`."""

# CI checks this module against the real package; elsewhere it may be missing.
# mypy: allow-subclassing-any

import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rea.environments.gymnasium import DesktopEnv
from pytest_rea.environments.rollouts import require_extra
from pytest_rea.environments.seeds import expand_seeds
from pytest_rea.environments.task_listing import expand_sources
from pytest_rea.environments.vector import (
    MAX_CONCURRENT_STARTS,
    assign_captures,
    describe_error,
    run_in_threads,
    validate_steps,
)
from pytest_rea.errors import ReaError

with require_extra("gymnasium"):
    import numpy
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space


class Transition(NamedTuple):
    """What `step` returns for one episode."""

    observation: Any
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class DesktopVectorEnv(VectorEnv[Any, Any, Any]):
    """Runs `num_envs` instances of `DesktopEnv` in parallel. An episode that has ended is reset by the next `step`.

    A crashed episode raises nothing. It is truncated with the reward NaN, and `infos["crash"]` has the cause.

    Args:
        num_envs: The number of episodes.
        capture: A capture or a directory of captures, or a list of those. The episodes take the captures in rotation.
        select: An expression that each capture must match, as for `rea list --select`.
        options: The other arguments of `DesktopEnv`.
    """

    def __init__(
        self, num_envs: int, capture: str | Path | Sequence[str | Path], select: str | None = None, **options: Any
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = num_envs
        sources = [capture] if isinstance(capture, str | Path) else capture
        captures = [path for group in expand_sources(sources, select) for path in group]
        with ExitStack() as stack:
            self.envs = [
                stack.enter_context(DesktopEnv(path, **options)) for path in assign_captures(captures, num_envs)
            ]
            if any(env.observation_space != self.envs[0].observation_space for env in self.envs):
                raise ReaError("the tasks of capture have different screen sizes; pass one as screen_size")
            stack.pop_all()
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        # The latest transition of each episode. It is empty until the first reset.
        self._transitions: list[Transition] = []

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start new episodes in parallel.

        Args:
            seed: A list with the argument of `DesktopEnv.reset` for each episode, or N for N, N + 1 and so on.
            options: With the Boolean array `reset_mask`, only the episodes that it selects are reset.

        Returns:
            The batched screens and infos.
        """
        seeds = expand_seeds(seed, self.num_envs)
        mask = (options or {}).get("reset_mask", [True] * self.num_envs)
        if numpy.shape(mask) != (self.num_envs,):
            raise ReaError(f"reset_mask must have the shape ({self.num_envs},), not {numpy.shape(mask)}")

        def reset_if_selected(index: int) -> Transition:
            if self._transitions and not mask[index]:
                return self._transitions[index]
            return self._reset_episode(index, seeds[index])

        self._transitions = run_in_threads(reset_if_selected, range(self.num_envs), MAX_CONCURRENT_STARTS)
        observations, _, _, _, infos = self._batch_transitions()
        return observations, infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Perform one action in each episode, in parallel.

        Args:
            actions: An action for each episode. An episode that has ended ignores its action, and is reset to a variant
                that its own generator draws.

        Returns:
            The batched screens, rewards, terminations, truncations and infos.
        """
        if not self._transitions:
            raise ReaError("no episode has begun; call reset() first")
        validate_steps(actions, self.num_envs)
        indices = range(self.num_envs)
        self._transitions = run_in_threads(lambda index: self._step_episode(index, actions[index]), indices)
        return self._batch_transitions()

    def close_extras(self, **_: Any) -> None:
        run_in_threads(DesktopEnv.close, self.envs)

    def _reset_episode(self, index: int, seed: int | None) -> Transition:
        try:
            observation, info = self.envs[index].reset(seed=seed)
        except Exception as error:
            black_screen = numpy.zeros(self.single_observation_space.shape or (), numpy.uint8)
            return Transition(black_screen, 0.0, False, False, {"crash": describe_error(error)})
        return Transition(observation, 0.0, False, False, info)

    def _step_episode(self, index: int, action: Any) -> Transition:
        previous = self._transitions[index]
        if previous.terminated or previous.truncated:
            return self._reset_episode(index, None)
        # A reset cannot end an episode, so a failed start ends it in the step that follows.
        crash = previous.info.get("crash")
        if crash is None:
            try:
                return Transition(*self.envs[index].step(action))
            except Exception as error:
                crash = describe_error(error)
        return Transition(previous.observation, math.nan, False, True, {"crash": crash})

    def _batch_transitions(self) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, rewards, terminations, truncations, episode_infos = zip(*self._transitions, strict=True)
        infos: dict[str, Any] = {}
        for index, info in enumerate(episode_infos):
            infos = self._add_info(infos, info, index)
        batch = numpy.stack(observations)
        return batch, numpy.array(rewards), numpy.array(terminations), numpy.array(truncations), infos
