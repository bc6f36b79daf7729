"""Seed files with other rows, for the example families that have a `seed/PATH` column."""

import copy
import datetime
import zipfile

import openpyxl
from lxml import etree

ORDERS = "Documents/wholesale-orders.xlsx"
LEAGUE = "Documents/archery-league.ods"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def write_orders(family, output_file, customers, random):
    """Write the seed's workbook with one order for each of `customers`."""
    workbook = openpyxl.load_workbook(family / "seed" / ORDERS)
    sheet = workbook["Orders"]
    products = list(workbook["Price list"].iter_rows(min_row=2, values_only=True))
    number_formats = [cell.number_format for cell in sheet[2]]
    sheet.delete_rows(2, sheet.max_row)
    first_number = random.randrange(1000, 9000)
    for index, customer in enumerate(customers):
        date = datetime.date(2026, 3, 2) + datetime.timedelta(days=index // 3)
        product, price = random.choice(products)
        quantity = random.randint(1, 60)
        discount = random.choice([0, 0, 0.05, 0.1, 0.125])
        values = [f"SO-{first_number + index}", date, customer, product, quantity, price, discount]
        for column, (value, number_format) in enumerate(zip(values, number_formats, strict=True), 1):
            sheet.cell(index + 2, column, value).number_format = number_format
    output_file.parent.mkdir(exist_ok=True)
    workbook.save(output_file)


def replace_results(content, archers, random):
    """Return the league's content.xml with one result for each of `archers`."""
    root = etree.fromstring(content)
    header, *old_rows = [row for row in root.find(f".//{TABLE}table").iter(f"{TABLE}table-row") if len(row[0])]
    for index, archer in reversed(list(enumerate(archers))):
        row = copy.deepcopy(random.choice(old_rows))
        values = {0: 101 + index, 1: archer, 4: random.randint(380, 590), 5: random.randint(0, 40)}
        for column, value in values.items():
            row[column][0].text = str(value)
            if isinstance(value, int):
                row[column].set(f"{OFFICE}value", str(value))
        header.addnext(row)
    for row in old_rows:
        row.getparent().remove(row)
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def write_league(family, output_file, archers, random):
    """Write the seed's spreadsheet with one result for each of `archers`."""
    output_file.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(family / "seed" / LEAGUE) as source, zipfile.ZipFile(output_file, "w") as target:
        for member in source.infolist():
            content = source.read(member)
            if member.filename == "content.xml":
                content = replace_results(content, archers, random)
            target.writestr(member, content)
