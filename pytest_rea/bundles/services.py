"""What the services of a capture add to a bundle."""

import shutil
from collections.abc import Sequence

from pytest_rea.captures.services import ServiceDefinition
from pytest_rea.desktop.recording.packages import find_file_package
from pytest_rea.desktop.services.bundled import SERVICES_ARCHIVE, pack_services

# The base image has them.
IMAGE_PROGRAMS = ("bash", "python", "python3", "sh")


def build_service_files(definitions: Sequence[ServiceDefinition]) -> dict[str, bytes]:
    return {SERVICES_ARCHIVE: pack_services(definitions)} if definitions else {}


def list_service_packages(definitions: Sequence[ServiceDefinition]) -> list[str]:
    """Return the declared Debian packages, and those that provide the services' programs on this machine."""
    packages = set()
    for definition in definitions:
        packages.update(definition.fields.packages)
        program = definition.fields.command[0]
        if program in IMAGE_PROGRAMS or program.startswith("."):
            continue
        if (file := shutil.which(program)) and (package := find_file_package(file)):
            packages.add(package)
    return sorted(packages)
