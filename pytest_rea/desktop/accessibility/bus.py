"""An episode's AT-SPI bus, and pipelined method calls on it."""

import itertools
import re
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from jeepney import DBusAddress, HeaderFields, MessageType, Parser, message_bus, new_method_call

from pytest_rea.desktop.processes.process_group import ProcessGroup
from pytest_rea.desktop.processes.programs import DesktopError, MissingProgram

ACCESSIBILITY_PACKAGE = "at-spi2-core"
SERVICE_FILE = Path("/usr/share/dbus-1/services/org.a11y.Bus.service")
# The session bus starts the AT-SPI bus on this request. Qt 5 finds it in no other way.
ADDRESS_COMMAND = (
    *("dbus-send", "--session", "--print-reply=literal", "--reply-timeout=120000"),
    *("--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress"),
)
# These override the variables that disable accessibility in every other episode.
ACCESSIBILITY_VARIABLES = {
    "ACCESSIBILITY_ENABLED": "1",
    "GTK_A11Y": "atspi",
    "NO_AT_BRIDGE": "0",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
}
CONNECT_TIMEOUT_SECONDS = 30
# An application that sends no reply for this long is considered unresponsive.
REPLY_TIMEOUT_SECONDS = 3
MAX_PENDING_CALLS = 200
MAX_MESSAGE_BYTES = 1 << 20


class Reference(NamedTuple):
    """The address of an accessible object."""

    bus_name: str
    path: str


class Call(NamedTuple):
    """A method call. `method` is `Interface.Member`, without the prefix `org.a11y.atspi`."""

    target: Reference
    method: str
    # The D-Bus signature that the reply must have. A reply with another one is discarded.
    reply_signature: str
    signature: str | None = None
    arguments: tuple[Any, ...] = ()
    # Whether `method` names a property to get.
    is_property: bool = False


class AccessibilityBus:
    """Starts the AT-SPI bus of the session bus in `environment`, and connects to it.

    Create it before any application runs. It never reconnects, since an agent could replace the socket with a link.

    Attributes:
        activated_names: The bus names of the applications that have been asked to build their trees.

    Raises:
        DesktopError: The bus is not installed, or does not start.
    """

    def __init__(self, services: ProcessGroup, environment: Mapping[str, str]) -> None:
        require_accessibility_bus()
        output, _ = services.start(ADDRESS_COMMAND, environment, stdout=subprocess.PIPE).communicate()
        match = re.search(r"unix:path=([^,;\s]+)", output.decode(errors="replace"))
        if match is None:
            raise DesktopError(services.describe_failed_start("the accessibility bus"))
        self.activated_names: set[str] = set()
        self._parser = Parser()
        self._serials = itertools.count(1)
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._connect(services.sandbox.get_outer_path(unquote(match[1])))
        except OSError as error:
            self.close()
            raise DesktopError(f"cannot connect to the accessibility bus: {error}") from None

    def _connect(self, path: Path) -> None:
        self._socket.settimeout(CONNECT_TIMEOUT_SECONDS)
        self._socket.connect(str(path))
        # jeepney's handshake states this process's user id, which differs from the one that a sandbox sees.
        # Without a stated id, the bus takes it from the socket.
        self._socket.sendall(b"\0AUTH EXTERNAL\r\nDATA\r\n")
        with self._socket.makefile("rb") as stream:
            stream.readline()
            if not (response := stream.readline()).startswith(b"OK "):
                raise ConnectionRefusedError(f"authentication failed with {response!r}")
        self._socket.sendall(b"BEGIN\r\n" + message_bus.Hello().serialise(next(self._serials)))

    def call_all(self, calls: Sequence[Call], deadline: float, unresponsive_names: set[str]) -> list[Any]:
        """Return the first value of each call's reply, or None for a call that failed or timed out.

        Args:
            deadline: The `time.monotonic` value at which all remaining calls are abandoned.
            unresponsive_names: Bus names that are not called. Those that time out are added to it.

        Raises:
            OSError: The connection is lost.
        """
        results: list[Any] = [None] * len(calls)
        pending_indexes: dict[int, int] = {}
        next_index = 0
        reply_deadline = time.monotonic() + REPLY_TIMEOUT_SECONDS
        while (pending_indexes or next_index < len(calls)) and time.monotonic() < deadline:
            if next_index < len(calls) and len(pending_indexes) < MAX_PENDING_CALLS:
                if calls[next_index].target.bus_name not in unresponsive_names:
                    # An application can return a malformed reference, which jeepney refuses to address.
                    with suppress(ValueError):
                        pending_indexes[self._send_call(calls[next_index])] = next_index
                next_index += 1
                continue
            if time.monotonic() >= reply_deadline:
                unresponsive_names.update(calls[index].target.bus_name for index in pending_indexes.values())
                pending_indexes.clear()
                reply_deadline = time.monotonic() + REPLY_TIMEOUT_SECONDS
                continue
            with suppress(TimeoutError):
                reply = self._receive_message(min(deadline, reply_deadline))
                index = pending_indexes.pop(reply.header.fields.get(HeaderFields.reply_serial), None)
                if index is not None:
                    results[index] = extract_value(reply, calls[index])
                    reply_deadline = time.monotonic() + REPLY_TIMEOUT_SECONDS
        return results

    def _send_call(self, call: Call) -> int:
        """Send `call`, and return its serial number."""
        interface, _, member = f"org.a11y.atspi.{call.method}".rpartition(".")
        signature, arguments = call.signature, call.arguments
        if call.is_property:
            signature, arguments = "ss", (interface, member)
            interface, member = "org.freedesktop.DBus.Properties", "Get"
        address = DBusAddress(call.target.path, call.target.bus_name, interface)
        serial = next(self._serials)
        self._socket.settimeout(REPLY_TIMEOUT_SECONDS)
        self._socket.sendall(new_method_call(address, member, signature, arguments).serialise(serial))
        return serial

    def _receive_message(self, deadline: float) -> Any:
        """Return the next message. Raises `TimeoutError` at `deadline`, and `OSError` if the connection is lost."""
        while (message := self._parser.get_next_message()) is None:
            if (self._parser.next_msg_size or 0) > MAX_MESSAGE_BYTES:
                # Parsing it could take minutes.
                self.close()
            timeout = deadline - time.monotonic()
            if timeout <= 0:
                raise TimeoutError
            self._socket.settimeout(timeout)
            data = self._socket.recv(1 << 16)
            if not data:
                raise ConnectionResetError
            self._parser.add_data(data)
        return message

    def close(self) -> None:
        self._socket.close()


def require_accessibility_bus() -> None:
    """Raise `MissingProgram` unless the AT-SPI bus is installed."""
    if not SERVICE_FILE.is_file():
        raise MissingProgram(
            f"AT-SPI: not installed. On Debian or Ubuntu: sudo apt-get install {ACCESSIBILITY_PACKAGE}"
        )


def extract_value(reply: Any, call: Call) -> Any:
    """Return the value in `reply`, or None if it is an error or does not have `call.reply_signature`."""
    if reply.header.message_type is not MessageType.method_return or not reply.body:
        return None
    signature, value = reply.header.fields.get(HeaderFields.signature), reply.body[0]
    if signature == "v":
        signature, value = value
    return value if signature == call.reply_signature else None
