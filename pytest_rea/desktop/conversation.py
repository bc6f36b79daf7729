"""The agent's responses in one episode, and the snapshots of the turns that they end."""

import json
from collections.abc import Sequence

from pytest_rea.captures.follow_ups import FollowUp
from pytest_rea.captures.roles import is_served
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import Step
from pytest_rea.grading.evidence_paths import EVIDENCE_DIRECTORY, RESPONSE_FILE, TURNS_DIRECTORY, get_turn_prefix
from pytest_rea.views.files import Files, MemoryFiles, layout_in
from pytest_rea.views.filesystem_layout import DeclaredLayout
from pytest_rea.views.formats import SIDECARS
from pytest_rea.views.limits import MIB, Unreadable
from pytest_rea.views.setup_changes import hide_setup_changes

MAX_SNAPSHOT_BYTES = 256 * MIB
STATUS_BY_ACTION = {"done": "done", "fail": "infeasible"}


def serialize_response(step: Step) -> bytes:
    """Return the content of `.rea/response.json` for `step`, whose action is `done` or `fail`."""
    fields = {"status": STATUS_BY_ACTION[step.action], "answer": step.arguments.get("answer", "")}
    return (json.dumps(fields, ensure_ascii=False) + "\n").encode(errors="replace")


def take_snapshot(home: Files, served_paths: Sequence[str], prefix: str) -> MemoryFiles:
    """Return the files of `home` that checks can read, except earlier snapshots, with `prefix` before each path."""
    roots = [path + suffix for path in served_paths for suffix in ("", *SIDECARS)]
    contents: dict[str, bytes | Unreadable] = {}
    remaining_bytes = MAX_SNAPSHOT_BYTES
    for path in home.paths():
        if not is_served(path, roots) or path.startswith(f"{TURNS_DIRECTORY}/"):
            continue
        try:
            data = home.read(path)
        except Unreadable as error:
            contents[prefix + path] = error.with_traceback(None)
            continue
        if data is not None and len(data) > remaining_bytes:
            contents[prefix + path] = Unreadable(f"the turn's files exceed {MAX_SNAPSHOT_BYTES // MIB} MiB")
        elif data is not None:
            contents[prefix + path] = data
            remaining_bytes -= len(data)
    directories, modes = layout_in(home).within(roots)
    layout = DeclaredLayout(
        [prefix + path for path in directories], {prefix + path: mode for path, mode in modes.items()}
    )
    return MemoryFiles(contents, layout)


class Conversation:
    """Adds the response and the snapshots of finished turns to the evidence of `session`.

    Args:
        session: The episode's session.
        served_paths: The paths that checks may read, as in `Capture.served_paths`.
        follow_ups: The turns after the first.

    Attributes:
        turn: The current turn, from 1. Interrupted turns count too.
        step_count: The number of steps taken in the current turn.
        final_step: The `done` or `fail` that ended the episode, or None while it runs.
    """

    def __init__(self, session: Session, served_paths: Sequence[str], follow_ups: Sequence[FollowUp] = ()) -> None:
        self.session = session
        self.served_paths = served_paths
        self.follow_ups = follow_ups
        self.turn = 1
        self.step_count = 0
        self.final_step: Step | None = None
        session.evidence.add_provider(self.get_response_files)

    def get_response_files(self) -> dict[str, bytes]:
        if self.final_step is None:
            return {}
        return {RESPONSE_FILE.removeprefix(f"{EVIDENCE_DIRECTORY}/"): serialize_response(self.final_step)}

    def describe_outcome(self) -> str:
        """Return the message for an agent whose turn has just ended: the next prompt, or that the episode is over."""
        if self.final_step:
            return "The episode is over. Send no further actions."
        return f"The user has a further request. Work on it, and then send done:\n\n{self.get_follow_up()}"

    def get_follow_up(self) -> str | None:
        """Return the prompt of the current turn, or None in the first turn."""
        return self.follow_ups[self.turn - 2].prompt if self.turn > 1 else None

    def starts_next_turn(self, step: Step) -> bool:
        """Return whether the response `step` would be followed by another turn."""
        return step.action == "done" and self.turn <= len(self.follow_ups)

    def count_step(self, turn: int) -> bool:
        """Count an agent's step that began in `turn`, and return whether a follow-up interrupts after it.

        Call this once the whole action is performed, so that a `done` within it cannot end a turn of an unseen prompt.
        """
        if self.final_step or turn != self.turn or turn > len(self.follow_ups):
            return False
        self.step_count += 1
        if self.step_count != self.follow_ups[turn - 1].after_steps:
            return False
        self.start_next_turn()
        return True

    def start_next_turn(self) -> None:
        self.turn += 1
        self.step_count = 0

    def respond(self, step: Step) -> None:
        """End the turn or the episode with `step`. The first response that ends the episode is final."""
        if self.final_step is not None:
            return
        if not self.starts_next_turn(step):
            self.final_step = step
            return
        if not self.follow_ups[self.turn - 1].after_steps:
            self.store_snapshot(step)
        self.start_next_turn()

    def store_snapshot(self, step: Step) -> None:
        """Add the home and the response `step` to the evidence, as the next graded turn."""
        prefix = get_turn_prefix(len(self.session.evidence.snapshots) + 1)
        snapshot = take_snapshot(hide_setup_changes(self.session.open_home()), self.served_paths, prefix)
        contents = {**snapshot.contents, prefix + RESPONSE_FILE: serialize_response(step)}
        self.session.evidence.snapshots.append(MemoryFiles(contents, snapshot.stated))
