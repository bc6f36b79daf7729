"""The environment variables of a session's programs, and the files outside the home that they refer to."""

from typing import TYPE_CHECKING

from pytest_rea.desktop.applications.defaults import write_defaults
from pytest_rea.desktop.applications.entries import list_handlers, write_handlers
from pytest_rea.desktop.browser.flags import build_browser_variables
from pytest_rea.sandbox.unconfined import Unconfined

if TYPE_CHECKING:
    from pytest_rea.desktop.session import Session

XDG_DIRECTORIES = {
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
# Toolkits are kept on X, and away from desktop services that are slow to start and write into the home.
TOOLKIT_SETTINGS = {
    "GDK_BACKEND": "x11",
    "GIO_USE_VFS": "local",
    "GIO_USE_VOLUME_MONITOR": "unix",
    "GTK_A11Y": "none",
    "GTK_USE_PORTAL": "0",
    "NO_AT_BRIDGE": "1",
    "QT_QPA_PLATFORM": "xcb",
}
# A caret that blinks is missing from half of the screenshots, and its timer hides whether a save is still to come.
GTK_SETTINGS = "[Settings]\ngtk-cursor-blink=false\ngtk-enable-animations=false\n"


def prepare_environment(session: Session) -> dict[str, str]:
    """Create the directories of `session` outside the home, and return the application's environment variables."""
    launch = session.launch
    directory = f"{session.sandbox.scratch_directory}/session"
    outer_directory = session.sandbox.get_outer_path(directory)
    for name in ("run", "tmp"):
        (outer_directory / name).mkdir(mode=0o700, parents=True)
    for toolkit in ("gtk-3.0", "gtk-4.0"):
        (outer_directory / "defaults" / toolkit).mkdir(parents=True)
        (outer_directory / "defaults" / toolkit / "settings.ini").write_text(GTK_SETTINGS, encoding="utf-8")
    variables = write_defaults(outer_directory, directory)
    if launch.settings.desktop or launch.settings.packages or launch.is_recording:
        variables |= write_handlers(outer_directory, directory, list_handlers(launch.packages, launch.is_recording))
    session.sandbox.transfer_ownership(directory)
    variables |= {"PATH": f"{directory}/bin:{session.display.inner_environment['PATH']}", "SHELL": "/bin/bash"}
    variables |= {name: f"{session.inner_home}/{path}" for name, path in XDG_DIRECTORIES.items()}
    variables |= {"XDG_RUNTIME_DIR": f"{directory}/run", "TMPDIR": f"{directory}/tmp"}
    variables["XDG_CONFIG_DIRS"] = f"/etc/xdg:{directory}/defaults"
    variables |= {"HOME": session.inner_home, "USER": str(session.host.user), "LOGNAME": str(session.host.user)}
    is_confined = not isinstance(session.sandbox, Unconfined)
    variables |= build_browser_variables(launch.command, launch.loopback_names, is_confined)
    return session.display.inner_environment | TOOLKIT_SETTINGS | variables
