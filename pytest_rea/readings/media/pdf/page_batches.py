"""Renders some pages of a long PDF for `lazy_pages.py`. It runs in a process of its own."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from pytest_rea.readings.media.pdf.document import open_document, open_form
from pytest_rea.readings.media.pdf.pages import PageReader
from pytest_rea.readings.media.regions.options import parse_options
from pytest_rea.readings.normalization import Budget, Json


def read(data: bytes, request: Mapping[str, Any]) -> list[list[Json]]:
    """Return the rendered values of the `pages` of `request`, each of which is an index and a list of options."""
    renderings = []
    with open_document(data) as document, open_form(document) as form:
        for index, field_sets in request["pages"]:
            with closing(PageReader(document, index, form, Budget())) as reader:
                renderings.append(reader.compute_renderings(list(map(parse_options, field_sets))))
    return renderings
