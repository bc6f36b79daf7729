"""Reads Word's list definitions, and numbers the items of lists."""

from pytest_rea.readings.markup import Node, attributes, find, find_all
from pytest_rea.readings.normalization import Json, present
from pytest_rea.readings.office.document.docx_properties import Properties
from pytest_rea.readings.office.numbering import Numbering, bullet


class ListDefinitions:
    """An index of the numbering part, whose root element is `root`."""

    def __init__(self, root: Node | None) -> None:
        abstract_lists = index_abstract_lists(root)
        # The `num` elements by list id, and the `lvl` elements by list id and level index.
        self.instances: dict[str | None, Node] = {}
        self.levels: dict[tuple[str | None, str | None], Node] = {}
        for instance in find_all(root, "num"):
            list_id = attributes(instance).get("numId")
            self.instances[list_id] = instance
            abstract_list = abstract_lists.get(attributes(instance, "abstractNumId").get("val"))
            for level in find_all(abstract_list, "lvl") + find_all(instance, "lvlOverride/lvl"):
                self.levels[list_id, attributes(level).get("ilvl")] = level

    def find_level(self, properties: Properties) -> Node | None:
        """Return the `lvl` element that a paragraph's `properties` select, or None if it is not in a list."""
        return self.levels.get((properties.get("numId/val"), properties.get("ilvl/val", "0")))


def index_abstract_lists(root: Node | None) -> dict[str | None, Node]:
    """Return the `abstractNum` elements by id. One that refers to a list style maps to that style's definition."""
    by_id = {attributes(node).get("abstractNumId"): node for node in find_all(root, "abstractNum")}
    by_style = {}
    for node in by_id.values():
        if link := attributes(node, "styleLink"):
            by_style[link["val"]] = node
    for abstract_id, node in by_id.items():
        style_id = attributes(node, "numStyleLink").get("val", "")
        by_id[abstract_id] = by_style.get(style_id, node)
    return by_id


class ListCounter:
    """Numbers the list items of one part."""

    def __init__(self, definitions: ListDefinitions) -> None:
        self.definitions = definitions
        self.numbering = Numbering()
        self.started_levels: set[tuple[str, int]] = set()

    def read_label(self, properties: Properties, paragraph_format: Json) -> Json:
        """Return a paragraph's `marker` and `start`, if not the defaults. Call it for every paragraph, in order."""
        level = self.definitions.find_level(properties)
        if "list" not in paragraph_format or level is None:
            return self.numbering.start(paragraph_format, None)
        marker = attributes(level, "lvlText").get("val", "")
        if paragraph_format["list"] == "bullet":
            if find(level, "lvlPicBulletId") is not None:
                return {"marker": "picture"}
            return present(marker=bullet(marker))
        depth = paragraph_format["level"]
        item_number = self.count_item(properties["numId/val"], depth, level)
        return present(marker=marker != f"%{depth}." and marker) | self.numbering.start(paragraph_format, item_number)

    def count_item(self, list_id: str, depth: int, level: Node) -> int:
        """Return the number of the next item at `depth`, which starts at 1.

        Lists with the same abstract definition share a counter. A `startOverride` resets it at a list's first item.
        """
        instance = self.definitions.instances[list_id]
        restart = None
        if (list_id, depth) not in self.started_levels:
            self.started_levels.add((list_id, depth))
            for override in find_all(instance, "lvlOverride"):
                start = attributes(override, "startOverride")
                if start and attributes(override).get("ilvl") == str(depth - 1):
                    restart = int(start["val"])
        first_number = int(attributes(level, "start").get("val", 0))
        return self.numbering.count(attributes(instance, "abstractNumId").get("val"), depth, first_number, restart)
