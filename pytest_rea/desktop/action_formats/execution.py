"""Applies an action in any format to an episode. Environments and a bundle's server both go through this."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pytest_rea.desktop.action_formats.builder import Point
from pytest_rea.desktop.action_formats.registry import translate_action
from pytest_rea.desktop.episodes import Episode
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.solution import RESPONSE_ACTIONS, Step
from pytest_rea.desktop.x11.screen import ScreenSize


def translate_for_episode(
    episode: Episode | None, action: Any, format_name: str, screen_size: ScreenSize
) -> list[Step]:
    """Return the native steps of `action`, or raise `ReaError` if any part is invalid.

    Relative moves start at the pointer of `episode`. With None, the result serves only to validate `action`.
    """

    def get_pointer_position() -> Point:
        # A dead display is no fault of the action, and the next observation reports it.
        with suppress(DesktopError):
            if episode:
                return episode.session.driver.get_pointer_position()
        return 0, 0

    return translate_action(action, format_name, screen_size, get_pointer_position)


def perform_steps(episode: Episode, steps: Iterable[Step]) -> None:
    """Perform `steps` in order. Once the application has ended, only `done` and `fail` have an effect."""
    for step in steps:
        if step.action in RESPONSE_ACTIONS or not episode.get_end_reason():
            episode.perform(step)
