"""Writes a capture of an edit to a workbook of orders, with a right and a wrong attempt beside it.

Usage: python workbook_files.py DIRECTORY ROW_COUNT EDIT WRITER

EDIT is a key of `EDITS`. WRITER is calc, ods or openpyxl, and saves every file but the seed of an xlsx capture.
"""

import random
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from documents import GOODS, MAKES, TOWNS

HEADER = ["Order", "Date", "Item", "Town", "Quantity", "Price"]
TOWN, QUANTITY, PRICE = 3, 4, 5
MIN_KEPT_QUANTITY = 20


def build_orders(row_count):
    generator = random.Random(7)
    orders = []
    for row in range(2, row_count + 2):
        day = date(2025, 1, 1) + timedelta(days=generator.randrange(730))
        item = f"{generator.choice(MAKES)} {generator.choice(GOODS)}"
        price = generator.randrange(100, 100_000) / 100
        orders.append([f"SO-{row:06}", day, item, generator.choice(TOWNS), generator.randrange(1, 100), price])
    return orders


def add_totals(orders, version):
    """The attempts spell the formula another way, and the wrong one has one typed total."""
    formula = "=E{0}*F{0}" if version == "end" else "=F{0}*E{0}"
    rows = [[*order, formula.format(row)] for row, order in enumerate(orders, 2)]
    if version == "wrong":
        rows[len(orders) // 2 - 2][-1] = 0.5
    return [[*HEADER, "Total"], *rows]


def sort_by_town(orders, version):
    rows = sorted(orders, key=lambda order: order[TOWN])
    if version == "wrong":
        rows.append(rows.pop(len(rows) // 2))
    return [HEADER, *rows]


def delete_small_orders(orders, version):
    min_quantity = MIN_KEPT_QUANTITY - 1 if version == "wrong" else MIN_KEPT_QUANTITY
    return [HEADER, *(order for order in orders if order[QUANTITY] >= min_quantity)]


def change_one_price(orders, version):
    rows = [list(order) for order in orders]
    rows[98][PRICE] = 12.05 if version == "wrong" else 12.5
    return [HEADER, *rows]


# For each edit, the function that returns the rows of `end`, `right` or `wrong`, and the prompt.
EDITS = {
    "formulas": (
        add_totals,
        'In column G, headed "Total", multiply each order\'s quantity by its price with a formula.',
    ),
    "sort": (sort_by_town, "Sort the orders by town."),
    "deletion": (delete_small_orders, f"Delete the orders with a quantity below {MIN_KEPT_QUANTITY}."),
    "cell": (change_one_price, "Change the price of order SO-000100 to 12.5."),
}


def get_file_path(writer):
    return "Documents/orders.ods" if writer == "ods" else "Documents/orders.xlsx"


def write_rows(file, rows, version):
    """`version` goes into a property that no reading shows, so that no two files have the same bytes."""
    # The benchmark imports this module, and its memory would count towards the peak of each command.
    import openpyxl

    book = openpyxl.Workbook()
    book.properties.lastModifiedBy = version
    book.active.title = "Orders"
    for row in rows:
        book.active.append(row)
    book.save(file)


def convert_in_calc(files, extension, output_directory):
    profile = f"-env:UserInstallation={(output_directory / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", extension, "--outdir", output_directory, *files]
    subprocess.run(command, check=True, capture_output=True)


def write_capture(directory, row_count, edit, writer):
    """The homes `right` and `wrong` are siblings of `directory`, so that no draft reads them."""
    homes = {version: directory / version for version in ("seed", "end")}
    homes |= {version: directory.with_name(version) for version in ("right", "wrong")}
    if writer != "openpyxl":
        homes["resaved"] = directory / "resaved"
    orders, apply_edit = build_orders(row_count), EDITS[edit][0]
    with tempfile.TemporaryDirectory() as temporary_directory:
        files = {version: Path(temporary_directory, f"{version}.xlsx") for version in homes}
        for version, file in files.items():
            rows = [HEADER, *orders] if version in ("seed", "resaved") else apply_edit(orders, version)
            write_rows(file, rows, version)
        if writer != "openpyxl":
            extension = "ods" if writer == "ods" else "xlsx"
            versions = [version for version in homes if version != "seed" or writer == "ods"]
            output_directory = Path(temporary_directory, "converted")
            convert_in_calc([files[version] for version in versions], extension, output_directory)
            files |= {version: output_directory / f"{version}.{extension}" for version in versions}
        for version, home in homes.items():
            target = home / get_file_path(writer)
            target.parent.mkdir(parents=True)
            files[version].copy(target)


if __name__ == "__main__":
    write_capture(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4])
