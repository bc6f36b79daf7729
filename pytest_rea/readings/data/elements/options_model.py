"""Validates the `reading_options` of the `elements` reading."""

from typing import Annotated

from pydantic import Field

from pytest_rea.models import OMITTED, NonEmptyText, StoredModel, require

MAX_REFERENCES = 100


class RenumberedModel(StoredModel):
    container: NonEmptyText
    id: NonEmptyText
    references: Annotated[
        list[Annotated[str, require(lambda text: "@" in text.strip("@"), "must have the form TAG@ATTRIBUTE")]],
        Field(max_length=MAX_REFERENCES),
    ]


class ElementsOptionsModel(StoredModel):
    renumbered: RenumberedModel = OMITTED
