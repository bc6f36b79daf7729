"""The keys of capture.json that configure a session beyond its application. A bundle's app.json repeats them."""

from typing import Annotated

from pydantic import Field

from pytest_rea.models import ErrorMessage, ForbiddenPattern, HomePath, StoredModel

# By Debian's policy. Nothing else may reach a Dockerfile, and apt reads a final "-" as "remove".
PACKAGE_NAME_PATTERN = r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]"
# Directories of the system, of a bundle's image or of its runner.
RESERVED_HOME_PATTERN = (
    r"^/(bin|boot|dev|etc|lib\w*|logs|nix|opt|proc|root|run|sbin|solution|srv|sys|tests|tmp|usr|var)(/|$)"
    r"|^/home$|^/home/(agent|rea)(/|$)"
)
# The launcher is the application of a desktop that has no command of its own.
LAUNCHER_PROGRAM = "tint2"
FILE_MANAGER_PACKAGE, TERMINAL_PACKAGE = "pcmanfm", "xterm"
DEFAULT_SETUP_TIMEOUT_SECONDS = 60

DebianPackage = Annotated[
    str, Field(pattern=f"^{PACKAGE_NAME_PATTERN}$"), ErrorMessage("must be the name of a Debian package, such as jq")
]
HomeDirectory = Annotated[
    str,
    Field(pattern=r"^(/[A-Za-z0-9_][A-Za-z0-9_.-]*)+$", max_length=200),
    ForbiddenPattern(RESERVED_HOME_PATTERN),
    ErrorMessage(
        "must be an absolute path of letters, digits and ._- such as /home/user, "
        "outside the system's directories, /home/agent and /home/rea"
    ),
]
Argument = Annotated[str, ForbiddenPattern(r"\x00")]
SetupCommand = Annotated[
    Annotated[Argument, Field(min_length=1)] | Annotated[list[Argument], Field(min_length=1)],
    ErrorMessage("must be a shell command, or a list of a program and its arguments"),
]


class SessionSettings(StoredModel):
    """docs/desktop.md describes each key."""

    desktop: bool = False
    packages: list[DebianPackage] = Field(default_factory=list)
    home: HomeDirectory | None = None
    setup: list[SetupCommand] = Field(default_factory=list)
    setup_timeout_seconds: Annotated[int, Field(ge=1, le=600)] = DEFAULT_SETUP_TIMEOUT_SECONDS
    setup_outputs: list[HomePath] = Field(default_factory=list)

    def list_packages(self, application_package: str | None) -> list[str]:
        """Return the packages whose applications a session offers, in the launcher's order."""
        packages = [FILE_MANAGER_PACKAGE, TERMINAL_PACKAGE] if self.desktop else []
        packages += self.packages
        if application_package and application_package != LAUNCHER_PROGRAM:
            packages.append(application_package)
        return list(dict.fromkeys(packages))

    def list_support_packages(self) -> list[str]:
        """Return the packages of the launcher and of `xdg-open`, as far as these settings use them."""
        packages = [LAUNCHER_PROGRAM] if self.desktop else []
        if self.desktop or self.packages:
            packages += ["libglib2.0-bin", "shared-mime-info"]
        return packages


DEFAULT_SESSION_SETTINGS = SessionSettings.model_construct()
