"""The legibility of a PDF file. Its reading has already found the words that a rendered page does not show."""

from collections.abc import Iterable, Sequence

from pytest_rea.grading.checks.legible import PagedLegibility
from pytest_rea.grading.values import DeferredObject
from pytest_rea.readings.legibility.report import Defect, Report
from pytest_rea.readings.normalization import Json


def inspect_content(document: Json, report: Report, indexes: Iterable[int] | None = None) -> None:
    """Add each hidden word of `document`, in the pdf reading, to `report`. `indexes` selects pages."""
    for index in range(len(document["pages"])) if indexes is None else indexes:
        for word in document["pages"][index].get("hidden_text", "").split():
            report.add_item(Defect("hidden", "is not visible on the rendered page"), f"page {index + 1}", word)


class LongPdfLegibility(PagedLegibility):
    def __init__(self, pages: Sequence[DeferredObject]) -> None:
        super().__init__({}, tuple(page.source_key for page in pages))
        self.pages = pages

    def select_pages(self, indexes: Iterable[int]) -> Json:
        report = Report()
        inspect_content({"pages": self.pages}, report, indexes)
        return report.to_json()
