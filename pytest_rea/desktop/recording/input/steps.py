"""Merges recorded events into the few steps that a person would write for them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_rea.desktop.recording.input.events import Button, Chord, Event, Motion, Point, Rectangle, Text, WindowMapped
from pytest_rea.desktop.solution import MAX_CLICKS, MAX_DRAG_POINTS, MAX_TEXT, Step

BUTTON_NAMES = {1: "left", 2: "middle", 3: "right", 8: "back", 9: "forward"}
SCROLL_DIRECTIONS = {4: "up", 5: "down", 6: "left", 7: "right"}
TYPED_CHORDS = {("Enter",): "\n", ("Tab",): "\t"}
MAX_REPEAT = 100
# GTK's and Qt's thresholds for a double click.
DOUBLE_CLICK_MS, CLICK_RADIUS = 400, 5
SCROLL_RADIUS = 20
PATH_TOLERANCE = 3
# A button that is held for this long, or a drag that takes this long, keeps its duration.
LONG_PRESS_MS, MAX_DRAG_MS = 1000, 10_000
# A window that appears this long after the last input may have been opened by a timer.
LATE_WINDOW_MS = 700
# A shorter pause is no longer than a replay's own wait for the application.
MIN_PAUSE_MS = 400
MAX_PAUSE_MS, MAX_WAIT_MS, WAIT_ROUNDING_MS = 5000, 60_000, 500


@dataclass
class TimedStep:
    action: str
    arguments: dict[str, Any]
    # The time of its last event.
    end_time: int
    # For a hover, the popup that it opened. It is needed only if the pointer is used there next.
    popup_area: Rectangle | None = None

    @property
    def point(self) -> Point | None:
        """Where it starts, if it uses the pointer."""
        if "path" in self.arguments:
            return self.arguments["path"][0][0], self.arguments["path"][0][1]
        return (self.arguments["x"], self.arguments["y"]) if "x" in self.arguments else None

    def is_near(self, point: Point, radius: int) -> bool:
        return self.point is not None and math.dist(self.point, point) <= radius


def measure_distance(point: Point, start: Point, end: Point) -> float:
    """Return the distance from `point` to the line segment from `start` to `end`."""
    offset, segment = complex(*point) - complex(*start), complex(*end) - complex(*start)
    share = min(1, max(0, (offset / segment).real)) if segment else 0
    return abs(offset - share * segment)


def simplify_path(points: Sequence[Point]) -> list[Point]:
    """Return the points that keep the path within `PATH_TOLERANCE` pixels, or the `MAX_DRAG_POINTS` that best do."""
    kept_indexes = [0, len(points) - 1]
    while len(kept_indexes) < MAX_DRAG_POINTS:
        deviations = [
            (measure_distance(points[index], points[start], points[end]), index)
            for start, end in itertools.pairwise(kept_indexes)
            for index in range(start + 1, end)
        ]
        deviation, index = max(deviations, default=(0, 0))
        if deviation <= PATH_TOLERANCE:
            break
        kept_indexes = sorted([*kept_indexes, index])
    return [points[index] for index in kept_indexes]


def build_pointer_arguments(point: Point) -> dict[str, Any]:
    return {"x": point[0], "y": point[1]}


def build_button_arguments(number: int, modifiers: Sequence[str] = ()) -> dict[str, Any]:
    """Return the arguments `button` and `modifiers`, without those that have their default."""
    arguments: dict[str, Any] = {}
    if BUTTON_NAMES.get(number, "left") != "left":
        arguments["button"] = BUTTON_NAMES[number]
    if modifiers:
        arguments["modifiers"] = list(modifiers)
    return arguments


class StepBuilder:
    """Call `add_event` for each event in order. With `keeps_pauses`, each pause becomes a wait or a hover."""

    def __init__(self, keeps_pauses: bool) -> None:
        self.keeps_pauses = keeps_pauses
        self.steps: list[TimedStep] = []
        self.last_input_time: int | None = None
        self.last_motion: Motion | None = None
        # The windows that have appeared since the last key or button.
        self.new_windows: list[WindowMapped] = []
        # The press of the button that is down, unless a `pointer_down` step has it, and the pointer's path since.
        self.press: Button | None = None
        self.path: list[Point] = []

    def add_event(self, event: Event) -> None:
        if isinstance(event, WindowMapped):
            self.add_window(event)
        elif isinstance(event, Motion):
            self.add_motion(event)
        elif isinstance(event, Button) and not event.is_press:
            self.add_release(event)
            self.last_input_time = event.time
        else:
            self.add_press(event)

    def get_last_step(self, action: str) -> TimedStep | None:
        return self.steps[-1] if self.steps and self.steps[-1].action == action else None

    def add_wait(self, duration_ms: int) -> None:
        rounded_ms = min(MAX_WAIT_MS, math.ceil(duration_ms / WAIT_ROUNDING_MS) * WAIT_ROUNDING_MS)
        self.steps.append(TimedStep("wait", {"ms": rounded_ms}, 0))

    def add_window(self, window: WindowMapped) -> None:
        motion = self.last_motion
        has_moved = motion is not None and motion.time > (self.last_input_time or 0)
        # The first popup answers the last click or key. A later one, such as a submenu, answers the pointer.
        if window.is_popup and self.new_windows and motion and has_moved and not self.press:
            self.steps.append(TimedStep("hover", build_pointer_arguments(motion.point), window.time, window.area))
        self.new_windows.append(window)

    def add_motion(self, motion: Motion) -> None:
        previous = self.last_motion
        has_rested = previous is not None and motion.time - previous.time >= MIN_PAUSE_MS
        if self.press:
            self.path.append(motion.point)
        elif self.keeps_pauses and previous and has_rested and previous.time > (self.last_input_time or 0):
            self.steps.append(TimedStep("hover", build_pointer_arguments(previous.point), motion.time))
        self.last_motion = motion

    def add_press(self, event: Text | Chord | Button) -> None:
        if self.press:
            # Other input during a drag needs the press and the release as separate steps.
            arguments = build_pointer_arguments(self.press.point) | build_button_arguments(self.press.number)
            self.steps.append(TimedStep("pointer_down", arguments, self.press.time))
            self.steps.append(TimedStep("hover", build_pointer_arguments(self.path[-1]), event.time))
            self.press = None
        opened_times = [window.time for window in self.new_windows if not window.is_popup]
        pause_ms = 0 if self.last_input_time is None else event.time - self.last_input_time
        delay_ms = max(opened_times, default=0) - (self.last_input_time or event.time)
        if delay_ms >= LATE_WINDOW_MS:
            self.add_wait(delay_ms)
        elif self.keeps_pauses and pause_ms >= MIN_PAUSE_MS:
            self.add_wait(min(pause_ms, MAX_PAUSE_MS))
        if isinstance(event, Text):
            self.add_text(event, may_merge=not opened_times)
        elif isinstance(event, Chord):
            self.add_chord(event, may_merge=not opened_times)
        elif event.number in SCROLL_DIRECTIONS:
            self.add_scroll(event)
        elif event.number in BUTTON_NAMES:
            self.press, self.path = event, [event.point]
        self.last_input_time = event.time
        self.new_windows = []

    def add_text(self, event: Text, may_merge: bool) -> None:
        step = self.get_last_step("type")
        if step and step.arguments["text"].endswith("\n") and event.time - step.end_time >= LATE_WINDOW_MS:
            # Enter may have started work, for which a replay waits only between steps.
            may_merge = False
        if step and may_merge and len(step.arguments["text"] + event.text) <= MAX_TEXT:
            step.arguments["text"] += event.text
            step.end_time = event.time
        else:
            self.steps.append(TimedStep("type", {"text": event.text}, event.time))

    def add_chord(self, event: Chord, may_merge: bool) -> None:
        if event.keys in TYPED_CHORDS and self.get_last_step("type") and may_merge:
            self.add_text(Text(event.time, TYPED_CHORDS[event.keys]), may_merge)
            return
        step = self.get_last_step("key")
        repeat = step.arguments.get("repeat", 1) if step else 0
        if step and may_merge and step.arguments["keys"] == list(event.keys) and repeat < MAX_REPEAT:
            step.arguments["repeat"] = repeat + 1
        else:
            self.steps.append(TimedStep("key", {"keys": list(event.keys)}, event.time))

    def add_scroll(self, event: Button) -> None:
        direction = SCROLL_DIRECTIONS[event.number]
        step = self.get_last_step("scroll")
        if step and step.is_near(event.point, SCROLL_RADIUS) and step.arguments["amount"] < MAX_REPEAT:
            has_same_modifiers = step.arguments.get("modifiers", []) == list(event.modifiers)
            if step.arguments["direction"] == direction and has_same_modifiers:
                step.arguments["amount"] += 1
                return
        arguments = build_pointer_arguments(event.point) | {"direction": direction, "amount": 1}
        self.steps.append(TimedStep("scroll", arguments | build_button_arguments(1, event.modifiers), event.time))

    def add_release(self, release: Button) -> None:
        press = self.press
        if release.number not in BUTTON_NAMES:
            return
        if press is None or press.number != release.number:
            if any(step.action == "pointer_down" for step in self.steps):
                arguments = build_pointer_arguments(release.point) | build_button_arguments(release.number)
                self.steps.append(TimedStep("pointer_up", arguments, release.time))
            return
        self.press = None
        path = [*self.path, release.point]
        duration_ms = release.time - press.time
        if duration_ms < LONG_PRESS_MS and all(math.dist(point, press.point) <= CLICK_RADIUS for point in path):
            self.add_click(press)
            return
        arguments = {"path": [list(point) for point in simplify_path(path)]}
        if duration_ms >= LONG_PRESS_MS:
            arguments["duration_ms"] = min(round(duration_ms, -2), MAX_DRAG_MS)
        arguments |= build_button_arguments(press.number, press.modifiers or release.modifiers)
        self.steps.append(TimedStep("drag", arguments, release.time))

    def add_click(self, press: Button) -> None:
        options = build_button_arguments(press.number, press.modifiers)
        step = self.get_last_step("click")
        if step and step.is_near(press.point, CLICK_RADIUS):
            count = step.arguments.get("count", 1)
            is_same_button = all(step.arguments.get(name) == options.get(name) for name in ("button", "modifiers"))
            if is_same_button and press.time - step.end_time <= DOUBLE_CLICK_MS and count < MAX_CLICKS:
                step.arguments["count"] = count + 1
                step.end_time = press.time
                return
            if press.time - step.end_time > DOUBLE_CLICK_MS:
                # Otherwise a replay would make a double click of the two.
                self.add_wait(DOUBLE_CLICK_MS)
        # Toolkits measure a double click from press to press.
        self.steps.append(TimedStep("click", build_pointer_arguments(press.point) | options, press.time))


def remove_unused_hovers(steps: Sequence[TimedStep]) -> list[TimedStep]:
    """Return `steps` without each hover whose popup, such as a tooltip, the next pointer step is not in."""
    kept_steps = []
    next_point = None
    for step in reversed(steps):
        if step.popup_area and not (next_point and step.popup_area.contains(next_point)):
            continue
        if step.action != "wait":
            next_point = step.point
        kept_steps.append(step)
    return kept_steps[::-1]


def convert_to_steps(events: Iterable[Event], keeps_pauses: bool = False) -> list[Step]:
    """Return the steps that repeat `events`.

    Args:
        events: The events of a recording, in order.
        keeps_pauses: Whether to keep every pause, up to `MAX_PAUSE_MS` each. Otherwise a wait is kept only before a
            window that appeared late, and between two single clicks on one point.
    """
    builder = StepBuilder(keeps_pauses)
    for event in events:
        builder.add_event(event)
    return [Step(step.action, step.arguments) for step in remove_unused_hovers(builder.steps)]
