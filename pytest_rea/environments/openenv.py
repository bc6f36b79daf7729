"""A directory of tasks as an OpenEnv server. Each session has a desktop of its own."""

# OpenEnv ships no types.
# mypy: allow-subclassing-any

import base64
import random
import uuid
from functools import partial
from pathlib import Path
from typing import Any

from pytest_rea.environments.desktop_tool import build_tool_definition
from pytest_rea.environments.rollout_options import RolloutOptions, parse_options
from pytest_rea.environments.rollouts import Rollout, StepResult, require_extra
from pytest_rea.environments.seeds import validate_seed
from pytest_rea.environments.task_listing import ListedTask, list_tasks
from pytest_rea.errors import ReaError

with require_extra("openenv"):
    from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


def create_action_class(options: RolloutOptions) -> Any:
    """Return the `Action` class whose JSON Schema describes the action format of `options`."""
    description, parameters = build_tool_definition(options.action_format, options.screen_size)

    class DesktopAction(Action):
        # The rollout checks a step's fields, so that a bad one is answered and counted like any other.
        model_config = {"extra": "allow", "json_schema_extra": parameters | {"description": description}}  # noqa: RUF012

    return DesktopAction


class DesktopObservation(Observation):
    """What a client receives from `reset` and `step`.

    Attributes:
        prompt: The request of the current turn.
        screenshot: A PNG, in base64.
        message: The outcome of the step, for the model to read.
        accessibility_tree: The visible elements, if that option is set.
        variant: The id of the episode's variant, or None for the recorded task.
    """

    prompt: str
    screenshot: str
    message: str
    accessibility_tree: str | None = None
    variant: str | None = None


class DesktopEnvironment(Environment[Action, DesktopObservation, State]):
    """One session of the server, with a desktop of its own."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, tasks: list[ListedTask], options: RolloutOptions) -> None:
        super().__init__()
        self.captures = {task.id: task.capture for task in tasks}
        self.options = options
        self.rollout: Rollout | None = None
        self.episode_id: str | None = None

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, task: str | None = None, **_: Any
    ) -> DesktopObservation:
        """Start a new episode.

        Args:
            seed: Selects the variant as in `Environment.reset`, and also the task if `task` is None.
            episode_id: The id that `state` reports. The default is a new UUID.
            task: The name of a recorded task. With neither it nor `seed`, the task and its variant are random.

        Raises:
            ReaError: `seed` is invalid, no task has that name, or the application did not start.
        """
        seed = validate_seed(seed)
        if task is None and seed is None:
            seed = random.getrandbits(63)
        name = random.Random(seed).choice(list(self.captures)) if task is None else task
        if name not in self.captures:
            raise ReaError(f"no task is named {name!r}; there are {', '.join(list(self.captures)[:20])}")
        # The same task keeps its rollout, which may have prefetched the next episode.
        if self.rollout is None or self.rollout.capture != self.captures[name]:
            self.close()
            self.rollout = Rollout(self.captures[name], self.options)
        self.episode_id = episode_id or str(uuid.uuid4())
        return build_observation(StepResult(self.rollout.reset(seed), "The application is open."))

    def step(self, action: Action, timeout_s: float | None = None, **_: Any) -> DesktopObservation:
        """Perform `action`. The observation that ends the episode has the reward, which is None after a crash."""
        if (rollout := self.rollout) is None:
            raise ReaError("no episode has begun; call reset() first, in the same WebSocket session")
        was_over = rollout.is_over
        answer = rollout.step(action.model_dump(exclude={"metadata"}))
        if was_over or not rollout.is_over:
            return build_observation(answer, done=was_over, reward=0.0)
        grade = rollout.environment.grade()
        if grade.crash:
            return build_observation(answer, done=True, reward=None, metadata={"crash": grade.crash})
        changes = {"passed": grade.passed, "score": grade.score, "out_of_steps": rollout.out_of_steps}
        return build_observation(answer, done=True, reward=rollout.reward(grade), metadata=changes)

    @property
    def state(self) -> State:
        return State(episode_id=self.episode_id, step_count=self.rollout.steps if self.rollout else 0)

    def close(self) -> None:
        if self.rollout:
            self.rollout.environment.close()
            self.rollout = None


def build_observation(answer: StepResult, **outcome: Any) -> DesktopObservation:
    return DesktopObservation(
        prompt=answer.observation.prompt,
        screenshot=base64.b64encode(answer.observation.screenshot).decode(),
        message=answer.message,
        accessibility_tree=answer.observation.accessibility_tree,
        variant=answer.observation.variant,
        **outcome,
    )


def create_app(folder: str | Path, *, select: str | None = None, sessions: int = 8, **options: Any) -> Any:
    """Create the web application that serves a directory of tasks.

    Args:
        folder: A capture, or a directory of captures.
        select: An expression that each family must match, as for `rea list --select`.
        sessions: The maximum number of concurrent episodes.
        options: The fields of `RolloutOptions`.

    Returns:
        The FastAPI application, for uvicorn.

    Raises:
        ReaError: An option is invalid, a task cannot be read, or its variants are stale.
    """
    parsed_options = parse_options(**options)
    tasks = list_tasks(folder, select, include_variants=False)
    environment = partial(DesktopEnvironment, tasks, parsed_options)
    action_class = create_action_class(parsed_options)
    return create_fastapi_app(environment, action_class, DesktopObservation, max_concurrent_envs=sessions)
