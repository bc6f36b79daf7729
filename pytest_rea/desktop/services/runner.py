"""Starts the processes of a capture's services, and reads their records."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.services import ServiceDefinition, ServiceFields
from pytest_rea.desktop.home_snapshots import read_home
from pytest_rea.desktop.processes.process_group import ProcessGroup, wait_for, wait_until_idle
from pytest_rea.desktop.processes.programs import DesktopError, build_base_environment
from pytest_rea.desktop.services import relay
from pytest_rea.sandbox.protocol import RunningSandbox

# Without a sandbox, the previous episode's service may still be stopping.
PORT_RELEASE_TIMEOUT_SECONDS = 3
# A service that is still handling a request is waited for, before its records are read.
IDLE_SAMPLE_COUNT, IDLE_TIMEOUT_SECONDS = 3, 5
PYTHON = os.path.realpath(sys.executable)


class ServiceError(DesktopError):
    """A service did not start, or has exited. The episode has no verdict."""


class RunningService(NamedTuple):
    fields: ServiceFields
    group: ProcessGroup
    process: subprocess.Popen[bytes]
    # By the path that this process uses.
    records_directory: Path

    def require_running(self) -> None:
        """Raise `ServiceError` if the service has exited."""
        status = self.process.poll()
        if reason := self.group.sandbox.get_stop_reason():
            ending = f"was killed: {reason}"
        elif status is None:
            return
        else:
            ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise ServiceError(
            f"the service {self.fields.name!r} {ending}. It must run in the foreground until the episode ends, "
            f"so this is a fault of the task and not of the agent{self.group.read_output_tail()}"
        )


def build_relay_command(mode: str, port: int) -> list[str]:
    """Return the command for relay.py. It contains the script, so that no sandbox needs to show this package."""
    return [PYTHON, "-I", "-S", "-c", Path(relay.__file__).read_text(encoding="utf-8"), mode, str(port)]


class ServiceRunner:
    """Starts `definitions` in order, each once the one before it listens. `close` stops them.

    Args:
        definitions: The services.
        sandbox: A sandbox for the services alone, which the caller closes. With None they are unconfined.
        listeners: With a sandbox, the bound socket to forward to each service, by port.

    Raises:
        ServiceError: A service exited, or did not listen within its `start_timeout_seconds`.
    """

    def __init__(
        self,
        definitions: Sequence[ServiceDefinition],
        sandbox: RunningSandbox | None = None,
        listeners: Mapping[int, socket.socket] | None = None,
    ) -> None:
        self._services: list[RunningService] = []
        with ExitStack() as stack:
            for definition in definitions:
                group = stack.enter_context(closing(ProcessGroup(sandbox)))
                listener = listeners[definition.fields.port] if listeners else None
                if listener is None:
                    require_free_port(definition.fields)
                service = start_service(definition, group)
                wait_until_listening(service, listener)
                self._services.append(service)
            self._cleanup = stack.pop_all()

    def list_groups(self) -> list[ProcessGroup]:
        return [service.group for service in self._services]

    def read_records(self) -> dict[str, bytes]:
        """Return the files of each records directory as `services/NAME/PATH`. Raises `ServiceError` after an exit."""
        wait_until_idle(self.list_groups(), IDLE_SAMPLE_COUNT, IDLE_TIMEOUT_SECONDS)
        records = {}
        for service in self._services:
            service.require_running()
            for path, data in read_home(service.records_directory).items():
                records[f"services/{service.fields.name}/{path}"] = data
        return records

    def close(self) -> None:
        self._cleanup.close()


def require_free_port(fields: ServiceFields) -> None:
    if not wait_for(lambda: not relay.is_port_open(fields.port), PORT_RELEASE_TIMEOUT_SECONDS):
        raise ServiceError(
            f"the service {fields.name!r} cannot start: port {fields.port} is in use. Without the sandbox it uses this "
            "machine's loopback, so stop the other program or episode"
        )


def start_service(definition: ServiceDefinition, group: ProcessGroup) -> RunningService:
    """Start the service's command in `group`, in a new copy of its source."""
    fields, sandbox = definition.fields, group.sandbox
    program = fields.command[0]
    if "/" not in program and shutil.which(program) is None:
        raise ServiceError(
            f"the service {fields.name!r} cannot start: {program!r} is not installed. Install it, and list its Debian "
            'package in the service\'s "packages". Name a program of the source directory as ./NAME'
        )
    directory = f"{sandbox.scratch_directory}/service-{fields.name}"
    outer_directory = sandbox.get_outer_path(directory)
    definition.write_source(outer_directory / "source")
    for name in ("records", "tmp"):
        (outer_directory / name).mkdir()
    sandbox.transfer_ownership(directory)
    environment = build_base_environment() | {
        "HOME": directory,
        "PORT": str(fields.port),
        "REA_RECORDS_DIRECTORY": f"{directory}/records",
        "TMPDIR": f"{directory}/tmp",
    }
    try:
        process = group.start(fields.command, environment, cwd=Path(directory, "source"))
    except DesktopError as error:
        raise ServiceError(f"the service {fields.name!r} cannot start: {error}") from None
    group.servers[f"the service {fields.name!r}"] = process
    return RunningService(fields, group, process, outer_directory / "records")


def wait_until_listening(service: RunningService, listener: socket.socket | None) -> None:
    """Wait until `service` accepts connections, through a relay from `listener` if there is one."""
    fields = service.fields
    is_listening: Callable[[], object] = partial(relay.is_port_open, fields.port)
    if listener:
        service.group.start(build_relay_command("forward", fields.port), {}, stdout=listener.fileno())
        is_listening = partial(listener.getsockopt, socket.SOL_SOCKET, socket.SO_ACCEPTCONN)

    def is_ready() -> bool:
        service.require_running()
        return bool(is_listening())

    if not wait_for(is_ready, fields.start_timeout_seconds, relay.POLL_INTERVAL_SECONDS):
        raise ServiceError(
            f"the service {fields.name!r} did not listen on 127.0.0.1:{fields.port} within "
            f'{fields.start_timeout_seconds} s. Check its "port", or raise its "start_timeout_seconds"'
            f"{service.group.read_output_tail()}"
        )
