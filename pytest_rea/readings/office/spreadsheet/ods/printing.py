"""The print settings of a sheet in an OpenDocument spreadsheet."""

from pytest_rea.readings.markup import Node, attributes, find, find_all, local
from pytest_rea.readings.normalization import exact_points
from pytest_rea.readings.office.opendocument.package import Package
from pytest_rea.readings.office.spreadsheet.areas import column_letters, spelled_areas
from pytest_rea.readings.office.spreadsheet.model import Printing, record
from pytest_rea.readings.office.spreadsheet.ods.rules import areas_in
from pytest_rea.readings.office.spreadsheet.ods.sheet_reader import SheetReader
from pytest_rea.readings.office.spreadsheet.printing import fit, margins, paper_of_size, texts, words

FIELDS = {"page-number": "&P", "page-count": "&N", "sheet-name": "&A", "date": "&D", "time": "&T", "file-name": "&F"}
FIELDS |= {"title": "&F", "s": " ", "tab": "\t", "line-break": "\n"}
PAGES = {"": "", "-first": "first_", "-left": "even_"}


def text_of(node: Node) -> str:
    inner = (FIELDS.get(local(child.tag)) or text_of(child) for child in node)
    return (node.text or "") + "".join(text + (child.tail or "") for text, child in zip(inner, node, strict=True))


def regions(node: Node | None) -> dict[str, str]:
    if attributes(node).get("display") == "false":
        return {}
    paths = {side: f"region-{side}/p" for side in ("left", "center", "right")}
    found = {side: "\n".join(map(text_of, find_all(node, path))) for side, path in paths.items()}
    return found if any(found.values()) else {"center": "\n".join(map(text_of, find_all(node, "p")))}


def named(nodes: list[Node], name: str) -> Node | None:
    return next((node for node in nodes if attributes(node).get("name") == name), None)


def printing(package: Package, table: Node, master_name: str, reader: SheetReader) -> Printing:
    master = named(find_all(package.styles, "master-styles/master-page"), master_name or "Default")
    layouts = find_all(package.styles, "automatic-styles/page-layout")
    own = attributes(named(layouts, attributes(master).get("page-layout-name", "")), "page-layout-properties")
    shown, centring = own.get("print", "").split(), own.get("table-centering", "")
    scale = round(float(own.get("scale-to", "100").removesuffix("%")))
    repeats = [":".join(map(str if kind == "row" else column_letters, ends)) for kind, ends in reader.headings.items()]
    found = {
        prefix + end: regions(find(master, end + page))
        for page, prefix in PAGES.items()
        for end in ("header", "footer")
    }
    return record(
        Printing,
        landscape=own.get("print-orientation") == "landscape",
        paper=paper_of_size(exact_points(own.get("page-width")), exact_points(own.get("page-height"))),
        scale=scale != 100 and scale,
        fit=fit(own.get("scale-to-X", "0"), own.get("scale-to-Y", own.get("scale-to-pages", "0"))),
        margins=margins(*(exact_points(own.get(f"margin-{side}")) for side in ("left", "right", "top", "bottom"))),
        texts=texts(**found),
        area=spelled_areas(areas_in(attributes(table).get("print-ranges", ""))),
        repeats=" ".join(sorted(repeats)),
        breaks=reader.row_breaks + reader.column_breaks,
        options=words(
            gridlines="grid" in shown,
            headings="headers" in shown,
            centred_across=centring in ("horizontal", "both"),
            centred_down=centring in ("vertical", "both"),
            across_first=own.get("print-page-order") == "ltr",
        ),
    )
