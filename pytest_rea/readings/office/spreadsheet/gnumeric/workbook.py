"""Gnumeric workbooks. They store no results, so every formula is calculated."""

import base64
import re

from pytest_rea.readings.markup import Node, all_text, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import Json, colour, digest, present
from pytest_rea.readings.office.charts.gnumeric import read_chart
from pytest_rea.readings.office.digests import xml_digest
from pytest_rea.readings.office.spreadsheet.areas import area_of, column_letters, position
from pytest_rea.readings.office.spreadsheet.assembly import SheetParts, build_workbook
from pytest_rea.readings.office.spreadsheet.formulas.syntax import tidy
from pytest_rea.readings.office.spreadsheet.gnumeric.cells import Cells, rgb
from pytest_rea.readings.office.spreadsheet.gnumeric.rules import conditional_formats, validations
from pytest_rea.readings.office.spreadsheet.model import Filter, Printing, Sheet, record
from pytest_rea.readings.office.spreadsheet.number_formats import EPOCH_1900, EPOCH_1904
from pytest_rea.readings.office.spreadsheet.printing import fit, margins, paper, texts, words
from pytest_rea.views.xml import parse_xml

FIELDS = {"PAGE": "&P", "PAGES": "&N", "TAB": "&A", "DATE": "&D", "TIME": "&T", "FILE": "&F", "PATH": "&Z"}
REGIONS = {"left": "Left", "center": "Middle", "right": "Right"}
POSITION_ATTRIBUTES = ("Name", "ObjectBound", "ObjectOffset", "AnchorMode")


def read_frozen_panes(sheet: Node) -> Json:
    """Return the numbers of frozen `rows` and `columns`."""
    panes = attributes(sheet, "SheetLayout/FreezePanes")
    top, left = position(panes.get("FrozenTopLeft", "A1"))
    bottom, right = position(panes.get("UnfrozenTopLeft", "A1"))
    return present(rows=bottom - top, columns=right - left)


def drawn_object(node: Node, pictures: dict[str | None, str]) -> Json:
    content: Json
    if (graph := find(node, "GogObject")) is not None:
        content = dict(read_chart(graph))
    elif (picture := find(node, "Content")) is not None:
        content = {"image": digest(base64.b64decode(pictures.get(picture.get("name"), picture.text or "")))}
    else:
        look = xml_digest(node, lambda name, value: None if name in (*POSITION_ATTRIBUTES, "Label") else value)
        content = present(shape=local(node.tag).removeprefix("SheetObject").lower(), text=node.get("Label"), look=look)
    first, _, last = node.get("ObjectBound", "").partition(":")
    width, height = (round(float(length)) for length in node.get("ObjectOffset", "0 0 0 0").split()[2:])
    size = {"to": last} if last else present(width=width, height=height)
    return content | {"place": {"from": first} | size}


def auto_filter(node: Node | None) -> Filter:
    if node is None:
        return {}
    area, shows = area_of(node.attrib["Area"]), {}
    for own in map(attributes, find_all(node, "Field")):
        column = column_letters(area.left + int(own.pop("Index", 0)))
        shows[column] = [" ".join(value for _, value in sorted(own.items()))]
    return record(Filter, range=str(area), shows=shows)


