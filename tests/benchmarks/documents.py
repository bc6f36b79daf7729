"""One long table in each format, before and after the same edit: one cell changed and one row inserted."""

import json
import random
import sqlite3
import sys
import zipfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

TOWNS = ("Leeds", "Ghent", "Porto", "Turin", "Brno", "Lund", "Graz", "Cork")
MAKES = ("steel", "oak", "zinc", "iron", "tin")
GOODS = ("bolt", "hinge", "valve", "plank", "cable", "brush", "clamp", "wheel")
COLUMNS = ("item", "town", "stock", "price")
CHANGED_ITEM, NEW_TOWN, NEW_ITEM = "brass lantern", "Reykjavik", "copper kettle"
PROMPT = f'Set the town of "{CHANGED_ITEM}" to "{NEW_TOWN}", and add "{NEW_ITEM}" in Cork with stock 12 and price 34.5.'
SHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def table(count, edited, damaged=False):
    """No column is a key. `damaged` also changes a cell that nobody asked for."""
    chance = random.Random(7)
    for at in range(count):
        item = f"{chance.choice(MAKES)} {chance.choice(GOODS)} {chance.randrange(count)}"
        row = [item, chance.choice(TOWNS), chance.randrange(1000), chance.randrange(100, 100_000) / 100]
        if at == count // 3:
            row[:2] = CHANGED_ITEM, NEW_TOWN if edited else row[1]
        if at == count // 2 and damaged:
            row[1] = "Nowhere"
        if at == 2 * count // 3 and edited:
            yield [NEW_ITEM, "Cork", 12, 34.5]
        yield row


def typed_cell(value):
    return f'<td t="{"s" if isinstance(value, str) else "n"}">{value}</td>'


def write_xml(file, rows, cell=typed_cell):
    with file.open("w") as stream:
        stream.write('<?xml version="1.0"?>\n<table>\n')
        stream.writelines(f"<row>{''.join(map(cell, row))}</row>\n" for row in rows)
        stream.write("</table>\n")


def write_json(file, rows):
    with file.open("w") as stream:
        for at, row in enumerate(rows):
            stream.write((",\n" if at else '{"rows": [\n') + json.dumps(dict(zip(COLUMNS, row, strict=True))))
        stream.write("\n]}\n")


def write_text(file, rows):
    with file.open("w") as stream:
        stream.writelines("{} in {} with stock {} and price {}\n".format(*row) for row in rows)


def write_sqlite(file, rows):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE goods (item TEXT, town TEXT, stock INTEGER, price REAL)")
        database.executemany("INSERT INTO goods VALUES (?, ?, ?, ?)", rows)


def relationships(*targets):
    links = "".join(f'<Relationship Id="{kind}" Type="{RELATION}/{kind}" Target="{to}"/>' for kind, to in targets)
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>'
    )


def write_xlsx(file, rows):
    strings = {}

    def cell(address, value):
        if isinstance(value, str):
            return f'<c r="{address}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        return f'<c r="{address}"><v>{value}</v></c>'

    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", relationships(("officeDocument", "xl/workbook.xml")))
        parts = ("worksheet", "worksheets/sheet1.xml"), ("sharedStrings", "sharedStrings.xml")
        book.writestr("xl/_rels/workbook.xml.rels", relationships(*parts))
        sheets = '<sheets><sheet name="Goods" sheetId="1" r:id="worksheet"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook xmlns="{SHEET}" xmlns:r="{RELATION}">{sheets}</workbook>')
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f'<worksheet xmlns="{SHEET}"><sheetData>'.encode())
            for at, row in enumerate(rows, 1):
                cells = "".join(cell(f"{column}{at}", value) for column, value in zip("ABCD", row, strict=True))
                sheet.write(f'<row r="{at}">{cells}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")
        items = "".join(f"<si><t>{text}</t></si>" for text in strings)
        book.writestr("xl/sharedStrings.xml", f'<sst xmlns="{SHEET}">{items}</sst>')


class Format(NamedTuple):
    file: str
    write: Callable
    rows: int
    # One check that finds the changed row by what it holds.
    check: dict


def xml_format(tag, write):
    pointer = f"/root/children/[name=row][>{tag}={CHANGED_ITEM}]/children/1"
    return Format("Documents/goods.xml", write, 50_000, {"kind": "text_equals", "pointer": pointer, "value": NEW_TOWN})


FORMATS = {
    "xml": xml_format("td", write_xml),
    # Without attributes lxml has half as much to do, and our own work is the same.
    "bare-xml": xml_format("field", partial(write_xml, cell="<field>{}</field>".format)),
    "json": Format(
        "Documents/goods.json",
        write_json,
        50_000,
        {"kind": "value_equals", "pointer": f"/rows/[item={CHANGED_ITEM}]/town", "value": NEW_TOWN},
    ),
    "text": Format(
        "Documents/goods.txt",
        write_text,
        100_000,
        {"kind": "line_count", "contains": f"{CHANGED_ITEM} in {NEW_TOWN}", "equals": 1},
    ),
    "xlsx": Format(
        "Documents/goods.xlsx",
        write_xlsx,
        5000,
        {
            "kind": "value_equals",
            "reading": "spreadsheet/3",
            "pointer": f"/sheets/[name=Goods]/rows/[label={CHANGED_ITEM}]/cells/B/value",
            "value": NEW_TOWN,
        },
    ),
    "sqlite": Format(
        "Documents/goods.db",
        write_sqlite,
        100_000,
        {"kind": "row_present", "table": "goods", "where": {"item": CHANGED_ITEM, "town": NEW_TOWN}},
    ),
}


def write_capture(folder, form, count):
    """seed/, end/ and selector.json in `folder`. The home `damaged` lies beside it, where no draft sees it."""
    homes = {folder / "seed": (False,), folder / "end": (True,), folder.with_name("damaged"): (True, True)}
    for home, state in homes.items():
        (home / form.file).parent.mkdir(parents=True)
        form.write(home / form.file, table(count, *state))
    task = {"name": "move", "prompt": PROMPT, "checks": [{"file": form.file, **form.check}]}
    (folder / "selector.json").write_text(json.dumps(task))


if __name__ == "__main__":
    write_capture(Path(sys.argv[1]), FORMATS[sys.argv[2]], int(sys.argv[3]))
