"""The `bookmarks` reading: Chromium's `Bookmarks`, Firefox's `places.sqlite`, or an HTML export.

`toolbar`, `menu`, `other` and `mobile` are ordered lists. A bookmark has title, url, tags and keyword, and a folder has
title, folder and items. `places.sqlite` also has `history`.

Not visible: ids, dates and icons.
"""

import re
from importlib import import_module

from pytest_rea.grading.aspects import Aspect
from pytest_rea.grading.item_templates import SideEffectTemplate
from pytest_rea.grading.traits import Traits
from pytest_rea.hooks import hookimpl
from pytest_rea.readings.reading import OpenFile, Reading
from pytest_rea.views.formats import SQLITE_MAGIC

EXPORT_PREFIX = re.compile(rb"(?:\xef\xbb\xbf)?\s*<!DOCTYPE NETSCAPE-Bookmark-file", re.IGNORECASE)
TRAITS = Traits(
    name_keys=("title", "url"),
    side_effects=(SideEffectTemplate("history", ("/history",), "the visited addresses", (Aspect.HISTORY,)),),
    has_records=True,
)


def detect_store_module(file: OpenFile) -> str | None:
    """Return the name of the module that reads `file`, or None if it is not a bookmark store."""
    if EXPORT_PREFIX.match(file.data):
        return "html_export"
    if file.data.startswith(SQLITE_MAGIC):
        view = file.stored["view"]
        return "firefox" if view and {"moz_bookmarks", "moz_places"} <= set(view["tables"]) else None
    if b'"bookmark_bar"' in file.data and file.stored["format"] == "json":
        view = file.stored["view"]
        roots = view.get("roots") if isinstance(view, dict) else None
        return "chromium" if isinstance(roots, dict) and "bookmark_bar" in roots else None
    return None


def read(file: OpenFile) -> object:
    return import_module(f"{__name__}.{detect_store_module(file)}").read(file)


@hookimpl
def rea_readings() -> list[Reading]:
    return [Reading("bookmarks", lambda file: detect_store_module(file) is not None, read, TRAITS, rank=2)]
