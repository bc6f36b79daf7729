"""Reads an OpenDocument text, zipped or flat."""

from collections.abc import Iterator
from functools import cache
from typing import override

from pytest_rea.readings.markup import Node, attributes, find, find_all, parent_tag
from pytest_rea.readings.normalization import Json, exact_points, points, present
from pytest_rea.readings.office.document.model import (
    Document,
    Section,
    begin_section,
    build_document,
    build_section,
    select_extreme_distances,
)
from pytest_rea.readings.office.opendocument.flow import FlowReader, TrackedChanges
from pytest_rea.readings.office.opendocument.lists import NUMBER_FORMATS
from pytest_rea.readings.office.opendocument.package import SIDES, Package, Styles
from pytest_rea.readings.office.opendocument.shapes import INVISIBLE_PARTS
from pytest_rea.readings.office.opendocument.text_styles import read_borders, read_padding, read_vertical_direction

# The prefix of a header's or footer's key in the reading, by the suffix of its tag.
KEY_PREFIXES = {"": "", "-first": "first_", "-left": "even_"}


class BodyReader(FlowReader):
    """Reads the body, where paragraphs name their style.

    A block may have two temporary keys: `entry`, the kind of index that it belongs to, and `master`, the master page
    that starts with it.
    """

    @override
    def get_display_name(self, style_name: str) -> str:
        named_style = self.styles.named_ancestor("paragraph", style_name)
        if named_style in ("", "Standard"):
            return "Default Paragraph Style"
        return self.styles.display_name("paragraph", named_style)

    @override
    def read_element(self, node: Node, tag: str, level: int, list_style: str) -> Iterator[Json]:
        style_name = attributes(node).get("style-name", "")
        for block in super().read_element(node, tag, level, list_style):
            if tag in ("p", "h", "table"):
                family = "table" if tag == "table" else "paragraph"
                block |= present(master=self.styles.resolved(family, style_name)["master-page-name"])
            elif tag == "index-body":
                kind = parent_tag(node).removesuffix("-index").replace("table-of-content", "contents")
                block.setdefault("entry", kind)
            elif tag == "index-title":
                # The title is inside the index body, but is not an entry.
                block["entry"] = None
            yield block


