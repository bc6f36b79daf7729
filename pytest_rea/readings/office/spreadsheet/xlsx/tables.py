"""The filters, tables and pivot tables of an Excel worksheet."""

from pytest_rea.readings.markup import Node, attributes, find, find_all, is_on, local
from pytest_rea.readings.normalization import present
from pytest_rea.readings.office.ooxml import Part
from pytest_rea.readings.office.spreadsheet.areas import area_of, column_letters
from pytest_rea.readings.office.spreadsheet.formulas.syntax import quoted, tidy
from pytest_rea.readings.office.spreadsheet.model import Filter, PivotTable, PivotValue, Table, record
from pytest_rea.readings.office.spreadsheet.pivots import PivotLayout, chosen_caption, hidden_totals, with_filter_cells


def conditions(column: Node | None) -> list[str]:
    found = [node.get("val", "") for node in find_all(column, "filters/filter")]
    if is_on(attributes(column, "filters").get("blank")):
        found.append("")
    for own in map(attributes, find_all(column, "customFilters/customFilter")):
        operator = own.get("operator", "equal")
        found.append(own.get("val", "") if operator == "equal" else f"{operator} {own.get('val', '')}")
    if len(found) > 1 and is_on(attributes(column, "customFilters").get("and")):
        return [" and ".join(sorted(found))]
    for node in find_all(column, "filters/dateGroupItem") + find_all(column, "*"):
        if local(node.tag) not in ("filters", "customFilters", "extLst"):
            settings = (f"{key}={value}" for key, value in sorted(attributes(node).items()) if key != "filterVal")
            found.append(" ".join([local(node.tag), *settings]))
    return sorted(found)


def auto_filter(node: Node | None) -> Filter:
    if node is None or not node.get("ref"):
        return {}
    area = area_of(node.attrib["ref"])
    columns = find_all(node, "filterColumn")
    shows = {column_letters(area.left + int(column.get("colId", 0))): conditions(column) for column in columns}
    return record(Filter, range=str(area), shows=present(**shows))


def read_table_filter(table: Node) -> Filter:
    """Calc includes the totals row in the filter's range, and Excel does not."""
    table_filter = auto_filter(find(table, "autoFilter"))
    if table_filter:
        area = area_of(table_filter["range"])
        last_data_row = area_of(table.attrib["ref"]).bottom - int(table.get("totalsRowCount", 0))
        table_filter["range"] = str(area._replace(bottom=min(area.bottom, last_data_row)))
    return table_filter


def tables(sheet: Part) -> list[Table]:
    found = [
        record(
            Table,
            name=root.get("displayName") or root.get("name"),
            range=str(area_of(root.attrib["ref"])),
            no_header=root.get("headerRowCount") == "0",
            totals=int(root.get("totalsRowCount", 0)) > 0,
            style=attributes(root, "tableStyleInfo").get("name"),
            filter=read_table_filter(root),
        )
        for root in (part.root for part in sheet.all_related("table"))
    ]
    return sorted(found, key=lambda table: area_of(table["range"]))


def source_of(cache: Part | None) -> str:
    own = attributes(cache.root if cache else None, "cacheSource/worksheetSource")
    if cache and not own:
        return " ".join(map(cache.digest_element, find_all(cache.root, "cacheSource")))
    if "ref" not in own:
        return own.get("name", "")
    return f"{quoted(own.get('sheet', ''))}!{area_of(own['ref'])}"


def hidden_items(field: Node, cached: Node, chosen: str | None) -> list[str]:
    """`chosen` is the place of the one item that a filter field shows."""
    values = [node.get("v", "") for node in find_all(cached, "sharedItems/*")]
    values = [node.get("v", "") for node in find_all(cached, "fieldGroup/groupItems/*")] or values
    items = [item for item in map(attributes, find_all(field, "items/item")) if "x" in item]
    return sorted(
        values[int(item["x"])]
        for place, item in enumerate(items)
        if (is_on(item.get("h")) or chosen not in (None, str(place)))
        and int(item["x"]) < len(values)
        and not is_on(item.get("m"))
    )


