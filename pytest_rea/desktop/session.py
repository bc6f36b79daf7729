"""One run of a real application, in a scratch home of its own."""

import itertools
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from subprocess import Popen

import psutil

from pytest_rea.captures.session_settings import LAUNCHER_PROGRAM
from pytest_rea.desktop.accessibility.bus import ACCESSIBILITY_VARIABLES, AccessibilityBus
from pytest_rea.desktop.applications.dpkg import require_packages
from pytest_rea.desktop.applications.launcher import PANEL_WINDOW_CLASS, start_panels
from pytest_rea.desktop.browser.profile import prepare_profiles
from pytest_rea.desktop.browser.tabs import collect_tab_evidence
from pytest_rea.desktop.closeable import Closeable
from pytest_rea.desktop.evidence import Evidence
from pytest_rea.desktop.fixed_home import use_fixed_home
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.live_home import LiveHome
from pytest_rea.desktop.processes.process_group import (
    ProcessGroup,
    list_group_processes,
    wait_for,
    wait_until_idle,
)
from pytest_rea.desktop.processes.programs import DesktopError, MissingProgram, require
from pytest_rea.desktop.readiness import ReadinessWait
from pytest_rea.desktop.seeding import follow_home, seed_home
from pytest_rea.desktop.session_environment import XDG_DIRECTORIES, prepare_environment
from pytest_rea.desktop.setup_commands import build_arguments, run_setup
from pytest_rea.desktop.x11.display import DISPLAY_PROGRAMS, Display
from pytest_rea.desktop.x11.driver import Driver
from pytest_rea.grading.host_names import SHIPPED_HOST
from pytest_rea.sandbox.protocol import SandboxRequest

WINDOW_POLL_SECONDS = 0.01
POLLS_PER_WINDOW_SEARCH = 20
SERVICE_PROGRAMS = (*DISPLAY_PROGRAMS, "dbus-daemon")


