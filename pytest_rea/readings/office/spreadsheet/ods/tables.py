"""The filters, database ranges and pivot tables of an OpenDocument spreadsheet."""

from collections import defaultdict

from pytest_rea.readings.markup import Node, attributes, find, find_all, is_on
from pytest_rea.readings.normalization import present
from pytest_rea.readings.office.charts.ranges import from_open_document
from pytest_rea.readings.office.spreadsheet.areas import Area, column_letters
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted
from pytest_rea.readings.office.spreadsheet.model import Filter, PivotTable, PivotValue, Table, record
from pytest_rea.readings.office.spreadsheet.ods.rules import SIGNS, areas_in
from pytest_rea.readings.office.spreadsheet.pivots import PivotLayout, chosen_caption, hidden_totals

UNNAMED = "__Anonymous_Sheet_DB__"
FUNCTIONS = {"auto": "sum", "countnums": "countNums", "stdev": "stdDev", "stdevp": "stdDevp"}
SHOWN_AS = {"total-percentage": "percentOfTotal", "row-percentage": "percentOfRow", "column-percentage": "percentOfCol"}


def on_sheet(body: Node | None, path: str, sheet: str) -> list[tuple[Area, Node]]:
    found = []
    for node in find_all(body, path):
        target = attributes(node).get("target-range-address", "")
        if from_open_document(target).startswith(f"{quoted(sheet)}!"):
            found.append((areas_in(target)[0], node))
    return sorted(found, key=lambda pair: pair[0])


def filter_of(area: Area, node: Node) -> Filter:
    shows: defaultdict[str, list[str]] = defaultdict(list)
    for found in find_all(node, "filter//filter-condition"):
        own = attributes(found)
        operator, value = own.get("operator", "="), own.get("value", "")
        chosen = [attributes(item).get("value", "") for item in find_all(found, "filter-set-item")] or [value]
        listed = shows[column_letters(area.left + int(own.get("field-number", 0)))]
        if operator == "=":
            listed += chosen
        elif listed and (container := found.getparent()) is not None and str(container.tag).endswith("filter-and"):
            listed[-1] = " and ".join(sorted([listed[-1], f"{SIGNS.get(operator, operator)} {value}"]))
        else:
            listed.append(f"{SIGNS.get(operator, operator)} {value}")
    if not shows and not is_on(attributes(node).get("display-filter-buttons")):
        return {}
    return record(Filter, range=str(area), shows={column: sorted(listed) for column, listed in shows.items()})


def is_named(node: Node) -> bool:
    return not attributes(node).get("name", UNNAMED).startswith(UNNAMED)


def sheet_filter(body: Node | None, sheet: str) -> Filter:
    ranges = on_sheet(body, "database-ranges/*", sheet)
    return next((filter_of(area, node) for area, node in ranges if not is_named(node)), Filter())


def tables(body: Node | None, sheet: str) -> list[Table]:
    return [
        record(
            Table,
            name=attributes(node)["name"],
            range=str(area),
            no_header=attributes(node).get("contains-header") == "false",
            filter=filter_of(area, node),
        )
        for area, node in on_sheet(body, "database-ranges/*", sheet)
        if is_named(node)
    ]


def pivot_value(node: Node) -> PivotValue:
    own, shown_as = attributes(node), attributes(node, "data-pilot-field-reference").get("type", "none")
    field, function = own.get("source-field-name", ""), own.get("function", "sum")
    return record(
        PivotValue,
        field=field,
        function=FUNCTIONS.get(function, function),
        shown_as=shown_as != "none" and SHOWN_AS.get(shown_as, shown_as),
        caption=chosen_caption(own.get("display-name", ""), field),
    )


def hidden_items(field: Node) -> list[str]:
    chosen = attributes(field).get("selected-page")
    items = map(attributes, find_all(field, ".//data-pilot-member"))
    return sorted(
        item.get("name", "")
        for item in items
        if item.get("display") == "false" or (chosen and chosen != item.get("name"))
    )


def is_descending(field: Node) -> bool:
    order = attributes(field, ".//data-pilot-sort-info")
    return order.get("order") == "descending" and order.get("sort-mode") in ("name", "data")


def grouping(own: dict[str, str]) -> str:
    return own.get("grouped-by") or own.get("step", "")


def pivot_table(node: Node) -> PivotTable:
    fields: defaultdict[str, list[tuple[str, Node]]] = defaultdict(list)
    for field in find_all(node, "data-pilot-field"):
        own = attributes(field)
        if not is_on(own.get("is-data-layout-field")):
            fields[own.get("orientation", "")].append((own.get("source-field-name", ""), field))
    shown = fields["row"] + fields["column"] + fields["page"]
    source, totals = attributes(find(node, "source-cell-range")), attributes(node).get("grand-total", "both")
    return record(
        PivotTable,
        source=source.get("name") or from_open_document(source.get("cell-range-address", "")),
        rows=[name for name, _ in fields["row"]],
        columns=[name for name, _ in fields["column"]],
        filters=[name for name, _ in fields["page"]],
        values=[pivot_value(field) for _, field in fields["data"]],
        hidden_items=present(**{name: hidden_items(field) for name, field in shown}),
        grouped=present(**{name: grouping(attributes(field, "data-pilot-groups")) for name, field in shown}),
        descending=[name for name, field in shown if is_descending(field)],
        no_totals=hidden_totals(totals in ("both", "row"), totals in ("both", "column")),
    )


def read_pivot_layout(area: Area, node: Node) -> PivotLayout:
    fields = [(attributes(field), field) for field in find_all(node, "data-pilot-field")]
    value_count = sum(own.get("orientation") == "data" for own, _ in fields)
    label_column_count, items = 0, {}
    for own, field in fields:
        if own.get("orientation") == "row" and (value_count > 1 or not is_on(own.get("is-data-layout-field"))):
            label_column_count += 1
        if own.get("orientation") in ("row", "column"):
            members = map(attributes, find_all(field, ".//data-pilot-member"))
            names = [member.get("display-name") or member.get("name") for member in members]
            items[own.get("source-field-name", "")] = [name for name in names if name]
    return PivotLayout(area, label_column_count, items)


def pivot_tables(body: Node | None, sheet: str) -> list[tuple[PivotLayout, PivotTable]]:
    found = on_sheet(body, "data-pilot-tables/*", sheet)
    return [(read_pivot_layout(area, node), pivot_table(node)) for area, node in found]
