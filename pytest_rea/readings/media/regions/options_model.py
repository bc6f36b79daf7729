"""Validates the `reading_options` of `image/3`, `pdf` and `media`. `options.py` describes each field."""

import re
from typing import Annotated

from pydantic import Field

from pytest_rea.models import OMITTED, StoredModel, require
from pytest_rea.readings.media.regions.options import MAX_REGIONS

GREY_SLACK = re.compile("[0-9a-f]{512}")
Coordinate = Annotated[float, Field(ge=0, le=1_000_000)]
Box = Annotated[
    list[Coordinate],
    require(
        lambda box: len(box) == 4 and box[0] < box[2] and box[1] < box[3],
        "must be [left, top, right, bottom], with left less than right and top less than bottom",
    ),
]
Seconds = Annotated[
    list[Coordinate],
    require(lambda span: len(span) == 2 and span[0] < span[1], "must be [start, end], with start less than end"),
]


class RegionModel(StoredModel):
    box: Box = OMITTED
    page: Annotated[int, Field(ge=1)] = 1
    seconds: Seconds = OMITTED
    is_fade: bool = False


Regions = Annotated[
    list[
        Annotated[
            RegionModel,
            require(lambda region: region.box or region.seconds, "must have `box` or `seconds`"),
            require(lambda region: not (region.box and region.is_fade), "must not have both `box` and `is_fade`"),
        ]
    ],
    Field(max_length=MAX_REGIONS),
]


class DetailOptionsModel(StoredModel):
    detail: bool = False
    allows_shift: bool = False
    any_size: bool = False
    treble: bool = False
    grey_slack: Annotated[str, require(GREY_SLACK.fullmatch, "must be 512 lowercase hex digits")] = OMITTED
    regions: Regions = OMITTED
    ignored_regions: Regions = OMITTED