class MasterPageReader:
    """Reads master pages, which LibreOffice calls page styles, as the sections of the reading."""

    def __init__(self, package: Package, changes: TrackedChanges) -> None:
        self.package = package
        self.styles = Styles(package, package.styles)
        self.flow = FlowReader(package, self.styles, changes=TrackedChanges(changes.by_id))
        self.masters = package.index_master_pages()
        self.get_section = cache(self.read_section)

    def read_headers_and_footers(self, master: Node | None) -> dict[str, list[Json]]:
        """Return the blocks of each header and footer that `master` displays, by its key in the reading."""
        headers_and_footers = {}
        for kind in ("header", "footer"):
            for suffix, prefix in KEY_PREFIXES.items():
                node = find(master, kind + suffix)
                if node is not None and attributes(node).get("display") != "false":
                    headers_and_footers[prefix + kind] = self.flow.read_blocks(node)
        return headers_and_footers

    def read_page_geometry(self, master: Node | None) -> Json:
        """Return the size, orientation, margins and column count of the pages of `master`."""
        layout = self.styles.node("page-layout", attributes(master).get("page-layout-name", ""))
        settings = attributes(layout, "page-layout-properties")
        margins = {side: points(settings.get(f"margin-{side}", settings.get("margin"))) for side in SIDES}
        column_count = int(attributes(layout, "page-layout-properties/columns").get("column-count", 1))
        return present(
            width=round(exact_points(settings.get("page-width"))),
            height=round(exact_points(settings.get("page-height"))),
            landscape=settings.get("print-orientation") == "landscape",
            margins=present(**margins),
            columns=column_count > 1 and column_count,
        )

    def read_concealing_layout(self, master: Node | None, geometry: Json) -> Json:
        """Return the settings of `master` that can conceal a header, a footer or a column. `geometry` is its page."""
        layout = self.styles.node("page-layout", attributes(master).get("page-layout-name", ""))
        columns = attributes(layout, "page-layout-properties/columns")
        gaps = exact_points(columns.get("column-gap")) * (geometry.get("columns", 1) - 1)
        settings = select_extreme_distances(geometry, column_gaps=gaps)
        for kind in ("header", "footer"):
            area = attributes(layout, f"{kind}-style/header-footer-properties")
            fill = self.flow.shapes.fill({f"graphic/{name}": value for name, value in area.items()})
            settings |= present(**{f"{kind}_fill": fill})
            indent = exact_points(area.get("margin-left")) + exact_points(area.get("margin-right"))
            settings |= select_extreme_distances(geometry, **{f"{kind}_indent": abs(indent)})
            spacing = exact_points(area.get("margin-top")) + exact_points(area.get("margin-bottom"))
            distance = max(spacing, exact_points(area.get("min-height")))
            settings |= select_extreme_distances(geometry, **{f"{kind}_distance": distance})
            if "height" in area:
                # This height includes the spacing, and unlike `min-height` it clips the text.
                settings[f"{kind}_height"] = max(round(exact_points(area["height"]) - spacing), 1)
        return settings

    def read_section(self, master_name: str) -> Section:
        """Return the section that starts with a master page. If that names a successor, it covers only one page."""
        first_master = self.masters.get(master_name)
        master = self.masters.get(attributes(first_master).get("next-style-name", master_name), first_master)
        headers_and_footers = self.read_headers_and_footers(master)
        properties = self.styles.resolved("page-layout", attributes(master).get("page-layout-name", ""))
        number_format = properties.get("page-layout/num-format", "1")
        geometry = self.read_page_geometry(master)
        page = geometry | present(
            fill=self.flow.shapes.fill(properties, "page-layout"),
            borders=read_borders(properties, "page-layout"),
            numbers=number_format != "1" and NUMBER_FORMATS.get(number_format, number_format),
        )
        page |= self.read_concealing_layout(master, geometry)
        page |= select_extreme_distances(geometry, padding=sum(read_padding(properties, "page-layout").values()))
        page |= present(direction=read_vertical_direction(properties, "page-layout"))
        if master is not first_master:
            first_page = self.read_headers_and_footers(first_master)
            headers_and_footers["first_header"] = first_page.get("header", [])
            headers_and_footers["first_footer"] = first_page.get("footer", [])
            first_geometry = self.read_page_geometry(first_master)
            if first_geometry != geometry:
                page |= present(first=first_geometry)
        return build_section(page, headers_and_footers)

    def mark_sections(self, blocks: list[Json]) -> Section:
        """Replace each `master` key in `blocks` by the section that it starts, and return the first section."""
        default_master = "Standard" if "Standard" in self.masters else next(iter(self.masters), "")
        # Drawings that are anchored to a page precede the first paragraph or table.
        first_block = next((block for block in blocks if "style" in block or "table" in block), {})
        first_section = previous = self.get_section(first_block.pop("master", default_master))
        for block in blocks:
            if "master" in block:
                section = self.get_section(block.pop("master"))
                self.package.budget.spend(characters=len(str(section)))
                begin_section(block, section, previous, on_new_page=True)
                previous = section
        return first_section


def read(data: bytes) -> Document:
    """Return the `document/3` reading of the odt or fodt file `data`."""
    package = Package(data)
    body = find(package.content, "body/text")
    changes = TrackedChanges()
    for region in find_all(body, "tracked-changes/changed-region"):
        if (change := find(region, "*")) is not None:
            changes.by_id[attributes(region)["id"]] = change
    blocks = BodyReader(package, Styles(package, package.content), changes=changes).read_blocks(body)
    for block in blocks:
        if not block.get("entry"):
            block.pop("entry", None)
    first_section = MasterPageReader(package, changes).mark_sections(blocks)
    tracking = find(body, "tracked-changes")
    return build_document(
        package.file_format(),
        blocks,
        first_section,
        properties=package.properties(),
        tracks_changes=tracking is not None and attributes(tracking).get("track-changes") != "false",
        line_numbers=attributes(package.styles, "styles/linenumbering-configuration").get("number-lines") == "true",
        unread=package.unread(INVISIBLE_PARTS),
    )
