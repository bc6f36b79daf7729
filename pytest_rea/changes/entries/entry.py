"""One line of a diff, and how much of the edit it may show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_rea.changes.value_summaries import DEFAULT_LENGTH


@dataclass(frozen=True, slots=True)
class DiffEntry:
    """A change, or a group of like changes. No field has a control character."""

    # In the reading's words, such as "Orders!H2:H181". It is empty for the file as a whole.
    location: str
    description: str
    # Further lines: the parts of a new thing, or each change of a group. These are the first of `detail_count`.
    details: Sequence[str] = ()
    detail_count: int = 0
    # Whether `description` only gives examples of `details`, so that all of those can replace it.
    is_summary: bool = False
    # Whether it probably follows from another change, or from the program that saved the file.
    is_minor: bool = False

    @property
    def text(self) -> str:
        return f"{self.location}: {self.description}" if self.location else self.description


class EntryLimits(NamedTuple):
    # About how many characters the values of one line take.
    value_length: int
    # How many `details` an entry holds. None is all.
    detail_count: int | None


SCREEN_LIMITS = EntryLimits(DEFAULT_LENGTH, 40)
NO_LIMITS = EntryLimits(4000, None)
