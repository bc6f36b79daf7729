"""The services of a bundle: their archive, and the separate account that runs them in the bundle's image.

In the image, the server and the application share one account. So the server starts as root, and forks a process
under the services' account before it drops its privileges. Only that process reads the archive and the records.
"""

import contextlib
import io
import os
import pwd
import sys
import threading
import zipfile
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from pytest_rea.captures.services import ServiceDefinition, ServiceFields, SourceFile
from pytest_rea.desktop.services.declared import DeclaredServices, list_host_names
from pytest_rea.desktop.services.runner import ServiceError, ServiceRunner
from pytest_rea.errors import ReaError

if TYPE_CHECKING:
    from pytest_rea.desktop.launch import Launch, Service
    from pytest_rea.desktop.session import Session

# In the image, only root can enter its directory.
SERVICES_ARCHIVE = "services/services.zip"
# Only the Dockerfile of a bundle sets it.
ACCOUNT_VARIABLE = "REA_SERVICE_ACCOUNT"


class BundledServices(NamedTuple):
    services: Sequence[Service] = ()
    loopback_names: Sequence[str] = ()

    def add_to_launch(self, launch: Launch) -> Launch:
        return launch._replace(services=[*self.services, *launch.services], loopback_names=self.loopback_names)


NO_SERVICES = BundledServices()


def pack_services(definitions: Sequence[ServiceDefinition]) -> bytes:
    """Return a zip archive with `INDEX.json` for the fields of each service, and `INDEX/PATH` for its files."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for index, definition in enumerate(definitions):
            archive.writestr(zipfile.ZipInfo(f"{index}.json"), definition.fields.model_dump_json())
            for path, file in definition.files.items():
                entry = zipfile.ZipInfo(f"{index}/{path}")
                entry.external_attr = (0o755 if file.is_executable else 0o644) << 16
                archive.writestr(entry, file.data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack_services(archive_file: Path) -> list[ServiceDefinition]:
    definitions: list[ServiceDefinition] = []
    files: dict[str, SourceFile] = {}
    with zipfile.ZipFile(archive_file) as archive:
        for entry in archive.infolist():
            if path := entry.filename.partition("/")[2]:
                files[path] = SourceFile(archive.read(entry), bool(entry.external_attr >> 16 & 0o100))
            else:
                files = {}
                definitions.append(ServiceDefinition(ServiceFields.model_validate_json(archive.read(entry)), files))
    return definitions


def switch_account(name: str) -> None:
    """Drop this process's root privileges for good, and continue as the user `name`."""
    account = pwd.getpwnam(name)
    os.initgroups(account.pw_name, account.pw_gid)
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    os.environ.update(HOME=account.pw_dir, USER=account.pw_name, LOGNAME=account.pw_name)


def serve_requests(connection: Connection, definitions: Sequence[ServiceDefinition]) -> None:
    """Answer the requests of `AccountServices` until it disconnects."""
    with contextlib.suppress(EOFError, ConnectionError), contextlib.ExitStack() as stack:
        runner = None
        while request := connection.recv():
            reply: object = None
            try:
                if request == "read" and runner:
                    reply = runner.read_records()
                else:
                    stack.close()
                    runner = None
                if request == "start":
                    runner = stack.enter_context(contextlib.closing(ServiceRunner(definitions)))
            except (ReaError, OSError) as error:
                reply = ServiceError(str(error))
            connection.send(reply)


def run_account_process(connection: Connection, definitions: Sequence[ServiceDefinition]) -> NoReturn:
    try:
        os.setsid()
        switch_account(os.environ[ACCOUNT_VARIABLE])
        serve_requests(connection, definitions)
    except Exception as error:
        print(f"the services' process failed: {error!r}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


class AccountServices:
    """A `Service` that runs `definitions` under the services' account. Create it as root, before any thread."""

    commands: Sequence[Sequence[str]] = ()

    def __init__(self, definitions: Sequence[ServiceDefinition]) -> None:
        self._lock = threading.Lock()
        self._connection, child_connection = Pipe()
        if os.fork() == 0:
            self._connection.close()
            run_account_process(child_connection, definitions)
        child_connection.close()

    def send_request(self, request: str) -> Any:
        try:
            with self._lock:
                self._connection.send(request)
                reply = self._connection.recv()
        except EOFError, ConnectionError:
            raise ServiceError("the process that runs the services has exited") from None
        if isinstance(reply, ServiceError):
            raise reply
        return reply

    @contextlib.contextmanager
    def run(self, session: Session) -> Iterator[None]:
        self.send_request("start")
        try:
            session.evidence.add_provider(lambda: self.send_request("read") or {})
            yield
        finally:
            with contextlib.suppress(ServiceError):
                self.send_request("stop")


def load_bundled_services(directory: Path) -> BundledServices:
    """Return the services of the environment `directory`. In its image, call this while the process is root."""
    archive_file = directory / SERVICES_ARCHIVE
    is_in_image = ACCOUNT_VARIABLE in os.environ
    if is_in_image and os.geteuid() != 0:
        sys.exit("this image has services, so it must start as root. Its server then drops that privilege")
    if not is_in_image and not archive_file.exists():
        return NO_SERVICES
    definitions = unpack_services(archive_file)
    host_names = list_host_names(definitions)
    if not is_in_image:
        return BundledServices([DeclaredServices(definitions)], host_names)
    # Some engines mount it read-only. Chromium resolves the names without it.
    with contextlib.suppress(OSError), Path("/etc/hosts").open("a", encoding="utf-8") as hosts_file:
        hosts_file.writelines(f"\n127.0.0.1 {name}\n" for name in host_names)
    return BundledServices([AccountServices(definitions)], host_names)
