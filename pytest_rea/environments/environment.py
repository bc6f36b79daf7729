"""One task in its real application, driven from Python."""

import os
import threading
import warnings
import weakref
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_rea.desktop.accessibility.tree import read_accessibility_tree
from pytest_rea.desktop.action_formats.execution import perform_steps, translate_for_episode
from pytest_rea.desktop.action_formats.registry import validate_format_name
from pytest_rea.desktop.closeable import Closeable
from pytest_rea.desktop.episodes import Episode
from pytest_rea.desktop.home_copies import copy_home
from pytest_rea.desktop.maximizing import load_stored_solution, window_size
from pytest_rea.desktop.processes.idle_detection import LIMIT_SECONDS, IdleResult
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.readiness import InitialScreen
from pytest_rea.desktop.replay import application_of, build_episode_launch, grade_episode, start_episode
from pytest_rea.desktop.session import require_application
from pytest_rea.desktop.solution import Step
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE, parse_screen_size
from pytest_rea.environments.families import Family, get_variant_id
from pytest_rea.environments.prefetch import EpisodeSupplier
from pytest_rea.environments.prompt_cases import open_environment_case
from pytest_rea.environments.seeds import SeedPredictor, validate_seed
from pytest_rea.errors import ReaError
from pytest_rea.grading.evaluate import files_read
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import Grade
from pytest_rea.writing import is_vacant

# How often files are graded, if they change each time that they are read.
MAX_GRADING_ATTEMPTS = 3
# Some of the libraries that read files, such as PDFium, crash if two threads are in them at once.
GRADING_LOCK = threading.Lock()
os.register_at_fork(
    before=GRADING_LOCK.acquire, after_in_parent=GRADING_LOCK.release, after_in_child=GRADING_LOCK.release
)


class BadStep(ReaError):
    """A step was refused. Nothing was sent, and the episode goes on."""


@dataclass(frozen=True)
class Observation:
    """What the agent perceives after a reset or a step.

    Attributes:
        prompt: The request of the current turn.
        screenshot: A PNG of the screen's size: the whole screen, or the enlarged region after a `zoom` step.
        ending: Why the episode is over: the application ended, or the agent sent its last `done` or `fail`. It is None
            while the episode runs.
        crash: The fault that broke the episode, or None. Closing the application and exceeding a limit are not faults.
        pointer_position: The pointer's position in screen pixels, after a `pointer_position` step.
        turn: The current turn, from 1.
        accessibility_tree: The visible elements as tab-separated rows, if the environment was opened with
            `accessibility_tree=True`.
        variant: The id of the episode's variant, or None for the recorded task.
    """

    prompt: str
    screenshot: bytes = field(repr=False)
    ending: str | None = None
    crash: str | None = None
    pointer_position: tuple[int, int] | None = None
    turn: int = 1
    accessibility_tree: str | None = field(default=None, repr=False)
    variant: str | None = None


