"""The one shape that every store of bookmarks reads as."""

from typing import TypedDict

from pytest_rea.views.limits import Unreadable

MAX_DEPTH = 100


class Item(TypedDict, total=False):
    """A bookmark has a `url`. A folder has `folder` and `items`."""

    title: str
    url: str
    tags: list[str]
    keyword: str
    description: str
    folder: bool
    items: list[Item]
    separator: bool


# By root: `toolbar`, `menu`, `other` and `mobile`.
Bookmarks = dict[str, list[Item]]


def build_empty_bookmarks() -> Bookmarks:
    return {"toolbar": [], "menu": [], "other": [], "mobile": []}


def build_link(title: str, url: str, tags: list[str] | None = None, keyword: str | None = None) -> Item:
    item = Item(title=title, url=url)
    if tags:
        item["tags"] = sorted(tags)
    if keyword:
        item["keyword"] = keyword
    return item


def build_bookmark_folder(title: str, items: list[Item]) -> Item:
    return Item(title=title, folder=True, items=items)


def refuse_deep(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(f"its folders are nested more than {MAX_DEPTH} deep")
