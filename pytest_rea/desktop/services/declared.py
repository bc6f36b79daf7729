"""Attaches the services of a capture to a session."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from pytest_rea.captures.services import ServiceDefinition
from pytest_rea.desktop.processes.process_group import START_SECONDS, ProcessGroup
from pytest_rea.desktop.services.runner import PYTHON, ServiceError, ServiceRunner, build_relay_command
from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.sandbox.protocol import SandboxRequest
from pytest_rea.sandbox.unconfined import Unconfined

if TYPE_CHECKING:
    from pytest_rea.desktop.launch import Launch, Service
    from pytest_rea.desktop.session import Session


class DeclaredServices(NamedTuple):
    """A `Service` that runs `definitions`, and adds their records to the session's evidence.

    If the session has a sandbox, they get a second one, and only their ports are forwarded to it.
    """

    definitions: Sequence[ServiceDefinition]

    @property
    def commands(self) -> list[list[str]]:
        return [[PYTHON]]

    @contextmanager
    def run(self, session: Session) -> Iterator[None]:
        with ExitStack() as stack:
            sandbox, listeners = None, {}
            if session.launch.sandbox and not isinstance(session.sandbox, Unconfined):
                commands = [[PYTHON], *(definition.fields.command for definition in self.definitions)]
                request = SandboxRequest(
                    SHIPPED_HOST, commands, session.launch.hidden_paths, loopback_names=session.launch.loopback_names
                )
                sandbox = stack.enter_context(closing(session.launch.sandbox.start(request)))
                for definition in self.definitions:
                    port = definition.fields.port
                    listeners[port] = stack.enter_context(bind_socket(session.service_group, port))
            runner = stack.enter_context(closing(ServiceRunner(self.definitions, sandbox, listeners)))
            if sandbox:
                # Closing it first kills the services at once, so that none can delay the end of the episode.
                stack.callback(sandbox.close)
            session.other_groups += runner.list_groups()
            session.evidence.add_provider(runner.read_records)
            yield


def bind_socket(group: ProcessGroup, port: int) -> socket.socket:
    """Return a socket that is bound to `port` on the loopback of the sandbox of `group`."""
    receiver, sender = socket.socketpair()
    with receiver:
        with sender:
            process = group.start(build_relay_command("bind", port), {}, stdout=sender.fileno())
        receiver.settimeout(START_SECONDS)
        try:
            _, descriptors, _, _ = socket.recv_fds(receiver, 1, 1)
        except TimeoutError:
            descriptors = []
    if not descriptors:
        raise ServiceError(f"port {port} cannot be bound in the sandbox{group.read_output_tail()}")
    process.wait()
    listener = socket.socket(fileno=descriptors[0])
    listener.set_inheritable(False)
    return listener


def list_host_names(definitions: Sequence[ServiceDefinition]) -> list[str]:
    return sorted({definition.fields.host for definition in definitions if definition.fields.host})


def add_services(launch: Launch, definitions: Sequence[ServiceDefinition]) -> Launch:
    """Return `launch` with `definitions`, which start before its other services."""
    if not definitions:
        return launch
    services: list[Service] = [DeclaredServices(definitions), *launch.services]
    return launch._replace(services=services, loopback_names=list_host_names(definitions))
