"""Proves that a task can be solved: the real application, the shipped seed, a solution, and the task's checks."""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.capture import Application, Capture
from pytest_rea.captures.discovery import get_family_directory
from pytest_rea.desktop.episodes import Episode
from pytest_rea.desktop.home_copies import copy_home
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.maximizing import window_size
from pytest_rea.desktop.playback import iterate_while_running
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.services.declared import add_services
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import Solution, Step
from pytest_rea.desktop.write_delays import get_capture_delays, select_task_delays
from pytest_rea.errors import ReaError
from pytest_rea.readings.state import FileViews
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import Grade
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.views.limits import Unreadable


class Replay(NamedTuple):
    grade: Grade
    # Why the solution was not played to its end.
    mishap: str | None
    # The screen at the end, as a PNG. None if the display was lost.
    screenshot: bytes | None

    @property
    def passed(self) -> bool:
        return self.mishap is None and self.grade.passed

    def explain(self) -> str:
        return self.mishap or self.grade.explain()


def application_of(capture: Capture) -> Application:
    if capture.application is None or not capture.application.command:
        raise ReaError(
            f"{capture.directory}: capture.json has no application.command; add the command that starts the application"
        )
    return capture.application


def get_shipped_files(capture: Capture) -> dict[str, bytes]:
    """Return the seed's files. As in a bundle, a file whose bytes were not recorded is omitted."""
    files = {}
    for path in capture.shipped_seed.paths():
        with contextlib.suppress(Unreadable):
            if (data := capture.shipped_seed.read(path)) is not None:
                files[path] = data
    return files


def list_owned_directories(capture: Capture) -> list[str]:
    return [root for root in capture.owned_paths if any(path.startswith(f"{root}/") for path in capture.roles)]


def build_launch(capture: Capture, sandbox: Sandbox | None = DEFAULT_SANDBOX) -> Launch:
    """Return the launch of the shipped seed of `capture`. Its `command` is empty if the capture records none."""
    application = capture.application or Application("", "")
    launch = Launch(
        application.command,
        get_shipped_files(capture),
        old_homes=[capture.host.home],
        window_class=application.window_class,
        package=application.package,
        working_directory=application.working_directory,
        stated=DeclaredLayout.of(capture.shipped_seed.layout),
        sandbox=sandbox,
        recorded_host=capture.host,
        hidden_paths=[get_family_directory(capture.directory)],
        write_delays=get_capture_delays(capture),
        settings=capture.recording.session_settings,
    )
    return add_services(launch, capture.recording.load_services())


def build_episode_launch(case: Case, maximized: bool, sandbox: Sandbox | None = DEFAULT_SANDBOX) -> Launch:
    """Return the launch that an agent gets for `case`: the shipped seed without its withheld files."""
    launch = build_launch(case.capture, sandbox)
    task_files = [case.task_source] if isinstance(case.task_source, Path) else []
    return launch._replace(
        files={path: data for path, data in launch.files.items() if path not in case.withheld_files},
        stated=DeclaredLayout.of(case.withheld_files.get_shipped_layout()),
        directories=list_owned_directories(case.capture),
        hidden_paths=[*launch.hidden_paths, *task_files],
        write_delays=select_task_delays(case),
        maximized=maximized,
    )


def start_episode(case: Case, launch: Launch) -> Episode:
    """Start an episode of `case` on a private display. `launch` is from `build_episode_launch`."""
    return Episode(Session(launch), case.capture.served_paths, case.list_follow_ups())


def grade_episode(case: Case, episode: Episode) -> Grade:
    """Grade the current files of `episode`."""
    return case.grade_state(FileViews(episode.session.open_home(), case.limits), episode.host)


def play_solution(episode: Episode, steps: Iterable[Step]) -> str | None:
    """Play `steps` and wait for the last save. Return why they could not all be played, or None."""
    try:
        for step in iterate_while_running(episode.session, steps):
            turn = episode.conversation.turn
            episode.perform(step)
            if step.action != "screenshot":
                episode.conversation.count_step(turn)
        episode.settling.wait()
        episode.session.require_no_crash()
    except DesktopError as error:
        return str(error)
    return None


def replay(
    case: Case, steps: Iterable[Step], keep_failed_home: Path | None = None, sandbox: Sandbox | None = DEFAULT_SANDBOX
) -> Replay:
    """Play `steps` in the window that an agent would get, and grade the result.

    Raises `ReaError` if nothing could be played.
    """
    application_of(case.capture)
    case.task  # noqa: B018  A refused task is reported before anything starts.
    solution = steps if isinstance(steps, Solution) else Solution(steps)
    launch = build_episode_launch(case, window_size(case, solution).maximized, sandbox)
    launch = launch._replace(screen_size=solution.screen_size)
    with contextlib.closing(start_episode(case, launch)) as episode:
        session, mishap = episode.session, play_solution(episode, solution)
        result = Replay(grade_episode(case, episode), mishap, take_png(episode))
        if keep_failed_home and not result.passed:
            copy_home(session.open_home(), episode.host, keep_failed_home)
        return result


def take_png(episode: Episode) -> bytes | None:
    try:
        return episode.png()
    except DesktopError:
        return None
