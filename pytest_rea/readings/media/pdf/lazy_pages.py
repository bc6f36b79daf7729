"""The pages of a long PDF, which are rendered only when a value that needs their rendering is accessed."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from pytest_rea.errors import ReaError
from pytest_rea.grading.values import DeferredObject
from pytest_rea.grading.verdicts import Undecided
from pytest_rea.readings.media.pdf.page_keys import merge_page
from pytest_rea.readings.media.regions.options import parse_options
from pytest_rea.readings.normalization import Json
from pytest_rea.readings.reading import OpenFile
from pytest_rea.readings.subprocess_reader import read_in_subprocess
from pytest_rea.views.faults import build_reader_error
from pytest_rea.views.limits import Unreadable

# A draft reads a page with each of these, so one rendering is measured for all of them.
CACHED_OPTIONS: Sequence[Json] = ({}, {"detail": True}, {"detail": True, "allows_shift": True})
# A batch has this many pages for each that is already rendered, if its preceding page is, and if it is not.
SEQUENTIAL_GROWTH, SCATTERED_GROWTH = 6, 0.25
# By the digest of a long file, the options of its first pass. They have no effect on it, so repeating them is cached.
FIRST_PASS_OPTIONS: dict[str, Mapping[str, Any]] = {}


class RenderingError(ReaError, Undecided):
    """A page cannot be rendered. A check is then undecided, and any other caller reports the message."""


class PageRenderer:
    """Renders the pages of `file` in subprocesses. A page whose member of `digests` is None is not cached."""

    def __init__(self, file: OpenFile, digests: Sequence[str | None]) -> None:
        self.data, self.path, self.digests = file.data, file.path, digests
        options = parse_options(file.options)
        self.page_options = [options.select_page(index + 1).to_json() for index in range(len(digests))]
        # By index, what the subprocesses returned for each of `list_option_sets`.
        self.renderings: dict[int, list[Json]] = {}
        self.error_message = ""

    def list_option_sets(self, index: int) -> Sequence[Json]:
        options = self.page_options[index]
        return CACHED_OPTIONS if self.digests[index] and options in CACHED_OPTIONS else (options,)

    def render_batch(self, first_index: int) -> None:
        """Render the page at `first_index`. Batches grow, so that accessing every page starts few subprocesses."""
        growth = SEQUENTIAL_GROWTH if first_index - 1 in self.renderings else SCATTERED_GROWTH
        batch_size = 1 + int(growth * len(self.renderings))
        candidates = [*range(first_index, len(self.digests)), *reversed(range(first_index))]
        indexes = [index for index in candidates if index not in self.renderings][:batch_size]
        request = {"pages": [(index, self.list_option_sets(index)) for index in indexes]}
        try:
            renderings = cast(list[list[Json]], read_in_subprocess("media.pdf.page_batches", self.data, request))
        except Unreadable as error:
            self.error_message = f"the pages of {self.path} cannot be rendered: {error}"
        except Exception as error:
            raise build_reader_error("pdf/2", self.path, error) from error
        else:
            self.renderings.update(zip(indexes, renderings, strict=True))

    def render_page(self, index: int) -> list[Json]:
        if index not in self.renderings and not self.error_message:
            self.render_batch(index)
        if index not in self.renderings:
            raise RenderingError(self.error_message)
        return self.renderings[index]

    def get_rendering(self, index: int) -> Json:
        """Return the values of the page at `index` that need its rendering, from the cache if it has them."""
        from pytest_rea.cache import get_or_compute

        option_sets, render = self.list_option_sets(index), partial(self.render_page, index)
        digest = self.digests[index]
        values = get_or_compute("pdf-pages", [digest, repr(option_sets)], list[Json], render) if digest else render()
        return values[option_sets.index(self.page_options[index])]


class LazyPage(DeferredObject):
    DEFERRED_KEYS = ("hidden_text", "likeness", "detail", "regions")

    def __init__(self, known: Json, page_key: str, renderer: PageRenderer, index: int) -> None:
        options = renderer.page_options[index]
        super().__init__(known, (page_key, repr(options)))
        self.possible_keys = ("hidden_text", "likeness", *(key for key in ("detail", "regions") if key in options))
        self.renderer = renderer
        self.index = index
        self.fields: Json = {}

    def compute_fields(self) -> Json:
        if not self.fields:
            self.fields = merge_page(dict(self.known), self.renderer.get_rendering(self.index))
        return self.fields


def read_pdf(file: OpenFile) -> Json:
    """Return the `pdf/2` reading of `file`. The pages of a long one are instances of `LazyPage`."""
    file_digest = hashlib.sha256(file.data).hexdigest()
    first_options = FIRST_PASS_OPTIONS.get(file_digest, file.options)
    view = cast(Json, read_in_subprocess("media.pdf.document", file.data, first_options))
    if "page_digests" not in view:
        return view
    FIRST_PASS_OPTIONS[file_digest] = first_options
    renderer = PageRenderer(file, view.pop("page_digests"))
    for index, digest in enumerate(renderer.digests):
        view["pages"][index] = LazyPage(view["pages"][index], digest or f"{file_digest}/{index}", renderer, index)
    return view
