"""The `highlights` reading: a workbook in which each cell also says whether it is filled or emphasised."""

from pytest_rea.grading.colours import family_of, tone_of
from pytest_rea.grading.traits import Traits
from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet import TRAITS as WORKBOOK_TRAITS

# The second also gives each cell `is_pale`.
HIGHLIGHTS, FILL_TONES = "highlights", "fill-tones"
TRAITS = Traits(
    places=WORKBOOK_TRAITS.places, name_keys=WORKBOOK_TRAITS.name_keys, position_keys=WORKBOOK_TRAITS.position_keys
)
# The colour family that does not show, for each key of a look that is a colour.
PLAIN_FAMILIES = {"fill": "white", "colour": "black"}
EMPHASIS_KEYS = ("fill", "colour", "bold", "italic", "underline")
# A font must be this many points larger than the default to count as emphasis.
MIN_SIZE_INCREASE = 2
DEFAULT_FONT_SIZE = 11


def has_visible_key(look: Json, key: str) -> bool:
    """Return whether `look` sets `key` to a value that differs visibly from black text on white."""
    return key in look and (key not in PLAIN_FAMILIES or family_of(str(look[key])) != PLAIN_FAMILIES[key])


def has_emphasis(look: Json) -> bool:
    return any(has_visible_key(look, key) for key in EMPHASIS_KEYS)


def has_pale_fill(look: Json) -> bool:
    return has_visible_key(look, "fill") and family_of(look["fill"]) is not None and tone_of(look["fill"]) == "light"


def annotate_cell(cell: Json, min_large_size: float, has_tones: bool) -> Json:
    """Return `cell` with `is_filled` and `is_emphasised`. Both are `unknown` under a rule that has no result."""
    if "look" not in cell and "format" not in cell:
        return cell
    look = cell.get("look", {})
    if "unknown" in look:
        return cell | {"is_filled": "unknown", "is_emphasised": "unknown"}
    cell = cell | present(is_pale=has_tones and has_pale_fill(look))
    is_large = cell.get("format", {}).get("size", 0) >= min_large_size
    return cell | present(is_filled=has_visible_key(look, "fill"), is_emphasised=is_large or has_emphasis(look))


def compute_highlights(workbook: Json, has_tones: bool = False) -> Json:
    min_large_size = workbook.get("default_format", {}).get("size", DEFAULT_FONT_SIZE) + MIN_SIZE_INCREASE
    sheets = []
    for sheet in workbook["sheets"]:
        rows = []
        for row in sheet["rows"]:
            cells = {column: annotate_cell(cell, min_large_size, has_tones) for column, cell in row["cells"].items()}
            rows.append(row | {"cells": cells})
        sheets.append(sheet | {"rows": rows})
    return {"sheets": sheets}
