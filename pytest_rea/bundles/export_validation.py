"""What stops an export, beyond a task that does not validate."""

import re
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from pytest_rea.bundles.seeds import Seed
from pytest_rea.captures.capture import Application, Capture
from pytest_rea.captures.roles import is_under
from pytest_rea.captures.session_settings import PACKAGE_NAME_PATTERN
from pytest_rea.errors import Refused
from pytest_rea.grading.evaluate import files_read, seed_files_read, simple_checks
from pytest_rea.grading.messages.previews import preview
from pytest_rea.hooks import plugin_manager
from pytest_rea.readings import BUILT_IN_MODULES
from pytest_rea.readings.state import FileViews, serialize_entry
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.task import Problem

PACKAGE_NAME = re.compile(PACKAGE_NAME_PATTERN)
PACKAGE_VERSION = re.compile(r"[0-9][A-Za-z0-9.+:~-]*")
# A description of each kind of package that apt cannot install.
FOREIGN_PACKAGE_KINDS = {
    "snap": "a snap",
    "flatpak": "a Flatpak",
    "appimage": "an AppImage",
    "unknown": "a program that no package owns, such as one from a tarball",
}
# The start of a command line, after any `env` and its arguments, that runs such a package.
FOREIGN_LAUNCHERS = {
    "snap": re.compile(r"/snap/|/var/lib/snapd/|(?:\S*/)?snap run "),
    "flatpak": re.compile(r"\S*/flatpak/exports/bin/|(?:\S*/)?flatpak run "),
    "appimage": re.compile(r"\S*(?:\.appimage|/apprun)(?: |$)", re.IGNORECASE),
}
ENV_PREFIX = re.compile(r"^(?:\S*/)?env(?: (?:-\S*|\w+=\S*))* ")


def find_foreign_installer(application: Application) -> str | None:
    """Return a description of the package of `application` if its kind or its command shows that it is no .deb."""
    kind = application.package_kind
    if kind != "deb":
        return FOREIGN_PACKAGE_KINDS.get(kind, f"a package of the kind {kind}")
    command_line = ENV_PREFIX.sub("", " ".join(argument.replace(" ", "_") for argument in application.command))
    for kind, launcher in FOREIGN_LAUNCHERS.items():
        if launcher.match(command_line):
            return FOREIGN_PACKAGE_KINDS[kind]
    return None


def require_runnable_application(capture: Capture) -> Application:
    application = capture.application
    if application is None or not application.command:
        cause = "names no application, so a bundle would have nothing to run; give capture.json its application.command"
    elif not application.window_class:
        cause = "has no window class, so a server could not tell when the application is up"
    elif installer := find_foreign_installer(application):
        cause = (
            f"has an application that apt cannot install: it is {installer}. "
            "Install the application with apt from Debian's archive, and capture it again"
        )
    elif capture.recording.export_problems:
        cause = capture.recording.export_problems[0]
    elif not application.package:
        cause = "names no package for the image to install; give capture.json its application.package"
    elif not PACKAGE_NAME.fullmatch(application.package):
        cause = f"has the package {preview(application.package)}, which is no name that apt can install"
    elif application.version and not PACKAGE_VERSION.fullmatch(application.version):
        cause = f"has the version {preview(application.version)}, which is no Debian version"
    else:
        return application
    raise Refused(f"{capture.directory}: the capture {cause}")


def list_required_files(case: Case) -> list[str]:
    known = case.capture.roles
    checks = case.task.checks
    files = {file for check in checks for file in (*files_read(check, known), *seed_files_read(check, known))}
    return sorted(file for file in files if file not in case.withheld_files)


def refuse_unseeded(case: Case, seed: Seed) -> None:
    """Validation saw a file there, and an agent would find none."""
    for path in list_required_files(case):
        for unseeded_path, cause in seed.unseeded.items():
            if is_under(path, [unseeded_path]) and path not in seed.files and path in case.seed:
                raise Refused(f"{case.task.location('checks')}: {unseeded_path} cannot be shipped: {cause}")


def refuse_plugin_readings(case: Case) -> None:
    built_in = {reading.name for module in BUILT_IN_MODULES for reading in import_module(module).rea_readings()}
    for position, check in enumerate(case.task.checks):
        if foreign := {part["reading"] for part in simple_checks(check) if "reading" in part} - built_in:
            cause = f"the {min(foreign)} reading is a plugin's, which a bundle cannot ship"
            raise Refused(case.task.explain(Problem(position, cause)))


def refuse_plugin_formats(case: Case) -> None:
    """Reject `case` if it uses a plugin's format. A bundle has no plugins, so its server would misread the file."""
    manager = plugin_manager()
    readers = manager.hook.rea_file_view.get_hookimpls()
    plugins = [reader for reader in readers if not reader.function.__module__.startswith("pytest_rea.")]
    if not plugins:
        return
    needed: dict[str, str] = {}

    def record_reader(hook_name: str, _: object, arguments: Mapping[str, Any]) -> None:
        for plugin in plugins if hook_name == "rea_file_view" else ():
            if plugin.function(*(arguments[name] for name in plugin.argnames)) is not None:
                needed[arguments["source"].name] = plugin.plugin_name

    stop_watching = manager.add_hookcall_monitoring(record_reader, lambda *_: None)
    try:
        for files in (case.capture.shipped_seed, case.capture.end):
            for entry in filter(None, map(FileViews(files, case.limits).get, list_required_files(case))):
                serialize_entry(entry)
    finally:
        stop_watching()
    if needed:
        reads = "; ".join(f"{name} is read by the plugin {plugin}" for name, plugin in needed.items())
        raise Refused(f"{case.task.location('checks')}: {reads}, which a bundle cannot ship")
