"""A script that forwards a TCP port from one sandbox to another. It imports only the standard library.

`bind PORT` runs in the desktop's sandbox. It binds a socket, and sends it over the Unix socket on standard output.
`forward PORT` runs in the services' sandbox, with the bound socket as standard output. It starts to listen once the
service accepts connections, and then connects each client to the service.
"""

import contextlib
import socket
import sys
import threading
import time

STANDARD_OUTPUT = 1
BUFFER_BYTES = 1 << 16
POLL_INTERVAL_SECONDS = 0.02


def is_port_open(port: int) -> bool:
    """Return whether a process accepts connections on `port` of this network namespace's loopback."""
    try:
        socket.create_connection(("localhost", port), timeout=1).close()
    except OSError:
        return False
    return True


def send_bound_socket(port: int) -> None:
    with socket.socket(fileno=STANDARD_OUTPUT) as channel, socket.socket() as listener:
        listener.bind(("127.0.0.1", port))
        socket.send_fds(channel, [b"\n"], [listener.fileno()])


def copy_stream(source: socket.socket, destination: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := source.recv(BUFFER_BYTES):
            destination.sendall(chunk)
    with contextlib.suppress(OSError):
        destination.shutdown(socket.SHUT_WR)


def forward_connection(client: socket.socket, port: int) -> None:
    with contextlib.suppress(OSError), client, socket.create_connection(("localhost", port)) as service:
        for connection in (client, service):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        upload = threading.Thread(target=copy_stream, args=(client, service))
        upload.start()
        copy_stream(service, client)
        upload.join()


def forward_port(port: int) -> None:
    listener = socket.socket(fileno=STANDARD_OUTPUT)
    while not is_port_open(port):
        time.sleep(POLL_INTERVAL_SECONDS)
    listener.listen()
    while True:
        client, _ = listener.accept()
        threading.Thread(target=forward_connection, args=(client, port)).start()


if __name__ == "__main__":
    {"bind": send_bound_socket, "forward": forward_port}[sys.argv[1]](int(sys.argv[2]))
