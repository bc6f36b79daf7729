"""The desktop, packages, home path and setup commands of a new capture."""

import mimetypes
from collections.abc import Iterable
from typing import Any

from pytest_rea.captures.session_settings import SessionSettings
from pytest_rea.desktop.applications.entries import get_installed_entries, list_entries, sort_handlers
from pytest_rea.desktop.applications.launcher import list_buttons
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.recording.program_tracker import ProgramTracker
from pytest_rea.desktop.recording.role_detection import is_visible
from pytest_rea.desktop.session import Session
from pytest_rea.desktop.setup_commands import read_snapshot
from pytest_rea.grading.host_names import SHIPPED_HOST, Host
from pytest_rea.tasks.hosts import SCRATCH_HOME


def find_handler_packages(paths: Iterable[str], packages: list[str]) -> list[str]:
    """Return the installed packages that open the visible files among `paths` that none of `packages` opens."""
    owners = {entry.file: name for name, entries in get_installed_entries().items() for entry in entries}
    installed_handlers = sort_handlers(list_entries(list(get_installed_entries())))
    handled_types = {mime_type for entry in list_entries(packages) for mime_type in entry.mime_types}
    found = set()
    for mime_type in {mimetypes.guess_file_type(path)[0] for path in paths if is_visible(path)} - handled_types:
        if handler := next((entry for entry in installed_handlers if mime_type in entry.mime_types), None):
            found.add(owners[handler.file])
    return sorted(found)


def apply_settings(launch: Launch, settings: SessionSettings) -> Launch:
    """Return the launch of a new recording. A desktop also offers the applications that open the files of `launch`."""
    if settings.desktop:
        handler_packages = find_handler_packages(launch.files, settings.list_packages(None))
        settings = settings.model_copy(update={"packages": [*settings.packages, *handler_packages]})
    return launch._replace(settings=settings)


def describe_start(launch: Launch) -> str:
    """Return the message that announces `launch` to the person who records."""
    if not launch.settings.desktop:
        return f"Starting {launch.command[0]}."
    labels = ", ".join(button.label for button in list_buttons(launch.packages))
    return f"Starting a desktop with {labels}. Start any other program from the terminal, or add it with --package."


class SessionFields:
    """Collects the keys of capture.json that say what the session of a recording had and used."""

    def __init__(self) -> None:
        self.tracker = ProgramTracker()
        self.setup_outputs: list[str] = []

    def prepare_launch(self, launch: Launch) -> Launch:
        """Return `launch` with every installed file handler, and with its programs tracked."""
        return launch._replace(is_recording=True, services=[*launch.services, self.tracker])

    def adopt_setup_outputs(self, launch: Launch, session: Session) -> Launch:
        """Return `launch` with the files that the setup commands of `session` created, which the seed will have."""
        if session.setup_result is None:
            return launch
        self.setup_outputs = session.setup_result.adopt_outputs()
        home = read_snapshot(session.open_home())
        created_files = set(session.setup_result.created_files)
        outputs = {path: home.read(path) or b"" for path in home.paths() if path in created_files}
        return launch._replace(files={**launch.files, **outputs})

    def build_fields(self, launch: Launch, application_package: str | None, host: Host) -> dict[str, Any]:
        """Return the keys that differ from their defaults. `host` is the one that the capture's files name."""
        settings = launch.settings
        known_packages = [*settings.list_packages(application_package), *settings.list_support_packages()]
        used = self.tracker.find_used_software(known_packages)
        fields = settings.model_dump(exclude_defaults=True)
        found_fields = {
            "packages": [*settings.packages, *used.packages],
            # Without a sandbox, the recording had a temporary home.
            "home": settings.home or (SHIPPED_HOST.home if SCRATCH_HOME.fullmatch(str(host.home)) else None),
            "setup_outputs": self.setup_outputs,
            # An application that has no package is refused for that, and the author then names one.
            "unpackaged_programs": used.unpackaged_programs if application_package or settings.desktop else None,
        }
        return fields | {name: value for name, value in found_fields.items() if value}
