"""Substitution in an OOXML or ODF document. Only paragraphs, cells and the strings in formulas are content."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta

from lxml import etree

from pytest_rea.grading.values import as_decimal
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.substitution.tokens import PLACEHOLDER, Substitution, parse_number
from pytest_rea.variants.substitution.xml_text import (
    Element,
    list_paragraphs,
    parse_xml,
    serialize_xml,
    substitute_paragraph,
)

OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
CALC_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
FORMULA_STRING = re.compile(r'"((?:[^"]|"")*)"')
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
DISPLAYED_NUMBER = re.compile(r"[0-9]+(?:,[0-9]{3})*(?:\.([0-9]+))?")
MAX_DATE_SERIAL = 2_900_000


def is_office_package(entry_names: list[str]) -> bool:
    return "[Content_Types].xml" in entry_names or {"mimetype", "content.xml"} <= set(entry_names)


def substitute_formula_strings(formula: str, substitution: Substitution) -> str:
    def substitute_string(match: re.Match[str]) -> str:
        return '"' + substitution.substitute_text(match[1].replace('""', '"')).replace('"', '""') + '"'

    return FORMULA_STRING.sub(substitute_string, formula)


def parse_date(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text) if ISO_DATE.fullmatch(text) else None
    return None


def require_number(replacement: str, original: str) -> str:
    number = parse_number(replacement)
    if number is None:
        raise RowRejected(f"{replacement!r} is not a number such as 12.5, and it replaces {original} in a number cell")
    return f"{number:f}"


def require_date(replacement: str, original: str) -> date:
    day = parse_date(replacement)
    if day is None:
        raise RowRejected(
            f"{replacement!r} is not a date such as 2027-03-01, and it replaces {original} in a date cell"
        )
    return day


def find_placeholder_number(text: str, substitution: Substitution) -> str | None:
    """Return the number for a cell whose whole `text` is a placeholder, or None if the cell stays text."""
    if not PLACEHOLDER.fullmatch(text) or parse_number(substitution.replacements.get(text, "")) is None:
        return None
    return require_number(substitution.get_replacement(text, text), text)


def substitute_odf_cell(cell: Element, substitution: Substitution) -> None:
    """Substitute the value of a number or date cell, and update the text that it displays."""
    number, day = cell.get(f"{OFFICE}value"), cell.get(f"{OFFICE}date-value")
    paragraph = cell.find("{*}p")
    text = "" if paragraph is None else "".join(map(str, paragraph.itertext()))
    if number is not None:
        replacement = substitution.find_number_replacement(as_decimal(number), f"a cell with {number}")
        if replacement is None or parse_number(replacement) == as_decimal(number):
            return
        cell.set(f"{OFFICE}value", require_number(replacement, number))
        displayed = DISPLAYED_NUMBER.search(text)
        if displayed and as_decimal(displayed[0]) == as_decimal(number) and displayed[0] != number:
            decimal_count = len(displayed[1] or "")
            replacement = text.replace(displayed[0], f"{parse_number(replacement):.{decimal_count}f}")
    elif day is not None and day in substitution.replacements:
        replacement = substitution.get_replacement(day, f"a cell with {day}")
        if replacement == day:
            return
        cell.set(f"{OFFICE}date-value", require_date(replacement, day).isoformat())
    elif replacement := find_placeholder_number(text, substitution):
        cell.attrib.pop(CALC_VALUE_TYPE, "")
        cell.attrib.update({f"{OFFICE}value-type": "float", f"{OFFICE}value": replacement})
    if replacement and paragraph is not None:
        paragraph.clear()
        paragraph.text = replacement


def displays_a_value(paragraph: Element) -> bool:
    """Return whether `paragraph` only displays the number, date or result of an ODF cell."""
    cell = paragraph.getparent()
    return cell is not None and (
        cell.get(f"{TABLE}formula") is not None or cell.get(f"{OFFICE}value-type", "string") != "string"
    )


def substitute_ooxml_cell(cell: Element, substitution: Substitution, shared_strings: list[str], epoch: date) -> None:
    value = cell.find("{*}v")
    kind = cell.get("t", "n")
    if kind in ("s", "inlineStr"):
        text = "".join(map(str, cell.itertext()))
        if number_text := find_placeholder_number(shared_strings[int(text)] if kind == "s" else text, substitution):
            del cell.attrib["t"]
            del cell[:]
            etree.SubElement(cell, etree.QName(etree.QName(cell).namespace, "v")).text = number_text
        return
    number = None if value is None or kind != "n" else as_decimal(value.text)
    if value is None or number is None:
        return
    excerpt = f"the cell {cell.get('r', '')}"
    if replacement := substitution.find_number_replacement(number, excerpt):
        if parse_number(replacement) != number:
            value.text = require_number(replacement, str(number))
    elif cell.get("s", "0") != "0" and 0 < number < MAX_DATE_SERIAL and number == int(number):
        day = (epoch + timedelta(int(number))).isoformat()
        if day in substitution.replacements:
            value.text = str((require_date(substitution.get_replacement(day, excerpt), day) - epoch).days)


def remove_stored_results(root: Element) -> None:
    """Remove the result of each formula, since an application recalculates only those that have none."""
    for formula in root.iterfind(".//{*}c/{*}f"):
        cell = formula.getparent()
        assert cell is not None
        cell.attrib.pop("t", "")
        etree.strip_elements(cell, "{*}v")
    for cell in root.iterfind(f".//{TABLE}table-cell[@{TABLE}formula]"):
        for name in cell.keys():  # noqa: SIM118
            if name.startswith(OFFICE) or name == CALC_VALUE_TYPE:
                del cell.attrib[name]
        for paragraph in cell.findall("{*}p"):
            cell.remove(paragraph)


def substitute_part(root: Element, substitution: Substitution, shared_strings: list[str], epoch: date) -> None:
    for cell in root.iter(f"{TABLE}table-cell"):
        if formula := cell.get(f"{TABLE}formula"):
            cell.set(f"{TABLE}formula", substitute_formula_strings(formula, substitution))
        else:
            substitute_odf_cell(cell, substitution)
    for cell in root.iterfind("{*}sheetData/{*}row/{*}c"):
        formula_element = cell.find("{*}f")
        if formula_element is None:
            substitute_ooxml_cell(cell, substitution, shared_strings, epoch)
        elif formula_element.text:
            formula_element.text = substitute_formula_strings(formula_element.text, substitution)
    for paragraph in list_paragraphs(root):
        if not displays_a_value(paragraph):
            substitute_paragraph(paragraph, substitution)


def substitute_office_parts(parts: Mapping[str, bytes], substitution: Substitution) -> dict[str, bytes]:
    """Return the new content of each of the XML `parts`, by name, that the substitution changes."""
    roots = {name: parse_xml(data) for name, data in parts.items()}
    originals = {name: etree.tostring(root) for name, root in roots.items()}
    strings = [item for root in roots.values() for item in root.iterfind("{*}si")]
    shared_strings = ["".join(map(str, item.itertext())) for item in strings]
    settings = [each.get("date1904") for root in roots.values() for each in root.iterfind("{*}workbookPr")]
    epoch = date(1904, 1, 1) if {"1", "true"} & set(settings) else date(1899, 12, 30)
    for root in roots.values():
        substitute_part(root, substitution, shared_strings, epoch)
    if all(etree.tostring(root) == originals[name] for name, root in roots.items()):
        return {}
    for root in roots.values():
        remove_stored_results(root)
    changed_names = [name for name, root in roots.items() if etree.tostring(root) != originals[name]]
    return {name: serialize_xml(roots[name], parts[name]) for name in changed_names}
