"""The application of REA's capture: its launch command under the home, and why a bundle could not install or run it."""

import re
from collections.abc import Collection
from posixpath import basename, join
from urllib.parse import quote, unquote

from pytest_rea.captures.capture import Application
from pytest_rea.captures.names import environment_name
from pytest_rea.captures.rea_models import CaptureFacts, DesktopEntry, Package, WindowMatch
from pytest_rea.captures.rea_paths import HomeMapping, clean_path, has_parent_segment, normalize_path
from pytest_rea.captures.roles import is_under

# The optional `--option=` or `NAME=`, the optional start of a file URL, and the value.
LAUNCH_ARGUMENT = re.compile(r"(--?\w[\w.:-]*=|[A-Za-z_]\w*=)?(file:(?://(?:localhost)?)?(?=/))?(.*)", re.DOTALL)
ARCHIVE_URL = re.compile(r"https?://(?:[\w-]+\.)*(?:(?:archive|ports|security)\.(ubuntu)\.com|(debian)\.org)/")
UBUNTU_SUITE = re.compile(r" noble(?:-updates|-security|-backports)?/")
BUNDLE_SUITE = re.compile(r" bookworm(?:-updates|-security)?/")
# Credentials in a source's URL must not reach a message.
URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def is_distribution_package(package: Package) -> bool:
    """Whether apt installed `package` from the archive of Debian or of Ubuntu 24.04."""
    for index, source in enumerate(package.sources):
        origin = None
        if package.source_origins is None:
            if match := ARCHIVE_URL.match(source):
                origin = (match[1] or match[2]).title()
        elif index < len(package.source_origins):
            origin = package.source_origins[index]
        if origin == "Debian" or (origin == "Ubuntu" and UBUNTU_SUITE.search(source)):
            return True
    return False


def find_package_warning(package: Package) -> str | None:
    """Return a warning if `package` is not from Debian 12, on which a bundle's image is based."""
    if any(BUNDLE_SUITE.search(source) for source in package.sources):
        return None
    return (
        f"the package {package.name} was not recorded from Debian 12, from which the image installs it; "
        "build the image to confirm that Debian 12 has it"
    )


def find_package_problem(package: Package) -> str | None:
    """Return why Debian's package of the same name may be another program than the recorded `package`."""
    if package.kind != "deb" or is_distribution_package(package):
        return None
    advice = "Install the application with apt from the archive of Debian or Ubuntu 24.04, and capture it again"
    if package.sources:
        origin = "from " + URL_CREDENTIALS.sub("", ", ".join(package.sources))
    elif package.package_lists_present is False:
        origin = "whose origin is unknown because the host had no apt package lists"
        advice = "Run apt-get update on that host, and capture the application again"
    else:
        origin = "from a .deb file that no apt repository lists"
    return f"has the package {package.name}, {origin}, but a bundle installs only from Debian's archive. {advice}"


def remove_chdir_option(argv: list[str]) -> list[str]:
    """Return the `env` command line `argv` without its first -C or --chdir option."""
    for index, argument in enumerate(argv):
        if argument in ("-C", "--chdir"):
            return argv[:index] + argv[index + 2 :]
        if argument.startswith(("-C", "--chdir=")):
            return argv[:index] + argv[index + 1 :]
    return argv


class Launch:
    """The recorded command line, with each recorded path at the location that a bundle gives it.

    `recorded_paths` holds the physical paths of the capture's files. `problems` lists why a bundle cannot run
    `command`.
    """

    def __init__(self, result: CaptureFacts, mapping: HomeMapping, recorded_paths: Collection[str]) -> None:
        self.mapping = mapping
        self.recorded_paths = recorded_paths
        self.problems: list[str] = []
        application = result.application
        argv = application.argv
        self.recorded_directory = application.application_working_directory or application.working_directory
        home_path = mapping.get_home_path(mapping.resolve_links(self.recorded_directory))
        self.working_directory = home_path or ""
        if application.application_working_directory and home_path is not None:
            argv = remove_chdir_option(argv)
        self.command = (*argv[:1], *map(self.rewrite_argument, argv[1:]))
        is_relative_program = bool(argv) and "/" in argv[0] and not argv[0].startswith("/")
        if is_relative_program or mapping.get_lexical_path(application.executable.path):
            self.problems.append(
                f"starts the program {application.executable.path} by a path that a bundle lacks. "
                "Start it by the name or path that its package installs, and capture it again"
            )

    def is_recorded(self, path: str) -> bool:
        """Whether the physical `path` is a recorded file, or a directory other than / that contains one."""
        return path != "/" and any(is_under(recorded, [path]) for recorded in self.recorded_paths)

    def crosses_unknown_link(self, path: str) -> bool:
        """Whether a `..` in `path` follows a symbolic link whose target the capture does not record."""
        path = clean_path(path)
        if not has_parent_segment(path) or is_under(path, self.mapping.physical_paths):
            return False
        for alias in self.mapping.aliases:
            if is_under(alias.typed, [path]) and normalize_path(alias.typed) != alias.physical:
                return True
        return False

    def rewrite_argument(self, argument: str) -> str:
        """Return `argument` with the path in it, if that is a recorded one, spelled as a bundle has it."""
        match = LAUNCH_ARGUMENT.fullmatch(argument)
        assert match
        option, scheme, value = match.groups("")
        if not value or value.startswith("-"):
            return argument
        path = unquote(value) if scheme else value
        typed_path = join(self.recorded_directory, path)
        physical_path = self.mapping.resolve_links(typed_path)
        home_path = self.mapping.get_home_path(physical_path)
        is_recorded = self.is_recorded(physical_path)
        is_outside = home_path is None and is_recorded and not is_under(self.mapping.home, [physical_path])
        if is_outside or self.crosses_unknown_link(typed_path):
            self.problems.append(
                f"has the launch argument {argument}, whose path has no location under a bundle's home. "
                'Use a path under the home with no ".." in it, and capture the application again'
            )
            return argument
        # A relative argument that names nothing recorded may not be a path at all.
        if home_path is None or not (is_recorded or path.startswith("/")):
            return argument
        shipped_path = clean_path(join(self.mapping.home, home_path))
        replayed_path = join(self.mapping.home, self.working_directory, path)
        if clean_path(replayed_path) == shipped_path and "//" not in path and "/./" not in path:
            return argument
        return option + scheme + (quote(shipped_path) if scheme else shipped_path)


def build_application(result: CaptureFacts, launch: Launch) -> Application:
    """Return the application of the capture `changes`, to be started with `launch`."""
    entry = result.application.desktop_entry or DesktopEntry()
    window = result.session.window_match or WindowMatch()
    package = result.application.package
    executable = result.application.executable.path
    environment = environment_name(entry.id or executable)
    other_names = [basename(executable), (entry.id or "").rpartition(".")[2], entry.startup_wm_class, window.instance]
    return Application(
        title=entry.name or environment,
        environment=environment,
        command=launch.command,
        package=package.name or None,
        version=package.version or None,
        window_class=window.window_class or None,
        package_kind=package.kind,
        working_directory=launch.working_directory,
        other_names=tuple(filter(None, other_names)),
    )
