"""An X display: a private one under Xvfb and Openbox, or the one that the user is looking at."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Self

from pytest_rea.desktop.closeable import Closeable
from pytest_rea.desktop.processes.process_group import START_SECONDS, ProcessGroup, wait_for
from pytest_rea.desktop.processes.programs import DesktopError, build_base_environment, require, run_program
from pytest_rea.desktop.processes.reaper import X_SOCKET_DIRECTORY
from pytest_rea.desktop.x11.screen import DEFAULT_SCREEN_SIZE, ScreenSize
from pytest_rea.sandbox.protocol import RunningSandbox, SandboxError

OPENBOX_SETTINGS = Path(__file__).with_name("openbox.xml")
XVFB = (
    *("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"),
    # Automatic key repeat is off, since the number of repeats would depend on the load and on the agent's speed.
    *("-r", "-ardelay", "60000"),
)
# The programs of a private display that run beside the application.
DISPLAY_PROGRAMS = ("Xvfb", "openbox", "xkbcomp")
EXIT_SECONDS = 5
# No X server listens on these, since 6000 plus the number must be a TCP port.
LINKED_DISPLAY_NUMBERS = range(100_000, 1_000_000_000)
# Starts an X server for a group's processes, and returns their display number. The stack is closed with the display.
type ServerStarter = Callable[[ProcessGroup, ScreenSize, contextlib.ExitStack], str]


def link_display(socket_file: Path, scratch_directory: Path, stack: contextlib.ExitStack) -> str:
    """Return a display name by which this user's X clients reach `socket_file`, which lies in a sandbox.

    Clients look for sockets in one directory only, so a link there leads to a descriptor of the socket. The sandbox's
    processes cannot redirect a descriptor, and other users cannot follow the link. The reaper of `scratch_directory`
    removes the link, and `stack` closes the descriptor.
    """
    number = secrets.choice(LINKED_DISPLAY_NUMBERS)
    try:
        descriptor = os.open(socket_file, os.O_PATH | os.O_NOFOLLOW)
        stack.callback(os.close, descriptor)
        private_link = scratch_directory / "socket"
        private_link.symlink_to(f"/proc/{os.getpid()}/fd/{descriptor}")
        with contextlib.suppress(FileExistsError):
            X_SOCKET_DIRECTORY.mkdir()
            X_SOCKET_DIRECTORY.chmod(0o1777)
        (X_SOCKET_DIRECTORY / f"X{number}").symlink_to(private_link)
    except OSError as error:
        raise SandboxError(f"its display cannot be linked into {X_SOCKET_DIRECTORY}: {error.strerror}") from None
    # Without the protocol, a client would try TCP once the display is gone.
    return f"unix/:{number}"


def start_xvfb(process_group: ProcessGroup, screen_size: ScreenSize, _stack: contextlib.ExitStack) -> str:
    return process_group.start_server([*XVFB, "-screen", "0", f"{screen_size}x24"], build_base_environment())


class Display(Closeable):
    """Use `Display.private()` or `Display.connect_to_user_display()`, as a context manager or with `close`."""

    def __init__(self, name: str, process_group: ProcessGroup | None = None) -> None:
        self.name = name
        self.process_group = process_group
        self.environment = build_base_environment() | {"DISPLAY": name}
        # For programs in the display's sandbox, where it has another name.
        self.inner_environment = self.environment
        self._cleanup = contextlib.ExitStack()

    @classmethod
    def private(
        cls,
        sandbox: RunningSandbox | None = None,
        screen_size: tuple[int, int] = DEFAULT_SCREEN_SIZE,
        start_server: ServerStarter = start_xvfb,
    ) -> Self:
        """A new screen with a window manager, on a display number that nothing else has. Both run in `sandbox`."""
        with contextlib.ExitStack() as stack:
            display = cls.start_private(sandbox, screen_size, start_server)
            stack.callback(display.close)
            display.wait_for_window_manager()
            stack.pop_all()
        return display

    @classmethod
    def start_private(
        cls, sandbox: RunningSandbox | None, screen_size: tuple[int, int], start_server: ServerStarter
    ) -> Self:
        """As `private`, but return while the window manager starts. Call `wait_for_window_manager` before a client."""
        require("Xvfb", "openbox", "xdotool", "xkbcomp")
        screen_size = ScreenSize(*screen_size)
        with contextlib.ExitStack() as stack:
            process_group = stack.enter_context(contextlib.closing(ProcessGroup(sandbox)))
            directory = Path(process_group.sandbox.scratch_directory, "display")
            outer_directory = process_group.sandbox.get_outer_path(str(directory))
            outer_directory.mkdir()
            shutil.copyfile(OPENBOX_SETTINGS, outer_directory / OPENBOX_SETTINGS.name)
            process_group.sandbox.transfer_ownership(str(directory))
            if sandbox:
                # Xvfb does not create it unless it runs as root.
                sandbox.get_outer_path(str(X_SOCKET_DIRECTORY)).mkdir()
                sandbox.transfer_ownership(str(X_SOCKET_DIRECTORY))
            number = start_server(process_group, screen_size, stack)
            display = cls(f":{number}", process_group)
            if sandbox:
                socket_file = sandbox.get_outer_path(f"{X_SOCKET_DIRECTORY}/X{number}")
                display.name = link_display(socket_file, process_group.directory, stack)
                display.environment = display.environment | {"DISPLAY": display.name}
            process_group.servers["openbox"] = process_group.start(
                ["openbox", "--sm-disable", "--config-file", OPENBOX_SETTINGS.name, "--startup", "touch ready"],
                display.inner_environment | {"HOME": str(directory)},
                cwd=directory,
            )
            display._connect(stack)
            display._cleanup = stack.pop_all()
        return display

    def wait_for_window_manager(self) -> None:
        """Wait until a private display's window manager is ready. Raises `DesktopError` if it fails to start."""
        if process_group := self.process_group:
            ready = process_group.sandbox.get_outer_path(f"{process_group.sandbox.scratch_directory}/display/ready")
            wait_for(
                lambda: ready.exists() or process_group.servers["openbox"].poll() is not None, START_SECONDS, 0.002
            )
            if not ready.exists():
                raise DesktopError(process_group.describe_failed_start("openbox"))

    @classmethod
    def connect_to_user_display(cls) -> Self:
        advice = "Run this from a desktop with X11 or XWayland, or add --headless (which needs xvfb and openbox)"
        if not (name := os.environ.get("DISPLAY")):
            raise DesktopError(f"there is no display: DISPLAY is not set. {advice}")
        require("xdotool")
        display = cls(name)
        # The application gets another home, where it would not find the user's cookie.
        display.environment["XAUTHORITY"] = os.environ.get("XAUTHORITY") or str(Path.home() / ".Xauthority")
        try:
            display._connect(display._cleanup)
        except DesktopError:
            raise DesktopError(f"the display {name} cannot be opened. {advice}") from None
        return display

    def _connect(self, stack: contextlib.ExitStack) -> None:
        """Open `connection`, which `stack` closes."""
        from pytest_rea.desktop.x11.connection import Connection

        self.connection = stack.enter_context(contextlib.closing(Connection(self.name)))
        self.screen_size = self.connection.screen_size

    def has_exited(self) -> bool:
        """Return whether this is a private display whose server has exited. Call it after a request has failed."""
        if self.process_group is None:
            return False
        process_group = self.process_group
        # The socket closes before the exit status is available.
        return wait_for(
            lambda: process_group.sandbox.get_stop_reason() or process_group.servers["Xvfb"].poll() is not None,
            EXIT_SECONDS,
            0.01,
        )

    def xdotool(self, *arguments: object, stdin: str = "") -> str:
        return run_program(["xdotool", *map(str, arguments)], self.environment, stdin)

    def ask(self, *arguments: object) -> str:
        """Run an xdotool query, and return an empty string if it fails, as it does when a window has closed."""
        try:
            return self.xdotool(*arguments).removesuffix("\n")
        except DesktopError:
            return ""

    def close(self) -> None:
        self._cleanup.close()
