"""The pointer, the keyboard and the screen of a display."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from pytest_rea.desktop.processes.process_group import ProcessGroup
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.x11.display import Display
from pytest_rea.desktop.x11.keys import get_keysym, is_modifier
from pytest_rea.desktop.x11.synchronization import EVENT_LIMITS, Synchronizer

BUTTON_NUMBERS = {"left": 1, "middle": 2, "right": 3, "back": 8, "forward": 9}
WHEEL_NUMBERS = {"up": 4, "down": 5, "left": 6, "right": 7}
DRAG_MOVES = 10
# As openbox.xml binds it.
MAXIMIZING_KEYSYM = "XF86Launch5"
# Toolkits merge two presses into a double click if they are within about this time and distance.
DOUBLE_CLICK_SECONDS = 0.55
# A double click whose presses arrive within a millisecond is sometimes taken for a single one.
CLICK_INTERVAL_SECONDS = 0.02
DOUBLE_CLICK_PIXELS = 10
# A key that is held for a duration repeats after this delay, at this interval.
REPEAT_DELAY_MS = 500
REPEAT_INTERVAL_MS = 40


class ButtonPress(NamedTuple):
    button: str
    position: tuple[int, int]
    monotonic_time: float


class Driver:
    """Its methods take what the `computer_*` tools take. They block, so call one at a time.

    Between two events of one call, it waits until the first has been handled. After the last event, the caller waits
    with `synchronizer`. `list_groups` returns the process groups of the display's clients, for those waits.
    """

    def __init__(self, display: Display, list_groups: Callable[[], Sequence[ProcessGroup]] = list) -> None:
        from pytest_rea.desktop.x11.keyboard import Keyboard

        self.display = display
        self.synchronizer = Synchronizer(display.connection, list_groups)
        self._connection = display.connection
        self._keyboard = Keyboard(display.connection)
        self._pressed_buttons: set[str] = set()
        self._last_press: ButtonPress | None = None

    def screenshot(self) -> Image.Image:
        """Return the screen's pixels. Unlike the other methods, it may be called from any thread at any time."""
        try:
            return self._connection.read_screen()
        except DesktopError:
            if self.display.has_exited():
                # The episode's ending or crash gives the reason.
                return Image.new("RGB", self.display.screen_size)
            raise

    def maximize_windows(self) -> None:
        """Have a private display's window manager maximize every normal window."""
        self._keyboard.tap_keysym(MAXIMIZING_KEYSYM)

    def get_pointer_position(self) -> tuple[int, int]:
        """Return the pointer's position in screen pixels."""
        return self._connection.get_pointer_position()

    def move_pointer(self, x: float | None, y: float | None) -> None:
        """Move the pointer, unless a coordinate is None."""
        if x is not None and y is not None:
            self._connection.send_motion(round(x), round(y))
            self.synchronizer.wait_until_settled(EVENT_LIMITS)

    def press_button(self, x: float | None = None, y: float | None = None, button: str = "left") -> None:
        """Press `button`, which is released first if it is down. The press never completes a double click."""
        self.release_button(button=button)
        self.move_pointer(x, y)
        position = self.get_pointer_position()
        previous = self._last_press
        if previous and previous.button == button and math.dist(previous.position, position) <= DOUBLE_CLICK_PIXELS:
            time.sleep(max(0, previous.monotonic_time + DOUBLE_CLICK_SECONDS - time.monotonic()))
        self._connection.send_button(BUTTON_NUMBERS[button], is_press=True)
        self._pressed_buttons.add(button)
        self._last_press = ButtonPress(button, position, time.monotonic())

    def release_button(self, x: float | None = None, y: float | None = None, button: str = "left") -> None:
        """Move the pointer to the point, if there is one, and release `button` if it is down."""
        self.move_pointer(x, y)
        if button in self._pressed_buttons:
            self._connection.send_button(BUTTON_NUMBERS[button], is_press=False)
            self._pressed_buttons.remove(button)

    def click(
        self,
        x: float | None = None,
        y: float | None = None,
        button: str = "left",
        count: int = 1,
        modifiers: Sequence[str] = (),
    ) -> None:
        """Click `count` times at the point, or at the pointer if there is none."""
        with self._hold_modifiers(modifiers):
            self.press_button(x, y, button)
            self.release_button(button=button)
            for _ in range(count - 1):
                time.sleep(CLICK_INTERVAL_SECONDS)
                self._send_click(BUTTON_NUMBERS[button])

    def scroll(
        self,
        x: float | None = None,
        y: float | None = None,
        direction: str = "down",
        amount: int = 3,
        modifiers: Sequence[str] = (),
    ) -> None:
        """Turn the wheel by `amount` notches at the point, or at the pointer if there is none."""
        self.move_pointer(x, y)
        with self._hold_modifiers(modifiers):
            for _ in range(amount):
                self._send_click(WHEEL_NUMBERS[direction])
                self.synchronizer.wait_until_settled(EVENT_LIMITS)

    def drag(
        self,
        path: Sequence[Sequence[float]],
        button: str = "left",
        duration_ms: int = 500,
        modifiers: Sequence[str] = (),
    ) -> None:
        """Press `button` at the first point of `path`, follow it for `duration_ms`, and release at the last point."""
        # Toolkits start a drag only after some motion, so a segment is several moves.
        moves_per_segment = max(1, DRAG_MOVES // (len(path) - 1))
        seconds_per_move = duration_ms / 1000 / moves_per_segment / (len(path) - 1)
        with self._hold_modifiers(modifiers):
            self.press_button(path[0][0], path[0][1], button)
            self.synchronizer.wait_until_settled(EVENT_LIMITS)
            for (x0, y0), (x1, y1) in itertools.pairwise(path):
                for move_number in range(1, moves_per_segment + 1):
                    fraction = move_number / moves_per_segment
                    time.sleep(seconds_per_move)
                    self.move_pointer(x0 + (x1 - x0) * fraction, y0 + (y1 - y0) * fraction)
            self.release_button(button=button)

    def press(self, keys: Sequence[str], repeat: int = 1) -> None:
        """Press and release the chord `keys`, `repeat` times."""
        self._send_chords([keys] * repeat)

    def type_text(self, text: str) -> None:
        """Type `text`. If a character cannot be typed, raise `ReaError` before any is sent."""
        for character in set(text):
            get_keysym(character)
        self._send_chords([[character] for character in text])

    def hold_keys(self, keys: Sequence[str], hold_ms: int | None = None) -> None:
        """Press `keys`, and release them after `hold_ms` if it is given.

        The last key repeats during `hold_ms`, unless it is a modifier. The repeat count does not depend on the load.
        """
        keycodes = self._keyboard.get_keycodes(keys)
        self._keyboard.press_keycodes(keycodes)
        if hold_ms is None:
            return
        start_time = time.monotonic()
        try:
            if not is_modifier(keys[-1]):
                for offset_ms in range(REPEAT_DELAY_MS, hold_ms, REPEAT_INTERVAL_MS):
                    self.synchronizer.wait_until_settled(EVENT_LIMITS)
                    time.sleep(max(0, start_time + offset_ms / 1000 - time.monotonic()))
                    self._keyboard.release_keycodes(keycodes[-1:])
                    self._keyboard.press_keycodes(keycodes[-1:])
            time.sleep(max(0, start_time + hold_ms / 1000 - time.monotonic()))
        finally:
            self._keyboard.release_keycodes(keycodes)

    def release_keys(self, keys: Sequence[str] | None = None) -> None:
        """Release `keys`, or by default every key that is down."""
        if keys is None:
            self._keyboard.release_keycodes(self._keyboard.pressed_keycodes)
        else:
            self._keyboard.release_keycodes(self._keyboard.get_keycodes(keys))

    def release_all(self) -> None:
        """Release every button and key that is down."""
        for button in sorted(self._pressed_buttons):
            self.release_button(button=button)
        self.release_keys()

    def _send_click(self, button_number: int) -> None:
        self._connection.send_button(button_number, is_press=True)
        self._connection.send_button(button_number, is_press=False)

    def _send_chords(self, chords: Sequence[Sequence[str]]) -> None:
        for index, keys in enumerate(chords):
            if index:
                self._wait_for_key(chords[index - 1][-1], is_first_key=index == 1)
            keycodes = self._keyboard.get_keycodes(keys)
            # The server would ignore the press of a key that is already down.
            self._keyboard.release_keycodes(keycodes[-1:])
            self._keyboard.release_keycodes(self._keyboard.press_keycodes(keycodes))

    def _wait_for_key(self, key: str, is_first_key: bool) -> None:
        """Wait until `key` has been handled, and until the focus has moved if `key` may have moved it."""
        if is_first_key or get_keysym(key) == "Tab":
            has_window_change = self.synchronizer.wait_until_settled(EVENT_LIMITS)
        else:
            has_window_change = self.synchronizer.wait_until_read()
        may_activate_button = get_keysym(key) == "Return"
        # In a dialog, a space activates the focused button, and a first letter may be a button's mnemonic.
        if key == " " or is_first_key:
            may_activate_button |= self._connection.is_dialog(self._connection.get_active_window())
        if has_window_change or may_activate_button:
            self.synchronizer.wait_until_settled()

    @contextlib.contextmanager
    def _hold_modifiers(self, modifiers: Sequence[str]) -> Iterator[None]:
        """Hold `modifiers` during the block. Those that were already down stay down."""
        new_keycodes = self._keyboard.press_keycodes(self._keyboard.get_keycodes(modifiers))
        try:
            yield
        finally:
            self._keyboard.release_keycodes(new_keycodes)
