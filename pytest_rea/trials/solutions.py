"""A passing trial as the task's solution.json: its actions alone, once a replay of them has passed too."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pytest_rea.desktop.maximizing import window_size
from pytest_rea.desktop.replay import replay
from pytest_rea.desktop.solution import ACTIONS, FILE_NAME, HEIGHT, WIDTH, Solution, Step, dump_solution, parse_step
from pytest_rea.errors import ReaError
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import Case
from pytest_rea.trials.redaction import REDACTED
from pytest_rea.trials.storage.formats import Run
from pytest_rea.trials.traces import ToolCall, TraceEntry
from pytest_rea.writing import write_whole

FRAME = re.compile(r"Captured (f\d+): (\d+)×(\d+) of the \d+×\d+ display")
CROP = re.compile(r"Cropped (f\d+): (\d+)×(\d+) of (f\d+) at \((\d+), (\d+)\)")
FRAME_AFTER_ACTION = re.compile(r"then captured (f\d+)")
# The tools' own defaults.
NORM_SCALE, WAIT_MS = 1000, 1000


class Frame(NamedTuple):
    """A picture that an agent points into: its size, and the part of the screen that it shows."""

    size: tuple[int, int] = (WIDTH, HEIGHT)
    corner: tuple[int, ...] = (0, 0)
    extent: tuple[int, int] = (WIDTH, HEIGHT)


def convert_to_screen(point: Iterable[float], frame: Frame) -> list[int]:
    axes = zip(point, *frame, strict=True)
    return [corner + min(round(float(value) * extent / size), extent - 1) for value, size, corner, extent in axes]


def build_step(action: str, arguments: dict[str, Any], frame: Frame) -> Step:
    fields = {name: arguments[name] for name in ACTIONS[action].model_fields if arguments.get(name) is not None}
    if arguments.get("space") == "norm":
        frame = frame._replace(size=(arguments.get("norm_scale") or NORM_SCALE,) * 2)
    if "x" in fields and "y" in fields:
        fields["x"], fields["y"] = convert_to_screen((fields["x"], fields["y"]), frame)
    if "path" in fields:
        fields["path"] = [convert_to_screen(point, frame) for point in fields["path"]]
    return parse_step({"action": action} | ({"ms": WAIT_MS} if action == "wait" else {}) | fields)


def iterate_actions(trace: Iterable[TraceEntry]) -> Iterator[Step]:
    """Yield the successful desktop actions of `trace`, except screenshots, with points in screen pixels."""
    frames: dict[str | None, Frame] = {}
    for entry in trace:
        if not isinstance(entry, ToolCall) or entry.failed is not False or not entry.tool.startswith("computer_"):
            continue
        action, arguments = entry.tool.removeprefix("computer_"), entry.arguments or {}
        if action in ACTIONS and action not in ("screenshot", "pointer_position", "zoom"):
            try:
                yield build_step(action, arguments, frames.get(arguments.get("frame_id"), Frame()))
            except TypeError, ValueError, AttributeError:
                raise ReaError(f"the arguments of its {entry.tool} call cannot be read") from None
        if match := FRAME.search(entry.text):
            frames[match[1]] = frames[None] = Frame((int(match[2]), int(match[3])))
        elif match := CROP.search(entry.text):
            size = (int(match[2]), int(match[3]))
            corner = convert_to_screen((int(match[5]), int(match[6])), frames.get(match[4], Frame()))
            frames[match[1]] = frames[None] = Frame(size, tuple(corner), size)
        elif match := FRAME_AFTER_ACTION.search(entry.text):
            frames[match[1]] = frames[None] = Frame()


def prove_solution(case: Case, run: Run, sandbox: Sandbox | None = DEFAULT_SANDBOX) -> bytes:
    if not (steps := list(iterate_actions(run.trace or ()))):
        raise ReaError("its trace shows no actions")
    if REDACTED.encode() in dump_solution(steps):
        raise ReaError("its actions hold the API key")
    # A run does not record whether its window was maximized.
    for maximized in (True, False) if window_size(case, None).maximized else (False,):
        solution = Solution(steps, maximized)
        if (replayed := replay(case, solution, sandbox=sandbox)).passed:
            return dump_solution(solution)
    raise ReaError(f"its actions did not pass when replayed: {replayed.explain()}")


def save_solution(case: Case, runs: Iterable[Run], sandbox: Sandbox | None = DEFAULT_SANDBOX) -> tuple[bool, str]:
    """Save a solution from `runs`, shortest first. Return whether the task now has one, and a message."""
    file = case.capture.directory / FILE_NAME
    if file.exists():
        return True, f"{file} is kept as it is; remove it to save another"
    refusals = []
    for run in sorted((run for run in runs if run.status == "passed"), key=lambda run: run.tool_calls or 0):
        try:
            write_whole(file, prove_solution(case, run, sandbox))
        except ReaError as error:
            refusals.append(f"trial {run.trial}: {error}")
        else:
            return True, f"saved {file} from trial {run.trial}; its replay passed"
    return False, f"{file} is not written: {'; '.join(refusals) or 'no trial passed'}"
