"""The services of a new capture, which `rea capture --services` reads from a file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_rea.captures.services import ServiceDefinition, ServiceList, load_services
from pytest_rea.desktop.launch import Launch
from pytest_rea.desktop.services.declared import DeclaredServices, add_services
from pytest_rea.errors import ReaError
from pytest_rea.models import StoredModel, parse_model

SERVICES_DIRECTORY = "services"


class ServicesFile(StoredModel):
    services: ServiceList


def read_services_file(file: Path) -> list[ServiceDefinition]:
    """Return the services that `file` declares as capture.json does. Their sources are relative to it."""
    try:
        content = json.loads(file.read_bytes())
    except OSError as error:
        raise ReaError(f"{file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ReaError(f"{file}: not valid JSON: {error}") from None
    if isinstance(content, list):
        content = {"services": content}
    return load_services(parse_model(ServicesFile, content, file).services, file)


def add_services_file(launch: Launch, file: Path | None, seed_directory: Path | None) -> Launch:
    """Return `launch` with the services of `file`, if there is one. No source may be inside `seed_directory`."""
    if file is None:
        return launch
    definitions = read_services_file(file)
    for definition in definitions:
        source = (file.parent / definition.fields.source).resolve()
        if seed_directory and source.is_relative_to(seed_directory.resolve()):
            raise ReaError(f"{file}: {source} is inside --from {seed_directory}, which the agent gets; move it out")
    return add_services(launch, definitions)


def list_definitions(launch: Launch) -> Sequence[ServiceDefinition]:
    return next((each.definitions for each in launch.services if isinstance(each, DeclaredServices)), ())


def store_services(launch: Launch, capture_directory: Path) -> list[dict[str, Any]]:
    """Copy the sources of the services of `launch` into a capture once, and return `services` for capture.json."""
    entries = []
    for definition in list_definitions(launch):
        source = f"{SERVICES_DIRECTORY}/{definition.fields.name}"
        if not (capture_directory / source).exists():
            definition.write_source(capture_directory / source)
        entries.append(definition.fields.model_dump(exclude_defaults=True) | {"source": source})
    return entries
