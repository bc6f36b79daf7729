"""An episode's screen as a Xephyr window on the user's desktop.

Xephyr runs outside the sandbox, and is the only program that connects to the user's display. It receives only the input
that is sent to its window, so neither the recorder nor the application can see any other.
"""

import contextlib
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_rea.desktop.processes.process_group import ProcessGroup
from pytest_rea.desktop.processes.programs import require, run_program
from pytest_rea.desktop.processes.reaper import X_SOCKET_DIRECTORY
from pytest_rea.desktop.x11.display import Display
from pytest_rea.desktop.x11.screen import ScreenSize
from pytest_rea.sandbox.unconfined import Unconfined

WINDOW_TITLE = "rea capture"
XEPHYR = (
    *("Xephyr", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-title", WINDOW_TITLE),
    # Otherwise Ctrl+Shift, which many shortcuts have, grabs the user's keyboard and pointer.
    "-no-host-grab",
    # Shared memory cannot cross the sandbox's boundary.
    *("-extension", "MIT-SHM"),
)
INNER_DISPLAY_NUMBER = "0"
RELAY_BUFFER_BYTES = 1 << 18


def copy_stream(source: socket.socket, target: socket.socket) -> None:
    """Copy `source` to `target` until either ends, and then shut both down."""
    with contextlib.suppress(OSError):
        while data := source.recv(RELAY_BUFFER_BYTES):
            target.sendall(data)
    for connection in (source, target):
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


def relay_connection(client: socket.socket, server_path: Path) -> None:
    with client, socket.socket(socket.AF_UNIX) as server, contextlib.suppress(OSError):
        server.connect(str(server_path))
        replies = threading.Thread(target=copy_stream, args=(server, client), daemon=True)
        replies.start()
        copy_stream(client, server)
        replies.join()


@contextlib.contextmanager
def relay_socket(listening_path: Path, server_path: Path) -> Iterator[None]:
    """Listen on the Unix socket `listening_path`, and relay each connection to `server_path`."""

    def accept_connections() -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = listener.accept()
                threading.Thread(target=relay_connection, args=(client, server_path), daemon=True).start()

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(listening_path))
        # The sandbox's processes may run as another user. No other user can reach its directory.
        listening_path.chmod(0o666)
        listener.listen(socket.SOMAXCONN)
        threading.Thread(target=accept_connections, daemon=True).start()
        try:
            yield
        finally:
            listener.shutdown(socket.SHUT_RDWR)


@dataclass
class NestedServer:
    """Starts Xephyr on `user_display`. Give `start_server` to `Launch`."""

    user_display: Display
    process_group: ProcessGroup | None = None

    def start_server(self, process_group: ProcessGroup, screen_size: ScreenSize, stack: contextlib.ExitStack) -> str:
        """Start the X server, and return its display number for the processes of `process_group`. `stack` stops it."""
        require("Xephyr", packages={"Xephyr": "xserver-xephyr"})
        environment = self.user_display.environment
        self.process_group = stack.enter_context(contextlib.closing(ProcessGroup()))
        number = self.process_group.start_server([*XEPHYR, "-screen", str(screen_size)], environment)
        # Xephyr's own copy of the keymap lacks the further layout groups and levels.
        run_program(["xkbcomp", "-w", "0", self.user_display.name, f":{number}"], environment)
        if isinstance(process_group.sandbox, Unconfined):
            return number
        listening_path = process_group.sandbox.get_outer_path(f"{X_SOCKET_DIRECTORY}/X{INNER_DISPLAY_NUMBER}")
        stack.enter_context(relay_socket(listening_path, X_SOCKET_DIRECTORY / f"X{number}"))
        return INNER_DISPLAY_NUMBER

    def is_closed(self) -> bool:
        """Return whether Xephyr has exited, as it does when the user closes its window."""
        return self.process_group is not None and not self.process_group.members()
