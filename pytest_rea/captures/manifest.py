"""The capture.json of a plain capture."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from pytest_rea.captures.discovery import ATTEMPT_LABELS, DEFAULT_CHECKPOINTS, PLAIN_FORMAT
from pytest_rea.captures.services import ServiceList
from pytest_rea.captures.session_settings import SessionSettings
from pytest_rea.models import OMITTED, ErrorMessage, ForbiddenPattern, HomePath, NonEmptyText, StoredModel, require

MAX_WRITE_DELAY_SECONDS = 60

CheckpointName = Annotated[
    str,
    ForbiddenPattern(r"^\.{0,2}$|[/\\\x00]"),
    require(lambda name: name not in ATTEMPT_LABELS, "is the directory of the attempts"),
    ErrorMessage("must be the name of a directory beside capture.json, other than right and wrong"),
]
CheckpointNames = Annotated[
    list[CheckpointName],
    Field(min_length=1),
    require(lambda names: len(set(names)) == len(names), "must not list a name twice"),
]
FileMode = Annotated[str, Field(pattern="^[0-7]{3}$"), ErrorMessage('must be three octal digits, such as "755"')]
WriteDelay = Annotated[float, Field(gt=0, le=MAX_WRITE_DELAY_SECONDS)]
FormatName = Annotated[
    Literal["pytest-rea.capture/1"], ErrorMessage(f"must be {PLAIN_FORMAT}; a later one needs a newer release")
]


class ApplicationFields(StoredModel):
    """The recorded application. Authors may add keys of their own."""

    model_config = ConfigDict(extra="ignore")

    command: list[str] = Field(default_factory=list)
    title: str | None = None
    package: str | None = None
    version: str | None = None
    window_class: str | None = None
    window_title: str | None = None


class HostFields(StoredModel):
    """The machine of the recording. Authors may add keys of their own."""

    model_config = ConfigDict(extra="ignore")

    home: str | None = None
    user: str | None = None
    hostname: str | None = None


class LayoutFields(StoredModel):
    """The empty directories and file modes of one checkpoint or attempt, which git does not store."""

    empty_folders: list[HomePath] = Field(default_factory=list)
    modes: dict[HomePath, FileMode] = Field(default_factory=dict)


class Manifest(SessionSettings):
    """The whole file. docs/captures.md describes each key."""

    schema_url: NonEmptyText = Field(OMITTED, alias="$schema")
    format: FormatName
    application: ApplicationFields | None = None
    host: HostFields | None = None
    documents: list[HomePath] = Field(default_factory=list)
    state_paths: list[HomePath] = Field(default_factory=list)
    checkpoints: CheckpointNames = Field(list(DEFAULT_CHECKPOINTS))
    empty_checkpoints: list[CheckpointName] = Field(default_factory=list)
    layouts: dict[str, LayoutFields] = Field(default_factory=dict)
    services: ServiceList = Field(default_factory=list)
    write_delays: dict[HomePath, WriteDelay] = Field(default_factory=dict)
    unpackaged_programs: list[NonEmptyText] = Field(default_factory=list)

    def get_session_settings(self) -> SessionSettings:
        return SessionSettings.model_construct(**{name: getattr(self, name) for name in SessionSettings.model_fields})

    @property
    def lists_files(self) -> bool:
        """Whether the author assigned roles to files. An empty list counts."""
        return not self.model_fields_set.isdisjoint({"documents", "state_paths"})
