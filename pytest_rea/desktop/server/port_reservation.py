"""The root process of a bundle's image, which keeps the server's listening socket open.

The server shares an account with the application, so a terminal can kill it. The socket then stays open in this
process, so that no other process can bind the port and answer the verifier.
"""

import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from pytest_rea.errors import ReaError

CLIENT_TIMEOUT_SECONDS = 1.0
MAX_REQUEST_BYTES = 65536


def reserve_port(host: str, port: int) -> socket.socket:
    """Bind `host` and `port`, fork, and return the socket in the child. Call it as root, before any thread starts.

    The socket does not listen yet, since runners take an accepted connection to mean that the window is up.
    """
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        raise ReaError(f"cannot bind port {port} on {host}: {error.strerror}") from None
    if server_pid := os.fork():
        supervise_server(server_pid, listener)
    return listener


def supervise_server(server_pid: int, listener: socket.socket) -> NoReturn:
    """Exit with the server if it fails to start or this process receives SIGTERM. Otherwise keep `listener` open."""
    is_stopping = False

    def stop_server(*_: object) -> None:
        nonlocal is_stopping
        is_stopping = True
        with suppress(ProcessLookupError):
            os.kill(server_pid, signal.SIGTERM)

    signal.signal(signal.SIGTERM, stop_server)
    signal.signal(signal.SIGINT, stop_server)
    exit_code = os.waitstatus_to_exitcode(os.waitpid(server_pid, 0)[1])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if is_stopping or not listener.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
        sys.exit(exit_code)
    reject_requests(listener, f"the server exited unexpectedly with code {exit_code}")


def reject_requests(listener: socket.socket, reason: str) -> NoReturn:
    """Answer every connection to `listener` with HTTP status 503 and `reason`."""
    response = f"HTTP/1.1 503 {reason}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()
    with suppress(OSError):
        print(reason, file=sys.stderr, flush=True)
    listener.setblocking(True)
    while True:
        with suppress(OSError), listener.accept()[0] as connection:
            connection.settimeout(CLIENT_TIMEOUT_SECONDS)
            connection.recv(MAX_REQUEST_BYTES)
            connection.sendall(response)