def printing(node: Node | None) -> Printing:
    def regions(tag: str) -> dict[str, str]:
        own = attributes(node, tag)
        return {
            side: re.sub(r"&\[(\w+)\]", lambda field: FIELDS.get(field[1], field[0]), own.get(key, ""))
            for side, key in REGIONS.items()
        }

    def switch(tag: str) -> bool:
        return is_on(attributes(node, tag).get("value"))

    def breaks(tag: str) -> list[int]:
        return [
            int(own["pos"]) + 1 for own in map(attributes, find_all(node, f"{tag}/break")) if own["type"] == "manual"
        ]

    scale = attributes(node, "Scale")
    percent = round(float(scale.get("percentage", 100)))
    edges = (attributes(node, f"Margins/{side}").get("Points", 0) for side in ("left", "right", "top", "bottom"))
    repeats = (attributes(node, f"repeat_{side}").get("value") for side in ("top", "left"))
    return record(
        Printing,
        landscape=all_text(node, "orientation") == "landscape",
        paper=paper(all_text(node, "paper").rpartition("_")[2].lower()),
        scale=percent != 100 and percent,
        fit=fit(scale.get("cols", "0"), scale.get("rows", "0")),
        margins=margins(*map(float, edges)),
        texts=texts(header=regions("Header"), footer=regions("Footer")),
        repeats=" ".join(sorted(str(area_of(spelled.rpartition("!")[2])) for spelled in repeats if spelled)),
        breaks=[*map(str, breaks("vPageBreaks")), *map(column_letters, breaks("hPageBreaks"))],
        options=words(
            gridlines=switch("grid"),
            headings=switch("titles"),
            centred_across=switch("hcenter"),
            centred_down=switch("vcenter"),
            black_and_white=switch("monochrome"),
            across_first=all_text(node, "order") == "r_then_d",
        ),
    )


def read_sheet(cells: Cells, sheet: Node, pictures: dict[str | None, str]) -> SheetParts:
    """Parse a `Sheet` element. `pictures` has the Base64 content of the workbook's images, by name."""
    zoom = round(float(all_text(sheet, "Zoom") or 1) * 100)
    tab = sheet.get("TabColor")
    objects = [node for node in find_all(sheet, "Objects/*") if local(node.tag) != "CellComment"]
    details = record(
        Sheet,
        hidden="HIDDEN" in sheet.get("Visibility", ""),
        protected=is_on(sheet.get("Protected")),
        frozen=read_frozen_panes(sheet),
        tab_colour=tab and colour(rgb(tab)),
        view=words(
            no_gridlines=is_on(sheet.get("HideGrid")),
            no_headings=is_on(sheet.get("HideColHeader")),
            no_zeros=is_on(sheet.get("HideZero")),
            formulas=is_on(sheet.get("DisplayFormulas")),
            right_to_left=is_on(sheet.get("RTL_Layout")),
        ),
        zoom=zoom != 100 and zoom,
        filter=auto_filter(find(sheet, "Filters/Filter")),
        objects=[drawn_object(node, pictures) for node in objects],
        print=printing(find(sheet, "PrintInformation")),
        unread=present(scenarios=[xml_digest(node) for node in find_all(sheet, "Scenarios/*")]),
    )
    return SheetParts(cells.grid(sheet), details, conditional_formats(sheet), validations(sheet))


def read_names(root: Node) -> Json:
    """Return the formula of each defined name. A name local to a sheet has the prefix `Sheet!`."""
    scopes = [("", root)] + [(f"{all_text(sheet, 'Name')}!", sheet) for sheet in find_all(root, "Sheets/Sheet")]
    defined = {}
    for scope, parent in scopes:
        for node in find_all(parent, "Names/Name"):
            name, value = all_text(node, "name"), all_text(node, "value")
            # Every sheet has a title and a print area, set or not.
            if name != "Sheet_Title" and (name, value) != ("Print_Area", "#REF!"):
                defined[scope + name] = tidy(value)
    return defined


def read(data: bytes) -> Json:
    """Return the `spreadsheet/3` reading of an uncompressed Gnumeric file."""
    root = parse_xml(data)
    calculation = attributes(root, "Calculation")
    epoch = EPOCH_1904 if "1904" in calculation.get("DateConvention", "") else EPOCH_1900
    cells = Cells(epoch)
    pictures = {node.get("name"): node.text or "" for node in find_all(root, "GODoc/GOImage")}
    sheets = [read_sheet(cells, sheet, pictures) for sheet in find_all(root, "Sheets/Sheet")]
    is_manual = is_on(calculation.get("ManualRecalc"))
    settings = {all_text(node, "name"): all_text(node, "value") for node in find_all(root, "Attributes/Attribute")}
    return build_workbook(
        sheets,
        {},
        read_names(root),
        epoch,
        file_format="gnumeric",
        view=words(no_tabs=settings.get("WorkbookView::show_notebook_tabs") == "FALSE"),
        protected=settings.get("WorkbookView::is_protected") == "TRUE",
        manual_calculation=is_manual,
    )
