"""The `reading_options` of `image/3`, `pdf` and `media`, as the readers use them. `options_model.py` validates them."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

MAX_REGIONS = 24
MAX_VIDEO_DETAIL_SECONDS = 600
# In the grids of a sound.
LEVELS_PER_DECIBEL = 2


class Region(NamedTuple):
    """A part of a file. A sound's has `seconds`, a video's has a `box` too, and a page's has a `page` and a `box`."""

    # Left, top, right and bottom, from the top left corner as it is shown. In pixels, or on a page in points.
    box: Sequence[float] = ()
    page: int = 1
    seconds: Sequence[float] = (0, math.inf)
    # Whether the sound fades here. Then only the outline of its loudness is compared, since editors' curves differ.
    is_fade: bool = False

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        return {name: list(value) if isinstance(value, Sequence) else value for name, value in fields.items()}


class DetailOptions(NamedTuple):
    # Whether to measure the whole file finely, as `detail`.
    detail: bool = False
    # Each is measured more closely, as a member of `regions`.
    regions: Sequence[Region] = ()
    # These are left out of `detail`, and out of the `likeness` and the `pixels` of a picture or a page.
    ignored_regions: Sequence[Region] = ()
    # For a PDF: whether content may be three points off in `detail`, as it is after printing to another PDF.
    allows_shift: bool = False
    # For a picture: whether its likeness compares with that of the same picture at any size.
    any_size: bool = False
    # For a picture: by how much each part of its likeness may be brighter or darker. See `grey_slack.py`.
    grey_slack: str = ""
    # For a sound: whether to measure its high frequencies, as `treble_levels`.
    treble: bool = False

    @property
    def is_set(self) -> bool:
        return bool(self.detail or self.regions)

    def filter_regions(self, predicate: Callable[[Region], bool]) -> DetailOptions:
        regions, ignored_regions = (list(filter(predicate, each)) for each in (self.regions, self.ignored_regions))
        return self._replace(regions=regions, ignored_regions=ignored_regions)

    def select_page(self, page_number: int) -> DetailOptions:
        return self.filter_regions(lambda region: region.page == page_number)

    def select_regions(self, has_box: bool) -> DetailOptions:
        """Return the options for video tracks if `has_box`, and otherwise for sound tracks."""
        return self.filter_regions(lambda region: bool(region.box) == has_box)

    def to_json(self) -> dict[str, Any]:
        fields = {
            "detail": self.detail,
            "allows_shift": self.allows_shift,
            "any_size": self.any_size,
            "grey_slack": self.grey_slack,
            "treble": self.treble,
            "regions": [region.to_json() for region in self.regions],
            "ignored_regions": [region.to_json() for region in self.ignored_regions],
        }
        return {name: value for name, value in fields.items() if value}


def parse_options(fields: Mapping[str, Any] | None) -> DetailOptions:
    fields = fields or {}
    return DetailOptions(
        fields.get("detail", False),
        [Region(**region) for region in fields.get("regions", ())],
        [Region(**region) for region in fields.get("ignored_regions", ())],
        fields.get("allows_shift", False),
        fields.get("any_size", False),
        fields.get("grey_slack", ""),
        fields.get("treble", False),
    )
