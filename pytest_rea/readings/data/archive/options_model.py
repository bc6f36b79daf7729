"""Validates the `reading_options` of the `archive` reading."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, model_validator

from pytest_rea.models import OMITTED, StoredModel, require
from pytest_rea.readings import get_readings
from pytest_rea.readings.data.archive.contents import MAX_ARCHIVE_DEPTH, MAX_MEMBERS_READ
from pytest_rea.readings.options import list_option_errors


class MemberModel(StoredModel):
    reading: Annotated[str, require(lambda name: name in get_readings(), "must be the name of a reading")] = OMITTED
    reading_options: dict[str, Any] = OMITTED

    @model_validator(mode="after")
    def check_options(self) -> MemberModel:
        if self.reading_options and not self.reading:
            raise ValueError("has `reading_options` but no `reading`")
        if self.reading_options and count_levels(self.reading_options) >= MAX_ARCHIVE_DEPTH:
            raise ValueError(f"is nested in more than {MAX_ARCHIVE_DEPTH} archives")
        if self.reading and (errors := list_option_errors(get_readings()[self.reading], self.reading_options or {})):
            raise ValueError(f"has invalid {errors[0]}")
        return self


class ArchiveOptionsModel(StoredModel):
    members: Annotated[dict[str, MemberModel], Field(max_length=MAX_MEMBERS_READ)] = OMITTED


def count_levels(options: object) -> int:
    """Return how many levels of `members` the options of a reading have. They need not be valid."""
    members = options.get("members") if isinstance(options, Mapping) else None
    if not isinstance(members, Mapping):
        return 0
    inner_options = [fields.get("reading_options") for fields in members.values() if isinstance(fields, Mapping)]
    return 1 + max(map(count_levels, inner_options), default=0)
