"""The services that a capture declares, and their source files."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from pytest_rea.captures.discovery import DATA_DIRECTORIES
from pytest_rea.errors import ReaError
from pytest_rea.models import INVALID_HOME_PATH, ErrorMessage, ForbiddenPattern, StoredModel, require

MAX_SERVICE_COUNT = 8
MAX_SOURCE_FILE_COUNT = 20_000
MAX_SOURCE_MIB = 256
IGNORED_NAMES = {".git", "__pycache__"}
DNS_LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"

ServiceName = Annotated[
    str, Field(pattern=f"^{DNS_LABEL}$"), ErrorMessage("must be lowercase letters, digits and hyphens, such as shop")
]
HostName = Annotated[
    str,
    Field(pattern=rf"^({DNS_LABEL}\.)*[a-z][a-z0-9]*$", max_length=253),
    ErrorMessage("must be a host name in lowercase, such as shop.test"),
]
SourceDirectory = Annotated[
    str,
    ForbiddenPattern(INVALID_HOME_PATH.pattern),
    ErrorMessage("must be a relative path, such as services/shop, with no . or .. or slash at an end"),
]
PackageName = Annotated[
    str, Field(pattern="^[a-z0-9][a-z0-9+.-]+$"), ErrorMessage("must be the name of a Debian package")
]


class ServiceFields(StoredModel):
    """One entry of `services` in capture.json. docs/browser.md describes each key."""

    name: ServiceName
    command: Annotated[list[Annotated[str, ForbiddenPattern(r"\x00")]], Field(min_length=1)]
    source: SourceDirectory
    port: Annotated[int, Field(ge=1024, le=65535)]
    host: HostName | None = None
    packages: list[PackageName] = Field(default_factory=list)
    start_timeout_seconds: Annotated[int, Field(ge=1, le=120)] = 30


ServiceList = Annotated[
    list[ServiceFields],
    Field(max_length=MAX_SERVICE_COUNT),
    require(lambda services: len({each.name for each in services}) == len(services), "must not repeat a name"),
    require(lambda services: len({each.port for each in services}) == len(services), "must not repeat a port"),
]


class SourceFile(NamedTuple):
    data: bytes
    is_executable: bool


class ServiceDefinition(NamedTuple):
    """A declared service, with its files by their paths in its source directory."""

    fields: ServiceFields
    files: Mapping[str, SourceFile]

    def write_source(self, directory: Path) -> None:
        """Create `directory` with the source files."""
        directory.mkdir(parents=True)
        for path, file in self.files.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_bytes(file.data)
            (directory / path).chmod(0o755 if file.is_executable else 0o644)


def read_source(directory: Path) -> dict[str, SourceFile]:
    """Return the files under `directory`. Raises `ValueError` for a link that leaves it, or if a limit is exceeded."""
    files: dict[str, SourceFile] = {}
    byte_count = 0
    for parent, directory_names, file_names in directory.walk():
        directory_names[:] = sorted(set(directory_names) - IGNORED_NAMES)
        for file in sorted(parent / name for name in file_names):
            path = file.relative_to(directory).as_posix()
            if not file.is_file() or not file.resolve().is_relative_to(directory):
                raise ValueError(f"contains {path}, which is not a regular file of that directory; copy it there")
            status = file.stat()
            byte_count += status.st_size
            if len(files) == MAX_SOURCE_FILE_COUNT or byte_count > MAX_SOURCE_MIB << 20:
                raise ValueError(f"must have at most {MAX_SOURCE_FILE_COUNT:,} files and {MAX_SOURCE_MIB} MiB")
            files[path] = SourceFile(file.read_bytes(), bool(status.st_mode & 0o100))
    return files


def resolve_source(root: Path, source: str, checkpoints: Collection[str]) -> Path:
    """Return the directory `source` under `root`. Raises `ValueError` if a service must not be given it."""
    directory = Path(os.path.realpath(root / source))
    if not directory.is_dir():
        raise ValueError(f"is not a directory in {root}")
    if root.resolve() not in directory.parents:
        raise ValueError(f"must be a directory inside {root}, not a link out of it")
    first_name = directory.relative_to(root.resolve()).parts[0]
    if first_name in DATA_DIRECTORIES or first_name in checkpoints:
        raise ValueError(f"must be outside {first_name}/, which holds the agent's files; move it to services/")
    return directory


def load_services(
    services: Sequence[ServiceFields], declaring_file: Path, checkpoints: Collection[str] = ()
) -> list[ServiceDefinition]:
    """Read the source of each of `services`, which is relative to the directory of `declaring_file`.

    Raises:
        ReaError: A source is missing, unreadable, too large, or inside one of `checkpoints`.
    """
    definitions = []
    for index, fields in enumerate(services):
        try:
            files = read_source(resolve_source(declaring_file.parent, fields.source, checkpoints))
        except (OSError, ValueError) as error:
            cause = f"cannot be read: {error}" if isinstance(error, OSError) else error
            raise ReaError(f"{declaring_file}: services[{index}].source {fields.source!r} {cause}") from None
        definitions.append(ServiceDefinition(fields, files))
    return definitions
