"""Print settings, without those that a program gives any new sheet."""

import re

from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet.areas import area_of, spelled_areas

# Left, right, top and bottom, in points: those of Excel, openpyxl, LibreOffice in two formats, and Gnumeric.
DEFAULT_MARGINS = {(50, 50, 54, 54), (54, 54, 72, 72), (57, 57, 57, 57), (57, 57, 74, 74), (57, 57, 76, 76)}
DEFAULT_MARGINS |= {(57, 57, 78, 78), (72, 72, 120, 120), (0, 0, 0, 0)}
DEFAULT_TEXTS = {"header": {"center": "&A"}, "footer": {"center": "Page &P"}}
PAPERS = {(595, 842): "a4", (612, 792): "letter", (612, 1008): "legal", (842, 1191): "a3", (420, 595): "a5"}
RANGE = re.compile(r"(?:^|[!,])(\$?[A-Z]{0,3}\$?\d{0,7}(?::\$?[A-Z]{0,3}\$?\d{0,7})?)(?=,|$)")


def margins(left: float, right: float, top: float, bottom: float) -> dict[str, int]:
    rounded = round(left), round(right), round(top), round(bottom)
    return {} if rounded in DEFAULT_MARGINS else dict(zip(("left", "right", "top", "bottom"), rounded, strict=True))


def fit(wide: str, tall: str) -> dict[str, int]:
    """How many pages a sheet is shrunk to. 0 is as many as it takes."""
    return present(wide=int(wide), tall=int(tall))


def paper(name: str) -> str | None:
    return None if name == "a4" else name


def paper_of_size(width: float, height: float) -> str | None:
    short, long = sorted((width, height))
    for (known_short, known_long), name in PAPERS.items():
        if abs(short - known_short) < 3 and abs(long - known_long) < 3:
            return paper(name)
    return f"{round(short)} by {round(long)}" if short else None


def texts(**regions: dict[str, str]) -> dict[str, dict[str, str]]:
    """Headers and footers, with fields as Excel's codes: `&P` is the page's number."""
    found = present(**{name: present(**{k: v.strip() for k, v in own.items()}) for name, own in regions.items()})
    return {} if found == DEFAULT_TEXTS else found


def words(**switches: object) -> str:
    return " ".join(name.replace("_", "-") for name, is_set in switches.items() if is_set)


def named_ranges(sheet: str, names: Json) -> Json:
    """Takes the print area and the repeated rows and columns out of the defined names."""
    area, repeats = (RANGE.findall(names.pop(f"{sheet}!{name}", "")) for name in ("Print_Area", "Print_Titles"))
    return present(
        area=spelled_areas(map(area_of, filter(None, area))),
        repeats=" ".join(sorted(str(area_of(found)) for found in repeats if found)),
    )
