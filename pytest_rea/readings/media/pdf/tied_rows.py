"""The `ties` option of `pdf_text`, which makes the text of an exported table independent of the order of tied rows."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel

MAX_TIED_ROWS = 500


def get_ties_model() -> type[BaseModel]:
    from pydantic import Field

    from pytest_rea.models import NonEmptyText, StoredModel

    class TiesModel(StoredModel):
        # For each tie, the text of each of its rows.
        ties: list[list[NonEmptyText]] = Field(default_factory=list, max_length=MAX_TIED_ROWS)

    return TiesModel


def restore_tie_order(text: str, ties: Sequence[Sequence[str]]) -> str:
    """Return `text` with the rows of each of `ties` in the listed order. Each tie keeps the offsets of its rows."""
    for rows in filter(None, ties):
        pattern = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, sorted(rows, key=len, reverse=True)))})(?!\S)")
        found_rows = sorted(pattern.findall(text), key=list(rows).index)
        gaps = pattern.split(text)
        text = "".join(gap + row for gap, row in zip(gaps, [*found_rows, ""], strict=True))
    return text
