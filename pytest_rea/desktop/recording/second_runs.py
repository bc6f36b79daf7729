"""Plays a capture's solution in a fresh episode, and keeps the home as `replayed/`."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import NamedTuple

from pytest_rea.captures.browser_profiles import remove_profile_internals
from pytest_rea.captures.capture import Capture
from pytest_rea.captures.discovery import REPLAYED, path_exists
from pytest_rea.captures.roles import is_served
from pytest_rea.desktop.cancellation import cancel_on, raise_if_cancelled
from pytest_rea.desktop.home_snapshots import layout_around, read_home, write_home
from pytest_rea.desktop.maximizing import goes_by_the_window, window_size
from pytest_rea.desktop.recording.resaves import rewrite_as_recorded
from pytest_rea.desktop.recording.writers import without_locks
from pytest_rea.desktop.replay import application_of, build_episode_launch, play_solution, start_episode, take_png
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import FILE_NAME, Solution, Step, dump_solution, load_solution, write_solution
from pytest_rea.desktop.write_delays import get_capture_delays
from pytest_rea.drafting.run_mismatches import list_mismatches, load_evidence
from pytest_rea.errors import ReaError
from pytest_rea.grading.checks.layout_checks import PLAIN_MODE, is_hidden_path
from pytest_rea.grading.evidence_paths import TURN_PREFIX_PATTERN, is_evidence_path
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.second_run import (
    FORMAT,
    RECORD_FILE,
    SCREENSHOT_FILE,
    SecondRun,
    compute_solution_digest,
    format_calibrate_command,
    read_solution_fields,
)
from pytest_rea.views.filesystem_layout import DeclaredLayout

MAX_MISMATCHES_SHOWN = 3


class Playback(NamedTuple):
    """What an episode left after a solution's steps."""

    files: dict[str, bytes]
    layout: DeclaredLayout
    screenshot: bytes | None
    # Why the steps were not all played.
    error: str | None


class RunResult(NamedTuple):
    """What `replayed/` would hold. With any `mismatches`, the run did not repeat the recorded edit."""

    files: dict[str, bytes]
    layout: DeclaredLayout
    mismatches: list[str]


def needs_second_run(case: Case, replace: bool = False) -> bool:
    """Return whether `case` lacks a run of its solution that repeats the edit. `replace` ignores such a run."""
    return replace or load_evidence(case) is None


def is_maximized(case: Case, solution: Solution | None) -> bool:
    """Return whether an episode of `case` has a maximised window. Without a valid task, that is a prediction."""
    with contextlib.suppress(ReaError):
        return window_size(case, solution).maximized
    if solution is None or solution.maximized is not None:
        return solution is None or bool(solution.maximized)
    capture = case.capture
    documents = [path for path, role in capture.roles.items() if role == "document"]
    # A task about settings compares a settings file, which may hold the window's size.
    is_about_documents = any(capture.recording.has_changed(path, 0, capture.end_index) for path in documents)
    return is_about_documents and not any(map(goes_by_the_window, solution))


def read_graded_files(capture: Capture, session: Session) -> dict[str, bytes]:
    """Return the files of the session's home that a check can read, spelled for the capture's host."""
    files = remove_profile_internals(session.evidence.overlay_files(read_home(session.home)), capture.roles)
    documents = [path for path, role in capture.roles.items() if role == "document"]
    files = without_locks(files, {*documents, *capture.shipped_seed.paths()}, capture.owned_paths)
    return {
        path: rewrite_as_recorded(capture, session.host, path, data)
        for path, data in files.items()
        if is_evidence_path(path) or is_served(path, capture.served_paths)
    }


def read_layout(session: Session, files: Mapping[str, bytes]) -> DeclaredLayout:
    """Return what git would not store of `files`, which are from the session's home and its turns' snapshots."""
    home_layout = DeclaredLayout.of(layout_around(session.home, files, session.launch.stated.empty_folders))
    snapshots = session.open_home().evidence_files.layout
    directories = [path for path in snapshots.empty_folders() if not is_hidden_path(TURN_PREFIX_PATTERN.sub("", path))]
    modes = {path: mode for path, mode in snapshots.get_file_modes().items() if mode != PLAIN_MODE}
    modes |= snapshots.get_directory_modes()
    return DeclaredLayout([*home_layout.empty_folders, *directories], {**home_layout.modes, **modes})


def serialize_record(record: Mapping[str, object]) -> bytes:
    return f"{json.dumps(record, indent=2)}\n".encode()