def pivot_value(own: dict[str, str], names: dict[int, str]) -> PivotValue:
    field = names.get(int(own["fld"]), "")
    return record(
        PivotValue,
        field=field,
        function=own.get("subtotal", "sum"),
        shown_as=own.get("showDataAs") != "normal" and own.get("showDataAs"),
        caption=chosen_caption(own.get("name", ""), field),
    )


def grouping(own: dict[str, str]) -> str:
    """Such as `months`, or the size of each group."""
    if own.get("groupBy", "range") != "range":
        return own["groupBy"]
    return own.get("groupInterval", "1") if own else ""


def list_result_lines(root: Node, axis: str, first: int, last: int) -> list[int] | None:
    """Return the numbers, from `first` to `last`, of the rows or columns of `axis` that are not headings or totals.

    `axis` is "row" or "col". Returns None for a file that does not describe them, as Calc's do not.
    """
    lines = find_all(root, f"{axis}Items/i")
    field_count = len(find_all(root, f"{axis}Fields/field"))
    numbers = []
    for number, line in zip(range(first, last + 1), lines, strict=False):
        # `r` counts the outer fields whose items repeat from the previous line.
        depth = int(line.get("r", 0)) + len(find_all(line, "x"))
        if line.get("t", "data") == "data" and depth >= field_count:
            numbers.append(number)
    return numbers if lines else None


def read_pivot_layout(root: Node, cached_fields: list[Node]) -> PivotLayout:
    location = attributes(root, "location")
    area = area_of(location["ref"])
    items = {}
    for field, cached in zip(find_all(root, "pivotFields/pivotField"), cached_fields, strict=False):
        if field.get("axis"):
            names = [node.get("v") for node in find_all(cached, "sharedItems/*")]
            names += [node.get("n") for node in find_all(field, "items/item")]
            items[cached.get("name", "")] = [name for name in names if name]
    return PivotLayout(
        area=with_filter_cells(area, len(find_all(root, "pageFields/pageField"))),
        label_column_count=len(find_all(root, "rowFields/field")),
        items=items,
        result_rows=list_result_lines(root, "row", area.top + int(location.get("firstDataRow", 1)), area.bottom),
        result_columns=list_result_lines(root, "col", area.left + int(location.get("firstDataCol", 1)), area.right),
    )


def pivot_table(part: Part) -> tuple[PivotLayout, PivotTable]:
    root, cache = part.root, part.related("pivotCacheDefinition")
    cached = find_all(cache.root if cache else None, "cacheFields/cacheField")
    names = {index: node.get("name", "") for index, node in enumerate(cached)}
    pages = {int(node.attrib["fld"]): node.get("item") for node in find_all(root, "pageFields/pageField")}
    shown = [
        (index, field, source)
        for index, (field, source) in enumerate(zip(find_all(root, "pivotFields/pivotField"), cached, strict=False))
        if field.get("axis")
    ]

    def along(axis: str) -> list[str]:
        # A negative index stands for the value fields.
        return [names[index] for node in find_all(root, f"{axis}/field") if (index := int(node.attrib["x"])) in names]

    table = record(
        PivotTable,
        source=source_of(cache),
        rows=along("rowFields"),
        columns=along("colFields"),
        filters=[names[index] for index in pages if index in names],
        values=[pivot_value(attributes(node), names) for node in find_all(root, "dataFields/dataField")],
        hidden_items=present(**{names[at]: hidden_items(field, source, pages.get(at)) for at, field, source in shown}),
        conditions={
            names.get(int(node.attrib["fld"]), ""): conditions(find(node, "autoFilter/filterColumn"))
            for node in find_all(root, "filters/filter")
        },
        grouped=present(**{node.get("name", ""): grouping(attributes(node, "fieldGroup/rangePr")) for node in cached}),
        descending=[names[index] for index, field, _ in shown if field.get("sortType") == "descending"],
        formulas={node.get("name", ""): tidy(node.attrib["formula"]) for node in cached if node.get("formula")},
        no_totals=hidden_totals(is_on(root.get("rowGrandTotals", "1")), is_on(root.get("colGrandTotals", "1"))),
    )
    return read_pivot_layout(root, cached), table
