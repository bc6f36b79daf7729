"""The opt-out: commands run as ordinary processes of this user."""

import getpass
import socket
from collections.abc import Sequence
from pathlib import Path

from pytest_rea.grading.host_names import Host
from pytest_rea.sandbox.protocol import WrappedCommand


def get_login_name() -> str:
    """Return this user's name, or "user" if the user id has none, as in some containers."""
    try:
        return getpass.getuser()
    except KeyError, OSError:
        return "user"


class Unconfined:
    """A `RunningSandbox` that isolates nothing. The caller removes `directory` and ends the processes."""

    def __init__(self, directory: Path) -> None:
        self.host = Host(str(directory / "home"), get_login_name(), socket.gethostname())
        self.scratch_directory = str(directory)

    def get_outer_path(self, inner_path: str) -> Path:
        return Path(inner_path)

    def transfer_ownership(self, inner_path: str) -> None:
        pass

    def wrap_command(self, command: Sequence[str], working_directory: str) -> WrappedCommand:
        return WrappedCommand(list(command), working_directory)

    def get_stop_reason(self) -> str | None:
        return None

    def describe_visibility(self) -> str:
        return ""

    def close(self) -> None:
        pass
