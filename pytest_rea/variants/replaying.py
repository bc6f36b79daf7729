"""Plays a row's solution in a fresh episode, and returns the checkpoints that it leaves."""

import contextlib
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from pytest_rea.desktop.cancellation import raise_if_cancelled
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.recording.second_runs import read_graded_files, read_layout
from pytest_rea.desktop.replay import build_episode_launch, list_owned_directories, play_solution, start_episode
from pytest_rea.grading.checks.layout_checks import PLAIN_MODE, is_hidden_path
from pytest_rea.grading.evidence_paths import TURNS_DIRECTORY, get_turn_prefix, is_evidence_path
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.second_run import select_layout
from pytest_rea.variants.candidate import Candidate, Checkpoint
from pytest_rea.variants.family import Family, read_files
from pytest_rea.variants.substitution.sessions import substitute_path
from pytest_rea.views.files import layout_in
from pytest_rea.views.filesystem_layout import DeclaredLayout


def is_state_path(path: str) -> bool:
    return is_hidden_path(path) and not is_evidence_path(path)


def extract_checkpoint(family: Family, turn: int, files: Mapping[str, bytes], layout: DeclaredLayout) -> Checkpoint:
    """Return the end of `turn` from the home of a finished episode, which has a snapshot of each earlier turn."""
    prefix = get_turn_prefix(turn) if turn < family.task.turn_count else ""
    files = {path.removeprefix(prefix): data for path, data in files.items() if path.startswith(prefix)}
    files = {path: data for path, data in files.items() if not path.startswith(f"{TURNS_DIRECTORY}/")}
    recorded_files = dict(family.case.capture.recording.checkpoints)[family.checkpoint_names[turn]]
    if not family.checked_state_paths:
        # Settings that no check reads differ in each run, and would be stored once for each variant.
        recorded = read_files(recorded_files)
        files = {path: data for path, data in files.items() if not is_state_path(path)}
        files |= {path: data for path, data in recorded.items() if is_state_path(path)}
    directories, modes = select_layout(layout, prefix)
    # A stored variant's file has the mode of the family's, unless its layout says otherwise.
    recorded_modes = DeclaredLayout.of(layout_in(recorded_files)).modes
    modes = {path: PLAIN_MODE for path in recorded_modes if path in files} | dict(modes)
    visible_directories = [path for path in directories if not is_hidden_path(path)]
    visible_modes = {path: mode for path, mode in sorted(modes.items()) if not is_hidden_path(path)}
    return Checkpoint(files, DeclaredLayout(visible_directories, visible_modes))


def replay_candidate(
    candidate: Candidate, sandbox: Sandbox | None, hidden_paths: Sequence[Path]
) -> dict[str, Checkpoint]:
    """Return the checkpoints after the seed, by name. Raises `DesktopError` unless every step was played."""
    family, case = candidate.family, candidate.start_case
    launch = build_episode_launch(case, family.is_maximized, sandbox)
    directories = [
        substitute_path(path, candidate.substitution) for path in list_owned_directories(family.case.capture)
    ]
    launch = launch._replace(
        screen_size=candidate.solution.screen_size,
        hidden_paths=[family.directory, *hidden_paths],
        directories=list(dict.fromkeys([*launch.directories, *directories])),
    )
    with contextlib.closing(start_episode(case, launch)) as episode:
        error = play_solution(episode, takewhile(is_not_cancelled, candidate.solution))
        if error:
            raise DesktopError(error)
        files = read_graded_files(case.capture, episode.session)
        layout = read_layout(episode.session, files)
    names = enumerate(family.checkpoint_names[1:], 1)
    return {name: extract_checkpoint(family, turn, files, layout) for turn, name in names}


def is_not_cancelled(_step: object) -> bool:
    raise_if_cancelled()
    return True
