"""What a cell shows: its text under a number format, and its look."""

from datetime import datetime

from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.spreadsheet.date_formats import format_serial
from pytest_rea.readings.office.spreadsheet.decimal_formats import format_decimal
from pytest_rea.readings.office.spreadsheet.model import STYLE_KEYS
from pytest_rea.readings.office.spreadsheet.number_formats import (
    SECTION_TOKEN,
    TIMESTAMP,
    find_text_section,
    render_token,
    select_section,
    shown_value,
    temporal_kind,
)

MAX_CODE_LENGTH = 255
MAX_TEXT_LENGTH = 32_767
# Line styles by how they look, since no two formats have the same list.
BORDER_WORDS = ("double", "dash", "dot", "thick", "medium")


class Formatter:
    """Numbers as text, in the date system that starts at `epoch`."""

    def __init__(self, epoch: datetime) -> None:
        self.epoch = epoch

    def text(self, value: float, code: str) -> str | None:
        """Return what `code` displays for `value`, or None if that cannot be computed."""
        if len(code) > MAX_CODE_LENGTH:
            return None
        section, displayed_value = select_section(value, code or "General")
        if temporal_kind(section):
            return format_serial(displayed_value, section, self.epoch)
        return format_decimal(displayed_value, section)

    def number(self, value: float, code: str) -> Json:
        """The `value` and `text` of a number in a format."""
        shown = shown_value(value, code, self.epoch)
        text = self.text(value, code)
        if text is None:
            # A check may go by the text alone, so a format that cannot be worked out must still show in it.
            text = f"{shown} as {code}"
        return {"value": shown} if text == str(shown) else {"value": shown, "text": text}


def format_text(value: str, code: str) -> Json:
    """Return the `text` of a cell that holds the string `value`, if the number format `code` changes it."""
    if len(code) > MAX_CODE_LENGTH or len(value) * code.count("@") > MAX_TEXT_LENGTH:
        return {} if code == "@" else {"text": f"{value} as {code[:MAX_CODE_LENGTH]}"}
    section = find_text_section(code)
    if section is None:
        return {}
    text = "".join(render_token(token, value) for token in SECTION_TOKEN.findall(section)).strip()
    return {} if text == value.strip() else {"text": text}


def look_of(own: Json) -> Json:
    return {key: own[key] for key in STYLE_KEYS if key in own}


def without_forced_wrap(own: Json, cell: Json) -> Json:
    """LibreOffice turns wrapping on for any text of several lines."""
    if "wrap" in own and "\n" in str(cell.get("value")):
        return {key: value for key, value in own.items() if key != "wrap"}
    return own


def dress(cell: Json, own: Json, is_typed_text: bool) -> None:
    """Gives a cell what shows of its format."""
    if is_typed_text:
        if TIMESTAMP.fullmatch(cell["value"]):
            cell["is_text"] = True
        code = own.get("number", "")
        if code and "@" not in code and "text" not in cell and "[" not in (find_text_section(code) or ""):
            own = {key: value for key, value in own.items() if key != "number"}
    if own and (own := without_forced_wrap(own, cell)):
        cell["format"] = own
        if look := look_of(own):
            cell["look"] = look


def border_details(sides: dict[str, tuple[str, str | None]]) -> Json:
    """From the style and the colour of each drawn side. Thin and black are the defaults."""
    styles = [next((word for word in BORDER_WORDS if word in style.lower()), "thin") for style, _ in sides.values()]
    colours = [rgb or "#000000" for _, rgb in sides.values()]
    return present(border_style=said_once(styles, "thin"), border_colour=said_once(colours, "#000000"))


def said_once(values: list[str], default: str) -> str:
    if len(set(values)) > 1:
        return " ".join(values)
    return values[0] if values and values[0] != default else ""