def iter_until_cancelled(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        raise_if_cancelled()
        yield step


def play_episode(case: Case, solution: Solution, sandbox: Sandbox | None) -> Playback:
    """Play `solution` as an agent's steps are played."""
    capture = case.capture
    launch = build_episode_launch(case, is_maximized(case, solution), sandbox)
    launch = launch._replace(write_delays=get_capture_delays(capture))
    with contextlib.closing(start_episode(case, launch._replace(screen_size=solution.screen_size))) as episode:
        error = play_solution(episode, iter_until_cancelled(solution))
        files = read_graded_files(capture, episode.session)
        layout = read_layout(episode.session, files)
        return Playback(files, layout, take_png(episode), error)


@contextlib.contextmanager
def play_in_background(case: Case, sandbox: Sandbox) -> Iterator[Future[Playback]]:
    """Play the stored solution of `case` in another thread. Leaving the block cancels an unfinished episode."""
    cancelled = threading.Event()

    def play_stored_solution() -> Playback:
        with cancel_on(cancelled):
            return play_episode(case, load_solution(case.capture.directory / FILE_NAME), sandbox)

    with ThreadPoolExecutor(1) as executor:
        try:
            yield executor.submit(play_stored_solution)
        finally:
            cancelled.set()


def evaluate_playback(case: Case, playback: Playback, fields: object) -> RunResult:
    """Compare `playback` with the recording. `fields` is the JSON value of the solution's file."""
    capture = case.capture
    files, layout, screenshot, error = playback
    record: dict[str, object] = {
        "format": FORMAT,
        "solution_sha256": compute_solution_digest(fields),
        "seed_checkpoint": capture.seed_checkpoint,
        "end_checkpoint": capture.end_checkpoint,
    }
    optional_fields = {"error": error, "layout": layout.as_json()}
    record |= {name: value for name, value in optional_fields.items() if value}
    files[RECORD_FILE] = serialize_record(record)
    with TemporaryDirectory(prefix="rea-") as scratch:
        write_home(Path(scratch, REPLAYED), files, layout)
        mismatches = list_mismatches(SecondRun(case, Path(scratch, REPLAYED)))
    if mismatches:
        files[RECORD_FILE] = serialize_record(record | {"differs": True})
    if mismatches and screenshot:
        files[SCREENSHOT_FILE] = screenshot
    return RunResult(files, layout, mismatches)


def make_second_run(
    case: Case,
    sandbox: Sandbox | None,
    tell: Callable[[str], None],
    paced_solution: Solution | None = None,
    background_run: Future[Playback] | None = None,
) -> list[str]:
    """Write `replayed/`, and return how it differs from the recording in the edit.

    Args:
        case: The capture, which has a solution. It needs no task.
        sandbox: What isolates the episode.
        tell: Takes progress messages.
        paced_solution: Played if the stored solution misses the edit. It replaces that only if it repeats the edit.
        background_run: From `play_in_background`. It shared the machine with another application, so the solution
            is played again unless that run repeats the edit.

    Raises:
        ReaError: The solution is invalid, or the episode cannot start.
    """
    capture = case.capture
    home, solution_file = capture.directory / REPLAYED, capture.directory / FILE_NAME
    application_of(capture)
    if path_exists(home) and not path_exists(home / RECORD_FILE):
        raise ReaError(f"{home} is not a second run, since it has no {RECORD_FILE}. Rename or remove it")
    solution = load_solution(solution_file)
    tell(f"Playing {solution_file} in a new episode.")
    fields, result = read_solution_fields(capture), None
    if background_run:
        with contextlib.suppress(ReaError):
            result = evaluate_playback(case, background_run.result(), fields)
    if result is None or result.mismatches:
        result = evaluate_playback(case, play_episode(case, solution, sandbox), fields)
    write_home(home, result.files, result.layout, replace=True)
    if not result.mismatches or paced_solution is None:
        return result.mismatches
    tell("That did not repeat the edit. Playing the steps again, with the pauses of the recording.")
    try:
        playback = play_episode(case, paced_solution, sandbox)
        paced_result = evaluate_playback(case, playback, json.loads(dump_solution(paced_solution)))
    except ReaError as error:
        tell(f"They cannot be played: {error}.")
        return result.mismatches
    if paced_result.mismatches:
        return result.mismatches
    write_solution(solution_file, paced_solution)
    write_home(home, paced_result.files, paced_result.layout, replace=True)
    return []


def explain_mismatches(directory: Path, mismatches: list[str]) -> str:
    """Return the message for a second run of the capture `directory` that has `mismatches`."""
    lines = mismatches[:MAX_MISMATCHES_SHOWN]
    if len(mismatches) > len(lines):
        lines.append(f"and {len(mismatches) - len(lines)} more")
    return (
        "the second run differs from the recording in the edit, so it is not used as evidence:\n"
        f"{indent('\n'.join(lines), '  ')}\n"
        f"The recording is kept whole. The run's last screen is {directory / REPLAYED / SCREENSHOT_FILE}.\n"
        f"Correct {directory / FILE_NAME}, and run: {format_calibrate_command(directory)}"
    )