class Environment(Closeable):
    """A task in its real application, to reset, step and grade. Create one with `open_environment`.

    Each reset starts the application in a new home and on a new display. Calls from several threads are serialized.

    Attributes:
        case: The task of the current episode, which is a variant's after a reset that selected one.
        screen_size: The width and height of the screen, in pixels.
        action_format: The name of the format that `step` takes.
    """

    def __init__(
        self,
        case: Case,
        sandbox: Sandbox | None = DEFAULT_SANDBOX,
        prefetch: bool = False,
        screen_size: tuple[int, int] | str | None = None,
        action_format: str | None = None,
        accessibility_tree: bool = False,
    ) -> None:
        self.action_format = validate_format_name(action_format)
        if not isinstance(accessibility_tree, bool):
            raise ReaError(f"accessibility_tree must be True or False, not {accessibility_tree!r}")
        if sandbox is not None and (isinstance(sandbox, type) or not hasattr(sandbox, "start")):
            raise ReaError(f"sandbox must be None or an instance such as pytest_rea.Bubblewrap(), not {sandbox!r}")
        application = application_of(case.capture)
        require_application(application.command, application.package)
        case.task  # noqa: B018  A refused task is reported before anything starts.
        self.case = case
        self.family = Family(case)
        solution = load_stored_solution(case)
        if screen_size is None:
            screen_size = solution.screen_size if solution else DEFAULT_SCREEN_SIZE
        self.screen_size = size = parse_screen_size(screen_size)
        self._episode: Episode | None = None
        # Variants start on different screens. Each entry is one checksum.
        initial_screens: defaultdict[Path, InitialScreen] = defaultdict(InitialScreen)

        # It must not refer to `self`, which the finalizer would then keep alive.
        def start_case(case: Case) -> Episode:
            maximized = window_size(case, load_stored_solution(case)).maximized
            launch = build_episode_launch(case, maximized, sandbox)._replace(
                accessibility=accessibility_tree,
                screen_size=size,
                initial_screen=initial_screens[case.capture.directory],
            )
            return start_episode(case, launch)

        self._supplier = EpisodeSupplier(start_case, prefetch)
        # An environment that is dropped unclosed takes its desktops with it.
        self._close_episodes = weakref.finalize(self, self._supplier.close)
        self._is_closed = False
        self._lock = threading.RLock()
        self._seed_predictor = SeedPredictor()
        # The member that is expected next, by its index. The supplier matches a prefetched episode by this `Case`.
        self._predicted_cases = {0: case}
        self._supplier.start_prefetch(case)

    @property
    def prompt(self) -> str:
        """The first request of the current episode's task."""
        return self.case.task.prompt

    @property
    def variant(self) -> str | None:
        """The id of the current episode's variant, or None for the recorded task."""
        return get_variant_id(self.case.capture.directory)

    def count_members(self) -> int:
        """Count the tasks among which `reset` chooses: the recorded one and its accepted variants.

        Returns:
            The number of members. The seeds from 0 to one less than it select each member once.

        Raises:
            Refused: The variants were never generated, or the task has changed since.
        """
        return self.family.count_members()

    def reset(self, *, seed: int | None = None, next_seed: int | None = None) -> Observation:
        """End the current episode, if any, and start a new one.

        Args:
            seed: Selects the member `seed % count_members()` of the task's family. Member 0 is the recorded task, which
                None also selects, and the variants follow in the order of their rows.
            next_seed: The seed that the next call will have, so that `prefetch` starts the right variant. By default it
                is extrapolated from the earlier seeds. A wrong value only makes the next call slower.

        Returns:
            The first observation of the episode.

        Raises:
            Refused: A seed is given, and the variants were never generated or the task has changed since.
            ReaError: A seed is not an integer of at least 0, or the application did not start.
        """
        seed, next_seed = validate_seed(seed), validate_seed(next_seed, "next_seed")
        with self._lock:
            self._require_open()
            self._episode = None
            case = self._open_member(self.family.get_member_index(seed))
            case.task  # noqa: B018  A refused task is reported before anything starts.
            self.case = case
            self._episode = self._supplier.replace_episode(self.case)
            observation = self._build_observation(self._episode)
            self._seed_predictor.record_seed(seed)
            if self._supplier.is_prefetch_enabled:
                self._prefetch_member(self._seed_predictor.predict_seed() if next_seed is None else next_seed)
            return observation

    def step(self, step: Any) -> Observation:
        """Perform one action, and wait until the application is idle. No input is sent once the episode is over.

        Args:
            step: The action, in the environment's action format.

        Returns:
            The observation that follows the action.

        Raises:
            BadStep: The action is invalid. Nothing was sent, and the episode continues.
            ReaError: No episode has begun, or the environment is closed.
        """
        with self._lock:
            try:
                steps = translate_for_episode(self._episode, step, self.action_format, self.screen_size)
            except ReaError as error:
                raise BadStep(f"bad step: {error}") from None
            episode = self._get_running_episode()
            turn = episode.conversation.turn
            perform_steps(episode, steps)
            if any(each.action != "screenshot" for each in steps):
                episode.conversation.count_step(turn)
            return self._build_observation(episode, steps[-1])

    def grade(self) -> Grade:
        """Wait for any save in progress, and grade the episode's files. The episode may continue afterwards.

        Returns:
            The grade by the checks of the current episode's task. If it fails, `crash` names any fault that may be why.

        Raises:
            ReaError: No episode has begun, the task has no checks, or a checked file is still being written.
        """
        with self._lock:
            episode = self._get_running_episode()
            if not self.case.task.checks:
                raise ReaError(
                    f"{self.case.capture.directory}: the task has no checks, so it cannot be graded; keep the result "
                    "with save_home(), or record an end and write checks with rea draft"
                )
            for _ in range(MAX_GRADING_ATTEMPTS):
                settled = self._wait_until_idle(episode)
                with GRADING_LOCK:
                    grade = grade_episode(self.case, episode)
                if not grade.passed:
                    grade = replace(grade, crash=episode.crash_monitor.find_crash())
                if not settled.in_time:
                    break
                if episode.settling.read_versions() == settled.versions:
                    return grade
            warnings.warn(f"{self.case.task.name} was graded while its application was still at work", stacklevel=2)
            return grade

    def save_home(self, folder: str | Path) -> None:
        """Copy the episode's home directory, for `rea grade` or as an attempt.

        Args:
            folder: The destination, which must be a new or empty directory.

        Raises:
            ReaError: No episode has begun, `folder` is not empty, or a checked file is still being written.
        """
        with self._lock:
            episode = self._get_running_episode()
            if not is_vacant(Path(folder)):
                raise ReaError(
                    f"{folder} is not an empty directory, and is never overwritten; remove it or name another"
                )
            self._wait_until_idle(episode)
            copy_home(episode.session.open_home(), episode.host, Path(folder))

    def close(self) -> None:
        """End every episode, and return once its processes have exited. A repeated call has no effect."""
        with self._lock:
            self._is_closed, self._episode = True, None
            self._close_episodes()

    def _open_member(self, index: int) -> Case:
        return self._predicted_cases.get(index) or self.family.open_member(index)

    def _prefetch_member(self, seed: int | None) -> None:
        # If this member cannot be opened, the reset that selects it raises the error.
        with suppress(ReaError):
            index = self.family.get_member_index(seed)
            case = self._open_member(index)
            self._predicted_cases = {index: case}
            self._supplier.start_prefetch(case)

    def _require_open(self) -> None:
        if self._is_closed:
            raise ReaError("the environment is closed; open another")

    def _get_running_episode(self) -> Episode:
        self._require_open()
        if self._episode is None:
            raise ReaError("no episode has begun; call reset() first")
        return self._episode

    def _build_observation(self, episode: Episode, step: Step | None = None) -> Observation:
        prompt = episode.conversation.get_follow_up() or self.prompt
        observation = Observation(
            prompt,
            episode.png(step),
            episode.get_end_reason(),
            crash=episode.crash_monitor.find_crash(),
            turn=episode.conversation.turn,
            accessibility_tree=read_accessibility_tree(episode.session),
            variant=self.variant,
        )
        if step and step.action == "pointer_position" and not observation.ending and not observation.crash:
            return replace(observation, pointer_position=episode.session.driver.get_pointer_position())
        return observation

    def _wait_until_idle(self, episode: Episode) -> IdleResult:
        settled = episode.settling.wait()
        for check in self.case.task.checks:
            for file in files_read(check, settled.half_written):
                if file in settled.half_written:
                    raise DesktopError(f"{file} is still being written after {LIMIT_SECONDS:g} s; try again later")
        return settled


