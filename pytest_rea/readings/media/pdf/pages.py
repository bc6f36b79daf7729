"""Reads the pages of a PDF. The text of a page that has a digest is cached."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, NotRequired, TypedDict

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from pytest_rea.readings.media.image.perceptual_hash import likeness_of
from pytest_rea.readings.media.pdf.annotations import Annotation, Field, Marks, hide_drawings
from pytest_rea.readings.media.pdf.page_digests import PageDigest
from pytest_rea.readings.media.pdf.strings import fetched, plain_lines
from pytest_rea.readings.media.pdf.visibility import PageText
from pytest_rea.readings.media.regions.options import DetailOptions
from pytest_rea.readings.media.regions.picture_grids import (
    PAGE_GRIDS,
    PAGE_REGION_GRIDS,
    SHIFTED_PAGE_GRIDS,
    erase_regions,
    measure_picture,
)
from pytest_rea.readings.normalization import Budget, Json, present

DRAWN_PIXELS_ALONG_PAGE = 768
# For `detail`. Cells are larger in a document of more than MAX_PAGES_IN_FULL_DETAIL pages, to bound its size.
DETAIL_PIXELS_ALONG_PAGE = 1536
MAX_PAGES_IN_FULL_DETAIL = 50


class Page(TypedDict):
    # The first line of the text, by which a page can be found wherever it stands.
    heading: str
    # As the page is shown, after its crop and rotation.
    width: int
    height: int
    rotation: int
    label: NotRequired[str]
    # On one line, since a PDF has no line ends and PDFium guesses them differently for each producer.
    text: str
    # The words of `text` that a person cannot see, though they can be selected.
    hidden_text: NotRequired[str]
    fields: NotRequired[list[Field]]
    annotations: NotRequired[list[Annotation]]
    likeness: str
    # Only with the reading options of the same names.
    detail: NotRequired[str]
    regions: NotRequired[list[str]]


class PageContent(NamedTuple):
    """What a page's reading takes from its content without rendering it."""

    character_count: int
    heading: str
    width: int
    height: int
    rotation: int
    text: str


def render_page(page: pdfium.PdfPage, pixels_along_page: int) -> Image.Image:
    picture: Image.Image = page.render(scale=pixels_along_page / max(page.get_size()), may_draw_forms=False).to_pil()
    return picture


class PageReader:
    """Reads one page, which PDFium loads only if it is needed."""

    def __init__(self, document: pdfium.PdfDocument, index: int, form: Any, budget: Budget) -> None:
        self.document = document
        self.index = index
        self.form = form
        self.budget = budget

    @cached_property
    def marks(self) -> Marks:
        page = self.document[self.index]
        # This finds the fields that a page holds and the form does not list, as viewers do.
        raw.FORM_OnAfterLoadPage(page, self.form)
        marks = Marks(page, self.form)
        raw.FORM_OnBeforeClosePage(page, self.form)
        return marks

    def measure_page(self, drawn: Image.Image, option_sets: Sequence[DetailOptions]) -> list[Json]:
        """Return the `detail` and the `regions` that each of `option_sets` asks for."""
        page, picture = self.marks.page, drawn
        is_long = len(self.document) > MAX_PAGES_IN_FULL_DETAIL
        if any(options.is_set for options in option_sets) and (self.marks.has_drawings or not is_long):
            with hide_drawings(page):
                picture = render_page(page, DRAWN_PIXELS_ALONG_PAGE if is_long else DETAIL_PIXELS_ALONG_PAGE)
        pixels_per_point = max(picture.size) / max(page.get_size())
        measurements = []
        for options in option_sets:
            grid_settings = SHIFTED_PAGE_GRIDS if options.allows_shift else PAGE_GRIDS
            measurements.append(measure_picture(picture, options, grid_settings, PAGE_REGION_GRIDS, pixels_per_point))
        return measurements

    @cached_property
    def text(self) -> PageText:
        # Before the slow work on each character. `read_known` spends them from the document's budget.
        Budget().spend(characters=self.budget.characters + self.marks.text_page.count_chars())
        return PageText(self.marks.page, self.marks.text_page)

    @cached_property
    def lines(self) -> list[str]:
        return plain_lines(self.text.get_text_on_page())

    def compute_content(self) -> PageContent:
        width, height = self.marks.page.get_size()
        return PageContent(
            character_count=self.marks.text_page.count_chars(),
            heading=self.lines[0] if self.lines else "",
            width=round(width),
            height=round(height),
            rotation=self.marks.page.get_rotation(),
            text=" ".join(self.lines),
        )

    def compute_renderings(self, option_sets: Sequence[DetailOptions]) -> list[Json]:
        """Return the rendered values for each of `option_sets`, which must all have the same `ignored_regions`."""
        page, has_text = self.marks.page, bool(self.lines)
        drawn = render_page(page, DRAWN_PIXELS_ALONG_PAGE)
        measurements = self.measure_page(drawn, option_sets)
        hidden_text = ""
        if has_text:
            self.text.hide_text()
            hidden_text = self.text.find_hidden_text(drawn, render_page(page, DRAWN_PIXELS_ALONG_PAGE))
        drawn = erase_regions(drawn, option_sets[0].ignored_regions, DRAWN_PIXELS_ALONG_PAGE / max(page.get_size()))
        values = present(hidden_text=" ".join(plain_lines(hidden_text)))
        # Squared, so that pages a point apart in size have the same cells.
        values["likeness"] = likeness_of(drawn.resize((DRAWN_PIXELS_ALONG_PAGE, DRAWN_PIXELS_ALONG_PAGE)))
        return [values | each for each in measurements]

    def get_complete_digest(self, page_digest: PageDigest | None) -> str | None:
        """Return the digest of `page_digest`, or None if the page draws annotations, which it does not cover."""
        if page_digest is None or (page_digest.has_annotations and self.marks.has_drawings):
            return None
        return page_digest.digest

    def read_known(self, page_digest: PageDigest | None) -> Json:
        """Return the values of the page that need no rendering."""
        if digest := self.get_complete_digest(page_digest):
            from pytest_rea.cache import get_or_compute

            content = get_or_compute("pdf-texts", [digest], PageContent, self.compute_content)
        else:
            content = self.compute_content()
        values = content._asdict()
        self.budget.spend(characters=values.pop("character_count"))
        label = fetched(raw.FPDF_GetPageLabel, self.document, self.index)
        values |= present(label=label != str(self.index + 1) and label)
        if page_digest is None or page_digest.has_annotations:
            values |= present(fields=list(self.marks.fields.values()), annotations=self.marks.annotations)
        return values

    def close(self) -> None:
        if "marks" in vars(self):
            self.marks.page.close()
