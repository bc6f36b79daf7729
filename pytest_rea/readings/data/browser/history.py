"""The visited pages and the downloads in Chromium's `History` database."""

from posixpath import basename

from pytest_rea.readings.data.records.database import read_stored_rows
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile
from pytest_rea.views.formats import SQLITE_MAGIC

REQUIRED_TABLES = {"urls", "visits", "downloads", "downloads_url_chains"}
COMPLETE_STATE = 1


def is_history(file: OpenFile) -> bool:
    view = file.stored["view"] if file.data.startswith(SQLITE_MAGIC) else None
    return view is not None and REQUIRED_TABLES.issubset(view["tables"])


def read_history(file: OpenFile) -> Json:
    # The row of a bookmarked URL stays when its visits are deleted.
    visited_ids = {str(visit["url"]) for visit in read_stored_rows(file, "visits")}
    pages = [page for page in read_stored_rows(file, "urls") if str(page["id"]) in visited_ids and not page["hidden"]]
    chains = read_stored_rows(file, "downloads_url_chains")
    first_urls = {str(row["id"]): str(row["url"]) for row in chains if row["chain_index"] == 0}
    history = [{"url": str(page["url"]), "title": str(page["title"] or "")} for page in pages]
    downloads = [
        {"name": basename(str(row["target_path"])), "url": first_urls.get(str(row["id"]), "")}
        for row in read_stored_rows(file, "downloads")
        if row["state"] == COMPLETE_STATE
    ]
    return {
        "history": sorted(history, key=lambda page: page["url"]),
        "downloads": sorted(downloads, key=lambda download: download["name"]),
    }