def open_environment(
    capture: str | Path | Case,
    *,
    prompt: str | None = None,
    sandbox: Sandbox | None = DEFAULT_SANDBOX,
    prefetch: bool = False,
    screen_size: tuple[int, int] | str | None = None,
    action_format: str | None = None,
    accessibility_tree: bool = False,
) -> Environment:
    """Open a task as an environment. Nothing starts until `reset`, unless `prefetch` is true.

    Args:
        capture: A capture directory or a `Case`. The directory of one variant gives an environment of only that one.
        prompt: Replaces the task's first prompt. The directory then needs no task and no end. The variants have prompts
            of their own, so they are not used.
        sandbox: What isolates each episode. With None, the application runs as this user and can read the task's files.
        prefetch: Whether the next episode starts in the background, so that `reset` need not wait for it.
        screen_size: `(width, height)`. The default is the size that the task's solution assumes, or 1280 by 800.
        action_format: The format that `step` takes, such as "anthropic". The default is that of solution.json.
        accessibility_tree: Whether each observation also lists the visible elements.

    Returns:
        The environment, which is a context manager that closes it.

    Raises:
        ReaError: An argument is invalid, the task cannot be read, or its application is not installed.
    """
    case = open_environment_case(capture, prompt)
    return Environment(case, sandbox, prefetch, screen_size, action_format, accessibility_tree)
