"""The description of one desktop session. Environments, replays, the recorder and a bundle's server each build one."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pytest_rea.captures.session_settings import DEFAULT_SESSION_SETTINGS, LAUNCHER_PROGRAM, SessionSettings
from pytest_rea.desktop.processes.process_group import START_SECONDS
from pytest_rea.desktop.readiness import InitialScreen
from pytest_rea.desktop.seeding import rewrite_home_file
from pytest_rea.desktop.solution import HEIGHT, WIDTH
from pytest_rea.desktop.x11.display import ServerStarter, start_xvfb
from pytest_rea.grading.host_names import SHIPPED_HOST, Host, HostRewriter
from pytest_rea.sandbox.bubblewrap import DEFAULT_SANDBOX
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.views.filesystem_layout import EMPTY_DECLARED_LAYOUT, DeclaredLayout

if TYPE_CHECKING:
    from pytest_rea.desktop.session import Session


class Service(Protocol):
    """Something that starts in the sandbox before the application, and stops with the session."""

    @property
    def commands(self) -> Sequence[Sequence[str]]:
        """The commands that it runs. The sandbox makes their programs visible."""

    def run(self, session: Session) -> AbstractContextManager[object]:
        """Return a context manager that starts the service, waits until it is ready, and stops it on exit.

        It is entered once the home is seeded, and the display and the session bus are running. It may start processes
        in `session.service_group`, which the session kills, and add variables to `session.environment`, which the
        application inherits.
        """


class Launch(NamedTuple):
    """Everything that `Session` needs to start. Derive a variant with `_replace`.

    Attributes:
        command: The application's command line.
        files: The contents of the seed's files, by path under the home.
        old_homes: The home paths, beside `/home/user`, that `files` or `command` refer to.
        window_class: The class of the window to wait for. None accepts any window.
        package: The Debian package of the application, for the error if it is not installed.
        settings: Whether there is a desktop, and the capture's further packages, home path and setup commands.
        is_recording: Whether every installed application may open a file that no declared package handles.
        working_directory: The application's working directory, relative to the home.
        stated: The seed's empty directories and file modes.
        directories: Further directories to create in the home.
        sandbox: What isolates the application and its private display.
        recorded_host: The home path, user name and host name that the sandbox reproduces.
        fixed_home: An empty directory to use as the home where there is no sandbox, instead of a temporary one.
        hidden_paths: The paths that the sandbox must hide, such as the task's directory.
        services: They are started in this order, and stopped in reverse.
        loopback_names: Further host names for the loopback, which are those of the services.
        write_delays: By path, the seconds after an input within which a timer may still write the file.
        screen_size: The width and height of a private display, in pixels.
        accessibility: Whether applications expose their AT-SPI accessibility tree.
        maximized: Whether the application's first windows are maximized.
        start_seconds: The timeout for the application's first window.
        start_server: Starts the X server of a private display.
        initial_screen: Shortens the start of each session after the first that is given the same object.
    """

    command: Sequence[str]
    files: Mapping[str, bytes] = {}
    old_homes: Sequence[str | None] = ()
    window_class: str | None = None
    package: str | None = None
    working_directory: str = ""
    stated: DeclaredLayout = EMPTY_DECLARED_LAYOUT
    directories: Sequence[str] = ()
    sandbox: Sandbox | None = DEFAULT_SANDBOX
    recorded_host: Host = SHIPPED_HOST
    hidden_paths: Sequence[Path] = ()
    services: Sequence[Service] = ()
    loopback_names: Sequence[str] = ()
    write_delays: Mapping[str, float] = {}
    screen_size: tuple[int, int] = (WIDTH, HEIGHT)
    accessibility: bool = False
    maximized: bool = False
    start_seconds: float = START_SECONDS
    start_server: ServerStarter = start_xvfb
    initial_screen: InitialScreen | None = None
    settings: SessionSettings = DEFAULT_SESSION_SETTINGS
    is_recording: bool = False
    fixed_home: Path | None = None

    @property
    def packages(self) -> list[str]:
        """The packages whose applications the launcher and the file handlers offer."""
        return self.settings.list_packages(self.package)

    @property
    def has_application(self) -> bool:
        """False for a desktop that starts with its launcher alone."""
        return not self.settings.desktop or list(self.command) != [LAUNCHER_PROGRAM]

    def as_seeded(self, path: str, home: str | Path) -> bytes:
        """Return the seed file `path` as a session writes it to the home `home`."""
        rewriter = HostRewriter([SHIPPED_HOST, *map(Host, self.old_homes)], Host(str(home)))
        return rewrite_home_file(path, self.files[path], rewriter)
