"""The interface between a desktop and the mechanism that isolates it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from pytest_rea.errors import ReaError
from pytest_rea.grading.host_names import Host

# Opts out for a bundle's server, which a runner starts and which therefore takes no flag.
OPT_OUT_VARIABLE = "REA_NO_SANDBOX"
OPT_OUT_ADVICE = (
    "To run the application without isolation, pass sandbox=None in Python or --no-sandbox to rea, "
    f"set rea_sandbox = false for pytest, or set {OPT_OUT_VARIABLE}=1 for agent-env"
)


def is_opted_out() -> bool:
    """Return whether the environment tells a bundle's server to use no sandbox."""
    return os.environ.get(OPT_OUT_VARIABLE) == "1"


class SandboxError(ReaError):
    """A sandbox cannot be started. The message names the cause and the opt-out."""

    def __str__(self) -> str:
        return f"the sandbox cannot start: {self.args[0]}.\n{OPT_OUT_ADVICE}."


class SandboxRequest(NamedTuple):
    """What one episode needs from its sandbox."""

    # The home path, user name and host name of the recording. The sandbox chooses any that is None.
    host: Host
    # The commands that will be run. Their programs, and files that they name by absolute path, must be visible.
    commands: Sequence[Sequence[str]]
    # Paths that must not be visible, even inside a directory of programs.
    hidden_paths: Sequence[Path] = ()
    # Further host names that must resolve to 127.0.0.1.
    loopback_names: Sequence[str] = ()


class WrappedCommand(NamedTuple):
    """What to start outside, so that a command runs inside with the same environment, output and exit status."""

    arguments: list[str]
    working_directory: str


class RunningSandbox(Protocol):
    """An empty home and a scratch directory, in which any number of commands share a loopback and a process table."""

    @property
    def host(self) -> Host:
        """The home path, user name and host name that commands see. None of them is None."""

    @property
    def scratch_directory(self) -> str:
        """An existing writable directory outside the home, by the path that commands see."""

    def get_outer_path(self, inner_path: str) -> Path:
        """Return the path by which this process reaches `inner_path`, which is in the home or a temporary directory.

        The result is valid until `close`. Do not resolve it, and do not follow symbolic links below it.
        """

    def transfer_ownership(self, inner_path: str) -> None:
        """Give the commands' user the tree at `inner_path`, which this process has written and no command has used."""

    def wrap_command(self, command: Sequence[str], working_directory: str) -> WrappedCommand:
        """Return what runs `command` inside, in `working_directory`."""

    def get_stop_reason(self) -> str | None:
        """Return why the sandbox killed its processes, such as an exceeded limit, or None if it has not."""

    def describe_visibility(self) -> str:
        """Return a sentence to append to the error of a command that failed to start."""

    def close(self) -> None:
        """Kill every process inside and discard the files. It may be called more than once."""


class Sandbox(Protocol):
    """The configuration of a sandbox. It is picklable, and can be shared by any number of episodes."""

    def start(self, request: SandboxRequest) -> RunningSandbox:
        """Return a new sandbox. Raises `SandboxError` if none can be started."""