class Session(Closeable):
    """Seeds a home, starts the application of `launch` there, and returns once its window is ready for input.

    Use it as a context manager or call `close`, which ends every process and removes the home. Without a `display`
    it starts a private one. With one, which other programs share, `launch.sandbox` is not used.

    Attributes:
        host: The home path, user name and host name that the application sees.
        evidence: The providers of the files under `.rea/` in the home that is graded.
        inner_home: The home's path for the application, and so in the content of its files.
        home: The home's path for this process. Read an agent's work through `open_home` instead.
        setup_result: What the setup commands changed, or None if there are none.
        environment: The application's environment variables.
        service_group: The processes of the session bus and of `launch.services`. They do not count for `is_alive`.
    """

    def __init__(self, launch: Launch, display: Display | None = None) -> None:
        require_application(launch.command, launch.package)
        require("dbus-daemon")
        support_packages = launch.settings.list_support_packages() if launch.settings.desktop else []
        require_packages([*launch.settings.list_packages(None), *support_packages])
        self.launch = launch
        self.program = launch.command[0]
        self.window_class = launch.window_class
        self._old_homes = [SHIPPED_HOST.home, *launch.old_homes]
        self.evidence = Evidence()
        # Those that `launch.services` run in another sandbox.
        self.other_groups: list[ProcessGroup] = []
        with ExitStack() as stack:
            running_sandbox = None
            if launch.fixed_home:
                stack.enter_context(use_fixed_home(launch.fixed_home))
            if launch.sandbox and not display:
                running_sandbox = launch.sandbox.start(self._build_sandbox_request())
                stack.callback(running_sandbox.close)
            self.display = display or stack.enter_context(
                Display.start_private(running_sandbox, launch.screen_size, launch.start_server)
            )
            self.driver = Driver(self.display, self.list_groups)
            self.readiness = ReadinessWait(self.driver, self.list_groups, launch.initial_screen)
            self.service_group = ProcessGroup(running_sandbox)
            stack.callback(self.service_group.close)
            self._application = ProcessGroup(running_sandbox, outlived_by=self.service_group)
            stack.callback(self._application.close)
            self.sandbox = self.service_group.sandbox
            # Closing it first kills everything at once, so that no process can delay the rest.
            stack.callback(self.sandbox.close)
            for group in filter(None, [self._application, self.service_group, self.display.process_group]):
                stack.callback(group.resume_children)
            self.host = self.sandbox.host
            if launch.fixed_home:
                self.host = self.host._replace(home=str(launch.fixed_home))
            self.inner_home = str(self.host.home)
            self.home = self.sandbox.get_outer_path(self.inner_home)
            try:
                self._create_home()
                self.environment = prepare_environment(self)
            except OSError as error:
                raise DesktopError(f"the seed cannot be written to the application's home: {error.strerror}") from None
            self._home_descriptor = os.open(self.home, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, self._home_descriptor)
            self.evidence.add_provider(self._collect_tabs)
            self._start_services(stack)
            self.setup_result = run_setup(self) if launch.settings.setup else None
            self._start_programs()
            self._cleanup = stack.pop_all()

    def _build_sandbox_request(self) -> SandboxRequest:
        # With the home's files named by a relative path, only other arguments refer to this machine's files.
        commands: list[Sequence[str]] = [follow_home(self.launch.command, self._old_homes, ".")]
        commands += [[program] for program in SERVICE_PROGRAMS]
        for service in self.launch.services:
            commands += service.commands
        for command in self.launch.settings.setup:
            commands.append(follow_home(build_arguments(command), self._old_homes, "."))
        host = self.launch.recorded_host
        host = host._replace(home=self.launch.settings.home or host.home)
        return SandboxRequest(host, commands, self.launch.hidden_paths, self.launch.loopback_names)

    def _create_home(self) -> None:
        launch = self.launch
        files = prepare_profiles(launch.files, launch.command)
        seed_home(self.home, files, self._old_homes, launch.stated, self.inner_home)
        for directory in (*XDG_DIRECTORIES.values(), launch.working_directory, *launch.directories):
            mode = 0o700 if directory in XDG_DIRECTORIES.values() else 0o777
            (self.home / directory).mkdir(mode, parents=True, exist_ok=True)
        self.sandbox.transfer_ownership(self.inner_home)

    def _start_services(self, stack: ExitStack) -> None:
        """Start everything that precedes the application. `stack` stops it."""
        if self.launch.accessibility:
            self.environment |= ACCESSIBILITY_VARIABLES
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = self.service_group.start_server(
            ["dbus-daemon", "--session", "--nofork", "--print-address=1"], self.environment
        )
        self.display.wait_for_window_manager()
        self.accessibility_bus = None
        if self.launch.accessibility:
            self.accessibility_bus = AccessibilityBus(self.service_group, self.environment)
            stack.callback(self.accessibility_bus.close)
        for service in self.launch.services:
            stack.enter_context(service.run(self))

    def _start_programs(self) -> None:
        """Start the panels of a desktop, and the application. A desktop is alive as long as its launcher is."""
        panel_processes = start_panels(self) if self.launch.settings.desktop else []
        self._panel_members = set(self._application.members()) if panel_processes else set()
        if self.launch.has_application:
            self._start_application()
        else:
            self.wait_until_idle()
        if panel_processes:
            self._process, self.program = panel_processes[0], LAUNCHER_PROGRAM

    def start_program(self, command: Sequence[str]) -> Popen[bytes]:
        """Start `command` in the home, as one more of the application's processes."""
        return self._application.start(command, self.environment | {"PWD": self.inner_home}, Path(self.inner_home))

    def _start_application(self) -> None:
        launch = self.launch
        command = follow_home(launch.command, self._old_homes, self.inner_home)
        cwd = Path(self.inner_home, launch.working_directory)
        self._process = self._application.start(command, self.environment | {"PWD": str(cwd)}, cwd=cwd)
        self.wait_for_window(launch.start_seconds)
        if launch.maximized:
            self.driver.maximize_windows()
        self.readiness.wait_until_ready()
        # An application may put its window back as it was last time, shortly after showing it.
        if launch.maximized and not self._is_maximized():
            self.driver.maximize_windows()
            self.readiness.wait_until_ready()

    def wait_for_window(self, seconds: float) -> None:
        poll_counter = itertools.count(1)

        def has_window() -> bool:
            if reason := self.sandbox.get_stop_reason():
                raise DesktopError(f"{self.program} was killed before it opened a window: {reason}")
            if self._process.poll() is not None and set(self._application.members()) <= self._panel_members:
                visibility = self.sandbox.describe_visibility()
                raise DesktopError(
                    f"{self.get_end_reason()} before it opened a window{self.read_output_tail()}{visibility}"
                )
            if self.display.process_group:
                # Openbox gives no focus to a splash screen.
                if not (window := self.display.connection.get_active_window()):
                    return False
                active_class = self.display.connection.get_window_class(window)
                if active_class and self.window_class in (None, active_class):
                    return True
            # This search starts a process, so it runs less often.
            return next(poll_counter) % POLLS_PER_WINDOW_SEARCH == 0 and bool(self.windows(self.window_class))

        if not wait_for(has_window, seconds, WINDOW_POLL_SECONDS):
            expected = f" of class {self.window_class!r}" if self.window_class else ""
            others = f", only windows titled {titles}" if (titles := self.titles()) else ""
            raise DesktopError(
                f"{self.program} opened no window{expected} in {seconds:g} s{others}{self.read_output_tail()}"
            )

    def _is_maximized(self) -> bool:
        width = self.launch.screen_size[0]
        connection = self.display.connection
        if connection.get_window_width(connection.get_active_window()) == width:
            return True
        return any(connection.get_window_width(int(window)) == width for window in self.windows())

    def windows(self, window_class: str | None = None) -> list[str]:
        """Return the ids of the application's visible windows, without desktop panels."""
        panel_ids = self.search_windows(PANEL_WINDOW_CLASS) if self.launch.settings.desktop else []
        return [window_id for window_id in self.search_windows(window_class) if window_id not in panel_ids]

    def search_windows(self, window_class: str | None) -> list[str]:
        """Return the ids of the visible windows of `window_class`, or of any class if it is None."""
        search = ("search", "--all", "--onlyvisible")
        pattern = re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", window_class) if window_class else ".+"
        if self.display.process_group:
            return self.display.ask(*search, "--class", f"^{pattern}$").split()
        return [
            window
            for process in self._application.members()
            for window in self.display.ask(*search, "--pid", process.pid, "--class", f"^{pattern}$").split()
        ]

    def _collect_tabs(self) -> dict[str, bytes]:
        return collect_tab_evidence(LiveHome(self._home_descriptor, self.inner_home), self.launch.command)

    def open_home(self) -> LiveHome:
        """Return the home's files, read in a way that is safe whatever the application has put there."""
        return LiveHome(self._home_descriptor, self.inner_home, evidence=self.evidence)

    def processes(self) -> list[psutil.Process]:
        """Return the application's processes, and those of the services that may write its settings."""
        return list_group_processes([self._application, self.service_group])

    def list_application_processes(self) -> list[psutil.Process]:
        return self._application.members()

    def list_groups(self) -> list[ProcessGroup]:
        """Return the process groups of the application, the services and a private display."""
        return [self._application, self.service_group, *self.other_groups, *filter(None, [self.display.process_group])]

    def titles(self) -> list[str]:
        return [title for window in self.windows() if (title := self.display.ask("getwindowname", window))]

    def is_alive(self) -> bool:
        """Return whether the application is running. If its launcher has exited, it must have a window."""
        if self.sandbox.get_stop_reason():
            return False
        return self._process.poll() is None or bool(self._application.members() and self.windows())

    def has_crashed(self) -> bool:
        """Return whether the application ended with a fault, rather than by being closed."""
        return bool(self._process.poll() or self.sandbox.get_stop_reason())

    def require_no_crash(self) -> None:
        if self.has_crashed():
            raise DesktopError(self.get_end_reason() + self.read_output_tail())

    def get_end_reason(self) -> str:
        if reason := self.sandbox.get_stop_reason():
            return f"{self.program} was killed: {reason}"
        status = self._process.poll() or 0
        return f"{self.program} " + (
            f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        )

    def read_output_tail(self) -> str:
        return self._application.read_output_tail()

    def wait_until_idle(self, calm_samples: int = 15, seconds: float = 10) -> bool:
        """Wait until the application has dealt with its input, however busy the machine is."""
        return wait_until_idle(self.list_groups(), calm_samples, seconds)

    def close(self) -> None:
        self._cleanup.close()


def require_application(command: Sequence[str], package: str | None = None) -> None:
    if not command:
        raise DesktopError("there is no command to start; set application.command in capture.json")
    program = command[0]
    if "/" not in program:
        require(program, packages={program: package or program})
    elif Path(program).is_absolute() and shutil.which(program) is None:
        raise MissingProgram(f"{program}: no such program" + (f". Install the package {package}" if package else ""))
