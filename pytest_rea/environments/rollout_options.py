"""The options that every adapter takes."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pytest_rea.desktop.action_formats.registry import NATIVE_FORMAT, validate_format_name
from pytest_rea.desktop.x11.screen import ScreenSize, parse_screen_size
from pytest_rea.environments.environment import Environment, open_environment
from pytest_rea.errors import ReaError
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox

MAX_STEPS = 100


@dataclass(frozen=True)
class RolloutOptions:
    """How an adapter runs and rewards episodes. Create it with `parse_options`, which validates the values.

    Attributes:
        partial_credit: Whether the reward is the grade's score, rather than 1 or 0.
        max_steps: The number of actions after which an episode is graded.
        sandbox: What isolates each episode. True stands for the default and False for None, as on a command line.
        action_format: The name of the format of the model's actions.
        screen_size: `(width, height)`. The default is the size that the task's solution assumes, or 1280 by 800.
        accessibility_tree: Whether each observation also lists the visible elements.
        prefetch: Whether the next episode starts in the background.
    """

    partial_credit: bool = False
    max_steps: int = MAX_STEPS
    sandbox: Sandbox | bool | None = True
    action_format: str = NATIVE_FORMAT
    screen_size: ScreenSize | None = None
    accessibility_tree: bool = False
    prefetch: bool = False

    def open_environment(self, capture: str | Path) -> Environment:
        sandbox = self.sandbox
        if isinstance(sandbox, bool):
            sandbox = DEFAULT_SANDBOX if sandbox else None
        return open_environment(
            capture,
            sandbox=sandbox,
            action_format=self.action_format,
            screen_size=self.screen_size,
            accessibility_tree=self.accessibility_tree,
            prefetch=self.prefetch,
        )


OPTION_NAMES = [field.name for field in fields(RolloutOptions)]


def parse_options(**values: Any) -> RolloutOptions:
    """Return the options with `values`. Raises `ReaError` for an unknown name or an invalid value."""
    for name, value in values.items():
        if name not in OPTION_NAMES:
            raise ReaError(f"there is no option {name!r}; the options are {', '.join(OPTION_NAMES)}")
        if name in ("partial_credit", "accessibility_tree", "prefetch") and value not in (True, False):
            raise ReaError(f"{name} must be True or False, not {value!r}")
        if name == "max_steps" and (type(value) is not int or value < 1):
            raise ReaError(f"max_steps must be a whole number above 0, not {value!r}")
    values["action_format"] = validate_format_name(values.get("action_format"))
    if values.get("screen_size") is not None:
        values["screen_size"] = parse_screen_size(values["screen_size"])
    return RolloutOptions(**values)
