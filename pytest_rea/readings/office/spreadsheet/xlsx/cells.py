"""The content and format of the cells of an Excel workbook."""

import re
from datetime import datetime
from typing import Any

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import Budget, Json, number, present
from pytest_rea.readings.office.ooxml import Part
from pytest_rea.readings.office.phrases import find_phrases
from pytest_rea.readings.office.spreadsheet.display import Formatter, dress, format_text
from pytest_rea.readings.office.spreadsheet.fallback_fonts import (
    FALLBACK_FONTS,
    HAS_OTHER_SCRIPT,
    OPENS_IN_OTHER_SCRIPT,
)
from pytest_rea.readings.office.spreadsheet.grid import FONT_KEYS, MIN_FITTED_HEIGHT, describe_row
from pytest_rea.readings.office.spreadsheet.number_formats import EPOCH_1900, EPOCH_1904, date_text
from pytest_rea.readings.office.spreadsheet.xlsx.rows import (
    parsed,
)
from pytest_rea.readings.office.spreadsheet.xlsx.styles import CellStyles

ESCAPED_CHARACTER = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
CHARACTER_KEYS = ("bold", "italic", "underline", "strike", "colour", "position", *FONT_KEYS)
# Text in several fonts. A run without one has the cell's.
Runs = list[tuple[str, Json | None]]
NUMERIC = ("n", "")


def decoded(text: str) -> str:
    if "_x" in text:
        text = ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text)
    return text.replace("\r\n", "\n")


def string_item(node: Node | None) -> str:
    """Without the phonetic guide, which also has `t` elements."""
    return decoded("".join(found.text or "" for found in find_all(node, "t") + find_all(node, "r/t")))


def read_fixed_height(settings: dict[str, str], key: str) -> float | None:
    """Return the height under `key` in the attributes of a `row` or `sheetFormatPr`, or None if a program fitted it."""
    if key not in settings:
        return None
    height = float(settings[key])
    # Some libraries write 0 for a height that they do not know.
    return height if is_on(settings.get("customHeight")) or 0 < height < MIN_FITTED_HEIGHT else None


class Cells:
    """What the cells of all sheets draw on."""

    def __init__(self, workbook: Part) -> None:
        self.styles = CellStyles(workbook)
        self.epoch = EPOCH_1904 if is_on(attributes(workbook.root, "workbookPr").get("date1904")) else EPOCH_1900
        # A library that cannot calculate stores 0, and asks the application to calculate on loading.
        self.doubts_zeros = is_on(attributes(workbook.root, "calcPr").get("fullCalcOnLoad"))
        self.budget = Budget()
        self.formatter = Formatter(self.epoch)
        strings = workbook.related("sharedStrings")
        self.strings = [self.item(node) for node in strings.parse().iterchildren("{*}si")] if strings else []

    def row_settings(self, default_height: float | None, spelled: str) -> tuple[Json, Json | None]:
        """A row's details, and the format of the cells that it does not list."""
        own = parsed(spelled)
        height = read_fixed_height(own, "ht") if "ht" in own else default_height
        details = describe_row(height, is_on(own.get("hidden")), int(own.get("outlineLevel", 0)))
        if not is_on(own.get("customFormat")):
            return details, None
        return details, self.styles.format(own.get("s", ""))[0]

    def item(self, node: Node) -> str | tuple[str, Runs]:
        if len(node) == 1 and local((only := node[0]).tag) == "t":
            return decoded(only.text or "")
        runs = [
            (all_text(run, "t"), None if (font := find(run, "rPr")) is None else self.styles.font(font))
            for run in find_all(node, "r")
        ]
        return string_item(node), runs

    def text(self, item: str | tuple[str, Runs], own: Json) -> Json:
        if isinstance(item, str):
            return {"value": item} if item else {}
        text, runs = item
        self.budget.spend(len(runs))
        font = {key: self.styles.default[key] for key in FONT_KEYS if key in self.styles.default}
        font |= {key: own[key] for key in CHARACTER_KEYS if key in own}
        styled = [(run, self.run_format(run, characters, font)) for run, characters in runs]
        return present(value=text, phrases=runs and find_phrases(styled, font))

    def run_format(self, run: str, characters: Json | None, of_cell: Json) -> Json:
        if characters is None:
            return of_cell
        name = characters.get("font")
        if HAS_OTHER_SCRIPT.search(run) and (name in FALLBACK_FONTS or name == self.styles.default.get("font")):
            return characters | present(font=of_cell.get("font"))
        return characters

    def content(self, kind: str, stored: str, inline: Any, own: Json, code: str) -> Json:
        if inline != "":
            return self.text(decoded(inline) if isinstance(inline, str) else self.item(inline), own)
        if not stored:
            return {}
        if kind in NUMERIC:
            if not code:
                return {"value": number(stored)}
            return self.formatter.number(number(stored), code)
        if kind == "s":
            return self.text(self.strings[int(stored)], own)
        if kind == "d" and "-" in stored:
            return {"value": date_text(datetime.fromisoformat(stored).replace(tzinfo=None))}
        return {"value": is_on(stored) if kind == "b" else stored}

    def cell(self, style: str, kind: str, stored: str, inline: Any, has_formula: bool) -> Json:
        """All but its formula."""
        own, code = self.styles.format(style)
        if not own and stored and kind in NUMERIC and inline == "":
            return {"value": number(stored)}
        cell = self.content(kind, stored, inline, own, code)
        if own.get("font") in FALLBACK_FONTS and OPENS_IN_OTHER_SCRIPT.match(str(cell.get("value"))):
            own = {key: value for key, value in own.items() if key != "font"}
            cell = self.content(kind, stored, inline, own, code)
        if not cell and not has_formula:
            return cell
        is_typed_text = not has_formula and kind != "d" and (inline != "" or kind in ("s", "str"))
        if code and "value" in cell and (inline != "" or kind in ("s", "str")):
            cell |= format_text(cell["value"], code)
        if own or is_typed_text:
            dress(cell, own, is_typed_text and "value" in cell)
        return cell
