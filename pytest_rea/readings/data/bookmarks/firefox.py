"""Firefox's places.sqlite."""

from collections import defaultdict

from pytest_rea.readings.data.bookmarks.items import (
    Item,
    build_bookmark_folder,
    build_empty_bookmarks,
    build_link,
    refuse_deep,
)
from pytest_rea.readings.data.records.database import Rows, read_stored_rows
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile

ROOT_NAMES = {"toolbar_____": "toolbar", "menu________": "menu", "unfiled_____": "other", "mobile______": "mobile"}
TAGS = "tags________"
LINK, FOLDER = 1, 2


class PlacesDatabase:
    """Ids are compared as text, since a column can hold a value of any type."""

    def __init__(self, bookmarks: Rows, pages: Rows, keywords: Rows) -> None:
        self.urls = {str(page["id"]): page["url"] for page in pages}
        self.keywords = {str(row["place_id"]): row["keyword"] for row in keywords}
        self.children: dict[str, Rows] = defaultdict(list)
        for row in sorted(bookmarks, key=lambda row: int(str(row["position"]))):
            self.children[str(row["parent"])].append(row)
        self.roots = {str(row["guid"]): row for row in bookmarks}
        # A tag is stored as a folder, which holds the pages that have it.
        self.tags: dict[str, list[str]] = defaultdict(list)
        for tag in self.pop_child_rows(self.roots[TAGS]):
            for tagged in self.pop_child_rows(tag):
                self.tags[str(tagged["fk"])].append(str(tag["title"]))

    def pop_child_rows(self, parent: Json) -> Rows:
        """Remove and return the child rows of `parent`. Removing them makes a cycle of folders terminate."""
        return self.children.pop(str(parent["id"]), [])

    def read_item(self, row: Json, depth: int) -> Item:
        refuse_deep(depth)
        title, page = row["title"] or "", str(row["fk"])
        if row["type"] == LINK:
            return build_link(title, self.urls[page], self.tags[page], self.keywords.get(page))
        if row["type"] == FOLDER:
            return build_bookmark_folder(
                title, [self.read_item(inner, depth + 1) for inner in self.pop_child_rows(row)]
            )
        return Item(separator=True)


def read(file: OpenFile) -> Json:
    places = PlacesDatabase(
        *(read_stored_rows(file, table) for table in ("moz_bookmarks", "moz_places", "moz_keywords"))
    )
    roots = {name: places.roots[guid] for guid, name in ROOT_NAMES.items() if guid in places.roots}
    bookmarks = build_empty_bookmarks() | {
        name: places.read_item(root, 0).get("items", []) for name, root in roots.items()
    }
    visited = {str(visit["place_id"]) for visit in read_stored_rows(file, "moz_historyvisits")}
    return {**bookmarks, "history": sorted(str(url) for page, url in places.urls.items() if page in visited)}
