"""A directory of tasks as the Inspect task `pytest_rea/desktop_tasks`."""

# CI checks this module against the real package; elsewhere it may be missing.
# mypy: allow-untyped-decorators

import base64
from typing import Any

from pytest_rea.environments.desktop_tool import TOOL_NAME
from pytest_rea.environments.environment import Observation
from pytest_rea.environments.rollout_options import parse_options
from pytest_rea.environments.rollouts import Rollout, RolloutPool, require_extra
from pytest_rea.environments.task_listing import list_tasks

with require_extra("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser, Content, ContentImage, ContentText
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams
    from inspect_ai.util import LimitExceededError

    from anyio.to_thread import run_sync  # isort: skip  A missing extra is then named by its own package.

# By the id of the sample's run. Inspect's own store takes only what it can write to its log.
ROLLOUTS: dict[str, Rollout] = {}
POOL = RolloutPool()


def build_content(observation: Observation) -> list[Content]:
    """Return the screenshot, and the accessibility tree if there is one."""
    image = ContentImage(image=f"data:image/png;base64,{base64.b64encode(observation.screenshot).decode()}")
    if observation.accessibility_tree is None:
        return [image]
    return [image, ContentText(text=observation.accessibility_tree)]


def build_desktop_tool(rollout: Rollout) -> Tool:
    """Return the tool through which a model acts in `rollout`."""

    async def execute(**kwargs: Any) -> list[Content]:
        if rollout.is_over:
            # Inspect ends the sample here, and scores it.
            raise LimitExceededError(
                "custom", value=rollout.steps, limit=rollout.options.max_steps, message="no more steps"
            )
        answer = await run_sync(rollout.step, kwargs)
        if answer.was_refused:
            raise ToolError(answer.message)
        return [ContentText(text=answer.message), *build_content(answer.observation)]

    description, parameters = rollout.tool
    return ToolDef(execute, TOOL_NAME, description, ToolParams(**parameters), parallel=False).as_tool()


@solver
def open_desktop(**options: Any) -> Solver:
    """Create the solver that starts a sample's episode, and adds its first screen and the `desktop` tool.

    Args:
        options: The fields of `RolloutOptions`.

    Raises:
        ReaError: An option is unknown or invalid.
    """
    parsed_options = parse_options(**options)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        capture = state.metadata["capture"]
        rollout = ROLLOUTS[state.uuid] = POOL.acquire_rollout(capture, parsed_options)
        observation = await run_sync(rollout.reset_to_member, capture)
        state.messages.append(ChatMessageUser(content=build_content(observation)))
        state.tools.append(build_desktop_tool(rollout))
        return state

    return solve


@solver
def generate_turns() -> Solver:
    """Like Inspect's `generate`, but a final message ends the turn as its answer, and gets any further request."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        while True:
            state = await generate(state)
            prompt = await run_sync(ROLLOUTS[state.uuid].submit_reply, state.output.completion)
            if prompt is None:
                return state
            state.messages.append(ChatMessageUser(content=prompt))

    return solve


@scorer(metrics=[mean(), stderr()])
def saved_files() -> Scorer:
    """Create the scorer that grades the episode's files. A crashed episode is an error, and has no score."""

    async def score(state: TaskState, target: Target) -> Score:
        rollout = ROLLOUTS[state.uuid]
        grade = await run_sync(rollout.grade_or_raise)
        changes = {"passed": grade.passed, "score": grade.score, "steps": rollout.steps, "checks": grade.rows()}
        return Score(value=rollout.reward(grade), explanation=grade.explain(), metadata=changes)

    return score


async def close_desktop(state: TaskState) -> None:
    """End the episode that `open_desktop` started for the sample `state`."""
    if rollout := ROLLOUTS.pop(state.uuid, None):
        await run_sync(POOL.release_rollout, rollout)


@task
def desktop_tasks(folder: str, select: str | None = None, **options: Any) -> Task:
    """Create an Inspect task with one sample for each task in a directory, and for each of its variants.

    A solver of your own finds the screen in its messages, and the tool in its tools.

    Args:
        folder: A capture, or a directory of captures.
        select: An expression that each family must match, as for `rea list --select`.
        options: The fields of `RolloutOptions`.

    Returns:
        The task. A sample's metadata has its `capture` directory, its `family`, and its `variant` id or None.

    Raises:
        ReaError: An option is invalid, a task cannot be read, or its variants are stale.
    """
    samples = []
    for listed in list_tasks(folder, select):
        metadata = {"capture": listed.capture, "family": listed.family, "variant": listed.variant}
        samples.append(Sample(listed.prompt, id=listed.id, metadata=metadata))
    return Task(
        dataset=samples,
        setup=open_desktop(**options),
        solver=generate_turns(),
        scorer=saved_files(),
        cleanup=close_desktop,
        # A crashed episode is a sample with an error and no score. It must not abort the other samples.
        fail_on_error=False,
    )
