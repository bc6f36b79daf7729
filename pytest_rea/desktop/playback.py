"""Plays a solution in a running application."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator

from PIL.Image import Image

from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.solution import PASSIVE_ACTIONS, Step
from pytest_rea.desktop.x11.driver import Driver
from pytest_rea.desktop.x11.screen import enlarge_region
from pytest_rea.desktop.x11.synchronization import STEP_LIMITS, TOOLTIP_LIMITS


def perform_step(driver: Driver, step: Step) -> None:
    """Send the input of `step`, if it has any, and wait until the screen shows its effect."""
    actions: dict[str, Callable[..., None]] = {
        "click": driver.click,
        "drag": driver.drag,
        "hover": driver.move_pointer,
        "scroll": driver.scroll,
        "type": driver.type_text,
        "key": driver.press,
        "wait": lambda ms: time.sleep(ms / 1000),
        "pointer_down": driver.press_button,
        "pointer_up": driver.release_button,
        "keyboard_down": driver.hold_keys,
        "keyboard_up": driver.release_keys,
    }
    if step.action in actions:
        actions[step.action](**step.arguments)
    driver.synchronizer.wait_until_settled(TOOLTIP_LIMITS if step.action == "hover" else STEP_LIMITS)


def take_screenshot(driver: Driver, step: Step | None = None) -> Image:
    """Return the image that an agent sees after `step`: the enlarged region of a zoom, or else the whole screen."""
    screenshot = driver.screenshot()
    if step and step.action == "zoom":
        return enlarge_region(screenshot, step.arguments["region"])
    return screenshot


def iterate_while_running(session: Session, steps: Iterable[Step]) -> Iterator[Step]:
    """Yield each of `steps`. Only the last may close the application."""
    for number, step in enumerate(steps, 1):
        if step.action not in PASSIVE_ACTIONS and not session.is_alive():
            raise DesktopError(
                f"{session.get_end_reason()} before step {number}, {str(step)[:100]}{session.read_output_tail()}"
            )
        yield step


def play(session: Session, steps: Iterable[Step]) -> None:
    """Perform `steps`, each after the application has processed the previous one."""
    for _ in play_stepwise(session, steps):
        pass


def play_stepwise(session: Session, steps: Iterable[Step]) -> Iterator[None]:
    """Perform `steps` as `play` does, and yield after each."""
    try:
        for step in iterate_while_running(session, steps):
            perform_step(session.driver, step)
            # On the user's display, the server and the window manager are not among the processes that `act` awaits.
            session.wait_until_idle()
            yield
    finally:
        # The display may be the user's, which outlives the session.
        with contextlib.suppress(DesktopError):
            session.driver.release_all()
