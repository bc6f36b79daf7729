"""The HTML file that every browser exports. Its tags are never closed, so it is read as a stream and not as a tree."""

from html.parser import HTMLParser

from pytest_rea.readings.data.bookmarks.items import (
    Bookmarks,
    Item,
    build_bookmark_folder,
    build_empty_bookmarks,
    build_link,
    refuse_deep,
)
from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.encodings import decode_utf8
from pytest_rea.views.limits import Unreadable

ROOT_BY_ATTRIBUTE = {"personal_toolbar_folder": "toolbar", "unfiled_bookmarks_folder": "other"}


class Export(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.bookmarks = build_empty_bookmarks()
        self.open_lists: list[list[Item]] = []
        # Where the members of the next list go: it follows its folder's heading.
        self.next_list = self.bookmarks["menu"]
        self.being_titled: Item | None = None
        self.being_described: Item | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        siblings = self.open_lists[-1] if self.open_lists else self.bookmarks["menu"]
        root_name = next((name for marker, name in ROOT_BY_ATTRIBUTE.items() if marker in attributes), None)
        self.being_described = siblings[-1] if tag == "dd" and siblings else None
        if tag == "dl":
            self.open_lists.append(self.next_list)
            refuse_deep(len(self.open_lists))
        elif tag == "hr":
            siblings.append(Item(separator=True))
        elif tag == "h3" and root_name:
            self.next_list = self.bookmarks[root_name]
        elif tag == "h3":
            self.next_list = []
            self.being_titled = build_bookmark_folder("", self.next_list)
            siblings.append(self.being_titled)
        elif tag == "a":
            tags = [name for name in attributes.get("tags", "").split(",") if name]
            self.being_titled = build_link("", attributes.get("href", ""), tags, attributes.get("shortcuturl"))
            siblings.append(self.being_titled)

    def handle_endtag(self, tag: str) -> None:
        self.being_titled = self.being_described = None
        if tag == "dl" and self.open_lists:
            self.open_lists.pop()

    def handle_data(self, data: str) -> None:
        if self.being_titled is not None:
            self.being_titled["title"] += data
        elif self.being_described is not None and data.strip():
            self.being_described["description"] = " ".join(data.split())


def read(file: OpenFile) -> Bookmarks:
    export = Export()
    try:
        export.feed(decode_utf8(file.data))
    # The parser's way to refuse a malformed `<![`.
    except AssertionError as error:
        raise ValueError(str(error)) from None
    if export.open_lists:
        raise Unreadable("it is cut short inside a folder")
    return export.bookmarks
