"""The content and format of the cells of an OpenDocument spreadsheet."""

import re
from datetime import datetime
from functools import cache, reduce

from pytest_rea.readings.markup import Node, attributes, find_all, local
from pytest_rea.readings.normalization import Json, colour, exact_points, number, points, present, span
from pytest_rea.readings.office.opendocument.characters import pieces, plain_text
from pytest_rea.readings.office.opendocument.package import (
    SIDES,
    Package,
    Properties,
    Styles,
    alignment,
    borders,
    character_format,
    overlaid,
    repeats,
)
from pytest_rea.readings.office.phrases import find_phrases
from pytest_rea.readings.office.spreadsheet.display import border_details
from pytest_rea.readings.office.spreadsheet.grid import without_default_font
from pytest_rea.readings.office.spreadsheet.number_formats import date_text, open_document_code, time_text

DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
DEFAULT_COLUMN_POINTS = 64
# The least widths, in points, of a medium and of a thick line.
MEDIUM, THICK = 1.2, 2.2


def duration(spelled: str) -> str:
    sign, *amounts = DURATION.findall(spelled)[0]
    seconds = sum(float(amount or 0) * unit for amount, unit in zip(amounts, (86_400, 3600, 60, 1), strict=True))
    return time_text(-seconds if sign else seconds)


def drawn_sides(properties: Properties) -> dict[str, tuple[str, str | None]]:
    sides = {}
    for side in SIDES:
        if (line := properties.get(f"table-cell/border-{side}", "none")) != "none":
            words = line.split() or [""]
            width = exact_points(words[0])
            weight = "thick" if width > THICK else "medium"
            sides[side] = f"{line} {weight if width > MEDIUM else ''}", colour(words[-1])
    return sides


class Cells:
    """What the cells of all sheets draw on."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.styles = Styles(self.package, self.package.content)
        self.default = character_format(self.styles.resolved("table-cell", "Default"))
        self.format = cache(self.resolve_format)

    def resolve_format(self, name: str) -> Json:
        properties = self.styles.resolved("table-cell", name or "Default")
        vertical = properties.get("table-cell/vertical-align", "")
        own = without_default_font(character_format(properties), self.default) | present(
            fill=colour(properties.get("table-cell/background-color")),
            border=borders(properties, "table-cell"),
            alignment=properties.get("table-cell/text-align-source") != "value-type" and alignment(properties),
            vertical={"top": "top", "middle": "center"}.get(vertical),
            wrap=properties.get("table-cell/wrap-option") == "wrap",
            indent=points(properties.get("paragraph/margin-left")),
            rotation=number(properties.get("table-cell/rotation-angle", "0").removesuffix("deg")),
            unlocked=properties.get("table-cell/cell-protect") in ("none", "formula-hidden"),
            number=open_document_code(self.styles, properties.get("data-style-name", "")),
        )
        own |= border_details(drawn_sides(properties))
        return own | present(
            shrink=properties.get("table-cell/shrink-to-fit") == "true",
            formula_hidden="formula-hidden" in properties.get("table-cell/cell-protect", ""),
        )

    def temporal_code(self, style: str) -> str:
        """The style's number format, if that shows a date or a time."""
        name = self.styles.resolved("table-cell", style or "Default").get("data-style-name", "")
        node = self.styles.node("number", name)
        is_temporal = node is not None and local(node.tag) in ("date-style", "time-style")
        return str(self.format(style).get("number", "")) if is_temporal else ""

    def value(self, node: Node, own: dict[str, str]) -> object:
        kind = own.get("value-type")
        if kind in ("float", "percentage", "currency"):
            return number(own["value"])
        if kind == "date":
            return date_text(datetime.fromisoformat(own["date-value"]).replace(tzinfo=None))
        if kind == "time":
            return duration(own["time-value"])
        if kind == "boolean":
            return own["boolean-value"] == "true"
        return own.get("string-value") or plain_text(node, self.package.budget)

    def content(self, node: Node, own: dict[str, str]) -> Json:
        value = self.value(node, own)
        cell: Json = {} if value == "" else {"value": value}
        has_span = "number-rows-spanned" in own or "number-columns-spanned" in own
        if has_span and (merged := span(repeats(own, "number-rows-spanned"), repeats(own, "number-columns-spanned"))):
            cell["merged"] = merged
        for child in node:
            if local(child.tag) == "annotation":
                cell["comment"] = plain_text(child, self.package.budget)
            elif len(child) and (link := attributes(child, ".//a").get("href")):
                cell["link"] = link
        return cell

    def width(self, column: dict[str, str]) -> float:
        properties = self.styles.resolved("table-column", column.get("style-name", ""))
        length = properties.get("table-column/column-width")
        return exact_points(length) if length else DEFAULT_COLUMN_POINTS

    def phrases(self, node: Node, style: str) -> list[Json]:
        base = self.styles.resolved("table-cell", style or "Default")
        runs = []
        for line in find_all(node, "p"):
            for piece, within in pieces(line, self.package.budget):
                spans = (
                    self.styles.resolved("text", attributes(container).get("style-name", "")) for container in within
                )
                runs.append((piece if isinstance(piece, str) else "", character_format(reduce(overlaid, spans, base))))
            runs.append(("\n", character_format(base)))
        return find_phrases(runs, character_format(base))
