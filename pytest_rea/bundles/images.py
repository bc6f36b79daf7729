"""The Dockerfiles of a bundle: their base image, and the Debian packages that they install."""

import sys
from collections.abc import Collection
from fnmatch import fnmatchcase

from pytest_rea.bundles.extras import EXTRAS_FILE
from pytest_rea.bundles.rendering import render
from pytest_rea.captures.capture import Application
from pytest_rea.captures.session_settings import SessionSettings
from pytest_rea.desktop.fixed_home import FIXED_HOME_VARIABLE
from pytest_rea.desktop.processes.programs import DESKTOP_PACKAGES
from pytest_rea.desktop.server.app import SEED_DIRECTORY
from pytest_rea.desktop.services.bundled import SERVICES_ARCHIVE
from pytest_rea.grading.host_names import SHIPPED_HOST

# Without these, most scripts but Latin, Greek and Cyrillic show as boxes.
FONT_PACKAGES = ("fonts-noto-cjk", "fonts-noto-color-emoji", "fonts-noto-core")
# What a desktop installs beside a package, which looks unlike its recording without it. Both have one version.
COMPANIONS = {"libreoffice*": "libreoffice-gtk3"}
EXPORTER_PYTHON = sys.version_info[:2]
# The newest Python for which the protocol's pinned requirements are known to have wheels.
MAX_IMAGE_PYTHON = (3, 15)


def get_base_image() -> str:
    """Return the official Python image, on Debian 12, that has the exporter's minor version of Python.

    A bundle pins the versions of the libraries that the exporter has installed, and another Python might have no
    wheels for those.
    """
    major, minor = min(EXPORTER_PYTHON, MAX_IMAGE_PYTHON)
    return f"python:{major}.{minor}-slim-bookworm"


def list_application_packages(package: str) -> list[str]:
    return [package, *(companion for pattern, companion in COMPANIONS.items() if fnmatchcase(package, pattern))]


def list_further_packages(application: Application, settings: SessionSettings) -> list[str]:
    """Return the packages that `settings` add to those of `application`."""
    packages = set(settings.list_support_packages())
    for package in settings.list_packages(None):
        packages.update(list_application_packages(package))
    return sorted(packages - set(list_application_packages(str(application.package))))


def render_dockerfile(
    application: Application,
    settings: SessionSettings,
    files: Collection[str],
    shared_with_agent: bool,
    service_packages: Collection[str] = (),
) -> str:
    """Return the Dockerfile for `application`. `files` are the paths in the build context."""
    return render(
        "Dockerfile",
        base_image=get_base_image(),
        desktop=sorted({*DESKTOP_PACKAGES, *FONT_PACKAGES}),
        packages=list_application_packages(str(application.package)),
        version=application.version,
        further_packages=list_further_packages(application, settings),
        home=settings.home or SHIPPED_HOST.home,
        home_variable=FIXED_HOME_VARIABLE,
        files=files,
        extras_file=EXTRAS_FILE,
        has_seed_directory=any(path.startswith(f"{SEED_DIRECTORY}/") for path in files),
        shared_with_agent=shared_with_agent,
        services_archive=SERVICES_ARCHIVE,
        service_packages=service_packages,
    )
