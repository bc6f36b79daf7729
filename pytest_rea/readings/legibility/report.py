"""The records of the `legibility` reading."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pytest_rea.grading.texts import loosened
from pytest_rea.readings.normalization import Json, present

# `restacked` is not in the reading: the `legible` check finds it by comparing `overlaps`.
type Cause = Literal[
    "hidden",
    "low_contrast",
    "too_small",
    "too_large",
    "symbol_font",
    "distorted",
    "out_of_view",
    "covered",
    "clipped",
    "overflow",
    "misleading_format",
    "restacked",
]

MAX_CONTENT_LENGTH = 60


class Defect(NamedTuple):
    """Why something is hard to read.

    Attributes:
        cause: The type of defect.
        detail: A predicate, such as "has a font size of 1 pt".
        is_faint: Whether it is text whose contrast is near the limit, on either side.
        is_legible: Whether it is faint and nothing worse.
    """

    cause: Cause
    detail: str
    is_faint: bool = False
    is_legible: bool = False


def summarize_content(content: object) -> str:
    """Return the start of `content` as text, without the differences in quotes and spacing that autocorrect makes."""
    return loosened(str(content)[: 2 * MAX_CONTENT_LENGTH], ["spacing", "punctuation"])[:MAX_CONTENT_LENGTH]


@dataclass
class Report:
    """Collects the reading.

    Attributes:
        items: Each illegible item, with its `cause`, `location`, `content` and `detail`.
        faint: The texts that are legible, but only just.
        clipped: The first text that each column or row cuts off. It also has the `size` of that `container`, and the
            `default_size` that the container has in a file whose `sizes` do not list it.
        sizes: The width of each column and the height of each row that has one set, in points.
        overlaps: Each pair of overlapping shapes on a `page`, as `front` and `back`.
        pictures: Each uncropped picture, with its `location`, its `image` and its `aspect_ratio` on the page.
        is_crop_in_percent: Whether the file's format states a picture's `crop` in percent, and not in points.
    """

    items: list[Json] = field(default_factory=list)
    faint: list[str] = field(default_factory=list)
    clipped: list[Json] = field(default_factory=list)
    sizes: dict[str, float] = field(default_factory=dict)
    overlaps: list[Json] = field(default_factory=list)
    pictures: list[Json] = field(default_factory=list)
    is_crop_in_percent: bool = True

    def add_item(self, defect: Defect | None, location: str, content: object) -> None:
        """List `content` as illegible. Does nothing if `defect` is None."""
        if defect is None:
            return
        summary = summarize_content(content)
        if defect.is_legible:
            self.faint.append(summary)
            return
        item = {"cause": defect.cause, "location": location, "content": summary, "detail": defect.detail}
        self.items.append(item | present(is_faint=defect.is_faint))

    def add_clipped(self, location: str, content: object, container: str, size: float, default_size: float) -> None:
        item: Json = {"cause": "clipped", "detail": f"is cut off by {container}, which measures {round(size)} pt"}
        item |= {"location": location, "content": summarize_content(content), "container": container}
        self.clipped.append(item | {"size": round(size, 1), "default_size": round(default_size, 1)})

    def to_json(self) -> Json:
        return {"items": self.items} | present(
            faint=self.faint, clipped=self.clipped, sizes=self.sizes, overlaps=self.overlaps, pictures=self.pictures
        )
