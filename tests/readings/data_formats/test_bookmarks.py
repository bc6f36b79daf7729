import json

import pytest

from pytest_rea.views.limits import Unreadable
from tests.readings.files import DATA, read

BEANS = {"title": "Beans", "url": "https://beans.example/a?b=1&c=2"}
TOOLBAR = [{"title": "Café", "folder": True, "items": [BEANS]}, {"title": "Empty", "folder": True, "items": []}]
KILN = {"title": "Kiln & glaze", "url": "https://kiln.example/", "tags": ["clay", "fire"], "keyword": "k"}


def test_an_export_reads_as_the_profile_that_firefox_imported_it_into():
    assert read(DATA / "places.sqlite.gz") == read(DATA / "bookmarks.html") | {"history": []}
    assert read(DATA / "bookmarks.html") == {
        "toolbar": TOOLBAR,
        "menu": [KILN, {"separator": True}],
        "other": [{"title": "Tides", "url": "https://tides.example/"}],
        "mobile": [],
    }


def roots(children):
    return json.dumps({"checksum": "0", "roots": {"bookmark_bar": {"children": children, "id": "1"}}, "version": 1})


def test_chromiums_file_has_the_same_shape_without_ids_and_dates():
    beans = {"type": "url", "name": "Beans", "url": BEANS["url"], "guid": "a", "date_added": "13390000000000000"}
    folders = [{"type": "folder", "name": "Café", "children": [beans]}, {"type": "folder", "name": "Empty"}]
    assert read(roots(folders), "Bookmarks") == {"toolbar": TOOLBAR, "menu": [], "other": [], "mobile": []}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (roots([3]), "damaged"),
        (roots([{"type": "url"}]), "damaged"),
        ("<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A>a", "cut short"),
        ("<!DOCTYPE NETSCAPE-Bookmark-file-1>" + "<DL>" * 200, "nested"),
    ],
)
def test_damage_is_named(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)
