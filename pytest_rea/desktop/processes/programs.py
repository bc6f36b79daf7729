"""The programs that a desktop needs, and what to install when one is missing."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from pytest_rea.errors import ReaError

DEBIAN_PACKAGES = {
    "Xvfb": "xvfb",
    "dconf": "dconf-cli",
    "xkbcomp": "x11-xkb-utils",
    "xprop": "x11-utils",
}
# What a bundle's image needs beside the application itself.
DESKTOP_PACKAGES = (
    "dbus-daemon",
    "dconf-cli",
    "dconf-gsettings-backend",
    "fonts-dejavu-core",
    "openbox",
    "x11-xkb-utils",
    "xdotool",
    "xvfb",
)


class DesktopError(ReaError):
    """The display or the application could not be started or driven."""


class MissingProgram(DesktopError):
    """A program is not installed. The message says which package has it."""


def require(*programs: str, packages: Mapping[str, str] = DEBIAN_PACKAGES) -> None:
    if absent := [program for program in programs if shutil.which(program) is None]:
        names = " ".join(packages.get(program, program) for program in absent)
        raise MissingProgram(f"{', '.join(absent)}: not installed. On Debian or Ubuntu: sudo apt-get install {names}")


def build_base_environment() -> dict[str, str]:
    """Return a desktop's minimal environment, without API keys, a session bus or the user's settings."""
    return {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8"}


def run_program(command: Sequence[str], environment: Mapping[str, str], stdin: str = "", timeout: float = 120) -> str:
    """Run `command`, and return its standard output."""
    try:
        done = subprocess.run(
            command,
            env=environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except FileNotFoundError:
        require(command[0])
        raise
    except subprocess.TimeoutExpired:
        raise DesktopError(f"{command[0]} did not finish in {timeout:g} s") from None
    if done.returncode:
        raise DesktopError(f"{command[0]} failed with status {done.returncode}: {done.stderr.strip()[-500:]}")
    return done.stdout
