"""Starts the recorders of the Python API."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_rea.captures.load import load_seed_capture
from pytest_rea.captures.session_settings import LAUNCHER_PROGRAM, SessionSettings
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.recording.end_recording import read_manifest, require_no_end
from pytest_rea.desktop.recording.initial_state import start_from_capture, start_from_directory
from pytest_rea.desktop.recording.recorder import Recorder, match_episode_window
from pytest_rea.desktop.recording.service_files import add_services_file
from pytest_rea.desktop.recording.session_fields import apply_settings
from pytest_rea.desktop.recording.step_recorder import AttemptRecorder, CaptureRecorder, ignore_progress
from pytest_rea.desktop.solution import Solution
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE, parse_screen_size
from pytest_rea.errors import ReaError
from pytest_rea.models import parse_model
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import Case


def open_recorder(
    command: Sequence[str] = (),
    *,
    seed: str | Path | None = None,
    desktop: bool = False,
    packages: Sequence[str] = (),
    setup: Sequence[str] = (),
    services: str | Path | None = None,
    screen_size: tuple[int, int] | str = DEFAULT_SCREEN_SIZE,
    accessibility_tree: bool = False,
    sandbox: Sandbox | None = DEFAULT_SANDBOX,
) -> CaptureRecorder:
    """Start an application on a private display, to record a new capture as `rea capture` does.

    Args:
        command: The application's command line, which names files by their paths under the home. Without one, there
            is a desktop with a launcher.
        seed: The directory that is copied to the home. The default is an empty home.
        desktop: Whether to show the launcher beside `command`.
        packages: Further Debian packages to offer.
        setup: Shell commands to run before the application, in every episode.
        services: A JSON file that declares services, such as a fixture site.
        screen_size: The screen's width and height in pixels.
        accessibility_tree: Whether applications expose their accessibility tree.
        sandbox: What isolates the desktop. With None, the application runs as this user.

    Returns:
        The recorder, once the application is ready for input.

    Raises:
        ReaError: An argument is invalid, or the application does not start.
    """
    if isinstance(command, str):
        raise ReaError(f"command must be a list of a program and its arguments, not {command!r}")
    seed_directory = None if seed is None else Path(seed)
    if seed_directory and not seed_directory.is_dir():
        raise ReaError(f"seed {seed_directory} is not a directory")
    fields = {"desktop": desktop or not command, "packages": packages, "setup": setup}
    fields = {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}
    settings = parse_model(SessionSettings, fields, "the options")
    launch = start_from_directory(command or [LAUNCHER_PROGRAM], seed_directory, ignore_progress, sandbox)
    launch = add_services_file(launch, None if services is None else Path(services), seed_directory)
    launch = apply_settings(launch._replace(accessibility=accessibility_tree), settings)
    return start_capture_recorder(launch._replace(screen_size=parse_screen_size(screen_size)))


def start_capture_recorder(
    launch: Launch, documents: Sequence[str] = (), state_paths: Sequence[str] = ()
) -> CaptureRecorder:
    """Start `launch`, and write its seed to a temporary directory."""
    steps = Solution([], launch.maximized, parse_screen_size(launch.screen_size))
    recorder = Recorder(launch, ignore_progress, steps=steps)
    with ExitStack() as stack:
        staging_directory = Path(stack.enter_context(TemporaryDirectory(prefix="rea-")), "capture")
        capture = stack.enter_context(recorder.open_capture(staging_directory, None, documents, state_paths))
        return CaptureRecorder(capture, steps, stack.pop_all())


def open_end_recorder(directory: Path, accessibility_tree: bool, sandbox: Sandbox | None) -> CaptureRecorder:
    """Start a recording from the capture in `directory`, which has a seed and no end."""
    require_no_end(directory)
    launch = start_from_capture(load_seed_capture(directory, None), (), ignore_progress, sandbox)
    manifest = read_manifest(directory)
    launch = launch._replace(maximized=True, accessibility=accessibility_tree)
    return start_capture_recorder(launch, manifest.get("documents", ()), manifest.get("state_paths", ()))


def open_attempt_recorder(
    case: Case, *, accessibility_tree: bool = False, sandbox: Sandbox | None = DEFAULT_SANDBOX
) -> AttemptRecorder:
    """Start the application of a capture on its seed, to record an attempt as `rea capture --as` does.

    Args:
        case: The capture. It needs no task.
        accessibility_tree: Whether applications expose their accessibility tree.
        sandbox: What isolates the desktop. With None, the application runs as this user.

    Returns:
        The recorder, once the application is ready for input.

    Raises:
        ReaError: The capture names no application, or the application does not start.
    """
    launch = match_episode_window(start_from_capture(case.capture, (), ignore_progress, sandbox), case)
    steps = Solution([], launch.maximized, parse_screen_size(launch.screen_size))
    recorder = Recorder(launch._replace(accessibility=accessibility_tree), ignore_progress, steps=steps)
    with ExitStack() as stack:
        attempt = stack.enter_context(recorder.open_attempt(case.capture, case.list_follow_ups()))
        return AttemptRecorder(attempt, steps, stack.pop_all())
