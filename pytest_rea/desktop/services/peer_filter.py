"""Keeps the accounts that an agent controls in a bundle's container from the server's data plane.

The data plane serves the services' records to the verifier, on a port that every process in the container can reach.
"""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# The Dockerfile's `rea`, which runs the applications, and `agent`, which has Harbor's shell.
AGENT_USER_IDS = (10001, 10002)
PUBLIC_PATHS = ("/mcp", "/mcp/", "/.well-known/agent-env.json")
SOCKET_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")
ESTABLISHED_STATE = "01"


def list_socket_owners(local_port: int, remote_port: int) -> Iterator[int | None]:
    """Yield the user id of each local socket from `local_port` to `remote_port`, or None if it is closing.

    The kernel no longer reports the owner of a socket that its process has closed.
    """
    for table in SOCKET_TABLES:
        with contextlib.suppress(FileNotFoundError):
            for line in Path(table).read_text(encoding="ascii").splitlines()[1:]:
                _, local_address, remote_address, state, _, _, _, user_id, *_ = line.split()
                if local_address.endswith(f":{local_port:04X}") and remote_address.endswith(f":{remote_port:04X}"):
                    yield int(user_id) if state == ESTABLISHED_STATE else None


def is_client_allowed(client_port: int, server_port: int, user_ids: Collection[int]) -> bool:
    """Return whether the connection from `client_port` is still established, and none of `user_ids` owns it."""
    if any(owner is None or owner in user_ids for owner in list_socket_owners(client_port, server_port)):
        return False
    # A local client that has reset its connection has no socket, like a remote one. The reset removes the server's too.
    return any(owner is not None for owner in list_socket_owners(server_port, client_port))


def filter_peers(application: ASGIApp, user_ids: Collection[int] = AGENT_USER_IDS) -> ASGIApp:
    """Return `application`, restricted to `PUBLIC_PATHS` for local clients with one of `user_ids`."""

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        is_restricted = scope["type"] == "http" and scope["path"] not in PUBLIC_PATHS
        if is_restricted and not is_client_allowed(scope["client"][1], scope["server"][1], user_ids):
            await PlainTextResponse("only the runner may use this path", 403)(scope, receive, send)
            return
        await application(scope, receive, send)

    return handle_request
