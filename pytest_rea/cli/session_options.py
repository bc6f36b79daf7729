"""The options of `rea capture` that become the keys `desktop`, `packages`, `home` and `setup` of capture.json."""

import functools
from collections.abc import Callable
from typing import Any

import click

from pytest_rea.captures.session_settings import DEFAULT_SETUP_TIMEOUT_SECONDS, SessionSettings
from pytest_rea.models import parse_model

OPTIONS = (
    click.option(
        "--desktop", is_flag=True, help="Show a launcher and a taskbar beside COMMAND. The default without COMMAND."
    ),
    click.option(
        "--package", "packages", metavar="NAME", multiple=True, help="One more Debian package to offer. Repeatable."
    ),
    click.option("--home", metavar="PATH", help="The home's path in episodes and bundles. The default is /home/user."),
    click.option(
        "--setup", metavar="COMMAND", multiple=True, help="A shell command to run before the application. Repeatable."
    ),
    click.option(
        "--setup-timeout",
        "setup_timeout_seconds",
        metavar="SECONDS",
        type=int,
        default=DEFAULT_SETUP_TIMEOUT_SECONDS,
        show_default=True,
        help="The timeout of each setup command.",
    ),
)


def add_session_options(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate `command` with `OPTIONS`, which it receives as one `SessionSettings` in the parameter `settings`."""

    @functools.wraps(command)
    def run_command(**arguments: Any) -> None:
        fields = {name: arguments.pop(name) for name in ("desktop", "home", "setup_timeout_seconds")}
        fields |= {name: list(arguments.pop(name)) for name in ("packages", "setup")}
        command(settings=parse_model(SessionSettings, fields, "the options"), **arguments)

    decorated: Callable[..., None] = run_command
    for option in reversed(OPTIONS):
        decorated = option(decorated)
    return decorated
