"""Writes the `solution.json` of a new capture, from the recorded input or from the steps that were played."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from pytest_rea.desktop.recording.input.x_record import InputRecorder
from pytest_rea.desktop.recording.turns import convert_turns_to_steps
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import FILE_NAME, Solution, Step, write_solution
from pytest_rea.errors import ReaError


class SolutionWriter:
    """A context manager around a recording. It writes the file on exit, also if the recording was cut short.

    Args:
        directory: The capture's directory. No file is written unless a checkpoint has created it.
        session: The session whose input is recorded.
        played_steps: The steps that are played in place of a person, if any.
        tell: Takes the reason why no file was written.

    Attributes:
        paced_solution: After exit, the recorded steps with all of their pauses, unless the written ones have them.
    """

    def __init__(
        self, directory: Path, session: Session, played_steps: Sequence[Step] | None, tell: Callable[[str], None]
    ) -> None:
        self.directory = directory
        self.session = session
        self.played_steps = played_steps
        self.tell = tell
        self.paced_solution: Solution | None = None
        self._responses: list[tuple[int, Step]] = []
        self._recorder = InputRecorder(session.display) if played_steps is None else None

    def add_response(self, step: Step) -> None:
        """Put the `done` or `fail` step after the input so far. Played steps already have theirs."""
        if self._recorder:
            self._responses.append((len(self._recorder.events), step))

    def _finish_recording(self, recorder: InputRecorder) -> Solution:
        recorder.stop()
        if recorder.error:
            raise recorder.error
        maximized, screen_size = self.session.launch.maximized, self.session.display.screen_size
        steps = convert_turns_to_steps(recorder.events, self._responses)
        paced_steps = convert_turns_to_steps(recorder.events, self._responses, keeps_pauses=True)
        if not steps:
            raise ReaError("the display received no input. Keys that xdotool sends with --window bypass the display")
        if paced_steps != steps:
            self.paced_solution = Solution(paced_steps, maximized, screen_size)
        return Solution(steps, maximized, screen_size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            steps = self._finish_recording(self._recorder) if self._recorder else self.played_steps
            if steps and self.directory.is_dir():
                write_solution(self.directory / FILE_NAME, steps)
        except ReaError as error:
            self.tell(f"No {FILE_NAME} was written: {error}.")
