"""Many episodes at once, with batched calls and a separate result for each episode."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from pytest_rea.desktop.closeable import Closeable
from pytest_rea.environments.environment import BadStep, Environment, Observation, open_environment
from pytest_rea.environments.prompt_cases import open_environment_case
from pytest_rea.environments.seeds import expand_seeds
from pytest_rea.environments.task_listing import CaptureSource, expand_sources
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import Grade

# A start is bound by CPU time, so more of them at once would only bring each closer to its timeout.
MAX_CONCURRENT_STARTS = 4 * (os.process_cpu_count() or 1)


@dataclass(frozen=True)
class EpisodeResult:
    """The state of one episode of a `VectorEnvironment` after a call.

    Attributes:
        index: The episode's index in the vector.
        observation: The latest observation. None if the episode failed to start.
        grade: The result of `grade`. None after other calls, and for a crashed episode unless its files pass.
        crash: The fault that ended the episode or prevented its grading, or None.
        refusal: Why the step was refused, or None. Nothing was sent, and the episode continues.
    """

    index: int
    observation: Observation | None = None
    grade: Grade | None = None
    crash: str | None = None
    refusal: str | None = None

    @property
    def reward(self) -> float | None:
        """1.0 if the grade passed, 0.0 if it failed, and None if there is no grade."""
        if self.grade is None:
            return None
        return float(self.grade.passed)


def describe_error(error: Exception) -> str:
    """Return the message of `error`, with its type unless the message is written for users."""
    if isinstance(error, ReaError):
        return str(error)
    return f"{type(error).__name__}: {error}"


def run_in_threads[T, R](function: Callable[[T], R], items: Sequence[T], max_threads: int | None = None) -> list[R]:
    """Return `function` of each of `items`, in order. By default each call has its own thread."""
    with ThreadPoolExecutor(max_threads or max(1, len(items)), thread_name_prefix="rea-vector") as executor:
        return list(executor.map(function, items))


def validate_steps(steps: object, count: int) -> None:
    """Raise `ReaError` unless `steps` is a sequence or an array of length `count`."""
    if not isinstance(steps, Sized) or isinstance(steps, str | bytes | Mapping | Set):
        raise ReaError(f"steps must be a list with one entry for each episode, not a {type(steps).__name__}")
    if len(steps) != count:
        raise ReaError(f"steps must have one entry for each of the {count} episodes, not {len(steps)}")


def assign_captures[T](captures: Sequence[T], count: int | None) -> list[T]:
    """Return the capture of each of `count` episodes, in rotation. By default each capture has one episode."""
    if not captures:
        raise ReaError("captures is empty; name at least one capture directory")
    if count is None:
        count = len(captures)
    if type(count) is not int or count < len(captures):
        raise ReaError(f"count must be an integer of at least {len(captures)}, the number of captures, not {count!r}")
    return [captures[index % len(captures)] for index in range(count)]


class VectorEnvironment(Closeable):
    """A fixed number of environments whose calls run in parallel. Call one method at a time.

    A fault in one episode raises nothing and affects no other: it is the `crash` of that episode's results until the
    episode is reset. Only a mistake of the caller, such as a wrong number of steps, raises `ReaError`.

    Attributes:
        environments: The `Environment` of each episode, for calls that are not batched, such as `save_home`.
    """

    def __init__(self, environments: Iterable[Environment]) -> None:
        self.environments = tuple(environments)
        # The latest observation and any crash, by the index of each episode that has been reset.
        self._states: dict[int, EpisodeResult] = {}
        self._is_closed = False

    def __len__(self) -> int:
        return len(self.environments)

    def reset(
        self, indices: Iterable[int] | None = None, *, seed: int | Sequence[int | None] | None = None
    ) -> list[EpisodeResult]:
        """Start new episodes in parallel.

        Args:
            indices: The episodes to reset. The default is all.
            seed: Selects each episode's variant, as in `Environment.reset`. It is a list with an entry for each of
                `indices`, or an integer N for the seeds N, N + 1 and so on.

        Returns:
            A result for each of `indices`, in that order.

        Raises:
            ReaError: An argument is invalid, or a seed is given for a task whose variants are stale.
        """
        selected = self._select_indices(indices)
        seeds = dict(zip(selected, expand_seeds(seed, len(selected)), strict=True))
        for index in selected:
            # Stale variants are the caller's error, which must not be reported as a crash.
            self.environments[index].family.get_member_index(seeds[index])
        return run_in_threads(lambda index: self._reset_episode(index, seeds[index]), selected, MAX_CONCURRENT_STARTS)

    def step(self, steps: Sequence[Any]) -> list[EpisodeResult]:
        """Perform one action in each episode, in parallel.

        Args:
            steps: An action for each episode. An episode whose action is None, or that has crashed, is sent nothing
                and keeps its observation.

        Returns:
            A result for each episode.

        Raises:
            ReaError: `steps` has the wrong length, or has an action for an episode that was never reset.
        """
        selected = self._select_indices(None)
        validate_steps(steps, len(self))
        self._require_started(index for index in selected if steps[index] is not None)
        return run_in_threads(lambda index: self._step_episode(index, steps[index]), selected)

    def grade(self, indices: Iterable[int] | None = None) -> list[EpisodeResult]:
        """Grade episodes. They may continue afterwards.

        Args:
            indices: The episodes to grade. The default is all.

        Returns:
            A result for each of `indices`, in that order, with its `grade` and `reward`.

        Raises:
            ReaError: An index is invalid, or its episode was never reset or has a task without checks.
        """
        selected = self._select_indices(indices)
        self._require_started(selected)
        for index in selected:
            if not self.environments[index].case.task.checks:
                raise ReaError(f"the task of episode {index} has no checks; use environments[{index}].save_home()")
        return run_in_threads(self._grade_episode, selected)

    def close(self) -> None:
        """End every episode."""
        self._is_closed = True
        run_in_threads(lambda environment: environment.close(), self.environments)

    def _select_indices(self, indices: Iterable[int] | None) -> list[int]:
        if self._is_closed:
            raise ReaError("the vector environment is closed; open another")
        if indices is None:
            return list(range(len(self)))
        if not isinstance(indices, Iterable):
            raise ReaError(f"indices must be a list of integers, not {indices!r}")
        selected: list[int] = []
        for index in indices:
            if isinstance(index, bool) or not isinstance(index, Integral) or not 0 <= index < len(self):
                raise ReaError(f"each of indices must be an integer from 0 to {len(self) - 1}, not {index!r}")
            if index in selected:
                raise ReaError(f"indices contains {index} more than once")
            selected.append(int(index))
        return selected

    def _require_started(self, indices: Iterable[int]) -> None:
        for index in indices:
            if index not in self._states:
                raise ReaError(f"episode {index} has not started; call reset() first")

    def _reset_episode(self, index: int, seed: int | None) -> EpisodeResult:
        try:
            observation = self.environments[index].reset(seed=seed)
        except Exception as error:
            self._states[index] = EpisodeResult(index, crash=describe_error(error))
        else:
            self._states[index] = EpisodeResult(index, observation, crash=observation.crash)
        return self._states[index]

    def _step_episode(self, index: int, step: Any) -> EpisodeResult:
        state = self._states.get(index, EpisodeResult(index))
        if step is None or state.crash:
            return state
        try:
            observation = self.environments[index].step(step)
        except BadStep as error:
            return replace(state, refusal=str(error))
        except Exception as error:
            self._states[index] = replace(state, crash=describe_error(error))
        else:
            self._states[index] = EpisodeResult(index, observation, crash=observation.crash)
        return self._states[index]

    def _grade_episode(self, index: int) -> EpisodeResult:
        state = self._states[index]
        if state.observation is None:
            return state
        try:
            grade = self.environments[index].grade()
        except Exception as error:
            # The episode itself may be intact, so this is not stored and a later call tries again.
            return replace(state, crash=state.crash or describe_error(error))
        state = self._states[index] = replace(state, crash=state.crash or grade.crash)
        if state.crash and not grade.passed:
            return state
        return replace(state, grade=grade)


def open_vector_environment(
    captures: CaptureSource | Iterable[CaptureSource],
    count: int | None = None,
    *,
    prompt: str | Sequence[str | None] | None = None,
    select: str | None = None,
    **options: Any,
) -> VectorEnvironment:
    """Open `count` environments, of one task or of several in rotation.

    Args:
        captures: A capture, a directory of captures or a `Case`, or a list of those.
        count: The number of episodes. The default is one for each capture, and the seeds of `reset` select variants.
        prompt: As for `open_environment`: one for all of `captures`, or a list with an entry for each.
        select: An expression that each capture must match, as for `rea list --select`.
        options: The other keyword arguments of `open_environment`, such as `prefetch` and `sandbox`.

    Returns:
        The vector environment, which is a context manager that closes it.

    Raises:
        ReaError: An argument is invalid, no capture matches `select`, or a task cannot be read.
    """
    sources = [captures] if isinstance(captures, str | Path | Case) else list(captures)
    prompts = prompt if isinstance(prompt, Sequence) and not isinstance(prompt, str) else [prompt] * len(sources)
    if len(prompts) != len(sources):
        raise ReaError(f"prompt must have one entry for each of the {len(sources)} captures, not {len(prompts)}")
    cases = []
    for group, group_prompt in zip(expand_sources(sources, select), prompts, strict=True):
        cases += [open_environment_case(capture, group_prompt) for capture in group]
    with ExitStack() as stack:
        environments = []
        for case in assign_captures(cases, count):
            environments.append(stack.enter_context(open_environment(case, **options)))
        stack.pop_all()
    return VectorEnvironment(environments)
