"""A directory of tasks as a verifiers taskset, with the harness that plays it."""

# verifiers ships no types.
# mypy: allow-subclassing-any, allow-untyped-decorators

import asyncio
import base64
from collections.abc import Iterator
from typing import Any

from pytest_rea.environments.desktop_tool import TOOL_NAME
from pytest_rea.environments.environment import Observation
from pytest_rea.environments.rollout_options import MAX_STEPS, OPTION_NAMES, parse_options
from pytest_rea.environments.rollouts import Rollout, RolloutPool, require_extra
from pytest_rea.environments.task_listing import list_tasks

with require_extra("verifiers", python_version="3.14"):
    import verifiers.v1 as vf

    import openai  # isort: skip  A missing extra is then named by its own package.

# verifiers finds the parts of a taskset by these names.
__all__ = ["DesktopEnv", "DesktopHarness", "DesktopTaskset"]

POOL = RolloutPool()


class DesktopData(vf.TaskData):
    """One task or variant.

    Attributes:
        capture: The absolute path of its directory.
        family: The name of the recorded task, which all of its variants share.
        variant: The variant's id, or None for a recorded task.
        options: The fields of `RolloutOptions`.
    """

    capture: str
    family: str | None = None
    variant: str | None = None
    options: dict[str, Any]


class DesktopTask(vf.Task[DesktopData]):
    @vf.reward
    async def saved_files(self, trace: vf.Trace) -> float:
        if "reward" not in trace.info:
            raise RuntimeError("no desktop was graded: it did not start in time, or another harness was chosen")
        return float(trace.info["reward"])


class DesktopConfig(vf.TasksetConfig):
    """The options of `DesktopTaskset`.

    Attributes:
        folder: A capture, or a directory of captures.
        select: An expression that each family must match, as for `rea list --select`.

    The others are the fields of `RolloutOptions`.
    """

    folder: str = "tasks"
    select: str | None = None
    partial_credit: bool = False
    max_steps: int = MAX_STEPS
    sandbox: bool | None = True
    action_format: str | None = None
    # As WIDTHxHEIGHT, or as a pair.
    screen_size: str | tuple[int, int] | None = None
    accessibility_tree: bool = False
    prefetch: bool = False


class DesktopTaskset(vf.Taskset[DesktopTask, DesktopConfig]):
    """A taskset with one task for each capture in a directory, and for each of its variants."""

    def load(self) -> Iterator[DesktopTask]:
        options = {name: getattr(self.config, name) for name in OPTION_NAMES}
        # An invalid option is reported before any model is called.
        parse_options(**options)
        for task in list_tasks(self.config.folder, self.config.select):
            data = DesktopData(
                name=task.id,
                prompt=task.prompt,
                capture=task.capture,
                family=task.family,
                variant=task.variant,
                options=options,
            )
            yield DesktopTask(data, self.config.task)


def build_screen_message(observation: Observation) -> dict[str, Any]:
    """Return the screenshot and any accessibility tree as a user message, since a tool result can only be text."""
    url = f"data:image/png;base64,{base64.b64encode(observation.screenshot).decode()}"
    content: list[dict[str, Any]] = [{"type": "image_url", "image_url": {"url": url}}]
    if observation.accessibility_tree is not None:
        content.append({"type": "text", "text": observation.accessibility_tree})
    return {"role": "user", "content": content}


async def run_conversation(client: Any, model: str, messages: list[dict[str, Any]], rollout: Rollout) -> None:
    tool = {"type": "function", "function": {"name": TOOL_NAME, **rollout.tool._asdict()}}
    while not rollout.is_over:
        reply = (await client.chat.completions.create(model=model, messages=messages, tools=[tool])).choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        if not reply.tool_calls:
            if prompt := await asyncio.to_thread(rollout.submit_reply, reply.content or ""):
                messages.append({"role": "user", "content": prompt})
            continue
        for call in reply.tool_calls:
            answer = await asyncio.to_thread(rollout.step, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": answer.message})
        messages.append(build_screen_message(answer.observation))


class DesktopHarness(vf.Harness[vf.HarnessConfig]):
    """The model has the one tool. A harness with a shell on this machine could read the checks."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: vf.Trace, runtime: Any, endpoint: str, secret: str, mcp_urls: Any, data: DesktopData
    ) -> vf.ProgramResult:
        system_prompt, prompt = self.resolve_text_prompt(data)
        messages = [{"role": "system", "content": system_prompt}] if system_prompt else []
        rollout = POOL.acquire_rollout(data.capture, parse_options(**data.options))
        try:
            observation = await asyncio.to_thread(rollout.reset_to_member, data.capture)
            messages += [{"role": "user", "content": prompt}, build_screen_message(observation)]
            try:
                async with openai.AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None, max_retries=0) as client:
                    await run_conversation(client, ctx.model, messages, rollout)
            finally:
                # A model that is stopped for its time or its tokens is graded on what it left.
                grade = await asyncio.to_thread(rollout.grade_or_raise)
                trace.info |= {"reward": rollout.reward(grade), "steps": rollout.steps, "checks": grade.rows()}
        finally:
            await asyncio.to_thread(POOL.release_rollout, rollout)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class DesktopEnvConfig(vf.EnvConfig):
    # The desktop is on this machine, and the default runtime is a hosted sandbox.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class DesktopEnv(vf.Env[DesktopEnvConfig]):
    """Runs one agent on each task, in a subprocess on this machine."""

    async def run(self, task: DesktopTask, agents: Any) -> None:
        await agents.agent.run(task)
